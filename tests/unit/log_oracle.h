/* The meaning of a scan, written the plain and slow way, and a comparison of the real scan with it. For short lines. */
#ifndef XBENCH_TESTS_LOG_ORACLE_H
#define XBENCH_TESTS_LOG_ORACLE_H

#include "base/file.h"
#include "base/text.h"
#include "log/parallel.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t oracle_skip(const char *line, size_t len, size_t at, char least, char most)
{
    while (at < len && line[at] >= least && line[at] <= most)
        at++;
    return at;
}

/* The end of the sequence whose ESC is just before `at`. */
static size_t oracle_skip_sequence(const char *line, size_t len, size_t at)
{
    if (at < len && line[at] && strchr("]PX^_", line[at])) {
        while (at < len && line[at] != '\a' && line[at] != '\033')
            at++;
        return at + (at < len && line[at] == '\a');
    }
    at = at < len && line[at] == '[' ? oracle_skip(line, len, at + 1, ' ', '?') : oracle_skip(line, len, at, ' ', '/');
    return at + (at < len && line[at] >= ' ' && line[at] <= '~');
}

static void oracle_note(struct buf *notes, enum log_wants wants, struct pattern *pattern, const char *line, size_t len)
{
    size_t start = 0, size = 0;
    pattern_group(pattern, 0, &start, &size);
    if (wants == LOG_LAST)
        buf_truncate(notes, 0);
    buf_printf(notes, "%zu+%zu in ", start, size);
    text_add_printable(notes, line, len);
    buf_putc(notes, '\n');
}

static bool oracle_line(struct pattern *pattern, enum log_wants wants, const struct buf *line, struct buf *notes)
{
    struct error error;
    size_t last_end = SIZE_MAX;
    for (size_t from = 0, start = 0, size = 0; from <= line->len && !(wants == LOG_FIRST && notes->len);) {
        enum pattern_result result = pattern_find(pattern, buf_text(line), line->len, from, &error);
        if (result != PATTERN_MATCH)
            return result == PATTERN_NO_MATCH;
        pattern_group(pattern, 0, &start, &size);
        if (size || start != last_end)
            oracle_note(notes, wants, pattern, buf_text(line), line->len);
        last_end = start + size;
        from = last_end > from ? last_end : from + 1;
    }
    return true;
}

/* False if the pattern hit a limit. */
static bool oracle_scan(struct pattern *pattern, enum log_wants wants, const char *log, size_t len, struct buf *notes)
{
    struct buf line = {0};
    bool answered = true;
    for (size_t at = 0; answered && at < len;) {
        size_t end = at;
        while (end < len && log[end] != '\n' && log[end] != '\r')
            end++;
        for (buf_truncate(&line, 0); at < end;) {
            if (log[at] == '\033')
                at = oracle_skip_sequence(log, end, at + 1);
            else
                buf_putc(&line, log[at++]);
        }
        if (end < len || line.len)
            answered = oracle_line(pattern, wants, &line, notes);
        at = end + 1 + (end + 1 < len && log[end] == '\r' && log[end + 1] == '\n');
    }
    buf_release(&line);
    return answered;
}

static void oracle_found(struct log_query *query, const char *line, size_t len)
{
    oracle_note(query->context, query->wants, query->pattern, line, len);
}

static void oracle_feed(struct log_scan *scan, const char *log, size_t len, size_t block, bool sieved)
{
    if (sieved) {
        int fd = memfd_create("log", MFD_CLOEXEC);
        if (fd < 0 || !file_write_all(fd, log, len) || !log_parallel(scan, fd, 0, len, block))
            abort();
        close(fd);
    }
    for (size_t at = 0; !sieved && at < len; at += block)
        log_scan_feed(scan, log + at, len - at < block ? len - at : block);
    log_scan_end(scan);
}

/* Scans in blocks of the given size. Returns NULL if the scan agrees with the oracle, or else both answers. Adds one to
 * *matched if there was a match to agree on. */
static const char *oracle_compare(struct arena *arena, struct pattern *pattern, enum log_wants wants, const char *log,
                                  size_t len, size_t block, bool sieved, size_t *matched)
{
    struct buf expected = {0}, got = {0};
    struct log_query query = {.pattern = pattern, .wants = wants, .found = oracle_found, .context = &got};
    struct log_queries queries = {0};
    const char *difference = NULL;
    VEC_ADD(arena, &queries, &query);
    if (oracle_scan(pattern, wants, log, len, &expected)) {
        oracle_feed(log_scan_start(arena, &queries), log, len, block, sieved);
        *matched += expected.len > 0;
        if (!query.trouble && !text_equal(buf_text(&expected), buf_text(&got)))
            difference = arena_printf(arena, "pattern %s\nexpected:\n%sgot:\n%s", pattern_text(pattern),
                                      buf_text(&expected), buf_text(&got));
    }
    buf_release(&expected);
    buf_release(&got);
    return difference;
}

#endif
