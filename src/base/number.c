#include "base/number.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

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

struct decimal decimal_scan(const char *text, size_t len)
{
    const char *end = text + len;
    struct decimal decimal = {.text = text, .sign = count_sign(text, end)};
    const char *at = text + decimal.sign;
    at += decimal.digits = count_digits(at, end);
    at += decimal.point = at < end && *at == '.';
    at += decimal.decimals = count_digits(at, end);
    if (at < end && (*at == 'e' || *at == 'E')) {
        size_t sign = count_sign(at + 1, end), digits = count_digits(at + 1 + sign, end);
        decimal.exponent = digits ? 1 + sign + digits : 0;
    }
    if (decimal.digits || decimal.decimals)
        decimal.len = (size_t)(at - text) + decimal.exponent;
    return decimal;
}

bool decimal_is_padded(struct decimal decimal)
{
    return decimal.digits > 1 && decimal.text[decimal.sign] == '0';
}

/* Each digit is added with its sign, since the lowest integer has no positive twin. */
bool decimal_to_integer(struct decimal decimal, size_t place, int64_t *integer)
{
    int sign = *decimal.text == '-' ? -1 : 1;
    int64_t sum = 0;
    for (size_t i = decimal.sign; i < decimal.len + place - decimal.decimals; i++) {
        int digit = i < decimal.len ? decimal.text[i] : '0';
        if (digit != '.' &&
            (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, sign * (digit - '0'), &sum)))
            return false;
    }
    *integer = sum;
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
    struct decimal decimal = decimal_scan(text, len);
    int64_t integer;
    if ((!len || decimal.len < len) && !is_special(text, text + len))
        return false;
    if (decimal.sign + decimal.digits < len)
        *number = read_float(text, len);
    else if (decimal_to_integer(decimal, 0, &integer))
        *number = value_int(integer);
    else
        return false;
    return true;
}

bool number_is_json(const char *text)
{
    struct decimal decimal = decimal_scan(text, strlen(text));
    return decimal.digits && !text[decimal.len] && *text != '+' && !decimal_is_padded(decimal) &&
           decimal.decimals >= decimal.point;
}

bool number_read_finite(const char *text, size_t len, struct value *number)
{
    return number_read(text, len, number) && (!isinf(value_as_double(*number)) || is_special(text, text + len));
}

/* The length of what stands between groups of thousands here, or 0. */
static size_t grouping_len(const char *text, char mark)
{
    /* After the ASCII ones: no-break space in UTF-8 and in Windows-1252, narrow and thin space, curly apostrophe. */
    static const char *const others[] = {" ", "'", "\xc2\xa0", "\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99"};
    if (*text == (mark == '.' ? ',' : '.'))
        return 1;
    for (size_t i = 0; *text && *text != mark && i < COUNT_OF(others); i++)
        if (text_starts(text, others[i]))
            return strlen(others[i]);
    return 0;
}

bool number_ungroup(const char *text, char mark, char *plain)
{
    static const char minus_sign[] = "\u2212";
    const char *end = text + strlen(text);
    if (text_starts(text, minus_sign)) {
        *plain++ = '-';
        text += strlen(minus_sign);
    } else if (count_sign(text, end)) {
        *plain++ = *text++;
    }
    size_t digits = count_digits(text, end);
    size_t gap = digits && digits <= 3 && *text != '0' ? grouping_len(text + digits, mark) : 0;
    plain = mempcpy(plain, text, digits);
    text += digits;
    for (const char *first = text; gap && !strncmp(text, first, gap) && count_digits(text + gap, end) == 3;
         text += gap + 3)
        plain = mempcpy(plain, text + gap, 3);
    for (const char *at = text; at <= end; at++)
        *plain++ = *at == mark ? '.' : *at;
    return mark == '.' || !strchr(text, '.');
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
    struct value number;
    if (decimal_is_padded(decimal_scan(text, len)) || !number_read(text, len, &number) ||
        !isfinite(value_as_double(number)))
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
    if (isnan(number))
        buf_puts(out, "nan");
    else if (isinf(number))
        buf_puts(out, number < 0 ? "-inf" : "inf");
    else if (!print_short_float(out, number))
        print_long_float(out, number);
}
