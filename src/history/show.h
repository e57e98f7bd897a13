/* Runs and their differences, for people and as JSON. Text for people is printable. */
#pragma once

#include "history/diff.h"

/* `changes` has, for each run, how its sources differ from those of the run before it. */
void history_print_runs(struct buf *out, const struct history_runs *runs, const struct source_changes *changes,
                        bool whole, struct terminal_style style);
struct value history_runs_json(struct arena *arena, const struct history_runs *runs,
                               const struct source_changes *changes);

/* Unless `whole`, long lists are cut short, with a word that they were. */
void history_print_diff(struct buf *out, const struct history_diff *diff, bool whole, struct terminal_style style);
struct value history_diff_json(struct arena *arena, const struct history_diff *diff);
