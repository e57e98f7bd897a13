#include "table/units.h"

#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum { LONGEST_QUANTITY = 128, QUOTIENT_DIGITS = 40 };

struct unit_name {
    const char *text;
    size_t len;
};

/* times / over * 10^exponent. What is not exact in a double stays exact here. */
struct exact {
    unsigned __int128 times;
    uint64_t over;
    int exponent;
};

enum unit_kind { UNIT_TIME, UNIT_SIZE };

static const struct known_unit {
    const char *names; /* each between blanks */
    enum unit_kind kind;
    int exponent;
    uint64_t times;
} known_units[] = {
    {" s sec secs second seconds ", UNIT_TIME, 0, 1},
    {" ms msec msecs millisecond milliseconds ", UNIT_TIME, -3, 1},
    {" us \u00b5s \u03bcs usec usecs microsecond microseconds ", UNIT_TIME, -6, 1},
    {" ns nsec nsecs nanosecond nanoseconds ", UNIT_TIME, -9, 1},
    {" ps picosecond picoseconds ", UNIT_TIME, -12, 1},
    {" m min mins minute minutes ", UNIT_TIME, 0, 60},
    {" h hr hrs hour hours ", UNIT_TIME, 0, 3600},
    {" B byte bytes ", UNIT_SIZE, 0, 1},
    {" kB KB ", UNIT_SIZE, 3, 1},
    {" MB ", UNIT_SIZE, 6, 1},
    {" GB ", UNIT_SIZE, 9, 1},
    {" TB ", UNIT_SIZE, 12, 1},
    {" KiB Ki ", UNIT_SIZE, 0, UINT64_C(1) << 10},
    {" MiB Mi ", UNIT_SIZE, 0, UINT64_C(1) << 20},
    {" GiB Gi ", UNIT_SIZE, 0, UINT64_C(1) << 30},
    {" TiB Ti ", UNIT_SIZE, 0, UINT64_C(1) << 40},
};

static const struct unit_prefix {
    const char *text;
    int exponent;
} prefixes[] = {{"", 0},  {"n", -9}, {"u", -6}, {"\u00b5", -6}, {"\u03bc", -6}, {"m", -3},
                {"k", 3}, {"K", 3},  {"M", 6},  {"G", 9},       {"T", 12},      {"P", 15}};

static const struct exact ONE = {1, 1, 0};

static struct unit_name name_of(const char *text)
{
    return (struct unit_name){text, strlen(text)};
}

static struct unit_name name_after(struct unit_name name, size_t len)
{
    return (struct unit_name){name.text + len, name.len - len};
}

static bool same_name(struct unit_name a, struct unit_name b)
{
    return a.len == b.len && memcmp(a.text, b.text, a.len) == 0;
}

static struct unit_name before_slash(struct unit_name name)
{
    const char *slash = memchr(name.text, '/', name.len);
    return (struct unit_name){name.text, slash ? (size_t)(slash - name.text) : name.len};
}

static bool is_among(struct unit_name name, const char *names)
{
    if (!name.len || memchr(name.text, ' ', name.len))
        return false;
    for (const char *at = names; (at = strchr(at + 1, *name.text)) && *at;)
        if (at[-1] == ' ' && strncmp(at, name.text, name.len) == 0 && strnlen(at, name.len) == name.len &&
            at[name.len] == ' ')
            return true;
    return false;
}

static const struct known_unit *find_known(struct unit_name name)
{
    for (size_t i = 0; i < COUNT_OF(known_units); i++)
        if (is_among(name, known_units[i].names))
            return &known_units[i];
    return NULL;
}

/* What is left without the prefix; empty if the name does not start with it. */
static struct unit_name without_prefix(struct unit_name name, const struct unit_prefix *prefix)
{
    size_t len = strlen(prefix->text);
    return name_after(name, len < name.len && memcmp(name.text, prefix->text, len) == 0 ? len : name.len);
}

/* The prefix of a unit that is not known by name. mW, mm and kreq have one; msgs and nodes do not. */
static const struct unit_prefix *likely_prefix(struct unit_name name)
{
    for (const struct unit_prefix *prefix = prefixes + 1; prefix < prefixes + COUNT_OF(prefixes); prefix++) {
        struct unit_name rest = without_prefix(name, prefix);
        if (rest.len && (prefix->exponent > 0 || rest.len == 1 || !islower((unsigned char)*rest.text)))
            return prefix;
    }
    return NULL;
}

