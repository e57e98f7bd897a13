/* Cuts one record of separated text into fields. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

/* Without the padding and quotes around it. Quotes inside a quoted field are still doubled. */
struct csv_field {
    const char *text;
    uint32_t len;
    bool quoted;
};

struct csv_record {
    VEC(struct csv_field) fields; /* on the heap; they point into the text */
    size_t extent;                /* the count of fields up to the last that is not empty */
    size_t lines;                 /* the line ends that were passed */
    const char *next;             /* where the next record starts */
};

enum csv_split_result {
    CSV_WHOLE,
    CSV_NEEDS_MORE,
    CSV_OPEN_QUOTE,       /* `lines` leads to the quote */
    CSV_TEXT_AFTER_QUOTE, /* likewise */
};

/* The text's only NUL is at `end`, and `ended` says that the file ends there too. A separator that is a space stands
 * for any run of blanks. */
enum csv_split_result csv_split(const char *at, const char *end, bool ended, char separator, struct csv_record *record);
/* The field's content as UTF-8. */
char *csv_field_text(struct arena *arena, struct csv_field field, size_t *len);
/* Whether the record only draws a line, such as ---|--- or ===== or a Markdown fence. */
bool csv_record_is_rule(const struct csv_record *record);
