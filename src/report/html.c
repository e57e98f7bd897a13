#include "report/html.h"

#include "base/embedded.h"
#include "base/path.h"
#include "base/text.h"
#include "format/json.h"
#include "report/html_jobs.h"
#include "report/html_pack.h"
#include "report/html_sheet.h"
#include "results/found.h"
#include "store/index.h"
#include "store/store.h"

#include <sha2.h>

enum { MOST_HISTORY_ROWS = 20000 };

/* The files that src/report/html/local.mk lists. */
extern const struct embedded html_assets[];

static void put_params(struct buf *data, const struct recipe *recipe, struct arena *arena)
{
    struct values params = {0};
    VEC_EACH (param, &recipe->params) {
        struct value pair[] = {value_text(param->name), value_null()};
        if (!param->is_constant)
            continue;
        pair[1] = value_text(value_string(arena, param->value));
        VEC_ADD(arena, &params, value_list(arena_copy(arena, pair, sizeof pair), COUNT_OF(pair)));
    }
    html_put(data, "params", value_list(params.items, params.len));
}

/* The name xbench.yaml says nothing of a sweep, and its folder's may. */
static const char *title_of(const struct recipe *recipe, struct arena *arena)
{
    const char *name = path_basename(recipe->path), *folder = path_basename(path_dirname(arena, recipe->path));
    name = arena_printf(arena, "%.*s", (int)(strlen(name) - strlen(path_extension(name))), name);
    return text_equal(name, PACKAGE_NAME) && folder[0] ? folder : name;
}

static void start_data(struct buf *data, const struct evaluation *evaluation)
{
    const struct recipe *recipe = evaluation->reports->graph->recipe;
    buf_putc(data, '{');
    html_put(data, "version", value_text(PACKAGE_VERSION));
    html_put(data, "recipe", value_text(path_basename(recipe->path)));
    html_put(data, "title", value_text(title_of(recipe, evaluation->arena)));
    html_put(data, "description", value_text(recipe->description));
    put_params(data, recipe, evaluation->arena);
    struct strings revisions = plan_revisions(evaluation->plan, evaluation->arena);
    html_put(data, "revisions", value_from_strings(evaluation->arena, &revisions));
}

static bool is_name(struct mention mention, const char *name)
{
    return mention.text && text_equal(mention.text, name);
}

/* Without a `plot`, a front is drawn by its first two goals. Its groups are kept apart as far as keys are free. */
static struct report_plot plot_of(const struct report *report, struct arena *arena)
{
    const struct report_choice *pareto = &report->pareto;
    struct report_plot plot = report->plot;
    if (!plot.x.text && pareto->goals.len >= 2) {
        plot.x = pareto->goals.items[0].column;
        VEC_ADD(arena, &plot.y, pareto->goals.items[1].column);
    }
    VEC_EACH (by, &pareto->by) {
        struct mention *free_key = plot.facet.text ? &plot.series : &plot.facet;
        if (!free_key->text && !is_name(plot.series, by->text) && !is_name(plot.facet, by->text))
            *free_key = *by;
    }
    return plot;
}

static struct value mentioned(const struct mentions *mentions, struct arena *arena)
{
    struct strings names = {0};
    VEC_EACH (mention, mentions)
        VEC_ADD(arena, &names, mention->text);
    return value_from_strings(arena, &names);
}

static void put_plot(struct buf *data, const struct report_plot *plot, struct arena *arena)
{
    const struct field fields[] = {{"x", value_text(plot->x.text)},
                                   {"y", mentioned(&plot->y, arena)},
                                   {"series", value_text(plot->series.text)},
                                   {"facet", value_text(plot->facet.text)}};
    html_put(data, "plot", value_map(fields, COUNT_OF(fields)));
}

static bool is_plotted(const struct report_plot *plot, const char *name)
{
    VEC_EACH (y, &plot->y)
        if (text_equal(y->text, name))
            return true;
    return is_name(plot->x, name) || is_name(plot->series, name) || is_name(plot->facet, name);
}

