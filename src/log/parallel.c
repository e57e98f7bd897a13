#include "log/parallel.h"

#include "base/parallel.h"
#include "log/line_search.h"
#include "log/text.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { MOST_THREADS = 8, BLOCKS_A_SPAN = 4, SLOTS = 16, MOST_KEPT_LINES = 1024 };

/* What is left of one span of the file, waiting for its turn. */
struct slot {
    struct buf kept;
    bool ready;
};

struct sieve {
    struct log_scan *scan;
    int fd;
    uint64_t from, to, spans;
    size_t block;

    pthread_mutex_t lock; /* over the scan, its queries and what follows */
    pthread_cond_t moved;
    uint64_t taken, fed;
    struct slot slots[SLOTS];
    int problem; /* an errno */
    bool stop;
};

/* A thread's own copy of a query, since a pattern belongs to one thread. */
struct filter {
    struct line_search search;
    enum log_wants wants;
    bool active;
};

struct sifter {
    struct sieve *sieve;
    struct filter *filters;
    size_t count;
    char *data;
    bool troubled; /* a pattern hit a limit: the scan must meet that itself, so nothing more is dropped */
    size_t kept;
    const char *lines[MOST_KEPT_LINES];
};

/* Notes the lines that a filter wants. False if it is better to keep them all. */
static bool choose_lines(struct sifter *sifter, struct filter *filter, const char *text, size_t size)
{
    if (!filter->active || !line_search_start(&filter->search, text, size))
        return true;
    struct error error;
    const char *line;
    size_t len, first = sifter->kept;
    enum pattern_result result;
    while ((result = line_search_next(&filter->search, &line, &len, &error)) == PATTERN_MATCH) {
        if (filter->wants == LOG_LAST)
            sifter->kept = first;
        if (sifter->kept == MOST_KEPT_LINES)
            return false;
        sifter->lines[sifter->kept++] = line;
        if (filter->wants == LOG_FIRST)
            break;
    }
    sifter->troubled = result == PATTERN_FAILED;
    return !sifter->troubled;
}

static int compare_lines(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    return (first > second) - (first < second);
}

static void sift_lines(struct sifter *sifter, char *text, size_t len, struct buf *out)
{
    len = log_clean(&(struct log_cleaner){0}, text, len);
    sifter->kept = 0;
    for (size_t i = 0; i < sifter->count; i++) {
        if (sifter->troubled || !choose_lines(sifter, &sifter->filters[i], text, len)) {
            buf_add(out, text, len);
            return;
        }
    }
    qsort((void *)sifter->lines, sifter->kept, sizeof *sifter->lines, compare_lines);
    for (size_t i = 0; i < sifter->kept; i++) {
        const char *line = sifter->lines[i], *end = memchr(line, '\n', (size_t)(text + len - line));
        if (i == 0 || line != sifter->lines[i - 1])
            buf_add(out, line, (size_t)(end + 1 - line));
    }
}

/* The block's first and last lines may go on in its neighbours, so they are kept as they are. */
static void sift_block(struct sifter *sifter, char *data, size_t len, struct buf *out)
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
    sift_lines(sifter, first_end + 1, (size_t)(tail - first_end - 1), out);
    buf_add(out, tail, (size_t)(data + len - tail));
}

/* Returns an errno, or 0. */
static int sift_span(struct sifter *sifter, uint64_t span, struct buf *out)
{
    const struct sieve *sieve = sifter->sieve;
    uint64_t at = sieve->from + span * BLOCKS_A_SPAN * sieve->block, end = at + BLOCKS_A_SPAN * sieve->block;
    for (end = end < sieve->to ? end : sieve->to; at < end;) {
        size_t most = end - at < sieve->block ? (size_t)(end - at) : sieve->block;
        ssize_t got = pread(sieve->fd, sifter->data, most, (off_t)at);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? errno : 0;
        sift_block(sifter, sifter->data, (size_t)got, out);
        at += (uint64_t)got;
    }
    return 0;
}

static void feed_ready(struct sieve *sieve)
{
    for (struct slot *slot; !sieve->stop && (slot = &sieve->slots[sieve->fed % SLOTS])->ready; sieve->fed++) {
        log_scan_feed(sieve->scan, slot->kept.data, slot->kept.len);
        buf_truncate(&slot->kept, 0);
        slot->ready = false;
        sieve->stop = log_scan_done(sieve->scan);
    }
    pthread_cond_broadcast(&sieve->moved);
}

/* Called, and returns, with the lock held. */
static void take_span(struct sifter *sifter)
{
    struct sieve *sieve = sifter->sieve;
    uint64_t span = sieve->taken++;
    struct slot *slot = &sieve->slots[span % SLOTS];
    for (size_t i = 0; i < sifter->count; i++) {
        struct filter *filter = &sifter->filters[i];
        bool done = log_scan_queries(sieve->scan)->items[i]->done;
        sifter->troubled &= !(done && filter->active);
        filter->active = !done;
    }
    pthread_mutex_unlock(&sieve->lock);
    int problem = sift_span(sifter, span, &slot->kept);
    pthread_mutex_lock(&sieve->lock);
    if (problem) {
        sieve->problem = problem;
        sieve->stop = true;
    }
    slot->ready = true;
    feed_ready(sieve);
}

static void work(void *context, size_t index)
{
    (void)index;
    struct sieve *sieve = context;
    const struct log_queries *queries = log_scan_queries(sieve->scan);
    struct arena arena = {0};
    struct sifter sifter = {.sieve = sieve, .count = queries->len, .data = arena_alloc(&arena, sieve->block)};
    sifter.filters = ARENA_ARRAY(&arena, struct filter, queries->len);
    for (size_t i = 0; i < queries->len; i++) {
        line_search_init(&sifter.filters[i].search, pattern_copy(&arena, queries->items[i]->pattern));
        sifter.filters[i].wants = queries->items[i]->wants;
    }
    pthread_mutex_lock(&sieve->lock);
    while (!sieve->stop && sieve->taken < sieve->spans) {
        if (sieve->taken - sieve->fed == SLOTS)
            pthread_cond_wait(&sieve->moved, &sieve->lock);
        else
            take_span(&sifter);
    }
    pthread_mutex_unlock(&sieve->lock);
    arena_release(&arena);
}

bool log_sieve(struct log_scan *scan, int fd, uint64_t from, uint64_t to, size_t block)
{
    uint64_t span = (uint64_t)BLOCKS_A_SPAN * block;
    struct sieve sieve = {.scan = scan,
                          .fd = fd,
                          .from = from,
                          .to = to,
                          .spans = (to - from + span - 1) / span,
                          .block = block,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .moved = PTHREAD_COND_INITIALIZER};
    size_t cpus = parallel_cpu_count();
    parallel_for(cpus < MOST_THREADS ? cpus : MOST_THREADS, 1, work, &sieve);
    for (size_t i = 0; i < SLOTS; i++)
        buf_release(&sieve.slots[i].kept);
    errno = sieve.problem;
    return !sieve.problem;
}
