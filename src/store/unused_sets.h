/* Finds the sets of observed facts (files/facts.h) that no record names any more. */
#pragma once

#include "base/vec.h"
#include "store/store.h"

/* Their names in the output folder. None if a record or a folder cannot be read: it might name any. */
struct strings unused_sets(const struct store *store, struct arena *arena);
