/* What xbench once found out about files and could not find out again, or only slowly: that two jobs wrote one at the
 * same time, or how this host's differed from another's. A note is only a key, which its maker hashes from what it is
 * about. */
#pragma once

#include "base/hash.h"

/* It lives as long as the arena, and reads its file when it is first asked. */
struct notes *notes_new(struct arena *arena, const char *path);

bool notes_have(struct notes *notes, uint64_t key);
void notes_add(struct notes *notes, uint64_t key);
/* Writes the new ones, in their order. */
bool notes_flush(struct notes *notes, struct error *error);
