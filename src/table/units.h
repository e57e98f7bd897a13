/* Quantities as tools print them: 950.00us, 1.5 GiB, 250 MB/s, 12.5k, 1m2.5s, 1:02.50. Times and sizes are known by
 * name, also on either side of a slash. Any other unit converts only to itself with another prefix. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* Gives a number, or text that holds one with or without a unit, in the unit `to`. A bare number is in the unit `from`,
 * or else taken as it is. The result is the double nearest to the exact one, or an integer if integers gave that. Null
 * stays null. Text need not end in a NUL. The error has no position. */
bool units_convert(struct value quantity, const char *from, const char *to, struct value *out, struct error *error);

/* How many of `unit` the word is worth, or 0 if it is no unit of that kind. A bare k or M counts if `unit` has no
 * prefix. */
double units_ratio(const char *word, size_t len, const char *unit);
/* Whether the word is surely a unit, of any kind, and not such a word as `failed`. */
bool units_is_known(const char *word, size_t len);
bool units_is_time(const char *unit);

/* The size of a number, or of text that starts with a digit or with a minus and a digit; else NaN. It is only good for
 * putting things in order, since it makes what it can of any text: 1,234 is above 999, and 1.2ms above 950us. */
double units_magnitude(struct value value);
/* As value_compare, but by magnitude where that decides. */
int units_compare(struct value a, struct value b);
/* Whether text is a number and at most a unit: 71 W, 950us, 1,234 and 1:02.5 are; 10.txt, 7b and 2024-01-02 are not. */
bool units_is_quantity(struct value text);
