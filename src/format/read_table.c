#include "format/read_table.h"

#include "base/path.h"
#include "base/text.h"
#include "format/csv.h"
#include "format/json.h"
#include "format/json_path.h"

#include <strings.h>

struct table_file {
    struct arena *arena;
    struct text_input input;
    struct csv *csv;
    struct table whole; /* with `csv`, only the columns */
};

static bool has_csv_option(const struct table_options *options)
{
    return options->separator || options->decimal || options->header || options->no_header || options->totals;
}

static bool check_options(const struct table_options *options, struct error *error)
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
    return !options->json || json_path_check(options->json, error);
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Whether the text starts as a list of mappings does, or a mapping. */
static bool looks_like_json(const char *text)
{
    text = skip_space(text);
    if (*text != '[' && *text != '{')
        return false;
    char next = *skip_space(text + 1);
    return *text == '[' ? next == '{' || next == ']' : next == '"' || next == '}';
}

static bool read_lines(struct arena *arena, struct text_input *input, struct value *list, struct error *error)
{
    struct values rows = {0};
    for (size_t len; text_input_peek_line(input, &len, error); text_input_skip_line(input, len)) {
        if (input->at == input->end) {
            *list = value_list(rows.items, rows.len);
            return true;
        }
        struct value row;
        if (strspn(input->at, " \t") == len)
            continue;
        if (!json_parse_at(arena, input->at, len, input->name, input->line, &row, error))
            return false;
        if (row.kind != VALUE_MAP)
            return FAIL(error, "%s:%zu: a line must hold a mapping, not %s", input->name, input->line,
                        value_kind_name(row.kind));
        VEC_ADD(arena, &rows, row);
    }
    return false;
}

/* Whether a first line that closes a mapping is followed by one that opens another. */
static bool has_lines(const char *text)
{
    text = skip_space(text);
    const char *end = text + strcspn(text, "\r\n");
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return *text == '{' && end[-1] == '}' && *skip_space(end) == '{';
}

static bool read_document(struct arena *arena, struct text_input *input, struct value *document, struct error *error)
{
    if (!text_input_all(input, error))
        return false;
    if (has_lines(input->at))
        return read_lines(arena, input, document, error);
    return json_parse_at(arena, input->at, (size_t)(input->end - input->at), input->name, input->line, document, error);
}

/* The name of a field that holds a list of mappings, or NULL. */
static const char *find_rows(struct value map)
{
    for (size_t i = 0; map.kind == VALUE_MAP && i < map.len; i++) {
        struct value value = map.fields[i].value;
        if (value.kind == VALUE_LIST && value.len && value.items[0].kind == VALUE_MAP)
            return map.fields[i].name;
    }
    return NULL;
}

static bool refuse_shape(const char *name, const char *path, struct value found, struct error *error)
{
    size_t index = 0;
    while (found.kind == VALUE_LIST && found.items[index].kind == VALUE_MAP)
        index++;
    if (found.kind == VALUE_LIST)
        error_set(error, "%s: rows must be mappings, but item %zu of %s is %s", name, index,
                  path ? path : "the document", value_kind_name(found.items[index].kind));
    else
        error_set(error, "%s: %s is %s, not a list of mappings", name, path ? path : "the document",
                  value_kind_name(found.kind));
    if (find_rows(found))
        error_hint(error, "set json to the path of the rows, such as '%s%s%s'", path ? path : "", path ? "." : "",
                   find_rows(found));
    return false;
}

/* `path` leads to the list, and may be NULL. `lines` says that the file's name promises JSON lines. */
static bool read_json(struct arena *arena, struct text_input *input, const char *path, bool lines, struct table *table,
                      struct error *error)
{
    struct value found;
    lines = lines && *skip_space(input->at) != '[';
    if (!(lines ? read_lines : read_document)(arena, input, &found, error))
        return false;
    if (path && !json_path_follow(found, path, &found, error)) {
        error_prefix(error, "%s", input->name);
        return false;
    }
    if (found.kind == VALUE_MAP && !find_rows(found))
        found = value_list(arena_copy(arena, &found, sizeof found), 1);
    return table_from_mappings(arena, found, table) || refuse_shape(input->name, path, found, error);
}

static void close_file(void *object)
{
    struct table_file *file = object;
    text_input_close(&file->input);
}

static bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(path_extension(path), extension) == 0;
}

struct table_file *table_open(struct arena *arena, const char *path, const struct table_options *options,
                              struct error *error)
{
    if (!check_options(options, error))
        return NULL;
    struct table_file *file = ARENA_NEW(arena, struct table_file);
    file->arena = arena;
    arena_defer(arena, close_file, file);
    struct text_input *input = &file->input;
    bool ok = text_input_open(input, path, options->shown ? options->shown : path, error);
    bool lines = has_extension(path, ".jsonl") || has_extension(path, ".ndjson");
    bool separated = has_csv_option(options);
    if (ok && !separated && (lines || options->json || has_extension(path, ".json") || looks_like_json(input->at)))
        ok = read_json(arena, input, options->json, lines, &file->whole, error);
    else if (ok)
        ok = (file->csv = csv_open(arena, input, options, has_extension(path, ".tsv") ? '\t' : ',',
                                   &file->whole.columns, error)) != NULL;
    if (!file->csv)
        text_input_close(input);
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
        text_input_close(&file->input);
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

bool table_read(struct arena *arena, const char *path, const struct table_options *options, struct table *table,
                struct error *error)
{
    const struct table_options none = {0};
    options = options ? options : &none;
    struct table_file *file = table_open(arena, path, options, error);
    if (!file)
        return false;
    size_t count = file->whole.columns.len;
    return table_file_take(file, memset(arena_alloc(arena, count), true, count), table, error);
}
