/* Numbers to and from text. xbench never sets a locale, so the decimal mark is always a point. */
#pragma once

#include "base/value.h"

/* A number in decimal notation, by the lengths of its parts: -12.50e3 has a sign of 1, 2 digits, a point of 1, 2
 * decimals and an exponent of 2. */
struct decimal {
    const char *text;
    size_t len; /* of all parts; 0 if there is no number */
    size_t sign, digits, point, decimals, exponent;
};

/* The longest number that the text starts with. */
struct decimal decimal_scan(const char *text, size_t len);
/* As in 007. */
bool decimal_is_padded(struct decimal decimal);
/* A number without an exponent, in units of the given decimal place, which is its last or a later one. False if that
 * does not fit. */
bool decimal_to_integer(struct decimal decimal, size_t place, int64_t *integer);

/* Types a plain scalar of a recipe or command line: a decimal number (which keeps `text` as its spelling), a boolean,
 * null, or else text. So 010, 0x10, 1_000 and integers past 64 bits are text. text[len] must be a NUL. */
struct value number_type_scalar(const char *text, size_t len);

/* Reads a number as programs print them: also with leading zeros, and nan, inf and infinity in any case. An integer
 * past 64 bits is not a number. The text need not end in a NUL, and the value gets no spelling. */
bool number_read(const char *text, size_t len, struct value *number);

/* Likewise, but what overflows, such as the commit 12e4567, is not a number. */
bool number_read_finite(const char *text, size_t len, struct value *number);
/* Copies text that starts with a number as people write it, such as 1.234,5 ms, without the marks between thousands and
 * with a point for its decimal mark. False if that is a comma and a point is left. The copy is never longer. */
bool number_ungroup(const char *text, char mark, char *plain);

/* Whether JSON allows this spelling, as it does not 007, +1, .5 and 5. */
bool number_is_json(const char *text);

void number_print_int(struct buf *out, int64_t integer);
/* As Python's repr: the fewest digits that read back the same. */
void number_print_float(struct buf *out, double number);
