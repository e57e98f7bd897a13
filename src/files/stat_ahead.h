/* Stats a list of files on the other cores while the caller goes on with its own work. The caller never waits: what is
 * not ready, it looks at itself. The threads go from the front, as the caller tends to. */
#pragma once

#include "base/map.h"
#include "files/file_stat.h"

/* What a stat shows. */
struct file_look {
    struct file_stat stat;
    uint8_t kind; /* enum file_kind */
    bool executable, linked, large;
};

struct stat_ahead;

/* `look` must be thread-safe, and the names' text must stay until stat_ahead_stop. NULL if threads would not pay. */
struct stat_ahead *stat_ahead_start(const struct map *names,
                                    struct file_look (*look)(const void *context, const char *name),
                                    const void *context);
/* False if the file with this number has not been looked at; then it no longer will be. Accepts NULL. */
bool stat_ahead_take(struct stat_ahead *stat_ahead, size_t number, struct file_look *seen);
/* Accepts NULL. */
void stat_ahead_stop(struct stat_ahead *stat_ahead);
