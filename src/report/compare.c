#include "report/compare.h"

#include "base/text.h"
#include "report/bindings.h"
#include "report/check.h"
#include "report/groups.h"
#include "report/ranking.h"
#include "table/stats.h"

#include <math.h>

enum statistic { STAT_N, STAT_BASELINE, STAT_MEDIAN, STAT_RATIO, STAT_LOW, STAT_HIGH, STAT_VERDICT, STAT_COUNT };

struct comparison {
    const struct task *task;
    struct arena *arena;
    struct sheet source;
    uint32_t value, across;
    struct ids keys;    /* the columns that tell comparisons apart, `across` among them */
    struct ids pairing; /* the columns that tell one comparison's pairs apart */
    bool higher_is_better;

    /* A slot is one pair of all the comparisons that differ only in `across`; a sample is one side of a slot. */
    struct groups slots, samples;
    struct value *sample_values;
    uint32_t *baselines; /* for each slot, a sample or NO_ID */
    bool *sample_stale;
    struct sheet out;
};

/* By spelling too, since an axis with 3.1 and 3.10 holds text. */
static bool is_baseline(const struct comparison *comparison, struct value value)
{
    struct value baseline = comparison->task->report->compare.baseline->value;
    if (baseline.kind == VALUE_LIST || baseline.kind == VALUE_MAP)
        baseline = node_to_value(comparison->arena, comparison->task->report->compare.baseline);
    if (value.kind == baseline.kind || (value_is_number(value) && value_is_number(baseline)))
        return value_equal(value, baseline);
    return value.kind != VALUE_NULL && baseline.kind != VALUE_NULL &&
           text_equal(value_string(comparison->arena, value), value_string(comparison->arena, baseline));
}

static bool check_baseline(const struct comparison *comparison)
{
    const struct task *task = comparison->task;
    const struct column *across = &comparison->source.columns.items[comparison->across];
    if (across->role != COLUMN_AXIS || !task_is_trial(task))
        return true;
    struct strings valid = {0};
    VEC_EACH (value, &task->evaluation->reports->graph->axis_values[across->number]) {
        if (is_baseline(comparison, *value))
            return true;
        VEC_ADD(task->arena, &valid, value_string(task->arena, *value));
    }
    const struct node *baseline = task->report->compare.baseline;
    const char *name = value_string(task->arena, node_to_value(task->arena, baseline));
    error_at(task->error, baseline->at, "the baseline '%s' is no value of the axis '%s'", name, across->name);
    error_suggest(task->error, name, valid.items, valid.len);
    return false;
}

static bool find_pairing(struct comparison *comparison)
{
    const struct task *task = comparison->task;
    const struct report_compare *keys = &task->report->compare;
    uint32_t column = sheet_find_role(&comparison->source, COLUMN_REP);
    if (column == NO_ID && !keys->pair.text &&
        !bindings_own_column(task, &comparison->source, (struct mention){"rep", keys->across.at}, &column)) {
        error_at(task->error, keys->across.at, "'compare' pairs samples by 'rep', which its table does not have");
        error_hint(task->error, "take it from 'jobs' or a target, or name a column as 'pair'");
        return false;
    }
    if (column != NO_ID)
        VEC_ADD(task->arena, &comparison->pairing, column);
    if (!keys->pair.text)
        return true;
    if (!bindings_column(task, &comparison->source, keys->pair, &column))
        return false;
    groups_add_column(task->arena, &comparison->pairing, column);
    return column != comparison->across ||
           FAIL_AT(task->error, keys->pair.at, "'pair' and 'across' must be different columns");
}

static bool find_columns(struct comparison *comparison)
{
    const struct task *task = comparison->task;
    const struct report_compare *keys = &task->report->compare;
    struct sheet *source = &comparison->source;
    struct ids by = {0};
    if (!bindings_column(task, source, keys->value, &comparison->value) ||
        !bindings_column(task, source, keys->across, &comparison->across) ||
        !bindings_columns(task, source, &keys->by, &by) || !find_pairing(comparison))
        return false;
    for (uint32_t i = 0; i < source->columns.len; i++)
        if (source->columns.items[i].role == COLUMN_AXIS && !groups_has_column(&comparison->pairing, i))
            VEC_ADD(task->arena, &comparison->keys, i);
    VEC_EACH (column, &by)
        groups_add_column(task->arena, &comparison->keys, *column);
    groups_add_column(task->arena, &comparison->keys, comparison->across);
    enum better better = keys->better ? keys->better : source->columns.items[comparison->value].better;
    comparison->higher_is_better = better == BETTER_HIGHER;
    return check_baseline(comparison);
}

static bool is_repeated(const struct comparison *comparison, size_t row)
{
    uint32_t job = comparison->source.origins[row]->job;
    const struct target *target = job == NO_ID ? NULL : graph_target(comparison->task->evaluation->reports->graph, job);
    return target && (target->repeat > 1 || target->paired != NO_ID);
}

