#include "store/run_key.h"

const char *const part_labels[PART_KINDS] = {"files", "inputs", "sets", "stamps", "needs", "logs", "checkout"};

struct hash run_key_of(struct hash command_key, const struct part_sums *sums, struct buf *scratch)
{
    pack_hash(scratch, command_key);
    for (size_t kind = 0; kind < PART_KINDS; kind++) {
        if (!hash_is_zero(sums->of[kind])) {
            pack_text(scratch, part_labels[kind]);
            pack_hash(scratch, sums->of[kind]);
        }
    }
    struct hash key = hash_bytes(scratch->data, scratch->len);
    buf_truncate(scratch, 0);
    return key;
}
