/* The jobs that a recipe left behind when it changed shape, so that new jobs can take their results over.
 *
 * A target's shape is all that decides its jobs' names but the values of the axes. The output folder notes each
 * target's, and when one changes or goes, lists that target's jobs before any job of the new shape can run. All three
 * files are hints: without them a job runs again, and a result is taken only after its record has been checked. */
#pragma once

#include "store/record.h"
#include "store/store.h"

struct target_shape {
    const char *target;
    struct hash shape;
};

struct shapes {
    VEC_FIELDS(struct target_shape);
    bool ever_changed;
};

struct former_job {
    const char *name;
    struct hash shape; /* that its target had; zero if that is not known */
    struct hash key;   /* the same for all the jobs that might take its result */
    uint64_t id;       /* of its result */
};

struct former_jobs {
    VEC_FIELDS(struct former_job);
};

/* False for a folder that has none noted. */
bool former_load_shapes(const struct store *store, struct arena *arena, struct shapes *shapes);
struct former_jobs former_load_jobs(const struct store *store, struct arena *arena);
/* The list goes first, so that after a crash the change is found again. */
bool former_save(const struct store *store, const struct shapes *shapes, const struct former_jobs *jobs,
                 struct error *error);

/* The jobs that have had their turn since the last change. One of them that has no result has had it deleted. */
struct strings former_load_served(const struct store *store, struct arena *arena);
bool former_note_served(const struct store *store, const char *job, struct error *error);

/* Appends what may be the name of a job in the output folder: each folder in it, and each folder in those. */
bool former_list_folders(const struct store *store, struct arena *arena, struct strings *names, struct error *error);

/* Gives a job the result of another, with its earlier ones, and then the record that says so; the two may be one job.
 * After a crash the result is whole, under one of the two names, with the old record or the new. */
bool former_hand_over(struct store *store, const char *from, const char *to, const struct record *record,
                      struct error *error);
/* Removes a cell's folder if its result.json is all that is left. */
void former_remove_cell(const struct store *store, const char *cell);
