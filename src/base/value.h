/* The one kind of datum: null, a boolean, a number, text, a list or a mapping. Values are small, are passed by copy and
 * are never changed; what they point to lives in some arena. A zeroed struct is null. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

#include <math.h>

enum value_kind { VALUE_NULL, VALUE_BOOL, VALUE_INT, VALUE_FLOAT, VALUE_TEXT, VALUE_LIST, VALUE_MAP };

enum { VALUE_MOST_DEPTH = 64, VALUE_MOST_ITEMS = 10 * 1000 * 1000 };

struct value {
    enum value_kind kind;
    uint32_t len; /* of text, in bytes; of a list or mapping, in items */
    union {
        bool boolean;
        int64_t integer;
        double number;
        const struct value *items;
        const struct field *fields; /* in order of insertion, with distinct names */
    };
    /* Text, with a NUL after it. For a number, how it was written, or NULL if it was computed. */
    const char *text;
};

struct field {
    const char *name;
    struct value value;
};

/* For building lists and mappings with VEC_ADD. */
struct values {
    VEC_FIELDS(struct value);
};
struct fields {
    VEC_FIELDS(struct field);
};

/* None of these copies what it is given. */
static inline struct value value_null(void)
{
    return (struct value){.kind = VALUE_NULL};
}

static inline struct value value_bool(bool boolean)
{
    return (struct value){.kind = VALUE_BOOL, .boolean = boolean};
}

static inline struct value value_int(int64_t integer)
{
    return (struct value){.kind = VALUE_INT, .integer = integer};
}

static inline struct value value_float(double number)
{
    return (struct value){.kind = VALUE_FLOAT, .number = number};
}

/* text[len] must be a NUL. */
static inline struct value value_textn(const char *text, size_t len)
{
    return (struct value){.kind = VALUE_TEXT, .len = (uint32_t)len, .text = text};
}

/* NULL gives null. */
static inline struct value value_text(const char *text)
{
    return text ? value_textn(text, strlen(text)) : value_null();
}

static inline struct value value_list(const struct value *items, size_t len)
{
    return (struct value){.kind = VALUE_LIST, .len = (uint32_t)len, .items = items};
}

static inline struct value value_map(const struct field *fields, size_t len)
{
    return (struct value){.kind = VALUE_MAP, .len = (uint32_t)len, .fields = fields};
}

static inline bool value_is_number(struct value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_FLOAT;
}

static inline bool value_is_nan(struct value value)
{
    return value.kind == VALUE_FLOAT && isnan(value.number);
}

/* Of a number or a boolean. */
static inline double value_as_double(struct value value)
{
    if (value.kind == VALUE_FLOAT)
        return value.number;
    return value.kind == VALUE_INT ? (double)value.integer : value.boolean;
}

struct value value_from_strings(struct arena *arena, const struct strings *strings);
/* Text with the buffer's content. The buffer is released. */
struct value value_from_buf(struct arena *arena, struct buf *buf);
/* The field of that name; NULL if there is none, or if `map` is no mapping. */
const struct value *value_find(struct value map, const char *name);
/* As value_find, but null for a field that is not there. */
struct value value_get(struct value map, const char *name);
/* A copy that points into this arena only. */
struct value value_copy(struct arena *arena, struct value value);

/* "null", "a boolean", "an integer", "a number", "text", "a list", "a mapping": for messages. */
const char *value_kind_name(enum value_kind kind);
/* As in Python. */
bool value_is_true(struct value value);
/* As Python's ==: 1, 1.0 and true are equal, and spelling does not count. */
bool value_equal(struct value a, struct value b);
/* Below, at or above 0: an order over all values, exact between integers and floats. Booleans and numbers come first,
 * then text by bytes, lists, mappings, NaN and null. */
int value_compare(struct value a, struct value b);
void values_sort(struct value *values, size_t count);
/* By name. */
void fields_sort(struct field *fields, size_t count);

/* Appends a number as it was spelled (else as Python prints it), text as it is, true, false or null. Lists and mappings
 * come as [a, b] and {k: v}, which is for people to read. */
void value_print(struct buf *out, struct value value);
/* What value_print would append. It may point into the value. */
const char *value_string(struct arena *arena, struct value value);
