/* The sets of facts that a plan has met, each read once, and checked once for all the jobs that share it. */
#pragma once

#include "files/fact_check.h"
#include "plan/writers.h"

/* A fact that needs a closer look for each job. */
struct suspect {
    const struct fact *fact;
    uint32_t file;
    bool fails; /* on account of this file; otherwise it holds, but some job writes the file */
};

struct suspects {
    VEC_FIELDS(struct suspect);
};

struct fact_set {
    struct hash hash;
    bool lost; /* its file is missing or damaged */
    struct facts facts;
    struct strings
        moved_variables; /* a NAME=TEXT as it was, for each that has another value now; NAME if it was unset */

    /* The rest is fact_sets.c's. */
    struct suspects of_files, of_searches;
    uint32_t epochs[2], search_epochs[2], writers_version;
    struct search_paths searches;
    bool in_output; /* some fact is about the output folder */
};

/* It lives as long as the arena. */
struct fact_sets *fact_sets_new(struct arena *arena, struct files *files, const struct writers *writers);

struct fact_set *fact_sets_get(struct fact_sets *sets, struct hash hash);
/* Brings the set's suspects up to date. With `lenient`, a check that found no fault earlier will do. */
void fact_sets_check(struct fact_sets *sets, struct fact_set *set, const struct search_paths *searches, bool lenient);
/* Appends the suspects among facts that are in no set. */
void fact_sets_check_loose(struct fact_sets *sets, const struct facts *facts, const struct search_paths *searches,
                           struct arena *arena, struct suspects *suspects);
