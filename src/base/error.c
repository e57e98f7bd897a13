#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>

enum { LISTED_NAMES = 24, SHOWN_BEFORE_CARET = 100, SHOWN_AFTER_CARET = 60 };

PRINTF_LIKE(3, 0) static void replace(struct error *error, struct position at, const char *format, va_list arguments)
{
    char message[sizeof error->message];
    (void)vsnprintf(message, sizeof message, format, arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->kind = ERROR_INPUT;
    error->number = 0;
    error->at = at;
    error->hint[0] = '\0';
}

void error_at(struct error *error, struct position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    replace(error, at, format, arguments);
    va_end(arguments);
}

void error_system(struct error *error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    replace(error, (struct position){0}, format, arguments);
    va_end(arguments);
    size_t len = strlen(error->message);
    (void)snprintf(error->message + len, sizeof error->message - len, ": %s", strerror(number));
    error->kind = ERROR_SYSTEM;
    error->number = number;
}

void error_hint(struct error *error, const char *format, ...)
{
    char hint[sizeof error->hint];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(hint, sizeof hint, format, arguments);
    va_end(arguments);
    memcpy(error->hint, hint, strlen(hint) + 1);
}

void error_suggest(struct error *error, const char *wrong, const char *const *valid, size_t count)
{
    struct buf hint = {0};
    const char *nearest = text_nearest(wrong, valid, count);
    if (nearest)
        buf_printf(&hint, "did you mean '%s'?", nearest);
    if (count > (nearest ? 1 : 0) && (!nearest || count <= LISTED_NAMES / 2)) {
        buf_puts(&hint, nearest ? " Valid: " : "valid: ");
        for (size_t i = 0; i < count && i < LISTED_NAMES * 2; i++)
            buf_printf(&hint, "%s%s", i ? ", " : "", valid[i]);
        buf_puts(&hint, count > LISTED_NAMES * 2 ? ", ..." : "");
    }
    error_hint(error, "%s", buf_text(&hint));
    buf_release(&hint);
}

void error_prefix(struct error *error, const char *format, ...)
{
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    size_t len = strlen(prefix);
    (void)snprintf(prefix + len, sizeof prefix - len, ": %.*s", (int)(sizeof prefix - 3), error->message);
    memcpy(error->message, prefix, sizeof prefix);
}

void error_locate(struct error *error, struct position at)
{
    if (!error->at.source)
        error->at = at;
}

static void add_place(struct position at, struct buf *out)
{
    text_add_printable(out, at.source->path, strlen(at.source->path));
    if (at.line)
        buf_printf(out, ":%u:%u", at.line, at.column ? at.column : 1);
    buf_puts(out, ": ");
}

static const char *skip_characters(const char *text, const char *end, size_t count)
{
    uint32_t character;
    for (; count && text < end; count--)
        text += utf8_decode(text, (size_t)(end - text), &character);
    return text;
}

/* Shows a window of a long line, so that the caret stays in sight. */
static void add_excerpt(struct position at, struct buf *out)
{
    const char *line = at.source->text, *end = line + at.source->len;
    for (uint32_t number = 1; number < at.line; number++) {
        line = memchr(line, '\n', (size_t)(end - line));
        if (!line)
            return;
        line++;
    }
    const char *stop = memchr(line, '\n', (size_t)(end - line));
    stop = stop ? stop : end;
    stop -= stop > line && stop[-1] == '\r';
    size_t before = at.column ? at.column - 1 : 0;
    const char *start = skip_characters(line, stop, before > SHOWN_BEFORE_CARET ? before - SHOWN_BEFORE_CARET : 0);
    const char *caret = skip_characters(line, stop, before);
    const char *last = skip_characters(caret, stop, SHOWN_AFTER_CARET + SHOWN_BEFORE_CARET);
    size_t line_at = out->len;
    buf_puts(out, start > line ? "  ..." : "  ");
    text_add_printable(out, start, (size_t)(caret - start));
    int indent = (int)text_width(out->data + line_at, out->len - line_at);
    text_add_printable(out, caret, (size_t)(last - caret));
    buf_printf(out, "%s\n%*s^\n", last < stop ? "..." : "", indent, "");
}

void error_render(const struct error *error, struct buf *out)
{
    if (error->at.source)
        add_place(error->at, out);
    else
        buf_puts(out, "xbench: ");
    text_add_printable(out, error->message, strlen(error->message));
    buf_putc(out, '\n');
    if (error->at.source && error->at.source->text && error->at.line)
        add_excerpt(error->at, out);
    if (error->hint[0]) {
        buf_puts(out, "  ");
        text_add_printable(out, error->hint, strlen(error->hint));
        buf_putc(out, '\n');
    }
}

char *error_line(const struct error *error, struct arena *arena)
{
    struct buf line = {0};
    if (error->at.source)
        add_place(error->at, &line);
    text_add_printable(&line, error->message, strlen(error->message));
    if (error->hint[0]) {
        buf_puts(&line, "; ");
        text_add_printable(&line, error->hint, strlen(error->hint));
    }
    return buf_finish(&line, arena);
}
