#include "report/terminal.h"

#include "base/text.h"
#include "report/check.h"
#include "report/digits.h"
#include "report/grid.h"
#include "report/best.h"
#include "report/ranking.h"
#include "format/json.h"
#include "table/stats.h"

#include <math.h>

enum { REPORT_DIGITS = 4, QUERY_DIGITS = 6, MOST_DEFAULT_ROWS = 100, FIRST_ROWS = 30, MOST_DOUBTS = 5 };

#define PLUS_MINUS "\xc2\xb1"

struct display {
    struct arena *arena;
    const struct sheet *sheet;
    const struct evaluation *evaluation; /* NULL for a table that is no report */
    struct terminal_style style;
    int significant;
    struct ids columns, rows; /* those that are shown */
    int *decimals;            /* for each of the sheet's columns */
    uint32_t status_holder;   /* the column that says a row's status for want of one of its own, or NO_ID */
    struct podium podium;
    bool marked_best;
    size_t fewest_samples, most_samples;
    struct buf text; /* for building one entry */
};

static const char *printable(struct arena *arena, const char *text, size_t len)
{
    struct buf out = {0};
    text_add_printable(&out, text, len);
    return buf_finish(&out, arena);
}

static void print_line(struct buf *out, const struct display *display, const char *text, enum ink ink)
{
    text = printable(display->arena, text, strlen(text));
    grid_add_inked(out, text, strlen(text), ink, display->style);
    buf_putc(out, '\n');
}

/* An axis or a parameter keeps its spelling; a measurement does not, since tools print up to 17 digits. */
static bool is_rounded(const struct column *column, struct value value)
{
    return value_is_number(value) && !column->formatted && column->role != COLUMN_AXIS &&
           (!value.text || column_is_measured(column));
}

static size_t scale_of(const struct sheet *sheet, size_t column)
{
    return sheet->columns.items[column].scale ? sheet->columns.items[column].scale : COLUMN_SCALES + column;
}

static void choose_decimals(struct display *display)
{
    const struct sheet *sheet = display->sheet;
    struct digits *digits = ARENA_ARRAY(display->arena, struct digits, COLUMN_SCALES + sheet->columns.len);
    VEC_EACH (row, &display->rows)
        VEC_EACH (column, &display->columns)
            if (is_rounded(&sheet->columns.items[*column], sheet->table.rows[*row][*column]))
                digits_see(&digits[scale_of(sheet, *column)], sheet->table.rows[*row][*column]);
    display->decimals = ARENA_ARRAY(display->arena, int, sheet->columns.len);
    for (size_t i = 0; i < sheet->columns.len; i++)
        display->decimals[i] = digits_decimals(&digits[scale_of(sheet, i)], display->significant);
}

static enum ink status_ink(const struct origin *origin)
{
    if (!origin_trouble(origin))
        return INK_PLAIN;
    return text_equal(origin->status, "pending") ? INK_DIM : origin->expected ? INK_WARN : INK_BAD;
}

static const char *value_for_people(struct display *display, size_t row, size_t number)
{
    const struct column *column = &display->sheet->columns.items[number];
    struct value value = display->sheet->table.rows[row][number];
    buf_truncate(&display->text, 0);
    if (is_rounded(column, value)) {
        digits_print(&display->text, value, display->decimals[number], display->significant);
        return arena_strndup(display->arena, display->text.data, display->text.len);
    }
    if (column->role == COLUMN_COMMAND && value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++) {
            buf_puts(&display->text, i ? " " : "");
            text_add_shell_word(&display->text, value_string(display->arena, value.items[i]));
        }
    } else if (value.kind != VALUE_NULL) {
        value_print(&display->text, value);
    }
    return printable(display->arena, buf_text(&display->text), display->text.len);
}

