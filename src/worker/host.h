/* The machine that a job runs on. */
#pragma once

#include <limits.h>

struct host {
    char name[HOST_NAME_MAX + 1];
    char cpu[128]; /* the model; empty if the kernel does not say */
};

void host_name(struct host *host);
/* Fills both. */
void host_describe(struct host *host);
