#include "report/steps.h"

#include "base/number.h"
#include "base/text.h"
#include "recipe/choosing.h"
#include "report/bindings.h"
#include "report/check.h"
#include "report/pitfalls.h"
#include "report/ranking.h"

#include "table/units.h"

#include <math.h>
#include <strings.h>

/* Whether the condition would keep the row, had it enough pairs to be `worse`. */
static bool might_offend(const struct task *task, const struct sheet *sheet, uint32_t row, struct arena *scratch)
{
    struct sheet alone = sheet_pick(task->arena, sheet, &(struct ids){&row, 1, 0});
    struct value *values = arena_copy(task->arena, sheet->table.rows[row], sheet->columns.len * sizeof *values), holds;
    values[sheet_find_role(sheet, COLUMN_VERDICT)] = value_text("worse");
    alone.table.rows[0] = values;
    struct bindings *bindings = bindings_new(task, &alone);
    return !bindings_bind(bindings, task->report->where) ||
           !bindings_evaluate(bindings, task->report->where, 0, scratch, &holds) || value_is_true(holds);
}

bool step_where(const struct task *task, struct sheet *sheet)
{
    const struct expr *where = task->report->where;
    /* The search's goal has chosen the rows of `found`. */
    if (task->report->is_found)
        return pitfalls_check_condition(task, sheet, task->evaluation->reports->graph->recipe->search->goal.expr);
    if (!where)
        return true;
    struct bindings *bindings = bindings_new(task, sheet);
    struct arena scratch = {0};
    struct ids kept = {0};
    bool ok = bindings_bind(bindings, where);
    if (!ok && (task->report->kind == REPORT_COMPARE || task->report->kind == REPORT_PIVOT) &&
        text_starts(task->error->hint, "valid"))
        error_hint(task->error,
                   "'where' comes before 'compare' and 'pivot': to choose among their rows, start a second report "
                   "'from' this one. Here, %s",
                   task->error->hint);
    ok = ok && pitfalls_check_condition(task, sheet, where);
    for (uint32_t row = 0; ok && row < sheet->table.row_count; row++) {
        struct value holds;
        if (check_lacks_verdict(task, sheet, row) && might_offend(task, sheet, row, &scratch)) {
            VEC_ADD(task->arena, &kept, row);
        } else if (!bindings_evaluate(bindings, where, row, &scratch, &holds)) {
            ok = task->error->kind == ERROR_NULL;
            if (check_misses_value(task, sheet, where, row, &scratch))
                task->made->lack = "'where' dropped rows for a null";
        } else if (value_is_true(holds)) {
            VEC_ADD(task->arena, &kept, row);
        }
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    *sheet = sheet_pick(task->arena, sheet, &kept);
    return ok;
}

struct row_order {
    const struct sheet *sheet;
    const struct report *report;
    struct ids columns;
    VEC(bool) as_versions;
};

/* Only a measurement is ranked: an axis sorts the same whatever became of its cell. */
static enum standing sort_standing(const struct sheet *sheet, size_t row, size_t column)
{
    enum standing standing = ranking_standing(sheet, row, column);
    /* Text such as 71 W goes with the numbers. */
    if (standing == STANDING_NO_NUMBER && !isnan(units_magnitude(sheet_exact(sheet, row, column))))
        standing = ranking_standing_of_origin(sheet, row, column);
    return standing >= STANDING_NAN || column_is_measured(&sheet->columns.items[column]) ? standing : STANDING_SOUND;
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const struct row_order *sorting = context;
    const struct sheet *sheet = sorting->sheet;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    for (size_t i = 0; i < sorting->columns.len; i++) {
        uint32_t column = sorting->columns.items[i];
        int order = (int)sort_standing(sheet, a, column) - (int)sort_standing(sheet, b, column);
        if (order)
            return order;
        order =
            ranking_compare(sheet->table.rows[a][column], sheet->table.rows[b][column], sorting->as_versions.items[i]);
        if (order)
            return (order < 0) == sorting->report->sort.items[i].descending ? 1 : -1;
    }
    return (a > b) - (a < b);
}

static bool find_sort_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column)
{
    if (bindings_column(task, sheet, name, column))
        return true;
    VEC_EACH (renamed, &task->report->columns)
        if (text_equal(renamed->name.text, name.text) && !text_equal(renamed->source.text, name.text))
            error_hint(task->error, "'sort' comes before 'columns', so it knows this one as '%s'",
                       renamed->source.text);
    size_t len = strcspn(name.text, " ");
    if (strcasecmp(name.text + len, " desc") == 0)
        error_hint(task->error, "write -%.*s to put the highest first", (int)len, name.text);
    return false;
}

bool step_sort(const struct task *task, struct sheet *sheet)
{
    struct row_order sorting = {.sheet = sheet, .report = task->report};
    VEC_EACH (key, &task->report->sort) {
        uint32_t column;
        if (!find_sort_column(task, sheet, key->column, &column))
            return false;
        VEC_ADD(task->arena, &sorting.columns, column);
        VEC_ADD(task->arena, &sorting.as_versions,
                ranking_holds_versions(task->evaluation->reports->graph, &sheet->columns.items[column]));
    }
    if (!sorting.columns.len || sheet->table.row_count < 2)
        return true;
    struct ids rows = {.items = ARENA_ARRAY(task->arena, uint32_t, sheet->table.row_count),
                       .len = sheet->table.row_count};
    for (uint32_t i = 0; i < rows.len; i++)
        rows.items[i] = i;
    qsort_r(rows.items, rows.len, sizeof *rows.items, compare_rows, &sorting);
    *sheet = sheet_pick(task->arena, sheet, &rows);
    return true;
}

