/* What a cell has come to by a goal. */
#pragma once

#include "plan/outcome.h"
#include "recipe/goal.h"

enum judgement_kind {
    CELL_PASSED,
    CELL_FAILED,
    CELL_ABSENT,    /* it has no job of the goal's targets */
    CELL_NO_RESULT, /* a job is pending or blocked, or its failure is transient */
    CELL_UNSETTLED,
};

struct judgement {
    enum judgement_kind kind;
    uint32_t job; /* that makes it so; NO_ID if it passed or is absent */
};

struct judgement judge_jobs(const struct plan *plan, struct ids jobs);
struct judgement judge_cell(const struct plan *plan, const struct goal *goal, uint32_t cell);

/* The cell's `seconds`, of that repetition or for 0 of all; null if no job ran. So that cells can be ranked by it, a
 * target that repeats as needed adds its median, and services and what follows a choice count only in cells with
 * nothing else. */
struct value judge_seconds(const struct plan *plan, uint32_t cell, uint32_t rep, struct arena *arena);

/* The goal's value in a cell that is not absent: of that repetition, or for 0 of the medians. Null if it cannot be
 * computed, and then the error says why. */
struct value judge_value(const struct plan *plan, const struct goal *goal, uint32_t cell, uint32_t rep,
                         struct arena *arena, struct error *error);
/* The same as a number, or NaN. */
double judge_number(const struct plan *plan, const struct goal *goal, uint32_t cell, uint32_t rep);
/* That number for a cell that passed, turned so that less is better; NaN for any other. */
double judge_cost(const struct plan *plan, const struct goal *goal, uint32_t cell);
/* If some of the goal's cells have passed and none has a number, says so and why. Else NULL. */
const char *judge_lack_of_numbers(const struct plan *plan, const struct goal *goal, struct arena *arena);
