/* The library that is preloaded into a job's processes. It has no DT_NEEDED, thread-local storage or heap, holds no
 * descriptor and takes no lock, so it is safe in a signal handler and after vfork, with any version of glibc. */
#pragma once

#include "observer/access_log.h"

#include <link.h>

struct process {
    struct observer observer;
    bool builds;  /* it is make or ninja */
    bool links;   /* it is lld */
    bool imports; /* it is Python, or has loaded it */
};

extern struct process process;

/* The library's own place among the loaded objects. */
const struct link_map *symbols_own_object(void);
/* The definition that the library's own hides, or NULL. dlsym would allocate, lock, and clear what dlerror has to say.
 */
void *symbols_next(const char *name);
/* The same, remembered in *slot. In place of NULL it gives a function that fails with ENOSYS. */
void *symbols_next_once(void *_Atomic *slot, const char *name);
long symbols_missing(void);
/* The C library's own definition, or NULL. */
void *symbols_in_libc(const char *name);

/* Starts the definition of a function that takes the place of the C library's. Its name in C differs from the symbol's,
 * so that no declaration or macro of a system header applies to it. */
#define WRAPPER(type, name, ...)                                                         \
    __attribute__((visibility("default"))) type wrap_##name(__VA_ARGS__) __asm__(#name); \
    static void *_Atomic next_##name __attribute__((unused));                            \
    type wrap_##name(__VA_ARGS__)
#define NEXT(name) ((__typeof__(&wrap_##name))symbols_next_once(&next_##name, #name))
