/* A run key from the sums of its parts. The bytes are a stored format, as plan/keys.h says. */
#pragma once

#include "base/pack.h"

enum part_kind { PART_FILE, PART_INPUT, PART_SET, PART_STAMP, PART_NEED, PART_LOG, PART_TREE, PART_KINDS };

extern const char *const part_labels[PART_KINDS];

/* Each as inputs_add makes it. */
struct part_sums {
    struct hash of[PART_KINDS];
};

/* `scratch` must be empty, and is left so. */
struct hash run_key_of(struct hash command_key, const struct part_sums *sums, struct buf *scratch);
