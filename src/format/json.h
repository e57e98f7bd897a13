/* JSON to and from values. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* Strict, but for Python's NaN and Infinity and a leading byte order mark. Numbers keep their spelling; an integer past
 * 64 bits is text, never another number. Messages start with `name` and the line. */
bool json_parse(struct arena *arena, const char *text, size_t len, const char *name, struct value *out,
                struct error *error);
/* As json_parse, for text that starts on this line of its file, and may have bytes of Windows-1252. */
bool json_parse_at(struct arena *arena, const char *text, size_t len, const char *name, size_t line, struct value *out,
                   struct error *error);
bool json_load(struct arena *arena, const char *path, struct value *out, struct error *error);
/* `name` is what messages call the file. */
bool json_load_as(struct arena *arena, const char *path, const char *name, struct value *out, struct error *error);

enum json_style {
    JSON_LINE = 0,     /* {"a": 1, "b": [2]} */
    JSON_INDENTED = 1, /* as Python's indent=2 */
    JSON_POINTED = 2,  /* added to either, for results: a computed 5e-06 is 5.0e-06, or PyYAML would take it for text */
};

/* Strict JSON, with no line end after it: NaN and infinities become null, invalid UTF-8 is replaced, and a number keeps
 * its spelling where JSON allows that. */
void json_write(struct buf *out, struct value value, enum json_style style);
void json_write_text(struct buf *out, const char *text, size_t len);
