/* Hands the library on to a program that is about to be started, or keeps it away where it would do harm. The worker
 * does that for a job's first process, and the library for all others. In order:
 *
 *     handover_plan, handover_environment, the exec or spawn, and handover_undo if that fails.
 *
 * All of it is safe after vfork, and keeps errno. */
#pragma once

#include "observer/access_log.h"

struct handover {
    struct observer *observer;
    const char *program;
    bool preload, counted;
    bool sanitized; /* its first library is AddressSanitizer's */
    size_t room;    /* the bytes that handover_environment needs */
};

/* Notes the program and its interpreter, and counts the start. `argv` and `environment` may be NULL. */
void handover_plan(struct handover *handover, struct observer *observer, const char *program, char *const *argv,
                   char *const *environment);
/* The environment to start it with. `room` is aligned for pointers. */
char *const *handover_environment(const struct handover *handover, char *const *environment, void *room);
void handover_undo(const struct handover *handover);

/* A variable's value, or NULL. `prefix` is its name and "=". */
const char *environment_value(char *const *environment, const char *prefix);
/* A number that differs for what a make starts. */
uint16_t environment_make_level(char *const *environment);
