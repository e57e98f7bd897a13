/* Keeps a service's processes: starts them, learns when they are ready, answers the workers of its clients
 * (service_link.h), and ends them. Only a process that has no other children may. */
#pragma once

#include "worker/observing.h"
#include "worker/process.h"

/* What the service printed until it was ready, which is all that its own rules read. */
#define SERVICE_READY_LOG "ready.log"

/* It lives in the folder's arena. `needs` is readable once a service that this one needs has gone down, or -1. */
struct service *service_new(struct supervisor *supervisor, const struct job_folder *folder, struct observing *observing,
                            uint32_t port, int needs);

/* Returns with ENDED_READY, or else once no process is left. It takes over the launch's descriptors. */
struct ending service_start(struct service *service, const struct launch *launch);
/* For a service that names its port itself, once it is ready. */
void service_set_port(struct service *service, uint32_t port);
/* Serves clients until the work is cancelled, which gives REPLY_DONE, or the service goes down by itself: REPLY_DIED,
 * or REPLY_UNSERVED if that is no fault of its own. Those have a text. */
struct reply service_serve(struct service *service);
/* Returns once no process is left: with a warning, or NULL. Does nothing if none was started. */
const char *service_stop(struct service *service);

/* For any process: "starting", "up" or "stopping" if a worker has a service in this folder; else NULL. */
const char *service_state_in(const char *dir, struct arena *arena);
