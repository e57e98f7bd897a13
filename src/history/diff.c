#include "history/diff.h"

#include "base/map.h"
#include "base/text.h"
#include "report/ranking.h"
#include "store/status.h"

#include <math.h>

/* A column's numbers in the two runs; NO_ID in one that lacks it. */
struct column_pair {
    uint32_t before, after;
};

struct differ {
    struct arena *arena;
    struct history_diff *diff;
    struct history_cells before, after;
    VEC(struct column_pair) columns;
};

static bool has_values(const struct history_cells *cells)
{
    for (size_t i = 0; i < cells->table.columns.len; i++)
        if (cells->columns[i].role == HISTORY_VALUE)
            return true;
    return false;
}

static uint32_t find_like(const struct history_cells *cells, const struct history_cells *other, uint32_t column)
{
    uint32_t found = table_column(&cells->table, other->table.columns.items[column]);
    return found != NO_ID && cells->columns[found].role == other->columns[column].role ? found : NO_ID;
}

static void pair_columns(struct differ *differ, bool with_seconds)
{
    const struct history_cells *before = &differ->before, *after = &differ->after;
    for (uint32_t i = 0; i < after->table.columns.len; i++)
        if (after->columns[i].role == HISTORY_VALUE || (after->columns[i].role == HISTORY_SECONDS && with_seconds))
            VEC_ADD(differ->arena, &differ->columns, (struct column_pair){find_like(before, after, i), i});
    for (uint32_t i = 0; i < before->table.columns.len; i++)
        if (before->columns[i].role == HISTORY_VALUE && find_like(after, before, i) == NO_ID)
            VEC_ADD(differ->arena, &differ->columns, (struct column_pair){i, NO_ID});
}

static bool is_measure(struct value value)
{
    return value_is_number(value) && !isnan(value_as_double(value));
}

/* Where either side was repeated, the other's lone value is a sample too. */
static bool is_told_apart(const struct history_change *change, bool fell)
{
    double before = value_as_double(change->before), after = value_as_double(change->after);
    struct samples old = change->samples_before.len ? change->samples_before : (struct samples){&before, 1};
    struct samples new = change->samples_after.len ? change->samples_after : (struct samples){&after, 1};
    /* A count or a size that is the same in every repetition has no noise. */
    if (old.len > 1 && new.len > 1 && old.items[0] == old.items[old.len - 1] && new.items[0] == new.items[new.len - 1])
        return true;
    return (old.len == 1 && new.len == 1) || (fell ? ranking_is_below(new, old) : ranking_is_below(old, new));
}

static enum change_verdict judge(const struct history_change *change, bool comparable)
{
    if (change->about->role == HISTORY_SECONDS)
        return VERDICT_NONE;
    if (!comparable)
        return VERDICT_CHANGED;
    bool fell = value_compare(change->after, change->before) < 0;
    if (!is_told_apart(change, fell))
        return VERDICT_UNCLEAR;
    if (change->about->better == BETTER_UNSAID)
        return VERDICT_CHANGED;
    return fell == (change->about->better == BETTER_LOWER) ? VERDICT_BETTER : VERDICT_WORSE;
}

static struct value value_at(const struct history_cells *cells, size_t row, uint32_t column, struct samples *samples)
{
    if (column == NO_ID)
        return value_null();
    if (cells->rows.items[row].samples)
        *samples = cells->rows.items[row].samples[column];
    return cells->table.rows[row][column];
}

/* Puts the earlier side in the later one's unit. A number of another kind becomes text, with its own unit. */
static void convert_before(struct arena *arena, const char *from, struct history_change *change)
{
    const char *to = change->about->unit;
    struct value converted;
    if (!from || !to || text_equal(from, to))
        return;
    if (!history_convert(change->before, from, to, &converted)) {
        change->before = value_text(arena_printf(arena, "%s %s", value_string(arena, change->before), from));
        return;
    }
    /* A median may have been rounded otherwise in the other unit. */
    bool is_same = is_measure(converted) && is_measure(change->after) &&
                   fabs(value_as_double(converted) / value_as_double(change->after) - 1) < 1e-14;
    change->before = is_same ? change->after : converted;
    double *samples = ARENA_ARRAY(arena, double, change->samples_before.len);
    for (size_t i = 0; i < change->samples_before.len; i++) {
        history_convert(value_float(change->samples_before.items[i]), from, to, &converted);
        samples[i] = value_as_double(converted);
    }
    change->samples_before.items = samples;
}

