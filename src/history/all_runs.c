#include "history/all_runs.h"

#include "base/clock.h"
#include "base/map.h"
#include "history/tables.h"
#include "store/status.h"

enum { RUN_NUMBER, RUN_LABEL, RUN_STARTED, RUN_COMMIT, RUN_COLUMNS };

struct joining {
    struct arena *arena;
    struct sheet *sheet;
    struct map names;
    struct ids columns; /* for each name, or NO_ID */
};

/* The place of a column's number, which is good until the next call. The run's own columns are not among them. */
static uint32_t *column_named(struct joining *joining, const char *name)
{
    uint32_t number = map_add_folded(&joining->names, joining->arena, name);
    if (number == joining->columns.len)
        VEC_ADD(joining->arena, &joining->columns, NO_ID);
    return &joining->columns.items[number];
}

static void add_column(struct joining *joining, struct column column)
{
    uint32_t *number = column_named(joining, column.name);
    if (*number == NO_ID)
        *number = (uint32_t)joining->sheet->columns.len;
    sheet_add_column(joining->arena, joining->sheet, column);
}

static void add_lost_columns(struct joining *joining, const struct history_cells *cells)
{
    for (size_t i = 0; i < cells->table.columns.len; i++) {
        const struct history_column *column = &cells->columns[i];
        if (*column_named(joining, cells->table.columns.items[i]) == NO_ID)
            add_column(joining, (struct column){.name = cells->table.columns.items[i],
                                                .role = column->role == HISTORY_VALUE ? COLUMN_VALUE : COLUMN_OTHER,
                                                .unit = column->unit,
                                                .better = column->better});
    }
}

static void name_run_columns(struct joining *joining)
{
    static const char *const names[RUN_COLUMNS] = {"run", "label", "started", "commit"};
    for (size_t i = 0; i < RUN_COLUMNS; i++) {
        const char *name = names[i];
        while (*column_named(joining, name) != NO_ID)
            name = arena_printf(joining->arena, "history_%s", name);
        joining->sheet->columns.items[i].name = joining->sheet->table.columns.items[i] = name;
    }
}

static void add_rows(struct joining *joining, const struct history_run *run, const struct history_cells *cells)
{
    struct arena *arena = joining->arena;
    struct sheet *sheet = joining->sheet;
    const struct value about[RUN_COLUMNS] = {
        value_int(run->number), value_text(run->label),
        value_text(arena_strdup(arena, clock_format_moment(run->started).text)),
        value_text(run->commit ? arena_printf(arena, "%.12s", run->commit) : NULL)};
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, cells->table.columns.len);
    for (size_t i = 0; i < cells->table.columns.len; i++)
        places[i] = *column_named(joining, cells->table.columns.items[i]);
    for (size_t row = 0; row < cells->rows.len; row++) {
        struct origin origin = NO_ORIGIN;
        origin.status = cells->rows.items[row].status;
        origin.failed = origin_trouble(&origin) && !status_is(origin.status, STATUS_PENDING);
        struct value *values = sheet_add_row(arena, sheet, arena_copy(arena, &origin, sizeof origin));
        memcpy(values, about, sizeof about);
        for (size_t i = 0; i < cells->table.columns.len; i++)
            if (!history_convert(cells->table.rows[row][i], cells->columns[i].unit,
                                 sheet->columns.items[places[i]].unit, &values[places[i]]))
                values[places[i]] = value_null();
    }
}

static bool list_runs(struct history *history, const struct recipe *recipe, size_t most_rows, struct arena *arena,
                      struct history_runs *runs, struct error *error)
{
    if (!history_open(history, arena, recipe, false, error) || !history_list(history, -1, runs, error))
        return false;
    size_t count = 0;
    for (; count < runs->len && (size_t)runs->items[runs->len - 1 - count].cells <= most_rows; count++)
        most_rows -= (size_t)runs->items[runs->len - 1 - count].cells;
    if (count < runs->len)
        *runs = (struct history_runs){runs->items + runs->len - count, count, count};
    return true;
}

bool history_all_runs(const struct recipe *recipe, const struct sheet *today, size_t most_rows, struct arena *arena,
                      struct sheet *sheet, struct error *error)
{
    struct history *history = ARENA_NEW(arena, struct history);
    struct history_runs runs = {0};
    *sheet = (struct sheet){0};
    if (most_rows && !list_runs(history, recipe, most_rows, arena, &runs, error))
        return false;
    struct joining *joining = ARENA_NEW(arena, struct joining);
    *joining = (struct joining){.arena = arena, .sheet = sheet};
    map_release_with(arena, &joining->names);
    for (size_t i = 0; i < RUN_COLUMNS; i++)
        sheet_add_column(arena, sheet, (struct column){.name = ""});
    VEC_EACH (column, &today->columns)
        if (column->role != COLUMN_STALE)
            add_column(joining, *column);
    struct history_cells *cells = ARENA_ARRAY(arena, struct history_cells, runs.len);
    for (size_t i = runs.len; i--;) {
        if (!history_read_cells(history, &runs.items[i], &cells[i], error))
            return false;
        add_lost_columns(joining, &cells[i]);
    }
    name_run_columns(joining);
    for (size_t i = 0; i < runs.len; i++)
        add_rows(joining, &runs.items[i], &cells[i]);
    sheet->open = !sheet->table.row_count;
    return true;
}
