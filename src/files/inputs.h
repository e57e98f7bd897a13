/* The files that an entry of `inputs` stands for. */
#pragma once

#include "base/glob.h"
#include "files/files.h"

/* Whether this is .xbench, .git, __pycache__ or an output folder. */
bool inputs_skip_folder(const char *path);
/* Finds the regular files that an absolute pattern matches; of `options` only will_look and its context are used. Below
 * a folder or a wildcard it leaves out those folders. But the output folders of other
 * recipes count where the pattern must mean them: they lie right in the folder that it names, or it matches nothing
 * else. The root is never taken to mean them. */
bool inputs_glob(const struct paths *paths, const char *pattern, struct glob_options options, struct arena *arena,
                 struct strings *found, struct error *error);
/* Sets `ids` to those files, sorted by name, less those that `ignore` covers. The ids go on the heap. Sets *matched if
 * there was any file, ignored or not. */
bool inputs_expand(struct files *files, const char *pattern, const struct strings *ignore, struct ids *ids,
                   bool *matched, struct error *error);

/* Adds a file's name and content to a sum that does not depend on the order. */
void inputs_add(struct hash *sum, const char *name, struct hash content);
void inputs_add_sum(struct hash *sum, struct hash more);
/* Hashes the files on all cores, observes them, and sums them. */
bool inputs_sum(struct files *files, const struct ids *ids, struct hash *sum, struct error *error);

/* A mapping from the names of files that are hashed to their hashes as text. */
struct value inputs_listing(const struct files *files, const struct ids *ids, struct arena *arena);
