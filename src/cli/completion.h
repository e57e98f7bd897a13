/* What the completions of bash, zsh and fish ask the program: `xbench --internal-complete WORD...`, with the words
 * after "xbench" up to the cursor. The last is the one being typed, and may be empty.
 *
 * The answer's first line says which paths the shell should offer too: none, recipes, folders or files. Each further
 * line is a word that could replace the last, then a tab and its description. It never runs a command of the recipe's,
 * and says nothing of mistakes. */
#pragma once

#include "base/buf.h"

#define COMPLETION_OPTION "--internal-complete"

/* argv[0] is skipped, as a program's name is. */
void completion_write(struct arena *arena, int argc, char **argv, struct buf *out);
