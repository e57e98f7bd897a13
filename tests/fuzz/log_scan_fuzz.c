/* The input is a byte that chooses how to scan, a pattern, a line end, and a log. */
#include "../unit/log_oracle.h"
#include "fuzz.h"

#include <stdio.h>

enum { MOST_PATTERN = 200, MOST_LOG = 2048 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data, *end = size > 1 ? memchr(text + 1, '\n', size - 1) : NULL;
    if (!end || end - text > MOST_PATTERN || size > MOST_LOG)
        return 0;
    struct arena arena = {0};
    struct error error;
    const char *written = arena_strndup(&arena, text + 1, (size_t)(end - text - 1));
    /* A low limit keeps patterns that backtrack from slowing the fuzzer. The prefix would hide the literals, so the
     * pattern that is compared does without it. */
    struct pattern *probe = pattern_compile(&arena, arena_printf(&arena, "(*LIMIT_MATCH=300)%s", written), &error);
    struct pattern *pattern = pattern_compile(&arena, written, &error);
    size_t len = size - (size_t)(end + 1 - text), matched = 0;
    struct buf notes = {0};
    if (probe && pattern && oracle_scan(probe, LOG_EVERY, end + 1, len, &notes)) {
        size_t block = data[0] >= 240 ? LOG_BLOCK : 1 + data[0] / 6;
        const char *difference =
            oracle_compare(&arena, pattern, (enum log_wants)(data[0] % 3), end + 1, len, block, data[0] % 2, &matched);
        if (difference) {
            (void)fputs(difference, stderr);
            abort();
        }
    }
    buf_release(&notes);
    arena_release(&arena);
    return 0;
}
