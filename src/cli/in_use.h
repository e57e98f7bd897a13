/* Whether a run is going on, for commands that only read. */
#pragma once

#include "store/store.h"

/* Whether some process has the output folder's lock at this moment. */
bool output_is_in_use(const struct store *store);
