#include "report/html_sheet.h"

#include "base/number.h"
#include "base/text.h"
#include "format/json.h"
#include "report/best.h"
#include "report/html_pack.h"
#include "report/ranking.h"
#include "report/steps.h"
#include "store/status.h"
#include "table/stats.h"

#include <math.h>

/* STATES in src/report/html/sheet.js names these. */
enum state { STATE_PASSED = 0, STATE_EXPECTED = 1, STATE_FAILED = 2, STATE_PENDING = 3, STATE_STALE = 4 };

/* In larger sheets a value comes with its interval, but not with each of its samples. */
enum { MOST_ROWS_WITH_SAMPLES = 500, MOST_SAMPLES = 200 };

#define EXACT_IN_JAVASCRIPT (INT64_C(1) << 53)

struct writer {
    struct buf *out;
    struct arena *arena;
    const struct graph *graph;
    const struct results *results;
    const struct sheet *sheet;
    struct table shown;
    struct best_values best;
    struct buf item, text;
};

static const char *role_name(enum column_role role)
{
    static const char *const names[] = {
        [COLUMN_CELL] = "cell",     [COLUMN_AXIS] = "axis",
        [COLUMN_STATUS] = "status", [COLUMN_REASON] = "reason",
        [COLUMN_STALE] = "stale",   [COLUMN_COST] = "cost",
        [COLUMN_VALUE] = "value",   [COLUMN_VERDICT] = "verdict",
        [COLUMN_PAIRS] = "pairs",   [COLUMN_RETURNCODE] = "returncode",
        [COLUMN_TARGET] = "target", [COLUMN_REP] = "rep",
    };
    return (size_t)role < COUNT_OF(names) && names[role] ? names[role] : "other";
}

static uint32_t state_of(const struct origin *origin)
{
    enum state state = origin->expected ? STATE_EXPECTED : STATE_FAILED;
    if (!origin_trouble(origin))
        state = STATE_PASSED;
    else if (status_is(origin->status, STATUS_PENDING) && !origin->failed)
        state = STATE_PENDING;
    return state + (origin->stale ? STATE_STALE : 0);
}

/* JSON has no word for infinity, but JavaScript reads a number that is too large as that. */
static void add_number(struct buf *out, struct value number)
{
    if (number.kind == VALUE_INT)
        number_print_int(out, number.integer);
    else if (isfinite(number.number))
        buf_printf(out, "%.12g", number.number);
    else if (isnan(number.number))
        buf_puts(out, "null");
    else
        buf_puts(out, number.number < 0 ? "-1e999" : "1e999");
}

/* Whether the page must show the number as it is written here, and not round it or spell it anew. */
static bool keeps_spelling(const struct column *column, struct value number)
{
    if (column->formatted)
        return true;
    if (number.kind == VALUE_INT)
        return number.integer > EXACT_IN_JAVASCRIPT || number.integer < -EXACT_IN_JAVASCRIPT;
    return !isfinite(number.number) || column->role == COLUMN_AXIS || (number.text && !column_is_measured(column));
}

static const char *printable(struct writer *writer, struct value value)
{
    buf_truncate(&writer->item, 0);
    value_print(&writer->item, value);
    buf_truncate(&writer->text, 0);
    text_add_printable(&writer->text, buf_text(&writer->item), writer->item.len);
    buf_truncate(&writer->item, 0);
    return buf_text(&writer->text);
}

static void pack_entry(struct writer *writer, struct html_pack *pack, size_t row, size_t column)
{
    struct value shown = writer->shown.rows[row][column], exact = sheet_exact(writer->sheet, row, column);
    struct buf *item = &writer->item;
    if (!value_is_number(exact)) {
        html_pack_text(pack, shown.kind == VALUE_NULL ? NULL : printable(writer, shown));
        return;
    }
    buf_truncate(item, 0);
    if (keeps_spelling(&writer->sheet->columns.items[column], exact)) {
        const char *text = printable(writer, shown);
        buf_puts(item, "{\"text\":");
        json_write_text(item, text, strlen(text));
        buf_puts(item, ",\"number\":");
        add_number(item, exact);
        buf_putc(item, '}');
    } else {
        add_number(item, exact);
    }
    html_pack_json(pack, item->data);
}

static void put_states(struct writer *writer, uint32_t entry)
{
    struct ids states = {0};
    for (size_t row = 0; row < writer->shown.row_count; row++)
        VEC_PUSH(&states, state_of(&writer->sheet->origins[row][entry]));
    html_put_runs(writer->out, "states", &states);
    VEC_RELEASE(&states);
}

