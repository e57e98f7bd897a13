/* Runs a job again before its reader starts, if a file that it wrote outside its folder is no longer as it wrote it. */
#pragma once

#include "run/executor.h"

/* It lives as long as the run's arena. */
struct put_backs *put_backs_new(struct run *run);

/* Whether a unit that is about to start must first be given back, for put_back_hold. */
bool put_back_is_due(struct run *run, const struct decision *decision);
/* For a unit with work to do. Returns true if it now waits for a writer, or has been settled as pending because the
 * writer has already run for it in vain. */
bool put_back_hold(struct run *run, const struct decision *decision, struct arena *arena);
/* A job that has run turns out to have read such a file. Returns whether it may run again; that is so once. */
bool put_back_allows_retry(struct run *run, uint32_t job);
/* Says what to do about a file that jobs overwrite for each other, and returns why its reader is pending. */
const char *put_back_explain_clash(struct run *run, uint32_t file, struct arena *arena);
