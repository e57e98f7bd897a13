#include "expr/arithmetic.h"

#include <math.h>

bool arithmetic_overflow(struct eval *eval)
{
    return FAIL(eval->error, "overflow: the result is too large for 64 bits");
}

/* Divides with more bits than a double has, and lets the last one show a remainder, so that rounding happens once. */
double arithmetic_quotient(__int128 dividend, int64_t divisor)
{
    unsigned __int128 top = (unsigned __int128)(dividend < 0 ? -dividend : dividend);
    unsigned __int128 bottom = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    if ((top | bottom) >> 53 == 0 || top == 0 || bottom == 0)
        return (double)dividend / (double)divisor;
    int shift = 0;
    for (; top >> 127 == 0; shift++)
        top <<= 1;
    double size = ldexp((double)(top / bottom | (top % bottom != 0)), -shift);
    return (dividend < 0) != (divisor < 0) ? -size : size;
}

static bool integer_power(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent; exponent >>= 1)
        if (((exponent & 1) && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return true;
}

static bool integer_result(enum operator_kind op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case OP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OP_POWER:
        return integer_power(a, b, result);
    default:
        if (b == -1)
            return integer_result(OP_MULTIPLY, a, op == OP_MODULO ? 0 : -1, result);
        bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
        *result = op == OP_MODULO ? a % b + rounded_up * b : a / b - rounded_up;
        return true;
    }
}

static double float_floor_division(enum operator_kind op, double a, double b)
{
    double rest = fmod(a, b), quotient = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0)) {
        rest += b;
        quotient -= 1;
    }
    if (op == OP_MODULO)
        return rest == 0 ? copysign(0, b) : rest;
    return quotient == 0 ? copysign(0, a / b) : floor(quotient) + (quotient - floor(quotient) > 0.5);
}

static double float_result(enum operator_kind op, double a, double b)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return op == OP_ADD ? a + b : a - b;
    if (op == OP_MULTIPLY || op == OP_DIVIDE)
        return op == OP_MULTIPLY ? a * b : a / b;
    return op == OP_POWER ? pow(a, b) : float_floor_division(op, a, b);
}

static bool apply_floats(struct eval *eval, enum operator_kind op, double a, double b, struct value *out)
{
    double result = float_result(op, a, b);
    if (isfinite(a) && isfinite(b) && !isfinite(result))
        return op == OP_POWER && isnan(result) ? FAIL(eval->error, "a negative number has no fractional power")
                                               : arithmetic_overflow(eval);
    *out = value_float(result);
    return true;
}

static bool apply_numbers(struct eval *eval, enum operator_kind op, struct value a, struct value b, struct value *out)
{
    double x = value_as_double(a), y = value_as_double(b);
    if (op == OP_POWER ? x == 0 && y < 0 && isfinite(y) : op >= OP_DIVIDE && y == 0)
        return FAIL(eval->error, "division by zero");
    if (!eval_is_integer(a) || !eval_is_integer(b) || (op == OP_POWER && y < 0))
        return apply_floats(eval, op, x, y, out);
    if (op == OP_DIVIDE) {
        *out = value_float(arithmetic_quotient(eval_integer(a), eval_integer(b)));
        return true;
    }
    *out = value_int(0);
    return integer_result(op, eval_integer(a), eval_integer(b), &out->integer) || arithmetic_overflow(eval);
}

static bool join_lists(struct eval *eval, struct value a, struct value b, struct value *out)
{
    struct value *items;
    if (!budget_list(eval, (uint64_t)a.len + b.len, &items))
        return false;
    for (size_t i = 0; i < (size_t)a.len + b.len; i++)
        items[i] = i < a.len ? a.items[i] : b.items[i - a.len];
    *out = value_list(items, a.len + b.len);
    return budget_check(eval, *out);
}

static bool repeat(struct eval *eval, struct value unit, int64_t times, struct value *out)
{
    /* More than UINT32_MAX is beyond every limit, and less cannot overflow. */
    uint64_t count = times > UINT32_MAX ? UINT32_MAX : (uint64_t)times;
    if (times < 0 || unit.len == 0)
        count = 0;
    uint64_t len = count * unit.len;
    if (unit.kind == VALUE_TEXT) {
        char *text;
        if (!budget_text(eval, len, &text))
            return false;
        for (size_t done = 0, step = unit.len; done < len; done += step, step = done < len - done ? done : len - done)
            memcpy(text + done, done ? text : unit.text, step);
        *out = value_textn(text, len);
        return true;
    }
    struct weight weight = {0};
    struct value *items;
    for (size_t i = 0; count && i < unit.len; i++)
        if (!budget_weigh(eval, unit.items[i], count, &weight))
            return false;
    if (!budget_list(eval, len, &items))
        return false;
    for (size_t i = 0; i < len; i++)
        items[i] = unit.items[i % unit.len];
    *out = value_list(items, len);
    return true;
}

static bool is_sequence(struct value value)
{
    return value.kind == VALUE_TEXT || value.kind == VALUE_LIST;
}

static bool refuse_kinds(struct eval *eval, enum operator_kind op, struct value a, struct value b)
{
    error_set(eval->error, "'%s' cannot combine %s and %s", operator_symbol(op), value_kind_name(a.kind),
              value_kind_name(b.kind));
    if (a.kind == VALUE_NULL || b.kind == VALUE_NULL)
        eval->error->kind = ERROR_NULL;
    else if (op == OP_MODULO && a.kind == VALUE_TEXT)
        error_hint(eval->error, "use format(value, spec)");
    else if (a.kind == VALUE_TEXT || b.kind == VALUE_TEXT)
        error_hint(eval->error, "str() makes text of a number; int() and float() make a number of text");
    return false;
}

bool arithmetic_apply(struct eval *eval, enum operator_kind op, struct value a, struct value b, struct value *out)
{
    if (eval_is_numeric(a) && eval_is_numeric(b))
        return apply_numbers(eval, op, a, b, out);
    if (op == OP_ADD && a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
        return eval_join(eval, (struct value[]){a, b}, 2, value_text(""), out);
    if (op == OP_ADD && a.kind == VALUE_LIST && b.kind == VALUE_LIST)
        return join_lists(eval, a, b, out);
    if (op == OP_MULTIPLY && is_sequence(a) && eval_is_integer(b))
        return repeat(eval, a, eval_integer(b), out);
    if (op == OP_MULTIPLY && eval_is_integer(a) && is_sequence(b))
        return repeat(eval, b, eval_integer(a), out);
    return refuse_kinds(eval, op, a, b);
}

bool arithmetic_sign(struct eval *eval, enum operator_kind op, struct value a, struct value *out)
{
    if (!eval_is_numeric(a))
        return eval_wrong_kind(eval, "a sign", "a number", a);
    if (a.kind != VALUE_FLOAT)
        return apply_numbers(eval, op, value_int(0), a, out);
    *out = value_float(op == OP_ADD ? a.number : -a.number);
    return true;
}
