#include "base/text.h"
#include "report/bindings.h"
#include "report/check.h"
#include "report/compare_words.h"
#include "report/groups.h"
#include "report/ranking.h"
#include "report/steps.h"
#include "store/status.h"
#include "table/stats.h"
#include "table/units.h"

#include <math.h>

struct comparison {
    const struct task *task;
    struct arena *arena;
    struct sheet source;
    uint32_t value, across;
    struct ids keys;    /* the columns that tell comparisons apart, `across` among them */
    struct ids pairing; /* the columns that tell one comparison's pairs apart */
    bool higher_is_better;
    bool by_previous; /* each value of `across` is compared with the one before it, and not with `baseline` */
    struct value baseline;

    /* A slot is one pair of all the comparisons that differ only in `across`; a sample is one side of a slot. */
    struct groups slots, samples;
    struct value *sample_values;
    uint32_t *baselines; /* for each slot, its sample on the side that is being compared with, or NO_ID */
    bool *sample_stale;
    struct sheet out;
};

/* By spelling too, since an axis with 3.1 and 3.10 holds text. */
static bool is_same_side(struct arena *arena, struct value a, struct value b)
{
    if (a.kind == b.kind || (value_is_number(a) && value_is_number(b)))
        return value_equal(a, b);
    return a.kind != VALUE_NULL && b.kind != VALUE_NULL && text_equal(value_string(arena, a), value_string(arena, b));
}

static bool is_baseline(const struct comparison *comparison, struct value value)
{
    return !comparison->by_previous && is_same_side(comparison->arena, value, comparison->baseline);
}

/* The first of the rows that is on this side, or NO_ID. */
static uint32_t find_on_side(const struct comparison *comparison, struct ids rows, struct value side)
{
    VEC_EACH (row, &rows)
        if (is_same_side(comparison->arena, comparison->source.table.rows[*row][comparison->across], side))
            return *row;
    return NO_ID;
}

static bool asks_for_previous(const struct comparison *comparison)
{
    return comparison->baseline.kind == VALUE_TEXT && text_equal(comparison->baseline.text, "previous");
}

