#include "cli/time_table.h"

#include "base/text.h"
#include "report/compare_words.h"
#include "report/ranking.h"
#include "report/steps.h"
#include "report/view.h"
#include "table/stats.h"

#include <math.h>

/* One command in one cell. */
struct timing {
    const struct cell *cell;
    size_t command;
    struct samples seconds;
    double median, cpu_seconds, peak_bytes;
    const struct value *ratio; /* and after it low, high and verdict; NULL for the first command */
    const struct comparison_words *words;
};

struct timings {
    const struct sweep *sweep;
    const struct time_request *request;
    struct arena *arena;
    size_t axes;
    VEC_FIELDS(struct timing);
};

static struct timing measure(const struct sweep *sweep, const struct cell *cell)
{
    struct ids jobs = graph_group(sweep->graph, cell->jobs);
    size_t passed = 0;
    while (passed < jobs.len && plan_outcomes(sweep->plan)[jobs.items[passed]].passed)
        passed++;
    jobs.len = passed;
    double *seconds = ARENA_ARRAY(sweep->arena, double, jobs.len), *cpu = ARENA_ARRAY(sweep->arena, double, jobs.len);
    struct timing timing = {.cell = cell, .seconds = {seconds, jobs.len}};
    for (size_t i = 0; i < jobs.len; i++) {
        const struct result *result = plan_outcomes(sweep->plan)[jobs.items[i]].result;
        seconds[i] = result->seconds;
        cpu[i] = result->user_seconds + result->system_seconds;
        timing.peak_bytes = fmax(timing.peak_bytes, 1024 * (double)result->max_rss_kb);
    }
    stats_sort(seconds, jobs.len);
    stats_sort(cpu, jobs.len);
    timing.median = stats_median(seconds, jobs.len);
    timing.cpu_seconds = stats_median(cpu, jobs.len);
    return timing;
}

/* The commands are the last axis, so the comparison's rows come in the order of the cells that are not the first's. */
static bool gather(struct timings *timings, const struct results *results, struct error *error)
{
    const struct sweep *sweep = timings->sweep;
    const struct sheet *ratios = NULL;
    size_t count = timings->request->commands.len, row = 0;
    if (count > 1) {
        struct evaluation evaluation;
        evaluation_start(&evaluation, sweep->reports, sweep->plan, results, sweep->arena);
        const struct made *made = evaluation_report(&evaluation, 1);
        if (made->error) {
            *error = *made->error;
            return false;
        }
        ratios = &made->sheet;
    }
    VEC_EACH (cell, &sweep->graph->cells) {
        struct timing timing = measure(sweep, cell);
        timing.command = timings->len % count;
        if (ratios && timing.command) {
            timing.ratio = ratios->table.rows[row] + sheet_find_role(ratios, COLUMN_VERDICT) - 3;
            timing.words = ratios->origins[row++]->comparison;
        }
        VEC_ADD(sweep->arena, timings, timing);
    }
    return true;
}

/* Markdown is for people, who want fewer digits. */
static struct table table_in_format(const struct timings *timings, bool is_markdown)
{
    static const char *const statistics[] = {"n", "median", "ratio", "low", "high", "verdict"};
    struct arena *arena = timings->arena;
    struct table table = {0};
    VEC_ADD(arena, &table.columns, "command");
    VEC_EACH (axis, &timings->request->settings.assignments)
        VEC_ADD(arena, &table.columns, axis->name);
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        const char *name = is_markdown && text_equal(statistics[i], "median") ? "median (s)" : statistics[i];
        while (strings_contain(&table.columns, name))
            name = arena_printf(arena, "compare_%s", name);
        VEC_ADD(arena, &table.columns, name);
    }
    VEC_EACH (timing, timings) {
        struct value *at = table_add_row(arena, &table);
        *at++ = value_text(timings->request->commands.items[timing->command]);
        for (uint32_t axis = 0; axis < timings->axes; axis++)
            *at++ = graph_axis_value(timings->sweep->graph, timing->cell, axis);
        *at++ = value_int((int64_t)timing->seconds.len);
        *at++ = value_float(round(timing->median * 1e7) / 1e7);
        if (timing->ratio)
            memcpy(at, timing->ratio, 4 * sizeof *at);
        for (struct value *number = at - 1; is_markdown && number < at + 3 && value_is_number(*number); number++)
            *number = value_float(strtod(arena_printf(arena, "%.4g", value_as_double(*number)), NULL));
    }
    return table;
}

/* All times have the unit of the shortest, so that they can be compared by eye. */
static const char *format_seconds(const struct timings *timings, double seconds)
{
    double least = INFINITY;
    VEC_EACH (timing, timings)
        least = fmin(least, timing->median);
    double scale = least < 1 ? 1000 : 1;
    int decimals = (least * scale < 100) + (least * scale < 10) + (least * scale < 1);
    return arena_printf(timings->arena, "%.*f %s", decimals, seconds * scale, least < 1 ? "ms" : "s");
}

