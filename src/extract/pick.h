/* Gives what was found its type, and makes one value of several. Only `median` and `all` keep more than one. */
#pragma once

#include "extract/rules.h"

/* The most bytes that the matches kept for one value, or for rows, may take. */
enum { PICKER_MOST_BYTES = 512 * 1024 * 1024 };

struct picker {
    struct arena *arena;
    enum pick pick;
    enum wanted_type type;
    const struct extraction *how;
    size_t count, bytes;
    struct value chosen; /* its text is in `text` */
    struct buf text;
    struct values kept;
    double sum, lost; /* `lost` is what rounding has dropped from the sum */
    int64_t whole_sum;
    bool inexact;
};

/* The picker lives as long as the arena. */
struct picker *picker_new(struct arena *arena, const struct extraction *how);
/* Text is copied, and need not end in a NUL. The errors here have no position. */
bool picker_add(struct picker *picker, struct value value, struct error *error);
/* There must have been something to pick from, unless the pick is `all`. */
bool picker_finish(struct picker *picker, struct value *out, struct error *error);

/* A number with its spelling if the text reads as one, blanks aside; else the text. The result points into `text`.
 * `decimal` is the key, or NULL. */
struct value picker_type_text(const char *text, size_t len, const char *decimal);
/* As units_convert, for text that has this decimal mark. */
bool picker_convert(struct value *value, const char *decimal, const char *from, const char *to, struct error *error);
/* Copies a scalar's text, which need not end in a NUL. */
struct value picker_keep(struct arena *arena, struct value value);
