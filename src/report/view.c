#include "report/view.h"

#include "base/text.h"
#include "format/json.h"
#include "report/best.h"
#include "report/check.h"
#include "report/digits.h"
#include "report/ranking.h"
#include "store/status.h"
#include "table/stats.h"

#include <math.h>

enum { REPORT_DIGITS = 4, QUERY_DIGITS = 6, MOST_DEFAULT_ROWS = 100, FIRST_ROWS = 30, MOST_DOUBTS = 5 };

struct display {
    struct arena *arena;
    const struct sheet *sheet;
    const struct evaluation *evaluation; /* NULL for a table that is no report */
    struct view view;
    int significant;
    struct ids columns, rows; /* those that are shown */
    int *decimals;            /* for each of the sheet's columns */
    uint32_t status_holder;   /* the column that says a row's status for want of one of its own, or NO_ID */
    struct best_values best;
    bool marked_best, has_stale_column;
    size_t fewest_samples, most_samples;
    struct buf text; /* for building one entry */
};

static void add_note(struct display *display, const char *text, enum color color)
{
    VEC_ADD(display->arena, &display->view.notes, {text, color});
}

/* An axis or a parameter keeps its spelling; a measurement does not, since tools print up to 17 digits. */
static bool is_rounded(const struct column *column, struct value value)
{
    return value_is_number(value) && !column->formatted && column->role != COLUMN_AXIS &&
           (!value.text || column_is_measured(column));
}

static size_t scale_of(const struct sheet *sheet, size_t column)
{
    return sheet->columns.items[column].scale ? sheet->columns.items[column].scale : COLUMN_SCALES + column;
}

static void choose_decimals(struct display *display)
{
    const struct sheet *sheet = display->sheet;
    struct digits *digits = ARENA_ARRAY(display->arena, struct digits, COLUMN_SCALES + sheet->columns.len);
    VEC_EACH (row, &display->rows)
        VEC_EACH (column, &display->columns)
            if (is_rounded(&sheet->columns.items[*column], sheet->table.rows[*row][*column]))
                digits_see(&digits[scale_of(sheet, *column)], sheet->table.rows[*row][*column]);
    display->decimals = ARENA_ARRAY(display->arena, int, sheet->columns.len);
    for (size_t i = 0; i < sheet->columns.len; i++)
        display->decimals[i] = digits_decimals(&digits[scale_of(sheet, i)], display->significant);
}

static enum color status_color(const struct origin *origin)
{
    if (!origin_trouble(origin))
        return COLOR_NONE;
    if (status_is(origin->status, STATUS_PENDING))
        return COLOR_FAINT;
    return origin->expected ? COLOR_WARNING : COLOR_BAD;
}

static const char *value_for_people(struct display *display, size_t row, size_t number)
{
    const struct column *column = &display->sheet->columns.items[number];
    struct value value = display->sheet->table.rows[row][number];
    buf_truncate(&display->text, 0);
    if (is_rounded(column, value)) {
        digits_print(&display->text, value, display->decimals[number], display->significant);
        return arena_strndup(display->arena, display->text.data, display->text.len);
    }
    if (column->role == COLUMN_COMMAND && value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++) {
            buf_puts(&display->text, i ? " " : "");
            text_add_shell_word(&display->text, value_string(display->arena, value.items[i]));
        }
    } else if (value.kind != VALUE_NULL) {
        value_print(&display->text, value);
    }
    struct buf printable = {0};
    text_add_printable(&printable, buf_text(&display->text), display->text.len);
    return buf_finish(&printable, display->arena);
}

const char *view_spread(struct arena *arena, struct samples samples)
{
    if (samples.len < 2)
        return NULL;
    double distance = stats_mad(samples.items, samples.len), median = fabs(stats_median(samples.items, samples.len));
    if (!isfinite(distance) || !isfinite(median))
        return NULL;
    if (median == 0)
        return arena_printf(arena, "±%.2g", distance);
    double percent = 100 * distance / median;
    return arena_printf(arena, "±%.*f%%", percent < 9.95, percent);
}

