/* Spreads a loop over the CPUs that this process may use. */
#pragma once

#include <stddef.h>

size_t parallel_cpu_count(void);

/* Calls work(context, i) for each i below count, from several threads, and returns when all calls have. Threads take
 * `batch` items at a time, so a loop of one batch starts no thread. */
void parallel_for(size_t count, size_t batch, void (*work)(void *context, size_t index), void *context);