/* Of a bare k, K, M or G; else 0. */
static int multiplier_exponent(struct unit_name name)
{
    for (size_t i = 0; i < COUNT_OF(prefixes) && is_among(name, " k K M G "); i++)
        if (*prefixes[i].text == *name.text)
            return prefixes[i].exponent;
    return 0;
}

/* For units without a slash. */
static bool plain_factor(struct unit_name from, struct unit_name to, struct exact *factor)
{
    const struct known_unit *a = find_known(from), *b = find_known(to);
    if (a && b)
        *factor = (struct exact){a->times, b->times, a->exponent - b->exponent};
    if (a || b)
        return a && b && a->kind == b->kind;
    for (const struct unit_prefix *x = prefixes; x < prefixes + COUNT_OF(prefixes); x++) {
        for (const struct unit_prefix *y = prefixes; y < prefixes + COUNT_OF(prefixes); y++) {
            struct unit_name rest = without_prefix(from, x);
            *factor = (struct exact){1, 1, x->exponent - y->exponent};
            if (rest.len && same_name(rest, without_prefix(to, y)))
                return true;
        }
    }
    return false;
}

static bool find_factor(struct unit_name from, struct unit_name to, struct exact *factor)
{
    struct unit_name from_top = before_slash(from), to_top = before_slash(to);
    struct exact below = ONE;
    *factor = ONE;
    if (same_name(from, to))
        return true;
    /* For a size, K may be 1000 or 1024. */
    if (multiplier_exponent(from) && !find_known(to_top) && !likely_prefix(to_top) && !multiplier_exponent(to_top)) {
        factor->exponent = multiplier_exponent(from);
        return true;
    }
    bool is_rate = from_top.len < from.len;
    if (is_rate != (to_top.len < to.len) || !plain_factor(from_top, to_top, factor) ||
        (is_rate && !plain_factor(name_after(from, from_top.len + 1), name_after(to, to_top.len + 1), &below)))
        return false;
    factor->exponent -= below.exponent;
    return !__builtin_mul_overflow(factor->times, below.over, &factor->times) &&
           !__builtin_mul_overflow(factor->over, below.times, &factor->over);
}

static bool multiply(struct exact *number, struct exact factor)
{
    number->exponent += factor.exponent;
    number->over = factor.over;
    return !__builtin_mul_overflow(number->times, factor.times, &number->times);
}

/* Neither is a fraction. */
static bool add(struct exact *sum, struct exact term)
{
    while (sum->exponent != term.exponent) {
        struct exact *coarser = sum->exponent > term.exponent ? sum : &term;
        if (__builtin_mul_overflow(coarser->times, 10, &coarser->times))
            return false;
        coarser->exponent--;
    }
    return !__builtin_add_overflow(sum->times, term.times, &sum->times);
}

/* Without its sign. Digits past the 20th are dropped, which is more than a double holds. */
static struct exact exact_of(struct decimal decimal)
{
    struct exact number = {0, 1, -(int)decimal.decimals};
    const char *end = decimal.text + decimal.len - decimal.exponent;
    for (const char *at = decimal.text + decimal.sign; at < end; at++) {
        if (*at != '.' && number.times > INT64_MAX)
            number.exponent++;
        else if (*at != '.')
            number.times = number.times * 10 + (unsigned)(*at - '0');
    }
    number.exponent += decimal.exponent ? (int)fmax(-9999, fmin(strtod(end + 1, NULL), 9999)) : 0;
    return number;
}

/* Writes the quotient out in decimal, so that it is rounded once. */
static struct value round_exact(struct exact number, bool negative, bool of_integers)
{
    char text[2 * QUOTIENT_DIGITS + 16], *point = text + QUOTIENT_DIGITS, *start = point, *end = point;
    for (unsigned __int128 whole = number.times / number.over; whole || start == point; whole /= 10)
        *--start = (char)('0' + (int)(whole % 10));
    for (unsigned __int128 rest = number.times % number.over; rest && end < point + QUOTIENT_DIGITS;
         rest %= number.over)
        *end++ = (char)('0' + (int)((rest *= 10) / number.over));
    int exponent = number.exponent - (int)(end - point);
    for (; end - start > 1 && end[-1] == '0'; end--)
        exponent++;
    if (negative)
        *--start = '-';
    int64_t integer;
    if (of_integers && (exponent >= 0 || !number.times) &&
        decimal_to_integer(decimal_scan(start, (size_t)(end - start)), (size_t)abs(exponent), &integer))
        return value_int(integer);
    (void)snprintf(end, (size_t)(text + sizeof text - end), "e%d", exponent);
    return value_float(strtod(start, NULL));
}

