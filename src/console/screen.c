#include "console/screen.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

#define ERASE_FRAME "\r\033[J"

static bool in_foreground(void)
{
    pid_t group = tcgetpgrp(STDERR_FILENO);
    return group < 0 || group == getpgrp();
}

static void erase_now(void)
{
    if (in_foreground())
        file_write_all(STDERR_FILENO, ERASE_FRAME, strlen(ERASE_FRAME));
}

/* Ctrl-Z: makes way for the shell's prompt, then stops as if there were no handler. */
static void erase_and_stop(int number)
{
    int saved = errno;
    struct sigaction handler;
    erase_now();
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &handler);
    raise(number);
    sigaction(number, &handler, NULL);
    errno = saved;
}

void screen_open(struct screen *screen, struct console *console)
{
    *screen = (struct screen){.console = console};
    sigaction(SIGTSTP, NULL, &screen->earlier_stop);
    if (screen->earlier_stop.sa_handler == SIG_DFL)
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = erase_and_stop, .sa_flags = SA_RESTART | SA_NODEFER},
                  NULL);
}

void screen_close(struct screen *screen)
{
    screen_erase(screen);
    sigaction(SIGTSTP, &screen->earlier_stop, NULL);
    buf_release(&screen->frame);
}

bool screen_begin(struct screen *screen)
{
    if (!in_foreground())
        return false;
    screen->window = channel_window(&screen->console->err);
    screen->lines = screen->column = 0;
    buf_truncate(&screen->frame, 0);
    buf_putc(&screen->frame, '\r');
    return true;
}

/* The last column stays free: terminals disagree on where the cursor is after it. */
void screen_add(struct screen *screen, enum color color, const char *text)
{
    struct buf part = {0};
    text_add_printable(&part, text, strlen(text));
    size_t room = screen->window.columns - 1 - screen->column, fitting = text_fit(part.data, part.len, room);
    screen->column += fitting < part.len ? room : text_width(part.data, fitting);
    buf_truncate(&part, fitting);
    channel_add(&screen->console->err, &screen->frame, color, buf_text(&part));
    buf_release(&part);
}

void screen_next_line(struct screen *screen)
{
    buf_puts(&screen->frame, "\033[K\r\n");
    screen->lines++;
    screen->column = 0;
}

void screen_show(struct screen *screen)
{
    buf_puts(&screen->frame, "\033[J\r");
    if (screen->lines)
        buf_printf(&screen->frame, "\033[%zuA", screen->lines);
    /* Ctrl-Z may have come, and `bg` after it, while the frame was made. */
    sigset_t stop, earlier;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigprocmask(SIG_BLOCK, &stop, &earlier);
    if (in_foreground())
        console_tell(screen->console, &screen->frame);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    screen->drawn = true;
}

void screen_erase(struct screen *screen)
{
    if (screen->drawn)
        erase_now();
    screen->drawn = false;
}