static const char *format_bound(struct arena *arena, double factor, double (*outwards)(double))
{
    int decimals = (factor < 99.5) + (factor < 1.995);
    return arena_printf(arena, "%.*f", decimals, outwards(factor * exp10(decimals)) / exp10(decimals));
}

static struct grid_entry describe_ratio(struct arena *arena, const struct timing *timing)
{
    if (!timing->ratio)
        return (struct grid_entry){0};
    if (timing->ratio[1].kind == VALUE_NULL)
        return (struct grid_entry){
            .text = arena_printf(arena, "%s the time", compare_factor(arena, timing->ratio[0].number))};
    double low = timing->ratio[1].number, high = timing->ratio[2].number;
    bool is_better = timing->words->color == COLOR_GOOD;
    double from = is_better ? 1 / high : low, to = is_better ? 1 / low : high;
    return (struct grid_entry){
        timing->words->text,
        arena_printf(arena, "[%s, %s]", format_bound(arena, from, floor), format_bound(arena, to, ceil)),
        timing->words->color};
}

static const char *axis_text(const struct timings *timings, const struct timing *timing, uint32_t axis)
{
    return value_string(timings->arena, graph_axis_value(timings->sweep->graph, timing->cell, axis));
}

static const char *format_range(const struct timings *timings, struct samples sorted)
{
    const char *least = format_seconds(timings, sorted.items[0]);
    return arena_printf(timings->arena, "%.*s-%s", (int)strcspn(least, " "), least,
                        format_seconds(timings, sorted.items[sorted.len - 1]));
}

/* From the widest. */
enum table_shape { SHAPE_FULL, SHAPE_NO_RANGE, SHAPE_BY_LETTER };

static void add_row(const struct timings *timings, const struct timing *timing, enum table_shape shape,
                    struct grid *grid)
{
    struct arena *arena = timings->arena;
    struct grid_entry *at = ARENA_ARRAY(arena, struct grid_entry, grid->column_count + 1);
    VEC_ADD(arena, &grid->rows, {.entries = at});
    for (uint32_t axis = 0; axis < timings->axes; axis++)
        (at++)->text = text_printable(arena, axis_text(timings, timing, axis));
    (at++)->text = shape == SHAPE_BY_LETTER ? arena_printf(arena, "%c", (int)('a' + timing->command))
                                            : text_printable(arena, timings->request->commands.items[timing->command]);
    *at++ = (struct grid_entry){.text = format_seconds(timings, timing->median), view_spread(arena, timing->seconds)};
    if (shape == SHAPE_FULL)
        (at++)->text = format_range(timings, timing->seconds);
    (at++)->text = format_seconds(timings, timing->cpu_seconds);
    (at++)->text = arena_printf(arena, "%.1f MiB", timing->peak_bytes / (1024 * 1024));
    *at = describe_ratio(arena, timing);
}

static struct grid make_grid(const struct timings *timings, enum table_shape shape)
{
    const char *const headings[] = {shape == SHAPE_BY_LETTER ? "" : "command",
                                    "median",
                                    shape == SHAPE_FULL ? "range" : NULL,
                                    "CPU",
                                    "memory",
                                    timings->request->commands.len > 1 ? "vs. first" : NULL};
    struct arena *arena = timings->arena;
    struct grid_entry *header = ARENA_ARRAY(arena, struct grid_entry, timings->axes + COUNT_OF(headings));
    struct grid grid = {.is_numeric = ARENA_ARRAY(arena, bool, timings->axes + COUNT_OF(headings))};
    VEC_EACH (axis, &timings->request->settings.assignments)
        header[grid.column_count++] = (struct grid_entry){.text = axis->name, .color = COLOR_BOLD};
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        grid.is_numeric[grid.column_count] = i && i + 1 < COUNT_OF(headings);
        if (headings[i])
            header[grid.column_count++] = (struct grid_entry){.text = headings[i], .color = COLOR_BOLD};
    }
    VEC_ADD(arena, &grid.rows, {.entries = header});
    VEC_EACH (timing, timings)
        add_row(timings, timing, shape, &grid);
    return grid;
}

/* Commands too long for the table are listed above it. Nothing is cut. */
static void print_grid(const struct timings *timings)
{
    struct console *console = timings->sweep->console;
    struct terminal_style style = console_style(console);
    enum table_shape shape = timings->request->runs == 1 ? SHAPE_NO_RANGE : SHAPE_FULL;
    struct grid grid = make_grid(timings, shape);
    while (style.width && grid_width(&grid) > style.width && shape < SHAPE_BY_LETTER)
        grid = make_grid(timings, ++shape);
    for (size_t i = 0, count = timings->request->commands.len; shape == SHAPE_BY_LETTER && i < count; i++)
        console_print(console, "%c: %s\n%s", (int)('a' + i),
                      text_printable(timings->arena, timings->request->commands.items[i]), i + 1 == count ? "\n" : "");
    style.width = 0;
    grid_print(&console->pending, &grid, style);
}

