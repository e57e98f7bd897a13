/* Whether one stored result is current for a resolved job, and if not, why. */
#pragma once

#include "plan/resolve.h"
#include "store/index_entry.h"

enum cause_kind {
    CAUSE_NONE,
    CAUSE_READ_KEY, /* current, once it is read again */

    CAUSE_NO_RECORD,
    CAUSE_RUN_KEY,
    CAUSE_DEPFILE,
    CAUSE_SPOILED,
    CAUSE_LIMIT,
    CAUSE_READ_FILE,
    CAUSE_UNREADABLE, /* reading it again has failed */
    CAUSE_PAIR,

    /* From here on a rerun was asked for, so the result is never restored. */
    CAUSE_MADE,
    CAUSE_CELL_DELETED,
    CAUSE_FORCED,
    CAUSE_RETRY,
    CAUSE_ALWAYS,
    CAUSE_NO_DEPFILE,
    CAUSE_TRANSIENT,
};

struct cause {
    enum cause_kind kind;
    uint32_t file; /* the one that is to blame, or NO_ID */
};

static inline bool cause_is_stale(struct cause cause)
{
    return cause.kind > CAUSE_READ_KEY;
}

static inline bool cause_asks_for_rerun(struct cause cause)
{
    return cause.kind >= CAUSE_MADE;
}

/* Loads the entry for a folder inside the output folder, from the index or else its record. Its text is the index's. */
bool judge_load(struct plan *plan, const char *folder, struct arena *arena, struct entry *entry, bool *found,
                struct error *error);
/* Puts a record that was just written in the index, and gives its entry. */
void judge_learn(struct plan *plan, const char *folder, const struct record *record, struct arena *arena,
                 struct entry *entry);

/* `folder` is where the entry's files are. Fails only if a file cannot be read. */
bool judge_entry(struct plan *plan, const struct resolved *resolved, const struct entry *entry, const char *folder,
                 struct arena *arena, struct cause *cause, struct error *error);
/* Only the part of that which looks at the entry's files. With `made_only`, only at what the job made. */
bool judge_files(struct plan *plan, const struct strings *ignore, const struct entry *entry, bool made_only,
                 struct arena *arena, struct cause *cause, struct error *error);

/* The hash that a name from a depfile has now; zero if it is absent. */
bool judge_dependency(struct plan *plan, const struct strings *ignore, uint32_t id, struct arena *arena,
                      struct hash *hash, struct error *error);
