/* The compiled keys of a recipe and of its parts. Only recipe/ and graph/ include this. A key that is absent or null
 * has a NULL formula. */
#pragma once

#include "recipe/names.h"
#include "recipe/recipe.h"

enum { RECIPE_MOST_AXES = 64, RECIPE_MOST_JOBS = 5 * 1000 * 1000 };

static inline axis_set axis_bit(size_t axis)
{
    return (axis_set)1 << axis;
}

static inline bool axes_cover(axis_set outer, axis_set inner)
{
    return !(inner & ~outer);
}

static inline uint32_t axes_first(axis_set axes)
{
    return (uint32_t)__builtin_ctzll(axes);
}

/* Of a parameter or an axis. */
struct setting_keys {
    const char *name;
    struct position at;
    struct formula *value; /* the default, or the values of an axis without cases */
    struct formula *min, *max, *choices;
    bool required, is_path;
    enum value_kind type; /* null unless `type` says */
    struct strings cases;

    /* From the command line. */
    bool given;
    struct strings words;

    /* Set by recipe_finish. Null where there is no bound. */
    struct value least, most, allowed;
    /* Of an axis that was given or has cases, in place of `value`. The first graph adds those of the other axes that
     * depend on none. Else null. */
    struct value values;
    struct ids picked; /* the case that each of those stands for */
};

struct resource_keys {
    struct formula *count, *devices, *env, *lock, *prepare, *recover;
    struct formula *guard, *wait, *after, *message;
    const char *busy;
};

enum target_key {
    KEY_CELL,
    KEY_NEEDS,
    KEY_PARTIAL,
    KEY_REPEAT,
    KEY_WARMUP,
    KEY_PAIRED,
    KEY_EXCLUSIVE,
    KEY_STREAM,
    KEY_ALWAYS,
    KEY_LOCAL,
    KEY_OBSERVE,
    KEY_SAME_AS,
    KEY_CLIENTS,
    KEY_USES,
    KEY_RUN,
    KEY_SHELL,
    KEY_SETUP,
    KEY_RESET,
    KEY_READY,
    KEY_STOP,
    KEY_CWD,
    KEY_DEFAULT_ENV,
    KEY_ENV,
    KEY_FILES,
    KEY_STDIN,
    KEY_STDOUT,
    KEY_STDERR,
    KEY_DEPFILE,
    KEY_TIMEOUT,
    KEY_STALL,
    KEY_GRACE,
    KEY_SLURM,
    KEY_CHECKOUT,
    KEY_DEFAULT_INPUTS,
    KEY_INPUTS,
    KEY_DEFAULT_IGNORE,
    KEY_IGNORE,
    KEY_OUTPUTS,
    KEY_PUBLISH,
    TARGET_KEY_COUNT,
};

struct stamp_key {
    const char *name;
    struct formula *command;
};

/* An outside name of the rules, and what struct reading calls it. */
struct outside_name {
    const char *label;
    struct name_use use;
};

/* What a target's formulas turn out to use. */
struct target_uses {
    struct name_uses unkeyed; /* the `keyed: false` parameters that its command uses */
    /* The variables ending in PATH that its `env` substitutes, and those that it computes with. */
    struct strings search_paths, computed_paths;
    bool port; /* the built-in one */
    VEC(struct outside_name) bindings;
    VEC(const struct name *) result_lets; /* those that its rules uses, and that use what reading gives */
};

struct target_keys {
    const struct node *node; /* with the defaults */
    const struct names *names;
    struct formulas where;
    struct formula *of[TARGET_KEY_COUNT];
    const char *ready_match;      /* or NULL */
    VEC(struct stamp_key) stamps; /* by name */
    struct target_uses uses;
};

struct recipe_keys {
    struct scope scope; /* recipe_scope */
    const struct recipe *recipe;
    struct arena *arena;
    const struct node *top; /* merged */
    const char *current_folder;
    struct hash text_digest;
    bool has_settings; /* recipe_finish has given the parameters their values */
    struct names *names;
    struct formulas where;
    struct formula *cell, *jobs, *executor, *default_targets, *keep, *failure_exit;
};
