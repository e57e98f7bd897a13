/* The root's .xbench folder, which outlasts `clean`: the list of output folders, each recipe's last settings, and the
 * history. It ignores itself in git. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define PROJECT_FOLDER ".xbench"

/* Makes the folder if need be. */
bool project_prepare(const char *root, struct error *error);

/* The commit that the root is at, or NULL outside git, and whether tracked files differ from it. Runs git. */
const char *project_commit(struct arena *arena, const char *root, bool *dirty);
