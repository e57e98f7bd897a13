#include "run/resources.h"

#include "base/clock.h"
#include "base/text.h"
#include "worker/lock.h"

#include <math.h>
#include <stdio.h>

static const double LOCK_RETRY_SECONDS = 0.1, GUARD_RETRY_LEAST = 0.1, GUARD_RETRY_MOST = 5;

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

struct shelf {
    const char *name;
    struct pool pool;
    uint32_t free;
    VEC(struct device) devices;
    uint32_t awaited; /* the last pass in which a job waited for it */
};

struct stock {
    const struct recipe *recipe;
    VEC(struct shelf) shelves;
    uint32_t pass;
};

struct stock *stock_new(struct arena *arena, const struct recipe *recipe, struct error *error)
{
    struct stock *stock = ARENA_NEW(arena, struct stock);
    stock->recipe = recipe;
    for (uint32_t resource = 0; resource < recipe->resources.len; resource++) {
        struct shelf shelf = {.name = recipe->resources.items[resource].name};
        if (!resource_pool(recipe, resource, arena, &shelf.pool, error))
            return NULL;
        shelf.free = shelf.pool.count;
        for (size_t i = 0; i < (shelf.pool.has_devices ? shelf.pool.devices.len : 1); i++) {
            struct device device = {.resource = resource,
                                    .name = shelf.pool.has_devices ? shelf.pool.devices.items[i] : NULL};
            if (!resource_rules(recipe, resource, device.name, arena, &device.rules, error))
                return NULL;
            VEC_ADD(arena, &shelf.devices, device);
        }
        VEC_ADD(arena, &stock->shelves, shelf);
    }
    return stock;
}

const struct pool *stock_pool(const struct stock *stock, uint32_t resource)
{
    return &stock->shelves.items[resource].pool;
}

void stock_begin_pass(struct stock *stock)
{
    stock->pass++;
}

static const char *why_never(const struct shelf *shelf, uint32_t amount, struct arena *arena)
{
    if (!shelf->pool.count && shelf->pool.from_environment)
        return arena_printf(arena, "the resource %s has no device: %s is not set, or is empty", shelf->name,
                            shelf->pool.env);
    return arena_printf(arena, "it needs %u of the resource %s, which has only %u", amount, shelf->name,
                        shelf->pool.count);
}

