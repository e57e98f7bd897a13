/* A target's templates, evaluated for one job and checked. All results live in the arena. Errors have a position. */
#pragma once

#include "expand/job_scope.h"

/* Tries the keys that would otherwise be evaluated only once a job starts. Call it after graph_build. */
bool expand_check(const struct graph *graph, struct error *error);

/* What a job runs. With no command, `argv` is empty. */
struct command {
    struct strings argv;                   /* for `shell`: bash -e -o pipefail -c SCRIPT */
    const char *script;                    /* or NULL */
    const char *cwd;                       /* absolute and tidy */
    struct value env;                      /* a mapping to text, or to null for a variable to unset */
    struct value files;                    /* a mapping from names inside the job's folder to their content, as text */
    const char *stdin_path;                /* absolute and tidy, or NULL */
    const char *stdout_name, *stderr_name; /* inside the job's folder; /dev/null; or NULL */
    const char *depfile;                   /* absolute and tidy, or NULL */
    const char *revision;                  /* to check out first, or NULL */
    const char *repository;                /* a folder in it, absolute and tidy */
    /* The values, as text, of the `keyed: false` parameters that the command uses. */
    struct strings unkeyed;
};

enum expansion {
    EXPAND_REAL,
    EXPAND_PREVIEW, /* a substitution that fails with ERROR_NOT_YET gives its own text instead */
};

bool expand_command(struct job_scope *scope, enum expansion how, struct arena *arena, struct command *command,
                    struct error *error);

/* The command as it counts in the run key, given the real one: a mapping with `argv`, and where they are not the
 * default `cwd`, `env` (sorted), `files`, `stdin`, `stdout`, `stderr`, `depfile`, `exclusive`, `warmup` and `prepare`.
 * Paths are folded (files/paths.h), so that it is the same after a move to a folder with any name. It does not change
 * with the job's devices, a `keyed: false` parameter, or the inherited part of a PATH that is extended. */
bool expand_command_key(struct job_scope *scope, const struct command *real, struct arena *arena, struct value *key,
                        struct error *error);

struct stamp {
    const char *name;
    struct strings argv;
};

/* What a job depends on and makes. Paths and globs are absolute and tidy. */
struct declared {
    struct strings inputs, ignore, outputs;
    bool has_outputs;
    VEC(struct stamp) stamps;
};

/* With EXPAND_PREVIEW, items that are not known yet are left out. */
bool expand_declared(struct job_scope *scope, enum expansion how, struct arena *arena, struct declared *declared,
                     struct error *error);

struct resource_use {
    uint32_t resource;
    uint32_t amount;
};

struct limits {
    double grace;
    double timeout, stall;         /* seconds; 0 for none */
    VEC(struct resource_use) uses; /* by the resource's number; an amount above what is listed is an error */
};

bool expand_limits(struct job_scope *scope, struct arena *arena, struct limits *limits, struct error *error);

struct publication {
    const char *file; /* a name or glob inside the job's folder */
    const char *as;   /* inside the output folder and relative to it, or NULL for the cell's folder */
};

struct publications {
    VEC_FIELDS(struct publication);
};

bool expand_publish(struct job_scope *scope, struct arena *arena, struct publications *publish, struct error *error);

/* The outside names of the target's rules, as struct reading takes them. Paths are not folded. */
bool expand_read_names(struct job_scope *scope, struct arena *arena, struct value *bindings, struct value *lets,
                       struct error *error);

/* A mapping of sbatch's long options to text, or to true for one without a value. Nulls are left out. */
bool expand_slurm(struct job_scope *scope, struct arena *arena, struct value *options, struct error *error);
/* The time limit among those options, or "". */
const char *expand_slurm_time(struct value options);
/* How many jobs go in one task. */
uint32_t expand_slurm_pack(struct value options);
