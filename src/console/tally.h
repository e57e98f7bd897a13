/* Counts of jobs by status. A zeroed struct is empty. */
#pragma once

#include "console/console.h"
#include "plan/outcome.h"

struct tally_entry {
    char *status;
    enum color color;
    size_t count;
};

struct tally {
    VEC_FIELDS(struct tally_entry); /* passes first, then expected failures, then the others */
};

enum color outcome_color(const struct outcome *outcome);
/* Whether the job has a result, and that is no pass. */
bool outcome_is_failure(const struct outcome *outcome);

void tally_add(struct tally *tally, const struct outcome *outcome);
/* Appends "12 pass, 3 oom". */
void tally_print(const struct tally *tally, const struct channel *channel, struct buf *out);
void tally_remove(struct tally *tally, const struct outcome *outcome);
void tally_release(struct tally *tally);
