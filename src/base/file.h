/* Whole files and folders. Every descriptor is close-on-exec, and every failure names its path. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <sys/stat.h>

/* Opens a regular file for reading, following links, and fills *status. Anything else, a FIFO too, fails at once.
 * Returns -1 on failure. */
int file_open(const char *path, struct stat *status, struct error *error);
/* Appends a regular file's content. One of more than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buf *out, struct error *error);
/* Whether the error says that a path does not exist. */
bool file_was_absent(const struct error *error);
bool file_exists(const char *path);
/* Whether both paths lead to one file or folder. */
bool file_is_same(const char *a, const char *b);
/* The absolute path without symbolic links, or `otherwise` if the path leads nowhere. */
const char *file_real_path(struct arena *arena, const char *path, const char *otherwise);
/* What a symbolic link holds. NULL for anything else, and errno says why. */
const char *file_link_target(struct arena *arena, const char *path);

/* On failure errno says why. */
bool file_write_all(int fd, const void *data, size_t len);
/* Creates or empties the file, and writes it in place. */
bool file_write(const char *path, const void *data, size_t len, struct error *error);

enum file_sync { FILE_NO_SYNC, FILE_SYNC };
/* The end of a temporary file's name, which a crash inside file_replace may leave behind. */
#define FILE_TEMPORARY_SUFFIX ".xbench-tmp"
/* Writes a temporary file and renames it, so that readers see all of the old content or all of the new. Only one
 * process may replace a given path at a time. */
bool file_replace(const char *path, const void *data, size_t len, enum file_sync sync, struct error *error);
/* As file_replace, for a regular file that exists and can be made again: after a power cut it may be empty. ext4 starts
 * a write to the disk for each rename over a file, which this avoids. */
bool file_exchange(const char *path, const void *data, size_t len, struct error *error);
/* Copies content and permissions; `to` appears whole or not at all. */
bool file_copy(const char *from, const char *to, struct error *error);
/* Adds one file's content to the end of another. */
bool file_append_file(const char *from, const char *to, struct error *error);
/* Flushes a file or folder to the disk. */
bool file_sync(const char *path, struct error *error);

/* Makes a network file system forget what it remembers of a folder's entries, if another host has changed them. */
void folder_refresh(const char *path);

/* Whether this is the hidden name under which a network file system keeps a removed file that is still open. */
bool file_is_remnant(const char *name);

/* As mkdir -p. */
bool folder_make(const char *path, struct error *error);

struct folder_entry {
    const char *name;
    unsigned char type; /* DT_REG, DT_DIR, DT_LNK ...; never DT_UNKNOWN */
};
struct folder_entries {
    VEC_FIELDS(struct folder_entry);
};
/* Lists a folder, sorted by name, without "." and "..". */
bool folder_list(const char *path, struct arena *arena, struct folder_entries *entries, struct error *error);

/* Removes a file, or a folder with all that is in it, never following a link. What is absent is no error. Adds the
 * bytes that this frees to *freed, which may be NULL. */
bool tree_remove(const char *path, uint64_t *freed, struct error *error);
/* The bytes that tree_remove would free. */
uint64_t tree_size(const char *path);

/* Appends the files that standard output and error go to. */
void file_list_own_output(struct arena *arena, struct strings *paths);
