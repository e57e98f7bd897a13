#include "slurm/eviction.h"

#include "base/text.h"
#include "log/tail.h"

#include <stdio.h>
#include <unistd.h>

/* The line is: *** JOB 12 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT *** */
static const char SIGN[] = " CANCELLED AT ";
/* srun says this of a cancelled step, and may then drop the rest of the step's output, and that line with it. */
static const char ABORTED[] = "srun: Job step aborted";

enum { MOST_READ = 8192, MOST_LINES = 10, MOST_LOG_LINES = 2000 };

enum eviction eviction_find(int log, off_t from)
{
    char text[MOST_READ];
    off_t size = lseek(log, 0, SEEK_END);
    ssize_t len = pread(log, text, sizeof text - 1, size - from >= MOST_READ ? size - MOST_READ + 1 : from);
    text[len > 0 ? len : 0] = '\0';
    const char *sign = strstr(text, SIGN);
    if (!sign)
        return strstr(text, ABORTED) ? EVICTION_OTHER : EVICTION_NONE;
    return strstr(sign, "TIME LIMIT") ? EVICTION_TIME_LIMIT : EVICTION_OTHER;
}

/* Steps are also cancelled by their own --time; and by srun, which says so first, if a task failed or it was killed. */
void eviction_pass_on(struct arena *arena, const struct strings *logs)
{
    VEC_EACH (log, logs) {
        struct strings lines = log_tail(arena, *log, MOST_LOG_LINES);
        bool aborted = false, timed_out = false;
        VEC_EACH (line, &lines) {
            if (text_starts(*line, "srun: ") &&
                (strstr(*line, "Terminating ") || strstr(*line, "forcing job termination")))
                break;
            const char *step = strstr(*line, "*** STEP ");
            if (step && strstr(step, SIGN) && !strstr(step, "TIME LIMIT")) {
                (void)fprintf(stderr, "%s\n", step);
                return;
            }
            timed_out |= step && strstr(step, SIGN);
            aborted |= text_starts(*line, ABORTED);
        }
        if (aborted && !timed_out) {
            (void)fprintf(stderr, "%s\n", ABORTED);
            return;
        }
    }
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
