/* The command line, from the arguments to the exit status. */
#pragma once

#include "base/arena.h"

/* All output has been flushed when it returns. The caller need not release the arena before it exits. */
int cli_main(struct arena *arena, int argc, char **argv);
