/* Evaluates comprehensions and the `for` form. */
#pragma once

#include "expr/eval.h"

bool loops_eval(struct eval *eval, const struct expr *expr, struct value *out);
