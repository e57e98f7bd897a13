/* A recipe's history, for the commands that read it. They need neither settings nor an output folder. */
#pragma once

#include "cli/sweep.h"
#include "history/file.h"

struct history_reader {
    const struct sweep *sweep;
    struct history history;
    struct history_runs runs;
};

/* After sweep_load. It lives as long as the sweep's arena. Returns NULL on failure. */
struct history_reader *history_reader_open(const struct sweep *sweep, struct error *error);
/* As history_find, but a name that fits no run is an error. */
const struct history_run *history_reader_find(const struct history_reader *reader, const char *name,
                                              struct error *error);
