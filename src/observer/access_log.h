/* The access log: one entry for each path that a job's processes used, in memory that they share with the worker.
 *
 * One file holds the library and, from ACCESS_LOG_OFFSET on, the log, so LD_PRELOAD alone leads a process to both. An
 * entry is written first and then linked into its bucket, so a process that dies at any byte leaves only whole ones. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

enum {
    ACCESS_LOG_OFFSET = 256 * 1024,
    ACCESS_LOG_SIZE = 32 * 1024 * 1024,
    ACCESS_LOG_BUCKETS = 2040,
    ACCESS_LOG_MOST_PATHS = 100 * 1000,
    ACCESS_LOG_LONGEST_PATH = 8192,
    ACCESS_LOG_VIEWS = 3,
};

/* What was done to a path, or rather tried: a call is noted before it is made. */
enum access_kind {
    ACCESS_READ = 1 << 0,
    ACCESS_LOOK = 1 << 1,
    ACCESS_BUILD_LOOK = 1 << 2, /* by make or ninja */
    ACCESS_RUN = 1 << 3,
    ACCESS_RUN_BY_NAME = 1 << 4, /* so the PATH was searched for it */
    ACCESS_LOAD = 1 << 5,
    ACCESS_FOLLOW = 1 << 6, /* later calls name what its links lead to: chdir, readlink */

    ACCESS_LIST = 1 << 7,
    ACCESS_IMPORT = 1 << 8,       /* listed by Python's import */
    ACCESS_IMPORT_AGAIN = 1 << 9, /* listed as that does when the folder has changed, or as any code might */

    ACCESS_WRITE = 1 << 10, /* opened so that it may be changed in place */
    ACCESS_APPEND = 1 << 11,
    ACCESS_REPLACE = 1 << 12, /* emptied, or certainly created */
    ACCESS_MOVE = 1 << 13,    /* its name was made or removed */
    ACCESS_TOUCH = 1 << 14,

    ACCESS_ESCAPE = 1 << 15, /* of a program: it makes its system calls without the C library */

    /* The log tells these from the order of the calls: content was used before the job first replaced it, or after. */
    ACCESS_USE_OLD = 1 << 16,
    ACCESS_USE_NEW = 1 << 17,
    ACCESS_RELINK = 1 << 18, /* removed by lld, which opens its old output only to free it in the background */

    ACCESS_BELOW_MAKE = 1 << 19, /* opened or run by something that make started, other than make */
    /* Of a NAME=TEXT in place of a path: a variable that a build tool was given, and one that is for the compiler. */
    ACCESS_VARIABLE = 1 << 20,
    ACCESS_FLAGS = 1 << 21,
};

/* What a path led to. */
struct path_state {
    uint64_t inode, size;
    int64_t modified, changed; /* in nanoseconds */
    uint32_t type;             /* the S_IFMT bits; 0 if it is absent, and S_IFMT if it cannot be told */
    uint32_t executable;
};

struct access_entry {
    uint32_t next; /* an offset in the log, or 0 */
    uint32_t hash, len;
    _Atomic uint32_t kinds;
    /* Of a program: its starts, less the processes that have reported in. */
    _Atomic int32_t unanswered;
    struct path_state first; /* before the job's first use */
    char path[];             /* absolute, or else a variable or the base name of a program; with a NUL after it */
};

struct access_log {
    _Atomic uint32_t used; /* bytes after this header */
    _Atomic uint32_t count;
    _Atomic uint32_t incomplete; /* something could not be noted */
    uint16_t make_level;         /* that the job started with */
    uint16_t configured;         /* the job has run `configure`, setup.py or CMake's like step */
    _Atomic uint32_t buckets[ACCESS_LOG_BUCKETS];
};

/* One process's way to the log. Each view maps more of it than the one before, and is made when it is needed: a large
 * mapping would count against the limits on address space and locked memory. */
struct observer {
    const char *file;
    bool below_make;
    char *_Atomic views[ACCESS_LOG_VIEWS];
};

/* These take no lock and no memory, and keep errno. */
bool observer_attach(struct observer *observer);
/* `path` is relative to the folder `at`, as for openat; "" stands for `at` itself. Returns the path's entry, or NULL.
 */
const struct access_entry *observer_note(struct observer *observer, int at, const char *path, uint32_t kinds);
/* Adds to the count of a program's unanswered starts. */
void observer_count(struct observer *observer, const char *program, int32_t starts, uint32_t kinds);
void observer_note_variable(struct observer *observer, const char *variable, uint32_t kinds);

struct path_state path_state_of(const struct stat *status);
/* It follows links, and may set errno. */
struct path_state path_state_take(int at, const char *path);

/* The C library's syscall(), past any wrapper. The library and xbench each define it. */
long observer_syscall(long number, long a, long b, long c, long d, long e, long f);
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...) \
    observer_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline const char *observer_basename(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

static inline bool observer_starts(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}
