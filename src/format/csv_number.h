/* Numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5. What 1,234 means depends on the cells around it, so a
 * column's cells are first tallied, then its decimal mark is chosen, and then the cells are converted. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "format/csv_split.h"

enum cell_form {
    CELL_NULL,      /* empty, -, N/A or #DIV/0! */
    CELL_NULL_WORD, /* NA, null or None: null among numbers, and otherwise text */
    CELL_TEXT,
    CELL_LIST,          /* 1,2,4 or 32 64 */
    CELL_NUMBER,        /* the same with either mark: 12, 1e6, nan, 1'234 */
    CELL_SPACED,        /* 128 256 */
    CELL_POINT,         /* 1.5 or 1,234.5 or 1,234,567 */
    CELL_COMMA,         /* 1.234,5 or 1,5e3 */
    CELL_COMMA_OR_LIST, /* 1,5 or 1.234.567 */
    CELL_UNSURE_POINT,  /* 1.234 */
    CELL_UNSURE_COMMA,  /* 1,234 */
    CELL_FORM_COUNT
};

/* The first cell of each form in a column. A zeroed struct has seen none. */
struct cell_tally {
    struct cell_example {
        size_t line;
        const char *text;
    } first[CELL_FORM_COUNT];
};

/* What speaks for a decimal mark, apart from a column's own cells. */
struct decimal_clues {
    const char *option; /* the user's word, or NULL */
    char separator;
    bool points, commas; /* the file's first rows have numbers that can only be read that way */
};

enum cell_form csv_number_form(struct csv_field field);

static inline bool cell_form_is_number(enum cell_form form)
{
    return form >= CELL_NUMBER;
}

/* Reads a cell as a program would have meant it, and tallies it. */
struct value csv_number_take(struct arena *arena, struct csv_field field, size_t line, struct cell_tally *tally);
/* Adds what one column says about the whole file. */
void csv_number_add_clues(const struct cell_tally *tally, struct decimal_clues *clues);
/* Sets *mark to '.' or ',', or to 0 if the column needs no converting. */
bool csv_number_choose_mark(const struct cell_tally *tally, const struct decimal_clues *clues, const char *file,
                            const char *column, char *mark, struct error *error);
/* Gives a value from csv_number_take its final meaning. */
struct value csv_number_convert(struct arena *arena, struct value cell, const struct cell_tally *tally, char mark);