/* [row, count, low, high, sample...]. With too few samples for an interval of the median, it is their range. */
static void add_spread(struct writer *writer, size_t row, struct samples samples)
{
    double low, high;
    if (!stats_median_interval(samples.items, samples.len, &low, &high)) {
        low = samples.items[0];
        high = samples.items[samples.len - 1];
    }
    if (!isfinite(samples.items[0]) || !isfinite(samples.items[samples.len - 1]))
        return;
    buf_printf(writer->out, "[%zu,%zu,%.12g,%.12g", row, samples.len, low, high);
    bool with_samples = writer->shown.row_count <= MOST_ROWS_WITH_SAMPLES && samples.len <= MOST_SAMPLES;
    for (size_t i = 0; with_samples && i < samples.len; i++)
        buf_printf(writer->out, ",%.12g", samples.items[i]);
    buf_puts(writer->out, "],");
}

static void put_spreads(struct writer *writer, size_t column)
{
    buf_puts(writer->out, "\"spreads\":[");
    for (size_t row = 0; row < writer->shown.row_count; row++) {
        struct arena_mark mark = arena_mark(writer->arena);
        struct samples samples = results_samples(writer->results, writer->sheet, row, column, writer->arena);
        if (samples.len > 1)
            add_spread(writer, row, samples);
        arena_rewind(writer->arena, mark);
    }
    html_close(writer->out, "],");
}

static void put_best(struct writer *writer, size_t column)
{
    static const char *const leads[] = {
        [LEAD_UNREPEATED] = "unrepeated", [LEAD_TOO_FEW] = "few", [LEAD_UNCLEAR] = "unclear", [LEAD_CLEAR] = "clear"};
    struct ids best = {0};
    for (uint32_t row = 0; row < writer->shown.row_count; row++)
        if (best_holds(&writer->best, writer->sheet, row, column))
            VEC_ADD(writer->arena, &best, row);
    html_put_runs(writer->out, "best", &best);
    if (writer->best.of_column[column] == NO_ID)
        return;
    const struct contest *contest = &writer->best.contests.items[writer->best.of_column[column]];
    html_put(writer->out, "lead", value_text(leads[best_lead(writer->results, writer->sheet, contest, writer->arena)]));
}

static void add_column(struct writer *writer, size_t number)
{
    const struct column *column = &writer->sheet->columns.items[number];
    struct buf *out = writer->out;
    buf_putc(out, '{');
    html_put(out, "name", value_text(column->name));
    html_put(out, "role", value_text(role_name(column->role)));
    html_put(out, "unit", value_text(column->unit));
    static const char *const directions[] = {[BETTER_LOWER] = "lower", [BETTER_HIGHER] = "higher"};
    html_put(out, "better", value_text(directions[column->better]));
    html_put(out, "scale", value_int(column->scale));
    html_put(out, "versions", value_bool(ranking_holds_versions(writer->graph, column)));
    if (column->entry)
        put_states(writer, column->entry);
    if (column_is_measured(column)) {
        put_spreads(writer, number);
        put_best(writer, number);
    }
    struct html_pack pack = {0};
    for (size_t row = 0; row < writer->shown.row_count; row++)
        pack_entry(writer, &pack, row, number);
    html_pack_finish(&pack, "entries", out);
    html_close(out, "},");
}

static void put_cells(struct writer *writer)
{
    struct ids cells = {0};
    for (size_t row = 0; row < writer->shown.row_count; row++)
        VEC_PUSH(&cells, writer->sheet->origins[row]->cell == NO_ID ? 0 : writer->sheet->origins[row]->cell + 1);
    html_put_runs(writer->out, "cells", &cells);
    VEC_RELEASE(&cells);
}

void html_put_sheet(struct buf *out, const char *name, const struct evaluation *evaluation, const struct sheet *sheet,
                    const bool *keeps)
{
    struct arena arena = {0};
    struct writer writer = {.out = out,
                            .arena = &arena,
                            .graph = evaluation->reports->graph,
                            .results = evaluation->results,
                            .sheet = sheet,
                            .shown = pivot_with_statuses(&arena, sheet),
                            .best = best_find(&arena, sheet)};
    buf_printf(out, "\"%s\":{", name);
    html_put(out, "caption", value_text(sheet->caption));
    put_states(&writer, 0);
    put_cells(&writer);
    buf_puts(out, "\"columns\":[");
    for (size_t i = 0; i < sheet->columns.len; i++)
        if (!keeps || keeps[i])
            add_column(&writer, i);
    html_close(out, "]},");
    buf_release(&writer.item);
    buf_release(&writer.text);
    arena_release(&arena);
}
