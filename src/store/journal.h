/* A file that only grows, of entries that each carry a length and a checksum. Cut short or garbled anywhere, it reads
 * as the entries before that place. */
#pragma once

#include "base/error.h"

/* Appends an entry to `pending`: journal_begin, then its bytes, then journal_end with what journal_begin returned. */
size_t journal_begin(struct buf *pending);
void journal_end(struct buf *pending, size_t start);

struct journal {
    const char *at, *end;
    void *mapping; /* or NULL */
};

/* Maps the file for as long as the arena lives. One that is absent, or does not start with `header`, has no entries;
 * the result says whether it did start so. */
bool journal_open(struct arena *arena, const char *path, const char *header, struct journal *journal);
/* False at the first entry that is not whole. Then at == end if nothing is wrong with the file. */
bool journal_next(struct journal *journal, const char **entry, size_t *len);
/* Gives the mapping's memory back. Its text stays readable, from the page cache. */
void journal_evict(const struct journal *journal);

/* Lets go of the file, since a network file system cannot remove one that is in use. Its text can no longer be read. */
void journal_close(const struct journal *journal);

/* Appends to a file that exists and is whole. After a failure it is not whole. */
bool journal_append(const char *path, const struct buf *pending, struct error *error);
