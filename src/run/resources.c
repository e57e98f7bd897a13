#include "run/resources.h"

#include "base/clock.h"
#include "base/text.h"
#include "worker/lock.h"

#include <math.h>
#include <stdio.h>

struct device {
    uint32_t resource;
    const char *name; /* NULL for the one that stands for a resource without devices */
    struct resource_rules rules;
    bool taken;
    /* While its guard says busy. */
    double busy_since, retry_at;
    bool overdue;
    char said[320];
};

struct supply {
    const char *name;
    struct pool pool;
    uint32_t free;
    VEC(struct device) devices;
    uint32_t awaited; /* the last pass in which a job waited for it */
};

struct resources {
    const struct recipe *recipe;
    VEC(struct supply) supplies;
    uint32_t pass;
    uint64_t returns;
};

struct resources *resources_new(struct arena *arena, const struct recipe *recipe, struct error *error)
{
    struct resources *resources = ARENA_NEW(arena, struct resources);
    resources->recipe = recipe;
    for (uint32_t resource = 0; resource < recipe->resources.len; resource++) {
        struct supply supply = {.name = recipe->resources.items[resource].name};
        if (!resource_pool(recipe, resource, arena, &supply.pool, error))
            return NULL;
        supply.free = supply.pool.count;
        for (size_t i = 0; i < (supply.pool.has_devices ? supply.pool.devices.len : 1); i++) {
            struct device device = {.resource = resource,
                                    .name = supply.pool.has_devices ? supply.pool.devices.items[i] : NULL};
            if (!resource_rules(recipe, resource, device.name, arena, &device.rules, error))
                return NULL;
            VEC_ADD(arena, &supply.devices, device);
        }
        VEC_ADD(arena, &resources->supplies, supply);
    }
    return resources;
}

const struct pool *resources_pool(const struct resources *resources, uint32_t resource)
{
    return &resources->supplies.items[resource].pool;
}

void resources_begin_pass(struct resources *resources)
{
    resources->pass++;
}

static const char *why_never(const struct supply *supply, uint32_t amount, struct arena *arena)
{
    if (!supply->pool.count && supply->pool.from_environment)
        return arena_printf(arena, "the resource %s has no device: %s is not set, or is empty", supply->name,
                            supply->pool.env);
    return arena_printf(arena, "it needs %u of the resource %s, which has only %u", amount, supply->name,
                        supply->pool.count);
}

static enum claim_result check_counts(struct resources *resources, const struct demand *demand, struct arena *arena,
                                      struct refusal *refusal)
{
    enum claim_result result = CLAIM_TAKEN;
    VEC_EACH (use, &demand->uses) {
        struct supply *supply = &resources->supplies.items[use->resource];
        if (use->amount > supply->pool.count) {
            refusal->why = why_never(supply, use->amount, arena);
            return CLAIM_BLOCKED;
        }
        if (use->amount > supply->free || supply->awaited == resources->pass) {
            supply->awaited = resources->pass;
            result = CLAIM_IN_USE;
        }
    }
    return result;
}

static void refuse(struct refusal *refusal, const char *why, double retry_at)
{
    refusal->why = refusal->why ? refusal->why : why;
    refusal->retry_at = fmin(refusal->retry_at, retry_at);
}

static bool holds_lock(const struct claim *claim, const char *path)
{
    VEC_EACH (device, &claim->devices)
        if ((*device)->rules.lock && text_equal((*device)->rules.lock, path))
            return true;
    return false;
}

static enum claim_result take_device(struct device *device, struct arena *arena, struct claim *claim,
                                     struct refusal *refusal)
{
    double now = clock_steady();
    bool here = !claim->demand.lane;
    const char *lock = here ? device->rules.lock : NULL;
    struct error error;
    if (here && device->retry_at > now) {
        refuse(refusal, device->said, device->retry_at);
        return CLAIM_OUTSIDE;
    }
    if (lock && !holds_lock(claim, lock)) {
        enum lock_result result = lock_try(lock, false, &claim->locks, &error);
        if (result == LOCK_FAILED) {
            refusal->why = error_line(&error, arena);
            return CLAIM_BLOCKED;
        }
        if (result == LOCK_BUSY) {
            refuse(refusal, error_line(&error, arena), now + LOCK_RETRY_SECONDS);
            return CLAIM_OUTSIDE;
        }
    }
    VEC_ADD(arena, &claim->devices, device);
    return CLAIM_TAKEN;
}