/* A null is a side only where it is a value of the axis, or the baseline. */
static bool has_side(const struct comparison *comparison, size_t row)
{
    const struct column *across = &comparison->source.columns.items[comparison->across];
    struct value side = comparison->source.table.rows[row][comparison->across];
    uint32_t cell = comparison->source.origins[row]->cell;
    if (across->role == COLUMN_AXIS && cell != NO_ID)
        return comparison->task->evaluation->reports->graph->cells.items[cell].axes >> across->number & 1;
    return side.kind != VALUE_NULL || is_baseline(comparison, side);
}

/* Every job has `seconds`. Where some targets are repeated, those are the ones that measure; and the times of two
 * targets are never mixed. */
static void choose_rows(struct comparison *comparison)
{
    const struct sheet *source = &comparison->source;
    const struct column *value = &source->columns.items[comparison->value];
    uint32_t target = sheet_find_role(source, COLUMN_TARGET);
    bool by_target = target != NO_ID && groups_has_column(&comparison->keys, target), only_repeated = false;
    struct ids fitting = {0}, kept = {0};
    for (uint32_t row = 0; row < source->table.row_count; row++) {
        if (!has_side(comparison, row) ||
            !results_gives(comparison->task->evaluation->results, value, source->origins[row]))
            continue;
        VEC_ADD(comparison->arena, &fitting, row);
        only_repeated |= value->role == COLUMN_COST && !by_target && is_repeated(comparison, row);
    }
    VEC_EACH (row, &fitting)
        if (!only_repeated || is_repeated(comparison, *row))
            VEC_ADD(comparison->arena, &kept, *row);
    comparison->source = sheet_pick(comparison->arena, source, &kept);
    for (size_t row = 1; row < kept.len && target != NO_ID && value->role == COLUMN_COST; row++)
        if (!value_equal(source->table.rows[0][target], source->table.rows[row][target]))
            groups_add_column(comparison->arena, &comparison->keys, target);
}

/* Several rows for one side of one pair count as one sample, their median: they are not independent. */
static void take_sample(struct comparison *comparison, uint32_t sample, struct value *numbers)
{
    const struct sheet *source = &comparison->source;
    struct ids rows = groups_rows(&comparison->samples, sample);
    size_t count = 0;
    VEC_EACH (row, &rows) {
        enum standing standing = ranking_standing(source, *row, comparison->value);
        if (standing < STANDING_FAILED)
            numbers[count++] = source->table.rows[*row][comparison->value];
        comparison->sample_stale[sample] |= standing == STANDING_STALE;
    }
    comparison->sample_values[sample] = stats_median_value(numbers, count);
    if (is_baseline(comparison, source->table.rows[rows.items[0]][comparison->across]))
        comparison->baselines[comparison->slots.of_row[rows.items[0]]] = sample;
}

static void take_samples(struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    struct ids columns = {0};
    VEC_EACH (column, &comparison->keys)
        if (*column != comparison->across)
            VEC_ADD(arena, &columns, *column);
    VEC_EACH (column, &comparison->pairing)
        VEC_ADD(arena, &columns, *column);
    comparison->slots = groups_make(arena, &comparison->source, &columns);
    VEC_ADD(arena, &columns, comparison->across);
    comparison->samples = groups_make(arena, &comparison->source, &columns);
    comparison->sample_values = ARENA_ARRAY(arena, struct value, comparison->samples.count);
    comparison->sample_stale = ARENA_ARRAY(arena, bool, comparison->samples.count);
    comparison->baselines = ARENA_ARRAY(arena, uint32_t, comparison->slots.count);
    for (size_t i = 0; i < comparison->slots.count; i++)
        comparison->baselines[i] = NO_ID;
    struct value *numbers = ARENA_ARRAY(arena, struct value, comparison->source.table.row_count);
    for (uint32_t i = 0; i < comparison->samples.count; i++)
        take_sample(comparison, i, numbers);
}

static struct value number_or_null(double number)
{
    return isnan(number) ? value_null() : value_float(number);
}

/* The verdict comes from the differences. Their interval holds 0 just when that of the ratios holds 1, and it points
 * the right way for negative values too. */
static void sum_up(const struct comparison *comparison, struct values *baselines, struct values *others,
                   struct value *out)
{
    size_t count = baselines->len;
    double *ratios = ARENA_ARRAY(comparison->arena, double, count);
    double *differences = ARENA_ARRAY(comparison->arena, double, count);
    for (size_t i = 0; i < count; i++) {
        double baseline = value_as_double(baselines->items[i]), other = value_as_double(others->items[i]);
        ratios[i] = other == baseline ? 1 : baseline == 0 ? copysign(INFINITY, other) : other / baseline;
        ratios[i] = isnan(ratios[i]) ? -1 : ratios[i]; /* one infinity over the other */
        differences[i] = other == baseline ? 0 : other - baseline;
    }
    stats_sort(ratios, count);
    stats_sort(differences, count);
    out[STAT_N] = value_int((int64_t)count);
    out[STAT_BASELINE] = stats_median_value(baselines->items, count);
    out[STAT_MEDIAN] = stats_median_value(others->items, count);
    out[STAT_RATIO] = number_or_null(stats_median(ratios, count));
    out[STAT_VERDICT] = value_text("unclear");
    double low, high;
    if (!stats_median_interval(ratios, count, &low, &high))
        return;
    out[STAT_LOW] = number_or_null(low);
    out[STAT_HIGH] = number_or_null(high);
    if (stats_median_interval(differences, count, &low, &high) && (low > 0 || high < 0))
        out[STAT_VERDICT] = value_text((low > 0) == comparison->higher_is_better ? "better" : "worse");
}

