/* Python's format specifications: [[fill]align][sign][z][#][0][width][grouping][.precision][type] */
#include "base/number.h"
#include "base/text.h"
#include "expr/access.h"

#include <ctype.h>
#include <math.h>

enum { MOST_WIDTH = 10000 };

struct format_spec {
    const char *fill; /* NULL if not given */
    size_t fill_len;
    char align, sign, grouping, type;
    bool unsigned_zero, alternate, zero;
    int width, precision; /* the precision is -1 if not given */
};

static char take_one_of(const char **at, const char *choices)
{
    return **at && strchr(choices, **at) ? *(*at)++ : '\0';
}

/* Gives -1 if there are no digits. */
static int take_count(const char **at)
{
    int count = isdigit((unsigned char)**at) ? 0 : -1;
    for (; isdigit((unsigned char)**at); ++*at)
        count = count > MOST_WIDTH ? count : count * 10 + **at - '0';
    return count;
}

static bool parse_spec(const char *at, struct format_spec *spec)
{
    *spec = (struct format_spec){.precision = -1};
    size_t first = access_character_offset(at, strlen(at), 1);
    if (at[first] && strchr("<>=^", at[first])) {
        spec->fill = at;
        spec->fill_len = first;
        at += first;
    }
    spec->align = take_one_of(&at, "<>=^");
    spec->sign = take_one_of(&at, "+- ");
    spec->unsigned_zero = take_one_of(&at, "z");
    spec->alternate = take_one_of(&at, "#");
    spec->zero = take_one_of(&at, "0") && !spec->fill;
    spec->width = take_count(&at);
    spec->grouping = take_one_of(&at, ",_");
    if (take_one_of(&at, ".") && (spec->precision = take_count(&at)) < 0)
        return false;
    spec->type = take_one_of(&at, "bcdeEfFgGnosxX%");
    if (!spec->fill) {
        spec->fill = spec->zero ? "0" : " ";
        spec->fill_len = 1;
    }
    return !*at && spec->width <= MOST_WIDTH && spec->precision <= MOST_WIDTH && !(spec->grouping && spec->type == 'n');
}

static bool type_is(const struct format_spec *spec, const char *types)
{
    return spec->type && strchr(types, spec->type);
}

static void add_fill(struct buf *out, const struct format_spec *spec, size_t count)
{
    while (count--)
        buf_add(out, spec->fill, spec->fill_len);
}

static void add_aligned(struct buf *out, const struct format_spec *spec, const char *prefix, const char *body,
                        size_t len)
{
    size_t used = strlen(prefix) + access_character_count(body, len);
    size_t room = spec->width > 0 && (size_t)spec->width > used ? (size_t)spec->width - used : 0;
    size_t before = spec->align == '>' ? room : 0;
    if (spec->align == '^')
        before = room / 2;
    size_t between = spec->align == '=' ? room : 0;
    add_fill(out, spec, before);
    buf_puts(out, prefix);
    add_fill(out, spec, between);
    buf_add(out, body, len);
    add_fill(out, spec, room - before - between);
}

static bool format_text(struct buf *out, struct format_spec *spec, struct value text)
{
    if ((spec->type && spec->type != 's') || spec->sign || spec->unsigned_zero || spec->alternate || spec->grouping ||
        spec->align == '=')
        return false;
    size_t len = spec->precision < 0 ? text.len : access_character_offset(text.text, text.len, (size_t)spec->precision);
    add_aligned(out, spec, "", text.text, len);
    return true;
}

/* Zeros that fill the width are grouped like other digits. */
static void add_number(struct buf *out, const struct format_spec *spec, bool negative, const char *base,
                       const char *body)
{
    char prefix[4] = {spec->sign == '-' ? '\0' : spec->sign};
    if (negative)
        prefix[0] = '-';
    memcpy(prefix + strlen(prefix), base, strlen(base) + 1);
    size_t group = type_is(spec, "boxX") ? 4 : 3;
    size_t digits = strspn(body, type_is(spec, "xX") ? "0123456789abcdefABCDEF" : "0123456789"), count = digits;
    int others = (int)(strlen(prefix) + strlen(body + digits));
    while (spec->grouping && digits && spec->align == '=' && *spec->fill == '0' &&
           others + (int)(count + (count - 1) / group) < spec->width)
        count++;
    struct buf grouped = {0};
    for (size_t left = count; left; left--) {
        buf_putc(&grouped, left > digits ? '0' : body[digits - left]);
        if (spec->grouping && left > 1 && (left - 1) % group == 0)
            buf_putc(&grouped, spec->grouping);
    }
    buf_puts(&grouped, body + digits);
    add_aligned(out, spec, prefix, grouped.data, grouped.len);
    buf_release(&grouped);
}

