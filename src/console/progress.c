#include "console/progress.h"

#include "base/clock.h"
#include "base/text.h"
#include "console/activity.h"
#include "console/job_view.h"
#include "format/json.h"

/* Failures shown with their logs, in all and for one reason; and chunks of a streamed log copied at one tick. */
enum { MOST_TAILS = 8, MOST_TAILS_ALIKE = 2, CHUNKS_AT_A_TICK = 16 };

static const double frame_seconds = 0.1, tick_seconds = 0.2;

static void erase_display(struct progress *progress)
{
    if (progress->live)
        screen_erase(&progress->screen);
}

/* Writes the text that was put together, and frees what it was made from. */
static void tell(struct progress *progress)
{
    if (progress->text.len) {
        erase_display(progress);
        console_tell(progress->console, &progress->text);
        buf_truncate(&progress->text, 0);
    }
    arena_reset(&progress->scratch);
}

static void draw(struct progress *progress)
{
    progress->drawn_at = clock_steady();
    if (progress->live)
        display_draw(&progress->screen, &progress->activity);
}

static const char *job_name(struct progress *progress, uint32_t job)
{
    return graph_job_name(plan_graph(progress->plan), job, &progress->scratch);
}

static void start_streams(struct progress *progress, struct active_job *active)
{
    const char *prefix = NULL;
    if (progress->activity.slots > 1)
        prefix = arena_printf(&active->arena, "%s | ", job_name(progress, active->job));
    active->copies = ARENA_ARRAY(&active->arena, struct log_copy, active->logs.len);
    for (size_t i = 0; i < active->logs.len; i++)
        active->copies[i] =
            (struct log_copy){.path = active->logs.items[i], .color = progress->console->err.color, .prefix = prefix};
}

static void copy_streams(struct progress *progress, struct active_job *active, size_t most_chunks)
{
    for (size_t i = 0; active->copies && i < active->logs.len; i++)
        for (size_t chunks = 0; chunks < most_chunks && log_copy_step(&active->copies[i], &progress->text); chunks++)
            tell(progress);
}

static void finish_streams(struct progress *progress, struct active_job *active)
{
    if (!active || !active->copies)
        return;
    copy_streams(progress, active, SIZE_MAX);
    for (size_t i = 0; i < active->logs.len; i++)
        log_copy_finish(&active->copies[i], &progress->text);
    active->copies = NULL;
    tell(progress);
}

static void on_planned(void *context)
{
    struct progress *progress = context;
    progress->planned = true;
    if (progress->live)
        activity_recall_durations(&progress->activity);
    console_flush(progress->console);
}

static void on_job_queued(void *context, uint32_t job)
{
    activity_count(&((struct progress *)context)->activity, job);
}

static void on_job_started(void *context, uint32_t job, const struct strings *logs)
{
    struct progress *progress = context;
    finish_streams(progress, activity_find(&progress->activity, job));
    struct active_job *active = activity_start(&progress->activity, job, logs);
    if (graph_target(plan_graph(progress->plan), job)->stream && !progress->console->quiet)
        start_streams(progress, active);
    if (progress->live && clock_steady() - progress->drawn_at >= frame_seconds)
        draw(progress);
}

static void on_job_ended(void *context, uint32_t job)
{
    struct progress *progress = context;
    finish_streams(progress, activity_find(&progress->activity, job));
    activity_end(&progress->activity, job);
}

static void on_service_changed(void *context, uint32_t job, const char *state)
{
    struct progress *progress = context;
    struct active_job *active = activity_find(&progress->activity, job);
    if (active)
        active->service = state;
    if (!progress->live && text_equal(state, "starting"))
        console_note(progress->console, "starting the service %s", job_name(progress, job));
    arena_reset(&progress->scratch);
}

static void on_job_reopened(void *context, uint32_t job)
{
    struct progress *progress = context;
    if (progress->outcomes[job].selected)
        activity_reopen(&progress->activity, job);
}

static void on_job_waits(void *context, uint32_t job, const char *what)
{
    struct progress *progress = context;
    const struct active_job *active = activity_find(&progress->activity, job);
    if (what && active && active->waits_for && text_equal(active->waits_for, what))
        return;
    activity_wait(&progress->activity, job, what);
    if (what && !progress->live)
        console_note(progress->console, "%s waits for %s", job_name(progress, job), what);
    arena_reset(&progress->scratch);
}

/* Without a display, a line is worth printing when Slurm gives a reason that it has not given before. */
static void on_queue_changed(void *context, const struct strings *counts)
{
    struct progress *progress = context;
    const char *line = strings_join(&progress->scratch, counts, ", ");
    bool news = false;
    VEC_EACH (count, counts) {
        const char *reason = strchr(*count, '(');
        news |= reason && causes_add(&progress->notices, reason, NO_ID) == 1;
    }
    if (news && !progress->live)
        console_note(progress->console, "Slurm: %s", line);
    buf_truncate(&progress->activity.queue, 0);
    buf_puts(&progress->activity.queue, line);
    arena_reset(&progress->scratch);
}

static bool deserves_tail(struct progress *progress, uint32_t job)
{
    const struct outcome *outcome = &progress->outcomes[job];
    if (progress->console->verbose)
        return true;
    if (progress->tails == MOST_TAILS)
        return false;
    const char *cause = arena_printf(&progress->scratch, "%s %s", graph_target(plan_graph(progress->plan), job)->name,
                                     outcome->reason ? outcome->reason : "");
    bool deserves = causes_add(&progress->failures, cause, job) <= MOST_TAILS_ALIKE;
    progress->tails += deserves;
    return deserves;
}

