/* Who has which resource and device, and which of them someone outside this run is using. Nothing here waits: a job
 * takes all that it needs or nothing, so two runs cannot each hold half of what both want. */
#pragma once

#include "graph/resources.h"
#include "run/queue.h"
#include "worker/channel.h"
#include "worker/spec.h"

/* How soon a lock or a guard that said busy is asked again. */
static const double LOCK_RETRY_SECONDS = 0.1, GUARD_RETRY_LEAST = 0.1, GUARD_RETRY_MOST = 5;

struct claim {
    struct demand demand;
    VEC(struct device *) devices; /* a resource without devices has one that stands for it */
    struct descriptors locks;
    struct strings lock_files; /* for a demand with a lane: its locks are taken, and its guards asked, on the node */
    const char **names;        /* for each resource, the devices that it gave, joined by commas; NULL if none has any */
    struct guards guards;
    VEC(struct device *) guarded; /* for each of those, its device */
};

enum claim_result {
    CLAIM_TAKEN,
    CLAIM_IN_USE,  /* by this run's jobs */
    CLAIM_OUTSIDE, /* by someone else: `why` says what the job waits for */
    CLAIM_BLOCKED, /* it can never be had: `why` says so */
};

struct refusal {
    const char *why;
    double retry_at; /* for CLAIM_OUTSIDE, on the steady clock */
};

/* It lives as long as the arena. Returns NULL for a mistake in the recipe. */
struct resources *resources_new(struct arena *arena, const struct recipe *recipe, struct error *error);

const struct pool *resources_pool(const struct resources *resources, uint32_t resource);

/* Starts a pass over the waiting jobs, in order. Within it, what one job has waited for is refused to all after it. */
void resources_begin_pass(struct resources *resources);
enum claim_result resources_claim(struct resources *resources, const struct demand *demand, struct arena *arena,
                                  struct claim *claim, struct refusal *refusal);
/* Adds a device that is none of the recipe's, since a scheduler gives it. */
bool resources_add_device(struct resources *resources, uint32_t resource, const char *name, struct arena *arena,
                          struct claim *claim, struct error *error);
/* A view of the part of a claim that `uses` asks for, beyond the devices that `before` does. It is not to be released.
 */
struct claim resources_part(const struct resources *resources, const struct claim *whole, const struct demand *before,
                            const struct demand *uses, struct arena *arena);
void resources_release(struct resources *resources, struct claim *claim);
/* How often some have been given back. */
uint64_t resources_returns(const struct resources *resources);

/* Notes what the claim's guards said. If one says busy, the result is whether to give up waiting: for so long it has,
 * and so have the guards of all the other devices that would do. */
void resources_guards_free(const struct claim *claim);
bool resources_guard_busy(struct resources *resources, const struct claim *claim, uint32_t guard, const char *said);

/* Adds the devices' variables, `prepare` and `recover` to a job's spec. */
void resources_equip(const struct resources *resources, const struct claim *claim, struct arena *arena,
                     struct spec *spec);
