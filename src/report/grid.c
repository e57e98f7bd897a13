#include "report/grid.h"

#include "base/text.h"

enum { GAP = 2, NARROWEST_CUT = 10 };

#define ELLIPSIS "\xe2\x80\xa6"

struct widths {
    size_t text, note; /* a note's width has the space before it */
};

void grid_add_inked(struct buf *out, const char *text, size_t len, enum ink ink, struct terminal_style style)
{
    static const char *const codes[] = {"", "\033[1m", "\033[2m", "\033[1;32m", "\033[31m", "\033[33m"};
    bool inked = style.color && ink != INK_PLAIN && len;
    buf_puts(out, inked ? codes[ink] : "");
    buf_add(out, text, len);
    buf_puts(out, inked ? "\033[0m" : "");
}

static size_t width_of(const char *text)
{
    return text ? text_width(text, strlen(text)) : 0;
}

static void widen(size_t *width, size_t least)
{
    *width = *width < least ? least : *width;
}

static void measure(const struct grid *grid, struct widths *widths)
{
    VEC_EACH (row, &grid->rows) {
        for (size_t i = 0; row->entries && i < grid->column_count; i++) {
            widen(&widths[i].text, width_of(row->entries[i].text));
            widen(&widths[i].note, row->entries[i].note ? 1 + width_of(row->entries[i].note) : 0);
        }
    }
}

static size_t total_width(const struct grid *grid, const struct widths *widths, size_t longest_text)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        bool is_cut = !grid->is_numeric[i] && widths[i].text > longest_text;
        total += (i ? GAP : 0) + (is_cut ? longest_text : widths[i].text) + widths[i].note;
    }
    return total;
}

/* The longest texts give way first. */
static void narrow(const struct grid *grid, struct widths *widths, size_t room)
{
    size_t longest = room;
    while (longest > NARROWEST_CUT && total_width(grid, widths, longest) > room)
        longest--;
    widen(&longest, NARROWEST_CUT);
    for (size_t i = 0; i < grid->column_count; i++)
        if (!grid->is_numeric[i] && widths[i].text > longest)
            widths[i].text = longest;
}

/* Spaces are owed until something follows them, so that no line ends in one. */
static void add_part(struct buf *out, size_t *owed, const char *text, size_t len, enum ink ink,
                     struct terminal_style style)
{
    for (; len && *owed; --*owed)
        buf_putc(out, ' ');
    grid_add_inked(out, text, len, ink, style);
}

static void add_entry(struct buf *out, size_t *owed, const struct grid_entry *entry, struct widths widths,
                      bool is_numeric, struct terminal_style style)
{
    const char *text = entry->text ? entry->text : "";
    size_t len = strlen(text), width = text_width(text, len);
    bool is_cut = width > widths.text;
    if (is_cut) {
        len = text_fit(text, len, widths.text - 1);
        width = text_width(text, len) + 1;
    }
    *owed += is_numeric ? widths.text - width : 0;
    add_part(out, owed, text, len, entry->ink, style);
    if (is_cut)
        add_part(out, owed, ELLIPSIS, strlen(ELLIPSIS), entry->ink, style);
    *owed += is_numeric ? 0 : widths.text - width;
    if (entry->note) {
        ++*owed;
        add_part(out, owed, entry->note, strlen(entry->note), entry->ink == INK_PLAIN ? INK_DIM : entry->ink, style);
    }
    *owed += widths.note - (entry->note ? 1 + width_of(entry->note) : 0) + GAP;
}

void grid_print(struct buf *out, const struct grid *grid, struct terminal_style style)
{
    if (!grid->column_count)
        return;
    struct widths *widths = xcalloc(grid->column_count, sizeof *widths);
    measure(grid, widths);
    if (style.width)
        narrow(grid, widths, style.width);
    VEC_EACH (row, &grid->rows) {
        size_t owed = 0;
        for (size_t i = 0; row->entries && i < grid->column_count; i++)
            add_entry(out, &owed, &row->entries[i], widths[i], grid->is_numeric[i], style);
        if (row->remark)
            grid_add_inked(out, row->remark, strlen(row->remark), INK_DIM, style);
        buf_putc(out, '\n');
    }
    free(widths);
}
