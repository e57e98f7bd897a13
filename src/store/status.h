/* What a job came to. A status is kept and shown by its name, since a recipe's `failures` add names of their own. */
#pragma once

#include "base/text.h"

enum status {
    STATUS_PASS,
    STATUS_FAILED,
    STATUS_TIMEOUT,
    STATUS_MISMATCH,
    /* These are never in a record: the job has no result. */
    STATUS_SKIPPED,
    STATUS_BLOCKED,
    STATUS_PENDING,
    /* A failure that the recipe names. Also the number of built-in statuses. */
    STATUS_OWN,
};

extern const char status_names[STATUS_OWN][sizeof "mismatch"];

enum status status_of(const char *name);
/* Whether a job that ran and did not pass can have this status. */
bool status_is_failure(const char *name);

/* For a built-in status. `name` may be NULL. */
static inline bool status_is(const char *name, enum status status)
{
    return name && text_equal(name, status_names[status]);
}
