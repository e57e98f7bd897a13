/* The cells and jobs of a finished recipe, and what each job waits for. Knows no records. */
#pragma once

#include "recipe/recipe.h"

struct cell {
    /* One path component; "" for the cell of the targets that have neither axes nor a `cell` of their own. */
    const char *name;
    axis_set axes;
    const uint32_t *choices;   /* for each axis that it has, at that axis's number: an index into graph.axis_values */
    const uint32_t *positions; /* likewise, in the axis's own list: another number only if that depends on other axes */
    uint32_t target;           /* the first that has jobs in it */
    uint32_t jobs;             /* a group: its own jobs, by the order of the targets and then by repetition */
};

struct job {
    uint32_t target, cell;
    uint32_t rep;   /* from 1 */
    uint32_t needs; /* where its groups start in graph.needed, one for each of its target's `needs` */
    uint32_t pair;  /* a group: the jobs that it is paired with and itself, in the order in which they run; or NO_ID */
};

/* Jobs that are waited for together. All the jobs that gather the same jobs share one group. */
struct group {
    uint32_t first, count; /* in graph.members */
};

struct graph {
    const struct recipe *recipe;
    struct values *axis_values; /* for each axis, its distinct values; for one with cases, their names */
    /* A search appends to these two, up to their `cap`. What it appends comes in the same order, after the rest. */
    VEC(struct cell) cells;         /* in cell order */
    VEC(struct job) jobs;           /* in the order in which they start: by repetition, then cell, then target */
    struct ids cell_order;          /* of a graph with a search: see graph_nth_cell */
    VEC(struct cell) search_groups; /* they have only axes, choices and positions: see points.h */
    struct ids *target_jobs;        /* for each target, its jobs, by cell and then by repetition */
    VEC(struct group) groups;
    struct ids members, needed;
    struct graph_tables *tables; /* private to graph/ and expand/ */
};

/* The graph lives as long as the arena. Returns NULL on failure. */
struct graph *graph_build(struct arena *arena, const struct recipe *recipe, struct error *error);

/* The id of the nth cell in cell order, whenever it was added. */
static inline uint32_t graph_nth_cell(const struct graph *graph, size_t nth)
{
    return graph->cell_order.len ? graph->cell_order.items[nth] : (uint32_t)nth;
}

/* Whether two cells, which both have these axes, have the same values on them. */
bool graph_cells_agree(const struct cell *a, const struct cell *b, axis_set axes);

/* A view of a group's jobs. */
static inline struct ids graph_group(const struct graph *graph, uint32_t group)
{
    struct group found = graph->groups.items[group];
    return (struct ids){.items = found.count ? graph->members.items + found.first : NULL, .len = found.count};
}

static inline const struct target *graph_target(const struct graph *graph, uint32_t job)
{
    return &graph->recipe->targets.items[graph->jobs.items[job].target];
}

static inline const struct cell *graph_cell(const struct graph *graph, uint32_t job)
{
    return &graph->cells.items[graph->jobs.items[job].cell];
}

/* The group that a job waits for on account of its target's need with this number. It has one job unless the need
 * gathers; then it may have any number, in cell order. */
static inline uint32_t graph_needed(const struct graph *graph, uint32_t job, size_t need)
{
    return graph->needed.items[graph->jobs.items[job].needs + need];
}

/* The jobs that are decided and run together with this one: its pair, or else just *job. */
static inline struct ids graph_unit(const struct graph *graph, uint32_t *job)
{
    uint32_t pair = graph->jobs.items[*job].pair;
    struct ids paired = pair == NO_ID ? (struct ids){0} : graph_group(graph, pair);
    return paired.items ? paired : (struct ids){job, 1, 0};
}

/* Whether the job's command goes to a cluster's scheduler. */
static inline bool graph_is_submitted(const struct graph *graph, uint32_t job)
{
    const struct target *target = graph_target(graph, job);
    return graph->recipe->executor == EXECUTOR_SLURM && target->has_command && !target->local;
}

/* Null if the cell lacks the axis. */
static inline struct value graph_axis_value(const struct graph *graph, const struct cell *cell, uint32_t axis)
{
    return cell->axes >> axis & 1 ? graph->axis_values[axis].items[cell->choices[axis]] : value_null();
}

/* Adds the axes' values to bytes that are to be hashed. They may come from the environment or from files, which the
 * recipe's own digest does not cover. */
void graph_digest_axes(const struct graph *graph, struct buf *out);

/* A job's folder, relative to the output folder, which is also its name for people: CELL/TARGET, CELL/TARGET.2 for a
 * later repetition, or TARGET where the cell's name is empty. */
const char *graph_job_name(const struct graph *graph, uint32_t job, struct arena *arena);
/* That name after `folder` and a slash. */
char *graph_job_path(const struct graph *graph, uint32_t job, const char *folder, struct arena *arena);

/* The jobs of a target in the cell that has just that target's axes and agrees with `cell` on them, by repetition.
 * Empty if `cell` lacks one of those axes, or the target has no job there. Takes constant time. */
struct ids graph_jobs_under(const struct graph *graph, uint32_t target, const struct cell *cell);
