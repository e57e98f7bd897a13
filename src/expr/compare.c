#include "expr/compare.h"

#include "table/units.h"

#include <math.h>

static bool compare_equal(struct eval *eval, struct value a, struct value b, bool *equal)
{
    if (!(a.kind == b.kind && a.len == b.len ? budget_compare(eval, a) : budget_steps(eval, 1)))
        return false;
    *equal = value_equal(a, b);
    return true;
}

static enum order order_of(int difference)
{
    return (enum order)((difference > 0) - (difference < 0));
}

static bool order_lists(struct eval *eval, struct value a, struct value b, enum order *order)
{
    for (size_t i = 0; i < a.len && i < b.len; i++) {
        bool equal;
        if (!compare_equal(eval, a.items[i], b.items[i], &equal))
            return false;
        if (!equal)
            return compare_order(eval, a.items[i], b.items[i], order);
    }
    *order = order_of((a.len > b.len) - (a.len < b.len));
    return true;
}

bool compare_order(struct eval *eval, struct value a, struct value b, enum order *order)
{
    if (eval_is_numeric(a) && eval_is_numeric(b)) {
        *order = isnan(value_as_double(a)) || isnan(value_as_double(b)) ? ORDER_NONE : order_of(value_compare(a, b));
        return budget_steps(eval, 1);
    }
    if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT) {
        bool by_size = eval->scope->orders_by_size && units_is_quantity(a) && units_is_quantity(b);
        *order = order_of(by_size ? units_compare(a, b) : value_compare(a, b));
        return budget_compare(eval, a.len < b.len ? a : b);
    }
    if (a.kind == VALUE_LIST && b.kind == VALUE_LIST)
        return order_lists(eval, a, b, order);
    error_set(eval->error, "there is no order between %s and %s", value_kind_name(a.kind), value_kind_name(b.kind));
    if ((a.kind == VALUE_TEXT && value_is_number(b)) || (value_is_number(a) && b.kind == VALUE_TEXT))
        error_hint(eval->error, "the text is '%.60s'; int() and float() convert text that holds a number",
                   a.kind == VALUE_TEXT ? a.text : b.text);
    if (a.kind == VALUE_NULL || b.kind == VALUE_NULL)
        eval->error->kind = ERROR_NULL;
    return false;
}

static bool contains(struct eval *eval, struct value whole, struct value part, bool *found)
{
    *found = false;
    if (whole.kind == VALUE_LIST) {
        for (size_t i = 0; i < whole.len && !*found; i++)
            if (!compare_equal(eval, part, whole.items[i], found))
                return false;
        return true;
    }
    if (whole.kind == VALUE_MAP) {
        *found = part.kind == VALUE_TEXT && strlen(part.text) == part.len && value_find(whole, part.text);
        return budget_steps(eval, whole.len) && budget_compare(eval, part);
    }
    if (whole.kind != VALUE_TEXT)
        return eval_wrong_kind(eval, "'in'", "a list, a mapping or text on its right", whole);
    if (part.kind != VALUE_TEXT)
        return eval_wrong_kind(eval, "'in' with text on its right", "text on its left", part);
    *found = memmem(whole.text, whole.len, part.text, part.len) != NULL;
    return budget_compare(eval, whole);
}

bool compare_values(struct eval *eval, enum operator_kind op, struct value a, struct value b, bool *holds)
{
    if (op >= OP_LESS && op <= OP_AT_LEAST) {
        enum order order;
        if (!compare_order(eval, a, b, &order))
            return false;
        *holds = order == (op <= OP_AT_MOST ? ORDER_BELOW : ORDER_ABOVE) ||
                 (order == ORDER_SAME && (op == OP_AT_MOST || op == OP_AT_LEAST));
        return true;
    }
    if (!(op >= OP_IN ? contains(eval, b, a, holds) : compare_equal(eval, a, b, holds)))
        return false;
    *holds = *holds != (op == OP_UNEQUAL || op == OP_NOT_IN);
    return true;
}