/* A quantity as it was written. `unit` is empty for a bare number. */
struct written_quantity {
    struct exact size;
    struct unit_name unit;
    bool negative, of_integers;
};

static const char *skip_blanks(const char *at)
{
    /* Spreadsheets put a no-break space before a unit. */
    while (*at == ' ' || *at == '\t' || text_starts(at, "\u00a0"))
        at += *at == '\xc2' ? 2 : 1;
    return at;
}

/* Adds up 1:02:03.5 or 1h 2m 3.5s, in seconds. */
static bool read_duration(const char *at, struct written_quantity *quantity)
{
    struct exact sum = {0, 1, 0};
    bool is_clock = strchr(at, ':');
    double last = INFINITY;
    size_t parts = 0;
    for (; *at; parts++) {
        struct decimal part = decimal_scan(at, strlen(at));
        struct exact term = exact_of(part), factor = {60, 1, 0};
        if (!part.digits || (part.sign && parts) || part.exponent)
            return false;
        at = skip_blanks(at + part.len);
        quantity->of_integers &= !part.point;
        if (is_clock) {
            if ((parts && (part.digits != 2 || *part.text > '5')) || (*at && (*at++ != ':' || part.point || !*at)) ||
                !multiply(&sum, factor))
                return false;
        } else {
            struct unit_name unit = {at, strcspn(at, "0123456789 \t")};
            double worth = units_ratio(unit.text, unit.len, "s");
            if (!(worth < last) || !plain_factor(unit, name_of("s"), &factor) || !multiply(&term, factor))
                return false;
            last = worth;
            at = skip_blanks(at + unit.len);
        }
        if (!add(&sum, term))
            return false;
    }
    quantity->size = sum;
    quantity->unit = name_of("s");
    return parts > 1 && (!is_clock || parts <= 3);
}

static bool read_quantity(const char *text, struct written_quantity *quantity)
{
    struct decimal number = decimal_scan(text, strlen(text));
    const char *unit = skip_blanks(text + number.len);
    *quantity =
        (struct written_quantity){exact_of(number), name_of(unit), *text == '-', !number.point && !number.exponent};
    struct written_quantity duration = *quantity;
    if (strpbrk(unit, "0123456789") && read_duration(text, &duration))
        *quantity = duration;
    else if (*unit && strchr("0123456789,.:'", *unit))
        return false;
    return number.len;
}

/* Copies a scalar without the blanks around it. */
static bool copy_text(struct value value, char *copy)
{
    struct buf printed = {0};
    if (value.kind != VALUE_TEXT) {
        value_print(&printed, (struct value){value.kind, .integer = value.integer});
        value = value_textn(printed.data, printed.len);
    }
    const char *start = value.text, *end = start + value.len;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    size_t len = (size_t)(end - start);
    bool fits = len <= LONGEST_QUANTITY && !memchr(start, '\0', len);
    *(char *)mempcpy(copy, start, len < LONGEST_QUANTITY ? len : LONGEST_QUANTITY) = '\0';
    buf_release(&printed);
    return fits;
}

bool units_convert(struct value given, const char *from, const char *to, struct value *out, struct error *error)
{
    char text[LONGEST_QUANTITY + 1];
    struct written_quantity quantity;
    struct exact factor;
    *out = given;
    if (given.kind == VALUE_NULL || (value_is_number(given) && (!from || !isfinite(value_as_double(given)))))
        return true;
    if (given.kind != VALUE_TEXT && !value_is_number(given))
        return FAIL(error, "it is %s, not a number", value_kind_name(given.kind));
    bool fits = copy_text(given, text);
    /* NaN and infinity are the same in any unit. */
    size_t word = strcspn(text, " \t");
    if (fits && !strpbrk(text, "0123456789") && number_read(text, word, out) &&
        (!text[word] || find_factor(name_of(skip_blanks(text + word)), name_of(to), &factor)))
        return true;
    if (!fits || !read_quantity(text, &quantity)) {
        error_set(error, "'%s' is not a number", text);
        if (decimal_scan(text, strlen(text)).len && strchr(text, ','))
            error_hint(error,
                       "set decimal to '.' if commas set off thousands, or to ',' if a comma is the decimal mark");
        return false;
    }
    struct unit_name bare = name_of(from ? from : to), unit = quantity.unit.len ? quantity.unit : bare;
    if (!find_factor(unit, name_of(to), &factor)) {
        error_set(error, "'%s' cannot be converted from %.*s to %s", text, (int)unit.len, unit.text, to);
        const struct known_unit *wanted = find_known(before_slash(name_of(to)));
        if (multiplier_exponent(unit) && wanted && wanted->kind == UNIT_SIZE)
            error_hint(error, "tools count a bare %c by 1000 or by 1024, so read the number alone and name its unit",
                       *unit.text);
        return false;
    }
    bool in_range = multiply(&quantity.size, factor);
    *out = round_exact(quantity.size, quantity.negative, quantity.of_integers);
    return (in_range && isfinite(value_as_double(*out))) || FAIL(error, "'%s' is too large", text);
}

