/* --help and the man page, made from the tables of commands and options, and from the recipe. */
#pragma once

#include "cli/subcommand.h"

/* Describes the recipe or command that was named, or else xbench. Returns the exit status. */
int help_show(struct arena *arena, struct console *console, const struct arguments *arguments);

#define MAN_PAGE_OPTION "--internal-man-page"

/* The part that the build puts into docs/xbench.1.in. */
void man_page_write(struct buf *out);