/* Devices whose guards have said busy come last. */
static enum claim_result take_devices(struct supply *supply, uint32_t amount, struct arena *arena, struct claim *claim,
                                      struct refusal *refusal)
{
    uint32_t wanted = supply->pool.has_devices ? amount : 1;
    for (int doubtful = 0; doubtful < 2; doubtful++) {
        VEC_EACH (device, &supply->devices) {
            if (!wanted || device->taken || (device->busy_since > 0) != doubtful)
                continue;
            enum claim_result result = take_device(device, arena, claim, refusal);
            if (result == CLAIM_BLOCKED)
                return result;
            wanted -= result == CLAIM_TAKEN;
        }
    }
    return wanted ? CLAIM_OUTSIDE : CLAIM_TAKEN;
}

static void hand_over_device(const struct resources *resources, struct device *device, struct arena *arena,
                             struct claim *claim)
{
    const struct resource_rules *rules = &device->rules;
    const char *resource = resources->supplies.items[device->resource].name;
    if (device->name) {
        device->taken = true;
        claim->names = claim->names ? claim->names : ARENA_ARRAY(arena, const char *, resources->supplies.len);
        const char **names = &claim->names[device->resource];
        *names = *names ? arena_printf(arena, "%s,%s", *names, device->name) : device->name;
        resource = arena_printf(arena, "%s %s", resource, device->name);
    }
    if (rules->guard.len) {
        VEC_ADD(arena, &claim->guards,
                {resource, rules->guard, rules->busy, rules->message, rules->after, rules->wait});
        VEC_ADD(arena, &claim->guarded, device);
    }
    if (rules->lock && claim->demand.lane)
        VEC_ADD(arena, &claim->lock_files, rules->lock);
}

static void hand_over(struct resources *resources, struct arena *arena, struct claim *claim)
{
    VEC_EACH (use, &claim->demand.uses)
        resources->supplies.items[use->resource].free -= use->amount;
    VEC_EACH (device, &claim->devices)
        hand_over_device(resources, *device, arena, claim);
}

bool resources_add_device(struct resources *resources, uint32_t resource, const char *name, struct arena *arena,
                          struct claim *claim, struct error *error)
{
    struct device *device = ARENA_NEW(arena, struct device);
    *device = (struct device){.resource = resource, .name = name};
    if (!resource_rules(resources->recipe, resource, name, arena, &device->rules, error))
        return false;
    VEC_ADD(arena, &claim->devices, device);
    hand_over_device(resources, device, arena, claim);
    return true;
}

enum claim_result resources_claim(struct resources *resources, const struct demand *demand, struct arena *arena,
                                  struct claim *claim, struct refusal *refusal)
{
    *claim = (struct claim){.demand = *demand};
    *refusal = (struct refusal){.retry_at = INFINITY};
    enum claim_result result = check_counts(resources, demand, arena, refusal);
    for (size_t i = 0; i < demand->uses.len && result == CLAIM_TAKEN; i++) {
        struct supply *supply = &resources->supplies.items[demand->uses.items[i].resource];
        *refusal = (struct refusal){.retry_at = INFINITY};
        result = take_devices(supply, demand->uses.items[i].amount, arena, claim, refusal);
        supply->awaited = result == CLAIM_OUTSIDE ? resources->pass : supply->awaited;
    }
    if (result == CLAIM_TAKEN) {
        hand_over(resources, arena, claim);
    } else {
        descriptors_close(&claim->locks);
        *claim = (struct claim){0};
    }
    return result;
}

struct claim resources_part(const struct resources *resources, const struct claim *whole, const struct demand *before,
                            const struct demand *uses, struct arena *arena)
{
    struct claim part = {.demand.lane = whole->demand.lane};
    uint32_t *seen = ARENA_ARRAY(arena, uint32_t, resources->supplies.len);
    VEC_EACH (each, &whole->devices) {
        struct device *device = *each;
        uint32_t nth = seen[device->resource]++, first = device->name ? demand_amount(before, device->resource) : 0;
        if (nth >= first && nth < first + demand_amount(uses, device->resource)) {
            VEC_ADD(arena, &part.devices, device);
            hand_over_device(resources, device, arena, &part);
        }
    }
    return part;
}

