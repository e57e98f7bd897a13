#include "report/digits.h"

#include "base/number.h"

#include <math.h>

enum { MOST_DECIMALS = 8, DECIMALS_ALWAYS_SHOWN = 2, SPARE_DIGITS = 3 };

static bool is_whole(double number)
{
    return fabs(number - nearbyint(number)) <= number * 1e-14;
}

void digits_see(struct digits *digits, struct value number)
{
    double size = fabs(value_as_double(number));
    if (size == 0 || !isfinite(size))
        return;
    digits->least = digits->most == 0 ? size : fmin(digits->least, size);
    digits->most = fmax(digits->most, size);
    while (number.kind == VALUE_FLOAT && digits->needed <= MOST_DECIMALS && !is_whole(size * pow(10, digits->needed)))
        digits->needed++;
    if (number.kind == VALUE_FLOAT && size >= 1e15)
        digits->needed = MOST_DECIMALS + 1;
}

static int whole_digits(double size)
{
    return (int)floor(log10(size)) + 1;
}

int digits_decimals(const struct digits *digits, int significant)
{
    if (digits->needed <= DECIMALS_ALWAYS_SHOWN)
        return digits->needed;
    /* The smallest gives up all but two of its digits before the largest grows too long. */
    int decimals = significant - whole_digits(digits->least);
    int room = significant + SPARE_DIGITS - whole_digits(digits->most), fewest = 2 - whole_digits(digits->least);
    if (decimals > room)
        decimals = room > fewest ? room : fewest;
    if (decimals > digits->needed)
        decimals = digits->needed;
    if (decimals > MOST_DECIMALS || digits->most >= 1e15)
        return -1;
    return decimals < 0 ? 0 : decimals;
}

void digits_print(struct buf *out, struct value number, int decimals, int significant)
{
    if (number.kind == VALUE_INT) {
        number_print_int(out, number.integer);
        if (decimals > 0)
            buf_printf(out, ".%0*d", decimals, 0);
    } else if (!isfinite(number.number)) {
        number_print_float(out, number.number);
    } else if (decimals < 0) {
        buf_printf(out, "%.*g", significant, number.number);
    } else {
        buf_printf(out, "%.*f", decimals, number.number);
    }
}
