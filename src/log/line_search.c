#include "log/line_search.h"

#include "base/clock.h"

#include <time.h>

enum { TUNE_FROM = 16 * 1024, SAMPLE_BYTES = 1024, FIRST_STRIDE = 256, MOST_STRIDE = 16 * 1024, CALLS_A_LOOK = 4 };

/* PCRE2's own limit counts afresh at each place in each line, so by itself it would let a large log take days. An
 * ordinary pattern takes a hundredth of what these allow. */
static const double MOST_CREDIT = 3, CREDIT_A_BYTE = 0.5 / (1024 * 1024);
static const double SLOW_CALL = 0.02;

void line_search_init(struct line_search *search, struct pattern *pattern)
{
    *search = (struct line_search){.pattern = pattern, .credit = MOST_CREDIT};
    literals_of_pattern(pattern_text(pattern), &search->literals);
}

bool line_search_start(struct line_search *search, const char *text, size_t len)
{
    search->text = text;
    search->len = len;
    search->at = 0;
    search->cpu = -1;
    search->credit += (double)len * CREDIT_A_BYTE;
    if (search->credit > MOST_CREDIT)
        search->credit = MOST_CREDIT;
    if (len >= TUNE_FROM && search->literals.count)
        literals_tune(&search->literals, text + len / 2, SAMPLE_BYTES);
    bool possible = !search->literals.count;
    for (size_t i = 0; i < search->literals.count; i++) {
        search->next[i] = literal_find(&search->literals.items[i], text, len, 0);
        possible |= search->next[i] < len;
    }
    return possible;
}

/* Charges the CPU time since the last look. That clock costs a system call, so it is read only when the coarse one has
 * moved. */
static void charge(struct line_search *search)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec == search->tick)
        return;
    search->tick = now.tv_nsec;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double cpu = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    if (search->cpu >= 0)
        search->credit -= cpu - search->cpu;
    search->cpu = cpu;
}

static enum pattern_result fail_slow(const struct line_search *search, struct error *error)
{
    error_set(error, "the pattern '%.200s' backtracks too much (time limit exceeded)", pattern_text(search->pattern));
    return PATTERN_FAILED;
}

/* A call cannot be interrupted, so a long line is tried a stretch of starting places at a time. */
static enum pattern_result find_by_strides(struct line_search *search, const char *line, size_t len,
                                           struct pattern_window window, struct error *error)
{
    size_t last = window.last_start, stride = FIRST_STRIDE;
    for (charge(search); search->credit > 0; charge(search)) {
        double start = clock_steady();
        window.last_start = last - window.from > stride ? window.from + stride : last;
        enum pattern_result result = pattern_find_in(search->pattern, line, len, window, error);
        if (result != PATTERN_NO_MATCH || window.last_start == last)
            return result;
        if (clock_steady() - start > SLOW_CALL)
            stride = stride / 4 + 1;
        else if (stride < MOST_STRIDE)
            stride *= 4;
        window.from = window.last_start + 1;
    }
    return fail_slow(search, error);
}

enum pattern_result line_search_find(struct line_search *search, const char *line, size_t len,
                                     struct pattern_window window, struct error *error)
{
    if (window.from > window.last_start)
        return PATTERN_NO_MATCH;
    if (window.last_start - window.from > FIRST_STRIDE && pattern_can_resume(search->pattern))
        return find_by_strides(search, line, len, window, error);
    if (++search->calls % CALLS_A_LOOK == 0 || len > FIRST_STRIDE)
        charge(search);
    return search->credit > 0 ? pattern_find_in(search->pattern, line, len, window, error) : fail_slow(search, error);
}

/* The start of the next line that holds a literal, or the end of the text. */
static size_t next_candidate(struct line_search *search)
{
    if (!search->literals.count)
        return search->at;
    size_t first = search->len;
    for (size_t i = 0; i < search->literals.count; i++) {
        if (search->next[i] < search->at)
            search->next[i] = literal_find(&search->literals.items[i], search->text, search->len, search->at);
        first = search->next[i] < first ? search->next[i] : first;
    }
    if (first == search->len)
        return first;
    const char *before = memrchr(search->text + search->at, '\n', first - search->at);
    return before ? (size_t)(before + 1 - search->text) : search->at;
}

enum pattern_result line_search_next(struct line_search *search, const char **line, size_t *len, struct error *error)
{
    for (size_t start; (start = next_candidate(search)) < search->len;) {
        *line = search->text + start;
        *len = (size_t)((const char *)memchr(*line, '\n', search->len - start) - *line);
        search->at = start + *len + 1;
        enum pattern_result result =
            line_search_find(search, *line, *len, (struct pattern_window){.last_start = *len}, error);
        if (result != PATTERN_NO_MATCH)
            return result;
    }
    return PATTERN_NO_MATCH;
}
