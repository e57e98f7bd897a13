#include "format/json.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "format/encoding.h"

#include <json_object.h>
#include <json_object_iterator.h>
#include <json_tokener.h>
#include <math.h>

enum { MOST_DEPTH = 200, MOST_BYTES = 1 << 30, LEAST_DIGITS_TO_OVERFLOW = 19 };

struct document {
    const char *text, *name;
    size_t len, line;
    struct error *error;
};

static size_t skip_digits(const char *text, size_t len, size_t at)
{
    while (at < len && text[at] >= '0' && text[at] <= '9')
        at++;
    return at;
}

size_t json_number_len(const char *text, size_t len)
{
    size_t start = len && text[0] == '-';
    size_t end = start < len && text[start] == '0' ? start + 1 : skip_digits(text, len, start);
    if (end == start)
        return 0;
    if (end < len && text[end] == '.' && skip_digits(text, len, end + 1) > end + 1)
        end = skip_digits(text, len, end + 1);
    if (end + 1 < len && (text[end] == 'e' || text[end] == 'E')) {
        size_t exponent = end + 1 + (text[end + 1] == '-' || text[end + 1] == '+');
        if (skip_digits(text, len, exponent) > exponent)
            end = skip_digits(text, len, exponent);
    }
    return end;
}

static bool refuse(const struct document *document, size_t offset, const char *cause)
{
    const char *text = document->text;
    size_t line = document->line, shown = 0;
    for (size_t i = 0; i < offset && i + 1 < document->len; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    while (offset + shown < document->len && shown < 20 && (unsigned char)text[offset + shown] >= ' ')
        shown++;
    if (!shown)
        return FAIL(document->error, "%s:%zu: bad JSON: %s", document->name, line, cause);
    return FAIL(document->error, "%s:%zu: bad JSON: %s, at '%.*s'", document->name, line, cause, (int)shown,
                text + offset);
}

/* Moves *at from a string's opening quote to just after its closing one. */
static bool screen_string(const struct document *document, size_t *at)
{
    const char *text = document->text;
    size_t i = *at + 1, len = document->len;
    bool has_nul = false;
    for (; i < len && text[i] != '"'; i++) {
        if (text[i] == '\n' || !text[i])
            return refuse(document, *at, "a string is not closed on its line");
        if (text[i] == '\\' && ++i + 5 <= len)
            has_nul |= memcmp(text + i, "u0000", 5) == 0;
    }
    size_t next = i + 1;
    while (has_nul && next < len && (unsigned char)text[next] <= ' ')
        next++;
    if (has_nul && next < len && text[next] == ':')
        return refuse(document, *at, "a key holds a NUL character");
    *at = i + 1;
    return true;
}

static bool is_number_part(char c)
{
    return (c >= '0' && c <= '9') || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E';
}

/* Refuses what json-c lets through even when strict. It also clamps integers past 64 bits, so if there are any,
 * `quoted` gets a copy of the text in which those are strings. */
static bool screen(const struct document *document, struct buf *quoted)
{
    const char *text = document->text;
    size_t copied = 0, len = document->len;
    for (size_t at = 0; at < len;) {
        char c = text[at];
        if (c == '"') {
            if (!screen_string(document, &at))
                return false;
        } else if ((c >= '0' && c <= '9') || (c == '-' && !(at + 1 < len && text[at + 1] == 'I'))) {
            size_t size = json_number_len(text + at, len - at);
            struct value number;
            if (!size || (at + size < len && is_number_part(text[at + size])))
                return refuse(document, at, "a malformed number");
            if (size >= LEAST_DIGITS_TO_OVERFLOW && !number_read(text + at, size, &number)) {
                buf_add(quoted, text + copied, at - copied);
                buf_printf(quoted, "\"%.*s\"", (int)size, text + at);
                copied = at + size;
            }
            at += size;
        } else if (c == '\'' || c == '/' || !c) {
            return refuse(document, at, c == '/' ? "a comment" : c ? "single quotes" : "a NUL byte");
        } else {
            at++;
        }
    }
    if (copied)
        buf_add(quoted, text + copied, len - copied);
    return true;
}

static struct value convert(struct arena *arena, struct json_object *object);

static struct value convert_list(struct arena *arena, struct json_object *object)
{
    size_t len = json_object_array_length(object);
    struct value *items = ARENA_ARRAY(arena, struct value, len);
    for (size_t i = 0; i < len; i++)
        items[i] = convert(arena, json_object_array_get_idx(object, i));
    return value_list(items, len);
}

static struct value convert_mapping(struct arena *arena, struct json_object *object)
{
    size_t len = (size_t)json_object_object_length(object);
    struct field *fields = ARENA_ARRAY(arena, struct field, len);
    struct json_object_iterator at = json_object_iter_begin(object);
    for (size_t i = 0; i < len; i++, json_object_iter_next(&at)) {
        fields[i].name = arena_strdup(arena, json_object_iter_peek_name(&at));
        fields[i].value = convert(arena, json_object_iter_peek_value(&at));
    }
    return value_map(fields, len);
}

static struct value convert_float(struct arena *arena, struct json_object *object)
{
    struct value number = value_float(json_object_get_double(object));
    const char *spelling = json_object_get_userdata(object);
    if (spelling && isfinite(number.number))
        number.text = arena_strdup(arena, spelling);
    return number;
}

static struct value convert(struct arena *arena, struct json_object *object)
{
    switch (json_object_get_type(object)) {
    case json_type_boolean:
        return value_bool(json_object_get_boolean(object));
    case json_type_int:
        return value_int(json_object_get_int64(object));
    case json_type_double:
        return convert_float(arena, object);
    case json_type_string: {
        size_t len = (size_t)json_object_get_string_len(object);
        return value_textn(arena_strndup(arena, json_object_get_string(object), len), len);
    }
    case json_type_array:
        return convert_list(arena, object);
    case json_type_object:
        return convert_mapping(arena, object);
    default:
        return value_null();
    }
}

static bool is_blank(const char *text, size_t len)
{
    while (len && (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'))
        text++, len--;
    return !len;
}

static bool follows_comma(const struct document *document, size_t at)
{
    if (at >= document->len || (document->text[at] != ']' && document->text[at] != '}'))
        return false;
    while (at && is_blank(document->text + at - 1, 1))
        at--;
    return at && document->text[at - 1] == ',';
}

/* What is wrong, given where json-c stopped; or NULL. */
static const char *find_fault(const struct document *document, enum json_tokener_error status, size_t end)
{
    if (status == json_tokener_success)
        return is_blank(document->text + end, document->len - end) ? NULL : "more text follows the document";
    if (status == json_tokener_continue)
        return "it ends too soon";
    if (status == json_tokener_error_depth)
        return "nesting is deeper than the limit of 200";
    if (document->len - end >= 3 && memcmp(document->text + end, "```", 3) == 0)
        return "a Markdown code fence";
    return follows_comma(document, end) ? "a comma after the last item" : json_tokener_error_desc(status);
}

static bool parse_screened(struct arena *arena, const struct document *document, struct value *out)
{
    struct json_tokener *tokener = json_tokener_new_ex(MOST_DEPTH + 1);
    if (!tokener)
        out_of_memory();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
    struct json_object *object = json_tokener_parse_ex(tokener, document->text, (int)document->len);
    size_t end = json_tokener_get_parse_end(tokener);
    /* A number or a word is whole only once something follows it. */
    if (json_tokener_get_error(tokener) == json_tokener_continue)
        object = json_tokener_parse_ex(tokener, " ", 1);
    const char *cause = find_fault(document, json_tokener_get_error(tokener), end);
    if (!cause)
        *out = convert(arena, object);
    json_object_put(object);
    json_tokener_free(tokener);
    return !cause || refuse(document, end, cause);
}

bool json_parse_at(struct arena *arena, const char *text, size_t len, const char *name, size_t line, struct value *out,
                   struct error *error)
{
    size_t mark_len = len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (len > MOST_BYTES)
        return FAIL(error, "%s is larger than the limit of %d MiB", name, MOST_BYTES >> 20);
    if (!len || is_blank(text + mark_len, len - mark_len))
        return FAIL(error, "%s:%zu: bad JSON: it is empty", name, line);
    struct document document = {text + mark_len, name, len - mark_len, line, error};
    struct buf quoted = {0};
    bool ok = screen(&document, &quoted);
    if (quoted.len) {
        document.text = quoted.data;
        document.len = quoted.len;
    }
    ok = ok && parse_screened(arena, &document, out);
    buf_release(&quoted);
    return ok;
}

bool json_parse(struct arena *arena, const char *text, size_t len, const char *name, struct value *out,
                struct error *error)
{
    return json_parse_at(arena, text, len, name, 1, out, error);
}

static bool decode(struct buf *text, const char *path, struct error *error)
{
    const char *data = buf_text(text), *kind = encoding_foreign_kind(data, text->len);
    if (kind)
        return FAIL(error, "%s is %s, not JSON in UTF-8", path, kind);
    struct buf decoded = {0};
    size_t mark_len;
    bool whole = true;
    if (encoding_detect(data, text->len, &mark_len) != ENCODING_BYTES)
        whole = encoding_add_file(&decoded, data, text->len);
    else if (!encoding_is_utf8(data, text->len))
        encoding_add_repaired(&decoded, data, text->len);
    else
        return true;
    buf_release(text);
    *text = decoded;
    return whole || FAIL(error, "%s is UTF-16 that ends in the middle of a character", path);
}

bool json_load(struct arena *arena, const char *path, struct value *out, struct error *error)
{
    struct buf text = {0};
    bool ok = file_read(path, MOST_BYTES, &text, error) && decode(&text, path, error) &&
              json_parse(arena, buf_text(&text), text.len, path, out, error);
    buf_release(&text);
    return ok;
}
