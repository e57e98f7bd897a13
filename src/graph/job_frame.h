/* The part of a job's scope that only graph/ sees. */
#pragma once

#include "expand/job_scope.h"
#include "recipe/resolve.h"

struct job_frame {
    struct job_scope job;
    const struct target *target;
    const struct cell *cell;
    size_t dir_len;
    struct resolver resolver;
};

static inline struct job_frame *job_frame(struct job_scope *scope)
{
    return (struct job_frame *)scope;
}

static inline const struct formula *job_key(struct job_scope *scope, enum target_key key)
{
    return job_frame(scope)->target->keys->of[key];
}

/* A job's name after `folder` and a slash, or alone if `folder` is empty. */
char *job_path(const struct graph *graph, uint32_t job, const char *folder, struct arena *arena);
/* What $gpu gives before a device is chosen. */
const char *device_stand_in(const char *resource, struct arena *arena);

/* What names mean for a resource's keys. It must stay where it is. */
struct device_scope {
    struct scope scope;
    struct resolver resolver;
    const char *device; /* NULL for the stand-in */
};

void device_scope_init(struct device_scope *scope, const struct recipe *recipe, const char *device,
                       struct arena *arena);

/* After the failure of something with this reach: whether it is ERROR_NOT_YET, which is_early may make it. */
bool job_must_wait(struct job_scope *scope, struct reach reach, struct error *error);
/* Adds to an error's message the cell that it arose in. Returns false. */
bool job_blame(struct job_scope *scope, struct error *error);
