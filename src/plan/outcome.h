/* What is known about each job of a plan now: all that tables, reports and the display are made from. */
#pragma once

#include "graph/graph.h"
#include "store/record.h"

struct plan;

struct outcome {
    const char *status; /* "pass", "failed", a rule's name, "skipped", "blocked", "pending" ...; never NULL */
    const char *reason; /* one line; NULL for a pass, and for a job that is simply yet to run */
    /* The job's current result, or NULL. After plan_take_stale it may be a stale one, which `stale` then says. */
    const struct result *result;
    uint32_t cause; /* of a skipped job: the job that did not pass and was not itself skipped. Else NO_ID */
    bool passed;
    bool expected; /* it failed as expected, or was skipped because of a job that did */
    bool stale;
    bool absent;   /* results have not chosen it, or not yet: it is in no table, and is not selected */
    bool selected; /* this command works on it */
    bool settled;  /* this command will not change it again, unless an input changes */
};

static inline bool outcome_has_run(const struct outcome *outcome)
{
    return outcome->result && outcome->result->ran;
}

const struct graph *plan_graph(const struct plan *plan);
struct store *plan_store(const struct plan *plan);
/* For each job. The array stays where it is; its content changes during a run. */
const struct outcome *plan_outcomes(const struct plan *plan);
/* Changes whenever any job's status, reason or result does, or the recipe's digest, the root or the output folder. */
struct hash plan_digest(const struct plan *plan);

/* The record behind an outcome that has a result, with the paths in its `argv` and rows as they are here. It costs a
 * file's parsing. */
bool plan_record(const struct plan *plan, uint32_t job, struct arena *arena, struct record *record,
                 struct error *error);
/* Where the result's files are now: an earlier result that is fresh again may not be back in its place. */
const char *plan_result_dir(const struct plan *plan, uint32_t job, struct arena *arena);
/* A job that wrote this file outside its folder, if the file is now as no job's result has it; else NO_ID. */
uint32_t plan_lost_writer(const struct plan *plan, const char *path, struct arena *arena);

/* A sentence for each revision that a planned job checks out. None beside stale results, which may be of other commits.
 */
struct strings plan_revisions(const struct plan *plan, struct arena *arena);

/* Calls `visit` once for each thing outside the output folder that a planned job's key has a hash of: a file (by its
 * name in the root), a large folder or glob as a whole, "stamp NAME" or "revision NAME". */
void plan_each_input(const struct plan *plan, void (*visit)(void *context, const char *name, struct hash hash),
                     void *context);
