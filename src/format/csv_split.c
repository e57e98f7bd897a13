#include "format/csv_split.h"

#include "format/text_input.h"

static inline bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static inline bool ends_field(char c, char separator)
{
    return c == separator ||
           ((unsigned char)c <= '\r' && (c == '\n' || c == '\r' || !c || (c == '\t' && separator == ' ')));
}

static inline const char *skip_padding(const char *at, char separator)
{
    while (is_padding(*at, separator))
        at++;
    return at;
}

/* Returns the closing quote, or the NUL. */
static const char *find_closing_quote(const char *at, size_t *lines)
{
    for (;; at++) {
        at += strcspn(at, "\"\r\n");
        if (!*at || (*at == '"' && at[1] != '"'))
            return at;
        if (*at == '"')
            at++;
        else
            *lines += text_input_line_end(at) == 1;
    }
}

static inline const char *take_bare(const char *at, char separator, struct csv_field *field)
{
    const char *start = at;
    while (!ends_field(*at, separator))
        at++;
    const char *stop = at;
    while (stop > start && is_padding(stop[-1], separator))
        stop--;
    *field = (struct csv_field){start, (uint32_t)(stop - start), false};
    return at;
}

enum csv_split_result csv_split(const char *at, const char *end, bool ended, char separator, struct csv_record *record)
{
    record->fields.len = record->extent = record->lines = 0;
    for (;; at++) {
        struct csv_field field;
        at = skip_padding(at, separator);
        if (*at == '"') {
            size_t lines = 0;
            const char *quote = find_closing_quote(at + 1, &lines);
            if (quote == end)
                return ended ? CSV_OPEN_QUOTE : CSV_NEEDS_MORE;
            field = (struct csv_field){at + 1, (uint32_t)(quote - at - 1), true};
            at = separator == ' ' ? quote + 1 : skip_padding(quote + 1, separator);
            if (!ends_field(*at, separator))
                return CSV_TEXT_AFTER_QUOTE;
            record->lines += lines;
        } else {
            at = take_bare(at, separator, &field);
        }
        VEC_PUSH(&record->fields, field);
        if (field.len)
            record->extent = record->fields.len;
        if (*at != separator && *at != '\t')
            break;
    }
    if (!ended && end - at < 2)
        return CSV_NEEDS_MORE;
    record->lines += at < end;
    record->next = at + text_input_line_end(at);
    return CSV_WHOLE;
}

char *csv_field_text(struct arena *arena, struct csv_field field, size_t *len)
{
    char *text;
    *len = field.len;
    if (encoding_is_utf8(field.text, field.len)) {
        text = arena_strndup(arena, field.text, field.len);
    } else {
        struct buf repaired = {0};
        encoding_add_repaired(&repaired, field.text, field.len);
        *len = repaired.len;
        text = buf_finish(&repaired, arena);
    }
    if (!field.quoted || !strpbrk(text, "\"\r"))
        return text;
    char *out = text;
    for (const char *c = text; *c; c++) {
        c += *c == '"' || text_input_line_end(c) == 2;
        *out++ = *c == '\r' ? '\n' : *c;
    }
    *out = '\0';
    *len = (size_t)(out - text);
    return text;
}

bool csv_record_is_rule(const struct csv_record *record)
{
    if (record->fields.len == 1 && strncmp(record->fields.items[0].text, "```", 3) == 0)
        return true;
    for (size_t i = 0; i < record->extent; i++) {
        struct csv_field field = record->fields.items[i];
        if (field.quoted || (field.len && (field.len < 3 || strspn(field.text, "-=:+") < field.len)))
            return false;
    }
    return record->extent > 0;
}
