/* The values of an axis, and the ranges among them. */
#pragma once

#include "expr/eval.h"

bool series_eval(struct eval *eval, const struct expr *expr, struct value *out);