static const char *spread_of(struct display *display, size_t row, size_t column)
{
    struct samples samples = results_samples(display->evaluation->results, display->sheet, row, column, display->arena);
    const char *spread = view_spread(display->arena, samples);
    if (spread && (!display->most_samples || samples.len < display->fewest_samples))
        display->fewest_samples = samples.len;
    if (spread && samples.len > display->most_samples)
        display->most_samples = samples.len;
    return spread;
}

static void annotate(struct display *display, size_t row, size_t column, struct grid_entry *entry)
{
    const struct origin *origin = sheet_origin(display->sheet, row, column);
    bool says_status = display->sheet->columns.items[column].entry || column == display->status_holder;
    enum standing standing = ranking_standing(display->sheet, row, column);
    if (says_status && origin_trouble(origin) && (standing == STANDING_NULL || standing == STANDING_FAILED)) {
        *(standing == STANDING_NULL ? &entry->text : &entry->note) = text_printable(display->arena, origin->status);
        entry->color = status_color(origin);
        return;
    }
    if (standing < STANDING_FAILED)
        entry->note = spread_of(display, row, column);
    if (standing == STANDING_STALE && !display->has_stale_column)
        entry->note = "stale";
    if (best_holds(&display->best, display->sheet, row, column)) {
        entry->note = entry->note ? arena_printf(display->arena, "%s *", entry->note) : "*";
        entry->color = COLOR_GOOD;
        display->marked_best = true;
    }
}

static struct grid_entry make_entry(struct display *display, size_t row, size_t number)
{
    const struct column *column = &display->sheet->columns.items[number];
    struct grid_entry entry = {.text = value_for_people(display, row, number)};
    if (column->role == COLUMN_STATUS)
        entry.color = status_color(sheet_origin(display->sheet, row, number));
    else if (column->role == COLUMN_VERDICT && text_equal(entry.text, "better"))
        entry.color = COLOR_GOOD;
    else if (column->role == COLUMN_VERDICT && text_equal(entry.text, "worse"))
        entry.color = COLOR_BAD;
    else if (column_is_measured(column))
        annotate(display, row, number, &entry);
    if (column->role == COLUMN_VERDICT && display->sheet->origins[row]->comparison)
        entry.note = display->sheet->origins[row]->comparison->text;
    return entry;
}

static bool is_numeric(const struct display *display, size_t column)
{
    bool found = false;
    VEC_EACH (row, &display->rows) {
        struct value value = sheet_exact(display->sheet, *row, column);
        if (!value_is_number(value) && value.kind != VALUE_NULL)
            return false;
        found |= value.kind != VALUE_NULL;
    }
    return found || column_is_measured(&display->sheet->columns.items[column]);
}

static void add_header(const struct display *display, struct grid *grid)
{
    struct grid_entry *entries = ARENA_ARRAY(display->arena, struct grid_entry, grid->column_count);
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = &display->sheet->columns.items[display->columns.items[i]];
        bool has_unit = column->unit && !column->entry && !text_equal(column->unit, column->name);
        const char *name =
            has_unit ? arena_printf(display->arena, "%s (%s)", column->name, column->unit) : column->name;
        entries[i] = (struct grid_entry){.text = text_printable(display->arena, name), .color = COLOR_BOLD};
        grid->is_numeric[i] = is_numeric(display, display->columns.items[i]);
        grid->is_label[i] =
            column->role == COLUMN_CELL || column->role == COLUMN_AXIS || column->role == COLUMN_TARGET || !i;
    }
    VEC_ADD(display->arena, &grid->rows, (struct grid_row){.entries = entries});
}

static void add_gap(const struct display *display, struct grid *grid, size_t count)
{
    if (count)
        VEC_ADD(display->arena, &grid->rows,
                (struct grid_row){.remark = arena_printf(display->arena, "... %zu more", count)});
}

