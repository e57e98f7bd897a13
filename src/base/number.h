/* Numbers to and from text. xbench never sets a locale, so the decimal mark is always a point. */
#pragma once

#include "base/value.h"

/* Types a plain scalar of a recipe or command line: a decimal number (which keeps `text` as its spelling), a boolean,
 * null, or else text. So 010, 0x10, 1_000 and integers past 64 bits are text. text[len] must be a NUL. */
struct value number_type_scalar(const char *text, size_t len);

/* Reads a number as programs print them: also with leading zeros, and nan, inf and infinity in any case. An integer
 * past 64 bits is not a number. The text need not end in a NUL, and the value gets no spelling. */
bool number_read(const char *text, size_t len, struct value *number);

void number_print_int(struct buf *out, int64_t integer);
/* As Python's repr: the fewest digits that read back the same. */
void number_print_float(struct buf *out, double number);
