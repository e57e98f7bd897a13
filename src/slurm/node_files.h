/* What passes between the submitting host and a cluster's node: a task's file one way, and its events the other. */
#pragma once

#include "worker/spec.h"

/* Devices that the scheduler chooses. Until then the requests name them by stand-ins. */
struct grant {
    const char *resource, *variable;
    struct strings stand_ins;
};

/* A job, or a pair. A task's file is a row of these, and its jobs are numbered through all of them. */
struct node_unit {
    VEC(struct request) requests;
    struct strings cells; /* their own, and those of the jobs that they need */
    struct strings locks;
    VEC(struct grant) grants;
    const char *time_limit; /* as the recipe gives it, or "" */
};

void node_unit_append(struct buf *file, struct node_unit *unit);
/* Reads the next unit, so that a node never has more than one in memory. At the file's end the unit has no request. */
bool node_unit_read(int fd, struct arena *arena, struct node_unit *unit, struct error *error);

enum node_event_kind {
    NODE_BEGAN,   /* the task, again after a requeue; the text is its array's id */
    NODE_WAITS,   /* the job, for what the text says */
    NODE_STARTED, /* the job */
    NODE_ENDED,   /* the job, for good; a pair's jobs end together */
    NODE_STOPPED, /* the task, and will start no more of its jobs */
};

struct node_event {
    uint32_t kind, job;
    double moment;      /* since 1970, by the node's clock */
    struct reply reply; /* without a record. All but NODE_ENDED have only its text */
};

/* Appends an entry as in store/journal.h. */
void node_event_append(struct buf *events, struct node_event *event);
/* Takes the event at *offset in a file's content, and moves past it. False if there is no whole one. Its text points
 * into the content. */
bool node_event_next(const struct buf *events, size_t *offset, struct node_event *event);
