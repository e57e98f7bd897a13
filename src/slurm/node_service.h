/* The service of a task on a node. Its worker is no descendant of the task's process, which ends all of those after
 * each job; it still ends the service when the task's process goes. */
#pragma once

#include "run/services.h"
#include "worker/process.h"

struct node_service {
    struct worker worker; /* its pid is only a sign that it runs */
    struct service_deaths deaths;
    struct arena *arena;
    const char *last_death, *warning;
};

/* Whether it runs, and has not said that it is going down. */
bool node_service_is_up(const struct node_service *service);
/* Returns the reply for the service's job, once it is ready or has failed. */
struct reply node_service_start(struct node_service *service, struct supervisor *supervisor,
                                const struct request *request, const struct descriptors *locks);
/* Returns once no process of it is left. */
void node_service_stop(struct node_service *service);
