/* The signals that end a run in good order: INT, TERM and HUP. One that is ignored, as under nohup, stays ignored. */
#pragma once

#include <stdbool.h>

/* From here on those signals are only noted. */
void signals_catch(void);
/* Gives the caught signals their default action again, until the next signals_catch. */
void signals_release(void);
/* The first such signal, or 0. */
int signals_received(void);
/* How many have come. */
int signals_count(void);
/* Readable once a signal has come, or the terminal has changed size, until signals_drain. */
int signals_descriptor(void);
void signals_drain(void);
/* Ends the process by the signal that was received, if one was. Flush the output first. */
void signals_die(void);
