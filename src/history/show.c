#include "history/show.h"

#include "base/clock.h"
#include "base/text.h"
#include "report/digits.h"
#include "report/grid.h"
#include "report/ranking.h"
#include "report/view.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

/* NULL for VERDICT_NONE. */
static const char *verdict_name(enum change_verdict verdict)
{
    static const char *const names[] = {[VERDICT_CHANGED] = "changed",
                                        [VERDICT_BETTER] = "better",
                                        [VERDICT_WORSE] = "worse",
                                        [VERDICT_UNCLEAR] = "unclear"};
    return names[verdict];
}

static const char *kind_name(enum source_kind kind)
{
    static const char *const names[] = {
        [SOURCE_RECIPE] = "recipe", [SOURCE_PARAMETER] = "parameter", [SOURCE_INPUT] = "input"};
    return names[kind];
}

static const char *change_name(const struct source_change *change)
{
    if (!change->was_there)
        return "added";
    return change->is_there ? "changed" : "removed";
}

static struct value mapping(struct arena *arena, const struct field *fields, size_t count)
{
    return value_map(arena_copy(arena, fields, count * sizeof *fields), count);
}

static struct value sources_json(struct arena *arena, const struct source_changes *changes)
{
    struct values all = {0};
    VEC_EACH (change, changes) {
        struct field fields[] = {
            {"kind", value_text(kind_name(change->kind))},
            {"name", value_text(change->name)},
            {"change", value_text(change_name(change))},
            {"before", change->kind == SOURCE_PARAMETER ? change->before : value_null()},
            {"after", change->kind == SOURCE_PARAMETER ? change->after : value_null()},
        };
        VEC_ADD(arena, &all, mapping(arena, fields, COUNT_OF(fields)));
    }
    return value_list(all.items, all.len);
}

/* `changes` may be NULL. */
static struct value run_json(struct arena *arena, const struct history_run *run, const struct source_changes *changes)
{
    struct field fields[] = {
        {"run", value_int(run->number)},
        {"label", value_text(run->label)},
        {"started", value_text(arena_strdup(arena, clock_format_moment(run->started).text))},
        {"host", value_text(run->host)},
        {"commit", value_text(run->commit)},
        {"dirty", value_bool(run->dirty)},
        {"settings", value_text(run->settings)},
        {"where", value_text(run->where)},
        {"interrupted", value_bool(run->interrupted)},
        {"ran", value_int(run->ran)},
        {"cells", value_int(run->cells)},
        {"passed", value_int(run->passed)},
        {"pending", value_int(run->pending)},
        {"sources", changes ? sources_json(arena, changes) : value_null()},
    };
    return mapping(arena, fields, COUNT_OF(fields) - !changes);
}

struct value history_runs_json(struct arena *arena, const struct history_runs *runs,
                               const struct source_changes *changes)
{
    struct value *items = ARENA_ARRAY(arena, struct value, runs->len);
    for (size_t i = 0; i < runs->len; i++)
        items[i] = run_json(arena, &runs->items[i], &changes[i]);
    return value_list(items, runs->len);
}

static struct value count_json(struct samples samples)
{
    return samples.len ? value_int((int64_t)samples.len) : value_null();
}

static struct value change_json(struct arena *arena, const struct history_change *change)
{
    struct field fields[] = {
        {"cell", value_text(change->cell)},
        {"name", value_text(change->column)},
        {"unit", value_text(change->about->unit)},
        {"before", change->before},
        {"after", change->after},
        {"ratio", isnan(change->ratio) ? value_null() : value_float(change->ratio)},
        {"verdict", value_text(verdict_name(change->verdict))},
        {"samples_before", count_json(change->samples_before)},
        {"samples_after", count_json(change->samples_after)},
        {"reason", value_text(change->reason)},
    };
    return mapping(arena, fields, COUNT_OF(fields));
}

