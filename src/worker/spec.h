/* What a worker is asked, and what it answers. A request is complete in itself: the worker never sees the recipe. */
#pragma once

#include "extract/rules.h"
#include "files/trees.h"
#include "store/record.h"
#include "store/run_key.h"

/* A file as it was when the job's key was taken. */
struct watched {
    const char *name; /* as in files/paths.h */
    bool counts;      /* false: a word could name it, but it was absent or empty */
    bool settled;
    struct file_stat stat;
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

/* What a record's ended_by holds for a client whose service died, and for a service that ended before it was ready. */
#define ENDED_BY_SERVICE "service"
#define ENDED_BY_EXIT "exit"

/* A service that a job needs, directly or through another. */
struct service_use {
    uint32_t job;
    const char *name, *address; /* as in worker/service_link.h */
    struct strings logs;
    const char *log_name;  /* of their copy in the client's folder */
    struct value failures; /* its rules */
};

struct service_spec {
    const char *address; /* NULL if the job is no service */
    uint32_t port;       /* if the recipe fixes it */
    bool names_port;     /* as one of its values */
    const char *match;   /* or NULL */
    struct strings ready, setup, reset, stop;
    const char *ready_text; /* stands for `match` and `ready` in the record of one that never got ready */
};

enum observing_mode {
    OBSERVE_NOTHING,
    OBSERVE_RUN,
    OBSERVE_WARMUP,    /* and leave the timed run untouched */
    OBSERVE_AS_WARMUP, /* nothing: the paths are those of `warmup` */
};

struct observing_spec {
    uint32_t mode;
    struct file_hashes words;  /* the first of the watched files, which the command names, as a key has them */
    struct part_sums sums;     /* of the run key */
    struct strings unseen;     /* the files that xbench's own output goes to */
    struct observation warmup; /* of another repetition */
    bool prepares;             /* later jobs may read what it leaves in /tmp */

    /* Of the job's last run. */
    struct facts earlier_writes; /* with a zero hash where another job wrote the file at the same time */
    struct strings earlier_own;  /* as record.own */
    bool puts_back;              /* it runs only to write those again */
    struct hash made_as;         /* for the record, in that case */
    bool keeps_basis;            /* nothing that it read has changed */
    struct hash basis;
};

struct spec_checkout {
    const char *repository;  /* a folder in it, or the top of the working tree; NULL for no checkout */
    const char *object;      /* git's name for the tree; NULL for the working tree */
    struct tree_files files; /* of the working tree */
    struct hash hash;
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
    bool wants_port;
    VEC(struct service_use) services;
    struct service_spec serve;
    struct spec_checkout checkout;

    /* What must not change meanwhile. */
    VEC(struct watched) watched;
    struct strings patterns;    /* the folders and globs among its inputs */
    struct file_stat unchecked; /* for the record: large inputs are in neither of those lists */
    struct strings ignore;      /* all that never counts as an input: also its folder and its outputs */
    struct observing_spec observing;

    /* How to read the result. */
    struct value read_source, bindings, lets;
    struct strings outputs;
    bool has_outputs;
    bool reads_other_jobs; /* its reading names targets, whose folders are current by then */
    struct value same_as;  /* maps the name of each job to compare with to its outputs' names and hashes */

    /* Policy. */
    double timeout, stall, grace;
    struct commands prepare, recover;

    /* For the record. */
    struct hash command_key, run_key, read_key;
    uint64_t pair;
    struct value parts;
    const char *uses, *device, *commit;
    bool dirty;
};

enum request_kind {
    REQUEST_RUN,    /* in a folder that does not exist yet; then asks the guards that say `after` */
    REQUEST_REREAD, /* the folder has a record */
    REQUEST_GUARDS,
    REQUEST_STAMP,
    /* As REQUEST_RUN, but answered once the service is ready or has failed. One that is ready goes on until the work is
     * cancelled, or else until a REPLY_DIED or REPLY_UNSERVED. A REPLY_DONE follows when no process of it is left. Then
     * the worker exits. */
    REQUEST_SERVE,
    REQUEST_DETACH, /* the worker goes on in an orphan of its own, without an answer */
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
    REPLY_BROKEN,   /* xbench's own files could not be read or written */
    REPLY_UNSERVED, /* a service is down, and may be started again */
    REPLY_DIED,
};

struct reply {
    uint32_t kind;
    const char *text;     /* why, on one printable line; for a stamp, the start of its output */
    uint32_t guard;       /* the one that said busy or failed */
    const char *warning;  /* or NULL */
    bool recovery_failed; /* the warning says so, and the device may be in any state */
    struct hash stamp;
    const struct record *record; /* or NULL; without rows and key parts, and with the stats of all its files */
};

/* Unpacking fails for a request that a later version of xbench packed. */
void request_codec(struct codec *codec, struct request *request);
void reply_codec(struct codec *codec, struct reply *reply);

/* Replaces a stand-in for a device or a port, wherever the job's commands have it. Changes only the struct itself. */
void spec_replace(struct spec *spec, const char *stand_in, const char *real, struct arena *arena);
const char *spec_replace_in(const char *text, const char *stand_in, const char *real, struct arena *arena);
/* Also in the commands of its resources, and in place. */
void request_replace(struct request *request, const char *stand_in, const char *real, struct arena *arena);
/* 0 unless the value is a port. */
uint32_t spec_port_number(struct value value);

/* What a record's ended_limit holds for a time limit. `ready_text` is a service's, or NULL. */
const char *spec_limit_text(struct arena *arena, double seconds, const char *ready_text);
/* The same for the kill rule of this name; for NULL, for all kill rules. */
const char *spec_kill_text(struct arena *arena, const struct rules *rules, const char *name);
/* The job's output: run.log, and the files that it is redirected to. */
struct strings spec_logs(struct arena *arena, const char *dir, const char *stdout_name, const char *stderr_name);
/* Whether the file counts among the watched ones from `first` on. They start with those that the command names. */
bool spec_watches(const struct spec *spec, size_t first, const char *name);
