/* Numbers for people: a column gets one number of decimals, so that its points line up. */
#pragma once

#include "base/value.h"

/* A zeroed struct has seen no number. */
struct digits {
    double least, most; /* of the magnitudes that are neither 0 nor infinite */
    int needed;         /* the decimals that show each number in full, up to a limit */
};

void digits_see(struct digits *digits, struct value number);
/* The decimals for the numbers seen, to give the smallest about so many significant digits; -1 if they are too far
 * apart, too large or too small for one number of decimals. */
int digits_decimals(const struct digits *digits, int significant);
void digits_print(struct buf *out, struct value number, int decimals, int significant);
