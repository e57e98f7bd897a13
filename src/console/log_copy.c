#include "console/log_copy.h"

#include "base/color.h"
#include "base/file.h"
#include "base/text.h"
#include "log/text.h"

#include <errno.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024, ESCAPE = 0x1b };

static bool is_color(const char *start, const char *end)
{
    return end - start >= 3 && start[1] == '[' && end[-1] == 'm' &&
           start + 2 + strspn(start + 2, "0123456789;:") == end - 1;
}

static void add_printable(const struct log_copy *copy, const char *at, const char *end, struct buf *out)
{
    bool colored = false;
    for (const char *stop; at < end; at = stop) {
        stop = at + 1;
        if (*at == ESCAPE) {
            stop = log_skip_escape(at, end);
            if (copy->color && is_color(at, stop)) {
                buf_add(out, at, (size_t)(stop - at));
                colored = true;
            }
        } else if (*at == '\t') {
            buf_putc(out, '\t');
        } else {
            while (stop < end && *stop != ESCAPE && *stop != '\t')
                stop++;
            text_add_printable(out, at, (size_t)(stop - at));
        }
    }
    if (colored)
        buf_puts(out, COLOR_RESET);
}

/* Of a line that was redrawn with CR, as a progress bar is, only the last state is shown. */
static void end_line(struct log_copy *copy, struct buf *out)
{
    const char *start = buf_text(&copy->line), *end = start + copy->line.len;
    while (end > start && end[-1] == '\r')
        end--;
    const char *redrawn = memrchr(start, '\r', (size_t)(end - start));
    buf_puts(out, copy->prefix ? copy->prefix : "");
    add_printable(copy, redrawn ? redrawn + 1 : start, end, out);
    buf_putc(out, '\n');
    buf_truncate(&copy->line, 0);
}

static void add_lines(struct log_copy *copy, const char *at, const char *end, struct buf *out)
{
    while (at < end) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        buf_add(&copy->line, at, (size_t)((newline ? newline : end) - at));
        if (newline || copy->line.len >= CHUNK)
            end_line(copy, out);
        at = newline ? newline + 1 : end;
    }
}

static bool was_replaced(const struct log_copy *copy)
{
    struct stat opened, named;
    return fstat(copy->fd, &opened) == 0 && stat(copy->path, &named) == 0 && opened.st_ino != named.st_ino;
}

static void close_file(struct log_copy *copy, struct buf *out)
{
    if (copy->line.len)
        end_line(copy, out);
    if (copy->is_open)
        close(copy->fd);
    copy->is_open = false;
}

bool log_copy_step(struct log_copy *copy, struct buf *out)
{
    if (!copy->is_open) {
        struct stat status;
        struct error ignored;
        copy->fd = file_open(copy->path, &status, &ignored);
        copy->is_open = copy->fd >= 0;
    }
    if (!copy->is_open)
        return false;
    /* Asked first, so that the old file's last bytes cannot slip in between. */
    bool replaced = was_replaced(copy);
    char chunk[CHUNK];
    ssize_t got = TEMP_FAILURE_RETRY(read(copy->fd, chunk, sizeof chunk));
    if (got > 0 && copy->raw)
        buf_add(out, chunk, (size_t)got);
    else if (got > 0)
        add_lines(copy, chunk, chunk + got, out);
    else if (replaced)
        close_file(copy, out);
    return got > 0 || replaced;
}

void log_copy_finish(struct log_copy *copy, struct buf *out)
{
    close_file(copy, out);
    buf_release(&copy->line);
}
