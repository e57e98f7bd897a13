/* Wakes a process when certain paths may have changed. It watches the folders that lead to each path, and never a file,
 * so a path may be absent, be replaced by a rename, or lead through links. A notifier is for one wait: the folders are
 * those that were there when the path was added. */
#pragma once

#include "base/error.h"

/* It lives as long as the arena. Returns NULL on failure. */
struct notifier *notifier_new(struct arena *arena, struct error *error);

/* Paths are absolute and tidy. With `entries`, the path is a folder, and any name that comes or goes there counts. */
void notifier_add(struct notifier *notifier, const char *path, bool entries);
/* Fails if an earlier notifier_add did. */
bool notifier_check(const struct notifier *notifier, struct error *error);

/* Returns once something has happened and then nothing more for `calm` seconds, or at most `patience` seconds later. */
bool notifier_wait(struct notifier *notifier, double calm, double patience, struct error *error);
