/* Spreads the scan of a large log over the cores. Threads drop the lines that no query wants from blocks of the file,
 * and what is left is fed to the scan in order, so the answers are those of a plain scan. */
#pragma once

#include "log/scan.h"

/* Feeds the scan the file's bytes from `from` up to `to`, in blocks of at most LOG_BLOCK. On failure errno says why. */
bool log_parallel(struct log_scan *scan, int fd, uint64_t from, uint64_t to, size_t block);