static const char *spread_of(struct display *display, size_t row, size_t column)
{
    struct samples samples = results_samples(display->evaluation->results, display->sheet, row, column, display->arena);
    if (samples.len < 2)
        return NULL;
    double distance = stats_mad(samples.items, samples.len), median = fabs(stats_median(samples.items, samples.len));
    if (!isfinite(distance) || !isfinite(median))
        return NULL;
    if (!display->most_samples || samples.len < display->fewest_samples)
        display->fewest_samples = samples.len;
    if (samples.len > display->most_samples)
        display->most_samples = samples.len;
    if (median == 0)
        return arena_printf(display->arena, PLUS_MINUS "%.2g", distance);
    double percent = 100 * distance / median;
    return arena_printf(display->arena, PLUS_MINUS "%.*f%%", percent < 9.95, percent);
}

static void annotate(struct display *display, size_t row, size_t column, struct grid_entry *entry)
{
    const struct origin *origin = sheet_origin(display->sheet, row, column);
    bool says_status = display->sheet->columns.items[column].entry || column == display->status_holder;
    enum standing standing = ranking_standing(display->sheet, row, column);
    if (says_status && origin_trouble(origin) && (standing == STANDING_NULL || standing == STANDING_FAILED)) {
        const char *status = printable(display->arena, origin->status, strlen(origin->status));
        *(standing == STANDING_NULL ? &entry->text : &entry->note) = status;
        entry->ink = status_ink(origin);
        return;
    }
    if (standing < STANDING_FAILED)
        entry->note = spread_of(display, row, column);
    if (podium_is_best(&display->podium, display->sheet, row, column)) {
        entry->note = entry->note ? arena_printf(display->arena, "%s *", entry->note) : "*";
        entry->ink = INK_GOOD;
        display->marked_best = true;
    }
}

static struct grid_entry make_entry(struct display *display, size_t row, size_t number)
{
    const struct column *column = &display->sheet->columns.items[number];
    struct grid_entry entry = {.text = value_for_people(display, row, number)};
    if (column->role == COLUMN_STATUS)
        entry.ink = status_ink(sheet_origin(display->sheet, row, number));
    else if (column->role == COLUMN_VERDICT)
        entry.ink = text_equal(entry.text, "better") ? INK_GOOD : text_equal(entry.text, "worse") ? INK_BAD : INK_PLAIN;
    else if (column_is_measured(column))
        annotate(display, row, number, &entry);
    return entry;
}

static bool is_numeric(const struct display *display, size_t column)
{
    bool found = false;
    VEC_EACH (row, &display->rows) {
        struct value value = sheet_exact(display->sheet, *row, column);
        if (!value_is_number(value) && value.kind != VALUE_NULL)
            return false;
        found |= value.kind != VALUE_NULL;
    }
    return found || column_is_measured(&display->sheet->columns.items[column]);
}

static void add_header(const struct display *display, struct grid *grid)
{
    struct grid_entry *entries = ARENA_ARRAY(display->arena, struct grid_entry, grid->column_count);
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = &display->sheet->columns.items[display->columns.items[i]];
        bool has_unit = column->unit && !column->entry && !text_equal(column->unit, column->name);
        const char *name =
            has_unit ? arena_printf(display->arena, "%s (%s)", column->name, column->unit) : column->name;
        entries[i] = (struct grid_entry){.text = printable(display->arena, name, strlen(name)), .ink = INK_BOLD};
        grid->is_numeric[i] = is_numeric(display, display->columns.items[i]);
    }
    VEC_ADD(display->arena, &grid->rows, (struct grid_row){.entries = entries});
}

static void add_gap(const struct display *display, struct grid *grid, size_t count)
{
    if (count)
        VEC_ADD(display->arena, &grid->rows,
                (struct grid_row){.remark = arena_printf(display->arena, "... %zu more", count)});
}

