/* Paths as text. Nothing here touches the file system. */
#pragma once

#include "base/vec.h"

#include <limits.h>
#include <stdbool.h>

/* `name` if it is absolute or `folder` is empty; else the two with a slash between. May return an argument. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
/* Drops repeated and final slashes and "." parts; nothing left is ".". It keeps "..": folding that as text is wrong
 * across symbolic links. May return its argument. */
const char *path_tidy(struct arena *arena, const char *path);
/* Takes each ".." of a tidy absolute path together with the name before it. May return `path`. */
const char *path_fold(const char *path, char folded[PATH_MAX]);
/* Joins, then tidies. */
const char *path_resolve(struct arena *arena, const char *folder, const char *name);
/* The folders of a list such as PATH, resolved from `cwd`, for which an empty entry stands. NULL has none. */
struct strings path_list_folders(struct arena *arena, const char *cwd, const char *list);
/* The rest of a tidy path that is `folder` ("") or is below it; else NULL. */
const char *path_below(const char *folder, const char *path);
/* The way from one tidy absolute folder to a tidy absolute path, with ".." where needed. */
const char *path_relative(struct arena *arena, const char *folder, const char *path);
/* Whether a relative path stays inside the folder that it starts from: it is not empty and has no ".." part. */
bool path_stays_inside(const char *path);

const char *path_basename(const char *path);
/* "" if there is no slash, as in Python. */
const char *path_dirname(struct arena *arena, const char *path);
/* The last dot of the base name and what follows it, or "". A leading dot does not count. */
const char *path_extension(const char *path);
/* Each of the list has a dot before and after it: ".c.h.". */
bool path_has_extension(const char *path, const char *list);
