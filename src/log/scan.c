#include "log/scan.h"

#include "base/file.h"
#include "base/parallel.h"
#include "log/line_search.h"
#include "log/parallel.h"
#include "log/text.h"

#include <errno.h>
#include <unistd.h>

enum {
    LOOK_BEHIND = 4096, /* what a piece keeps before its first starting place */
    PIECE_STEP = LOG_PIECE - LOG_OVERLAP - LOOK_BEHIND,
    PARALLEL_AFTER = 2 * 1024 * 1024,
    PARALLEL_LEAST = 4 * 1024 * 1024,
};

/* A query's progress through one line. */
struct cursor {
    size_t from;
    bool after_match; /* a match ended at `from` */
};

struct runner {
    struct log_query *query;
    struct line_search search;
    struct cursor cursor; /* in the piece at hand of a long line */
};

struct log_scan {
    struct arena *arena;
    struct log_queries queries;
    struct runner *runners;
    struct log_cleaner cleaner;
    struct buf text; /* clean, and not yet matched: between calls, part of one line */
    bool cut;        /* earlier pieces of that line are gone */
};

static void release(void *object)
{
    buf_release(&((struct log_scan *)object)->text);
}

struct log_scan *log_scan_start(struct arena *arena, const struct log_queries *queries)
{
    struct log_scan *scan = ARENA_NEW(arena, struct log_scan);
    *scan = (struct log_scan){.arena = arena, .queries = *queries};
    scan->runners = ARENA_ARRAY(arena, struct runner, queries->len);
    for (size_t i = 0; i < queries->len; i++) {
        scan->runners[i].query = queries->items[i];
        line_search_init(&scan->runners[i].search, queries->items[i]->pattern);
    }
    arena_defer(arena, release, scan);
    return scan;
}

const struct log_queries *log_scan_queries(const struct log_scan *scan)
{
    return &scan->queries;
}

bool log_scan_done(const struct log_scan *scan)
{
    VEC_EACH (query, &scan->queries)
        if (!(*query)->done)
            return false;
    return true;
}

static void give_up(struct log_scan *scan, struct log_query *query, const struct error *error)
{
    query->trouble = arena_strdup(scan->arena, error->message);
    query->done = true;
    VEC_EACH (other, &scan->queries)
        (*other)->done |= query->vital;
}

/* Reports the match that the pattern holds, unless it is an empty one right after another, and moves past it. */
static void report(struct log_query *query, const char *line, size_t len, struct cursor *cursor)
{
    size_t start = 0, size = 0;
    pattern_group(query->pattern, 0, &start, &size);
    if (!size && start <= cursor->from && cursor->after_match) {
        *cursor = (struct cursor){cursor->from + 1, false};
        return;
    }
    bool moves = start + size > cursor->from;
    *cursor = (struct cursor){moves ? start + size : cursor->from + 1, moves};
    query->matched = true;
    query->done |= query->wants == LOG_FIRST;
    if (query->found)
        query->found(query, line, len);
}

static void match_from(struct log_scan *scan, struct runner *runner, const char *line, size_t len,
                       struct pattern_window window, struct cursor *cursor)
{
    while (!runner->query->done) {
        struct error error;
        window.from = cursor->from;
        enum pattern_result result = line_search_find(&runner->search, line, len, window, &error);
        if (result == PATTERN_FAILED)
            give_up(scan, runner->query, &error);
        if (result != PATTERN_MATCH)
            return;
        report(runner->query, line, len, cursor);
    }
}

static void match_lines(struct log_scan *scan, struct runner *runner, const char *text, size_t size)
{
    struct log_query *query = runner->query;
    if (query->done || !line_search_start(&runner->search, text, size))
        return;
    struct error error;
    const char *line, *last = NULL;
    size_t len, last_len = 0;
    enum pattern_result result = PATTERN_NO_MATCH;
    while (!query->done && (result = line_search_next(&runner->search, &line, &len, &error)) == PATTERN_MATCH) {
        if (query->wants == LOG_LAST) {
            last = line;
            last_len = len;
            continue;
        }
        struct cursor cursor = {0};
        report(query, line, len, &cursor);
        match_from(scan, runner, line, len, (struct pattern_window){.last_start = len}, &cursor);
    }
    if (result == PATTERN_FAILED)
        give_up(scan, query, &error);
    else if (last)
        match_from(scan, runner, last, last_len, (struct pattern_window){.last_start = last_len}, &(struct cursor){0});
}

