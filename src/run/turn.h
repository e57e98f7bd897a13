/* The start and the end of a job's turn, wherever it runs. */
#pragma once

#include "worker/spec.h"
#include "run/state.h"

/* How one member's turn ended. A zeroed one has not had its turn. */
struct turn {
    bool recorded; /* the member's entry is then the new one */
    bool current;  /* and nothing that it read has been written meanwhile */
    bool blocked;
    const char *reason; /* why it is not current, or NULL */
};

/* Makes the spec, but for its resources, and readies the output folder: the member's old result is set aside. An
 * ERROR_INPUT blocks the job. */
bool turn_begin(struct run *run, const struct member *member, const char *const *devices, uint64_t pair,
                struct arena *arena, struct spec *spec, struct error *error);

/* Takes in the record that a member's job has just left in its folder. */
void turn_record(struct run *run, struct member *member, const struct record *record, struct arena *arena,
                 struct turn *turn);

/* Says what to do about an input that was written while a job ran. */
void turn_warn_spoiled(struct run *run, struct cause cause, struct arena *arena);

/* Settles the unit: with its results if every member's is current, and otherwise without. Applies the stop policies. */
void turn_settle_unit(struct run *run, const struct decision *decision, const struct turn *turns, struct arena *arena);