static const char *name_of(const struct timings *timings, const struct timing *timing)
{
    struct buf name = {0};
    if (!timings->axes)
        buf_printf(&name, "'%s'", timings->request->commands.items[timing->command]);
    for (uint32_t axis = 0; axis < timings->axes; axis++)
        buf_printf(&name, "%s%s=%s", axis ? " " : "", timings->request->settings.assignments.items[axis].name,
                   axis_text(timings, timing, axis));
    return text_printable(timings->arena, buf_finish(&name, timings->arena));
}

/* By the verdict if one is the other's baseline, and else as the best of a report is. */
static bool is_faster(const struct timing *a, const struct timing *b)
{
    if (!a->ratio != !b->ratio)
        return a->ratio ? a->words->color == COLOR_GOOD : b->words->color == COLOR_BAD;
    return ranking_is_below(a->seconds, b->seconds);
}

static void print_fastest(const struct timings *timings)
{
    const struct timing *best = timings->items, *worst = timings->items, *next = NULL;
    VEC_EACH (timing, timings) {
        best = timing->median < best->median ? timing : best;
        worst = timing->median > worst->median ? timing : worst;
    }
    VEC_EACH (timing, timings)
        if (timing != best && (!next || timing->median < next->median))
            next = timing;
    struct arena *arena = timings->arena;
    struct buf line = {0};
    buf_printf(&line, "%s is the fastest", name_of(timings, best));
    if (timings->axes && is_faster(best, worst))
        buf_printf(&line, ", %s faster than %s", compare_factor(arena, worst->median / best->median),
                   name_of(timings, worst));
    if (next && !is_faster(best, next))
        buf_printf(&line, ", but cannot be told from %s", name_of(timings, next));
    console_print_line(timings->sweep->console, COLOR_NONE, buf_finish(&line, arena));
}

/* How far the interval that decides when to stop reaches from its middle, in percent; or 0. */
static double uncertainty(const struct timings *timings, const struct timing *timing)
{
    double middle = timing->median, low, high;
    if (timing->ratio && timing->ratio[1].kind != VALUE_NULL) {
        middle = timing->ratio[0].number;
        low = timing->ratio[1].number;
        high = timing->ratio[2].number;
    } else if (timings->request->commands.len > 1 ||
               !stats_median_interval(timing->seconds.items, timing->seconds.len, &low, &high)) {
        return 0;
    }
    return 100 * fmax(middle - low, high - middle) / middle;
}

static void print_notes(const struct timings *timings)
{
    const struct time_request *request = timings->request;
    struct arena *arena = timings->arena;
    size_t fewest = SIZE_MAX, most = 0;
    double widest = 0;
    VEC_EACH (timing, timings) {
        fewest = timing->seconds.len < fewest ? timing->seconds.len : fewest;
        most = timing->seconds.len > most ? timing->seconds.len : most;
        widest = fmax(widest, uncertainty(timings, timing));
    }
    bool is_paired = request->commands.len > 1, has_interval = fewest >= STATS_LEAST_FOR_INTERVAL;
    struct buf legend = {0};
    buf_printf(&legend, "%zu", fewest);
    if (most > fewest)
        buf_printf(&legend, " to %zu", most);
    buf_printf(&legend, " run%s%s%s", plural(most), timings->len > 1 ? " each" : "", is_paired ? ", in turns" : "");
    buf_puts(&legend, most > 1 ? "   ± median absolute deviation" : "");
    buf_puts(&legend, is_paired && has_interval ? "   [ ] 95% interval" : "");
    console_print_line(timings->sweep->console, COLOR_FAINT, buf_finish(&legend, arena));
    if (is_paired ? !timings->axes && timings->len > 2 : timings->len > 1)
        print_fastest(timings);
    if (is_paired && !has_interval)
        console_print_line(timings->sweep->console, COLOR_WARNING,
                           arena_printf(arena, "a verdict needs %d runs or more", STATS_LEAST_FOR_INTERVAL));
    if (!request->runs && widest > request->within)
        console_print_line(
            timings->sweep->console, COLOR_WARNING,
            arena_printf(arena, "noisy: %s only known to ±%.2g%%, not ±%g%%; --runs %zu would halve that",
                         is_paired ? "a ratio is" : "a median is", fmin(widest, 99), request->within, 4 * most));
}

bool time_table_print(const struct sweep *sweep, const struct time_request *request, const struct results *results,
                      struct error *error)
{
    struct timings timings = {sweep, request, sweep->arena, .axes = request->settings.assignments.len};
    const char *format = sweep->arguments->options[OPTION_FORMAT];
    if (!gather(&timings, results, error))
        return false;
    if (format && !text_equal(format, "table")) {
        struct table table = table_in_format(&timings, text_equal(format, "md"));
        console_print_table(sweep->console, &table, format);
    } else {
        print_grid(&timings);
        print_notes(&timings);
    }
    return true;
}
