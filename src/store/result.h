/* The part of a job's record that tables show, and that the index keeps. */
#pragma once

#include "base/value.h"

/* How much of what a job read was seen. */
enum observed_extent { OBSERVED_NO, OBSERVED_PARTLY, OBSERVED_ALL };

static inline const char *observed_extent_name(unsigned extent)
{
    static const char *const names[] = {"no", "partly", "all"};
    return names[extent <= OBSERVED_ALL ? extent : OBSERVED_NO];
}

struct result {
    uint64_t id; /* differs between any two writings of a record */
    const char *status;
    const char *reason; /* NULL for a pass */
    const char *host;
    const char *device; /* or NULL */
    bool expected, transient;
    bool ran;         /* false for a target with no command: then the exit status, times and memory mean nothing */
    uint8_t observed; /* an enum observed_extent */
    int returncode;
    double started; /* seconds since 1970 */
    double seconds, user_seconds, system_seconds;
    int64_t max_rss_kb;
    struct value values; /* a mapping. In a stale result it may lack names that the recipe has now */
};
