/* Runs each distinct stamp command once, one at a time, and remembers what it printed. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "expand/expand.h"
#include "worker/worker.h"

struct stamp_answer {
    const char *name; /* the first that it was asked for by */
    struct strings argv;
    bool pending, failed;
    const char *text; /* the start of its output, or why it failed */
    struct hash hash;
};

struct stamps {
    struct arena *arena;
    const char *root;
    /* Optional: says whether to end the command that runs, and to start no other. */
    bool (*interrupted)(void);
    bool in_background; /* stamps_ask does not wait */
    struct map commands;
    VEC(struct stamp_answer *) answers;
    size_t answered;
    struct worker worker; /* runs while an answer is pending, so that the command is contained like any job */
};

/* It lives as long as the arena. */
struct stamps *stamps_new(struct arena *arena, const char *root);
const struct stamp_answer *stamps_ask(struct stamps *stamps, const struct stamp *stamp);
/* Once the worker's socket is readable: takes the answer, and starts the next command. */
void stamps_collect(struct stamps *stamps);
