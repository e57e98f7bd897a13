#include "base/value.h"

#include "base/number.h"

#include <math.h>

struct value value_from_strings(struct arena *arena, const struct strings *strings)
{
    struct value *items = ARENA_ARRAY(arena, struct value, strings->len);
    for (size_t i = 0; i < strings->len; i++)
        items[i] = value_text(strings->items[i]);
    return value_list(items, strings->len);
}

struct value value_from_buf(struct arena *arena, struct buf *buf)
{
    size_t len = buf->len;
    return value_textn(buf_finish(buf, arena), len);
}

const struct value *value_find(struct value map, const char *name)
{
    for (size_t i = 0; map.kind == VALUE_MAP && i < map.len; i++)
        if (strcmp(map.fields[i].name, name) == 0)
            return &map.fields[i].value;
    return NULL;
}

struct value value_get(struct value map, const char *name)
{
    const struct value *found = value_find(map, name);
    return found ? *found : value_null();
}

struct value value_copy(struct arena *arena, struct value value)
{
    if (value.kind == VALUE_LIST) {
        struct value *items = ARENA_ARRAY(arena, struct value, value.len);
        for (size_t i = 0; i < value.len; i++)
            items[i] = value_copy(arena, value.items[i]);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        struct field *fields = ARENA_ARRAY(arena, struct field, value.len);
        for (size_t i = 0; i < value.len; i++)
            fields[i] =
                (struct field){arena_strdup(arena, value.fields[i].name), value_copy(arena, value.fields[i].value)};
        value.fields = fields;
    } else if (value.text) {
        value.text = arena_strndup(arena, value.text, value.kind == VALUE_TEXT ? value.len : strlen(value.text));
    }
    return value;
}

const char *value_kind_name(enum value_kind kind)
{
    static const char *const names[] = {"null", "a boolean", "an integer", "a number", "text", "a list", "a mapping"};
    return names[kind];
}

static bool is_numeric(struct value value)
{
    return value.kind == VALUE_BOOL || value_is_number(value);
}

bool value_is_true(struct value value)
{
    return is_numeric(value) ? value_as_double(value) != 0 : value.len > 0;
}

/* A long double holds every 64-bit integer and every double exactly. */
static long double exact(struct value value)
{
    return value.kind == VALUE_INT ? (long double)value.integer : (long double)value_as_double(value);
}

bool value_equal(struct value a, struct value b)
{
    if (is_numeric(a) && is_numeric(b))
        return exact(a) == exact(b);
    if (a.kind != b.kind || a.len != b.len)
        return false;
    if (a.kind == VALUE_TEXT)
        return memcmp(a.text, b.text, a.len) == 0;
    for (size_t i = 0; i < a.len; i++) {
        const struct value *other = a.kind == VALUE_LIST ? &b.items[i] : value_find(b, a.fields[i].name);
        if (!other || !value_equal(a.kind == VALUE_LIST ? a.items[i] : a.fields[i].value, *other))
            return false;
    }
    return true;
}

static int rank(struct value value)
{
    if (value.kind == VALUE_NULL || value_is_nan(value))
        return VALUE_MAP + (value.kind == VALUE_NULL ? 2 : 1);
    return is_numeric(value) ? VALUE_INT : (int)value.kind;
}

static int compare_shared_part(struct value a, struct value b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    if (a.kind == VALUE_TEXT)
        return memcmp(a.text, b.text, shared);
    int order = 0;
    for (size_t i = 0; i < shared && order == 0; i++) {
        if (a.kind == VALUE_LIST)
            order = value_compare(a.items[i], b.items[i]);
        else if ((order = strcmp(a.fields[i].name, b.fields[i].name)) == 0)
            order = value_compare(a.fields[i].value, b.fields[i].value);
    }
    return order;
}

int value_compare(struct value a, struct value b)
{
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    if (is_numeric(a))
        return (exact(a) > exact(b)) - (exact(a) < exact(b));
    int order = compare_shared_part(a, b);
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static void print_items(struct buf *out, struct value value)
{
    buf_putc(out, value.kind == VALUE_LIST ? '[' : '{');
    for (size_t i = 0; i < value.len; i++) {
        buf_puts(out, i ? ", " : "");
        if (value.kind == VALUE_MAP)
            buf_printf(out, "%s: ", value.fields[i].name);
        value_print(out, value.kind == VALUE_LIST ? value.items[i] : value.fields[i].value);
    }
    buf_putc(out, value.kind == VALUE_LIST ? ']' : '}');
}

void value_print(struct buf *out, struct value value)
{
    if (value.kind == VALUE_TEXT)
        buf_add(out, value.text, value.len);
    else if (value.text)
        buf_puts(out, value.text);
    else if (value.kind == VALUE_INT)
        number_print_int(out, value.integer);
    else if (value.kind == VALUE_FLOAT)
        number_print_float(out, value.number);
    else if (value.kind == VALUE_BOOL)
        buf_puts(out, value.boolean ? "true" : "false");
    else if (value.kind == VALUE_NULL)
        buf_puts(out, "null");
    else
        print_items(out, value);
}

const char *value_string(struct arena *arena, struct value value)
{
    if (value.text)
        return value.text;
    struct buf text = {0};
    value_print(&text, value);
    return buf_finish(&text, arena);
}

static int compare_values(const void *a, const void *b)
{
    return value_compare(*(const struct value *)a, *(const struct value *)b);
}

void values_sort(struct value *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
}

static int compare_fields(const void *a, const void *b)
{
    return strcmp(((const struct field *)a)->name, ((const struct field *)b)->name);
}

void fields_sort(struct field *fields, size_t count)
{
    if (count > 1)
        qsort(fields, count, sizeof *fields, compare_fields);
}
