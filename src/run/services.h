/* The instances of services on this machine. Each has a worker of its own, which needs no slot; nothing here waits for
 * one. A set of services is given as their jobs, each after those that it needs. */
#pragma once

#include "run/executor.h"
#include "run/workers.h"

/* How a service has fared since it last started, and before. */
struct service_deaths {
    bool died, excused, passed;
    uint32_t in_a_row;
};

/* For the record of one of its clients. */
void service_deaths_note(struct service_deaths *deaths, const struct record *record);
/* Once the instance and its clients have ended. Returns whether to give the service up. */
bool service_deaths_close(struct service_deaths *deaths);
const char *service_deaths_reason(const char *service, const char *last, struct arena *arena);

/* They live as long as the run's arena. */
struct services *services_new(struct run *run, struct workers *workers);

enum services_standing {
    SERVICES_UP,      /* and each has room for another client */
    SERVICES_BUSY,    /* full, starting or stopping: nothing to do but wait */
    SERVICES_ABSENT,  /* some must be started */
    SERVICES_FAILED,  /* one did not start, and the plan knows; or it waits again for what it needs */
    SERVICES_BLOCKED, /* one keeps dying: *why says so */
};

/* Starts a pass over the waiting jobs. An instance is idle if it has no client and is not asked for in the pass. */
void services_begin_pass(struct services *services);
enum services_standing services_ask(struct services *services, const struct ids *set, const char **why);

/* These stop the idle instances that are in the way; with `force`, any that has no client at the moment. */

/* Takes the resources of all that are absent, or of none, and starts them. */
enum claim_result services_start(struct services *services, const struct ids *set, bool force, struct refusal *refusal);
/* For a job that was refused its resources. */
void services_make_room(struct services *services, const struct demand *demand, enum claim_result refused, bool force);
/* Whether the job may start: not if it could overwrite what an instance was built from. */
bool services_allow(struct services *services, uint32_t job, bool force);
/* Whether no instance is left but those of the set. */
bool services_clear(struct services *services, const struct ids *set, bool force);

/* A client takes its place at services that are SERVICES_UP, and gives it back. */
void services_enter(struct services *services, const struct ids *set);
void services_leave(struct services *services, const struct ids *set);
/* Whether the client's services run with the keys that are in its own. If not, they are stopped. */
bool services_are_current(struct services *services, const struct resolved *client);
/* Whether the client is the first of its cell since one of its services started. */
bool services_are_cold(struct services *services, const struct resolved *client);
/* `current`: nothing that it read, or its services did, was written meanwhile. */
void services_note_record(struct services *services, const struct resolved *client, const struct record *record,
                          bool current);

/* After a pass: stops the idle instances whose clients have all ended; with `all`, every idle one. */
void services_tidy(struct services *services, bool all);
size_t services_live(const struct services *services);
/* Whether one is starting or stopping. */
bool services_are_changing(const struct services *services);

/* As in struct executor_type. With `abandon`, it leaves the workers to go on ending their services. */
void services_watch(const struct services *services, struct waits *waits);
void services_collect(struct services *services, const struct pollfd *events, bool abandon);
void services_cancel(struct services *services, bool hurry);
