/* A worker is this program, started again with WORKER_OPTION as its only argument. */
#pragma once

#define WORKER_OPTION "--internal-worker"

/* Serves the coordinator until that goes away. Returns the exit status. */
int worker_main(void);
