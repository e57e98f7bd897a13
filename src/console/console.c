#include "console/console.h"

#include "base/path.h"
#include "base/text.h"
#include "format/json.h"
#include "format/write_table.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PENDING_LIMIT = 64 * 1024, USUAL_COLUMNS = 80, USUAL_ROWS = 24 };

static struct channel open_channel(int fd, const char *color)
{
    const char *term = getenv("TERM"), *no_color = getenv("NO_COLOR");
    struct channel channel = {.fd = fd, .is_terminal = isatty(fd)};
    channel.can_redraw = channel.is_terminal && term && *term && !text_equal(term, "dumb");
    if (color && !text_equal(color, "auto"))
        channel.color = text_equal(color, "always");
    else
        channel.color = channel.can_redraw && !(no_color && *no_color);
    return channel;
}

void console_init(struct console *console, const char *color)
{
    *console = (struct console){.out = open_channel(STDOUT_FILENO, color), .err = open_channel(STDERR_FILENO, color)};
}

/* Another program that shares the descriptor may have made it non-blocking. */
static void channel_write(struct channel *channel, const char *data, size_t len)
{
    while (len && !channel->failure) {
        ssize_t written = write(channel->fd, data, len);
        if (written >= 0) {
            data += written;
            len -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = channel->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            channel->failure = errno;
        }
    }
}

void console_flush(struct console *console)
{
    if (!console->pending.len)
        return;
    channel_write(&console->out, console->pending.data, console->pending.len);
    buf_truncate(&console->pending, 0);
}

void console_drain(struct console *console)
{
    if (console->pending.len >= PENDING_LIMIT)
        console_flush(console);
}

/* The caller frees it. */
PRINTF_LIKE(1, 0) static char *format_text(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

void console_print(struct console *console, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text(format, arguments);
    va_end(arguments);
    buf_puts(&console->pending, text);
    free(text);
    console_drain(console);
}

void console_print_line(struct console *console, enum color color, const char *text)
{
    channel_add(&console->out, &console->pending, color, text);
    console_print(console, "\n");
}

void console_print_json(struct console *console, struct value value)
{
    json_write(&console->pending, value, JSON_INDENTED);
    buf_putc(&console->pending, '\n');
}

void console_tell(struct console *console, const struct buf *text)
{
    console_flush(console);
    channel_write(&console->err, text->data, text->len);
}

PRINTF_LIKE(3, 0)
static void tell_line(struct console *console, enum color color, const char *format, va_list arguments)
{
    char *text = format_text(format, arguments);
    struct buf line = {0};
    channel_add(&console->err, &line, color, "xbench: ");
    channel_add(&console->err, &line, COLOR_NONE, text);
    buf_putc(&line, '\n');
    console_tell(console, &line);
    buf_release(&line);
    free(text);
}

void console_note(struct console *console, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!console->quiet)
        tell_line(console, COLOR_FAINT, format, arguments);
    va_end(arguments);
}

void console_warn(struct console *console, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell_line(console, COLOR_WARNING, format, arguments);
    va_end(arguments);
}

int console_fail(struct console *console, const struct error *error)
{
    struct buf text = {0};
    error_render(error, &text);
    console_tell(console, &text);
    buf_release(&text);
    return error->kind == ERROR_SYSTEM ? EXIT_SYSTEM : EXIT_USAGE;
}

int console_finish(struct console *console, int status)
{
    console_flush(console);
    buf_release(&console->pending);
    /* A reader that has left, as `head` does, wanted no more. */
    if (!console->out.failure || console->out.failure == EPIPE)
        return status;
    console_warn(console, "cannot write to standard output: %s", strerror(console->out.failure));
    return EXIT_SYSTEM;
}

struct window channel_window(const struct channel *channel)
{
    struct winsize size = {0};
    if (!channel->is_terminal)
        return (struct window){0};
    ioctl(channel->fd, TIOCGWINSZ, &size);
    return (struct window){size.ws_col ? size.ws_col : USUAL_COLUMNS, size.ws_row ? size.ws_row : USUAL_ROWS};
}

void channel_add(const struct channel *channel, struct buf *out, enum color color, const char *text)
{
    color_add(out, channel->color ? color : COLOR_NONE, text, strlen(text));
}

const char *console_path(struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    const char *inside = getcwd(folder, sizeof folder) ? path_below(folder, path) : NULL;
    if (!inside)
        return path;
    return arena_strdup(arena, *inside ? inside : ".");
}

const char *console_advice(struct arena *arena, const char *recipe, const char *subcommand)
{
    struct buf out = {0};
    buf_printf(&out, "xbench %s", subcommand);
    if (recipe) {
        buf_putc(&out, ' ');
        text_add_shell_word(&out, recipe);
    }
    return buf_finish(&out, arena);
}

struct terminal_style console_style(const struct console *console)
{
    return (struct terminal_style){.color = console->out.color, .width = channel_window(&console->out).columns};
}

/* Results of jobs are in the table, so even what is meant for programs is made printable on its way to a terminal. */
static void add_for_terminal(struct buf *out, const struct buf *text)
{
    for (const char *at = buf_text(text), *end = at + text->len; at < end;) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\t' && *stop != '\r')
            stop++;
        text_add_printable(out, at, (size_t)(stop - at));
        if (stop < end && *stop != '\r')
            buf_putc(out, *stop);
        at = stop + 1;
    }
}

void console_print_table(struct console *console, const struct table *table, const char *format_name)
{
    enum table_format format;
    if (!format_name || !table_format_named(format_name, &format)) {
        report_print_table(&console->pending, table, console_style(console));
    } else if (!console->out.is_terminal) {
        table_write(&console->pending, table, format, false);
    } else {
        struct buf text = {0};
        table_write(&text, table, format, false);
        add_for_terminal(&console->pending, &text);
        buf_release(&text);
    }
}
