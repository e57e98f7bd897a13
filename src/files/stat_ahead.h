/* Stats a list of files on the other cores while the caller goes on with its own work. The caller never waits: what is
 * not ready, it looks at itself. The threads go from the front, as the caller tends to. */
#pragma once

#include "base/map.h"
#include "files/file_stat.h"

/* What a stat shows. */
struct sighting {
    struct mark mark;
    uint8_t kind; /* enum file_kind */
    bool executable, linked, large;
};

struct lookahead;

/* `look` must be thread-safe, and the names' text must stay until lookahead_stop. NULL if threads would not pay. */
struct lookahead *lookahead_start(const struct map *names,
                                  struct sighting (*look)(const void *context, const char *name), const void *context);
/* False if the file with this number has not been looked at; then it no longer will be. Accepts NULL. */
bool lookahead_take(struct lookahead *lookahead, size_t number, struct sighting *sighting);
/* Accepts NULL. */
void lookahead_stop(struct lookahead *lookahead);
