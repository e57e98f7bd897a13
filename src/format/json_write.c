#include "format/json.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

static void write_escape(struct buf *out, unsigned char c)
{
    static const char meanings[] = "\"\\\n\t\r", letters[] = "\"\\ntr";
    const char *meaning = c ? strchr(meanings, c) : NULL;
    if (meaning)
        buf_add(out, (char[]){'\\', letters[meaning - meanings]}, 2);
    else
        buf_printf(out, "\\u%04x", c);
}

void json_write_text(struct buf *out, const char *text, size_t len)
{
    size_t copied = 0;
    buf_putc(out, '"');
    for (size_t i = 0; i < len;) {
        uint32_t character = (unsigned char)text[i];
        if (character >= ' ' && character < 0x7f && character != '"' && character != '\\') {
            i++;
            continue;
        }
        size_t size = utf8_decode(text + i, len - i, &character);
        /* The controls from 0x7f to 0x9f are escaped too, since JSON is often shown on a terminal. */
        if (character < 0xa0 || character == UTF8_INVALID) {
            buf_add(out, text + copied, i - copied);
            if (character == UTF8_INVALID)
                buf_puts(out, UTF8_REPLACEMENT);
            else
                write_escape(out, (unsigned char)character);
            copied = i + size;
        }
        i += size;
    }
    if (len > copied)
        buf_add(out, text + copied, len - copied);
    buf_putc(out, '"');
}

static void write_float(struct buf *out, double number, enum json_style style)
{
    size_t start = out->len;
    number_print_float(out, number);
    if (!(style & JSON_POINTED) || strchr(out->data + start, '.'))
        return;
    char exponent[8];
    size_t mark = start + strcspn(out->data + start, "e");
    (void)snprintf(exponent, sizeof exponent, "%s", out->data + mark);
    buf_truncate(out, mark);
    buf_printf(out, ".0%s", exponent);
}

static void write_number(struct buf *out, struct value number, enum json_style style)
{
    if (number.kind == VALUE_FLOAT && !isfinite(number.number))
        buf_puts(out, "null");
    else if (number.text && number_is_json(number.text))
        buf_puts(out, number.text);
    else if (number.kind == VALUE_INT)
        number_print_int(out, number.integer);
    else
        write_float(out, number.number, style);
}

static void start_line(struct buf *out, size_t depth)
{
    buf_putc(out, '\n');
    while (depth--)
        buf_add(out, "  ", 2);
}

static void write_value(struct buf *out, struct value value, enum json_style style, size_t depth);

static void write_parts(struct buf *out, struct value value, enum json_style style, size_t depth)
{
    bool list = value.kind == VALUE_LIST;
    buf_putc(out, list ? '[' : '{');
    for (size_t i = 0; i < value.len; i++) {
        if (i)
            buf_add(out, ", ", style & JSON_INDENTED ? 1 : 2);
        if (style & JSON_INDENTED)
            start_line(out, depth + 1);
        if (!list) {
            json_write_text(out, value.fields[i].name, strlen(value.fields[i].name));
            buf_add(out, ": ", 2);
        }
        write_value(out, list ? value.items[i] : value.fields[i].value, style, depth + 1);
    }
    if (style & JSON_INDENTED && value.len)
        start_line(out, depth);
    buf_putc(out, list ? ']' : '}');
}

static void write_value(struct buf *out, struct value value, enum json_style style, size_t depth)
{
    if (value.kind == VALUE_TEXT)
        json_write_text(out, value.text, value.len);
    else if (value_is_number(value))
        write_number(out, value, style);
    else if (value.kind == VALUE_NULL)
        buf_puts(out, "null");
    else if (value.kind == VALUE_BOOL)
        buf_puts(out, value.boolean ? "true" : "false");
    else
        write_parts(out, value, style, depth);
}

void json_write(struct buf *out, struct value value, enum json_style style)
{
    write_value(out, value, style, 0);
}
