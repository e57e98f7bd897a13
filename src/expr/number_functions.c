#include "base/number.h"
#include "expr/arithmetic.h"
#include "expr/functions.h"
#include "table/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

static bool to_integer(struct eval *eval, double whole, struct value *out)
{
    if (isnan(whole))
        return FAIL(eval->error, "nan cannot be made an integer");
    if (whole < -0x1p63 || whole >= 0x1p63)
        return arithmetic_overflow(eval);
    *out = value_int((int64_t)whole);
    return true;
}

static bool round_with(const struct call_arguments *arguments, double (*to_whole)(double), struct value *out)
{
    if (!argument_number(arguments, 0))
        return false;
    if (arguments->values[0].kind == VALUE_FLOAT)
        return to_integer(arguments->eval, to_whole(arguments->values[0].number), out);
    *out = value_int(eval_integer(arguments->values[0]));
    return true;
}

static bool apply_floor(const struct call_arguments *arguments, struct value *out)
{
    return round_with(arguments, floor, out);
}

static bool apply_ceil(const struct call_arguments *arguments, struct value *out)
{
    return round_with(arguments, ceil, out);
}

static bool round_integer(struct eval *eval, int64_t integer, int64_t digits, struct value *out)
{
    __int128 unit = 1;
    for (int64_t i = digits < -20 ? -20 : digits; i < 0; i++)
        unit *= 10;
    __int128 rest = (integer % unit + unit) % unit, rounded = integer - rest;
    if (rest * 2 > unit || (rest * 2 == unit && rounded / unit % 2 != 0))
        rounded += unit;
    *out = value_int((int64_t)rounded);
    return out->integer == rounded || arithmetic_overflow(eval);
}

/* printf rounds the exact binary value, half to even, which is what Python does. */
static double round_float(double number, int digits)
{
    char text[800];
    if (digits >= 0) {
        (void)snprintf(text, sizeof text, "%.*f", digits, number);
        return strtod(text, NULL);
    }
    int kept = snprintf(text, sizeof text, "%.0f", fabs(trunc(number))) + digits;
    if (kept > 0) {
        (void)snprintf(text, sizeof text, "%.*e", kept - 1, number);
        return strtod(text, NULL);
    }
    bool past_half = text[0] > '5' || (text[0] == '5' && (text[1 + strspn(text + 1, "0")] || number != trunc(number)));
    (void)snprintf(text, sizeof text, "%de%d", kept == 0 && past_half, -digits);
    return copysign(strtod(text, NULL), number);
}

static bool apply_round(const struct call_arguments *arguments, struct value *out)
{
    enum { ALL_DIGITS = 400 };
    if (arguments->count == 1 || arguments->values[1].kind == VALUE_NULL)
        return round_with(arguments, nearbyint, out);
    struct value number = arguments->values[0];
    int64_t digits;
    if (!argument_number(arguments, 0) || !argument_integer(arguments, 1, &digits))
        return false;
    if (number.kind != VALUE_FLOAT)
        return round_integer(arguments->eval, eval_integer(number), digits, out);
    *out = value_float(number.number);
    if (!isfinite(number.number) || digits > ALL_DIGITS)
        return true;
    out->number = round_float(number.number, digits < -ALL_DIGITS ? -ALL_DIGITS : (int)digits);
    uint64_t steps = STEPS_TO_PRINT + (uint64_t)fmax(logb(number.number), 0) + (uint64_t)(digits > 0 ? digits : 0);
    return isfinite(out->number) ? budget_steps(arguments->eval, steps) : arithmetic_overflow(arguments->eval);
}

static bool apply_abs(const struct call_arguments *arguments, struct value *out)
{
    struct value number = arguments->values[0];
    return argument_number(arguments, 0) &&
           arithmetic_sign(arguments->eval, signbit(value_as_double(number)) ? OP_SUBTRACT : OP_ADD, number, out);
}

static bool apply_sqrt(const struct call_arguments *arguments, struct value *out)
{
    if (!argument_number(arguments, 0))
        return false;
    double number = value_as_double(arguments->values[0]);
    *out = value_float(sqrt(number));
    return !(number < 0) || FAIL(arguments->eval->error, "sqrt() needs a number that is not negative");
}

static bool apply_log2(const struct call_arguments *arguments, struct value *out)
{
    if (!argument_number(arguments, 0))
        return false;
    double number = value_as_double(arguments->values[0]);
    *out = value_float(log2(number));
    return !(number <= 0) || FAIL(arguments->eval->error, "log2() needs a number above zero");
}

/* Appends the text without the space around it, and without underscores between digits. */
static void add_bare_number(struct buf *out, struct value text)
{
    size_t start = strspn(text.text, " \t\n\v\f\r"), end = text.len;
    while (end > start && isspace((unsigned char)text.text[end - 1]))
        end--;
    for (const char *at = text.text + start; at < text.text + end; at++)
        if (*at != '_' || at == text.text || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1]))
            buf_putc(out, *at);
}

static bool read_text(const struct call_arguments *arguments, enum value_kind kind, struct value *out)
{
    struct buf bare = {0};
    add_bare_number(&bare, arguments->values[0]);
    const char *text = buf_text(&bare);
    struct decimal decimal = decimal_scan(text, bare.len);
    bool whole = decimal.digits && decimal.sign + decimal.digits == bare.len;
    bool ok = number_read(text, bare.len, out) && out->kind == kind;
    if (whole && kind == VALUE_FLOAT)
        *out = value_float(strtod(text, NULL));
    bool overflows = kind == VALUE_INT ? whole && !ok : (ok || whole) && isinf(out->number) && decimal.len;
    buf_release(&bare);
    if (overflows)
        return arithmetic_overflow(arguments->eval);
    return ok || whole ||
           FAIL(arguments->eval->error, "'%.200s' is not %s", arguments->values[0].text, value_kind_name(kind));
}

static bool apply_int(const struct call_arguments *arguments, struct value *out)
{
    if (arguments->values[0].kind == VALUE_TEXT)
        return argument_text(arguments, 0) && read_text(arguments, VALUE_INT, out);
    return round_with(arguments, trunc, out);
}

static bool apply_float(const struct call_arguments *arguments, struct value *out)
{
    if (arguments->values[0].kind == VALUE_TEXT)
        return argument_text(arguments, 0) && read_text(arguments, VALUE_FLOAT, out);
    if (!argument_number(arguments, 0))
        return false;
    *out = value_float(value_as_double(arguments->values[0]));
    return true;
}

static bool apply_convert(const struct call_arguments *arguments, struct value *out)
{
    const char *from = NULL, *to;
    return (arguments->count == 2 || argument_string(arguments, 1, &from)) &&
           argument_string(arguments, arguments->count - 1, &to) && budget_steps(arguments->eval, STEPS_TO_PRINT) &&
           units_convert(arguments->values[0], from, to, out, arguments->eval->error);
}

const struct function number_functions[] = {
    {"abs", "number", 1, 1, .apply = apply_abs},
    {"round", "number[, digits]", 1, 2, .apply = apply_round},
    {"floor", "number", 1, 1, .apply = apply_floor},
    {"ceil", "number", 1, 1, .apply = apply_ceil},
    {"sqrt", "number", 1, 1, .apply = apply_sqrt},
    {"log2", "number", 1, 1, .apply = apply_log2},
    {"int", "number or text", 1, 1, .apply = apply_int},
    {"float", "number or text", 1, 1, .apply = apply_float},
    {"convert", "quantity[, from], to", 2, 3, .apply = apply_convert},
    {0},
};