static void add_comparison(struct comparison *comparison, struct ids rows)
{
    const struct sheet *source = &comparison->source;
    struct origin *origin = ARENA_NEW(comparison->arena, struct origin);
    *origin = (struct origin){.cell = NO_ID, .job = NO_ID, .left_out = true};
    struct values baselines = {0}, others = {0};
    VEC_EACH (row, &rows) {
        uint32_t own = comparison->samples.of_row[*row], base = comparison->baselines[comparison->slots.of_row[*row]];
        origin->left_out &= source->origins[*row]->left_out;
        if (groups_first_row(&comparison->samples, own) != *row || base == NO_ID ||
            comparison->sample_values[own].kind == VALUE_NULL || comparison->sample_values[base].kind == VALUE_NULL)
            continue;
        origin->stale |= comparison->sample_stale[own] || comparison->sample_stale[base];
        VEC_ADD(comparison->arena, &baselines, comparison->sample_values[base]);
        VEC_ADD(comparison->arena, &others, comparison->sample_values[own]);
    }
    struct value *at = sheet_add_row(comparison->arena, &comparison->out, origin);
    VEC_EACH (column, &comparison->keys)
        *at++ = source->table.rows[rows.items[0]][*column];
    sum_up(comparison, &baselines, &others, at);
    if (comparison->out.columns.len > comparison->keys.len + STAT_COUNT)
        at[STAT_COUNT] = value_bool(origin->stale);
}

static void add_columns(struct comparison *comparison)
{
    static const char *const names[STAT_COUNT] = {"n", "baseline", "median", "ratio", "low", "high", "verdict"};
    const struct sheet *source = &comparison->source;
    VEC_EACH (number, &comparison->keys) {
        struct column column = source->columns.items[*number];
        column.role = column_is_measured(&column) ? COLUMN_OTHER : column.role;
        column.entry = 0;
        sheet_add_column(comparison->arena, &comparison->out, column);
    }
    for (int i = 0; i < STAT_COUNT; i++) {
        struct column column = {.name = names[i],
                                .role = i == STAT_N         ? COLUMN_PAIRS
                                        : i == STAT_VERDICT ? COLUMN_VERDICT
                                                            : COLUMN_VALUE};
        if (i == STAT_BASELINE || i == STAT_MEDIAN)
            column.unit = source->columns.items[comparison->value].unit;
        if (column.role == COLUMN_VALUE)
            column.scale = i < STAT_RATIO ? 2 : 3;
        while (sheet_has_like(&comparison->out, column.name))
            column.name = arena_printf(comparison->arena, "compare_%s", column.name);
        sheet_add_column(comparison->arena, &comparison->out, column);
    }
    uint32_t stale = sheet_find_role(source, COLUMN_STALE);
    if (stale != NO_ID && !groups_has_column(&comparison->keys, stale))
        sheet_add_column(comparison->arena, &comparison->out, source->columns.items[stale]);
}

/* A gate with only its baseline would have no row to fail on. */
static void check_for_rivals(const struct comparison *comparison)
{
    const struct report *report = comparison->task->report;
    bool worked_on = false;
    for (size_t row = 0; row < comparison->source.table.row_count; row++)
        worked_on |= !comparison->source.origins[row]->left_out;
    if (report->checks.len && worked_on && !comparison->out.table.row_count)
        check_fail(comparison->task, "only the baseline has samples, so there is nothing to compare");
}

bool compare_apply(const struct task *task, struct sheet *sheet)
{
    const struct report_compare *keys = &task->report->compare;
    struct comparison comparison = {.task = task, .arena = task->arena, .source = *sheet};
    if (!find_columns(&comparison))
        return false;
    choose_rows(&comparison);
    if (!check_rankable(task, &comparison.source, comparison.value, keys->value))
        return false;
    take_samples(&comparison);
    add_columns(&comparison);
    struct groups groups = groups_make(task->arena, &comparison.source, &comparison.keys);
    for (size_t i = 0; i < groups.count; i++)
        if (!is_baseline(&comparison, comparison.source.table.rows[groups_first_row(&groups, i)][comparison.across]))
            add_comparison(&comparison, groups_rows(&groups, i));
    check_for_rivals(&comparison);
    *sheet = comparison.out;
    sheet->caption =
        arena_printf(task->arena, "%s, compared with %s=%s; %s is better", keys->value.text, keys->across.text,
                     value_string(task->arena, node_to_value(task->arena, keys->baseline)),
                     comparison.higher_is_better ? "higher" : "lower");
    return true;
}
