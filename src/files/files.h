/* Every file that a decision looks at, by its name (files/paths.h), so that each costs one stat, and one reading only
 * if it has changed. A look is remembered until files_expire. */
#pragma once

#include "base/map.h"
#include "files/file_stat.h"
#include "files/paths.h"

#include <stdatomic.h>

enum file_kind { FILE_ABSENT, FILE_EMPTY, FILE_REGULAR, FILE_FOLDER, FILE_OTHER };

struct file {
    struct file_stat stat;
    struct hash hash; /* the last that the file had with this stat, or zero */
    uint32_t epoch;   /* of the last look; 0 if there was none */
    uint8_t kind;
    bool executable : 1;
    bool linked : 1;   /* it has several names */
    bool large : 1;    /* reading it costs more than starting a thread */
    bool hashed : 1;   /* `hash` is that of the file with this stat */
    bool settled : 1;  /* and will be for as long as the stat stays */
    bool unsaved : 1;  /* the index lacks this hash */
    bool observed : 1; /* a key depends on it */
    bool changed : 1;  /* its stat, since it was first observed */
    bool pinned : 1;
    bool in_output : 1;
    bool touched : 1; /* since the look ahead began */
};

struct files {
    struct arena *arena;
    struct paths paths;
    int root_fd, output_fd;
    struct map names;
    VEC(struct file) states;
    uint32_t epoch, output_epoch, last_found[2]; /* in the root, and in the output folder */
    atomic_bool observed_changed;
    struct stat_ahead *stat_ahead;
};

/* It lives as long as the arena. */
struct files *files_new(struct arena *arena, const struct paths *paths);

uint32_t files_id(struct files *files, const char *name);
/* The same by a tidy path, absolute or relative to the root. */
uint32_t files_id_of_path(struct files *files, struct arena *scratch, const char *path);
/* As files_id, but faster for a name that is new. */
uint32_t files_intern(struct files *files, const char *name, size_t len);

static inline const char *files_name(const struct files *files, uint32_t id)
{
    return files->names.keys.items[id].data;
}

/* The name as a message gives it. */
static inline const char *files_show(const struct files *files, uint32_t id, struct arena *arena)
{
    return paths_show(&files->paths, arena, files_name(files, id));
}

static inline bool file_is_regular(const struct file *file)
{
    return file->kind == FILE_EMPTY || file->kind == FILE_REGULAR;
}

/* The result is good until the next new name. */
const struct file *files_look(struct files *files, uint32_t id);
/* Looks, and notes that a key depends on what was seen. */
const struct file *files_observe(struct files *files, uint32_t id);
/* A missing file is an error, never an empty one. */
bool files_hash(struct files *files, uint32_t id, struct hash *hash, struct error *error);
/* Whether the file has this hash. One that is absent, or is no regular file, has not. */
bool files_has_hash(struct files *files, uint32_t id, struct hash hash, bool *has, struct error *error);

/* Has the other cores start on the looks at the files known so far, and returns at once. */
void files_look_ahead(struct files *files);
/* Do the looking, or the hashing, ahead and on all cores. The ids are distinct. */
void files_look_all(struct files *files);
void files_hash_many(struct files *files, const struct ids *ids);

/* Takes a hash from one who knows that the file's writers have ended. It holds if the next look finds this stat. */
void files_learn(struct files *files, uint32_t id, struct file_stat known, struct hash hash);
/* From now on the file seems to have this content: for asking what would be, in a command that only reads. */
void files_pin(struct files *files, uint32_t id, struct hash hash);

/* Forget the looks at all files, at those in the output folder, or at one. */
void files_expire(struct files *files);
void files_expire_output(struct files *files);
void files_expire_one(struct files *files, uint32_t id);
/* When the looks at a name like this one were last forgotten. */
uint32_t files_epoch(const struct files *files, const char *name);

/* Looks at every observed file again, and says whether any has changed since it was first observed. */
bool files_observed_changed(struct files *files);