static void compare_value(struct differ *differ, size_t old, size_t new, struct column_pair pair)
{
    const struct history_cells *owner = pair.after != NO_ID ? &differ->after : &differ->before;
    uint32_t column = pair.after != NO_ID ? pair.after : pair.before;
    const struct history_cell *was = &differ->before.rows.items[old], *is = &differ->after.rows.items[new];
    struct history_change change = {
        .cell = is->name, .column = owner->table.columns.items[column], .about = &owner->columns[column], .ratio = NAN};
    change.before = value_at(&differ->before, old, pair.before, &change.samples_before);
    change.after = value_at(&differ->after, new, pair.after, &change.samples_after);
    if (pair.before != NO_ID)
        convert_before(differ->arena, differ->before.columns[pair.before].unit, &change);
    if (value_compare(change.before, change.after) == 0)
        return;
    /* What a failed job got done before it failed is no measure of anything. */
    bool comparable = is_measure(change.before) && is_measure(change.after) && status_is(was->status, STATUS_PASS) &&
                      status_is(is->status, STATUS_PASS);
    double ratio = comparable ? value_as_double(change.after) / value_as_double(change.before) : NAN;
    change.ratio = isfinite(ratio) && ratio >= 0 ? ratio : NAN;
    if (fabs(change.ratio - 1) * 100 < differ->diff->within)
        return;
    change.verdict = judge(&change, comparable);
    VEC_ADD(differ->arena, &differ->diff->changes, change);
}

static void compare_status(struct differ *differ, const struct history_cell *was, const struct history_cell *is)
{
    static const struct history_column about = {.role = HISTORY_STATUS};
    if (text_equal(was->status, is->status))
        return;
    enum change_verdict verdict = status_is(was->status, STATUS_PASS) ? VERDICT_WORSE : VERDICT_CHANGED;
    if (status_is(is->status, STATUS_PASS))
        verdict = VERDICT_BETTER;
    VEC_ADD(differ->arena, &differ->diff->changes,
            (struct history_change){.cell = is->name,
                                    .column = "status",
                                    .about = &about,
                                    .before = value_text(was->status),
                                    .after = value_text(is->status),
                                    .ratio = NAN,
                                    .verdict = verdict,
                                    .reason = is->reason});
}

static void compare_cell(struct differ *differ, size_t old, size_t new)
{
    struct history_diff *diff = differ->diff;
    const struct history_cell *was = &differ->before.rows.items[old], *is = &differ->after.rows.items[new];
    bool was_pending = status_is(was->status, STATUS_PENDING), is_pending = status_is(is->status, STATUS_PENDING);
    if (was_pending)
        VEC_ADD(differ->arena, &diff->pending_before, is->name);
    if (is_pending)
        VEC_ADD(differ->arena, &diff->pending_after, is->name);
    if (was_pending || is_pending)
        return;
    size_t count = diff->changes.len;
    compare_status(differ, was, is);
    VEC_EACH (pair, &differ->columns)
        compare_value(differ, old, new, *pair);
    diff->unchanged += diff->changes.len == count;
}

static void compare_cells(struct differ *differ)
{
    struct map names = {0};
    struct ids rows = {0}; /* for each name, its row before; NO_ID once it is found in the later run too */
    for (uint32_t row = 0; row < differ->before.rows.len; row++) {
        const char *name = differ->before.rows.items[row].name;
        if (map_add(&names, name, strlen(name)) == rows.len)
            VEC_ADD(differ->arena, &rows, row);
    }
    for (size_t row = 0; row < differ->after.rows.len; row++) {
        const char *name = differ->after.rows.items[row].name;
        uint32_t found = map_find(&names, name, strlen(name));
        if (found >= rows.len || rows.items[found] == NO_ID) {
            VEC_ADD(differ->arena, &differ->diff->added, name);
            continue;
        }
        compare_cell(differ, rows.items[found], row);
        rows.items[found] = NO_ID;
    }
    VEC_EACH (row, &rows)
        if (*row != NO_ID)
            VEC_ADD(differ->arena, &differ->diff->removed, differ->before.rows.items[*row].name);
    map_release(&names);
}

bool history_diff(struct history *history, const struct history_run *before, const struct history_run *after,
                  bool with_seconds, double within, struct history_diff *diff, struct error *error)
{
    struct differ differ = {.arena = history->arena, .diff = diff};
    *diff = (struct history_diff){.before = before, .after = after, .within = within};
    if (!history_read_cells(history, before, &differ.before, error) ||
        !history_read_cells(history, after, &differ.after, error) ||
        !history_compare_sources(history, before, after, &diff->sources, error))
        return false;
    pair_columns(&differ, with_seconds || !has_values(&differ.after));
    compare_cells(&differ);
    return true;
}
