/* What is done before a job starts and after it has ended, wherever it runs. */
#pragma once

#include "run/executor.h"

/* How one member of a unit ended. A zeroed one has not started. */
struct job_end {
    bool recorded; /* the member's entry is then the new one */
    bool current;  /* and nothing that it read has been written meanwhile */
    bool blocked;
    const char *reason; /* why it is not current, or NULL */
};

/* It lives as long as the run's arena. */
struct job_steps *job_steps_new(struct run *run);

/* Fills an empty demand with all that the unit must hold while it runs. */
bool job_demand(const struct run *run, const struct decision *decision, struct arena *arena, struct demand *demand,
                struct error *error);
/* For a unit with work to do. Returns whether it now waits for the repetition that has the warm-up. */
bool job_waits_for_warmup(struct run *run, const struct decision *decision);
/* Takes a queued unit's keys again, since it may have waited long. If that changes what is to be done, the resources
 * that it was given may be the wrong ones: then *as_queued is false, and the caller gives the unit back. */
bool job_decide_again(struct run *run, uint32_t job, struct arena *arena, struct decision *decision, bool *as_queued,
                      struct error *error);
/* What the records of the unit's members will share: a new id for a pair, and otherwise 0. */
uint64_t job_pair_id(const struct run *run, uint32_t job);

/* Makes the request, and readies the output folder: the member's old result is set aside. An ERROR_INPUT blocks the
 * job. */
bool job_begin(struct run *run, const struct member *member, const struct claim *claim, uint64_t pair,
               struct arena *arena, struct request *request, struct error *error);

/* The same for a service that a client needs. False if it cannot start: it is then settled, or waits again. */
bool job_begin_service(struct run *run, uint32_t job, const struct claim *claim, struct arena *arena,
                       struct decision *decision, struct request *request);

/* Passes on a reply's warning; stops the run if a device is lost, and fails it for REPLY_BROKEN. */
void job_heed_reply(struct run *run, const struct reply *reply);
/* Takes in the record that a member's job has just left in its folder. */
struct job_end job_take_record(struct run *run, struct member *member, const struct record *record,
                               struct arena *arena);
/* Says what to do about an input that was written while a job ran. */
void job_warn_spoiled(struct run *run, uint32_t file, struct arena *arena);

/* Settles the unit: with its results if every member's is current, and otherwise without. Applies the stop policies.
 * A unit may instead be held (run/held.h), or given back to run again (run/put_back.h). */
void job_settle_unit(struct run *run, const struct decision *decision, const struct job_end *ends, struct arena *arena);
/* Settles the held units that have waited long enough, or all. */
void job_settle_held(struct run *run, bool all);
