/* A few lines at the foot of a terminal that are drawn again and again, below the messages that scroll by.
 *
 * The cursor rests at the start of those lines, not after them. So one sequence erases them however the terminal has
 * wrapped them since, and no count of lines can go wrong on a resize or across Ctrl-Z. No mode of the terminal is
 * changed, so even a kill -9 leaves nothing to restore. */
#pragma once

#include "console/console.h"

#include <signal.h>

struct screen {
    struct console *console;
    struct window window; /* of the frame that is being made */
    struct buf frame;
    size_t lines, column;
    bool drawn;
    struct sigaction earlier_stop;
};

/* The console's standard error must be one that can redraw. */
void screen_open(struct screen *screen, struct console *console);
void screen_close(struct screen *screen);

/* Starts a frame; or returns false in the background, where the terminal is another program's. */
bool screen_begin(struct screen *screen);
/* Appends to the current line as much as fits, made printable. */
void screen_add(struct screen *screen, enum color color, const char *text);
void screen_next_line(struct screen *screen);
void screen_show(struct screen *screen);
/* Call it before anything else is written to the terminal. */
void screen_erase(struct screen *screen);
