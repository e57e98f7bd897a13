/* The root's .xbench folder, which outlasts `clean`: the list of output folders, each recipe's last settings, and the
 * history. It ignores itself in git.
 *
 * Each recipe and each output folder has a file of its own, so runs never compete for one. Paths below the root are
 * stored relative to it, so that a copy of the project speaks of the copy. All paths here are absolute and tidy. */
#pragma once

#include "base/error.h"
#include "base/value.h"

#define PROJECT_FOLDER ".xbench"

/* Makes the folder if need be. */
bool project_prepare(const char *root, struct error *error);

enum project_list { PROJECT_RECIPES, PROJECT_OUTPUTS };

/* Puts a recipe or an output folder on its list, with the settings of its last run. Writes only if that is news. */
bool project_note(const char *root, enum project_list list, const char *path, struct value settings,
                  struct error *error);
/* The settings that were noted; null if there are none, or if their file is damaged. */
struct value project_recall(struct arena *arena, const char *root, enum project_list list, const char *path);
void project_forget(const char *root, enum project_list list, const char *path);
/* Appends the paths on a list. */
bool project_paths(struct arena *arena, const char *root, enum project_list list, struct strings *paths,
                   struct error *error);
