/* Plain text that a pattern cannot match without. Looking for that first is many times faster than matching. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LITERAL_MOST_BYTES = 24, LITERALS_MOST = 16, LITERAL_FOLD = 0x20 };

/* Compared with the bit LITERAL_FOLD set on both sides, so it is found in either case, and now and then wrongly. */
struct literal {
    unsigned char bytes[LITERAL_MOST_BYTES];
    uint8_t len;
    uint8_t probes[2]; /* the two places that are compared first */
    bool rare;         /* the first of them alone rules out nearly every place */
};

/* Every line that the pattern matches holds one of these. With a count of 0, nothing is known. */
struct literals {
    struct literal items[LITERALS_MOST];
    size_t count;
    bool line_end; /* every match holds a line end, so no line has one */
};

/* The pattern must be one that compiles. */
void literals_of_pattern(const char *pattern, struct literals *literals);

/* Moves the probes to the bytes that are rarest in this sample of the text. It changes only the speed. */
void literals_tune(struct literals *literals, const char *sample, size_t len);
/* Where the literal next starts, or `len`. */
size_t literal_find(const struct literal *literal, const char *text, size_t len, size_t from);
