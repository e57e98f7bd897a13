/* Lock files that are shared with other programs, by flock(2). A lock is free again when its last descriptor closes. */
#pragma once

#include "base/error.h"

enum lock_result { LOCK_TAKEN, LOCK_BUSY, LOCK_FAILED };

/* Makes the file, and its folder, if need be. Never waits. Sets *fd if it took the lock. */
enum lock_result lock_try(const char *path, int *fd, struct error *error);
