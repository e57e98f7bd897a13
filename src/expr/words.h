/* Commands that are started without a shell. */
#pragma once

#include "expr/eval.h"

/* Appends a value's words, as text: none for null, and those of each item for a list. */
bool words_add(struct eval *eval, struct value value, struct values *words);
bool words_eval(struct eval *eval, const struct expr *expr, struct value *out);
