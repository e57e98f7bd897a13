#include "base/number.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

enum shape { SHAPE_NONE, SHAPE_INTEGER, SHAPE_FLOAT };

static size_t count_digits(const char *text, const char *end)
{
    const char *at = text;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return (size_t)(at - text);
}

static size_t count_sign(const char *text, const char *end)
{
    return text < end && (*text == '-' || *text == '+');
}

static enum shape shape_of(const char *text, const char *end)
{
    text += count_sign(text, end);
    size_t digits = count_digits(text, end);
    text += digits;
    if (text == end)
        return digits ? SHAPE_INTEGER : SHAPE_NONE;
    if (*text == '.') {
        size_t decimals = count_digits(text + 1, end);
        digits += decimals;
        text += 1 + decimals;
    }
    if (text < end && (*text == 'e' || *text == 'E')) {
        text += 1 + count_sign(text + 1, end);
        size_t exponent = count_digits(text, end);
        if (!exponent)
            return SHAPE_NONE;
        text += exponent;
    }
    return digits && text == end ? SHAPE_FLOAT : SHAPE_NONE;
}

/* Counts downward, since the lowest integer has no positive twin. */
static bool read_integer(const char *text, const char *end, struct value *number)
{
    int64_t sum = 0;
    for (const char *at = text + count_sign(text, end); at < end; at++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_sub_overflow(sum, *at - '0', &sum))
            return false;
    if (*text != '-' && sum == INT64_MIN)
        return false;
    *number = value_int(*text == '-' ? sum : -sum);
    return true;
}

static struct value read_float(const char *text, size_t len)
{
    char small[64];
    char *copy = len < sizeof small ? small : xmalloc(len + 1);
    memcpy(copy, text, len);
    copy[len] = '\0';
    struct value number = value_float(strtod(copy, NULL));
    if (copy != small)
        free(copy);
    return number;
}

static bool is_special(const char *text, const char *end)
{
    text += count_sign(text, end);
    size_t len = (size_t)(end - text);
    return (len == 3 && (strncasecmp(text, "nan", 3) == 0 || strncasecmp(text, "inf", 3) == 0)) ||
           (len == 8 && strncasecmp(text, "infinity", 8) == 0);
}

bool number_read(const char *text, size_t len, struct value *number)
{
    enum shape shape = shape_of(text, text + len);
    if (shape == SHAPE_INTEGER)
        return read_integer(text, text + len, number);
    if (shape == SHAPE_NONE && !is_special(text, text + len))
        return false;
    *number = read_float(text, len);
    return true;
}

static bool is_one_of(const char *text, const char *a, const char *b, const char *c)
{
    return text_equal(text, a) || text_equal(text, b) || text_equal(text, c);
}

struct value number_type_scalar(const char *text, size_t len)
{
    if (strlen(text) != len)
        return value_textn(text, len);
    if (is_one_of(text, "", "~", "null"))
        return value_null();
    if (is_one_of(text, "true", "True", "TRUE") || is_one_of(text, "false", "False", "FALSE"))
        return value_bool(len == 4);
    const char *end = text + len, *digits = text + count_sign(text, end);
    bool padded = *digits == '0' && count_digits(digits, end) > 1;
    struct value number;
    if (padded || !number_read(text, len, &number) || !isfinite(value_as_double(number)))
        return value_textn(text, len);
    number.text = text;
    return number;
}

void number_print_int(struct buf *out, int64_t integer)
{
    char digits[24], *at = digits + sizeof digits;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--at = '-';
    buf_add(out, at, (size_t)(digits + sizeof digits - at));
}

/* Times and most measurements have few decimals, and those need no round trip through printf. */
static bool print_short_float(struct buf *out, double number)
{
    const int64_t million = 1000000;
    if (!(number >= 1e-4 && number < 1e9))
        return false;
    int64_t scaled = (int64_t)(number * 1e6 + 0.5);
    if ((double)scaled / 1e6 != number)
        return false;
    number_print_int(out, scaled / million);
    size_t point = out->len;
    number_print_int(out, million + scaled % million);
    out->data[point] = '.';
    size_t len = out->len;
    while (len > point + 2 && out->data[len - 1] == '0')
        len--;
    buf_truncate(out, len);
    return true;
}

/* Above a power of two the gap to the next double is twice that below, so there digits that are not the nearest may
 * read back where the nearest do not. A last 9 would carry, and give fewer digits, which were tried before. */
static bool reads_back(char *text, double size)
{
    double read = strtod(text, NULL);
    char *last = strchr(text, 'e') - 1;
    int exponent;
    if (read >= size || *last == '9' || frexp(size, &exponent) != 0.5)
        return read == size;
    ++*last;
    return strtod(text, NULL) == size;
}

static void print_long_float(struct buf *out, double number)
{
    char text[40];
    double size = fabs(number);
    for (int decimals = fpclassify(size) == FP_SUBNORMAL ? 0 : 14;; decimals++) {
        (void)snprintf(text, sizeof text, "%#.*e", decimals, size);
        if (decimals == 16 || reads_back(text, size))
            break;
    }
    const char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10), decimals = (int)(mark - text) - 2;
    while (decimals > 0 && text[1 + decimals] == '0')
        decimals--;
    buf_puts(out, signbit(number) ? "-" : "");
    if (exponent < -4 || exponent >= 16)
        buf_printf(out, "%.*s%s", decimals ? decimals + 2 : 1, text, mark);
    else
        buf_printf(out, "%.*f", decimals > exponent ? decimals - exponent : 1, size);
}

void number_print_float(struct buf *out, double number)
{
    if (!isfinite(number))
        buf_puts(out, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
    else if (!print_short_float(out, number))
        print_long_float(out, number);
}
