/* As much of a record as deciding about it takes, with its files as ids: what the index keeps for a job. */
#pragma once

#include "files/files.h"
#include "store/record.h"

enum file_role {
    ROLE_MADE,    /* in the job's folder */
    ROLE_RECORD,  /* job.json, where the files that it made cannot vouch for the entry */
    ROLE_OUTSIDE, /* an output elsewhere */
    ROLE_DEPFILE,
    ROLE_READ,    /* listed for a target without a command only */
    ROLE_WRITTEN, /* as in store/written.h */
    ROLE_SPOILED,
    ROLE_TREE, /* the folder of a checkout that later jobs depend on */
    ROLE_OWN,  /* as in worker/own_words.h */
};

struct index_file {
    uint32_t id;
    uint32_t role;
    struct hash hash;
    /* For ROLE_MADE and ROLE_RECORD. While these stats hold, the folder is the one that the entry describes. */
    struct file_stat stat;
};

struct index_entry {
    struct hash run_key, read_key, made;
    uint64_t pair;
    struct result result; /* with paths folded */
    struct file_stat unchecked;
    bool depfile_missing;
    const char *ended_by, *ended_limit;
    struct observation observation; /* without its basis */
    VEC(struct index_file) files;
};

/* `folder` holds the record, and is relative to the output folder. The entry shares text with the record. The table
 * learns the hashes whose stats the record has. */
void index_entry_from_record(struct files *files, struct arena *arena, const char *folder, const struct record *record,
                             struct index_entry *entry);

/* Sets the entry's stats to what the table sees now. */
void index_entry_take_stats(struct files *files, struct index_entry *entry);
bool index_entry_stats_hold(struct files *files, const struct index_entry *entry);

void index_entry_codec(struct codec *codec, struct index_entry *entry);
