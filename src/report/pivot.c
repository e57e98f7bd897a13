#include "base/map.h"
#include "base/text.h"
#include "report/bindings.h"
#include "report/groups.h"
#include "report/ranking.h"
#include "report/steps.h"
#include "table/stats.h"

#include <math.h>

struct pivot {
    const struct task *task;
    struct arena *arena;
    struct sheet source;
    uint32_t value;
    struct ids down, across; /* columns of the source */
    struct sheet grid;
    struct map headers;
};

static bool lacks_axis(const struct pivot *pivot, const struct ids *columns, size_t row)
{
    const struct graph *graph = pivot->task->evaluation->reports->graph;
    uint32_t cell = pivot->source.origins[row]->cell;
    VEC_EACH (number, columns) {
        const struct column *column = &pivot->source.columns.items[*number];
        if (column->role == COLUMN_AXIS && cell != NO_ID && !(graph->cells.items[cell].axes >> column->number & 1))
            return true;
    }
    return false;
}

static void keep_rows_with_a_place(struct pivot *pivot)
{
    const struct sheet *source = &pivot->source;
    struct ids kept = {0};
    for (uint32_t row = 0; row < source->table.row_count; row++)
        if (!lacks_axis(pivot, &pivot->across, row) &&
            results_gives(pivot->task->evaluation->results, &source->columns.items[pivot->value], source->origins[row]))
            VEC_ADD(pivot->arena, &kept, row);
    pivot->source = sheet_pick(pivot->arena, source, &kept);
}

static struct groups group_entries(const struct pivot *pivot)
{
    struct ids both = {0};
    VEC_EACH (column, &pivot->down)
        VEC_ADD(pivot->arena, &both, *column);
    VEC_EACH (column, &pivot->across)
        VEC_ADD(pivot->arena, &both, *column);
    return groups_make(pivot->arena, &pivot->source, &both);
}

static bool varies_within(const struct sheet *sheet, const struct groups *groups, uint32_t column)
{
    for (size_t row = 0; row < sheet->table.row_count; row++) {
        const struct value *first = sheet->table.rows[groups_first_row(groups, groups->of_row[row])];
        if (value_compare(first[column], sheet->table.rows[row][column]) != 0)
            return true;
    }
    return false;
}

/* A median over different cells would mean nothing, so an axis that the pivot does not name makes rows too. In a trial,
 * any might. Returns the groups of the rows that share an entry. */
static struct groups add_other_axes(struct pivot *pivot)
{
    struct groups entries = group_entries(pivot);
    for (uint32_t i = 0; i < pivot->source.columns.len; i++) {
        enum column_role role = pivot->source.columns.items[i].role;
        if ((role != COLUMN_AXIS && role != COLUMN_TARGET) || i == pivot->value || ids_contain(&pivot->across, i) ||
            ids_contain(&pivot->down, i))
            continue;
        if (task_is_trial(pivot->task) || varies_within(&pivot->source, &entries, i)) {
            VEC_ADD(pivot->arena, &pivot->down, i);
            entries = group_entries(pivot);
        }
    }
    return entries;
}

static void add_column(struct pivot *pivot, struct column column, const char *prefix)
{
    while (map_find(&pivot->headers, column.name, strlen(column.name)) != NO_ID)
        column.name = arena_printf(pivot->arena, "%s=%s", prefix, column.name);
    map_add(&pivot->headers, column.name, strlen(column.name));
    sheet_add_column(pivot->arena, &pivot->grid, column);
}

static void add_body_column(struct pivot *pivot, const char *name)
{
    struct column column = pivot->source.columns.items[pivot->value];
    column.name = name;
    column.scale = 1;
    column.role = column_is_measured(&column) ? column.role : COLUMN_VALUE;
    column.number = pivot->source.columns.items[pivot->value].role == COLUMN_VALUE ? column.number : 0;
    column.entry = (uint32_t)(pivot->grid.columns.len - pivot->down.len + 1);
    add_column(pivot, column, pivot->source.columns.items[pivot->across.items[0]].name);
}

