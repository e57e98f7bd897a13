/* Why a job is not fresh, in words. */
#pragma once

#include "plan/decide.h"

/* Appends a printable line for each cause. */
bool explain_member(struct plan *plan, const struct member *member, struct arena *arena, struct strings *causes,
                    struct error *error);
