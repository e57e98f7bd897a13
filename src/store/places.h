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

/* A file's name in keys, records and the index: relative to the root if it is below it, else absolute; but "@/" and the
 * rest if it is in the output folder. `path` is tidy, and absolute or relative to the root. */
const char *places_name(const struct places *places, struct arena *arena, const char *path);
/* The absolute path of such a name. */
const char *places_path(const struct places *places, struct arena *arena, const char *name);
/* Such a name for people: as it would be typed in the root. */
const char *places_show(const struct places *places, struct arena *arena, const char *name);
