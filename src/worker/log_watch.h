/* Follows the logs of a running job for the plan's `kill` rules. */
#pragma once

#include "extract/rules.h"

struct log_watch;

/* NULL if the plan has no kill rule. The watch lives as long as the arena. */
struct log_watch *log_watch_start(struct arena *arena, const struct rules *rules, const struct strings *logs);

/* Reads a bounded amount of what was written since the last call; a last line that has no end yet counts too. Sets
 * *more if there is more to read now. Sets *rule to the first kill rule that matches, and *reason to a printable line
 * that quotes it; else *rule is NULL. Fails if a pattern hits a limit. */
bool log_watch_poll(struct log_watch *watch, const struct failure_rule **rule, const char **reason, bool *more,
                    struct error *error);
