/* The verbs by which a run moves a plan on. For each unit (a job, or the jobs of a pair), in an order in which its
 * needs are settled:
 *
 *   1. plan_decide says what must be done, and plan_conclude shows that in the outcomes;
 *   2. for a job with work to do, plan_make_spec, and once the worker has answered plan_take_record and
 * plan_take_result;
 *   3. plan_settle makes the outcome final, so that the jobs after it can be decided.
 *
 * None of them writes to the output folder: that is for the caller, who then says what it did. */
#pragma once

#include "files/input_sets.h"
#include "files/trees.h"
#include "files/words.h"
#include "plan/chooser.h"
#include "plan/plan.h"
#include "plan/stamps.h"
#include "store/archive.h"
#include "store/former.h"
#include "store/index_entry.h"
#include "worker/spec.h"

struct made_file {
    uint32_t id;
    struct hash hash;
    bool clashed; /* another job wrote it at the same time */
};

/* A job whose needs are settled: its command, the files that it depends on, and its keys. */
struct resolved {
    struct job_scope *scope;
    /* Why it cannot start. If this is set, the rest may not be. */
    const char *blocked;
    const struct stamp_answer *awaited; /* if it is blocked only until this stamp, in the background, has answered */

    struct command command;
    struct value command_key, executor_key;
    struct declared declared;
    struct strings ignore; /* what never counts: its folder, its `ignore`, its outputs */
    struct value bindings, lets;

    struct named_files named;
    struct ids inputs; /* single files */
    VEC(struct input_set *) sets;
    VEC(struct made_file) as_made;           /* those of all these that count as a needed job wrote them */
    struct tree *tree;                       /* of its checkout, or NULL */
    VEC(const struct stamp_answer *) stamps; /* as in `declared` */

    VEC(struct resolved) services; /* that it needs, as expand_services lists them */
    struct service_spec serve;     /* if it is one */

    struct hash command_hash, run_key, read_key;
};

enum cause_kind {
    CAUSE_NONE,
    CAUSE_READ_KEY, /* current, once it is read again */

    CAUSE_NO_RECORD,
    CAUSE_RUN_KEY,
    CAUSE_DEPFILE,
    CAUSE_SPOILED,
    /* From observation. The first four may turn out to be about a scratch file. */
    CAUSE_OBSERVED,
    CAUSE_OBSERVED_SPOILED,
    CAUSE_APPEARED,
    CAUSE_SEARCH,
    CAUSE_UNIGNORED,
    CAUSE_NOT_AS_MADE, /* it read a file that was not as the job that it needs wrote it */
    CAUSE_CLASH,       /* another job wrote such a file at the same time as that job, or while it was read */
    CAUSE_FACTS_LOST,

    CAUSE_LIMIT,
    CAUSE_READ_FILE,
    CAUSE_UNREADABLE, /* reading it again has failed */
    CAUSE_PAIR,

    /* From here on a rerun was asked for, so the result is never restored. */
    CAUSE_MADE,
    CAUSE_CELL_DELETED,
    CAUSE_PUT_BACK,
    CAUSE_FORCED,
    CAUSE_RETRY,
    CAUSE_ALWAYS,
    CAUSE_NO_DEPFILE,
    CAUSE_TRANSIENT,
};

struct cause {
    enum cause_kind kind;
    uint32_t file; /* the one that is to blame, or NO_ID */
};

static inline bool cause_is_stale(struct cause cause)
{
    return cause.kind > CAUSE_READ_KEY;
}

static inline bool cause_is_observed(struct cause cause)
{
    return cause.kind >= CAUSE_OBSERVED && cause.kind <= CAUSE_FACTS_LOST;
}

static inline bool cause_may_be_scratch(struct cause cause)
{
    return cause.kind >= CAUSE_OBSERVED && cause.kind <= CAUSE_SEARCH;
}

static inline bool cause_asks_for_rerun(struct cause cause)
{
    return cause.kind >= CAUSE_MADE;
}

