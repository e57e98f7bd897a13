#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/sweep.h"
#include "console/job_view.h"
#include "console/log_copy.h"
#include "console/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

enum { FOLLOW_MILLISECONDS = 100 };

/* Whether some process has the output folder's lock at this moment. */
static bool output_is_in_use(const struct store *store)
{
    struct arena arena = {0};
    int fd = open(store_path(store, &arena, STORE_FOLDER "/lock"), O_RDONLY | O_CLOEXEC);
    arena_release(&arena);
    if (fd < 0)
        return false;
    bool in_use = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return in_use;
}

/* A name may be given as the path of the job's folder or log, as a shell completes it. */
static const char *tidy_name(const struct sweep *sweep, const char *name)
{
    struct arena *arena = sweep->arena;
    name = path_tidy(arena, name);
    const char *output = sweep->recipe->output;
    const char *inside = path_below(name[0] == '/' ? output : console_path(arena, output), name);
    if (inside && *inside)
        name = inside;
    return text_ends(name, "/" JOB_LOG) ? path_dirname(arena, name) : name;
}

static bool refuse_name(const struct sweep *sweep, const char *name, struct error *error)
{
    const struct graph *graph = sweep->graph;
    struct strings names = {0};
    for (uint32_t job = 0; job < graph->jobs.len; job++) {
        const char *cell = graph_cell(graph, job)->name;
        VEC_ADD(sweep->arena, &names, *cell && !strchr(name, '/') ? cell : graph_job_name(graph, job, sweep->arena));
    }
    strings_sort_unique(&names);
    error_set(error, "there is no cell or job '%s'", name);
    error_suggest(error, name, names.items, names.len);
    return false;
}

/* Marks the job of that name, or else the jobs of that cell or target. */
static bool mark_named(const struct sweep *sweep, const char *name, bool *marked, struct error *error)
{
    const struct graph *graph = sweep->graph;
    struct arena scratch = {0};
    bool found = false;
    for (uint32_t job = 0; job < graph->jobs.len; job++) {
        if (text_equal(graph_cell(graph, job)->name, name) || text_equal(graph_job_name(graph, job, &scratch), name))
            found = marked[job] = true;
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    uint32_t target = found ? NO_ID : recipe_find_target(sweep->recipe, name);
    if (target == NO_ID)
        return found || refuse_name(sweep, name, error);
    VEC_EACH (job, &graph->target_jobs[target])
        marked[*job] = true;
    return true;
}

static bool choose_jobs(struct sweep *sweep, struct ids *jobs, struct error *error)
{
    if (!sweep->operands.len && !arguments_has(sweep->arguments, OPTION_FAILED)) {
        error_set(error, "'log' needs the name of a cell or job, or --failed");
        if (sweep->graph->jobs.len)
            error_hint(error, "for example: %s %s", sweep_advice(sweep, "log"),
                       graph_job_name(sweep->graph, 0, sweep->arena));
        return false;
    }
    bool *marked = ARENA_ARRAY(sweep->arena, bool, sweep->graph->jobs.len);
    VEC_EACH (name, &sweep->operands)
        if (!mark_named(sweep, tidy_name(sweep, *name), marked, error))
            return false;
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++)
        if ((marked[job] || !sweep->operands.len) && !plan_outcomes(sweep->plan)[job].absent)
            VEC_ADD(sweep->arena, jobs, job);
    if (sweep->operands.len && !jobs->len)
        console_note(sweep->console, "no such job has been chosen to run");
    return true;
}

static void print_heading(const struct sweep *sweep, uint32_t job, struct arena *scratch)
{
    struct console *console = sweep->console;
    const struct outcome *outcome = &plan_outcomes(sweep->plan)[job];
    if (!plan_has_record(sweep->plan, job) && file_exists(job_view_path(sweep->plan, job, JOB_COMMAND, scratch))) {
        console_print(console, "%s: %s\n", graph_job_name(sweep->graph, job, scratch),
                      output_is_in_use(sweep->store) ? "running" : "started, but did not finish");
        job_view_add_started_command(&console->pending, sweep->plan, job, scratch);
        return;
    }
    job_view_add_status(&console->pending, &console->out, sweep->plan, job, scratch);
    if (outcome->stale)
        buf_puts(&console->pending, " (stale; 'report' and 'query' show it with --stale)");
    else if (plan_state(sweep->plan, job) == JOB_RESTORE)
        buf_puts(&console->pending, " (an earlier result, which the next run restores; below is the job's last run)");
    buf_putc(&console->pending, '\n');
    /* An earlier run's log may be of another commit. */
    const char *revision =
        plan_state(sweep->plan, job) == JOB_FRESH ? plan_job_revision(sweep->plan, job, scratch) : NULL;
    if (revision)
        buf_printf(&console->pending, "  revision %s\n", text_printable(scratch, revision));
    job_view_add_started_command(&console->pending, sweep->plan, job, scratch);
}

static bool print_inputs(struct sweep *sweep, const struct ids *jobs, struct error *error)
{
    struct console *console = sweep->console;
    struct strings files = {0};
    if (!sweep_tracked(sweep, jobs, &files, error))
        return false;
    VEC_EACH (file, &files)
        console_print_line(console, COLOR_NONE, *file);
    return true;
}

static void copy_new(struct console *console, struct log_copy *copies, size_t count)
{
    for (size_t i = 0; i < count; i++)
        while (!console->out.failure && log_copy_step(&copies[i], &console->pending))
            console_drain(console);
}