struct value history_diff_json(struct arena *arena, const struct history_diff *diff)
{
    struct value *changes = ARENA_ARRAY(arena, struct value, diff->changes.len);
    for (size_t i = 0; i < diff->changes.len; i++)
        changes[i] = change_json(arena, &diff->changes.items[i]);
    struct field fields[] = {
        {"before", run_json(arena, diff->before, NULL)},
        {"after", run_json(arena, diff->after, NULL)},
        {"sources", sources_json(arena, &diff->sources)},
        {"changes", value_list(changes, diff->changes.len)},
        {"added", value_from_strings(arena, &diff->added)},
        {"removed", value_from_strings(arena, &diff->removed)},
        {"pending_before", value_from_strings(arena, &diff->pending_before)},
        {"pending_after", value_from_strings(arena, &diff->pending_after)},
        {"unchanged", value_int((int64_t)diff->unchanged)},
    };
    return mapping(arena, fields, COUNT_OF(fields));
}

enum { SHORT_COMMIT = 10, SIGNIFICANT = 4, MOST_CHANGES = 200, MOST_SOURCES = 20, MOST_CELLS = 10, MOST_CAUSES = 3 };

struct printer {
    struct buf *out;
    struct arena arena;
    struct terminal_style style;
    bool whole;
};

static struct grid_entry *add_row(struct printer *printer, struct grid *grid, const char *const *texts)
{
    struct grid_entry *entries = ARENA_ARRAY(&printer->arena, struct grid_entry, grid->column_count);
    for (size_t i = 0; i < grid->column_count; i++)
        entries[i] = (struct grid_entry){text_printable(&printer->arena, texts[i]),
                                         .color = grid->rows.len ? COLOR_NONE : COLOR_BOLD};
    VEC_ADD(&printer->arena, &grid->rows, (struct grid_row){.entries = entries});
    return entries;
}

/* Leaves out the columns that have nothing but their heading. */
static void print_grid(struct printer *printer, const struct grid *grid)
{
    struct ids kept = {0};
    for (uint32_t column = 0; column < grid->column_count; column++) {
        size_t row = 1;
        while (row < grid->rows.len && !grid->rows.items[row].entries[column].text)
            row++;
        if (row < grid->rows.len)
            VEC_ADD(&printer->arena, &kept, column);
    }
    struct grid narrow = {kept.len, .is_numeric = ARENA_ARRAY(&printer->arena, bool, kept.len),
                          .is_label = ARENA_ARRAY(&printer->arena, bool, kept.len)};
    VEC_EACH (row, &grid->rows) {
        struct grid_entry *entries = ARENA_ARRAY(&printer->arena, struct grid_entry, kept.len);
        for (size_t i = 0; i < kept.len; i++) {
            entries[i] = row->entries[kept.items[i]];
            narrow.is_numeric[i] = grid->is_numeric[kept.items[i]];
            narrow.is_label[i] = kept.items[i] < 2;
        }
        VEC_ADD(&printer->arena, &narrow.rows, (struct grid_row){.entries = entries});
    }
    grid_print(printer->out, &narrow, printer->style);
}

static size_t shown_of(const struct printer *printer, size_t count, size_t most)
{
    return printer->whole || count <= most ? count : most;
}

static const char *list_names(struct printer *printer, struct strings names, size_t most)
{
    size_t count = names.len;
    names.len = shown_of(printer, count, most);
    const char *text = strings_join(&printer->arena, &names, ", ");
    return names.len == count ? text : arena_printf(&printer->arena, "%s and %zu more", text, count - names.len);
}

static const char *describe_time(struct arena *arena, double started)
{
    char text[64];
    struct tm parts;
    time_t moment = started > 0 && started < 1e12 ? (time_t)started : 0;
    size_t len = localtime_r(&moment, &parts) ? strftime(text, sizeof text, "%Y-%m-%d %H:%M", &parts) : 0;
    return arena_strndup(arena, text, len);
}

static const char *describe_commit(struct arena *arena, const struct history_run *run)
{
    const char *suffix = run->dirty ? "-dirty" : "";
    return run->commit ? arena_printf(arena, "%.*s%s", SHORT_COMMIT, run->commit, suffix) : NULL;
}

