/* The files that an entry of `inputs` stands for. */
#pragma once

#include "files/files.h"

/* Sets `ids` to the regular files that an absolute pattern matches, sorted by name, less those that `ignore` covers.
 * Below a folder or a wildcard it leaves out output folders, .xbench, .git and __pycache__. The ids go on the heap.
 * Sets *matched if there was any file, ignored or not. */
bool inputs_expand(struct files *files, const char *pattern, const struct strings *ignore, struct ids *ids,
                   bool *matched, struct error *error);
/* Whether this folder is one of those that are left out. */
bool inputs_skip_folder(const char *path);

/* Adds a file's name and content to a sum that does not depend on the order. */
void inputs_add(struct hash *sum, const char *name, struct hash content);
void inputs_add_sum(struct hash *sum, struct hash more);
/* Hashes the files on all cores, observes them, and sums them. */
bool inputs_sum(struct files *files, const struct ids *ids, struct hash *sum, struct error *error);

/* A record names a large set of inputs only by its sum. The names and hashes behind that are kept once, in the store,
 * to explain a change with. They come as a mapping from names to hashes as text. */
struct store;
struct value inputs_listing(const struct files *files, const struct ids *ids, struct arena *arena);
bool inputs_save_listing(const struct store *store, const struct ids *ids, struct hash sum, struct error *error);
/* Null if it is not there. */
struct value inputs_load_listing(const struct store *store, struct hash sum, struct arena *arena);
