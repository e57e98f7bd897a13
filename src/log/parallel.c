#include "log/parallel.h"

#include "base/parallel.h"
#include "log/line_search.h"
#include "log/text.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { MOST_THREADS = 8, BLOCKS_A_SPAN = 4, MOST_WAITING = 16, MOST_KEPT_LINES = 1024 };

/* What is left of one span of the file, waiting for its turn. */
struct filtered_span {
    struct buf kept;
    bool ready;
};

struct shared_scan {
    struct log_scan *scan;
    int fd;
    uint64_t from, to, spans;
    size_t block;

    pthread_mutex_t lock; /* over the scan, its queries and what follows */
    pthread_cond_t moved;
    uint64_t taken, fed;
    struct filtered_span waiting[MOST_WAITING];
    int problem; /* an errno */
    bool stop;
};

/* A thread's own copy of a query, since a pattern belongs to one thread. */
struct filter {
    struct line_search search;
    enum log_wants wants;
    bool active;
};

struct scan_thread {
    struct shared_scan *shared;
    struct filter *filters;
    size_t count;
    char *data;
    bool troubled; /* a pattern hit a limit: the scan must meet that itself, so nothing more is dropped */
    size_t kept;
    const char *lines[MOST_KEPT_LINES];
};

/* Notes the lines that a filter wants. False if it is better to keep them all. */
static bool choose_lines(struct scan_thread *thread, struct filter *filter, const char *text, size_t size)
{
    if (!filter->active || !line_search_start(&filter->search, text, size))
        return true;
    struct error error;
    const char *line;
    size_t len, first = thread->kept;
    enum pattern_result result;
    while ((result = line_search_next(&filter->search, &line, &len, &error)) == PATTERN_MATCH) {
        if (filter->wants == LOG_LAST)
            thread->kept = first;
        if (thread->kept == MOST_KEPT_LINES)
            return false;
        thread->lines[thread->kept++] = line;
        if (filter->wants == LOG_FIRST)
            break;
    }
    thread->troubled = result == PATTERN_FAILED;
    return !thread->troubled;
}

static int compare_lines(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    return (first > second) - (first < second);
}

static void filter_lines(struct scan_thread *thread, char *text, size_t len, struct buf *out)
{
    len = log_clean(&(struct log_cleaner){0}, text, len);
    thread->kept = 0;
    for (size_t i = 0; i < thread->count; i++) {
        if (thread->troubled || !choose_lines(thread, &thread->filters[i], text, len)) {
            buf_add(out, text, len);
            return;
        }
    }
    qsort((void *)thread->lines, thread->kept, sizeof *thread->lines, compare_lines);
    for (size_t i = 0; i < thread->kept; i++) {
        const char *line = thread->lines[i], *end = memchr(line, '\n', (size_t)(text + len - line));
        if (i == 0 || line != thread->lines[i - 1])
            buf_add(out, line, (size_t)(end + 1 - line));
    }
}

/* The block's first and last lines may go on in its neighbours, so they are kept as they are. */
static void filter_block(struct scan_thread *thread, char *data, size_t len, struct buf *out)
{
    /* A final CR may be half of a CRLF. */
    size_t usable = len - (len && data[len - 1] == '\r');
    char *lf = memchr(data, '\n', usable), *cr = memchr(data, '\r', lf ? (size_t)(lf - data) : usable);
    char *first_end = cr && cr + 1 != lf ? cr : lf;
    if (!first_end) {
        buf_add(out, data, len);
        return;
    }
    char *tail = data + usable;
    while (tail[-1] != '\n' && tail[-1] != '\r')
        tail--;
    buf_add(out, data, (size_t)(first_end + 1 - data));
    /* Or else an empty line that comes next would pass for the rest of a CRLF. */
    if (*first_end == '\r')
        buf_putc(out, '\n');
    filter_lines(thread, first_end + 1, (size_t)(tail - first_end - 1), out);
    buf_add(out, tail, (size_t)(data + len - tail));
}

/* Returns an errno, or 0. */
static int filter_span(struct scan_thread *thread, uint64_t span, struct buf *out)
{
    const struct shared_scan *shared = thread->shared;
    uint64_t at = shared->from + span * BLOCKS_A_SPAN * shared->block, end = at + BLOCKS_A_SPAN * shared->block;
    for (end = end < shared->to ? end : shared->to; at < end;) {
        size_t most = end - at < shared->block ? (size_t)(end - at) : shared->block;
        ssize_t got = pread(shared->fd, thread->data, most, (off_t)at);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? errno : 0;
        filter_block(thread, thread->data, (size_t)got, out);
        at += (uint64_t)got;
    }
    return 0;
}

static void feed_ready(struct shared_scan *shared)
{
    for (struct filtered_span *part; !shared->stop && (part = &shared->waiting[shared->fed % MOST_WAITING])->ready;
         shared->fed++) {
        log_scan_feed(shared->scan, part->kept.data, part->kept.len);
        buf_truncate(&part->kept, 0);
        part->ready = false;
        shared->stop = log_scan_done(shared->scan);
    }
    pthread_cond_broadcast(&shared->moved);
}

/* Called, and returns, with the lock held. */
static void take_span(struct scan_thread *thread)
{
    struct shared_scan *shared = thread->shared;
    uint64_t span = shared->taken++;
    struct filtered_span *part = &shared->waiting[span % MOST_WAITING];
    for (size_t i = 0; i < thread->count; i++) {
        struct filter *filter = &thread->filters[i];
        bool done = log_scan_queries(shared->scan)->items[i]->done;
        thread->troubled &= !(done && filter->active);
        filter->active = !done;
    }
    pthread_mutex_unlock(&shared->lock);
    int problem = filter_span(thread, span, &part->kept);
    pthread_mutex_lock(&shared->lock);
    if (problem) {
        shared->problem = problem;
        shared->stop = true;
    }
    part->ready = true;
    feed_ready(shared);
}

static void work(void *context, size_t index)
{
    (void)index;
    struct shared_scan *shared = context;
    const struct log_queries *queries = log_scan_queries(shared->scan);
    struct arena arena = {0};
    struct scan_thread thread = {.shared = shared, .count = queries->len, .data = arena_alloc(&arena, shared->block)};
    thread.filters = ARENA_ARRAY(&arena, struct filter, queries->len);
    for (size_t i = 0; i < queries->len; i++) {
        line_search_init(&thread.filters[i].search, pattern_copy(&arena, queries->items[i]->pattern));
        thread.filters[i].wants = queries->items[i]->wants;
    }
    pthread_mutex_lock(&shared->lock);
    while (!shared->stop && shared->taken < shared->spans) {
        if (shared->taken - shared->fed == MOST_WAITING)
            pthread_cond_wait(&shared->moved, &shared->lock);
        else
            take_span(&thread);
    }
    pthread_mutex_unlock(&shared->lock);
    arena_release(&arena);
}

bool log_parallel(struct log_scan *scan, int fd, uint64_t from, uint64_t to, size_t block)
{
    uint64_t span = (uint64_t)BLOCKS_A_SPAN * block;
    struct shared_scan shared = {.scan = scan,
                                 .fd = fd,
                                 .from = from,
                                 .to = to,
                                 .spans = (to - from + span - 1) / span,
                                 .block = block,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .moved = PTHREAD_COND_INITIALIZER};
    size_t cpus = parallel_cpu_count();
    parallel_for(cpus < MOST_THREADS ? cpus : MOST_THREADS, 1, work, &shared);
    for (size_t i = 0; i < MOST_WAITING; i++)
        buf_release(&shared.waiting[i].kept);
    errno = shared.problem;
    return !shared.problem;
}