static const char *describe_cells(struct arena *arena, const struct history_run *run)
{
    struct strings parts = {0};
    uint64_t others = (uint64_t)run->cells - (uint64_t)run->passed - (uint64_t)run->pending;
    VEC_ADD(arena, &parts, arena_printf(arena, "%" PRId64 " pass", run->passed));
    if (others)
        VEC_ADD(arena, &parts, arena_printf(arena, "%" PRIu64 " not", others));
    if (run->pending)
        VEC_ADD(arena, &parts, arena_printf(arena, "%" PRId64 " pending", run->pending));
    if (run->interrupted)
        VEC_ADD(arena, &parts, "interrupted");
    return strings_join(arena, &parts, ", ");
}

static const char *describe_settings(struct arena *arena, const struct history_run *run)
{
    struct buf out = {0};
    buf_puts(&out, run->settings);
    if (run->where) {
        buf_puts(&out, out.len ? " --where " : "--where ");
        text_add_shell_word(&out, run->where);
    }
    const char *text = buf_finish(&out, arena);
    return *text ? text : NULL;
}

static const char *describe_causes(struct printer *printer, const struct source_changes *changes)
{
    struct strings names = {0};
    VEC_EACH (change, changes)
        VEC_ADD(&printer->arena, &names, change->name);
    return names.len ? list_names(printer, names, MOST_CAUSES) : NULL;
}

/* `changes` may be NULL. */
static void print_runs(struct printer *printer, const struct history_run *runs, size_t count,
                       const struct source_changes *changes)
{
    static const char *const headings[] = {"run", "label", "started", "host", "commit", "cells", "settings", "changed"};
    struct arena *arena = &printer->arena;
    struct grid grid = {COUNT_OF(headings), .is_numeric = (bool[COUNT_OF(headings)]){true}};
    add_row(printer, &grid, headings);
    for (size_t i = 0; i < count; i++) {
        const struct history_run *run = &runs[i];
        add_row(printer, &grid,
                (const char *[]){arena_printf(arena, "%" PRId64, run->number), run->label,
                                 describe_time(arena, run->started), run->host, describe_commit(arena, run),
                                 describe_cells(arena, run), describe_settings(arena, run),
                                 changes ? describe_causes(printer, &changes[i]) : NULL});
    }
    print_grid(printer, &grid);
}

void history_print_runs(struct buf *out, const struct history_runs *runs, const struct source_changes *changes,
                        bool whole, struct terminal_style style)
{
    struct printer printer = {.out = out, .style = style, .whole = whole};
    print_runs(&printer, runs->items, runs->len, changes);
    arena_release(&printer.arena);
}

static void print_rest(struct printer *printer, size_t shown, size_t count)
{
    if (shown < count)
        buf_printf(printer->out, "and %zu more; -v shows all\n", count - shown);
}

static void print_sources(struct printer *printer, const struct source_changes *changes)
{
    size_t shown = shown_of(printer, changes->len, MOST_SOURCES);
    buf_puts(printer->out, changes->len ? "\n" : "\nno input, parameter or recipe file changed\n");
    for (size_t i = 0; i < shown; i++) {
        const struct source_change *change = &changes->items[i];
        buf_printf(printer->out, "%s %s %s", kind_name(change->kind), text_printable(&printer->arena, change->name),
                   change_name(change));
        if (change->kind == SOURCE_PARAMETER && change->was_there && change->is_there)
            buf_printf(printer->out, " from %s to %s",
                       text_printable(&printer->arena, value_string(&printer->arena, change->before)),
                       text_printable(&printer->arena, value_string(&printer->arena, change->after)));
        buf_putc(printer->out, '\n');
    }
    print_rest(printer, shown, changes->len);
}

static const char *describe_value(struct arena *arena, struct value value, const struct history_change *change)
{
    struct digits digits = {0};
    struct buf out = {0};
    if (!value_is_number(value))
        return value.kind == VALUE_NULL ? "-" : value_string(arena, value);
    if (value_is_number(change->before))
        digits_see(&digits, change->before);
    if (value_is_number(change->after))
        digits_see(&digits, change->after);
    /* Two numbers that differ must not look alike. */
    if (fabs(change->ratio - 1) < 1e-3)
        value_print(&out, value);
    else
        digits_print(&out, value, digits_decimals(&digits, SIGNIFICANT), SIGNIFICANT);
    return buf_finish(&out, arena);
}

