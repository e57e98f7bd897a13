/* The shipped recipes, which are built into the program. An example's name is its path in recipes/, less ".yaml". */
#pragma once

#include "base/embedded.h"
#include "base/vec.h"

struct example_files {
    VEC_FIELDS(const struct embedded *);
};

struct strings examples_list(struct arena *arena);
/* The recipe first; then the folder of its name, what it includes, and what it names below $here. */
struct example_files examples_files(struct arena *arena, const char *name);
/* "" if it has none. */
const char *examples_describe(struct arena *arena, const char *name);