static bool format_character(struct buf *out, const struct format_spec *spec, int64_t code)
{
    if (spec->sign || spec->alternate || spec->grouping || code < 0 || code > 0x10ffff)
        return false;
    struct buf character = {0};
    utf8_encode(&character, (uint32_t)code);
    add_aligned(out, spec, "", character.data, character.len);
    buf_release(&character);
    return true;
}

static bool format_integer(struct buf *out, const struct format_spec *spec, int64_t integer)
{
    unsigned radix = type_is(spec, "xX") ? 16 : 10;
    if (type_is(spec, "bo"))
        radix = spec->type == 'b' ? 2 : 8;
    if (spec->precision >= 0 || spec->unsigned_zero || spec->type == 's' || (radix != 10 && spec->grouping == ','))
        return false;
    if (spec->type == 'c')
        return format_character(out, spec, integer);
    char digits[65] = "", *at = digits + sizeof digits - 1;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--at = (spec->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[rest % radix];
    while (rest /= radix);
    add_number(out, spec, integer < 0, spec->alternate && radix != 10 ? (char[]){'0', spec->type, '\0'} : "", at);
    return true;
}

/* With a precision but no type: as g, but a fixed-point number always has a decimal. */
static void add_general(struct buf *out, const struct format_spec *spec, double size)
{
    int digits = spec->precision ? spec->precision : 1;
    buf_printf(out, "%.*e", digits - 1, size);
    size_t mark = strcspn(out->data, "e");
    int exponent = (int)strtol(out->data + mark + 1, NULL, 10);
    bool scientific = exponent < -4 || exponent >= digits - 1;
    buf_truncate(out, 0);
    buf_printf(out, scientific ? "%#.*e" : "%#.*f", scientific ? digits - 1 : digits - 1 - exponent, size);
    size_t end = strcspn(out->data, "e");
    while (!spec->alternate && out->data[end - 1] == '0' && (scientific || out->data[end - 2] != '.'))
        end--;
    buf_truncate(out, end - (!spec->alternate && out->data[end - 1] == '.'));
    if (scientific)
        buf_printf(out, "e%+03d", exponent);
}

static void add_shortest(struct buf *out, const struct format_spec *spec, struct value number)
{
    if (number.text && !spec->alternate) {
        buf_puts(out, number.text + strspn(number.text, "+-"));
        return;
    }
    number_print_float(out, fabs(number.number));
    if (spec->alternate && out->data[1] == 'e') {
        buf_putc(out, '\0');
        memmove(out->data + 2, out->data + 1, out->len - 2);
        out->data[1] = '.';
    }
}

static bool format_float(struct buf *out, const struct format_spec *spec, struct value number)
{
    if (type_is(spec, "bcdosxX"))
        return false;
    double real = value_as_double(number) * (spec->type == '%' ? 100 : 1), size = fabs(real);
    char conversion = spec->type == '%' ? 'f' : spec->type;
    if (!conversion || conversion == 'n')
        conversion = 'g';
    struct buf body = {0};
    if (spec->type || !isfinite(size))
        buf_printf(&body,
                   spec->alternate ? (char[]){'%', '#', '.', '*', conversion, '\0'}
                                   : (char[]){'%', '.', '*', conversion, '\0'},
                   spec->precision < 0 ? 6 : spec->precision, size);
    else if (spec->precision >= 0)
        add_general(&body, spec, size);
    else
        add_shortest(&body, spec, number);
    bool negative = signbit(real) && !isnan(real) && !(spec->unsigned_zero && strtod(body.data, NULL) == 0);
    buf_puts(&body, spec->type == '%' ? "%" : "");
    add_number(out, spec, negative, "", body.data);
    buf_release(&body);
    return true;
}

static bool format_value(struct buf *out, struct format_spec *spec, struct value value)
{
    if (value.kind == VALUE_TEXT)
        return format_text(out, spec, value);
    if (!spec->align)
        spec->align = spec->zero ? '=' : '>';
    if (eval_is_integer(value) && !type_is(spec, "eEfFgG%"))
        return format_integer(out, spec, eval_integer(value));
    return eval_is_numeric(value) && format_float(out, spec, value);
}

bool expr_format(struct arena *arena, struct value value, const char *spec, struct value *out, struct error *error)
{
    struct format_spec parsed;
    if (!parse_spec(spec, &parsed)) {
        error_set(error, "'%.200s' is not a format", spec);
        error_hint(error, "formats are Python's, such as .2f, ',d', >8 or .1%%; a width may be up to %d", MOST_WIDTH);
        return false;
    }
    struct buf text = {0};
    if (!*spec && eval_is_numeric(value)) {
        value_print(&text, value);
    } else if (!format_value(&text, &parsed, value)) {
        error_set(error, "the format '%.200s' does not suit %s", spec,
                  value.kind == VALUE_FLOAT ? "a number that is not an integer" : value_kind_name(value.kind));
        error->kind = value.kind == VALUE_NULL ? ERROR_NULL : ERROR_INPUT;
        return false;
    }
    *out = value_from_buf(arena, &text);
    return true;
}
