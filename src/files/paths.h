/* Keys and records must survive a move of the project, so in them the absolute paths of the job's folder, the output
 * folder and the root are folded into @dir@, @output@ and @root@. A @ of the text's own is doubled. */
#pragma once

#include "base/value.h"

/* xbench's own folder in an output folder, and the file in it that makes it one (store/owner.h). */
#define STORE_FOLDER ".xbench"
#define OWNER_FILE STORE_FOLDER "/marker"

bool paths_is_output(const char *folder);

/* Tidy absolute paths; `dir` may be NULL. */
struct paths {
    const char *root, *output, *dir;
};

/* These may return their argument. */
const char *paths_fold(const struct paths *paths, struct arena *arena, const char *text);
const char *paths_unfold(const struct paths *paths, struct arena *arena, const char *text);
/* The same for all text inside a value, but for the names in mappings. */
struct value paths_fold_value(const struct paths *paths, struct arena *arena, struct value value);
struct value paths_unfold_value(const struct paths *paths, struct arena *arena, struct value value);

/* Like path_resolve, but leaves no ".." after the job's folder or one above it in the output folder. Those folders may
 * not exist yet, and a path that leads out of them must not pass for one inside. */
const char *paths_resolve(const struct paths *paths, struct arena *arena, const char *folder, const char *name);
/* The path as spelled from `output`, if it is below the folder that `output` is a symbolic link to. `real_output` is
 * from paths_real_output. */
const char *paths_respell(const struct paths *paths, struct arena *arena, const char *real_output, const char *path);
const char *paths_real_output(const struct paths *paths, struct arena *arena);

/* A file's name in keys, records and the index: relative to the root if it is below it, else absolute; but "@/" and the
 * rest if it is in the output folder. `path` is tidy, and absolute or relative to the root. */
const char *paths_name(const struct paths *paths, struct arena *arena, const char *path);
/* The absolute path of such a name. */
const char *paths_absolute(const struct paths *paths, struct arena *arena, const char *name);
/* Such a name for people: as it would be typed in the root. */
const char *paths_show(const struct paths *paths, struct arena *arena, const char *name);
