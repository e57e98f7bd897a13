#include "report/grid.h"

#include "base/map.h"
#include "base/text.h"

enum { GAP = 2, NARROWEST_CUT = 8 };

#define ELLIPSIS "\xe2\x80\xa6"

/* What stays of a text that is too long: its start, both ends, or what follows the start that all texts share. */
enum cut { CUT_END, CUT_MIDDLE, CUT_SHARED_START, CUT_COUNT };

struct widths {
    size_t text, note; /* a note's width has the space before it */
    size_t least;      /* to which the text may be cut */
    enum cut cut;
    size_t shared; /* bytes */
};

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

static void add_cut(struct buf *out, const char *text, struct widths widths, bool is_header)
{
    size_t len = strlen(text), room = widths.text;
    if (widths.cut == CUT_SHARED_START && !is_header && text_width(text, len) > room) {
        buf_puts(out, ELLIPSIS);
        text += widths.shared;
        len -= widths.shared;
        room--;
    }
    size_t width = text_width(text, len), tail = widths.cut == CUT_MIDDLE && !is_header ? room / 2 : 0;
    buf_add(out, text, width > room ? text_fit(text, len, room - 1 - tail) : len);
    if (width <= room)
        return;
    const char *rest = text + text_fit(text, len, width - tail);
    if (width_of(rest) > tail)
        rest = text + text_fit(text, len, width - tail + 1);
    buf_printf(out, ELLIPSIS "%s", rest);
}

static size_t shared_start(const struct map *texts)
{
    const char *first = texts->keys.items[0].data;
    size_t len = strlen(first);
    VEC_EACH (text, &texts->keys)
        while (len && (strncmp(first, text->data, len) != 0 || (first[len] & 0xc0) == 0x80))
            len--;
    return len;
}

static bool cuts_differ(const struct map *texts, struct widths widths)
{
    struct arena scratch = {0};
    struct map cuts = {0};
    struct buf cut = {0};
    bool differ = true;
    for (size_t i = 0; differ && i < texts->keys.len; i++, buf_truncate(&cut, 0)) {
        add_cut(&cut, texts->keys.items[i].data, widths, false);
        differ = map_intern(&cuts, &scratch, buf_text(&cut), cut.len) == i;
    }
    buf_release(&cut);
    map_release(&cuts);
    arena_release(&scratch);
    return differ;
}

/* Finds the first way to cut a column to this width that leaves its texts different. Returns whether there is one. */
static bool choose_cut(const struct grid *grid, size_t column, size_t width, struct widths *widths)
{
    struct map texts = {0};
    for (size_t row = 1; row < grid->rows.len; row++) {
        const struct grid_entry *entries = grid->rows.items[row].entries;
        if (entries && entries[column].text && *entries[column].text)
            map_add(&texts, entries[column].text, strlen(entries[column].text));
    }
    struct widths trial = {.text = width, .shared = texts.keys.len ? shared_start(&texts) : 0};
    while (trial.cut < CUT_COUNT && !cuts_differ(&texts, trial))
        trial.cut++;
    map_release(&texts);
    widths->cut = trial.cut < CUT_COUNT ? trial.cut : CUT_END;
    widths->shared = trial.shared;
    return trial.cut < CUT_COUNT;
}

static size_t cut_width(struct widths widths, size_t longest)
{
    widen(&longest, widths.least);
    return widths.text < longest ? widths.text : longest;
}

static size_t total_width(const struct grid *grid, const struct widths *widths, size_t longest)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        total += (i ? GAP : 0) + cut_width(widths[i], longest) + widths[i].note;
    return total;
}

/* The longest texts give way first. A label that no cut leaves different takes more room, and the others less. */
static void narrow(const struct grid *grid, struct widths *widths, size_t room)
{
    size_t longest = room;
    for (size_t i = 0; i < grid->column_count; i++)
        widths[i].least = grid->is_numeric[i] ? widths[i].text : NARROWEST_CUT;
    for (bool settled = false; !settled;) {
        while (longest > NARROWEST_CUT && total_width(grid, widths, longest) > room)
            longest--;
        settled = true;
        for (size_t i = 0; i < grid->column_count; i++) {
            size_t width = cut_width(widths[i], longest);
            if (width < widths[i].text && !choose_cut(grid, i, width, &widths[i]) && grid->is_label[i]) {
                widths[i].least = width + 1 + width / 8;
                settled = false;
            }
        }
    }
    for (size_t i = 0; i < grid->column_count; i++)
        widths[i].text = cut_width(widths[i], longest);
}

size_t grid_width(const struct grid *grid)
{
    struct widths *widths = xcalloc(grid->column_count, sizeof *widths);
    measure(grid, widths);
    size_t width = total_width(grid, widths, SIZE_MAX);
    free(widths);
    return width;
}

/* Spaces are owed until something follows them, so that no line ends in one. */
static void add_part(struct buf *out, size_t *owed, const char *text, size_t len, enum color color,
                     struct terminal_style style)
{
    for (; len && *owed; --*owed)
        buf_putc(out, ' ');
    color_add(out, style.color ? color : COLOR_NONE, text, len);
}

static void add_entry(struct buf *out, size_t *owed, const struct grid_entry *entry, struct widths widths,
                      bool is_numeric, bool is_header, struct terminal_style style)
{
    struct buf text = {0};
    add_cut(&text, entry->text ? entry->text : "", widths, is_header);
    size_t width = width_of(buf_text(&text));
    *owed += is_numeric ? widths.text - width : 0;
    add_part(out, owed, buf_text(&text), text.len, entry->color, style);
    buf_release(&text);
    *owed += is_numeric ? 0 : widths.text - width;
    if (entry->note) {
        ++*owed;
        add_part(out, owed, entry->note, strlen(entry->note), entry->color == COLOR_NONE ? COLOR_FAINT : entry->color,
                 style);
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
            add_entry(out, &owed, &row->entries[i], widths[i], grid->is_numeric[i], row == grid->rows.items, style);
        if (row->remark)
            add_part(out, &owed, row->remark, strlen(row->remark), COLOR_FAINT, style);
        buf_putc(out, '\n');
    }
    free(widths);
}
