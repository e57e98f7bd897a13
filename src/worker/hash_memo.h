/* The hashes that a worker has taken of observed files, by path and state, for its later jobs. */
#pragma once

#include "base/hash.h"
#include "observer/access_log.h"

struct hash_memo;

/* Its memory is not copied by fork, so it counts toward no job's peak. It lasts as long as the process. */
struct hash_memo *hash_memo_new(void);

/* Whether the regular file's hash is known for this state. */
bool hash_memo_find(struct hash_memo *memo, const char *path, const struct path_state *state, struct hash *hash);
/* Its hash now, which is remembered if it can be; and its state from before the reading. False if it cannot be read. */
bool hash_memo_take(struct hash_memo *memo, const char *path, struct path_state *state, struct hash *hash);
