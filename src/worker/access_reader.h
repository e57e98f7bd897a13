/* Reads the access log (observer/access_log.h) once the job's processes are gone. Any bytes are safe to read. */
#pragma once

#include "base/vec.h"
#include "observer/access_log.h"

struct access {
    const char *path; /* absolute, as the job spelled it */
    uint32_t kinds;
    struct path_state first;
};

struct accesses {
    VEC_FIELDS(struct access); /* in the order of their first use */
    const char *escaped;       /* the first program of which a process went unseen, or NULL */
    bool incomplete;           /* the log was full, or is damaged */
    bool builds;               /* make or ninja looked at something */
    bool configured;           /* as in the log */
    struct strings variables;  /* that build tools were given, as NAME=TEXT */
    struct strings flags;      /* those of them that are for the compiler */
};

/* `log` is aligned as its header is. The text is copied. */
struct accesses accesses_read(const void *log, size_t size, struct arena *arena);
