#include "report/html_jobs.h"

#include "base/text.h"
#include "report/html_pack.h"
#include "report/html_records.h"
#include "report/html_sheet.h"
#include "report/job_tail.h"

#include <math.h>

/* The budget is for distinct logs, and is given twice: expected failures must not crowd out the others. */
enum { TAIL_LINES = 40, LOG_BUDGET = 4 << 20 };

struct job_collector {
    const struct plan *plan;
    struct arena *scratch;
    struct html_records *records;
    struct html_pack names, commands, settings, needs, hosts, cpus, commits, logs;
    bool *is_needed; /* for each of the graph's groups, whether `needs` names it */
    size_t log_bytes[2];
    double first, last, seconds;
};

/* The jobs of a job's own cell are shown with it anyway. */
static void add_needs(struct job_collector *collector, uint32_t job)
{
    const struct graph *graph = plan_graph(collector->plan);
    struct buf groups = {0};
    for (size_t need = 0; need < graph_target(graph, job)->needs.len; need++) {
        uint32_t group = graph_needed(graph, job, need);
        struct ids members = graph_group(graph, group);
        if (!members.len || graph_cell(graph, members.items[0]) == graph_cell(graph, job))
            continue;
        collector->is_needed[group] = true;
        buf_printf(&groups, "%u ", group);
    }
    html_pack_text(&collector->needs, buf_text(&groups));
    buf_release(&groups);
}

static void put_groups(const struct job_collector *collector, const struct sheet *sheet, struct buf *out)
{
    struct arena *arena = collector->scratch;
    const struct graph *graph = plan_graph(collector->plan);
    uint32_t *row_of = ARENA_ARRAY(arena, uint32_t, graph->jobs.len);
    for (uint32_t row = 0; row < sheet->table.row_count; row++)
        row_of[sheet->origins[row]->job] = row + 1;
    buf_puts(out, "\"groups\":{");
    for (uint32_t group = 0; group < graph->groups.len; group++) {
        if (!collector->is_needed[group])
            continue;
        struct ids members = graph_group(graph, group), rows = {0};
        VEC_EACH (member, &members)
            if (row_of[*member])
                VEC_ADD(arena, &rows, row_of[*member] - 1);
        html_put_runs(out, arena_printf(arena, "%u", group), &rows);
    }
    html_close(out, "},");
}

static void add_log(struct job_collector *collector, uint32_t job)
{
    const struct outcome *outcome = &plan_outcomes(collector->plan)[job];
    size_t *spent = &collector->log_bytes[outcome->expected], before = collector->logs.distinct.len;
    bool wanted = outcome->result && !outcome->passed && *spent < LOG_BUDGET;
    html_pack_text(&collector->logs, wanted ? job_tail(collector->plan, job, TAIL_LINES, collector->scratch) : NULL);
    *spent += collector->logs.distinct.len - before;
}

static void add_times(struct job_collector *collector, const struct result *result)
{
    collector->first = fmin(collector->first, result->started);
    collector->last = fmax(collector->last, result->started + result->seconds);
    collector->seconds += result->seconds;
}

static bool add_job(struct job_collector *collector, uint32_t job, struct error *error)
{
    struct arena *arena = collector->scratch;
    const struct result *result = plan_outcomes(collector->plan)[job].result;
    const char *name = graph_job_name(plan_graph(collector->plan), job, arena);
    struct html_record record = {0};
    if (result && !html_records_get(collector->records, job, name, arena, &record, error))
        return false;
    if (result && result->ran && result->started > 0)
        add_times(collector, result);
    html_pack_text(&collector->names, name);
    html_pack_text(&collector->commands, record.command);
    html_pack_text(&collector->settings, record.settings);
    add_needs(collector, job);
    html_pack_text(&collector->hosts, record.host);
    html_pack_text(&collector->cpus, record.cpu);
    html_pack_text(&collector->commits, record.commit);
    add_log(collector, job);
    return true;
}

static void finish(struct job_collector *collector, struct buf *out)
{
    html_pack_finish(&collector->names, "names", out);
    html_pack_finish(&collector->commands, "commands", out);
    html_pack_finish(&collector->settings, "settings", out);
    html_pack_finish(&collector->needs, "needs", out);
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

bool html_put_jobs(struct buf *out, const struct evaluation *evaluation, struct error *error)
{
    struct arena arena = {0}, scratch = {0};
    struct job_collector collector = {
        .plan = evaluation->plan, .scratch = &scratch, .first = INFINITY, .last = -INFINITY};
    collector.records = html_records_open(collector.plan, &arena);
    collector.is_needed = ARENA_ARRAY(&arena, bool, plan_graph(collector.plan)->groups.len);
    struct sheet sheet;
    bool ok = results_job_list(evaluation->results, &arena, &sheet, error);
    for (size_t row = 0; ok && row < sheet.table.row_count; row++) {
        ok = add_job(&collector, sheet.origins[row]->job, error);
        arena_reset(&scratch);
    }
    html_records_close(collector.records);
    buf_puts(out, "\"jobs\":{");
    finish(&collector, out);
    if (ok) {
        put_groups(&collector, &sheet, out);
        bool *keeps = ARENA_ARRAY(&arena, bool, sheet.columns.len);
        for (size_t i = 0; i < sheet.columns.len; i++)
            keeps[i] = is_news(&sheet.columns.items[i]);
        html_put_sheet(out, "sheet", evaluation, &sheet, keeps);
    }
    html_close(out, "},");
    arena_release(&scratch);
    arena_release(&arena);
    return ok;
}
