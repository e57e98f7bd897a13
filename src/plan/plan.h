/* Decides, for each job, whether its result is current and if not what must be done. Changes nothing on disk. */
#pragma once

#include "expand/expand.h"
#include "plan/outcome.h"
#include "store/store.h"

/* What a command works on: these jobs, those paired with them, and all that they need. */
struct selection {
    struct ids targets;       /* none: the recipe's default ones */
    const struct expr *where; /* or NULL */
    /* For `run` and -n. Without it, a result that every run makes again (`always`, transient) counts as current. */
    bool for_run;
    bool force; /* the jobs of `targets` only, not what they need */
    bool retry_failed;
    struct strings retry_statuses; /* none: all that failed unexpectedly */
};

/* The plan lives as long as the arena. Every job starts out pending. Returns NULL on failure. */
struct plan *plan_new(struct arena *arena, const struct graph *graph, struct store *store,
                      const struct selection *selection, struct error *error);

/* For commands that only read: settles every job's outcome as things stand. Runs stamps. Fails for a mistake in the
 * recipe (ERROR_INPUT) or trouble with the store (ERROR_SYSTEM). */
bool plan_survey(struct plan *plan, struct error *error);

enum job_state {
    JOB_WAITING, /* a job before it has yet to run, so nobody knows */
    JOB_FRESH,   /* passed or failed */
    JOB_RESTORE, /* an earlier result is fresh again, and its outcome shows that one */
    JOB_REREAD,  /* its kept logs and files must be read again */
    JOB_RUN,
    JOB_SKIPPED,
    JOB_BLOCKED,
    JOB_UNCHOSEN, /* results have shown that it is not needed */
};

/* The rest are for after plan_survey. */
enum job_state plan_state(const struct plan *plan, uint32_t job);
/* Whether the job's folder has a record, current or not. So a JOB_RUN job with one is stale, and without one is new. */
bool plan_has_record(const struct plan *plan, uint32_t job);
/* Whether the job is a service, and one of its clients has yet to run. */
bool plan_service_will_start(const struct plan *plan, uint32_t job);
/* Why a job is not fresh, a printable line for each cause: "src/a.c changed", "the variable MODE changed from a to b".
 * Jobs that are stale for one cause get the same line. */
bool plan_explain(struct plan *plan, uint32_t job, struct arena *arena, struct strings *causes, struct error *error);
/* The job's command, with ${T.VALUE} for what is not known yet. */
bool plan_preview(struct plan *plan, uint32_t job, struct arena *arena, struct command *command, struct error *error);
/* The files that the job's freshness depends on, sorted, as they would be typed in the root: its program, words,
 * inputs, and its record's depfile. */
bool plan_tracked(struct plan *plan, uint32_t job, struct arena *arena, struct strings *files, struct error *error);
/* The sentence of plan_revisions for the job's checkout, or NULL. */
const char *plan_job_revision(struct plan *plan, uint32_t job, struct arena *arena);
/* For --stale: gives each job that has no current result its last one, if it has any, marked as stale. */
bool plan_take_stale(struct plan *plan, struct error *error);
