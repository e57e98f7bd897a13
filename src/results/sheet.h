/* A table that also knows what its columns mean and where its rows came from. Sheets share their rows: a step that
 * changes one starts from sheet_share or sheet_pick, and never writes into a row that it did not add. */
#pragma once

#include "base/color.h"
#include "extract/rules.h"
#include "table/table.h"

enum column_role {
    COLUMN_OTHER,
    COLUMN_CELL,
    COLUMN_AXIS,
    COLUMN_TARGET,
    COLUMN_REP,
    COLUMN_STATUS,
    COLUMN_REASON,
    COLUMN_RETURNCODE,
    COLUMN_COMMAND,
    COLUMN_STALE,
    COLUMN_COST,  /* time or memory that xbench measured, which a failed job has too */
    COLUMN_VALUE, /* what a job's output gave, or a statistic of that */
    COLUMN_PAIRS, /* a comparison's n */
    COLUMN_VERDICT,
};

enum { COLUMN_SCALES = 4 };

struct column {
    const char *name;
    enum column_role role;
    const char *unit; /* or NULL */
    enum better better;
    uint32_t number; /* of an axis; or 1 + that of an extracted value among the values of `cells`, else 0 */
    uint32_t entry;  /* which of a row's origins this column has: 0, except in the body of a pivot */
    uint32_t scale;  /* below COLUMN_SCALES; columns with the same one, other than 0, are read side by side */
    bool formatted;
};

/* Numbers in rising order. */
struct samples {
    const double *items;
    size_t len;
};

/* A comparison's row for people. */
struct comparison_words {
    const char *text;    /* "9.3x faster", "1.20x higher", "no difference" */
    const char *subject; /* "time of level=1 against level=6" */
    enum color color;    /* good or bad, if it has that verdict */
};

/* What a row, or an entry of a pivot, was made from. */
struct origin {
    const char *status;            /* NULL if it has none */
    const struct samples *samples; /* of an entry that is a median of several rows */
    const struct comparison_words *comparison;
    uint32_t cell, job; /* or NO_ID; a row of `cells` has no job */
    bool failed;        /* a job of it neither passed nor is pending */
    bool expected, stale;
    bool left_out; /* this command works on none of its jobs */
};

#define NO_ORIGIN ((struct origin){.cell = NO_ID, .job = NO_ID})

struct sheet {
    struct table table;
    VEC(struct column) columns;
    const struct origin **origins; /* for each row */
    const struct value **exact;    /* the rows before `format`, or NULL */
    const char *caption;           /* what a pivot or a comparison shows, or NULL */
    bool open;                     /* it has no rows, and may have more columns once it has some */
    bool lacks_winner;             /* it has no rows because a ranking could choose none */
};

/* Add the columns before the rows. */
void sheet_add_column(struct arena *arena, struct sheet *sheet, struct column column);
/* Makes room for this many rows in all. */
void sheet_reserve(struct arena *arena, struct sheet *sheet, size_t count);
/* Appends a row of nulls. The origin is not copied. */
struct value *sheet_add_row(struct arena *arena, struct sheet *sheet, const struct origin *origin);

/* The same sheet, to which columns and rows can be added without touching the original. */
struct sheet sheet_share(const struct sheet *sheet);
/* A sheet with these rows, in this order. */
struct sheet sheet_pick(struct arena *arena, const struct sheet *sheet, const struct ids *rows);
/* A sheet for a table about which nothing more is known. */
struct sheet sheet_of_table(struct arena *arena, const struct table *table);

/* The first column with this role, or NO_ID. */
uint32_t sheet_find_role(const struct sheet *sheet, enum column_role role);
/* Whether a column has this name, ignoring case as SQL does. */
bool sheet_has_like(const struct sheet *sheet, const char *name);

static inline bool column_is_measured(const struct column *column)
{
    return column->role == COLUMN_COST || column->role == COLUMN_VALUE;
}

static inline const struct origin *sheet_origin(const struct sheet *sheet, size_t row, size_t column)
{
    return &sheet->origins[row][sheet->columns.items[column].entry];
}

/* A value as it was before `format`. */
static inline struct value sheet_exact(const struct sheet *sheet, size_t row, size_t column)
{
    return (sheet->exact ? sheet->exact : sheet->table.rows)[row][column];
}

/* The status of what did not pass; else NULL. */
const char *origin_trouble(const struct origin *origin);