/* The rows that a front was chosen from, with only the columns that its plot needs. */
static void put_front(struct buf *data, const struct evaluation *evaluation, const struct report *report,
                      const struct made *made, const struct report_plot *plot)
{
    const struct sheet *all = &made->candidates;
    bool *keeps = ARENA_ARRAY(evaluation->arena, bool, all->columns.len);
    for (size_t i = 0; i < all->columns.len; i++)
        keeps[i] = all->columns.items[i].role == COLUMN_AXIS || is_plotted(plot, all->columns.items[i].name);
    buf_puts(data, "\"front\":{");
    html_put_sheet(data, "sheet", evaluation, all, keeps);
    html_put_runs(data, "rows", &made->front);
    html_put(data, "by", mentioned(&report->pareto.by, evaluation->arena));
    html_put(data, "ownScales", value_bool(!report->plot.facet.text));
    buf_puts(data, "\"goals\":[");
    VEC_EACH (goal, &report->pareto.goals) {
        buf_putc(data, '{');
        html_put(data, "name", value_text(goal->column.text));
        html_put(data, "max", value_bool(goal->is_max));
        html_close(data, "},");
    }
    html_close(data, "]},");
}

static void put_words(struct buf *data, const struct sheet *sheet, struct arena *arena)
{
    struct strings words = {0};
    for (size_t row = 0; row < sheet->table.row_count; row++)
        VEC_ADD(arena, &words, sheet->origins[row]->comparison ? sheet->origins[row]->comparison->text : "");
    html_put(data, "words", value_from_strings(arena, &words));
}

static void put_value(struct buf *data, struct value value)
{
    struct buf text = {0};
    if (value.kind != VALUE_TEXT)
        json_write(&text, value, JSON_INDENTED);
    html_put(data, "value", value.kind == VALUE_TEXT ? value : value_text(buf_text(&text)));
    buf_release(&text);
}

static void add_report(struct buf *data, const struct evaluation *evaluation, const struct report *report,
                       const struct made *made)
{
    buf_putc(data, '{');
    html_put(data, "name", value_text(report->name));
    html_put(data, "description", value_text(report->description));
    html_put(data, "show", value_bool(report->show));
    html_put(data, "checked", value_bool(report->checks.len > 0));
    html_put(data, "failures", value_from_strings(evaluation->arena, &made->failures));
    html_put(data, "remarks", value_from_strings(evaluation->arena, &made->remarks));
    html_put(data, "stale", value_bool(made->is_stale));
    struct report_plot plot = plot_of(report, evaluation->arena);
    if (plot.x.text)
        put_plot(data, &plot, evaluation->arena);
    if (plot.x.text && report->pareto.goals.len && !made->error)
        put_front(data, evaluation, report, made, &plot);
    if (report->kind == REPORT_COMPARE && !made->error)
        put_words(data, &made->sheet, evaluation->arena);
    if (made->error)
        html_put(data, "error", value_text(error_line(made->error, evaluation->arena)));
    else if (report->kind == REPORT_VALUE && (made->value.kind != VALUE_LIST || !made->sheet.columns.len))
        put_value(data, made->value);
    else
        html_put_sheet(data, "sheet", evaluation, &made->sheet, NULL);
    html_close(data, "},");
}

/* The source in a Content-Security-Policy that allows just this text: its SHA-256 in base 64. */
static void add_allowance(struct buf *out, const char *directive, const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t digest[SHA256_DIGEST_LENGTH + 1] = {0};
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)text, strlen(text));
    SHA256Final(digest, &context);
    buf_printf(out, "; %s 'sha256-", directive);
    for (unsigned bit = 0; bit < SHA256_DIGEST_LENGTH * 8; bit += 6)
        buf_putc(out, digits[(digest[bit / 8] << 8 | digest[bit / 8 + 1]) >> (10 - bit % 8) & 63]);
    buf_puts(out, "='");
}

/* Without a '<', nothing in the data can end its element. JSON has one only inside text, where it can be escaped. */
static void add_data(struct buf *out, const char *json)
{
    for (const char *found; (found = strchr(json, '<')); json = found + 1) {
        buf_add(out, json, (size_t)(found - json));
        buf_puts(out, "\\u003c");
    }
    buf_puts(out, json);
}

static const char *join_assets(struct arena *arena, const char *extension)
{
    struct buf all = {0};
    for (const struct embedded *file = html_assets; file->name; file++)
        if (text_ends(file->name, extension))
            buf_add(&all, file->data, file->len);
    return buf_finish(&all, arena);
}

