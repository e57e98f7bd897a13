#include "format/json.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "format/text_input.h"

#include <ctype.h>
#include <math.h>
#include <yajl/yajl_parse.h>

enum { MOST_DEPTH = 200, MOST_BYTES = 1 << 30 };

/* What stands for Python's NaN in respelled text. */
#define NAN_NUMBER "0e-0797897"

struct json_reader {
    struct arena *arena;
    const char *text;
    size_t len;
    bool respelled;
    yajl_handle parser;
    size_t taken;       /* the end of the last token that was accepted */
    const char *fault;  /* set by a callback that stops the parser */
    struct values open; /* the parts so far of all open lists and mappings; a key is a part too */
    size_t starts[MOST_DEPTH], depth;
};

static int add(struct json_reader *reader, struct value value)
{
    VEC_PUSH(&reader->open, value);
    reader->taken = yajl_get_bytes_consumed(reader->parser);
    return true;
}

static int on_null(void *reader)
{
    return add(reader, value_null());
}

static int on_boolean(void *reader, int boolean)
{
    return add(reader, value_bool(boolean));
}

static int on_text(void *object, const unsigned char *text, size_t len)
{
    struct json_reader *reader = object;
    return add(reader, value_textn(arena_strndup(reader->arena, (const char *)text, len), len));
}

static int on_number(void *object, const char *text, size_t len)
{
    struct json_reader *reader = object;
    struct value number;
    if (!number_read(text, len, &number))
        return on_text(reader, (const unsigned char *)text, len);
    if (number.kind == VALUE_FLOAT && isfinite(number.number))
        number.text = arena_strndup(reader->arena, text, len);
    return add(reader,
               reader->respelled && number.text && text_equal(number.text, NAN_NUMBER) ? value_float(NAN) : number);
}

static int on_key(void *object, const unsigned char *text, size_t len)
{
    struct json_reader *reader = object;
    if (memchr(text, '\0', len))
        reader->fault = "a key holds a NUL character";
    return !reader->fault && on_text(reader, text, len);
}

static int on_open(void *object)
{
    struct json_reader *reader = object;
    if (reader->depth == MOST_DEPTH) {
        reader->fault = "nesting is deeper than the limit of 200";
        return false;
    }
    reader->starts[reader->depth++] = reader->open.len + 1;
    return add(reader, value_null());
}

/* Takes the parts of the innermost list or mapping, and the place that on_open kept for it. */
static struct value take_parts(struct json_reader *reader)
{
    size_t start = reader->starts[--reader->depth], count = reader->open.len - start;
    reader->open.len = start - 1;
    return value_list(reader->open.items + start, count);
}

static int on_list(void *object)
{
    struct json_reader *reader = object;
    struct value list = take_parts(reader);
    return add(reader, value_list(arena_copy(reader->arena, list.items, list.len * sizeof list), list.len));
}

/* A repeated key keeps its first place and gets its last value. */
static int on_mapping(void *object)
{
    struct json_reader *reader = object;
    struct value parts = take_parts(reader);
    struct field *fields = ARENA_ARRAY(reader->arena, struct field, parts.len / 2);
    struct map names = {0};
    for (const struct value *key = parts.items; key < parts.items + parts.len; key += 2)
        fields[map_add(&names, key->text, key->len)] = (struct field){key->text, key[1]};
    struct value mapping = value_map(fields, names.keys.len);
    map_release(&names);
    return add(reader, mapping);
}

static void *reallocate(void *context, void *old, size_t size)
{
    (void)context;
    return xrealloc(old, 1, size);
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, NULL, size);
}

static void release(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static size_t skip_blanks(const struct json_reader *reader, size_t at)
{
    while (at < reader->len && isspace((unsigned char)reader->text[at]))
        at++;
    return at;
}

/* Names the mistakes that people make, and moves `taken` to the token that the parser refused. */
static const char *explain(struct json_reader *reader)
{
    size_t before = skip_blanks(reader, reader->taken);
    bool parted = before < reader->len && (reader->text[before] == ',' || reader->text[before] == ':');
    size_t at = reader->taken = skip_blanks(reader, before + parted);
    if (at == reader->len)
        return "it ends too soon";
    unsigned char *own = yajl_get_error(reader->parser, false, NULL, 0);
    const char *message = strstr((char *)own, ": ") + 2;
    message = arena_strndup(reader->arena, message, strcspn(message, ".\n"));
    yajl_free_error(reader->parser, own);
    char c = reader->text[at];
    if (reader->fault)
        return reader->fault;
    if (!c || c == '\'')
        return c ? "single quotes" : "a NUL byte";
    if (c == '/' || c == '`')
        return c == '/' ? "a comment" : "a Markdown code fence";
    if ((c == ']' || c == '}') && reader->text[before] == ',')
        return "a comma after the last item";
    if (text_starts(message, "malformed number") ||
        (at && isdigit((unsigned char)reader->text[at - 1]) && strchr("0123456789+-.", c)))
        return "a malformed number";
    if (text_starts(message, "invalid character inside string"))
        return "a string is not closed on its line";
    return text_starts(message, "premature") ? "it ends too soon" : message;
}

/* Returns what is wrong at reader->taken, or NULL. */
static const char *parse(struct json_reader *reader, struct value *out)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_text,
        .yajl_start_map = on_open,
        .yajl_map_key = on_key,
        .yajl_end_map = on_mapping,
        .yajl_start_array = on_open,
        .yajl_end_array = on_list,
    };
    reader->parser = yajl_alloc(&callbacks, &(yajl_alloc_funcs){allocate, reallocate, release, NULL}, reader);
    yajl_config(reader->parser, yajl_dont_validate_strings, true);
    yajl_config(reader->parser, yajl_allow_trailing_garbage, true);
    yajl_status status = yajl_parse(reader->parser, (const unsigned char *)reader->text, reader->len);
    if (status == yajl_status_ok && (reader->depth || !reader->open.len)) {
        /* A number is whole only once something follows it. */
        status = yajl_complete_parse(reader->parser);
        reader->taken = reader->len;
    }
    const char *fault = NULL;
    if (status != yajl_status_ok)
        fault = explain(reader);
    else if ((reader->taken = skip_blanks(reader, reader->taken)) < reader->len)
        fault = "more text follows the document";
    else
        *out = reader->open.items[0];
    yajl_free(reader->parser);
    VEC_RELEASE(&reader->open);
    return fault;
}

