/* Writes the files of a revision into a folder, as a clone would have them, and leaves the repository as it was. */
#pragma once

#include "base/error.h"

/* `tree` is an object of the repository that is found from `folder`. `destination` is made; git's index for it is a
 * temporary file at `index`. What git or the repository cannot give is an ERROR_INPUT. */
bool git_check_out(const char *folder, const char *tree, const char *destination, const char *index,
                   struct error *error);
