/* What names mean for one job. */
#pragma once

#include "files/paths.h"
#include "graph/graph.h"

struct job_scope {
    struct scope scope;
    const struct graph *graph;
    uint32_t job;
    const char *name;   /* graph_job_name */
    struct paths paths; /* with the job's own folder */

    /* For expand/ alone. */
    const struct target *target;
    const struct cell *cell;
    struct resolver *resolver;

    /* The caller sets these before the first lookup. */
    /* Gives T.dir, T.log, T.rows or T.VALUE (use->field) for the need with this number. Without it, they are
     * ERROR_NOT_YET. */
    bool (*of_need)(struct job_scope *scope, size_t need, const struct name_use *use, struct arena *arena,
                    struct value *out, struct error *error);
    void *context;
    /* The jobs that it needs may not have run. Then a failure of a formula that reads files, which those jobs may yet
     * make, is ERROR_NOT_YET. Without `of_need` it is always so. */
    bool is_early;
    /* For each resource, the devices that the job got, or NULL. Without them $gpu stands for itself, as "$gpu", and so
     * do ports; with them a port is its stand-in (worker/port.h). */
    const char *const *devices;
};

/* The scope lives in the arena, and so does what it remembers. It is cheap: one is made for every job of every run. */
struct job_scope *job_scope_new(struct arena *arena, const struct graph *graph, uint32_t job);
