#include "report/terminal.h"

#include "base/text.h"
#include "report/view.h"

static void print_line(struct buf *out, const char *text, enum color color, struct terminal_style style)
{
    color_add(out, style.color ? color : COLOR_NONE, text, strlen(text));
    buf_putc(out, '\n');
}

static void print_text(struct buf *out, const char *text, size_t len)
{
    for (const char *end = text + len; text < end;) {
        const char *stop = memchr(text, '\n', (size_t)(end - text));
        text_add_printable(out, text, (size_t)((stop ? stop : end) - text));
        buf_putc(out, '\n');
        text = stop ? stop + 1 : end;
    }
}

void terminal_print_report(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                           const struct made *made, struct terminal_style style)
{
    struct arena arena = {0};
    struct view view = view_of_report(&arena, evaluation, report, made, style.width > 0);
    if (view.title)
        print_line(out, view.title, COLOR_BOLD, style);
    if (view.text.kind == VALUE_TEXT)
        print_text(out, view.text.text, view.text.len);
    grid_print(out, &view.grid, style);
    VEC_EACH (note, &view.notes)
        print_line(out, note->text, note->color, style);
    arena_release(&arena);
}

void report_print_table(struct buf *out, const struct table *table, struct terminal_style style)
{
    struct arena arena = {0};
    struct grid grid = view_of_table(&arena, table);
    grid_print(out, &grid, style);
    arena_release(&arena);
}