static enum claim_result check_counts(struct stock *stock, const struct demand *demand, struct arena *arena,
                                      struct refusal *refusal)
{
    enum claim_result result = CLAIM_TAKEN;
    VEC_EACH (use, &demand->uses) {
        struct shelf *shelf = &stock->shelves.items[use->resource];
        if (use->amount > shelf->pool.count) {
            refusal->why = why_never(shelf, use->amount, arena);
            return CLAIM_BLOCKED;
        }
        if (use->amount > shelf->free || shelf->awaited == stock->pass) {
            shelf->awaited = stock->pass;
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
        error_set(&error, "a job can hold at most %d locks", CHANNEL_MOST_DESCRIPTORS);
        enum lock_result result = claim->locks.len == CHANNEL_MOST_DESCRIPTORS
                                      ? LOCK_FAILED
                                      : lock_try(lock, &claim->locks.items[claim->locks.len], &error);
        if (result == LOCK_FAILED) {
            refusal->why = error_line(&error, arena);
            return CLAIM_BLOCKED;
        }
        if (result == LOCK_BUSY) {
            error_set(&error, "the lock %s", lock);
            refuse(refusal, error_line(&error, arena), now + LOCK_RETRY_SECONDS);
            return CLAIM_OUTSIDE;
        }
        claim->locks.len++;
    }
    VEC_ADD(arena, &claim->devices, device);
    return CLAIM_TAKEN;
}

/* Devices whose guards have said busy come last. */
static enum claim_result take_devices(struct shelf *shelf, uint32_t amount, struct arena *arena, struct claim *claim,
                                      struct refusal *refusal)
{
    uint32_t wanted = shelf->pool.has_devices ? amount : 1;
    for (int doubtful = 0; doubtful < 2; doubtful++) {
        VEC_EACH (device, &shelf->devices) {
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

static void hand_over_device(const struct stock *stock, struct device *device, struct arena *arena, struct claim *claim)
{
    const struct resource_rules *rules = &device->rules;
    const char *resource = stock->shelves.items[device->resource].name;
    if (device->name) {
        device->taken = true;
        claim->names = claim->names ? claim->names : ARENA_ARRAY(arena, const char *, stock->shelves.len);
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

static void hand_over(struct stock *stock, struct arena *arena, struct claim *claim)
{
    VEC_EACH (use, &claim->demand.uses)
        stock->shelves.items[use->resource].free -= use->amount;
    VEC_EACH (device, &claim->devices)
        hand_over_device(stock, *device, arena, claim);
}

bool stock_add_device(struct stock *stock, uint32_t resource, const char *name, struct arena *arena,
                      struct claim *claim, struct error *error)
{
    struct device *device = ARENA_NEW(arena, struct device);
    *device = (struct device){.resource = resource, .name = name};
    if (!resource_rules(stock->recipe, resource, name, arena, &device->rules, error))
        return false;
    VEC_ADD(arena, &claim->devices, device);
    hand_over_device(stock, device, arena, claim);
    return true;
}

enum claim_result stock_claim(struct stock *stock, const struct demand *demand, struct arena *arena,
                              struct claim *claim, struct refusal *refusal)
{
    *claim = (struct claim){.demand = *demand};
    *refusal = (struct refusal){.retry_at = INFINITY};
    enum claim_result result = check_counts(stock, demand, arena, refusal);
    for (size_t i = 0; i < demand->uses.len && result == CLAIM_TAKEN; i++) {
        struct shelf *shelf = &stock->shelves.items[demand->uses.items[i].resource];
        *refusal = (struct refusal){.retry_at = INFINITY};
        result = take_devices(shelf, demand->uses.items[i].amount, arena, claim, refusal);
        shelf->awaited = result == CLAIM_OUTSIDE ? stock->pass : shelf->awaited;
    }
    if (result == CLAIM_TAKEN) {
        hand_over(stock, arena, claim);
    } else {
        descriptors_close(&claim->locks);
        *claim = (struct claim){0};
    }
    return result;
}

void stock_release(struct stock *stock, struct claim *claim)
{
    VEC_EACH (use, &claim->demand.uses)
        stock->shelves.items[use->resource].free += use->amount;
    VEC_EACH (device, &claim->devices)
        (*device)->taken = false;
    descriptors_close(&claim->locks);
    *claim = (struct claim){0};
}

void stock_guards_free(const struct claim *claim)
{
    VEC_EACH (device, &claim->guarded) {
        (*device)->busy_since = (*device)->retry_at = 0;
        (*device)->overdue = false;
    }
}

bool stock_guard_busy(struct stock *stock, const struct claim *claim, uint32_t guard, const char *said)
{
    struct device *device = claim->guarded.items[guard];
    const struct shelf *shelf = &stock->shelves.items[device->resource];
    double now = clock_steady(), wait = device->rules.wait;
    device->busy_since = device->busy_since > 0 ? device->busy_since : now;
    device->overdue = now - device->busy_since >= wait;
    double pause = fmin(fmax((now - device->busy_since) / 4, GUARD_RETRY_LEAST), GUARD_RETRY_MOST);
    device->retry_at = device->overdue ? now + GUARD_RETRY_MOST : fmin(now + pause, device->busy_since + wait);
    (void)snprintf(device->said, sizeof device->said, "%s: %.*s", shelf->name, (int)text_fit(said, strlen(said), 200),
                   said);
    uint32_t hopeful = 0, needed = 0;
    VEC_EACH (other, &shelf->devices)
        hopeful += !other->overdue;
    VEC_EACH (held, &claim->devices)
        needed += (*held)->resource == device->resource;
    return hopeful < needed;
}

void stock_equip(const struct stock *stock, const struct claim *claim, struct arena *arena, struct spec *spec)
{
    struct fields env = {0};
    struct strings devices = {0};
    for (size_t i = 0; claim->names && i < stock->shelves.len; i++) {
        const struct shelf *shelf = &stock->shelves.items[i];
        if (claim->names[i])
            VEC_ADD(arena, &devices, arena_printf(arena, "%s %s", shelf->name, claim->names[i]));
        if (claim->names[i] && shelf->pool.env && !value_find(spec->env, shelf->pool.env))
            VEC_ADD(arena, &env, {shelf->pool.env, value_text(claim->names[i])});
    }
    for (size_t i = 0; i < spec->env.len; i++)
        VEC_ADD(arena, &env, spec->env.fields[i]);
    spec->env = value_map(env.items, env.len);
    spec->device = devices.len == 1 ? strchr(devices.items[0], ' ') + 1
                   : devices.len    ? strings_join(arena, &devices, "; ")
                                    : NULL;
    VEC_EACH (device, &claim->devices) {
        if ((*device)->rules.prepare.len)
            VEC_ADD(arena, &spec->prepare, (*device)->rules.prepare);
        if ((*device)->rules.recover.len)
            VEC_ADD(arena, &spec->recover, (*device)->rules.recover);
    }
}
