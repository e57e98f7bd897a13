#include "history/tables.h"

#include "base/pack.h"
#include "files/paths.h"
#include "history/sources.h"
#include "history/stream.h"
#include "sql/sql.h"
#include "store/status.h"
#include "table/units.h"

static bool may_hold_path(struct value value)
{
    return value.kind > VALUE_TEXT || (value.kind == VALUE_TEXT && strpbrk(value.text, "/@"));
}

struct value history_fold(const struct history *history, struct arena *arena, struct value value)
{
    return may_hold_path(value) ? paths_fold_value(&(struct paths){.root = history->root}, arena, value) : value;
}

struct value history_unfold(const struct history *history, struct value value)
{
    if (value.kind < VALUE_TEXT)
        return value;
    return paths_unfold_value(&(struct paths){.root = history->root}, history->arena, value);
}

static enum history_role role_of(const struct column *column)
{
    switch (column->role) {
    case COLUMN_STATUS:
        return HISTORY_STATUS;
    case COLUMN_REASON:
        return HISTORY_REASON;
    case COLUMN_COST:
        return HISTORY_SECONDS;
    case COLUMN_VALUE:
        return HISTORY_VALUE;
    default:
        return HISTORY_OTHER;
    }
}

static bool repeats_anything(const struct recipe *recipe)
{
    VEC_EACH (target, &recipe->targets)
        if (target->repeat > 1)
            return true;
    return false;
}

static void pack_columns(struct buf *out, const struct sheet *sheet)
{
    pack_strings(out, &sheet->table.columns);
    VEC_EACH (column, &sheet->columns) {
        pack_number(out, role_of(column));
        pack_number(out, column->better);
        pack_text(out, column->unit);
    }
}

static void pack_samples(struct buf *out, const struct results *results, uint32_t cell, struct arena *scratch)
{
    const struct origin *origin = &(struct origin){.cell = cell, .job = NO_ID};
    struct sheet one_row = *results_cell_columns(results);
    one_row.origins = &origin;
    for (size_t column = 0; column < one_row.columns.len; column++) {
        if (one_row.columns.items[column].role != COLUMN_VALUE)
            continue;
        struct samples samples = results_samples(results, &one_row, 0, column, scratch);
        pack_number(out, samples.len);
        for (size_t i = 0; i < samples.len; i++)
            pack_double(out, samples.items[i]);
    }
}

/* A row at a time, so that a large sweep's table is never in memory. */
bool history_write_cells(struct history *history, const struct evaluation *evaluation, struct history_run *run,
                         struct error *error)
{
    const struct graph *graph = evaluation->reports->graph;
    const struct sheet *columns = results_cell_columns(evaluation->results);
    struct history_stream stream = {.history = history, .error = error};
    struct arena scratch = {0};
    bool repeated = repeats_anything(graph->recipe);
    uint32_t status = sheet_find_role(columns, COLUMN_STATUS);
    pack_columns(&stream.chunk, columns);
    pack_number(&stream.chunk, repeated);
    for (size_t nth = 0; nth < graph->cells.len; nth++, arena_reset(&scratch)) {
        uint32_t cell = graph_nth_cell(graph, nth);
        if (!results_has_row(evaluation->results, cell))
            continue;
        struct value row = results_cell_row(evaluation->results, cell, &scratch);
        pack_text(&stream.chunk, graph->cells.items[cell].name);
        for (size_t i = 0; i < row.len; i++)
            pack_value(&stream.chunk, history_fold(history, &scratch, row.fields[i].value));
        if (repeated)
            pack_samples(&stream.chunk, evaluation->results, cell, &scratch);
        history_stream_next(&stream);
        run->cells++;
        run->passed += status_is(row.fields[status].value.text, STATUS_PASS);
        run->pending += status_is(row.fields[status].value.text, STATUS_PENDING);
    }
    arena_release(&scratch);
    return history_stream_finish(&stream, &run->cells_stream);
}

static void write_table(struct history_stream *stream, const struct table *table)
{
    struct arena scratch = {0};
    pack_strings(&stream->chunk, &table->columns);
    pack_number(&stream->chunk, table->row_count);
    for (size_t row = 0; row < table->row_count; row++, arena_reset(&scratch)) {
        for (size_t i = 0; i < table->columns.len; i++)
            pack_value(&stream->chunk, history_fold(stream->history, &scratch, table->rows[row][i]));
        history_stream_next(stream);
    }
    arena_release(&scratch);
}

/* The default report is `cells` under another name, which is stored as a table without columns. */
bool history_write_reports(struct history *history, struct evaluation *evaluation, struct history_run *run,
                           struct error *error)
{
    struct history_stream stream = {.history = history, .error = error};
    for (size_t i = 0; i < evaluation->reports->len; i++) {
        const struct report *report = &evaluation->reports->items[i];
        const struct made *made =
            report->show && !report->is_default && !report->uses_history ? evaluation_report(evaluation, i) : NULL;
        if (!report->is_default && (!made || made->error || !made->sheet.columns.len))
            continue;
        pack_text(&stream.chunk, report->name);
        write_table(&stream, made ? &made->sheet.table : &(struct table){0});
    }
    return history_stream_finish(&stream, &run->reports_stream);
}

static const struct value *unpack_row(struct history *history, struct unpacker *in, struct table *table)
{
    struct value *row = table_add_row(history->arena, table);
    for (size_t i = 0; i < table->columns.len; i++)
        row[i] = history_unfold(history, unpack_value(in, history->arena));
    return row;
}