static void make_grid(struct display *display)
{
    struct grid grid = {.column_count = display->columns.len,
                        .is_numeric = ARENA_ARRAY(display->arena, bool, display->columns.len),
                        .is_label = ARENA_ARRAY(display->arena, bool, display->columns.len)};
    choose_decimals(display);
    add_header(display, &grid);
    size_t next = 0;
    VEC_EACH (row, &display->rows) {
        struct grid_entry *entries = ARENA_ARRAY(display->arena, struct grid_entry, grid.column_count);
        for (size_t i = 0; i < grid.column_count; i++)
            entries[i] = make_entry(display, *row, display->columns.items[i]);
        add_gap(display, &grid, *row - next);
        VEC_ADD(display->arena, &grid.rows, (struct grid_row){.entries = entries});
        next = *row + 1;
    }
    add_gap(display, &grid, display->sheet->table.row_count - next);
    display->view.grid = grid;
    buf_release(&display->text);
}

/* A name that was made from the axes in the default way only repeats them. */
static bool says_nothing(const struct sheet *sheet, size_t number, struct value value)
{
    const struct column *column = &sheet->columns.items[number];
    if (value.kind == VALUE_NULL)
        return true;
    if (column->role != COLUMN_CELL || value.kind != VALUE_TEXT)
        return (column->role == COLUMN_RETURNCODE || column->role == COLUMN_STALE) && !value_is_true(value);
    VEC_EACH (axis, &sheet->columns)
        if (axis->role == COLUMN_AXIS && text_starts(value.text, axis->name) && value.text[strlen(axis->name)] == '-')
            return true;
    return false;
}

static void choose_columns(struct display *display, bool is_default, bool saves_room)
{
    const struct sheet *sheet = display->sheet;
    for (uint32_t column = 0; column < sheet->columns.len; column++) {
        enum column_role role = sheet->columns.items[column].role;
        bool is_shown = !is_default && !(saves_room && (role == COLUMN_CELL || role == COLUMN_RETURNCODE));
        for (size_t row = 0; row < sheet->table.row_count && !is_shown; row++)
            is_shown = !says_nothing(sheet, column, sheet->table.rows[row][column]);
        if (is_shown)
            VEC_ADD(display->arena, &display->columns, column);
    }
    display->status_holder = NO_ID;
    if (sheet_find_role(sheet, COLUMN_STATUS) == NO_ID)
        for (uint32_t column = (uint32_t)sheet->columns.len; column-- > 0;)
            if (column_is_measured(&sheet->columns.items[column]))
                display->status_holder = column;
}

static bool has_a_best(const struct display *display, size_t row)
{
    VEC_EACH (contest, &display->best.contests)
        if (contest->best.row == row)
            return true;
    return false;
}

/* Of too many rows: the first, the best, and the first that failed. */
static void choose_rows(struct display *display, bool shorten)
{
    const struct sheet *sheet = display->sheet;
    bool all = !shorten || sheet->table.row_count <= MOST_DEFAULT_ROWS;
    size_t failed = 0;
    for (uint32_t row = 0; row < sheet->table.row_count; row++) {
        const struct origin *origin = sheet->origins[row];
        if (all || row < FIRST_ROWS || has_a_best(display, row) ||
            (origin->failed && !origin->expected && ++failed <= MOST_DOUBTS))
            VEC_ADD(display->arena, &display->rows, row);
    }
}

static const char *describe_doubt(const struct display *display, const struct sheet *sheet,
                                  const struct contest *contest, enum lead lead)
{
    const struct graph *graph = display->evaluation->reports->graph;
    const char *row = check_row_name(display->arena, graph, sheet, contest->best.row);
    const char *column = sheet->columns.items[contest->best.column].name;
    const char *next = contest->is_along_row ? sheet->columns.items[contest->next.column].name
                                             : check_row_name(display->arena, graph, sheet, contest->next.row);
    const char *why = lead == LEAD_TOO_FEW
                          ? arena_printf(display->arena, " with fewer than %d repetitions", RANKING_LEAST_SAMPLES)
                          : "";
    return arena_printf(display->arena, "%s: the best, %s, cannot be told from %s%s",
                        contest->is_along_row ? row : column, contest->is_along_row ? column : row, next, why);
}

