/* What counts in a key, of a substitution that uses a device or a `keyed: false` parameter: its own text, the text of
 * the `let` names through which it does so, the value of every other name that they use, and the files that they read.
 */
#pragma once

#include "graph/lens.h"

/* Gives text that holds a hash of all that. Outside a script it also says what was hashed, for `xbench status`; inside
 * one it is all digits, since some places there take nothing else. Stored keys depend on it: it must not change. */
bool unkeyed_stand_in(struct lens *lens, const struct expr *part, bool in_script, struct arena *arena,
                      struct value *out, struct error *error);
