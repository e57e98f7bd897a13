#include "table/json_rows.h"

#include "format/json.h"
#include "format/json_path.h"

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

bool json_rows_likely(const char *text)
{
    text = skip_space(text);
    if (*text != '[' && *text != '{')
        return false;
    char next = *skip_space(text + 1);
    return *text == '[' ? next == '{' || next == ']' : next == '"' || next == '}';
}

static bool parse(struct arena *arena, const struct input *input, size_t len, struct value *out, struct error *error)
{
    if (encoding_is_utf8(input->at, len))
        return json_parse_at(arena, input->at, len, input->name, input->line, out, error);
    struct buf text = {0};
    encoding_add_repaired(&text, input->at, len);
    bool ok = json_parse_at(arena, text.data, text.len, input->name, input->line, out, error);
    buf_release(&text);
    return ok;
}

static bool read_lines(struct arena *arena, struct input *input, struct value *list, struct error *error)
{
    struct values rows = {0};
    for (size_t len; input_peek_line(input, &len, error); input_skip_line(input, len)) {
        if (input->at == input->end) {
            *list = value_list(rows.items, rows.len);
            return true;
        }
        struct value row;
        if (strspn(input->at, " \t") == len)
            continue;
        if (!parse(arena, input, len, &row, error))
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

static bool read_document(struct arena *arena, struct input *input, struct value *document, struct error *error)
{
    while (!input->ended)
        if (!input_more(input, error))
            return false;
    if (has_lines(input->at))
        return read_lines(arena, input, document, error);
    return parse(arena, input, (size_t)(input->end - input->at), document, error);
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

bool json_rows_read(struct arena *arena, struct input *input, const char *path, bool lines, struct table *table,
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
