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

/* Says that the file does not count for the job, since others change it. */
void observed_notice_scratch(struct plan *plan, uint32_t job, uint32_t file);
/* For a file that several jobs changed: warns if it is a symbolic link, which nothing can put back. */
void observed_notice_shared_link(struct plan *plan, const struct write *write);
/* Warns that the reader may get another job's version of the file. `how` follows its target's name. */
void observed_notice_other_build(struct plan *plan, uint32_t reader, const struct write *write, const char *how);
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
