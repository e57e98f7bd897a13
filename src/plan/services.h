/* What services mean for a plan. A client's key has the keys of its services, and nothing of their results: a client is
 * decided once all that its services need is settled, and a service runs only for a client that must. */
#pragma once

#include "plan/private.h"

/* Resolves the services of a job whose own command is resolved, and adds them to its command key. */
bool services_resolve(struct plan *plan, struct arena *arena, struct resolved *resolved, struct error *error);
/* The sum of the run keys of the services behind one of the job's needs. */
struct hash services_key(const struct plan *plan, const struct resolved *resolved, size_t need);
/* Refuses a client that could never run beside its services. */
bool services_check(struct plan *plan, uint32_t job, struct arena *arena, struct error *error);
