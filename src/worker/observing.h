/* A worker's part in observation. For each job, in order:
 *
 *   1. observing_begin;
 *   2. for each start of the command, observing_launch; and between the warm-up and the rest, observing_end_warmup;
 *   3. after each attempt, observing_conclude.
 *
 * Where the library cannot be offered, the job runs unobserved. */
#pragma once

#include "files/files.h"
#include "worker/job_folder.h"

/* What lasts from job to job. */
struct observing;

/* Nothing is set up until a job is to be observed. */
struct observing *observing_new(void);
void observing_release(struct observing *observing);

/* The job's folder must be filled. */
void observing_begin(struct observing *observing, const struct job_folder *folder);
/* The environment to start the command with. */
char *const *observing_launch(struct observing *observing, char *const *environment);
/* For a warm-up that has passed: what it used stands for the timed runs, which are then left untouched. */
void observing_end_warmup(struct observing *observing);
/* Fills the record's part, and saves the sets that it names. Sets *warning if the job could not be observed. */
bool observing_conclude(struct observing *observing, struct files *table, struct record *record, const char **warning,
                        struct error *error);
/* After observing_conclude: whether all of the job was seen, and none of it wrote this file. */
bool observing_rules_out_write(const struct observing *observing, const char *path);

/* What a service has read so far, for the record of a client. */
struct service_reads {
    struct hash set; /* zero if the service is not observed */
    bool partly;
};

/* For a service, at any time. Sets *spoiled to a file that was written since the service read it, if one was. */
bool observing_snapshot(struct observing *observing, struct arena *arena, struct service_reads *reads,
                        const char **spoiled, struct error *error);
/* After observing_conclude of a client. */
void observing_add_service(struct record *record, struct service_reads reads, bool keeps_basis, struct arena *arena);
