#include "worker/log_watch.h"

#include "base/file.h"
#include "log/scan.h"
#include "log/text.h"

#include <unistd.h>

enum { BLOCKS_A_POLL = 4 };

struct followed {
    const char *path;
    int fd;
    uint64_t offset;
    struct log_scan *scan;
    bool grew; /* in the last poll */
};

struct watched_rule {
    struct log_query query;
    struct arena *arena;
    const struct failure_rule *rule;
    const char *quote;
};

struct log_watch {
    VEC(struct followed) logs;
    VEC(struct watched_rule) rules;
};

static void close_logs(void *object)
{
    struct log_watch *watch = object;
    VEC_EACH (log, &watch->logs)
        if (log->fd >= 0)
            close(log->fd);
}

static void quote_line(struct log_query *query, const char *line, size_t len)
{
    struct watched_rule *watched = query->context;
    watched->quote = log_quote_match(watched->arena, query->pattern, line, len);
}

struct log_watch *log_watch_start(struct arena *arena, const struct rules *rules, const struct strings *logs)
{
    struct log_watch found = {0};
    VEC_EACH (rule, &rules->failures)
        if (rule->kill)
            VEC_ADD(arena, &found.rules, (struct watched_rule){.arena = arena, .rule = rule});
    if (!found.rules.len)
        return NULL;
    struct log_watch *watch = arena_copy(arena, &found, sizeof found);
    struct log_queries queries = {0};
    VEC_EACH (watched, &watch->rules) {
        watched->query = (struct log_query){.pattern = watched->rule->match, .found = quote_line, .context = watched};
        VEC_ADD(arena, &queries, &watched->query);
    }
    VEC_EACH (path, logs)
        VEC_ADD(
            arena, &watch->logs,
            (struct followed){.path = arena_strdup(arena, *path), .fd = -1, .scan = log_scan_start(arena, &queries)});
    arena_defer(arena, close_logs, watch);
    return watch;
}

/* A log that cannot be read is passed over: that is no cause to end a job, and reading its result will say so. */
static void follow(struct followed *log, bool *more)
{
    struct stat status;
    struct error error;
    if (log->fd < 0)
        log->fd = file_open(log->path, &status, &error);
    if (log->fd < 0 || fstat(log->fd, &status) != 0)
        return;
    /* A script that writes to /dev/stdout with > empties the log. */
    if ((uint64_t)status.st_size < log->offset) {
        log_scan_end(log->scan);
        log->offset = 0;
    }
    uint64_t before = log->offset;
    for (int i = 0; i < BLOCKS_A_POLL && log->offset < (uint64_t)status.st_size; i++) {
        ptrdiff_t got = log_scan_read(log->scan, log->fd, log->offset);
        if (got <= 0)
            return;
        log->offset += (uint64_t)got;
    }
    /* A line that is being written is taken to be whole only once it has stood still. */
    bool grew = log->offset > before;
    if (log->offset < (uint64_t)status.st_size)
        *more = true;
    else if (grew || log->grew)
        log_scan_peek(log->scan, !grew);
    log->grew = grew;
}

bool log_watch_poll(struct log_watch *watch, const struct failure_rule **rule, const char **reason, bool *more,
                    struct error *error)
{
    *rule = NULL;
    *more = false;
    VEC_EACH (log, &watch->logs)
        follow(log, more);
    VEC_EACH (watched, &watch->rules) {
        if (watched->query.trouble)
            return FAIL(error, "%s", watched->query.trouble);
        if (watched->query.matched) {
            *rule = watched->rule;
            *reason = watched->quote;
            break;
        }
    }
    return true;
}