static const char *header_of(const struct pivot *pivot, size_t row)
{
    struct buf header = {0};
    for (size_t i = 0; i < pivot->across.len; i++) {
        buf_puts(&header, i ? "/" : "");
        value_print(&header, pivot->source.table.rows[row][pivot->across.items[i]]);
    }
    return buf_finish(&header, pivot->arena);
}

/* Before the run, the columns can be known if they are the values of one axis. */
static void add_expected_columns(struct pivot *pivot)
{
    const struct column *across = &pivot->source.columns.items[pivot->across.items[0]];
    pivot->grid.open = !task_is_trial(pivot->task) || pivot->across.len > 1 || across->role != COLUMN_AXIS;
    if (!pivot->grid.open)
        VEC_EACH (value, &pivot->task->evaluation->reports->graph->axis_values[across->number])
            add_body_column(pivot, value_string(pivot->arena, *value));
}

static struct value median_entry(const struct pivot *pivot, struct ids rows, struct origin *origin)
{
    struct value *numbers = ARENA_ARRAY(pivot->arena, struct value, rows.len), other = value_null();
    double *items = ARENA_ARRAY(pivot->arena, double, rows.len);
    size_t count = 0;
    VEC_EACH (row, &rows) {
        struct value value = pivot->source.table.rows[*row][pivot->value];
        if (value_is_number(value) && !isnan(value_as_double(value))) {
            items[count] = value_as_double(value);
            numbers[count++] = value;
        } else if (other.kind == VALUE_NULL) {
            other = value;
        }
    }
    if (other.kind != VALUE_NULL)
        return other;
    stats_sort(items, count);
    origin->samples = arena_copy(pivot->arena, &(struct samples){items, count}, sizeof(struct samples));
    return stats_median_value(numbers, count);
}

static struct value make_entry(const struct pivot *pivot, struct ids rows, struct origin *origin)
{
    const struct sheet *source = &pivot->source;
    *origin = *sheet_origin(source, rows.items[0], pivot->value);
    VEC_EACH (row, &rows) {
        const struct origin *own = sheet_origin(source, *row, pivot->value);
        enum standing standing = ranking_standing(source, *row, pivot->value);
        if (origin_trouble(own) && (own->failed || standing == STANDING_FAILED || standing == STANDING_NULL)) {
            *origin = *own;
            return value_null();
        }
        origin->stale |= own->stale;
    }
    return rows.len == 1 ? source->table.rows[rows.items[0]][pivot->value] : median_entry(pivot, rows, origin);
}

/* The first origin of a row stands for all of it. */
static void merge_origin(struct origin *whole, const struct origin *entry)
{
    whole->stale |= entry->stale;
    if (origin_trouble(entry) && (!origin_trouble(whole) || (whole->expected && !entry->expected))) {
        whole->status = entry->status;
        whole->expected = entry->expected;
    }
}

static void fill_grid(struct pivot *pivot, const struct groups *entries, const struct groups *down,
                      const struct groups *across)
{
    struct value **rows = ARENA_ARRAY(pivot->arena, struct value *, down->count);
    struct origin *origins = ARENA_ARRAY(pivot->arena, struct origin, down->count * (across->count + 1));
    for (size_t i = 0; i < down->count * (across->count + 1); i++)
        origins[i] = NO_ORIGIN;
    for (size_t i = 0; i < down->count; i++) {
        rows[i] = sheet_add_row(pivot->arena, &pivot->grid, &origins[i * (across->count + 1)]);
        for (size_t j = 0; j < pivot->down.len; j++)
            rows[i][j] = pivot->source.table.rows[groups_first_row(down, i)][pivot->down.items[j]];
    }
    bool has_stale = sheet_find_role(&pivot->grid, COLUMN_STALE) == pivot->down.len + across->count;
    for (size_t i = 0; i < entries->count; i++) {
        uint32_t first = groups_first_row(entries, i), row = down->of_row[first], column = across->of_row[first];
        struct origin *whole = &origins[row * (across->count + 1)];
        rows[row][pivot->down.len + column] = make_entry(pivot, groups_rows(entries, i), &whole[column + 1]);
        merge_origin(whole, &whole[column + 1]);
        if (has_stale)
            rows[row][pivot->down.len + across->count] = value_bool(whole->stale);
    }
}

