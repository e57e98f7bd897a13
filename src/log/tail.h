/* The end of a log, for people. */
#pragma once

#include "base/vec.h"

/* The last lines, at most `count`, as patterns see them and then made printable. Very long ones are cut. It reads only
 * the end of the file; one that cannot be read has no lines. */
struct strings log_tail(struct arena *arena, const char *path, size_t count);