bool step_columns(const struct task *task, struct sheet *sheet)
{
    if (!task->report->columns.len)
        return true;
    struct sheet chosen = {.caption = sheet->caption};
    struct ids sources = {0};
    VEC_EACH (wanted, &task->report->columns) {
        uint32_t source;
        if (!bindings_column(task, sheet, wanted->source, &source))
            return false;
        struct column column = sheet->columns.items[source];
        column.name = wanted->name.text;
        sheet_add_column(task->arena, &chosen, column);
        VEC_ADD(task->arena, &sources, source);
    }
    /* No choice of columns may make a stale row look current. */
    uint32_t stale = sheet_find_role(sheet, COLUMN_STALE);
    if (stale != NO_ID && !ids_contain(&sources, stale) && !sheet_has_like(&chosen, "stale")) {
        sheet_add_column(task->arena, &chosen, sheet->columns.items[stale]);
        VEC_ADD(task->arena, &sources, stale);
    }
    sheet_reserve(task->arena, &chosen, sheet->table.row_count);
    for (size_t i = 0; i < sheet->table.row_count; i++) {
        struct value *row = sheet_add_row(task->arena, &chosen, sheet->origins[i]);
        for (size_t j = 0; j < sources.len; j++)
            row[j] = sheet->table.rows[i][sources.items[j]];
    }
    *sheet = chosen;
    return true;
}

/* A number stays a number, with a new spelling, if that still reads as one. What the format does not fit is left as it
 * is; but a median of integers, which may end in .5, is rounded for a format that takes only integers. */
static struct value format_value(struct arena *arena, struct value value, const char *spec)
{
    struct value text, number;
    struct error unused;
    if (value.kind == VALUE_NULL || value.kind == VALUE_BOOL || (value.kind == VALUE_FLOAT && !isfinite(value.number)))
        return value;
    if (!expr_format(arena, value, spec, &text, &unused) &&
        !(value.kind == VALUE_FLOAT && fabs(value.number) < 0x1p63 &&
          expr_format(arena, value_int(llrint(value.number)), spec, &text, &unused)))
        return value;
    bool is_decimal = !spec[0] || !strchr("bcoxX", spec[strlen(spec) - 1]);
    if (!value_is_number(value) || !is_decimal || !number_read(text.text, text.len, &number))
        return text;
    number.text = text.text;
    return number;
}

/* In a pivot, the name of its value stands for all the columns of its body. */
static bool choose_specs(const struct task *task, struct sheet *sheet, struct strings *specs)
{
    const struct report *report = task->report;
    VEC_EACH (format, &report->formats) {
        uint32_t column = NO_ID;
        bool is_body = report->kind == REPORT_PIVOT && text_equal(format->column.text, report->pivot.value.text);
        if (!is_body && !bindings_own_column(task, sheet, format->column, &column))
            return false;
        while (specs->len < sheet->columns.len)
            VEC_ADD(task->arena, specs, NULL);
        for (size_t i = 0; i < specs->len; i++)
            if (i == column || (is_body && sheet->columns.items[i].entry && !specs->items[i]))
                specs->items[i] = format->spec;
    }
    return true;
}

bool step_format(const struct task *task, struct sheet *sheet)
{
    struct strings specs = {0};
    if (!task->report->formats.len)
        return true;
    if (!choose_specs(task, sheet, &specs))
        return false;
    struct sheet formatted = {.caption = sheet->caption, .open = sheet->open, .exact = sheet->table.rows};
    for (size_t i = 0; i < specs.len; i++) {
        sheet_add_column(task->arena, &formatted, sheet->columns.items[i]);
        formatted.columns.items[i].formatted |= specs.items[i] != NULL;
    }
    sheet_reserve(task->arena, &formatted, sheet->table.row_count);
    for (size_t i = 0; i < sheet->table.row_count; i++) {
        struct value *row = sheet_add_row(task->arena, &formatted, sheet->origins[i]);
        for (size_t j = 0; j < specs.len; j++)
            row[j] = specs.items[j] ? format_value(task->arena, sheet->table.rows[i][j], specs.items[j])
                                    : sheet->table.rows[i][j];
    }
    *sheet = formatted;
    return true;
}

bool step_plot(const struct task *task, struct sheet *sheet)
{
    const struct report_plot *plot = &task->report->plot;
    uint32_t column;
    VEC_EACH (y, &plot->y)
        if (!bindings_own_column(task, sheet, *y, &column))
            return false;
    return (!plot->x.text || bindings_own_column(task, sheet, plot->x, &column)) &&
           (!plot->series.text || bindings_own_column(task, sheet, plot->series, &column)) &&
           (!plot->facet.text || bindings_own_column(task, sheet, plot->facet, &column));
}
