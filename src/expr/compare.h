/* == != < <= > >= in and not in, with Python's results, except in a scope that orders by size. */
#pragma once

#include "expr/eval.h"

enum order { ORDER_BELOW = -1, ORDER_SAME, ORDER_ABOVE, ORDER_NONE /* with a NaN */ };

/* Fails for kinds that have no order between them. */
bool compare_order(struct eval *eval, struct value a, struct value b, enum order *order);
bool compare_values(struct eval *eval, enum operator_kind op, struct value a, struct value b, bool *holds);