static void add_job_line(struct progress *progress, uint32_t job, enum settled_by how)
{
    static const char *const origins[] = {
        [SETTLED_FRESH] = "[kept] ", [SETTLED_RESTORED] = "[restored] ", [SETTLED_REREAD] = "[read again] "};
    const struct channel *channel = &progress->console->err;
    const struct activity *activity = &progress->activity;
    channel_add(channel, &progress->text, COLOR_FAINT,
                how == SETTLED_RAN ? arena_printf(&progress->scratch, "[%zu/%zu] ", activity->done, activity->total)
                                   : origins[how]);
    job_view_add_status(&progress->text, channel, progress->plan, job, &progress->scratch);
    buf_putc(&progress->text, '\n');
    if (progress->console->verbose)
        job_view_add_started_command(&progress->text, progress->plan, job, &progress->scratch);
}

/* Jobs that did not run, and failures past the first few, are told of by their causes when the run is over. */
static void on_job_settled(void *context, uint32_t job, enum settled_by how)
{
    struct progress *progress = context;
    const struct outcome *outcome = &progress->outcomes[job];
    const struct console *console = progress->console;
    activity_count(&progress->activity, job);
    if (!outcome->selected)
        return;
    const struct active_job *active = activity_find(&progress->activity, job);
    if (active && !active->service)
        on_job_ended(progress, job);
    activity_settle(&progress->activity, job, how);
    if (how == SETTLED_UNRUN || (how == SETTLED_FRESH && (outcome->passed || outcome->expected)))
        return;
    bool failed = outcome_is_failure(outcome) && !outcome->expected, tail = failed && deserves_tail(progress, job);
    if (tail || console->verbose || (how == SETTLED_RAN && (failed || !(progress->live || console->quiet))))
        add_job_line(progress, job, how);
    if (tail)
        job_view_add_tail(&progress->text, &console->err, progress->plan, job, &progress->scratch);
    tell(progress);
}

static void on_cell_settled(void *context, uint32_t cell)
{
    struct progress *progress = context;
    struct console *console = progress->console;
    if (!progress->json || console->out.failure || !results_cell_is_selected(progress->results, cell) ||
        (progress->json_rows_only && !results_has_row(progress->results, cell)))
        return;
    json_write(&console->pending, results_cell_row(progress->results, cell, &progress->scratch), JSON_LINE);
    buf_putc(&console->pending, '\n');
    arena_reset(&progress->scratch);
    if (console->out.is_terminal)
        erase_display(progress);
    /* All that is fresh comes in one burst, before the first job starts. */
    if (progress->planned)
        console_flush(console);
    else
        console_drain(console);
}

static void on_notice(void *context, const char *line)
{
    struct progress *progress = context;
    if (causes_add(&progress->notices, line, NO_ID) > 1)
        return;
    erase_display(progress);
    console_warn(progress->console, "%s", line);
}

static void on_tick(void *context)
{
    struct progress *progress = context;
    VEC_EACH (active, &progress->activity.jobs)
        copy_streams(progress, active, CHUNKS_AT_A_TICK);
    draw(progress);
}

static bool on_checkpoint(void *context, struct error *error)
{
    const struct progress *progress = context;
    struct report_request request = {
        .plan = progress->plan, .results = progress->results, .write_files = true, .page = PAGE_REFRESH};
    return reports_make(progress->reports, &request, error);
}

/* When only a target such as `build` is asked for, --json tells of its cells, though `cells` leaves them out. */
static bool selects_a_row(const struct progress *progress)
{
    for (uint32_t cell = 0; cell < plan_graph(progress->plan)->cells.len; cell++)
        if (results_has_row(progress->results, cell) && results_cell_is_selected(progress->results, cell))
            return true;
    return false;
}

static bool streams_a_target(const struct recipe *recipe)
{
    VEC_EACH (target, &recipe->targets)
        if (target->stream)
            return true;
    return false;
}

struct run_observer progress_start(struct progress *progress, uint32_t slots)
{
    struct console *console = progress->console;
    progress->outcomes = plan_outcomes(progress->plan);
    progress->live = console->err.can_redraw && !console->quiet;
    progress->json_rows_only = progress->json && selects_a_row(progress);
    activity_init(&progress->activity, progress->plan, slots);
    if (progress->live)
        screen_open(&progress->screen, console);
    return (struct run_observer){
        .context = progress,
        .planned = on_planned,
        .job_queued = on_job_queued,
        .job_started = on_job_started,
        .job_ended = on_job_ended,
        .job_waits = on_job_waits,
        .service_changed = on_service_changed,
        .job_reopened = on_job_reopened,
        .queue_changed = on_queue_changed,
        .job_settled = on_job_settled,
        .cell_settled = on_cell_settled,
        .notice = on_notice,
        .tick = on_tick,
        .tick_seconds = progress->live || streams_a_target(plan_graph(progress->plan)->recipe) ? tick_seconds : 0,
        .checkpoint = on_checkpoint};
}

void progress_finish(struct progress *progress)
{
    VEC_EACH (active, &progress->activity.jobs)
        finish_streams(progress, active);
    if (progress->live)
        screen_close(&progress->screen);
    console_flush(progress->console);
    activity_release(&progress->activity);
    causes_release(&progress->failures);
    causes_release(&progress->notices);
    arena_release(&progress->scratch);
    buf_release(&progress->text);
}
