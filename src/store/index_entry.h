/* As much of a record as deciding about it takes, with its files as ids: what the index keeps for a job. */
#pragma once

#include "files/files.h"
#include "store/record.h"

enum file_role {
    ROLE_MADE,    /* in the job's folder */
    ROLE_RECORD,  /* job.json, where the files that it made cannot vouch for the entry */
    ROLE_OUTSIDE, /* an output elsewhere */
    ROLE_DEPFILE,
    ROLE_READ, /* listed for a target without a command only */
    ROLE_SPOILED,
};

struct entry_file {
    uint32_t id;
    uint32_t role;
    struct hash hash;
    /* For ROLE_MADE and ROLE_RECORD. While these marks hold, the folder is the one that the entry describes. */
    struct mark mark;
};

struct entry {
    struct hash run_key, read_key, made;
    uint64_t pair;
    struct result result; /* with paths folded */
    bool depfile_missing;
    const char *ended_by, *ended_limit;
    VEC(struct entry_file) files;
};

/* `folder` holds the record, and is relative to the output folder. The entry shares text with the record. The table
 * learns the hashes whose marks the record has. */
void entry_from_record(struct files *files, struct arena *arena, const char *folder, const struct record *record,
                       struct entry *entry);

/* Sets the entry's marks to what the table sees now. */
void entry_take_marks(struct files *files, struct entry *entry);
bool entry_marks_hold(struct files *files, const struct entry *entry);

void entry_codec(struct codec *codec, struct entry *entry);
