#include "worker/hash_memo.h"

#include "files/file_stat.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { ROWS = 16 * 1024, WAYS = 5 };

struct remembered {
    uint64_t key;
    struct hash hash;
};

/* In each row the latest comes first. */
struct hash_memo {
    struct remembered rows[ROWS][WAYS];
};

struct hash_memo *hash_memo_new(void)
{
    void *memo = mmap(NULL, sizeof(struct hash_memo), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memo == MAP_FAILED)
        out_of_memory();
    madvise(memo, sizeof(struct hash_memo), MADV_DONTFORK);
    return memo;
}

static uint64_t key_of(const char *path, const struct path_state *state)
{
    const uint64_t parts[] = {hash_short(path, strlen(path)), state->inode, state->size, (uint64_t)state->modified,
                              (uint64_t)state->changed};
    uint64_t key = hash_short(parts, sizeof parts);
    return key ? key : 1;
}

bool hash_memo_find(struct hash_memo *memo, const char *path, const struct path_state *state, struct hash *hash)
{
    uint64_t key = key_of(path, state);
    const struct remembered *row = memo->rows[key % ROWS];
    for (size_t way = 0; way < WAYS; way++) {
        if (row[way].key == key) {
            *hash = row[way].hash;
            return true;
        }
    }
    return false;
}

bool hash_memo_take(struct hash_memo *memo, const char *path, struct path_state *state, struct hash *hash)
{
    struct hashed hashed;
    if (!file_stat_hash(AT_FDCWD, path, &hashed))
        return false;
    *state = path_state_of(&hashed.status);
    *hash = hashed.hash;
    if (hashed.settled) {
        uint64_t key = key_of(path, state);
        struct remembered *row = memo->rows[key % ROWS];
        memmove(row + 1, row, (WAYS - 1) * sizeof *row);
        row[0] = (struct remembered){key, hashed.hash};
    }
    return true;
}
