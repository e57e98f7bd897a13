/* Runs each distinct stamp command once, and remembers what it printed. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "expand/expand.h"

struct stamp_answer {
    const char *name; /* the first that it was asked for by */
    bool failed;
    const char *text; /* the start of its output, or why it failed */
    struct hash hash;
};

struct stamps {
    struct arena *arena;
    const char *root;
    /* Optional: asked while a command runs, and says whether to end it. */
    bool (*interrupted)(void);
    struct map commands;
    VEC(const struct stamp_answer *) answers;
};

/* It lives as long as the arena. */
struct stamps *stamps_new(struct arena *arena, const char *root);
const struct stamp_answer *stamps_ask(struct stamps *stamps, const struct stamp *stamp);
