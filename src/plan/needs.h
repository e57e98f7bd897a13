/* What the jobs before a job came to, and what its templates see of them. */
#pragma once

#include "base/hash.h"
#include "plan/private.h"

enum readiness { NEEDS_READY, NEEDS_WAITING, NEEDS_FAILED };

/* A job that is not settled counts as waiting. With NEEDS_FAILED, *cause is the job that is to blame. */
enum readiness needs_check(struct plan *plan, uint32_t job, uint32_t *cause);

/* What the jobs behind one of a ready job's needs made. */
struct hash needs_made(struct plan *plan, uint32_t job, size_t need);

/* Call it when settled jobs have changed. */
void needs_forget(struct plan *plan);
