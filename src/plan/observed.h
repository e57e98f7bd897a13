/* Whether what was observed of a job still holds. */
#pragma once

#include "plan/fact_sets.h"
#include "plan/private.h"

struct observed {
    struct writers *writers;
    struct fact_sets *sets;
    const char *host;
    bool all_entered;       /* the writes and reads of every job's record */
    struct map reads;       /* a target and a file or set that one of its records has as an input */
    struct map updates;     /* the same for a file that it changed in place */
    uint32_t builds_ended;  /* in this run: jobs that others need, with writes */
    struct map in_place;    /* a build, and that count when its files were found as it made them */
    struct map noticed;     /* what there has been a notice about */
    struct strings notices; /* that nobody has taken yet */
    bool needs_recheck;     /* a settled job has run again */
};

/* One record, while it is judged. */
struct judging {
    struct plan *plan;
    const struct resolved *resolved;
    const struct resolved *reader; /* of the files: the job, or one of its services */
    const struct index_entry *entry;
    struct arena *arena;
    bool is_new;
};

/* It lives as long as the plan. */
struct observed *observed_new(struct plan *plan);

/* Says that this is the job's record now. `is_new`: it has just been written. */
void observed_enter(const struct plan *plan, uint32_t job, const struct index_entry *entry, bool is_new);
/* Enters the record of every job, once. Until then it is known only which files the needed jobs wrote. */
void observed_enter_all(const struct plan *plan);
/* Whether a record of the job's target has the file as an input. Call observed_enter_all first. */
bool observed_is_read(const struct plan *plan, uint32_t job, uint32_t file);
/* The same for a file that it changed in place. */
bool observed_is_updated(const struct plan *plan, uint32_t job, uint32_t file);

/* Adds a key that is made of a target and these bytes. Returns whether it is new. */
bool observed_add_key(const struct plan *plan, struct map *map, uint32_t target, const void *what, size_t len);
/* Whether one of the recipe's reports writes the file. */
bool observed_is_report(const struct plan *plan, uint32_t file);
/* What is wrong with a reader that had this hash for a file that counts as made, if anything. */
enum cause_kind observed_cause_as_made(const struct writers *writers, const struct write *write, struct hash hash);
/* Call it before observed_judge for a new record that replaces one with this observation. */
void observed_compare(struct plan *plan, const struct observation *before, const struct index_entry *entry,
                      struct arena *arena);
/* Sets *cause if a fact does not hold. With `is_new`, the worker has just checked the files. */
void observed_judge(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry, bool is_new,
                    struct arena *arena, struct cause *cause);
/* The observation's facts as they would be if the job had run now. False if a set is lost. */
bool observed_renew(struct plan *plan, const struct resolved *resolved, const struct observation *observation,
                    struct arena *arena, struct fact_lists *lists);
/* Appends the ids of the files that the entry read. */
void observed_list(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                   struct arena *arena, struct ids *files);
