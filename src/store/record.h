/* job.json: all that is known of one job's result. It is written last, by rename, so a folder that has one is whole.
 * Its text holds paths folded (files/paths.h). */
#pragma once

#include "files/facts.h"
#include "files/file_stat.h"
#include "store/result.h"
#include "table/table.h"

enum { RECORD_FORMAT = 1 };

struct file_hash {
    const char *name;
    struct hash hash;      /* zero for a file that was looked for and was absent */
    struct file_stat stat; /* zero if it is not known. Stored only for large files, to save hashing them again */
    bool large;
};

struct file_hashes {
    VEC_FIELDS(struct file_hash);
};

struct record {
    struct result result;
    struct hash command_key, run_key, read_key;
    struct hash units;  /* as the rules had them; zero too in records from before units were converted */
    uint64_t pair;      /* shared by the jobs that ran as a pair, or 0 */
    struct value parts; /* what the run key was made from, for explaining a change */
    struct strings argv;

    /* Named relative to the job's folder. */
    struct file_hashes files; /* all that it held when the job ended, logs included; sorted */
    struct strings made;      /* those of them that later jobs depend on */
    struct strings outputs;   /* those that `outputs` chose */
    struct value copies;      /* maps each that `type: file` made to the path that it was copied from */
    struct value links;       /* maps each symbolic link that leads to no file to where it leads */
    bool links_made;          /* later jobs depend on those too */

    /* Named as in files/paths.h. */
    struct file_hashes outside; /* outputs outside the folder */
    struct file_hashes depfile; /* a name that ends in a slash is a folder, hashed as inputs_sum does */
    struct file_hashes read;    /* outside files that reading the result opened */
    struct strings spoiled;     /* inputs that were written while the job ran */
    struct strings own;         /* files that its words name, and that it made itself (worker/own_words.h) */
    struct strings written;     /* those outside files of its result that it wrote (store/written.h) */
    /* Of its large inputs before the job, until a look after it has found them the same. Else zero. */
    struct file_stat unchecked;
    bool depfile_missing;
    struct observation observation;
    /* What the jobs after it know it by, if not by its files: it ran only to put files back, took over a result, or has
     * fewer `outputs` than when it ran. Else zero. */
    struct hash made_as;

    /* Of a checkout. `files` lacks those of its files that the job left unchanged, unless `outputs` names them. */
    struct hash tree;
    bool tree_is_made; /* later jobs depend on it */
    const char *uses;  /* the resources that it held, with their amounts; or NULL */

    /* If the job was ended: by "timeout", "stall", "rule" or "slurm", and the limit or pattern that it went by. */
    const char *ended_by, *ended_limit;
    const char *ended_status, *ended_reason;

    uint32_t attempts;
    const char *cpu, *commit;
    bool dirty;
    const char *accepted; /* when `xbench accept` last took it as current, or NULL */
    bool has_rows;
    struct table rows;
};

/* NULL if the sorted list lacks the name. */
const struct file_hash *file_hashes_find(const struct file_hashes *sorted, const char *name);
void file_hashes_sort(struct file_hashes *list);

/* What a job that depends on this one has in its key. */
struct hash record_made_hash(const struct record *record);
/* A shorter job is cheaper to run again after a power cut than to flush. */
static inline bool record_is_worth_syncing(const struct record *record)
{
    return record->result.seconds > 1;
}

/* A number for result.id or `pair` that nobody has had before. */
uint64_t record_new_id(void);

/* The record as JSON holds it. */
struct value record_to_value(struct arena *arena, const struct record *record);

enum record_state {
    RECORD_WHOLE,
    RECORD_ABSENT,
    RECORD_GARBLED,
    RECORD_REFUSED, /* of a newer format, or it could not be read: the error is set */
};

enum record_state record_from_value(struct arena *arena, struct value value, struct record *record,
                                    struct error *error);
/* These take the job's folder. */
enum record_state record_load(struct arena *arena, const char *dir, struct record *record, struct error *error);
bool record_write(const char *dir, const struct record *record, bool sync, struct error *error);

/* The read key with the units, which is what says whether a result was read as it would be now. */
struct hash record_reading(struct hash read_key, struct hash units);
