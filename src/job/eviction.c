#include "slurm/eviction.h"

#include "base/text.h"
#include "log/tail.h"

#include <unistd.h>

/* The line is: *** JOB 12 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT *** */
static const char SIGN[] = " CANCELLED AT ";

enum { MOST_READ = 8192, MOST_LINES = 10 };

enum eviction eviction_find(int log, off_t from)
{
    char text[MOST_READ];
    off_t size = lseek(log, 0, SEEK_END);
    ssize_t len = pread(log, text, sizeof text - 1, size - from >= MOST_READ ? size - MOST_READ + 1 : from);
    text[len > 0 ? len : 0] = '\0';
    const char *sign = strstr(text, SIGN);
    return !sign ? EVICTION_NONE : strstr(sign, "TIME LIMIT") ? EVICTION_TIME_LIMIT : EVICTION_OTHER;
}

const char *eviction_words(struct arena *arena, const char *path)
{
    struct strings lines = log_tail(arena, path, MOST_LINES);
    for (size_t i = lines.len; i--;) {
        const char *sign = strstr(lines.items[i], SIGN), *cause = sign ? strstr(sign, " DUE TO ") : NULL;
        const char *end = cause ? strstr(cause, " ***") : NULL;
        if (sign)
            return end ? arena_printf(arena, "CANCELLED%.*s", (int)(end - cause), cause) : "CANCELLED";
    }
    return NULL;
}