static void note_doubts(struct display *display, const struct sheet *sheet, const struct contests *contests)
{
    size_t count = 0;
    VEC_EACH (contest, contests) {
        enum lead lead = best_lead(display->evaluation->results, sheet, contest, display->arena);
        if ((lead == LEAD_UNCLEAR || lead == LEAD_TOO_FEW) && ++count <= MOST_DOUBTS)
            add_note(display, describe_doubt(display, sheet, contest, lead), COLOR_WARNING);
    }
    if (count > MOST_DOUBTS)
        add_note(display, arena_printf(display->arena, "... and the same in %zu more", count - MOST_DOUBTS),
                 COLOR_WARNING);
}

static void note_legend(struct display *display)
{
    struct buf legend = {0};
    if (display->marked_best)
        buf_puts(&legend, display->best.contests.items[display->best.contests.len - 1].is_along_row
                              ? "* best in its row"
                              : "* best");
    if (display->most_samples) {
        buf_printf(&legend, "%s± median absolute deviation of %zu", legend.len ? "   " : "", display->fewest_samples);
        if (display->most_samples > display->fewest_samples)
            buf_printf(&legend, " to %zu", display->most_samples);
        buf_puts(&legend, " samples");
    }
    if (legend.len)
        add_note(display, arena_strdup(display->arena, legend.data), COLOR_FAINT);
    buf_release(&legend);
}

static const char *title_of(struct arena *arena, const struct report *report, const struct made *made)
{
    const char *about = report->description ? report->description : made->sheet.caption;
    size_t len = about ? strlen(about) : 0;
    while (len && about[len - 1] == '\n')
        len--;
    return len ? arena_printf(arena, "%s: %.*s", report->name, (int)len, about) : report->name;
}

static void add_rows(struct display *display, const struct report *report, const struct made *made, bool shorten)
{
    const struct sheet *sheet = display->sheet;
    display->best = best_find(display->arena, sheet);
    choose_columns(display, report->is_default || report->is_found,
                   shorten && !report->columns.len && !report->sql.text);
    choose_rows(display, report->is_default && shorten);
    make_grid(display);
    note_legend(display);
    if (report->best.goals.len)
        note_doubts(display, &made->candidates, &made->contests);
    else if (!report->pareto.goals.len)
        note_doubts(display, sheet, &display->best.contests);
    if (display->rows.len < sheet->table.row_count)
        add_note(display,
                 arena_printf(display->arena, "results.csv and results.json have all %zu rows", sheet->table.row_count),
                 COLOR_FAINT);
}

struct view view_of_report(struct arena *arena, const struct evaluation *evaluation, const struct report *report,
                           const struct made *made, bool shorten)
{
    const struct sheet *sheet = &made->sheet;
    struct display display = {.arena = arena,
                              .sheet = sheet,
                              .evaluation = evaluation,
                              .significant = REPORT_DIGITS,
                              .has_stale_column = sheet_find_role(sheet, COLUMN_STALE) != NO_ID};
    if (made->value.kind != VALUE_TEXT && !(report->is_default && sheet->table.row_count))
        display.view.title = title_of(arena, report, made);
    if (made->value.kind == VALUE_TEXT) {
        display.view.text = made->value;
    } else if (report->kind == REPORT_VALUE && (made->value.kind != VALUE_LIST || !sheet->columns.len)) {
        json_write(&display.text, made->value, JSON_INDENTED);
        display.view.text = value_text(buf_finish(&display.text, arena));
    } else if (sheet->table.row_count) {
        add_rows(&display, report, made, shorten);
    } else {
        add_note(&display, "(no rows)", COLOR_FAINT);
    }
    VEC_EACH (remark, &made->remarks)
        add_note(&display, *remark, COLOR_WARNING);
    if (made->is_stale && !display.has_stale_column)
        add_note(&display, "made from tables or values that hold stale results", COLOR_WARNING);
    return display.view;
}

struct grid view_of_table(struct arena *arena, const struct table *table)
{
    struct sheet sheet = sheet_of_table(arena, table);
    struct display display = {.arena = arena, .sheet = &sheet, .significant = QUERY_DIGITS};
    choose_columns(&display, false, false);
    choose_rows(&display, false);
    make_grid(&display);
    return display.view.grid;
}
