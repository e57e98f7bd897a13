/* A JSON Schema (draft 7) of recipes, for editors. Its keys and descriptions are those of the loader's own tables. It
 * takes every recipe that the loader does; what depends on names and values is left to `xbench check`. */
#pragma once

#include "base/error.h"

bool schema_write(struct arena *arena, struct buf *out, struct error *error);
