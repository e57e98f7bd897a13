/* JSON to and from values. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* Strict, but for Python's NaN and Infinity and a leading byte order mark. Numbers keep their spelling; an integer past
 * 64 bits is text, never another number. Messages start with `name` and the line. */
bool json_parse(struct arena *arena, const char *text, size_t len, const char *name, struct value *out,
                struct error *error);
bool json_load(struct arena *arena, const char *path, struct value *out, struct error *error);

enum json_style {
    JSON_LINE,     /* {"a": 1, "b": [2]} */
    JSON_INDENTED, /* as Python's indent=2 */
};

/* Strict JSON, with no line end after it: NaN and infinities become null, invalid UTF-8 is replaced, and a number keeps
 * its spelling where JSON allows that. */
void json_write(struct buf *out, struct value value, enum json_style style);
void json_write_text(struct buf *out, const char *text, size_t len);

/* As json_parse, for text that starts on this line of its file. */
bool json_parse_at(struct arena *arena, const char *text, size_t len, const char *name, size_t line, struct value *out,
                   struct error *error);
/* The length of the longest number in JSON's grammar that the text starts with, or 0. */
size_t json_number_len(const char *text, size_t len);
