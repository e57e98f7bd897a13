/* Which jobs wrote which files outside their folders, by their records, and what such a file therefore is to a job that
 * reads it. */
#pragma once

#include "graph/graph.h"
#include "plan/outcome.h"
#include "store/index_entry.h"
#include "store/notes.h"

struct write {
    uint32_t job, file;
    uint32_t previous; /* the file's write that was entered before this one, or NO_ID */
    bool whole;        /* a FACT_WROTE */
    bool left;         /* by an earlier run of the job */
    bool created;      /* the job found no such file */
    bool read_back;    /* the job went on to read or run it */
    bool updated;      /* appended to or changed in place, so running the job again does not make it anew */
    bool temporary;    /* as FACT_TEMPORARY */
    bool replaced;     /* the job has another record by now */
    struct hash hash;
    const char *earlier; /* as the fact's value */
};

enum file_role_for_reader {
    READ_FROM_DISK, /* an input like any other */
    READ_AS_MADE,   /* it counts as one job that the reader needs wrote it */
    READ_SCRATCH,   /* it does not count */
};

/* It lives as long as the arena. */
struct writers *writers_new(struct arena *arena, const struct graph *graph, struct files *files, struct notes *notes);

/* Whether this is the job's record in the table, or neither has any write. */
bool writers_know(const struct writers *writers, uint32_t job, const struct index_entry *entry);
/* Replaces the job's writes with those among `facts`, and notes each that clashes with another job's. */
void writers_enter(struct writers *writers, uint32_t job, const struct index_entry *entry, const struct facts *facts);
/* Changes whenever a file gains its first writer. Zero while there is none. */
uint32_t writers_version(const struct writers *writers);
/* Whether this table has found a clash. */
bool writers_clashed(const struct writers *writers);

bool writers_have(const struct writers *writers, uint32_t file);
/* Sets *write for READ_AS_MADE, which depends only on the jobs that the reader needs. Writes last until the next entry.
 */
enum file_role_for_reader writers_role(struct writers *writers, uint32_t reader, uint32_t file,
                                       const struct write **write);
bool writers_wrote(const struct writers *writers, uint32_t job, uint32_t file);
/* The reader's own version of the file, if the writer no longer writes it; else NULL. So configure leaves a dependency
 * file to make. */
const struct write *writers_taken_over(const struct writers *writers, const struct write *write, uint32_t reader);
/* Whether no other job has left a version of the file. `whole_only` passes over those that changed or removed it. */
bool writers_is_sole(const struct writers *writers, const struct write *write, bool whole_only);
/* One of the file's writes, if all made it whole and it is now as none of them made it; else NULL. */
const struct write *writers_lost(const struct writers *writers, uint32_t file);
/* The file's only write, if that made it where there was none, as a script does with data that it generates once; else
 * NULL. */
const struct write *writers_creation(const struct writers *writers, uint32_t file);
/* The jobs with writes that the reader needs, directly or through others. The list lasts until the next call. */
struct ids writers_needed(struct writers *writers, uint32_t reader);
/* Whether the reader needs one job of a target that has writes, though that job may have none. */
bool writers_may_displace(struct writers *writers, uint32_t reader);
/* Whether the file has a write by another job of the same target as one that the reader needs. */
bool writers_have_rival(struct writers *writers, uint32_t reader, uint32_t file);
/* The job that the reader needs, if another of its target has made the file anew since that job ran; else NO_ID.
 * Without `outcomes`, at any time. */
uint32_t writers_displaced(struct writers *writers, uint32_t reader, uint32_t file, const struct outcome *outcomes);
/* Sets *count, and returns the job's writes. */
const struct write *writers_of_job(const struct writers *writers, uint32_t job, size_t *count);

/* For a note about a file and a job's run. The start tells that run from all others, through `accept` and moves. */
uint64_t writers_note_key(const struct writers *writers, uint32_t file, double began);
/* Whether a job with other inputs wrote the file at the same time, so that its hash may be that one's. */
bool write_clashed(const struct writers *writers, const struct write *write);
/* The same for the run that started then, which need not be in the table. */
bool writers_clashed_on(const struct writers *writers, uint32_t file, double began);
/* The hash that stands for the file in keys: that of the first of the files that it stands for. */
struct hash write_key_hash(const struct write *write);
bool write_stands_for(const struct write *write, struct hash hash);
