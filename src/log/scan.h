/* Matches several patterns against a log in one pass, in bounded memory. Lines are as log/text.h makes them. One of
 * more than LOG_PIECE bytes is matched in pieces that overlap by LOG_OVERLAP: a match no longer than that is found
 * exactly once, and ^ and $ keep to the ends of the whole line. */
#pragma once

#include "base/pattern.h"
#include "base/vec.h"

enum { LOG_PIECE = 1024 * 1024, LOG_OVERLAP = 64 * 1024, LOG_BLOCK = 256 * 1024 };

enum log_wants {
    LOG_FIRST,
    LOG_LAST, /* some matches before the last are reported too */
    LOG_EVERY,
};

struct log_query {
    struct pattern *pattern;
    enum log_wants wants;
    bool vital; /* if it hits a limit, the other queries are done too */
    /* Optional. Called with the matches in the log's order, one call at a time but from any thread. The pattern holds
     * the match. It may set `done` in any query. */
    void (*found)(struct log_query *query, const char *line, size_t len);
    void *context;

    bool done; /* it has no use for more of the log */
    bool matched;
    const char *trouble; /* why it could not be answered: its pattern hit a limit */
};

struct log_queries {
    VEC_FIELDS(struct log_query *);
};

struct log_scan;

/* The scan lives as long as the arena. */
struct log_scan *log_scan_start(struct arena *arena, const struct log_queries *queries);
const struct log_queries *log_scan_queries(const struct log_scan *scan);
/* Whether every query is. */
bool log_scan_done(const struct log_scan *scan);

/* Takes the log's next bytes. */
void log_scan_feed(struct log_scan *scan, const char *data, size_t len);
/* Takes up to LOG_BLOCK bytes from a file. Returns as pread does. */
ptrdiff_t log_scan_read(struct log_scan *scan, int fd, uint64_t offset);
/* For LOG_FIRST queries: tries the line that has no end yet, and keeps it. Unless `as_whole`, $ cannot match. */
void log_scan_peek(struct log_scan *scan, bool as_whole);
/* The log has ended; bytes that come later start another. */
void log_scan_end(struct log_scan *scan);

/* Takes a whole file as a log, and reads only as far as a query wants. */
bool log_scan_file(struct log_scan *scan, const char *path, struct error *error);
