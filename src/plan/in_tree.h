/* In-tree builds: files that a needed job wrote outside its folder. For the reader they count as that job made them,
 * whatever is on disk, and must be put back before it runs. */
#pragma once

#include "plan/private.h"

/* Whether the file counts as made for this job. If so it is added to resolved->as_made, and *hash is set. */
bool in_tree_as_made(struct plan *plan, struct resolved *resolved, uint32_t file, struct arena *arena,
                     struct hash *hash);
/* The set, or a copy whose sum has such files as they were made. */
struct input_set *in_tree_input_set(struct plan *plan, struct resolved *resolved, struct input_set *set,
                                    struct arena *arena);
/* If the file counts as made for the reader, sets *hash to what it was made with. */
void in_tree_hash(struct plan *plan, uint32_t reader, uint32_t file, struct hash *hash);
/* Whether a file that a record lists with this hash counts as made for the reader. If so, sets *kind. */
bool in_tree_judge(struct plan *plan, uint32_t reader, uint32_t file, struct hash hash, enum cause_kind *kind);
/* For a file that an expression of the reader's takes from disk: warns if that is another build's. */
void in_tree_check_load(struct plan *plan, uint32_t reader, uint32_t file);
/* A build whose writes were not all seen must run again, since nothing else can put them back. */
bool in_tree_allows_restoring(const struct plan *plan, const struct member *member, const struct index_entry *kept);
/* Fills what the member's worker must know of the job's last run, and whether other jobs build on it. */
bool in_tree_describe(struct plan *plan, const struct member *member, struct arena *arena, struct observing_spec *spec,
                      struct error *error);
