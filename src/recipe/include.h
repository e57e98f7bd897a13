/* Reads a recipe's files, and merges them into one document. */
#pragma once

#include "recipe/compiled.h"

/* Sets the recipe's path, shown_path, files and root, and the top and text_digest of its keys. */
bool include_read_all(struct recipe *recipe, const char *path, struct error *error);

/* An absolute, tidy path for `name` as seen from `folder`. Where the file system can say what a ".." means, it is gone.
 */
const char *include_absolute_path(struct arena *arena, const char *folder, const char *name);
