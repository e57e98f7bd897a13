/* + - * / // % and **, with Python's results. A result that does not fit is an error. */
#pragma once

#include "expr/eval.h"

bool arithmetic_apply(struct eval *eval, enum operator_kind op, struct value a, struct value b, struct value *out);
/* A leading + or -. */
bool arithmetic_sign(struct eval *eval, enum operator_kind op, struct value a, struct value *out);

/* The double nearest to the exact quotient. */
double arithmetic_quotient(__int128 dividend, int64_t divisor);
/* Sets the error, and returns false. */
bool arithmetic_overflow(struct eval *eval);