static void match_piece(struct log_scan *scan, const char *piece, size_t len, bool is_last)
{
    struct pattern_window window = {
        .last_start = is_last ? len : len - LOG_OVERLAP - 1, .cut_before = scan->cut, .cut_after = !is_last};
    for (struct runner *runner = scan->runners; runner < scan->runners + scan->queries.len; runner++) {
        struct cursor *cursor = &runner->cursor;
        if (!runner->query->done && line_search_start(&runner->search, piece, len))
            match_from(scan, runner, piece, len, window, cursor);
        if (is_last)
            *cursor = (struct cursor){0};
        else if (cursor->from <= window.last_start)
            *cursor = (struct cursor){LOOK_BEHIND, false};
        else
            cursor->from -= PIECE_STEP;
    }
    scan->cut = !is_last;
}

/* Cleans and matches `len` bytes that were put after the text. Since they are few, only the first line can be long. */
static void take(struct log_scan *scan, size_t len)
{
    char *text = scan->text.data, *fresh = text + scan->text.len;
    len = log_clean(&scan->cleaner, fresh, len);
    const char *first_end = memchr(fresh, '\n', len), *end = fresh + len, *at = text;
    for (; (first_end ? first_end : end) - at > LOG_PIECE; at += PIECE_STEP)
        match_piece(scan, at, LOG_PIECE, false);
    if (first_end) {
        const char *last_end = memrchr(first_end, '\n', (size_t)(end - first_end));
        if (scan->cut) {
            match_piece(scan, at, (size_t)(first_end - at), true);
            at = first_end + 1;
        }
        for (size_t i = 0; i < scan->queries.len; i++)
            match_lines(scan, &scan->runners[i], at, (size_t)(last_end + 1 - at));
        at = last_end + 1;
    }
    scan->text.len = (size_t)(end - at);
    if (at != text)
        memmove(text, at, scan->text.len);
}

void log_scan_feed(struct log_scan *scan, const char *data, size_t len)
{
    for (size_t at = 0; at < len; at += LOG_BLOCK) {
        size_t part = len - at < LOG_BLOCK ? len - at : LOG_BLOCK;
        buf_reserve(&scan->text, part);
        memcpy(scan->text.data + scan->text.len, data + at, part);
        take(scan, part);
    }
}

static ptrdiff_t read_up_to(struct log_scan *scan, int fd, uint64_t offset, size_t most)
{
    buf_reserve(&scan->text, most);
    ssize_t got;
    do
        got = pread(fd, scan->text.data + scan->text.len, most, (off_t)offset);
    while (got < 0 && errno == EINTR);
    if (got > 0)
        take(scan, (size_t)got);
    return got;
}

ptrdiff_t log_scan_read(struct log_scan *scan, int fd, uint64_t offset)
{
    return read_up_to(scan, fd, offset, LOG_BLOCK);
}

void log_scan_peek(struct log_scan *scan, bool as_whole)
{
    size_t len = scan->text.len;
    struct pattern_window window = {.last_start = len, .cut_before = scan->cut, .cut_after = !as_whole};
    for (struct runner *runner = scan->runners; len && runner < scan->runners + scan->queries.len; runner++) {
        struct cursor cursor = runner->cursor;
        if (!runner->query->done && line_search_start(&runner->search, scan->text.data, len))
            match_from(scan, runner, scan->text.data, len, window, &cursor);
    }
}

void log_scan_end(struct log_scan *scan)
{
    scan->cleaner = (struct log_cleaner){0};
    if (scan->text.len)
        log_scan_feed(scan, "\n", 1);
}

/* The start of a log often answers every query, and a small one is not worth a thread. On failure errno says why. */
static bool scan_descriptor(struct log_scan *scan, int fd, uint64_t size)
{
    for (uint64_t offset = 0; offset < size && !log_scan_done(scan);) {
        if (offset == PARALLEL_AFTER && size - offset >= PARALLEL_LEAST && parallel_cpu_count() > 1)
            return log_parallel(scan, fd, offset, size, LOG_BLOCK);
        ptrdiff_t got = read_up_to(scan, fd, offset, size - offset < LOG_BLOCK ? (size_t)(size - offset) : LOG_BLOCK);
        if (got <= 0)
            return got == 0;
        offset += (uint64_t)got;
    }
    return true;
}

bool log_scan_file(struct log_scan *scan, const char *path, struct error *error)
{
    struct stat status;
    int fd = file_open(path, &status, error);
    if (fd < 0)
        return false;
    /* Files in /proc claim to be empty. */
    uint64_t size = status.st_size ? (uint64_t)status.st_size : PARALLEL_AFTER;
    bool scanned = scan_descriptor(scan, fd, size) || FAIL_SYSTEM(error, "cannot read %s", path);
    close(fd);
    log_scan_end(scan);
    return scanned;
}