static void print_grid(struct buf *out, struct display *display)
{
    struct grid grid = {.column_count = display->columns.len,
                        .is_numeric = ARENA_ARRAY(display->arena, bool, display->columns.len)};
    choose_decimals(display);
    add_header(display, &grid);
    size_t next = 0;
    VEC_EACH (row, &display->rows) {
        struct grid_entry *entries = ARENA_ARRAY(display->arena, struct grid_entry, grid.column_count);
        for (size_t i = 0; i < grid.column_count; i++)
            entries[i] = make_entry(display, *row, display->columns.items[i]);
        add_gap(display, &grid, *row - next);
        VEC_ADD(display->arena, &grid.rows, (struct grid_row){.entries = entries});
        next = *row + 1;
    }
    add_gap(display, &grid, display->sheet->table.row_count - next);
    grid_print(out, &grid, display->style);
    buf_release(&display->text);
}

/* A name that was made from the axes in the default way only repeats them. */
static bool says_nothing(const struct sheet *sheet, size_t number, struct value value)
{
    const struct column *column = &sheet->columns.items[number];
    if (value.kind == VALUE_NULL)
        return true;
    if (column->role != COLUMN_CELL)
        return (column->role == COLUMN_RETURNCODE || column->role == COLUMN_STALE) && !value_is_true(value);
    VEC_EACH (axis, &sheet->columns)
        if (axis->role == COLUMN_AXIS && text_starts(value.text, axis->name) && value.text[strlen(axis->name)] == '-')
            return true;
    return false;
}

static void choose_columns(struct display *display, bool is_default)
{
    const struct sheet *sheet = display->sheet;
    for (uint32_t column = 0; column < sheet->columns.len; column++) {
        bool is_shown = !is_default;
        for (size_t row = 0; row < sheet->table.row_count && !is_shown; row++)
            is_shown = !says_nothing(sheet, column, sheet->table.rows[row][column]);
        if (is_shown)
            VEC_ADD(display->arena, &display->columns, column);
    }
    display->status_holder = NO_ID;
    if (sheet_find_role(sheet, COLUMN_STATUS) == NO_ID)
        for (uint32_t column = (uint32_t)sheet->columns.len; column-- > 0;)
            if (column_is_measured(&sheet->columns.items[column]))
                display->status_holder = column;
}

static bool has_a_best(const struct display *display, size_t row)
{
    VEC_EACH (contest, &display->podium.contests)
        if (contest->best.row == row)
            return true;
    return false;
}

/* Of too many rows: the first, the best, and the first that failed. */
static void choose_rows(struct display *display, bool is_default)
{
    const struct sheet *sheet = display->sheet;
    bool all = !is_default || !display->style.width || sheet->table.row_count <= MOST_DEFAULT_ROWS;
    size_t failed = 0;
    for (uint32_t row = 0; row < sheet->table.row_count; row++) {
        const struct origin *origin = sheet->origins[row];
        if (all || row < FIRST_ROWS || has_a_best(display, row) ||
            (origin->failed && !origin->expected && ++failed <= MOST_DOUBTS))
            VEC_ADD(display->arena, &display->rows, row);
    }
}

static const char *describe_doubt(const struct display *display, const struct sheet *sheet,
                                  const struct contest *contest, enum lead lead)
{
    const struct graph *graph = display->evaluation->reports->graph;
    const char *row = check_row_name(display->arena, graph, sheet, contest->best.row);
    const char *column = sheet->columns.items[contest->best.column].name;
    const char *next = contest->is_along_row ? sheet->columns.items[contest->next.column].name
                                             : check_row_name(display->arena, graph, sheet, contest->next.row);
    const char *why = lead == LEAD_TOO_FEW
                          ? arena_printf(display->arena, " with fewer than %d repetitions", RANKING_LEAST_SAMPLES)
                          : "";
    return arena_printf(display->arena, "%s: the best, %s, cannot be told from %s%s",
                        contest->is_along_row ? row : column, contest->is_along_row ? column : row, next, why);
}

