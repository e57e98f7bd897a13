/* A resource's keys, evaluated. They may use parameters and the resource's own name, but nothing of a cell. */
#pragma once

#include "recipe/recipe.h"

struct pool {
    uint32_t count; /* of its devices, if it has any */
    bool has_devices;
    bool from_environment; /* `devices: auto`; then the list may be empty */
    struct strings devices;
    const char *env; /* the variable that tells a job its devices, or NULL */
};

bool resource_pool(const struct recipe *recipe, uint32_t resource, struct arena *arena, struct pool *pool,
                   struct error *error);

/* Refuses what a recipe may not set as a variable, by a resource's `env` or a target's. */
struct formula;
bool variable_check_name(const struct formula *formula, const char *name, struct error *error);

/* A command that is not given has no words. */
struct resource_rules {
    const char *lock; /* absolute and tidy, or NULL */
    struct strings guard, prepare, recover;
    const char *busy;    /* the guard's pattern, already checked */
    const char *message; /* or NULL */
    double wait;         /* seconds */
    bool after;
};

/* For one device, or for the whole resource if it has none (`device` is NULL). */
bool resource_rules(const struct recipe *recipe, uint32_t resource, const char *device, struct arena *arena,
                    struct resource_rules *rules, struct error *error);
