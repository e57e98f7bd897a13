#include "format/read_table.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "format/csv.h"
#include "format/json_path.h"
#include "table/json_rows.h"

#include <strings.h>

struct table_file {
    struct arena *arena;
    struct input input;
    struct csv *csv;
    struct table whole; /* with `csv`, only the columns */
};

static bool has_csv_option(const struct table_options *options)
{
    return options->separator || options->decimal || options->header || options->totals;
}

bool table_options_check(const struct table_options *options, struct error *error)
{
    const char *decimal = options->decimal;
    if (options->separator && !csv_separator_named(options->separator))
        return FAIL(error, "separator must be one punctuation mark, a space or 'tab', not '%s'", options->separator);
    if (decimal && !text_equal(decimal, ".") && !text_equal(decimal, ",") && !text_equal(decimal, "plain"))
        return FAIL(error, "decimal must be '.', ',' or 'plain', not '%s'", decimal);
    if (options->totals && !text_equal(options->totals, "skip") && !text_equal(options->totals, "keep"))
        return FAIL(error, "totals must be 'skip' or 'keep', not '%s'", options->totals);
    if (options->json && has_csv_option(options))
        return FAIL(error, "separator, decimal, header and totals are for CSV and TSV, and cannot go with json");
    struct arena scratch = {0};
    bool ok = !options->header || pattern_compile(&scratch, options->header, error);
    arena_release(&scratch);
    return ok && (!options->json || json_path_check(options->json, error));
}

static void close_file(void *object)
{
    struct table_file *file = object;
    input_close(&file->input);
}

static bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(path_extension(path), extension) == 0;
}

struct table_file *table_open(struct arena *arena, const char *path, const struct table_options *options,
                              struct error *error)
{
    if (!table_options_check(options, error))
        return NULL;
    struct table_file *file = ARENA_NEW(arena, struct table_file);
    file->arena = arena;
    arena_defer(arena, close_file, file);
    struct input *input = &file->input;
    bool ok = input_open(input, path, options->shown ? options->shown : path, error);
    bool lines = has_extension(path, ".jsonl") || has_extension(path, ".ndjson");
    bool separated = has_csv_option(options);
    if (ok && !separated && (lines || options->json || has_extension(path, ".json") || json_rows_likely(input->at)))
        ok = json_rows_read(arena, input, options->json, lines, &file->whole, error);
    else if (ok)
        ok = (file->csv = csv_open(arena, input, options, has_extension(path, ".tsv") ? '\t' : ',',
                                   &file->whole.columns, error)) != NULL;
    if (!file->csv)
        input_close(input);
    return ok ? file : NULL;
}

const struct strings *table_file_columns(const struct table_file *file)
{
    return &file->whole.columns;
}

bool table_file_take(struct table_file *file, const bool *keep, struct table *table, struct error *error)
{
    const struct table *whole = &file->whole;
    *table = (struct table){0};
    for (size_t i = 0; i < whole->columns.len; i++)
        if (keep[i])
            VEC_ADD(file->arena, &table->columns, whole->columns.items[i]);
    if (file->csv) {
        bool ok = csv_read_rows(file->csv, keep, table, error);
        input_close(&file->input);
        return ok;
    }
    if (table->columns.len == whole->columns.len) {
        *table = *whole;
        return true;
    }
    for (size_t row = 0; row < whole->row_count; row++) {
        struct value *cell = table_add_row(file->arena, table);
        for (size_t i = 0; i < whole->columns.len; i++)
            if (keep[i])
                *cell++ = whole->rows[row][i];
    }
    return true;
}

/* Puts the columns that were not kept back in, as nulls. */
static void widen(struct arena *arena, const struct strings *columns, const bool *keep, struct table *table)
{
    struct table narrow = *table;
    *table = (struct table){.columns = *columns};
    for (size_t row = 0; row < narrow.row_count; row++) {
        struct value *cells = table_add_row(arena, table);
        const struct value *kept = narrow.rows[row];
        for (size_t i = 0; i < columns->len; i++)
            if (keep[i])
                cells[i] = *kept++;
    }
}

bool table_read(struct arena *arena, const char *path, const struct table_options *options, struct table *table,
                struct error *error)
{
    const struct table_options none = {0};
    options = options ? options : &none;
    struct table_file *file = table_open(arena, path, options, error);
    if (!file)
        return false;
    const struct strings *columns = table_file_columns(file);
    bool *keep = ARENA_ARRAY(arena, bool, columns->len);
    for (size_t i = 0; i < columns->len; i++)
        keep[i] = !options->wanted || options->wanted(options->context, columns->items[i]);
    if (!table_file_take(file, keep, table, error))
        return false;
    if (table->columns.len < columns->len)
        widen(arena, columns, keep, table);
    return true;
}
