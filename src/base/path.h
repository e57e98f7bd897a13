/* Paths as text. Nothing here touches the file system. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* `name` if it is absolute or `folder` is empty; else the two with a slash between. May return an argument. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
/* Drops repeated and final slashes and "." parts; nothing left is ".". It keeps "..": folding that as text is wrong
 * across symbolic links. May return its argument. */
const char *path_tidy(struct arena *arena, const char *path);
/* Joins, then tidies. */
const char *path_resolve(struct arena *arena, const char *folder, const char *name);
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