static const char *make_caption(const struct pivot *pivot)
{
    const struct column *columns = pivot->source.columns.items;
    struct buf caption = {0};
    buf_puts(&caption, columns[pivot->value].name);
    if (columns[pivot->value].unit && !text_equal(columns[pivot->value].unit, columns[pivot->value].name))
        buf_printf(&caption, " (%s)", columns[pivot->value].unit);
    for (size_t i = 0; i < pivot->down.len; i++)
        buf_printf(&caption, "%s%s", i ? ", " : " by ", columns[pivot->down.items[i]].name);
    buf_puts(&caption, pivot->down.len ? " and " : " by ");
    for (size_t i = 0; i < pivot->across.len; i++)
        buf_printf(&caption, "%s%s", i ? "/" : "", columns[pivot->across.items[i]].name);
    return buf_finish(&caption, pivot->arena);
}

static bool make_grid(struct pivot *pivot)
{
    keep_rows_with_a_place(pivot);
    struct groups entries = add_other_axes(pivot);
    struct groups down = groups_make(pivot->arena, &pivot->source, &pivot->down);
    struct groups across = groups_make(pivot->arena, &pivot->source, &pivot->across);
    if (down.count * across.count > VALUE_MOST_ITEMS)
        return FAIL_AT(pivot->task->error, pivot->task->report->pivot.value.at,
                       "a pivot of %zu rows by %zu columns is over the limit of %d entries", down.count, across.count,
                       VALUE_MOST_ITEMS);
    VEC_EACH (number, &pivot->down) {
        struct column column = pivot->source.columns.items[*number];
        column.role = column_is_measured(&column) ? COLUMN_OTHER : column.role;
        column.entry = 0;
        add_column(pivot, column, "rows");
    }
    for (size_t i = 0; i < across.count; i++)
        add_body_column(pivot, header_of(pivot, groups_first_row(&across, i)));
    if (!across.count)
        add_expected_columns(pivot);
    if (sheet_find_role(&pivot->source, COLUMN_STALE) != NO_ID)
        add_column(pivot, (struct column){.name = "stale", .role = COLUMN_STALE}, "row");
    pivot->grid.caption = make_caption(pivot);
    fill_grid(pivot, &entries, &down, &across);
    return true;
}

bool pivot_apply(const struct task *task, struct sheet *sheet)
{
    const struct report_pivot *keys = &task->report->pivot;
    struct pivot pivot = {.task = task, .arena = task->arena};
    if (!bindings_columns(task, sheet, &keys->rows, &pivot.down) ||
        !bindings_columns(task, sheet, &keys->columns, &pivot.across) ||
        !bindings_column(task, sheet, keys->value, &pivot.value))
        return false;
    for (size_t i = 0; i < pivot.across.len; i++)
        if (ids_contain(&pivot.down, pivot.across.items[i]))
            return FAIL_AT(task->error, keys->columns.items[i].at, "'%s' cannot make both the rows and the columns",
                           keys->columns.items[i].text);
    pivot.source = *sheet;
    bool ok = make_grid(&pivot);
    map_release(&pivot.headers);
    *sheet = pivot.grid;
    return ok;
}

struct table pivot_with_statuses(struct arena *arena, const struct sheet *sheet)
{
    bool has_body = false;
    VEC_EACH (column, &sheet->columns)
        has_body |= column->entry != 0;
    if (!has_body)
        return sheet->table;
    struct table table = {.columns = sheet->table.columns};
    for (size_t i = 0; i < sheet->table.row_count; i++) {
        struct value *row = table_add_row(arena, &table);
        for (size_t j = 0; j < sheet->columns.len; j++) {
            row[j] = sheet->table.rows[i][j];
            if (sheet->columns.items[j].entry && row[j].kind == VALUE_NULL)
                row[j] = value_text(origin_trouble(sheet_origin(sheet, i, j)));
        }
    }
    return table;
}
