/* Digests of what `checkout`, commit() and commits() depend on, for --watch. `notifier` may be NULL. */
#pragma once

#include "base/vec.h"
#include "watch/notifier.h"

/* Where HEAD and each ref of the repository at `folder` lead. */
uint64_t look_at_refs(const char *folder, struct notifier *notifier, struct arena *arena);
/* The names of a working tree's files. */
uint64_t look_at_working_tree(const char *top, const struct strings *ignore, struct notifier *notifier,
                              struct arena *arena);
