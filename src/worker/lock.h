/* Lock files that are shared with other programs, by flock(2). A lock is free again when its last descriptor closes. */
#pragma once

#include "base/error.h"
#include "worker/channel.h"

enum lock_result { LOCK_TAKEN, LOCK_BUSY, LOCK_FAILED };

/* Makes the file, and its folder, if need be. Never waits. Adds the lock to `held`, or else sets the error; for
 * LOCK_BUSY to "the lock PATH". */
enum lock_result lock_try(const char *path, bool shared, struct descriptors *held, struct error *error);
