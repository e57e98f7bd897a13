/* Reads a job's rows: from matched lines, a table file or a query. */

#include "extract/reader.h"

#include "extract/column_units.h"
#include "extract/partial_number.h"
#include "extract/pick.h"
#include "sql/sql.h"

#include <ctype.h>

/* An entry of `read`, while the query runs. */
struct lazy_table {
    struct reader *reader;
    const struct row_source *source;
    struct value given;
    struct table table;
};

static bool read_source(struct reader *reader, const struct row_source *source, struct table *table,
                        struct error *error);

static struct value read_cell(struct arena *arena, const char *text, size_t len, const char *decimal)
{
    if (!len || (len == 1 && *text == '-') || (len == 3 && memcmp(text, "N/A", 3) == 0))
        return value_null();
    return picker_keep(arena, picker_type_text(text, len, decimal));
}

static void add_row(struct log_query *query, const char *line, size_t len)
{
    struct finding *finding = query->context;
    struct arena *arena = finding->reader->arena;
    const char *decimal = finding->source->options.decimal;
    struct value *row = table_add_row(arena, &finding->table);
    for (size_t group = 0, start, size; group < finding->groups.len; group++) {
        uint32_t column = finding->groups.items[group];
        if (column != NO_ID && pattern_group(query->pattern, group, &start, &size)) {
            row[column] = read_cell(arena, line + start, size, decimal);
            finding->bytes += size;
            const char *unit = value_get(finding->source->units, finding->table.columns.items[column]).text;
            if (!finding->fault && (unit || value_is_number(row[column])))
                finding->fault = partial_number_reason(arena, query, group, line, len, unit, decimal);
        }
    }
    finding->bytes += finding->table.columns.len * sizeof *row;
    if (finding->table.row_count > VALUE_MOST_ITEMS || finding->bytes > PICKER_MOST_BYTES)
        finding->fault = arena_printf(arena, "too many matches to keep: the limit is %d, and %d MiB", VALUE_MOST_ITEMS,
                                      PICKER_MOST_BYTES >> 20);
    query->done |= finding->fault != NULL;
}

struct finding *read_rows_finding(struct reader *reader, const struct row_source *source)
{
    struct pattern *pattern = source->match;
    struct finding *finding = ARENA_NEW(reader->arena, struct finding);
    finding->source = source;
    finding->query = (struct log_query){.pattern = pattern, .wants = LOG_EVERY, .found = add_row, .context = finding};
    finding->reader = reader;
    for (size_t group = 0; group <= pattern_group_count(pattern); group++) {
        const char *name = pattern_group_name(pattern, group);
        if (name && table_column(&finding->table, name) == NO_ID)
            VEC_ADD(reader->arena, &finding->table.columns, arena_strdup(reader->arena, name));
        VEC_ADD(reader->arena, &finding->groups, name ? table_column(&finding->table, name) : NO_ID);
    }
    return finding;
}

static bool locate(struct reader *reader, const struct row_source *source, struct named_file *file, struct error *error)
{
    const char *name;
    return reader_eval_text(reader, source->file, "file", &name, error) && reader_locate(reader, name, file, error);
}

static bool read_matched_rows(struct reader *reader, const struct row_source *source, struct table *table,
                              struct error *error)
{
    struct finding *finding = source == reader->rules->rows ? reader->rows_memo.finding : NULL;
    struct named_file file;
    if (!source->file && !reader->reading->ran)
        return FAIL(error, "a target with no command has no output to match: name a 'file'");
    if (!finding) {
        finding = read_rows_finding(reader, source);
        if ((source->file && !locate(reader, source, &file, error)) ||
            !reader_search(reader, finding, source->file ? &file : NULL, error))
            return false;
    }
    *table = finding->table;
    return reader_check_finding(reader, finding, error);
}

static bool prepare_file(struct reader *reader, const struct row_source *source, struct named_file *file,
                         struct table_options *options, struct error *error)
{
    *options = source->options;
    if (!locate(reader, source, file, error))
        return false;
    options->shown = file->shown;
    return !source->json || reader_eval_text(reader, source->json, "json", &options->json, error);
}

static bool load_lazily(void *context, const char *name, const struct table **table, struct error *error)
{
    struct lazy_table *lazy = context;
    *table = &lazy->table;
    if (!lazy->source->given)
        return read_source(lazy->reader, lazy->source, &lazy->table, error);
    return table_from_mappings(lazy->reader->arena, lazy->given, &lazy->table) ||
           FAIL(error, "'%s' is %s, not a file's name or a list of mappings", name, value_kind_name(lazy->given.kind));
}

/* A file without `units` is left for the query to read, since only that knows which columns it needs. */
static bool prepare_table(struct reader *reader, const struct named_rows *named, struct sql_source *out,
                          struct error *error)
{
    const struct row_source *source = named->source;
    struct lazy_table lazy = {.reader = reader, .source = source};
    struct named_file file = {0};
    out->name = named->name;
    if (source->given && !reader_eval(reader, source->given, &lazy.given, error))
        return false;
    if (lazy.given.kind == VALUE_TEXT && !reader_locate(reader, lazy.given.text, &file, error))
        return false;
    if (source->file && !source->match && !source->units.len &&
        !prepare_file(reader, source, &file, &out->options, error))
        return false;
    out->path = file.path;
    out->options.shown = file.shown;
    if (!file.path) {
        out->load = load_lazily;
        out->context = arena_copy(reader->arena, &lazy, sizeof lazy);
    }
    return true;
}

static bool read_query(struct reader *reader, const struct row_source *source, struct table *table, struct error *error)
{
    struct sql_source *tables = ARENA_ARRAY(reader->arena, struct sql_source, source->tables.len);
    for (size_t i = 0; i < source->tables.len; i++)
        if (!prepare_table(reader, &source->tables.items[i], &tables[i], error))
            return false;
    struct fields bindings = {0};
    VEC_EACH (name, &source->parameters) {
        struct field binding = {.name = *name};
        if (!reader->scope.lookup(&reader->scope, &(struct name_use){.name = *name}, reader->arena, &binding.value,
                                  error))
            return false;
        VEC_ADD(reader->arena, &bindings, binding);
    }
    return sql_query(reader->arena, source->sql, tables, source->tables.len, value_map(bindings.items, bindings.len),
                     table, error);
}

static bool read_source(struct reader *reader, const struct row_source *source, struct table *table,
                        struct error *error)
{
    struct named_file file;
    struct table_options options;
    struct strings units_row = {0};
    bool ok;
    if (source->sql) {
        ok = read_query(reader, source, table, error);
    } else if (source->match) {
        ok = read_matched_rows(reader, source, table, error);
    } else {
        ok = prepare_file(reader, source, &file, &options, error);
        options.units_row = &units_row;
        ok = ok && (table_read(reader->arena, file.path, &options, table, error) || reader_fail_file(&file, error));
    }
    return ok && column_units_convert(reader->arena, source, &units_row, table, error);
}

bool read_rows(struct reader *reader, struct table *table, struct error *error)
{
    if (read_source(reader, reader->rules->rows, table, error))
        return true;
    error_prefix(error, "cannot read the rows");
    return false;
}
