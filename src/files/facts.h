/* What was observed of a job, as facts about files: how each was when the job used it, and which the job wrote. Most
 * facts are the same for all jobs of a target, so they are kept in sets, each stored once under its hash. */
#pragma once

#include "base/codec.h"
#include "base/error.h"
#include "files/paths.h"

#define FACT_SETS_FOLDER STORE_FOLDER "/observed"
#define FACT_LEFT "left"
/* Words that the subject of a write may hold instead. */
#define FACT_CREATED "new"    /* the job found no such file */
#define FACT_READ_BACK "read" /* it went on to read or run what it wrote */
#define FACT_EDITED "edit"    /* a source or configuration that it changed before it used it */
#define FACT_APPENDED "log"   /* it only added to the file */
#define FACT_IN_PLACE "mod"   /* it changed the file that it found */
#define FACT_TEMPORARY "tmp"  /* nobody is seen to read the file, so it can only get a warning */
/* The subject of a listing that is as for "/", but leads only to a warning. */
#define FACT_DOUBTED_FOLDERS "/?"
/* In the subject of a FACT_BUILT, after its sort: an object beside the newest. */
#define FACT_SAMPLE "sample"

/* Of the sources that a compiler is given, for path_has_extension. */
#define COMPILED_EXTENSIONS ".c.cc.cpp.cxx.cu.hip.f.f90.F.F90.s.S.rs.go.zig."

/* The numbers are stored. A list of names is sorted, and has a slash after each. */
enum fact_kind {
    FACT_CONTENT,   /* `hash`; zero if the file was absent */
    FACT_SIZE_TIME, /* `hash` is of its size and time of modification */
    FACT_LINK,      /* `value` names what it led to */
    FACT_LISTING,   /* `value` lists the folder's files with the extension `subject`; "/": its folders; "*": all */
    FACT_IMPORTS,   /* `value` lists what Python could import from the folder under the list of names `subject` */
    /* A search for `subject` ended in the folder `value`, or for "" nowhere. `name` is the file that the job used. */
    FACT_PATH,
    FACT_LIBRARY_PATH,
    FACT_PYTHON_PATH, /* `hash` is zero unless that is a package without __init__.py */
    FACT_SPOILED,     /* something else wrote it while the job ran */
    FACT_IGNORED,     /* the job used it, and perhaps more, where `ignore` kept that from being recorded */

    /* From here on they are no inputs. */
    /* Made whole, with `hash`. `value` has the hashes, each with a space after it, of earlier files that this one
     * stands for. `subject` is FACT_LEFT if an earlier run of the job wrote it. */
    FACT_WROTE,
    FACT_CHANGED,   /* in any other way: appended to, updated in place, removed */
    FACT_VARIABLES, /* `value` has a line NAME=TEXT for each inherited variable that is known to move timings */
    /* In a client's set of what a service read: the service's target, and in `hash` its command key. */
    FACT_SERVICE,
    /* An object or program that make looked at, with `hash` as for FACT_SIZE_TIME. `value` has a line NAME=HASH for
     * each variable of the build. `subject` is a word for their sort, then FACT_LEFT if the job did not write it. */
    FACT_BUILT,
    FACT_KINDS
};

struct fact {
    uint32_t kind;
    const char *name;            /* as in files/paths.h */
    const char *subject, *value; /* never NULL */
    struct hash hash;
};

struct facts {
    VEC_FIELDS(struct fact);
};

struct fact_lists {
    VEC_FIELDS(struct facts);
};

/* A record's share. */
struct observation {
    VEC(struct hash) sets;
    struct facts facts; /* the few that are in no set */
    /* Stands for all that the job read, in the key of a job that needs it. Zero for one that was not observed. */
    struct hash basis;
    const char *escaped; /* a program that went unseen; "" if the job used too many paths; else NULL */
    double began, ended; /* of a job that wrote files: from before its start until they were hashed. Else zero */
};

static inline struct fact fact_of(enum fact_kind kind, const char *name)
{
    return (struct fact){.kind = kind, .name = name, .subject = "", .value = ""};
}

static inline bool fact_is_input(const struct fact *fact)
{
    return fact->kind < FACT_WROTE;
}

/* Whether it is about the bytes of a file that was there. */
static inline bool fact_is_of_content(const struct fact *fact)
{
    return (fact->kind == FACT_CONTENT || fact->kind == FACT_SIZE_TIME) && !hash_is_zero(fact->hash);
}

static inline bool fact_is_write(const struct fact *fact)
{
    return fact->kind == FACT_WROTE || fact->kind == FACT_CHANGED;
}

static inline bool fact_is_search(const struct fact *fact)
{
    return fact->kind >= FACT_PATH && fact->kind <= FACT_PYTHON_PATH;
}

/* Whether it is about something outside the root and the output folder, which another host has its own of. */
static inline bool fact_is_of_host(const struct fact *fact)
{
    return fact_is_input(fact) && (fact->name[0] == '/' || fact_is_search(fact));
}

/* The FACT_SERVICE of a set, or NULL if it is the job's own. */
static inline const struct fact *facts_service(const struct facts *set)
{
    return set->len && set->items[set->len - 1].kind == FACT_SERVICE ? &set->items[set->len - 1] : NULL;
}

/* By kind, name and subject, for qsort. */
int fact_compare(const void *first, const void *second);
/* Sorts, and keeps one of those that have the same kind, name and subject. */
void facts_sort_unique(struct facts *facts);
uint64_t fact_digest(const struct fact *fact, struct buf *scratch);

void facts_codec(struct codec *codec, struct facts *facts);
/* Without the basis. */
void observation_codec(struct codec *codec, struct observation *observation);
/* As JSON holds it: null if it is empty. */
struct value observation_to_value(struct arena *arena, const struct observation *observation);
bool observation_from_value(struct arena *arena, struct value value, struct observation *observation);

/* Several processes may save the same set at once. */
bool fact_set_save(const char *output, const struct facts *facts, struct hash *set, struct error *error);
/* Appends the set's facts. False if its file is missing or damaged. */
bool fact_set_load(const char *output, struct hash set, struct arena *arena, struct facts *facts);
const char *fact_set_path(const char *output, struct hash set, struct arena *arena);
/* Appends the job's own facts, and for each of its services a list to `services`, which may be NULL. False if a set is
 * missing or damaged. */
bool observation_load(const char *output, const struct observation *observation, struct arena *arena,
                      struct facts *facts, struct fact_lists *services);
