#include "report/html_jobs.h"

#include "base/path.h"
#include "base/text.h"
#include "expand/expand.h"
#include "log/tail.h"
#include "report/html_pack.h"
#include "report/html_sheet.h"
#include "store/store.h"

#include <math.h>

/* The budget is for distinct logs, and is given twice: expected failures must not crowd out the others. */
enum { TAIL_LINES = 40, LOG_BUDGET = 4 << 20 };

struct collector {
    const struct plan *plan;
    struct arena *scratch;
    struct html_pack names, commands, hosts, cpus, commits, logs;
    size_t log_bytes[2];
    double first, last, seconds;
};

static const char *printable(struct arena *arena, const char *text)
{
    struct buf out = {0};
    if (text)
        text_add_printable(&out, text, strlen(text));
    return text ? buf_finish(&out, arena) : NULL;
}

/* A tab stands for the cell's folder, so that many jobs have the same text. */
static const char *command_text(const struct collector *collector, uint32_t job, const struct strings *argv)
{
    const struct graph *graph = plan_graph(collector->plan);
    const char *cell = graph_cell(graph, job)->name;
    const char *folder = arena_printf(collector->scratch, "%s/%s/", graph->recipe->output, cell);
    struct buf words = {0}, out = {0};
    VEC_EACH (word, argv) {
        buf_puts(&words, words.len ? " " : "");
        text_add_shell_word(&words, *word);
    }
    const char *rest = buf_text(&words);
    for (const char *found; cell[0] && (found = strstr(rest, folder)); rest = found + strlen(folder)) {
        buf_add(&out, rest, (size_t)(found - rest));
        buf_putc(&out, '\t');
    }
    buf_puts(&out, rest);
    buf_release(&words);
    return buf_finish(&out, collector->scratch);
}

static void add_tail(struct arena *arena, const char *dir, const char *name, struct strings *lines)
{
    struct strings tail = name ? log_tail(arena, path_resolve(arena, dir, name), TAIL_LINES) : (struct strings){0};
    VEC_EACH (line, &tail)
        VEC_ADD(arena, lines, *line);
}

/* Redirected standard output is often data, so it is the last resort. */
static const char *log_text(const struct collector *collector, uint32_t job, const char *dir)
{
    struct arena *arena = collector->scratch;
    struct strings lines = {0};
    struct command command;
    struct error ignored;
    if (!expand_command(job_scope_new(arena, plan_graph(collector->plan), job), EXPAND_PREVIEW, arena, &command,
                        &ignored))
        command = (struct command){0};
    add_tail(arena, dir, JOB_LOG, &lines);
    add_tail(arena, dir, command.stderr_name, &lines);
    if (!lines.len)
        add_tail(arena, dir, command.stdout_name, &lines);
    return strings_join(arena, &lines, "\n");
}

static void add_log(struct collector *collector, uint32_t job, const char *dir)
{
    const struct outcome *outcome = &plan_outcomes(collector->plan)[job];
    size_t *spent = &collector->log_bytes[outcome->expected], before = collector->logs.distinct.len;
    bool wanted = dir && !outcome->passed && *spent < LOG_BUDGET;
    html_pack_text(&collector->logs, wanted ? log_text(collector, job, dir) : NULL);
    *spent += collector->logs.distinct.len - before;
}

static void add_times(struct collector *collector, const struct result *result)
{
    collector->first = fmin(collector->first, result->started);
    collector->last = fmax(collector->last, result->started + result->seconds);
    collector->seconds += result->seconds;
}

static bool add_job(struct collector *collector, uint32_t job, struct error *error)
{
    struct arena *arena = collector->scratch;
    const struct result *result = plan_outcomes(collector->plan)[job].result;
    struct result_details details = {0};
    if (result && !plan_details(collector->plan, job, arena, &details, error))
        return false;
    if (result && result->ran)
        add_times(collector, result);
    const char *commit = details.commit && details.dirty ? arena_printf(arena, "%s+", details.commit) : details.commit;
    html_pack_text(&collector->names, graph_job_name(plan_graph(collector->plan), job, arena));
    html_pack_text(&collector->commands, details.argv.len ? command_text(collector, job, &details.argv) : NULL);
    html_pack_text(&collector->hosts, printable(arena, result ? result->host : NULL));
    html_pack_text(&collector->cpus, printable(arena, details.cpu));
    html_pack_text(&collector->commits, printable(arena, commit));
    add_log(collector, job, details.dir);
    return true;
}

static void finish(struct collector *collector, struct buf *out)
{
    html_pack_finish(&collector->names, "names", out);
    html_pack_finish(&collector->commands, "commands", out);
    html_pack_finish(&collector->hosts, "hosts", out);
    html_pack_finish(&collector->cpus, "cpus", out);
    html_pack_finish(&collector->commits, "commits", out);
    html_pack_finish(&collector->logs, "logs", out);
    html_put(out, "output", value_text(plan_graph(collector->plan)->recipe->output));
    html_put(out, "first", value_float(collector->first));
    html_put(out, "last", value_float(collector->last));
    html_put(out, "seconds", value_float(collector->seconds));
}

/* The job's name says where its folder is, and what its cell is called. */
static bool is_news(const struct column *column)
{
    return column->role != COLUMN_CELL && column->role != COLUMN_COMMAND &&
           !(column->role == COLUMN_OTHER && text_equal(column->name, "dir"));
}

bool html_put_jobs(struct buf *out, const struct plan *plan, const struct results *results, struct error *error)
{
    struct arena arena = {0}, scratch = {0};
    struct collector collector = {.plan = plan, .scratch = &scratch, .first = INFINITY, .last = -INFINITY};
    struct sheet sheet;
    bool ok = results_sheet(results, "jobs", false, &arena, &sheet, error);
    for (size_t row = 0; ok && row < sheet.table.row_count; row++) {
        ok = add_job(&collector, sheet.origins[row]->job, error);
        arena_reset(&scratch);
    }
    buf_puts(out, "\"jobs\":{");
    finish(&collector, out);
    if (ok)
        html_put_sheet(out, "sheet", results, &sheet, is_news);
    html_close(out, "},");
    arena_release(&scratch);
    arena_release(&arena);
    return ok;
}
