/* TCP ports for jobs. A port is chosen on the machine that runs the job, as it starts; until then its spec has a
 * stand-in, which is a number so that it fits wherever the port would. */
#pragma once

#include "worker/process.h"
#include "worker/spec.h"

/* For the port of the service with this job id; for NO_ID, the job's own. */
int64_t port_stand_in(uint32_t service);
void port_put_in(struct spec *spec, uint32_t service, uint32_t port, struct arena *arena);

/* Reserves *port against every other job of xbench's on this machine, until the descriptor that it returns is closed.
 * For 0 it chooses a free one; for any other it waits its turn. Returns -1 if there is none, or the work is cancelled.
 */
int port_reserve(struct supervisor *supervisor, uint32_t *port);

/* Whether a connection on loopback is accepted. */
bool port_accepts(uint32_t port);
/* Whether something listens, as far as can be told without connecting. Ask only while no server is about to bind. */
bool port_has_listener(uint32_t port);