static bool check_baseline(const struct comparison *comparison)
{
    const struct task *task = comparison->task;
    const struct column *across = &comparison->source.columns.items[comparison->across];
    if (across->role != COLUMN_AXIS || !task_is_trial(task) || !task->report->compare.baseline ||
        asks_for_previous(comparison))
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
        if (source->columns.items[i].role == COLUMN_AXIS && !ids_contain(&comparison->pairing, i))
            VEC_ADD(task->arena, &comparison->keys, i);
    VEC_EACH (column, &by)
        groups_add_column(task->arena, &comparison->keys, *column);
    groups_add_column(task->arena, &comparison->keys, comparison->across);
    enum better better = keys->better ? keys->better : source->columns.items[comparison->value].better;
    comparison->higher_is_better = better == BETTER_HIGHER;
    if (keys->baseline)
        comparison->baseline = node_to_value(task->arena, keys->baseline);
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
    bool by_target = target != NO_ID && ids_contain(&comparison->keys, target), only_repeated = false;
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

/* Where a row of the baseline would have come from on another side, or NULL if there is no such job. */
static const struct origin *origin_on_side(const struct comparison *comparison, const struct origin *baseline,
                                           struct value side)
{
    const struct graph *graph = comparison->task->evaluation->reports->graph;
    const struct column *across = &comparison->source.columns.items[comparison->across];
    if (across->role != COLUMN_AXIS || baseline->job == NO_ID)
        return across->role != COLUMN_AXIS || comparison->task->report->compare.by.len ? baseline : NULL;
    struct cell cell = *graph_cell(graph, baseline->job);
    uint32_t *choices = ARENA_ARRAY(comparison->arena, uint32_t, graph->recipe->axes.len);
    for (size_t axis = 0; axis < graph->recipe->axes.len; axis++)
        choices[axis] = cell.axes >> axis & 1 ? cell.choices[axis] : 0;
    cell.choices = choices;
    const struct values *values = &graph->axis_values[across->number];
    for (choices[across->number] = 0; choices[across->number] < values->len; choices[across->number]++) {
        if (!is_same_side(comparison->arena, values->items[choices[across->number]], side))
            continue;
        struct ids jobs = graph_jobs_under(graph, graph->jobs.items[baseline->job].target, &cell);
        const struct outcome *outcome =
            jobs.len ? &plan_outcomes(comparison->task->evaluation->plan)[jobs.items[0]] : NULL;
        struct origin origin = {.cell = NO_ID, .job = NO_ID, .left_out = outcome && !outcome->selected};
        if (outcome && !status_is(outcome->status, STATUS_SKIPPED))
            return arena_copy(comparison->arena, &origin, sizeof origin);
    }
    return NULL;
}

/* All the values of an axis, unless the report may have left some out on purpose; else those that have rows. */
static struct values find_sides(const struct comparison *comparison)
{
    const struct report *report = comparison->task->report;
    const struct graph *graph = comparison->task->evaluation->reports->graph;
    const struct column *across = &comparison->source.columns.items[comparison->across];
    if (across->role == COLUMN_AXIS && !report->where && !report->sql.text &&
        recipe_find_target(graph->recipe, report->from.text) != NO_ID)
        return graph->axis_values[across->number];
    struct ids column = {.items = (uint32_t[]){comparison->across}, .len = 1};
    struct groups groups = groups_make(comparison->arena, &comparison->source, &column);
    struct values sides = {0};
    for (size_t i = 0; i < groups.count; i++)
        VEC_ADD(comparison->arena, &sides,
                comparison->source.table.rows[groups_first_row(&groups, i)][comparison->across]);
    return sides;
}

static struct ids keys_but_across(const struct comparison *comparison)
{
    struct ids others = {0};
    VEC_EACH (column, &comparison->keys)
        if (*column != comparison->across)
            VEC_ADD(comparison->arena, &others, *column);
    return others;
}

/* What only the baseline printed gets a row without a value on each other side, so that it shows as 0 pairs. */
static void add_vanished(struct comparison *comparison)
{
    struct sheet *source = &comparison->source;
    struct ids others = keys_but_across(comparison);
    struct groups groups = groups_make(comparison->arena, source, &others);
    struct values sides = find_sides(comparison);
    for (size_t group = 0; group < groups.count; group++) {
        struct ids rows = groups_rows(&groups, group);
        uint32_t baseline = find_on_side(comparison, rows, comparison->baseline);
        for (size_t i = 0; baseline != NO_ID && i < sides.len; i++) {
            const struct origin *origin = find_on_side(comparison, rows, sides.items[i]) == NO_ID
                                              ? origin_on_side(comparison, source->origins[baseline], sides.items[i])
                                              : NULL;
            if (!origin)
                continue;
            struct value *row = sheet_add_row(comparison->arena, source, origin);
            memcpy(row, source->table.rows[baseline], source->columns.len * sizeof *row);
            row[comparison->value] = value_null();
            row[comparison->across] = sides.items[i];
        }
    }
}

/* In the order of an axis, which is not that of the rows where `where` has thinned the cells. */
static struct value first_side(const struct comparison *comparison)
{
    const struct column *across = &comparison->source.columns.items[comparison->across];
    struct values sides = find_sides(comparison);
    if (across->role == COLUMN_AXIS)
        VEC_EACH (value, &comparison->task->evaluation->reports->graph->axis_values[across->number])
            VEC_EACH (side, &sides)
                if (is_same_side(comparison->arena, *side, *value))
                    return *side;
    return sides.len ? sides.items[0] : value_null();
}

static bool has_baseline_value(const struct comparison *comparison)
{
    const struct column *across = &comparison->source.columns.items[comparison->across];
    if (across->role == COLUMN_AXIS)
        VEC_EACH (value, &comparison->task->evaluation->reports->graph->axis_values[across->number])
            if (is_baseline(comparison, *value))
                return true;
    for (size_t row = 0; row < comparison->source.table.row_count; row++)
        if (is_baseline(comparison, comparison->source.table.rows[row][comparison->across]))
            return true;
    return false;
}

static void choose_baseline(struct comparison *comparison)
{
    if (comparison->task->report->compare.baseline)
        comparison->by_previous = asks_for_previous(comparison) && !has_baseline_value(comparison);
    else
        comparison->baseline = first_side(comparison);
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
}

static void take_samples(struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    struct ids columns = keys_but_across(comparison);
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

static double ratio_of(double other, double baseline)
{
    if (other == baseline)
        return 1;
    if (baseline == 0)
        return copysign(INFINITY, other);
    return isnan(other / baseline) ? -1 : other / baseline; /* one infinity over the other */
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
        ratios[i] = ratio_of(other, baseline);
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

static const struct comparison_words *put_in_words(const struct comparison *comparison, const struct value *row,
                                                   struct value baseline)
{
    const struct report_compare *keys = &comparison->task->report->compare;
    const struct value *statistics = row + comparison->keys.len;
    struct comparison_words *words = ARENA_NEW(comparison->arena, struct comparison_words);
    if (!text_equal(statistics[STAT_VERDICT].text, "unclear"))
        words->color = text_equal(statistics[STAT_VERDICT].text, "better") ? COLOR_GOOD : COLOR_BAD;
    words->text = compare_describe(comparison->arena, &comparison->source.columns.items[comparison->value],
                                   comparison->higher_is_better, statistics, words->color);
    struct buf subject = {0};
    buf_printf(&subject, "%s of", keys->value.text);
    for (size_t i = 0; i < comparison->keys.len; i++)
        buf_printf(&subject, " %s=%s", comparison->out.columns.items[i].name, value_string(comparison->arena, row[i]));
    buf_printf(&subject, " against %s=", keys->across.text);
    value_print(&subject, baseline);
    words->subject = buf_finish(&subject, comparison->arena);
    return words;
}

static void add_comparison(struct comparison *comparison, struct ids rows, struct value baseline)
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
    origin->comparison = put_in_words(comparison, at - comparison->keys.len, baseline);
    if (comparison->out.columns.len > comparison->keys.len + STAT_COUNT)
        at[STAT_COUNT] = value_bool(origin->stale);
}

static void set_baselines(struct comparison *comparison, struct ids rows, bool on)
{
    VEC_EACH (row, &rows)
        comparison->baselines[comparison->slots.of_row[*row]] = on ? comparison->samples.of_row[*row] : NO_ID;
}

/* A family is the sides that differ only in `across`. */
static void add_comparisons(struct comparison *comparison)
{
    const struct sheet *source = &comparison->source;
    struct ids others = keys_but_across(comparison);
    struct groups sides = groups_make(comparison->arena, source, &comparison->keys);
    struct groups families = groups_make(comparison->arena, source, &others);
    struct ids *previous = ARENA_ARRAY(comparison->arena, struct ids, families.count);
    for (size_t i = 0; i < sides.count; i++)
        if (is_baseline(comparison, source->table.rows[groups_first_row(&sides, i)][comparison->across]))
            set_baselines(comparison, groups_rows(&sides, i), true);
    for (size_t i = 0; i < sides.count; i++) {
        struct ids rows = groups_rows(&sides, i), *before = &previous[families.of_row[rows.items[0]]];
        if (!comparison->by_previous &&
            !is_baseline(comparison, source->table.rows[rows.items[0]][comparison->across])) {
            add_comparison(comparison, rows, comparison->baseline);
        } else if (comparison->by_previous && before->len) {
            set_baselines(comparison, *before, true);
            add_comparison(comparison, rows, source->table.rows[before->items[0]][comparison->across]);
            set_baselines(comparison, *before, false);
        }
        *before = rows;
    }
}

/* Only a job's own rows say how it was run. */
static bool may_hold_drift(const struct comparison *comparison)
{
    const struct column *across = &comparison->source.columns.items[comparison->across];
    for (size_t row = 0; across->role == COLUMN_AXIS && row < comparison->source.table.row_count; row++) {
        uint32_t job = comparison->source.origins[row]->job;
        if (job != NO_ID && graph_target(comparison->task->evaluation->reports->graph, job)->paired != across->number)
            return true;
    }
    return false;
}

static const char *make_caption(const struct comparison *comparison)
{
    const struct report_compare *keys = &comparison->task->report->compare;
    struct buf caption = {0};
    buf_printf(&caption, "%s, compared with ", keys->value.text);
    if (comparison->by_previous || !comparison->source.table.row_count)
        buf_printf(&caption, "%s %s", comparison->by_previous ? "the previous" : "another", keys->across.text);
    else
        buf_printf(&caption, "%s=%s", keys->across.text, value_string(comparison->arena, comparison->baseline));
    buf_printf(&caption, "; %s is better", comparison->higher_is_better ? "higher" : "lower");
    if (may_hold_drift(comparison))
        buf_puts(&caption, "; not paired, so the figures may hold drift");
    return buf_finish(&caption, comparison->arena);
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
        struct column column = {.name = names[i], .role = i == STAT_N ? COLUMN_PAIRS : COLUMN_VALUE};
        if (i == STAT_VERDICT)
            column.role = COLUMN_VERDICT;
        if (i == STAT_BASELINE || i == STAT_MEDIAN)
            column.unit = source->columns.items[comparison->value].unit;
        if (column.role == COLUMN_VALUE)
            column.scale = i < STAT_RATIO ? 2 : 3;
        while (sheet_has_like(&comparison->out, column.name))
            column.name = arena_printf(comparison->arena, "compare_%s", column.name);
        sheet_add_column(comparison->arena, &comparison->out, column);
    }
    uint32_t stale = sheet_find_role(source, COLUMN_STALE);
    if (stale != NO_ID && !ids_contain(&comparison->keys, stale))
        sheet_add_column(comparison->arena, &comparison->out, source->columns.items[stale]);
}

/* A column whose text differs within the first sample and comes again in the next, as benchmarks' names do; or NO_ID.
 */
static uint32_t find_pooled_names(const struct comparison *comparison)
{
    const struct sheet *source = &comparison->source;
    if (comparison->samples.count < 2)
        return NO_ID;
    struct ids first = groups_rows(&comparison->samples, 0), second = groups_rows(&comparison->samples, 1);
    for (uint32_t column = 0; column < source->columns.len; column++) {
        struct value name = source->table.rows[first.items[0]][column];
        bool differs = false, recurs = false;
        VEC_EACH (row, &first)
            differs |= !value_equal(source->table.rows[*row][column], name);
        VEC_EACH (row, &second)
            recurs |= value_equal(source->table.rows[*row][column], name);
        if (name.kind == VALUE_TEXT && source->columns.items[column].role == COLUMN_VALUE && differs && recurs)
            return column;
    }
    return NO_ID;
}

/* Either would let a gate pass a slowdown. */
static void warn_of_defaults(const struct comparison *comparison)
{
    const struct task *task = comparison->task;
    const struct report_compare *keys = &task->report->compare;
    const struct column *value = &comparison->source.columns.items[comparison->value];
    uint32_t names = find_pooled_names(comparison);
    struct error warning;
    if (names != NO_ID) {
        const char *name = comparison->source.columns.items[names].name;
        error_at(&warning, keys->value.at,
                 "rows with different '%s' count as their median, which hides a change in one; add 'by: %s'", name,
                 name);
        task_warn(task, &warning);
    }
    bool is_time = value->unit && units_ratio(value->unit, strlen(value->unit), "s") != 0;
    if (!keys->better && !value->better && value->role != COLUMN_COST && !is_time && task_is_trial(task) &&
        (task->report->checks.len || (value->unit && strchr(value->unit, '/')))) {
        error_at(&warning, keys->value.at,
                 "a lower '%s' is taken to be better; add 'better: lower' or 'better: higher'", value->name);
        task_warn(task, &warning);
    }
}

/* A gate with only its baseline would have no row to fail on. */
static void check_for_others(const struct comparison *comparison)
{
    const struct report *report = comparison->task->report;
    bool worked_on = false;
    for (size_t row = 0; row < comparison->source.table.row_count; row++)
        worked_on |= !comparison->source.origins[row]->left_out;
    if (report->checks.len && worked_on && !comparison->out.table.row_count)
        check_fail(comparison->task, "only the baseline has samples, so there is nothing to compare");
    else if (report->checks.len && !comparison->source.table.row_count && check_all_done(comparison->task))
        check_fail(comparison->task, "there are no samples to compare");
}

bool compare_apply(const struct task *task, struct sheet *sheet)
{
    const struct report_compare *keys = &task->report->compare;
    struct comparison comparison = {.task = task, .arena = task->arena, .source = *sheet};
    if (!find_columns(&comparison))
        return false;
    choose_rows(&comparison);
    choose_baseline(&comparison);
    if (!check_rankable(task, &comparison.source, comparison.value, keys->value))
        return false;
    if (!comparison.by_previous)
        add_vanished(&comparison);
    take_samples(&comparison);
    warn_of_defaults(&comparison);
    add_columns(&comparison);
    add_comparisons(&comparison);
    check_for_others(&comparison);
    *sheet = comparison.out;
    sheet->caption = make_caption(&comparison);
    return true;
}
