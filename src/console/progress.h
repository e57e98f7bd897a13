/* Tells of a run as it goes: the live display or a line for each job, failures, streamed logs and --json. */
#pragma once

#include "console/activity.h"
#include "console/causes.h"
#include "console/screen.h"
#include "report/reports.h"

/* Set the first fields and zero the rest. */
struct progress {
    struct console *console;
    const struct plan *plan;
    const struct results *results;
    const struct reports *reports;
    bool json;

    const struct outcome *outcomes;
    struct activity activity;
    bool live, planned, json_rows_only;
    struct screen screen; /* if `live` */
    double drawn_at;
    struct causes failures, notices; /* that were told of */
    size_t tails;                    /* failures that were shown with their logs */
    struct arena scratch;
    struct buf text;
};

/* The observer points at `progress`, which must stay where it is. */
struct run_observer progress_start(struct progress *progress, uint32_t slots);
/* Leaves the terminal clean. */
void progress_finish(struct progress *progress);
