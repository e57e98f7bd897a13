/* The state of reading one job. Values and rows are read when first asked for, so they may use each other in any order.
 */
#pragma once

#include "extract/apply.h"
#include "log/scan.h"

enum { READER_MOST_TEXT_BYTES = 1024 * 1024 };

/* A file that the recipe names. */
struct named_file {
    const char *path, *shown;
    bool is_own; /* in the job's folder */
};

/* What a pattern has found for one value, or for rows. */
struct finding {
    struct log_query query;
    struct reader *reader;
    struct picker *picker;           /* for a value */
    const struct row_source *source; /* for rows, as the next three are */
    struct table table;
    struct ids groups; /* for each group, its column or NO_ID */
    size_t bytes;
    const char *fault; /* why what it found cannot be used */
};

/* A value, the rows or a `let` name. */
struct memo {
    enum { MEMO_UNREAD, MEMO_READING, MEMO_READ, MEMO_FAILED } state;
    struct value value;
    struct finding *finding; /* set if a scan of the logs has already looked for it */
};

struct document {
    const char *path;
    struct value value;
};

struct reader {
    struct scope scope;
    const struct reading *reading;
    const struct rules *rules;
    struct arena *arena;
    struct memo *values, *lets;
    struct memo rows_memo;
    struct table rows;
    VEC(struct document) documents;
    unsigned depth;

    const char *reason;  /* why the first value that had to be read, or the rows, could not be */
    const char *trouble; /* the first limit that a pattern hit, which `optional` does not excuse */
    struct error *fatal; /* filled if reading itself cannot go on */
    bool aborted;
};

void reader_init(struct reader *reader, const struct reading *reading, struct arena *arena, struct error *fatal);
/* An error's message and hint on one line, without its position: a worker has none to give. */
const char *reader_explain(struct reader *reader, const struct error *error);

/* After a failure of one of these, the reader has a reason, or trouble, or has aborted. */
bool reader_value(struct reader *reader, size_t index);
bool reader_rows(struct reader *reader);

bool reader_eval(struct reader *reader, const struct expr *expr, struct value *out, struct error *error);

/* Scans the job's output, if a query is left to answer. False if it aborted. */
bool reader_scan_logs(struct reader *reader, const struct log_queries *queries);

/* For read_value.c and read_rows.c. */
/* Makes the error the end of all reading. Returns false. */
bool reader_abort(struct reader *reader, const struct error *error);
/* `key` names the template in messages. */
bool reader_eval_text(struct reader *reader, const struct expr *expr, const char *key, const char **out,
                      struct error *error);
/* Finds a file in the job's folder, makes it first if it is the copy of a `type: file` value, and admits it. */
bool reader_locate(struct reader *reader, const char *name, struct named_file *file, struct error *error);
/* Rewords an error about a file that is not there. Returns false. */
bool reader_fail_file(const struct named_file *file, struct error *error);
/* Answers one query from a file, or from the job's output if that is NULL. */
bool reader_search(struct reader *reader, struct finding *finding, const struct named_file *file, struct error *error);
/* Fails if the finding has a fault, or its pattern hit a limit. */
bool reader_check_finding(struct reader *reader, const struct finding *finding, struct error *error);

bool read_value(struct reader *reader, size_t index, struct value *out, struct error *error);
bool read_rows(struct reader *reader, struct table *table, struct error *error);
struct finding *read_value_finding(struct reader *reader, const struct extraction *how);
struct finding *read_rows_finding(struct reader *reader, const struct row_source *source);
