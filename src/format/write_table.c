#include "format/write_table.h"

#include "base/text.h"
#include "format/json.h"

#include <ctype.h>

bool table_format_named(const char *name, enum table_format *format)
{
    static const char *const names[] = {
        [TABLE_JSON] = "json", [TABLE_JSONL] = "jsonl", [TABLE_CSV] = "csv",
        [TABLE_TSV] = "tsv",   [TABLE_MARKDOWN] = "md",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i])) {
            *format = (enum table_format)i;
            return true;
        }
    return false;
}

/* A row to a line, so that grep finds whole rows and diff shows which changed. */
static void write_json(struct buf *out, const struct table *table, bool as_list)
{
    struct buf keys = {0};
    size_t *starts = xcalloc(table->columns.len + 1, sizeof *starts);
    for (size_t i = 0; i < table->columns.len; i++) {
        buf_puts(&keys, i ? ", " : "");
        json_write_text(&keys, table->columns.items[i], strlen(table->columns.items[i]));
        buf_puts(&keys, ": ");
        starts[i + 1] = keys.len;
    }
    if (as_list)
        buf_puts(out, table->row_count ? "[\n" : "[");
    for (size_t row = 0; row < table->row_count; row++) {
        buf_puts(out, as_list ? "  {" : "{");
        for (size_t i = 0; i < table->columns.len; i++) {
            buf_add(out, keys.data + starts[i], starts[i + 1] - starts[i]);
            json_write(out, table->rows[row][i], JSON_LINE | JSON_POINTED);
        }
        buf_puts(out, as_list && row + 1 < table->row_count ? "},\n" : "}\n");
    }
    buf_puts(out, as_list ? "]\n" : "");
    free(starts);
    buf_release(&keys);
}

/* Any usual separator asks for quotes, since a spreadsheet may split on another than ours. */
static bool needs_quotes(const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        char c = text[i];
        if (c == ',' || c == ';' || c == '\t' || c == '"' || c == '\n' || c == '\r')
            return true;
    }
    return len && (text[0] == ' ' || text[0] == '#' || text[len - 1] == ' ');
}

static void write_field(struct buf *out, const char *text, size_t len, bool raw)
{
    bool formula = !raw && len && text[0] && strchr("=+-@\t\r", text[0]);
    bool quoted = needs_quotes(text, len);
    if (quoted)
        buf_putc(out, '"');
    if (formula)
        buf_putc(out, '\'');
    for (const char *quote; quoted && (quote = memchr(text, '"', len)); text = quote + 1) {
        buf_add(out, text, (size_t)(quote + 1 - text));
        buf_putc(out, '"');
        len -= (size_t)(quote + 1 - text);
    }
    buf_add(out, text, len);
    if (quoted)
        buf_putc(out, '"');
}

static bool has_parts(struct value value)
{
    return value.kind == VALUE_LIST || value.kind == VALUE_MAP;
}

static void write_cell(struct buf *out, struct value value, bool raw)
{
    if (value.kind == VALUE_TEXT) {
        write_field(out, value.text, value.len, raw);
    } else if (has_parts(value)) {
        struct buf json = {0};
        json_write(&json, value, JSON_LINE);
        write_field(out, json.data, json.len, raw);
        buf_release(&json);
    } else if (value.kind != VALUE_NULL) {
        value_print(out, value);
    }
}

static void write_separated(struct buf *out, const struct table *table, char separator, bool raw)
{
    for (size_t i = 0; i < table->columns.len; i++) {
        if (i)
            buf_putc(out, separator);
        write_cell(out, value_text(table->columns.items[i]), raw);
    }
    buf_putc(out, '\n');
    for (size_t row = 0; row < table->row_count; row++) {
        size_t start = out->len;
        for (size_t i = 0; i < table->columns.len; i++) {
            if (i)
                buf_putc(out, separator);
            write_cell(out, table->rows[row][i], raw);
        }
        /* Readers pass over a blank line. */
        buf_puts(out, out->len == start ? "\"\"\n" : "\n");
    }
}

void markdown_add_text(struct buf *out, const char *text, size_t len)
{
    struct buf printable = {0};
    text_add_printable(&printable, text, len);
    for (size_t i = 0; i < printable.len; i++) {
        const char *c = printable.data + i;
        bool inside_word = i && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        if (*c == '&')
            buf_puts(out, "&amp;");
        else if (*c == '<' || *c == '>')
            buf_puts(out, *c == '<' ? "&lt;" : "&gt;");
        else if (strchr("\\|*`[]~$", *c) || (*c == '_' && !inside_word))
            buf_printf(out, "\\%c", *c);
        else
            buf_putc(out, *c);
    }
    buf_release(&printable);
}

static void write_markdown_cell(struct buf *out, struct value value)
{
    struct buf text = {0};
    if (value.kind != VALUE_NULL)
        value_print(&text, value);
    buf_putc(out, ' ');
    markdown_add_text(out, buf_text(&text), text.len);
    buf_puts(out, " |");
    buf_release(&text);
}

static bool holds_numbers(const struct table *table, size_t column)
{
    bool any = false;
    for (size_t row = 0; row < table->row_count; row++) {
        struct value value = table->rows[row][column];
        if (value.kind != VALUE_NULL && !value_is_number(value))
            return false;
        any |= value_is_number(value);
    }
    return any;
}

static void write_markdown(struct buf *out, const struct table *table)
{
    if (!table->columns.len) {
        buf_putc(out, '\n');
        return;
    }
    buf_putc(out, '|');
    for (size_t i = 0; i < table->columns.len; i++)
        write_markdown_cell(out, value_text(table->columns.items[i]));
    buf_puts(out, "\n|");
    for (size_t i = 0; i < table->columns.len; i++)
        buf_puts(out, holds_numbers(table, i) ? " ---: |" : " --- |");
    for (size_t row = 0; row < table->row_count; row++) {
        buf_puts(out, "\n|");
        for (size_t i = 0; i < table->columns.len; i++)
            write_markdown_cell(out, table->rows[row][i]);
    }
    buf_putc(out, '\n');
}

void table_write(struct buf *out, const struct table *table, enum table_format format, bool raw)
{
    if (format == TABLE_JSON || format == TABLE_JSONL)
        write_json(out, table, format == TABLE_JSON);
    else if (format == TABLE_MARKDOWN)
        write_markdown(out, table);
    else
        write_separated(out, table, format == TABLE_CSV ? ',' : '\t', raw);
}