static void unpack_columns(struct unpacker *in, struct arena *arena, struct history_cells *cells)
{
    cells->table.columns = unpack_strings(in, arena);
    struct history_column *columns = ARENA_ARRAY(arena, struct history_column, cells->table.columns.len);
    for (size_t i = 0; i < cells->table.columns.len; i++) {
        uint64_t role = unpack_number(in), better = unpack_number(in);
        columns[i].role = role <= HISTORY_VALUE ? (enum history_role)role : HISTORY_OTHER;
        columns[i].better = better <= BETTER_HIGHER ? (enum better)better : BETTER_UNSAID;
        columns[i].unit = unpack_text(in);
    }
    cells->columns = columns;
}

static const struct samples *unpack_samples(struct unpacker *in, struct arena *arena, const struct history_cells *cells)
{
    struct samples *all = ARENA_ARRAY(arena, struct samples, cells->table.columns.len);
    for (size_t column = 0; column < cells->table.columns.len; column++) {
        size_t count = cells->columns[column].role == HISTORY_VALUE ? unpack_count(in) : 0;
        double *items = ARENA_ARRAY(arena, double, count);
        for (size_t i = 0; i < count; i++)
            items[i] = unpack_double(in);
        all[column] = (struct samples){items, count};
    }
    return all;
}

static const char *text_with_role(const struct history_cells *cells, const struct value *row, enum history_role role)
{
    for (size_t i = 0; i < cells->table.columns.len; i++)
        if (cells->columns[i].role == role && row[i].kind == VALUE_TEXT)
            return row[i].text;
    return NULL;
}

bool history_read_cells(struct history *history, const struct history_run *run, struct history_cells *cells,
                        struct error *error)
{
    struct history_bytes bytes;
    *cells = (struct history_cells){0};
    if (!history_stream_read(history, run->cells_stream, NULL, &bytes, error))
        return false;
    struct unpacker in = unpack_start(bytes.data, bytes.len);
    unpack_columns(&in, history->arena, cells);
    bool repeated = unpack_number(&in);
    while (in.at < in.end) {
        size_t len;
        struct history_cell cell = {.name = unpack_bytes(&in, &len)};
        const struct value *row = unpack_row(history, &in, &cells->table);
        cell.status = text_with_role(cells, row, HISTORY_STATUS);
        cell.reason = text_with_role(cells, row, HISTORY_REASON);
        cell.samples = repeated ? unpack_samples(&in, history->arena, cells) : NULL;
        if (!cell.status)
            return history_fail_damaged(history, error);
        VEC_ADD(history->arena, &cells->rows, cell);
    }
    return !in.failed || history_fail_damaged(history, error);
}

bool history_convert(struct value kept, const char *from, const char *to, struct value *out)
{
    struct error ignored;
    *out = kept;
    return !from || !to || text_equal(from, to) || units_convert(kept, from, to, out, &ignored);
}

struct past_table {
    struct history *history;
    const struct history_run *run;
    struct table table; /* without columns for `cells`, which is read when it is asked for */
};

struct sql_sources {
    VEC_FIELDS(struct sql_source);
};

static bool load_table(void *context, const char *name, const struct table **table, struct error *error)
{
    struct past_table *past = context;
    struct history_cells cells;
    (void)name;
    *table = &past->table;
    if (past->table.columns.len)
        return true;
    if (!history_read_cells(past->history, past->run, &cells, error))
        return false;
    past->table = cells.table;
    return true;
}

static struct table *add_source(struct history *history, const struct history_run *run, const char *name,
                                struct sql_sources *sources)
{
    struct past_table *past = ARENA_NEW(history->arena, struct past_table);
    *past = (struct past_table){.history = history, .run = run};
    VEC_ADD(history->arena, sources, (struct sql_source){.name = name, .load = load_table, .context = past});
    return &past->table;
}

static bool add_reports(struct history *history, const struct history_run *run, struct sql_sources *sources,
                        struct error *error)
{
    struct history_bytes bytes;
    if (!history_stream_read(history, run->reports_stream, NULL, &bytes, error))
        return false;
    struct unpacker in = unpack_start(bytes.data, bytes.len);
    for (size_t len; in.at < in.end;) {
        struct table *table = add_source(history, run, unpack_bytes(&in, &len), sources);
        table->columns = unpack_strings(&in, history->arena);
        for (size_t count = unpack_count(&in); count && !in.failed; count--)
            unpack_row(history, &in, table);
    }
    return !in.failed || history_fail_damaged(history, error);
}

static void name_tables(struct arena *arena, const struct sql_sources *sources, struct error *error)
{
    struct strings names = {0};
    VEC_EACH (source, sources)
        VEC_ADD(arena, &names, source->name);
    error_hint(error, "the history keeps `cells` and the shown reports; that run has: %s",
               strings_join(arena, &names, ", "));
}

bool history_query(struct history *history, const struct history_run *run, const char *sql, struct table *answer,
                   struct error *error)
{
    struct sql_sources sources = {0};
    struct strings wanted = {0};
    struct value parameters = value_map(NULL, 0);
    add_source(history, run, "cells", &sources);
    if (!sql_check(history->arena, sql, &wanted, error) || !add_reports(history, run, &sources, error) ||
        (wanted.len && !history_read_parameters(history, run, &parameters, error)))
        return false;
    if (sql_query(history->arena, sql, sources.items, sources.len, parameters, answer, error))
        return true;
    if (strstr(error->message, "no such table"))
        name_tables(history->arena, &sources, error);
    return false;
}
