/* What a worker is asked, and what it answers. A request is complete in itself: the worker never sees the recipe. */
#pragma once

#include "job/read_plan.h"
#include "store/record.h"

/* A file as it was when the job's key was taken. */
struct watched {
    const char *name; /* as in store/places.h */
    bool counts;      /* false: a word could name it, but it was absent or empty */
    bool settled;
    struct mark mark;
    struct hash hash;
};

/* A command that asks whether someone else is using a resource. */
struct guard {
    const char *resource; /* with its device, for messages */
    struct strings argv;
    const char *busy, *message; /* may be NULL */
    bool after;
    double wait; /* how long it may say busy */
};

/* How often a job runs again because a guard said busy after it. */
enum { GUARD_MOST_RERUNS = 3 };

struct guards {
    VEC_FIELDS(struct guard);
};

struct commands {
    VEC_FIELDS(struct strings);
};

/* Paths are absolute. */
struct spec {
    const char *output, *name, *cell, *target;

    /* What to run. With no words in `argv`, the job only reads. */
    const char *program;
    struct strings argv;
    const char *cwd;
    struct value env, files;
    const char *stdin_path, *stdout_name, *stderr_name, *depfile;
    uint32_t warmup;

    /* What must not change meanwhile. */
    VEC(struct watched) watched;
    struct strings patterns; /* the folders and globs among its inputs */
    struct strings ignore;   /* all that never counts as an input: also its folder and its outputs */

    /* How to read the result. */
    struct value read_source, bindings, lets;
    struct strings outputs;
    bool has_outputs;
    bool reads_other_jobs; /* its reading names targets, whose folders are current by then */
    struct value same_as;  /* maps the name of each job to compare with to its outputs' names and hashes */

    /* Policy. */
    double timeout, stall;
    struct commands prepare, recover;

    /* For the record. */
    struct hash command_key, run_key, read_key;
    uint64_t pair;
    struct value parts;
    const char *device, *commit;
    bool dirty;
};

enum request_kind {
    REQUEST_RUN,    /* in a folder that does not exist yet; then asks the guards that say `after` */
    REQUEST_REREAD, /* the folder has a record */
    REQUEST_GUARDS,
    REQUEST_STAMP,
};

struct request {
    uint32_t kind;
    const char *root;
    struct spec spec;
    struct guards guards;
    struct strings stamp;
};

enum reply_kind {
    REPLY_DONE,       /* the job has a record; the guards say free; the stamp has its output */
    REPLY_BLOCKED,    /* the command could not start, or a stamp failed */
    REPLY_UNFINISHED, /* a signal ended the job, which is no result */
    REPLY_STALE,      /* reading again needs a file that has changed */
    REPLY_BUSY,       /* a guard said so */
    REPLY_GUARD_FAILED,
    REPLY_BROKEN, /* xbench's own files could not be read or written */
};

struct reply {
    uint32_t kind;
    const char *text;     /* why, on one printable line; for a stamp, the start of its output */
    uint32_t guard;       /* the one that said busy or failed */
    const char *warning;  /* or NULL */
    bool recovery_failed; /* the warning says so, and the device may be in any state */
    struct hash stamp;
    struct value record; /* without rows and key parts, and with the marks of all its files */
};

/* Unpacking fails for a request that another version of xbench packed. */
void request_codec(struct codec *codec, struct request *request);
void reply_codec(struct codec *codec, struct reply *reply);

/* What a record's ended_limit holds for a time limit. */
const char *spec_limit_text(struct arena *arena, double seconds);
/* The same for the kill rule of this name; for NULL, for all kill rules. */
const char *spec_kill_text(struct arena *arena, const struct read_plan *plan, const char *name);
/* The job's output: run.log, and the files that it is redirected to. */
struct strings spec_logs(struct arena *arena, const char *dir, const char *stdout_name, const char *stderr_name);
