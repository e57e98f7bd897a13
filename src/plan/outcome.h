/* What is known about each job of a plan now: all that tables, reports and the display are made from. */
#pragma once

#include "graph/graph.h"
#include "store/result.h"
#include "table/table.h"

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
    bool selected; /* this command works on it */
    bool settled;  /* this command will not change it again, unless an input changes */
};

const struct graph *plan_graph(const struct plan *plan);
struct store *plan_store(const struct plan *plan);
/* For each job. The array stays where it is; its content changes during a run. */
const struct outcome *plan_outcomes(const struct plan *plan);
/* Changes whenever any job's status, reason or result does, or the recipe's digest, the root or the output folder. */
struct hash plan_digest(const struct plan *plan);

/* What only the record holds, so that asking for it costs a file's parsing. */
struct result_details {
    struct strings argv;
    struct table rows;
    const char *cpu, *commit; /* or NULL */
    bool dirty;
    const char *dir; /* where its files are now: an earlier result that is fresh again may not be back in its place */
};

/* For a job whose outcome has a result. */
bool plan_details(const struct plan *plan, uint32_t job, struct arena *arena, struct result_details *details,
                  struct error *error);

/* Calls `visit` once for each thing outside the output folder that a planned job's key has a hash of: a file (by its
 * name in the root), a large folder or glob as a whole, or "stamp NAME". */
void plan_each_input(const struct plan *plan, void (*visit)(void *context, const char *name, struct hash hash),
                     void *context);
