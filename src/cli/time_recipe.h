/* What `xbench time` is asked, and the recipe that says the same. */
#pragma once

#include "cli/settings.h"
#include "graph/graph.h"

#define TIME_TARGET "timed"

/* Each has a letter, which is its value of the recipe's last axis. */
enum { TIME_MOST_COMMANDS = 26 };

struct time_request {
    struct strings commands;
    struct settings settings; /* the axes */
    const char *prepare;      /* or NULL */
    bool shell;
    int64_t runs; /* 0 to repeat until the result is within so many percent */
    double within;
    int64_t warmup;
};

bool time_request_read(struct arena *arena, const struct arguments *arguments, struct time_request *request,
                       struct error *error);

/* The first *, ~ or $ that a shell would expand, and that the command gets as it is for want of one; or 0. */
char time_request_unexpanded(const struct time_request *request, const char *command);

/* The recipe to run. It tracks no input, and its axes are yet to be set. With several commands, its second report
 * compares them. */
const char *time_recipe_to_run(struct arena *arena, const struct time_request *request);
/* The recipe to go on from, with the axes of the graph that was run. */
const char *time_recipe_to_save(struct arena *arena, const struct time_request *request, const struct graph *graph,
                                const struct strings *ignore);