static void write_page(struct buf *out, const struct buf *data, struct arena *arena)
{
    const char *style = join_assets(arena, ".css"), *script = join_assets(arena, ".js");
    buf_puts(out, HTML_START "<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                             "<meta http-equiv=\"Content-Security-Policy\" "
                             "content=\"default-src 'none'; base-uri 'none'; form-action 'none'");
    add_allowance(out, "style-src", style);
    add_allowance(out, "script-src", script);
    buf_printf(out,
               "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<title>xbench report</title>\n<style>%s</style>\n"
               "<body>\n<noscript>This report needs JavaScript. It uses no network.</noscript>\n"
               "<script id=\"data\" type=\"application/json\">",
               style);
    add_data(out, buf_text(data));
    buf_printf(out, "</script>\n<script>%s</script>\n</html>\n", script);
}

void html_write_one(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                    const struct made *made)
{
    struct buf data = {0};
    start_data(&data, evaluation);
    buf_puts(&data, "\"reports\":[");
    add_report(&data, evaluation, report, made);
    html_close(&data, "]}");
    write_page(out, &data, evaluation->arena);
    buf_release(&data);
}

/* The default report is `cells`, which the page has anyway. */
static bool put_reports(struct buf *data, struct evaluation *evaluation, struct error *error)
{
    buf_puts(data, "\"reports\":[");
    for (size_t i = 0; i < evaluation->reports->len && !evaluation->broken; i++)
        if (!evaluation->reports->items[i].is_default)
            add_report(data, evaluation, &evaluation->reports->items[i], evaluation_report(evaluation, i));
    html_close(data, "],");
    if (evaluation->broken)
        *error = *evaluation->broken;
    return !evaluation->broken;
}

static bool put_cells(struct buf *data, const struct evaluation *evaluation, struct error *error)
{
    struct arena arena = {0};
    struct sheet sheet;
    bool ok = results_sheet(evaluation->results, "cells", false, &arena, &sheet, error);
    if (ok)
        html_put_sheet(data, "cells", evaluation, &sheet, NULL);
    arena_release(&arena);
    return ok;
}

/* A damaged history must not cost the page. */
static void put_history(struct buf *data, const struct evaluation *evaluation)
{
    struct arena arena = {0};
    struct sheet sheet;
    struct error ignored;
    if (evaluation_history(evaluation, MOST_HISTORY_ROWS, &arena, &sheet, &ignored) && sheet.table.row_count &&
        value_compare(sheet.table.rows[0][0], sheet.table.rows[sheet.table.row_count - 1][0]) != 0)
        html_put_sheet(data, "history", evaluation, &sheet, NULL);
    arena_release(&arena);
}

static void put_search(struct buf *data, const struct evaluation *evaluation)
{
    struct sheet sheet;
    size_t group_axes;
    if (!found_trail(evaluation->results, evaluation->arena, &sheet, &group_axes))
        return;
    buf_printf(data, "\"search\":{\"groupAxes\":%zu,", group_axes);
    html_put_sheet(data, "sheet", evaluation, &sheet, NULL);
    html_close(data, "},");
}

bool html_write_all(struct buf *out, struct evaluation *evaluation, struct error *error)
{
    struct buf data = {0};
    start_data(&data, evaluation);
    bool ok = put_reports(&data, evaluation, error) && put_cells(&data, evaluation, error) &&
              html_put_jobs(&data, evaluation, error);
    if (ok) {
        put_history(&data, evaluation);
        put_search(&data, evaluation);
        html_close(&data, "}");
        write_page(out, &data, evaluation->arena);
    }
    buf_release(&data);
    return ok;
}

struct hash html_digest(struct evaluation *evaluation, struct hash digest)
{
    struct buf data = {0};
    buf_add(&data, &digest, sizeof digest);
    pack_hash(&data, index_memo(plan_store(evaluation->plan)->index, REPORT_HISTORY_MEMO));
    for (size_t i = 0; i < evaluation->reports->len && !evaluation->broken; i++)
        if (evaluation->reports->items[i].is_volatile)
            add_report(&data, evaluation, &evaluation->reports->items[i], evaluation_report(evaluation, i));
    digest = hash_bytes(data.data, data.len);
    buf_release(&data);
    return digest;
}
