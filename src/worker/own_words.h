/* A word of a command may name a file that the job itself makes, as `k` does in `cc k.c -o k && ./k`. That is no input,
 * but only the run shows it, so the worker takes it out of the key that it was given. */
#pragma once

#include "worker/spec.h"

/* For a record whose spoiled inputs are filled in. `own` lists such files. */
void own_words_leave_out(const struct spec *spec, const struct strings *own, struct arena *arena,
                         struct record *record);
