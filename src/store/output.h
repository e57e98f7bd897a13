/* Files that xbench writes for the user, such as reports. They are replaced atomically, and noted so that `clean` finds
 * them. `path` is absolute, or relative to the output folder. */
#pragma once

#include "base/hash.h"

struct store;

/* Whether output_write was last given this digest for this path, and the file is unchanged since. It costs one stat. */
bool output_is_current(struct store *store, const char *path, struct hash digest);

/* Makes the file's folder if need be, and leaves alone a file that has this content already. `digest` stands for all
 * that the content was made from; zero if that is not known. */
bool output_write(struct store *store, const char *path, struct hash digest, const char *data, size_t len,
                  struct error *error);

/* The same for a file that needs no note, a cell's result.json, by its id in the table of files. It trusts the table's
 * last look at the file. */
bool output_replace(struct store *store, uint32_t file, const char *data, size_t len, struct error *error);