static const char *describe_verdict(struct arena *arena, const struct history_change *change)
{
    const char *name = verdict_name(change->verdict);
    if (change->verdict == VERDICT_UNCLEAR)
        return change->samples_before.len < RANKING_LEAST_SAMPLES || change->samples_after.len < RANKING_LEAST_SAMPLES
                   ? "unclear: too few repetitions"
                   : "unclear: within the noise";
    return change->reason ? arena_printf(arena, "%s: %s", name, change->reason) : name;
}

static void add_change(struct printer *printer, struct grid *grid, const struct history_change *change)
{
    static const enum color colors[] = {
        [VERDICT_BETTER] = COLOR_GOOD, [VERDICT_WORSE] = COLOR_BAD, [VERDICT_UNCLEAR] = COLOR_FAINT};
    struct arena *arena = &printer->arena;
    const char *unit = change->about->unit;
    struct grid_entry *entries = add_row(
        printer, grid,
        (const char *[]){*change->cell ? change->cell : NULL,
                         unit ? arena_printf(arena, "%s (%s)", change->column, unit) : change->column,
                         describe_value(arena, change->before, change), describe_value(arena, change->after, change),
                         isnan(change->ratio) ? NULL : arena_printf(arena, "%.3f", change->ratio),
                         describe_verdict(arena, change)});
    entries[2].note = view_spread(arena, change->samples_before);
    entries[3].note = view_spread(arena, change->samples_after);
    entries[5].color = colors[change->verdict];
}

static void print_changes(struct printer *printer, const struct history_diff *diff)
{
    static const char *const headings[] = {"cell", "value", "before", "after", "ratio", "verdict"};
    struct grid grid = {COUNT_OF(headings), .is_numeric = (bool[]){false, false, true, true, true, false}};
    size_t shown = shown_of(printer, diff->changes.len, MOST_CHANGES);
    bool any_lone = false;
    add_row(printer, &grid, headings);
    for (size_t i = 0; i < shown; i++) {
        const struct history_change *change = &diff->changes.items[i];
        add_change(printer, &grid, change);
        any_lone |= !isnan(change->ratio) && !change->samples_before.len && !change->samples_after.len;
        /* A long text can be cut to the terminal's width only in a column that is not for numbers. */
        if (change->about->role == HISTORY_VALUE &&
            (change->before.kind >= VALUE_TEXT || change->after.kind >= VALUE_TEXT))
            grid.is_numeric[2] = grid.is_numeric[3] = false;
    }
    print_grid(printer, &grid);
    print_rest(printer, shown, diff->changes.len);
    if (any_lone)
        buf_puts(printer->out, "a number without ± is one measurement: nothing tells its change from noise\n");
}

static void print_cells(struct printer *printer, const struct strings *cells, const char *what)
{
    if (!cells->len)
        return;
    const char *names = text_printable(&printer->arena, list_names(printer, *cells, MOST_CELLS));
    buf_printf(printer->out, "%zu cell%s %s%s%s\n", cells->len, cells->len == 1 ? "" : "s", what, *names ? ": " : "",
               names);
}

static void print_pending(struct printer *printer, const struct strings *cells, const struct history_run *run)
{
    print_cells(printer, cells, arena_printf(&printer->arena, "not compared, pending in run %" PRId64, run->number));
}

void history_print_diff(struct buf *out, const struct history_diff *diff, bool whole, struct terminal_style style)
{
    struct printer printer = {.out = out, .style = style, .whole = whole};
    print_runs(&printer, (struct history_run[]){*diff->before, *diff->after}, 2, NULL);
    print_sources(&printer, &diff->sources);
    buf_putc(out, '\n');
    if (diff->changes.len)
        print_changes(&printer, diff);
    print_cells(&printer, &diff->added, "added");
    print_cells(&printer, &diff->removed, "removed");
    print_pending(&printer, &diff->pending_before, diff->before);
    print_pending(&printer, &diff->pending_after, diff->after);
    if (diff->unchanged && diff->within > 0)
        buf_printf(out, "%zu cell%s within %g%%\n", diff->unchanged, diff->unchanged == 1 ? "" : "s", diff->within);
    else if (diff->unchanged)
        buf_printf(out, "%zu cell%s unchanged\n", diff->unchanged, diff->unchanged == 1 ? "" : "s");
    arena_release(&printer.arena);
}