/* Whether \uD and one of these digits start an escape here. */
static bool is_surrogate(const char *at, size_t len, const char *digits)
{
    return len >= 6 && at[0] == '\\' && at[1] == 'u' && tolower((unsigned char)at[2]) == 'd' && at[3] &&
           strchr(digits, tolower((unsigned char)at[3])) && isxdigit((unsigned char)at[4]) &&
           isxdigit((unsigned char)at[5]);
}

/* Makes JSON of what programs write as such: Python's NaN and Infinity and, in a string, a bare tab or the like, or
 * half of a surrogate pair, which yajl would garble. */
static void respell(struct buf *out, const char *text, size_t len)
{
    bool in_string = false;
    for (size_t at = 0, size; at < len; at += size) {
        const char *c = text + at;
        size = *c == '\\' && at + 1 < len ? 2 : 1;
        in_string ^= *c == '"';
        if (in_string && (unsigned char)*c < ' ' && *c && *c != '\n') {
            buf_printf(out, "\\u%04x", *c);
        } else if (is_surrogate(c, len - at, "89abcdef")) {
            size = is_surrogate(c, len - at, "89ab") && is_surrogate(c + 6, len - at - 6, "cdef") ? 12 : 6;
            buf_add(out, size == 12 ? c : "\\ufffd", size);
        } else if (!in_string && len - at >= 3 && memcmp(c, "NaN", 3) == 0) {
            buf_puts(out, " " NAN_NUMBER " ");
            size = 3;
        } else if (!in_string && len - at >= 8 && memcmp(c, "Infinity", 8) == 0) {
            buf_puts(out, at && c[-1] == '-' ? "1e999 " : " 1e999 ");
            size = 8;
        } else {
            buf_add(out, c, size);
        }
    }
}

static bool refuse(const struct json_reader *reader, const char *name, size_t line, const char *fault,
                   struct error *error)
{
    const char *text = reader->text;
    size_t at = reader->taken, shown = 0;
    for (size_t i = 0; i < at && i + 1 < reader->len; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    while (at + shown < reader->len && shown < 20 && (unsigned char)text[at + shown] >= ' ')
        shown++;
    if (!shown)
        return FAIL(error, "%s:%zu: bad JSON: %s", name, line, fault);
    return FAIL(error, "%s:%zu: bad JSON: %s, at '%.*s'", name, line, fault, (int)shown, text + at);
}

static bool read_document(struct arena *arena, const char *text, size_t len, const char *name, size_t line,
                          struct value *out, struct error *error)
{
    size_t mark_len = len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (len > MOST_BYTES)
        return FAIL(error, "%s is larger than the limit of %d MiB", name, MOST_BYTES >> 20);
    struct json_reader reader = {.arena = arena, .text = text + mark_len, .len = len - mark_len};
    if (skip_blanks(&reader, 0) == reader.len)
        return FAIL(error, "%s:%zu: bad JSON: it is empty", name, line);
    if (!memmem(text, len, "\\ud", 3) && !memmem(text, len, "\\uD", 3) && !parse(&reader, out))
        return true;
    struct buf respelled = {0};
    respell(&respelled, reader.text, reader.len);
    reader = (struct json_reader){.arena = arena, .text = respelled.data, .len = respelled.len, .respelled = true};
    const char *fault = parse(&reader, out);
    bool ok = !fault || refuse(&reader, name, line, fault, error);
    buf_release(&respelled);
    return ok;
}

bool json_parse(struct arena *arena, const char *text, size_t len, const char *name, struct value *out,
                struct error *error)
{
    return read_document(arena, text, len, name, 1, out, error);
}

bool json_parse_at(struct arena *arena, const char *text, size_t len, const char *name, size_t line, struct value *out,
                   struct error *error)
{
    if (encoding_is_utf8(text, len))
        return read_document(arena, text, len, name, line, out, error);
    struct buf repaired = {0};
    encoding_add_repaired(&repaired, text, len);
    bool ok = read_document(arena, repaired.data, repaired.len, name, line, out, error);
    buf_release(&repaired);
    return ok;
}

bool json_load_as(struct arena *arena, const char *path, const char *name, struct value *out, struct error *error)
{
    struct text_input input;
    bool ok = text_input_open(&input, path, name, error) && text_input_all(&input, error) &&
              json_parse_at(arena, input.at, (size_t)(input.end - input.at), name, 1, out, error);
    text_input_close(&input);
    return ok;
}

bool json_load(struct arena *arena, const char *path, struct value *out, struct error *error)
{
    return json_load_as(arena, path, path, out, error);
}
