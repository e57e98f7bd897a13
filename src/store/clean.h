/* Removes what xbench made in an output folder, and nothing else. Never follows a symbolic link. The store is opened
 * with STORE_CHANGE, or for a dry run with STORE_READ. */
#pragma once

#include "store/store.h"

/* A job's folder that was found: CELL/TARGET, CELL/TARGET.2 or TARGET. */
enum clean_choice { CLEAN_NOTHING, CLEAN_EARLIER_RESULTS, CLEAN_LAST_RESULT, CLEAN_JOB /* both */ };

struct cleaning {
    bool dry_run;
    /* Says what to remove of a job, by its name. A job goes with its earlier results and what it published, and a cell
     * with its last job; a cell that has no job is asked about as "CELL/". NULL removes everything: also the reports,
     * and then the output folder if nothing is left. */
    enum clean_choice (*choose)(void *context, const char *job);
    /* Optional: told each thing that is removed, as it would be typed in the root. */
    void (*removing)(void *context, const char *path);
    void *context;
    bool add_up_work; /* it costs reading every record */
    bool prunes_sets; /* of observed facts that no record is left for; so does this */

    /* These are added to. */
    size_t jobs;
    uint64_t bytes;
    double work_seconds; /* that the jobs had run for */
};

/* The store cannot be used after everything is cleaned. */
bool clean_store(struct store *store, struct cleaning *cleaning, struct error *error);

/* For a bare `xbench clean`, which has no recipe: opens an output folder from the root's list. Sets *store to NULL if
 * the folder is gone, or belongs to another root. */
bool clean_open(struct arena *arena, const char *root, const char *output, bool dry_run, struct store **store,
                struct error *error);
