/* Keys and records must survive a move of the project, so in them the absolute paths of the job's folder, the output
 * folder and the root are folded into @dir@, @output@ and @root@. A @ of the text's own is doubled. */
#pragma once

#include "base/value.h"

/* Tidy absolute paths; `dir` may be NULL. */
struct places {
    const char *root, *output, *dir;
};

/* These may return their argument. */
const char *places_fold(const struct places *places, struct arena *arena, const char *text);
const char *places_unfold(const struct places *places, struct arena *arena, const char *text);
/* The same for all text inside a value, but for the names in mappings. */
struct value places_fold_value(const struct places *places, struct arena *arena, struct value value);
struct value places_unfold_value(const struct places *places, struct arena *arena, struct value value);

/* Like path_resolve, but leaves no ".." after the job's folder or one above it in the output folder. Those folders may
 * not exist yet, and a path that leads out of them must not pass for one inside. */
const char *places_resolve(const struct places *places, struct arena *arena, const char *folder, const char *name);
/* The path as spelled from `output`, if it is below the folder that `output` is a symbolic link to. `real_output` is
 * from places_real_output. */
const char *places_respell(const struct places *places, struct arena *arena, const char *real_output, const char *path);
const char *places_real_output(const struct places *places, struct arena *arena);

/* A file's name in keys, records and the index: relative to the root if it is below it, else absolute; but "@/" and the
 * rest if it is in the output folder. `path` is tidy, and absolute or relative to the root. */
const char *places_name(const struct places *places, struct arena *arena, const char *path);
/* The absolute path of such a name. */
const char *places_path(const struct places *places, struct arena *arena, const char *name);
/* Such a name for people: as it would be typed in the root. */
const char *places_show(const struct places *places, struct arena *arena, const char *name);
