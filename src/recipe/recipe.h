/* A recipe: read, merged with its includes, checked, compiled, and then given its settings.
 *
 *   recipe_load, then recipe_set and recipe_set_option any number of times, then recipe_finish.
 *
 * Each `keys` is the compiled form, which only recipe/ and graph/ look into (see compiled.h).
 * Everything lives in the arena given to recipe_load, which must also outlive any error. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "extract/rules.h"

/* A set of axes, a bit for each; so a recipe has at most 64. */
typedef uint64_t axis_set;

/* What the command line can set: a parameter or an axis. */
struct setting {
    const char *name;
    const char *flag; /* its long option, without the dashes */
    const char *help; /* or NULL */
    bool is_axis, required;
    bool is_switch;            /* a boolean: its option needs no value */
    bool takes_many;           /* an axis or a list: its option takes all the values that follow it */
    const char *shown_default; /* for --help, or NULL */
    struct strings choices;    /* or its cases; empty if anything goes */
};

struct param {
    const char *name;
    bool keyed;
    /* After recipe_finish. False if its default names a target or a cell, so that only a job's scope can give it. */
    bool is_constant;
    struct value value;
    struct setting_keys *keys;
};

struct axis {
    const char *name;
    struct position at;
    struct strings fields; /* of its cases */
    struct setting_keys *keys;
};

struct resource {
    const char *name;
    struct position at;
    struct resource_keys *keys;
};

/* A target that must pass first. Settings can add and remove needs, so they are final only after recipe_finish. */
struct need {
    uint32_t target;
    bool in_run_key;  /* false if only the keys that read the result name it */
    bool in_read_key; /* those keys name it, `same_as` included */
    bool names_log;   /* the run key's keys name T.log */
    bool serves;      /* it is a service, so the job is a client */
    bool names_port;
    bool gathers;       /* it has an axis or repetitions that the job lacks */
    struct position at; /* where it is first named */
};

struct target {
    const char *name, *description;
    struct position at;
    axis_set axes;
    bool has_own_cell;
    bool has_command; /* it has `run` or `shell` */
    bool serves;
    VEC(struct need) needs;
    const struct rules *read;
    /* These may depend on parameters, and are set by recipe_finish. */
    bool partial, exclusive, stream, always, local, observe;
    bool mentions_rep; /* its command does */
    uint32_t repeat;   /* 1 or more */
    uint32_t warmup;
    uint32_t clients; /* of a service: how many may run at once */
    uint32_t paired;  /* an axis, or NO_ID */
    uint32_t same_as; /* a target, or NO_ID */
    bool is_default;
    /* What chooses its jobs from results: see choosing.h. The first two may be NULL. */
    const struct repeat_keys *repeating;
    const struct best_keys *best;
    VEC(struct prune_rule) prunes;
    bool follows_best; /* it has `best`, or comes after a target that has */
    bool is_optional;  /* and so has jobs only in the cells that win */
    bool is_late;      /* it waits until the search has ended */
    struct target_keys *keys;
};

enum executor { EXECUTOR_LOCAL, EXECUTOR_SLURM };

struct recipe {
    /* Set by recipe_load. Paths are absolute and tidy; `root` has no symbolic link in it. */
    const char *path, *shown_path, *description;
    const char *root;
    struct strings files; /* the recipe and all that it includes */
    VEC(struct setting) settings;
    VEC(struct param) params;
    VEC(struct axis) axes;
    VEC(struct resource) resources;
    VEC(struct target) targets;
    bool has_services;
    struct ids target_order;    /* each after all that it needs */
    const struct node *reports; /* merged but not checked; NULL if there are none */

    /* Set by recipe_finish. */
    const char *output;
    uint32_t jobs;          /* `auto` is already a count */
    bool jobs_counted;      /* the recipe gives `jobs` as a number */
    enum executor executor; /* as the recipe says, which --executor may then replace */
    uint32_t keep;
    int failure_exit;
    const struct search_keys *search; /* or NULL */
    bool chooses;                     /* it has any of the keys of choosing.h */
    /* Changes whenever the files' text or a setting does. It does not cover the environment or other files. */
    struct hash digest;

    struct strings table_files;   /* that its reports write, once those are compiled */
    const struct map *only_cells; /* if it is set, a graph has no cell whose name it lacks, but the nameless one */

    struct recipe_keys *keys;
};

/* `path` is as the user typed it. Returns NULL on failure. */
struct recipe *recipe_load(struct arena *arena, const char *path, struct error *error);

/* NAME=VALUE. */
bool recipe_set(struct recipe *recipe, const char *name, const char *text, struct error *error);
/* --flag VALUE...; a switch may come with no value. */
bool recipe_set_option(struct recipe *recipe, const struct setting *setting, const struct strings *values,
                       struct error *error);
/* For settings that were typed elsewhere: their relative paths start at this absolute folder, which is not copied. */
void recipe_set_typed_in(struct recipe *recipe, const char *folder);
/* `output` is --output, relative to the current directory, or NULL. */
bool recipe_finish(struct recipe *recipe, const char *output, struct error *error);

/* After recipe_finish: whether a value is within an axis's bounds, or is the name of one of its cases. */
bool recipe_axis_admits(const struct recipe *recipe, uint32_t axis, struct value value);
/* Gives an axis such values in place of its own. They have not all run together, so no target is paired over it. */
void recipe_widen_axis(struct recipe *recipe, uint32_t axis, struct value values);

/* NO_ID if there is none. */
uint32_t recipe_find_target(const struct recipe *recipe, const char *name);
uint32_t recipe_find_axis(const struct recipe *recipe, const char *name);

/* After recipe_finish: the names that need no cell, which are parameters, `let` names made of those, root, here, output
 * and env. It lives as long as the recipe. */
struct scope *recipe_scope(const struct recipe *recipe);
/* The uncompiled value of a top-level `let` name, or NULL: for scopes that have more names than recipe_scope. */
const struct node *recipe_let(const struct recipe *recipe, const char *name);
