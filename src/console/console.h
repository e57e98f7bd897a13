/* Standard output, for results, and standard error, for everything else. A failed write never stops a command: what
 * follows is dropped, and console_finish accounts for it. */
#pragma once

#include "base/color.h"
#include "base/error.h"
#include "base/value.h"
#include "report/reports.h"

enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SYSTEM = 3, EXIT_GUARD = 125 };

struct channel {
    int fd;
    bool is_terminal, color;
    bool can_redraw; /* a terminal that understands cursor movement */
    int failure;     /* the errno of a failed write, or 0 */
};

struct console {
    struct channel out, err;
    bool quiet, verbose;
    /* Output that is not yet written. Append to it freely, and call console_drain now and then. */
    struct buf pending;
};

/* `color` is the value of --color, or NULL. */
void console_init(struct console *console, const char *color);
/* Flushes and releases the console. Returns `status`, or EXIT_SYSTEM if output was lost other than to a closed pipe. */
int console_finish(struct console *console, int status);

PRINTF_LIKE(2, 3) void console_print(struct console *console, const char *format, ...);
/* Made printable, and with a line end. */
void console_print_line(struct console *console, enum color color, const char *text);
void console_print_json(struct console *console, struct value value);
/* Writes the pending output if there is much of it. */
void console_drain(struct console *console);
void console_flush(struct console *console);

/* Writes to standard error as it is, after the pending output. */
void console_tell(struct console *console, const struct buf *text);
/* These write "xbench: " and one line, made printable, to standard error. --quiet drops a note. */
PRINTF_LIKE(2, 3) void console_note(struct console *console, const char *format, ...);
PRINTF_LIKE(2, 3) void console_warn(struct console *console, const char *format, ...);
/* Shows the error, and returns the exit status for it. */
int console_fail(struct console *console, const struct error *error);

struct window {
    size_t columns, rows;
};
/* As it is now. Zeros for what is no terminal. */
struct window channel_window(const struct channel *channel);

/* Appends text made printable, in colour if the channel that it is meant for has that. */
void channel_add(const struct channel *channel, struct buf *out, enum color color, const char *text);

struct terminal_style console_style(const struct console *console);
/* `format_name` is the value of --format, or NULL. */
void console_print_table(struct console *console, const struct table *table, const char *format_name);

/* An absolute path as it could be typed in the current folder. */
const char *console_path(struct arena *arena, const char *path);
/* "xbench status RECIPE", for advice. `recipe` is as it was typed, or NULL. */
const char *console_advice(struct arena *arena, const char *recipe, const char *subcommand);

/* For "%zu job%s". */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
