/* A service's `serve`, evaluated for one of its jobs. */
#pragma once

#include "expand/expand.h"
#include "worker/spec.h"

/* Fills all but the address. Unless the scope has its devices, ports are shown by their names. */
bool expand_service(struct job_scope *scope, struct arena *arena, struct service_spec *spec, struct error *error);
/* The port that the recipe fixes for the service, or else 0. */
bool expand_fixed_port(struct job_scope *scope, struct arena *arena, uint32_t *port, struct error *error);

/* Appends the services that the job needs, directly or through other services, each after those that it needs. None
 * is listed twice. */
void expand_services(const struct graph *graph, uint32_t job, struct arena *arena, struct ids *services);
/* Fails if these services could never be up together while the unit's jobs run. */
bool expand_services_fit(const struct graph *graph, struct ids unit, const struct ids *services, struct arena *arena,
                         struct error *error);