/* A result that would be current for a member. */
struct offer {
    const char *folder; /* where it is; NULL if that is its place */
    struct index_entry entry;
    struct cause cause; /* CAUSE_NONE or CAUSE_READ_KEY */
    /* NULL for one of the job's earlier results. For one that it takes over, the record that it must be given. */
    const struct record *record;
};

struct member {
    uint32_t job;
    enum job_state state;
    uint32_t blamed; /* for JOB_SKIPPED; NO_ID if its ruling prunes it */
    struct ruling ruling;
    struct resolved resolved;

    bool has_entry; /* its folder has a record */
    struct index_entry entry;
    struct cause cause; /* why that is not current */
    struct offer kept;  /* for JOB_RESTORE */
};

/* Whether the member is out of its unit, whatever becomes of the others. */
static inline bool member_is_left_out(const struct member *member)
{
    return member->state == JOB_SKIPPED || member->state == JOB_UNCHOSEN;
}

/* The members of a pair are decided alike: apart from those left out, all wait, or all run, or none does. */
struct decision {
    VEC_FIELDS(struct member);
};

/* The stamp without whose answer the decision means nothing, or NULL. */
static inline const struct stamp_answer *decision_awaits(const struct decision *decision)
{
    VEC_EACH (member, decision)
        if (member->resolved.awaited)
            return member->resolved.awaited;
    return NULL;
}

/* Call it before the first decision. Starts the looks at the known files, and finds the deleted cells. */
void plan_look(struct plan *plan);
struct stamps *plan_stamps(struct plan *plan);
/* Before the first decision: has the plan use these in place of its own, so that no command runs once for each plan. */
void plan_share_stamps(struct plan *plan, struct stamps *stamps);
struct input_sets *plan_input_sets(struct plan *plan);
/* Calls `visit` for the first job of each unit, each after all that it needs, with an arena that is reset in between.
 * Stops when `visit` fails. */
bool plan_each_unit(struct plan *plan,
                    bool (*visit)(void *context, uint32_t job, struct arena *arena, struct error *error), void *context,
                    struct error *error);

/* Deciding. These fail for a mistake in the recipe, or if the store cannot be read. */

bool plan_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, struct error *error);
/* For a unit that has just run elsewhere: nothing counts as forced or to be repeated, and nothing is restored. */
bool plan_decide_after_run(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision,
                           struct error *error);
/* Takes a member's keys again, for one that starts some time after the decision. It may be blocked now. */
bool plan_resolve(struct plan *plan, struct member *member, struct arena *arena, struct error *error);
/* Finds the recipe's mistakes for a job whose needs are not settled yet. */
bool plan_check_ahead(struct plan *plan, uint32_t job, struct arena *arena, struct error *error);

/* Questions about a decision. */

/* Appends a printable line for each reason why the member is not fresh. */
bool plan_explain_member(struct plan *plan, const struct member *member, struct arena *arena, struct strings *causes,
                         struct error *error);
/* Fills all of the spec but what belongs to the resources, the pair, the warm-up and the commit. `devices` is as in
 * struct job_scope. An ERROR_INPUT blocks the job. */
bool plan_make_spec(struct plan *plan, const struct member *member, const char *const *devices, struct arena *arena,
                    struct spec *spec, struct error *error);
/* The earlier results that a member is about to repeat on request, and that must therefore never be restored. */
bool plan_repeated(struct plan *plan, const struct member *member, struct arena *arena, struct archive_list *repeated,
                   struct error *error);
/* For `accept`: if only the member's inputs changed, sets *acceptable, and gives its record as it is and as it would be
 * with today's inputs. The caller must save `facts`, if there are any, as that record's one set. */
bool plan_as_accepted(struct plan *plan, const struct member *member, struct arena *arena, bool *acceptable,
                      struct record *now, struct record *accepted, struct fact_lists *facts, struct error *error);

/* A file that a job which is about to run is known to read, and that is not as the job that it needs wrote it. */
struct owed {
    uint32_t writer, file;
    bool clashed; /* another job wrote it at the same time */
    bool left;    /* the writer's last run did not write it */
};