static void print_doubts(struct buf *out, const struct display *display, const struct sheet *sheet,
                         const struct contests *contests)
{
    size_t count = 0;
    VEC_EACH (contest, contests) {
        enum lead lead = podium_lead(display->evaluation->results, sheet, contest, display->arena);
        if ((lead == LEAD_UNCLEAR || lead == LEAD_TOO_FEW) && ++count <= MOST_DOUBTS)
            print_line(out, display, describe_doubt(display, sheet, contest, lead), INK_WARN);
    }
    if (count > MOST_DOUBTS)
        print_line(out, display, arena_printf(display->arena, "... and the same in %zu more", count - MOST_DOUBTS),
                   INK_WARN);
}

static void print_legend(struct buf *out, const struct display *display)
{
    struct buf legend = {0};
    if (display->marked_best)
        buf_puts(&legend, display->podium.contests.items[display->podium.contests.len - 1].is_along_row
                              ? "* best in its row"
                              : "* best");
    if (display->most_samples) {
        buf_printf(&legend, "%s" PLUS_MINUS " median absolute deviation of %zu", legend.len ? "   " : "",
                   display->fewest_samples);
        if (display->most_samples > display->fewest_samples)
            buf_printf(&legend, " to %zu", display->most_samples);
        buf_puts(&legend, " samples");
    }
    if (legend.len)
        print_line(out, display, legend.data, INK_DIM);
    buf_release(&legend);
}

static void print_title(struct buf *out, const struct display *display, const struct report *report)
{
    const char *about = report->description ? report->description : display->sheet->caption;
    size_t len = about ? strlen(about) : 0;
    while (len && about[len - 1] == '\n')
        len--;
    print_line(out, display,
               len ? arena_printf(display->arena, "%s: %.*s", report->name, (int)len, about) : report->name, INK_BOLD);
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

static void print_value(struct buf *out, const struct display *display, const struct report *report, struct value value)
{
    if (value.kind == VALUE_TEXT) {
        print_text(out, value.text, value.len);
        return;
    }
    struct buf json = {0};
    print_title(out, display, report);
    json_write(&json, value, JSON_INDENTED);
    print_text(out, json.data, json.len);
    buf_release(&json);
}

static void print_rows(struct buf *out, struct display *display, const struct report *report, const struct made *made)
{
    const struct sheet *sheet = display->sheet;
    if (!report->is_default)
        print_title(out, display, report);
    display->podium = podium_find(display->arena, sheet);
    choose_columns(display, report->is_default);
    choose_rows(display, report->is_default);
    print_grid(out, display);
    print_legend(out, display);
    if (report->best.value.text)
        print_doubts(out, display, &made->rivals, &made->contests);
    else
        print_doubts(out, display, sheet, &display->podium.contests);
    if (display->rows.len < sheet->table.row_count)
        print_line(
            out, display,
            arena_printf(display->arena, "results.csv and results.json have all %zu rows", sheet->table.row_count),
            INK_DIM);
}

void terminal_print_report(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                           const struct made *made, struct terminal_style style)
{
    struct arena arena = {0};
    const struct sheet *sheet = &made->sheet;
    struct display display = {
        .arena = &arena, .sheet = sheet, .evaluation = evaluation, .style = style, .significant = REPORT_DIGITS};
    if (report->kind == REPORT_VALUE && (made->value.kind != VALUE_LIST || !sheet->columns.len)) {
        print_value(out, &display, report, made->value);
    } else if (!sheet->table.row_count) {
        print_title(out, &display, report);
        print_line(out, &display, "(no rows)", INK_DIM);
    } else {
        print_rows(out, &display, report, made);
    }
    arena_release(&arena);
}

void report_print_table(struct buf *out, const struct table *table, struct terminal_style style)
{
    struct arena arena = {0};
    struct sheet sheet = sheet_of_table(&arena, table);
    struct display display = {.arena = &arena, .sheet = &sheet, .style = style, .significant = QUERY_DIGITS};
    choose_columns(&display, false);
    choose_rows(&display, false);
    print_grid(out, &display);
    arena_release(&arena);
}
