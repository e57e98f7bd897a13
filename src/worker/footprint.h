/* The paths that a job used, each once and under one spelling, and what each came to. */
#pragma once

#include "worker/access_reader.h"
#include "worker/hash_memo.h"
#include "worker/job_folder.h"
#include "worker/zones.h"

enum use {
    USE_NONE,
    USE_INPUT,   /* a regular file that counts */
    USE_OWN,     /* the job made or changed it */
    USE_IGNORED, /* it would count but for `ignore` */
};

struct footprint_path {
    const char *path; /* tidy, without "..", and spelled from the root or the output folder if it is below one */
    uint32_t kinds;
    struct path_state first;
    enum zone zone;
    enum use use;
    bool named; /* an input that the command names */
};

struct footprint {
    const struct job_folder *folder;
    struct arena *arena;
    struct files *files;
    struct hash_memo *memo;
    struct search_paths searches;
    int64_t start; /* the file system's time before the first of the job's processes */
    bool partly;
    const char *real_output;

    struct zones zones;
    struct map numbers;
    VEC(struct footprint_path) paths;
    struct map parents; /* of the paths with ".." in them, as far as the last */
    struct strings real_parents;

    struct facts facts;
    struct strings own_words; /* as in worker/own_words.h */
};

/* Fills `zones`, `numbers` and `paths`, which last as long as the arena. The fields before them must be set. */
void footprint_start(struct footprint *footprint, const struct accesses *accesses, char *const *environment);
/* Adds what the path leads to, if it has a link in it, with these kinds. Pointers into `paths` may then be stale. */
void footprint_add_destination(struct footprint *footprint, const char *path, uint32_t kinds);
/* The tidy path without "..", as the others are. */
const char *footprint_without_parents(struct footprint *footprint, const char *path);
/* The path without links, spelled as the others are; NULL if it leads nowhere. */
const char *footprint_real(struct footprint *footprint, const char *path);

/* NULL if the job did not use the path, of which only `len` bytes count. */
struct footprint_path *footprint_find(const struct footprint *footprint, const char *path, size_t len);
/* The same for the folder that a path is in. */
struct footprint_path *footprint_parent(const struct footprint *footprint, const char *path);
/* Whether the job listed the folder for another purpose than Python's import. */
bool footprint_was_listed(const struct footprint_path *folder);
/* By its extension. */
bool footprint_is_source(const char *path);
struct fact footprint_fact(const struct footprint *footprint, enum fact_kind kind, const char *path);

/* These add to `facts`, and must be called in this order. The first sets each path's `use`. */
void file_facts_add(struct footprint *footprint);
void listing_facts_add(struct footprint *footprint);
void search_facts_add(struct footprint *footprint);
void build_facts_add(struct footprint *footprint, const struct accesses *accesses);
