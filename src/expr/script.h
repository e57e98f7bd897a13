/* Scripts for bash, in which every value stays literal text. */
#pragma once

#include "expr/eval.h"

bool script_eval(struct eval *eval, const struct expr *expr, struct value *out);