/* Quicker than round_exact, and the same for 1.1 and 1.10. */
static double approximate(struct exact number)
{
    for (; number.times && number.times % 10 == 0; number.times /= 10)
        number.exponent++;
    return (double)number.times / (double)number.over * exp10(number.exponent);
}

double units_ratio(const char *word, size_t len, const char *unit)
{
    struct unit_name from = {word, len}, to = name_of(unit);
    struct exact factor;
    if (find_factor(from, to, &factor) || find_factor(before_slash(from), to, &factor) ||
        (find_known(from) && find_factor(from, before_slash(to), &factor)))
        return approximate(factor);
    int exponent = multiplier_exponent(before_slash(from));
    double ratio = exponent ? pow(10, exponent) * units_ratio("B", 1, unit) : 0;
    /* A bare K may well be the KiB that is asked for. */
    return fabs(ratio - 1) < 0.1 ? 0 : ratio;
}

bool units_is_known(const char *word, size_t len)
{
    struct unit_name name = {word, len}, top = before_slash(name);
    if (find_known(top) || (top.len < len && find_known(name_after(name, top.len + 1))))
        return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (is_among(without_prefix(top, &prefixes[i]),
                     " % \u00b0C W J V Hz FLOP FLOPS bit bits bps cycles ops count "))
            return true;
    return false;
}

bool units_is_time(const char *unit)
{
    const struct known_unit *known = find_known(name_of(unit));
    return known && known->kind == UNIT_TIME;
}

/* In seconds and bytes, and without a prefix. */
static double worth_of(struct unit_name name)
{
    const struct known_unit *known = find_known(name);
    const struct unit_prefix *prefix = likely_prefix(name);
    if (known)
        return (double)known->times * pow(10, known->exponent);
    return pow(10, prefix ? prefix->exponent : multiplier_exponent(name));
}

/* Reads what it can of text that starts with a number, with any marks. `plain` gets the text that *quantity points to.
 */
static bool read_loosely(struct value value, char *plain, struct written_quantity *quantity)
{
    char text[LONGEST_QUANTITY + 1];
    size_t sign = value.len > 1 && *value.text == '-';
    if (!value.len || !isdigit((unsigned char)value.text[sign]))
        return false;
    copy_text(value, text);
    number_ungroup(text, '.', plain);
    if (!read_quantity(plain, quantity) && *quantity->unit.text == ',' && number_ungroup(text, ',', plain))
        read_quantity(plain, quantity);
    return true;
}

bool units_is_quantity(struct value text)
{
    char plain[LONGEST_QUANTITY + 1];
    struct written_quantity quantity;
    if (!read_loosely(text, plain, &quantity))
        return false;
    struct unit_name unit = quantity.unit;
    return !unit.len || units_is_known(unit.text, unit.len) || multiplier_exponent(unit) ||
           ((unit.text[-1] == ' ' || unit.text[-1] == '\xa0') && !strpbrk(unit.text, "0123456789 "));
}

double units_magnitude(struct value value)
{
    char plain[LONGEST_QUANTITY + 1];
    struct written_quantity quantity;
    if (value.kind != VALUE_TEXT)
        return value_is_number(value) ? value_as_double(value) : NAN;
    if (!read_loosely(value, plain, &quantity))
        return NAN;
    struct unit_name top = before_slash(quantity.unit);
    double size = approximate(quantity.size) * worth_of(top);
    if (top.len < quantity.unit.len)
        size /= worth_of(name_after(quantity.unit, top.len + 1));
    return quantity.negative ? -size : size;
}

int units_compare(struct value a, struct value b)
{
    double x = units_magnitude(a), y = isnan(x) ? NAN : units_magnitude(b);
    return islessgreater(x, y) ? (x > y) - (x < y) : value_compare(a, b);
}
