/* A job's side of the services that it uses. In order: visits_open; for each attempt visits_enter, visits_mark_logs
 * before each run of the command, and visits_leave; then visits_close. A service only opens and closes. */
#pragma once

#include "worker/job_folder.h"
#include "worker/process.h"

struct visits {
    struct supervisor *supervisor;
    struct arena *arena;
    VEC(struct visit) all;
    int events; /* readable once one of the services has gone down; -1 if there is none */
};

/* Connects, and puts the services' ports in the spec. These two refuse with REPLY_UNSERVED if a service is not up. */
void visits_open(struct visits *visits, struct spec *spec, struct reply *reply);
/* Returns once each service has been reset. */
void visits_enter(struct visits *visits, struct reply *reply);
void visits_mark_logs(struct visits *visits);
/* Copies what the services printed since the mark into the job's folder. If one has died, the record says so; if one
 * was stopped, the reply is REPLY_UNFINISHED. */
bool visits_leave(struct visits *visits, const struct job_folder *folder, struct record *record, struct reply *reply,
                  struct error *error);
/* Adds to a concluded observation what the services had read at visits_leave. */
void visits_add_reads(const struct visits *visits, const struct spec *spec, struct record *record);
void visits_close(struct visits *visits);

/* What the rules of a service that died under a job make of that. */
struct service_death {
    const char *status, *reason;
    const struct failure_rule *rule; /* the service's, or NULL */
};

/* For a record whose ended_by is ENDED_BY_SERVICE. Sets *log to the file that it goes by. */
bool visits_judge_death(const struct job_folder *folder, const struct record *record, const char **log,
                        struct service_death *death, struct error *error);
