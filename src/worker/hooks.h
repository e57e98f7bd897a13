/* The short commands around a job: stamps, guards, `prepare` and `recover`. They run in the root with xbench's own
 * environment, and under a time limit, since a wedged driver hangs its tools too. */
#pragma once

#include "worker/process.h"
#include "worker/spec.h"

struct hooks {
    struct supervisor *supervisor;
    const char *root;
    struct arena *arena;
};

/* These set the reply's kind and text, and leave it REPLY_DONE if all is well. */
void hook_stamp(const struct hooks *hooks, const struct strings *argv, struct reply *reply);
void hook_guards(const struct hooks *hooks, const struct guards *guards, bool after, struct reply *reply);
void hook_prepare(const struct hooks *hooks, const struct commands *commands, struct reply *reply);
/* Runs even when the work is cancelled. A failure is a warning in the reply. */
void hook_recover(const struct hooks *hooks, const struct commands *commands, struct reply *reply);