uint64_t resources_returns(const struct resources *resources)
{
    return resources->returns;
}

void resources_release(struct resources *resources, struct claim *claim)
{
    resources->returns += claim->demand.uses.len > 0;
    VEC_EACH (use, &claim->demand.uses)
        resources->supplies.items[use->resource].free += use->amount;
    VEC_EACH (device, &claim->devices)
        (*device)->taken = false;
    descriptors_close(&claim->locks);
    *claim = (struct claim){0};
}

void resources_guards_free(const struct claim *claim)
{
    VEC_EACH (device, &claim->guarded) {
        (*device)->busy_since = (*device)->retry_at = 0;
        (*device)->overdue = false;
    }
}

bool resources_guard_busy(struct resources *resources, const struct claim *claim, uint32_t guard, const char *said)
{
    struct device *device = claim->guarded.items[guard];
    const struct supply *supply = &resources->supplies.items[device->resource];
    double now = clock_steady(), wait = device->rules.wait;
    device->busy_since = device->busy_since > 0 ? device->busy_since : now;
    device->overdue = now - device->busy_since >= wait;
    double pause = fmin(fmax((now - device->busy_since) / 4, GUARD_RETRY_LEAST), GUARD_RETRY_MOST);
    device->retry_at = device->overdue ? now + GUARD_RETRY_MOST : fmin(now + pause, device->busy_since + wait);
    (void)snprintf(device->said, sizeof device->said, "%s: %.*s", supply->name, (int)text_fit(said, strlen(said), 200),
                   said);
    uint32_t hopeful = 0, needed = 0;
    VEC_EACH (other, &supply->devices)
        hopeful += !other->overdue;
    VEC_EACH (held, &claim->devices)
        needed += (*held)->resource == device->resource;
    return hopeful < needed;
}

#define CUDA_ORDER "CUDA_DEVICE_ORDER"

/* CUDA counts GPUs fastest first, and nvidia-smi in bus order. Where a command of the resource is given the numbers
 * that the recipe lists, the job must mean the same GPU by them. */
static bool is_numbered_by_bus(const struct resources *resources, const struct claim *claim)
{
    VEC_EACH (device, &claim->devices) {
        const struct pool *pool = &resources->supplies.items[(*device)->resource].pool;
        const struct resource_rules *rules = &(*device)->rules;
        if (pool->env && text_equal(pool->env, "CUDA_VISIBLE_DEVICES") && !pool->from_environment &&
            rules->guard.len + rules->prepare.len + rules->recover.len)
            return true;
    }
    return false;
}

void resources_equip(const struct resources *resources, const struct claim *claim, struct arena *arena,
                     struct spec *spec)
{
    struct fields env = {0};
    struct strings devices = {0};
    for (size_t i = 0; claim->names && i < resources->supplies.len; i++) {
        const struct supply *supply = &resources->supplies.items[i];
        if (claim->names[i])
            VEC_ADD(arena, &devices, arena_printf(arena, "%s %s", supply->name, claim->names[i]));
        if (claim->names[i] && supply->pool.env && !value_find(spec->env, supply->pool.env))
            VEC_ADD(arena, &env, {supply->pool.env, value_text(claim->names[i])});
    }
    if (is_numbered_by_bus(resources, claim) && !getenv(CUDA_ORDER) && !value_find(spec->env, CUDA_ORDER))
        VEC_ADD(arena, &env, {CUDA_ORDER, value_text("PCI_BUS_ID")});
    for (size_t i = 0; i < spec->env.len; i++)
        VEC_ADD(arena, &env, spec->env.fields[i]);
    spec->env = value_map(env.items, env.len);
    if (devices.len)
        spec->device = devices.len == 1 ? strchr(devices.items[0], ' ') + 1 : strings_join(arena, &devices, "; ");
    VEC_EACH (device, &claim->devices) {
        if ((*device)->rules.prepare.len)
            VEC_ADD(arena, &spec->prepare, (*device)->rules.prepare);
        if ((*device)->rules.recover.len)
            VEC_ADD(arena, &spec->recover, (*device)->rules.recover);
    }
}
