/* The values of an axis, and the ranges among them. */
#include "base/number.h"
#include "expr/arithmetic.h"
#include "expr/compile.h"
#include "expr/eval.h"

enum { MOST_DECIMALS = 15 };

/* Numbers are kept as integers, in units of the last decimal place, so that 0.1..0.3:0.1 does reach 0.3. */
struct range {
    int64_t first, step, unit;
    bool multiplies;
    uint64_t count;
};

/* A number of a range has no plus sign, no exponent and no bare point. */
static bool take_decimal(const char **at, size_t len, struct decimal *number)
{
    *number = decimal_scan(*at, len);
    *at += number->len;
    return number->digits && *number->text != '+' && !number->exponent && number->decimals >= number->point;
}

/* These return what is wrong, or NULL. */
static const char *count_values(struct range *range, int64_t last)
{
    if (range->multiplies) {
        if (range->first <= 0 || range->step < 2)
            return "it must start above zero, and its factor must be an integer of 2 or more";
        for (__int128 value = range->first; value <= last; value *= range->step)
            range->count++;
        return NULL;
    }
    if (range->step == 0)
        return "its step is zero";
    __int128 span = (__int128)last - range->first;
    if (span / range->step >= VALUE_MOST_ITEMS)
        return "it has too many values: the limit is 10 million";
    range->count = span != 0 && (span < 0) != (range->step < 0) ? 0 : (uint64_t)(span / range->step) + 1;
    return NULL;
}

static const char *read_range(struct decimal first, struct decimal last, const char *rest, struct range *range)
{
    struct decimal one = decimal_scan("1", 1), step = one;
    char mark = *rest;
    rest += mark != '\0';
    if (mark && (!take_decimal(&rest, strlen(rest), &step) || *rest || (mark == 'x' && step.decimals)))
        return "it must end in :STEP, or in xFACTOR with an integer";
    if (decimal_is_padded(first) || decimal_is_padded(last) || decimal_is_padded(step))
        return "a number in it starts with a zero";
    size_t decimals = first.decimals > last.decimals ? first.decimals : last.decimals;
    if (decimals && !mark)
        return "with decimals it needs a step";
    decimals = step.decimals > decimals ? step.decimals : decimals;
    int64_t end;
    *range = (struct range){.multiplies = mark == 'x'};
    if (decimals > MOST_DECIMALS || !decimal_to_integer(first, decimals, &range->first) ||
        !decimal_to_integer(last, decimals, &end) ||
        !decimal_to_integer(step, mark == 'x' ? 0 : decimals, &range->step) ||
        !decimal_to_integer(one, decimals, &range->unit))
        return "a number in it has too many digits";
    return count_values(range, end);
}

/* A range that is written out is never meant to be empty; one with a computed end may be. */
static bool parse_range(const char *text, bool may_be_empty, struct range *range, bool *is_range, struct error *error)
{
    struct decimal first, last;
    const char *at = text, *dots = strstr(text, "..");
    *is_range = dots && take_decimal(&at, (size_t)(dots - text), &first) && at == dots &&
                (at += 2, take_decimal(&at, strlen(at), &last)) && (!*at || *at == ':' || *at == 'x');
    if (!*is_range)
        return true;
    const char *fault = read_range(first, last, at, range);
    if (!fault && (range->count || may_be_empty))
        return true;
    error_set(error, "wrong range '%.200s': %s", text, fault ? fault : "it is empty");
    error_hint(error, "ranges are written 1..8, 0..64:16, 8..1:-1 or 1..1024x2");
    return false;
}

static bool add_range(struct eval *eval, const struct range *range, struct values *values)
{
    if (!budget_reserve(eval, values, range->count))
        return false;
    __int128 units = range->first;
    for (uint64_t i = 0; i < range->count; i++) {
        values->items[values->len++] =
            range->unit == 1 ? value_int((int64_t)units) : value_float(arithmetic_quotient(units, range->unit));
        units = range->multiplies ? units * range->step : units + range->step;
    }
    return true;
}

bool expr_parse_range(struct arena *arena, const char *text, struct values *values, bool *is_range, struct error *error)
{
    struct eval eval = {.arena = arena, .error = error, .held_before = arena->held};
    struct range range;
    return parse_range(text, false, &range, is_range, error) && (!*is_range || add_range(&eval, &range, values));
}

static bool may_be_range(struct value value)
{
    return value.kind == VALUE_TEXT && strlen(value.text) == value.len;
}

static bool add_item(struct eval *eval, struct value item, struct values *values, struct weight *weight)
{
    struct range range;
    bool is_range = false;
    if (may_be_range(item) && !parse_range(item.text, true, &range, &is_range, eval->error))
        return false;
    if (is_range)
        return budget_weigh(eval, value_int(0), range.count, weight) && add_range(eval, &range, values);
    if (!budget_weigh(eval, item, 1, weight) || !budget_reserve(eval, values, 1))
        return false;
    values->items[values->len++] = item;
    return true;
}

bool series_eval(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct values values = {0};
    struct weight weight = {0};
    for (size_t i = 0; i < expr->count; i++) {
        if (!eval_part(eval, expr->parts[i], out))
            return false;
        if (expr->kind == EXPR_SERIES && out->kind == VALUE_LIST)
            return true;
        if ((expr->kind == EXPR_SERIES_ITEMS || out->kind != VALUE_NULL) && !add_item(eval, *out, &values, &weight))
            return FAIL_LOCATED(eval->error, expr->parts[i]->at);
    }
    *out = value_list(values.items, values.len);
    return true;
}

static bool check_written_range(const struct expr *part, bool *is_range, struct error *error)
{
    struct range range;
    *is_range = false;
    return part->kind != EXPR_CONSTANT || !may_be_range(part->value) ||
           parse_range(part->value.text, false, &range, is_range, error) || FAIL_LOCATED(error, part->at);
}

/* A range is checked now but filled in when evaluated, since it may be long. */
const struct expr *expr_compile_series(struct arena *arena, const struct node *node, struct error *error)
{
    bool is_range;
    if (node->value.kind != VALUE_LIST) {
        const struct expr *part = compile_is_if_form(node) ? compile_if_form(arena, node, expr_compile_series, error)
                                                           : expr_compile(arena, node, error);
        return part && check_written_range(part, &is_range, error) ? tree_new(arena, EXPR_SERIES, node->at, &part, 1)
                                                                   : NULL;
    }
    struct exprs parts = {0};
    struct values plain = {0};
    if (!compile_parts(arena, node, &parts, error))
        return NULL;
    VEC_EACH (part, &parts) {
        if (!check_written_range(*part, &is_range, error))
            return NULL;
        if ((*part)->kind == EXPR_CONSTANT && !is_range)
            VEC_ADD(arena, &plain, (*part)->value);
    }
    return plain.len == parts.len ? tree_constant(arena, value_list(plain.items, plain.len), node->at)
                                  : tree_new(arena, EXPR_SERIES_ITEMS, node->at, parts.items, parts.len);
}
