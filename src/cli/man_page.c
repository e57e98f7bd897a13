#include "cli/help.h"
#include "cli/subcommand.h"

#include <ctype.h>
#include <limits.h>

static void add_escaped(struct buf *out, const char *text)
{
    static const char *const escapes[UCHAR_MAX + 1] = {
        ['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['`'] = "\\(ga"};
    for (; *text; text++) {
        const char *escape = escapes[(unsigned char)*text];
        buf_add(out, escape ? escape : text, escape ? strlen(escape) : 1);
    }
}

/* The leading \& keeps a line that starts with a dot from being a request. */
static void add_line(struct buf *out, const char *text)
{
    buf_puts(out, "\\&");
    add_escaped(out, text);
    buf_putc(out, '\n');
}

/* Words in capitals are what the user fills in. */
static void add_usage(struct buf *out, const char *usage)
{
    for (const char *at = usage; *at; at++) {
        bool capital = isupper((unsigned char)*at);
        if (capital && (at == usage || !isupper((unsigned char)at[-1])))
            buf_puts(out, "\\fI");
        add_escaped(out, (char[]){*at, '\0'});
        if (capital && !isupper((unsigned char)at[1]))
            buf_puts(out, "\\fR");
    }
}

static void add_option(struct buf *out, const struct option *option)
{
    buf_puts(out, ".TP\n");
    if (option->letter)
        buf_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    buf_puts(out, "\\fB\\-\\-");
    add_escaped(out, option->name);
    buf_puts(out, "\\fR");
    if (option->value) {
        buf_puts(out, option->value_is_optional ? "[=" : " ");
        add_usage(out, option->value);
        buf_puts(out, option->value_is_optional ? "]" : "");
    }
    buf_putc(out, '\n');
    add_line(out, option->help);
}

static void add_options(struct buf *out, option_set set)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (option_set_has(set, id))
            add_option(out, option_get(id));
}

void man_page_write(struct buf *out)
{
    buf_puts(out, ".SH OPTIONS\nEvery command takes these.\n");
    add_options(out, OPTIONS_COMMON);
    buf_puts(out, ".SH COMMANDS\n");
    for (const struct subcommand *const *each = subcommands; *each; each++) {
        buf_printf(out, ".SS %s\n\\fBxbench %s\\fR%s", (*each)->name, (*each)->name, *(*each)->usage ? " " : "");
        add_usage(out, (*each)->usage);
        buf_puts(out, "\n.PP\n");
        add_line(out, (*each)->details);
        add_options(out, (*each)->options);
    }
}