/* Until the job has a record, or no run is left that could write one. */
static void follow(const struct sweep *sweep, const char *record, struct log_copy *copies, size_t count)
{
    struct console *console = sweep->console;
    while (!file_exists(record) && output_is_in_use(sweep->store)) {
        copy_new(console, copies, count);
        console_flush(console);
        /* With no events asked for, only the reader's leaving ends this early. */
        if (console->out.failure || poll(&(struct pollfd){.fd = console->out.fd}, 1, FOLLOW_MILLISECONDS) > 0)
            return;
    }
}

static ino_t file_identity(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* A run may not have come to a stale job yet, and then the log in its folder is not the one to follow. */
static void await_replacement(const struct sweep *sweep, const char *record, ino_t stale)
{
    while (stale && file_identity(record) == stale && output_is_in_use(sweep->store))
        poll(NULL, 0, FOLLOW_MILLISECONDS);
}

static void print_log(const struct sweep *sweep, uint32_t job, ino_t stale_record, struct arena *scratch)
{
    struct console *console = sweep->console;
    const char *record = job_view_path(sweep->plan, job, JOB_RECORD, scratch);
    struct job_logs logs = job_view_logs(sweep->plan, job, scratch);
    bool following = arguments_has(sweep->arguments, OPTION_FOLLOW) && output_is_in_use(sweep->store);
    if (following)
        await_replacement(sweep, record, stale_record);
    if (!console->quiet && following && (stale_record || !plan_has_record(sweep->plan, job))) {
        console_print(console, "%s: following\n", graph_job_name(sweep->graph, job, scratch));
        job_view_add_started_command(&console->pending, sweep->plan, job, scratch);
    } else if (!console->quiet) {
        print_heading(sweep, job, scratch);
    }
    struct log_copy copies[2] = {{.path = logs.log, .raw = !console->out.is_terminal, .color = console->out.color}};
    copies[1] = copies[0];
    copies[1].path = logs.err;
    size_t count = logs.err ? 2 : 1;
    if (following)
        follow(sweep, record, copies, count);
    copy_new(console, copies, count);
    for (size_t i = 0; i < count; i++)
        log_copy_finish(&copies[i], &console->pending);
    if (logs.out && file_exists(logs.out))
        console_note(console, "its standard output is in %s", console_path(scratch, logs.out));
}

static void print_logs(const struct sweep *sweep, const struct ids *jobs)
{
    struct arena scratch = {0};
    ino_t *stale_records = ARENA_ARRAY(sweep->arena, ino_t, jobs->len);
    for (size_t i = 0; arguments_has(sweep->arguments, OPTION_FOLLOW) && i < jobs->len; i++)
        if (plan_outcomes(sweep->plan)[jobs->items[i]].stale && plan_has_record(sweep->plan, jobs->items[i]))
            stale_records[i] = file_identity(job_view_path(sweep->plan, jobs->items[i], JOB_RECORD, &scratch));
    for (size_t i = 0; i < jobs->len && !sweep->console->out.failure; i++) {
        console_print(sweep->console, "%s", i && !sweep->console->quiet ? "\n" : "");
        print_log(sweep, jobs->items[i], stale_records[i], &scratch);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
}

static void print_tails(const struct sweep *sweep, const struct ids *jobs)
{
    struct console *console = sweep->console;
    struct arena scratch = {0};
    for (size_t i = 0; i < jobs->len && !console->out.failure; i++) {
        console_print(console, "%s", i ? "\n" : "");
        print_heading(sweep, jobs->items[i], &scratch);
        job_view_add_tail(&console->pending, &console->out, sweep->plan, jobs->items[i], &scratch);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
}

static void keep_failed(const struct sweep *sweep, struct ids *jobs)
{
    size_t kept = 0;
    VEC_EACH (job, jobs)
        if (plan_has_record(sweep->plan, *job) && outcome_is_failure(&plan_outcomes(sweep->plan)[*job]))
            jobs->items[kept++] = *job;
    jobs->len = kept;
    if (!kept)
        console_note(sweep->console, "no job has failed");
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    struct ids jobs = {0};
    if (!sweep_prepare(&sweep, arena, console, arguments, &error))
        return console_fail(console, &error);
    sweep_select_all(&sweep);
    if (!sweep_survey(&sweep, STORE_READ, &error) || !plan_take_stale(sweep.plan, &error) ||
        !choose_jobs(&sweep, &jobs, &error))
        return console_fail(console, &error);
    if (arguments_has(arguments, OPTION_FAILED))
        keep_failed(&sweep, &jobs);
    if (arguments_has(arguments, OPTION_INPUTS))
        return print_inputs(&sweep, &jobs, &error) ? EXIT_OK : console_fail(console, &error);
    (arguments_has(arguments, OPTION_FAILED) ? print_tails : print_logs)(&sweep, &jobs);
    return EXIT_OK;
}

const struct subcommand cmd_log = {
    .name = "log",
    .usage = "[RECIPE] [CELL[/TARGET]...] [NAME=VALUE...]",
    .summary = "show a job's command, status and output",
    .details = "Shows the status, command and log of a job, or of each job of a cell or target. With --quiet it prints "
               "only the log. With --failed it shows the end of each failed job's log, and needs no name.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(FOLLOW) | OPTION_BIT(FAILED) | OPTION_BIT(INPUTS),
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