bool plan_find_owed(struct plan *plan, const struct member *member, struct owed *owed);
/* The needed job whose version of the file counts for the reader, or NO_ID. */
uint32_t plan_writer_for(struct plan *plan, uint32_t reader, uint32_t file);
/* What decisions have found worth a word since the last call: scratch files, and variables that move timings. */
struct strings plan_take_notices(struct plan *plan);

/* If the output folder has not noted the targets' shapes as they are, gives what it must note before any job runs or
 * any result moves; else sets *shapes to NULL. It gives them once. */
bool plan_new_shapes(struct plan *plan, const struct shapes **shapes, const struct former_jobs **jobs,
                     struct error *error);
/* The jobs that changes of shape have left behind, be they noted or not. NULL on failure. */
const struct former_jobs *plan_former_jobs(struct plan *plan, struct error *error);
/* After either: whether the recipe has ever changed shape, and whether it has a cell of this name. */
bool plan_has_former_jobs(const struct plan *plan);
bool plan_has_cell(struct plan *plan, const char *name);

/* Questions about a job or a cell. */

/* The job's scope, with T.dir, T.log, T.rows and T.VALUE. What is not known yet is an ERROR_NOT_YET. */
struct job_scope *plan_scope(struct plan *plan, uint32_t job, struct arena *arena);
/* Whether the command line or a deleted cell may ask for a run of the job, whatever result it has. */
bool plan_may_repeat(const struct plan *plan, uint32_t job);
bool plan_is_forced(const struct plan *plan, uint32_t job);
/* Whether the result.json of the job's cell was missing at plan_look, and the job has not run since. */
bool plan_cell_was_deleted(const struct plan *plan, uint32_t job);
/* The id of the cell's result.json, or NO_ID for the cell without a name. */
uint32_t plan_cell_file(const struct plan *plan, uint32_t cell);

/* Saying what became of a job. Only plan_settle settles it. */

/* Sets the outcomes by a decision, as if nothing were done about it. */
void plan_conclude(struct plan *plan, const struct decision *decision, struct arena *arena);
/* A worker has run the member, or read it again, and written this record. Sets member->entry, and *cause to what is
 * wrong with the files of a result that has just run, if anything is. */
bool plan_take_record(struct plan *plan, struct member *member, const struct record *record, struct arena *arena,
                      struct cause *cause, struct error *error);
/* Makes member->entry the job's outcome; or, for a member that is left out, that. */
void plan_take_result(struct plan *plan, const struct member *member);
/* The job has no result. `reason` is copied, and may be NULL. */
void plan_leave(struct plan *plan, uint32_t job, enum job_state state, const char *reason);
/* An earlier result was moved into the job's folder: no other will be proposed. */
void plan_restored(struct plan *plan, uint32_t job);
/* Reading the job's result again has failed: from now on only a run will do. */
void plan_reread_failed(struct plan *plan, uint32_t job);
void plan_settle(struct plan *plan, uint32_t job);
/* A job that was reopened is to run only to put back the files that it wrote outside its folder. */
void plan_put_back(struct plan *plan, uint32_t job);
/* Whether other jobs need this one, and so a file that it or a job before it wrote outside its folder. */
bool plan_hands_on_writes(struct plan *plan, uint32_t job);

/* Services. One in the state JOB_RUN need not be settled before its clients are decided: it runs only for them. */

/* Whether it has been settled without a pass, so that no client can run. */
bool plan_service_is_down(const struct plan *plan, uint32_t job);
/* Makes a member that would run skipped, or waiting, if one of its services is down. Returns whether it did. */
bool plan_heed_services(const struct plan *plan, struct member *member);
/* Whether it needs a job of this target that wrote outside its folder, as a build in the source tree does. */
bool plan_needs_writes_of(struct plan *plan, uint32_t job, const struct target *target);
/* The service is about to start, perhaps not for the first time: it is pending and unsettled again. */
void plan_reopen(struct plan *plan, uint32_t job);
/* Gives an outcome to each service in the state JOB_RUN whose clients have no work left. */
void plan_conclude_services(struct plan *plan);

/* After a run: looks at the inputs again, and makes each result that is no longer current pending. */
bool plan_recheck(struct plan *plan, size_t *outdated, struct error *error);
