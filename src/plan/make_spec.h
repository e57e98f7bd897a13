/* From a decision to what a worker is asked. */
#pragma once

#include "worker/spec.h"
#include "plan/decide.h"

/* Fills all of the spec but what belongs to the resources, the pair, the warm-up and the commit. `devices` is as in
 * struct job_scope. An ERROR_INPUT blocks the job. */
bool plan_make_spec(struct plan *plan, const struct member *member, const char *const *devices, struct arena *arena,
                    struct spec *spec, struct error *error);
