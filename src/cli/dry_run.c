#include "cli/dry_run.h"

#include "console/causes.h"
#include "console/job_view.h"
#include "console/search_view.h"

static bool print_job(struct sweep *sweep, uint32_t job, struct arena *scratch, struct error *error)
{
    struct command command;
    if (!plan_preview(sweep->plan, job, scratch, &command, error))
        return false;
    if (!command.argv.len)
        return true;
    struct buf *out = &sweep->console->pending;
    const char *note = ", unless what it needs comes out the same";
    if (graph_target(sweep->graph, job)->serves)
        note = ", a service";
    else if (plan_state(sweep->plan, job) == JOB_RUN || !plan_has_record(sweep->plan, job))
        note = "";
    job_view_add_command(out, &command, job_view_path(sweep->plan, job, ".", scratch), scratch);
    channel_add(&sweep->console->out, out, COLOR_FAINT,
                arena_printf(scratch, "  # %s%s", graph_job_name(sweep->graph, job, scratch), note));
    buf_putc(out, '\n');
    console_drain(sweep->console);
    return true;
}

void dry_run_warn_blocked(const struct sweep *sweep)
{
    const struct outcome *outcomes = plan_outcomes(sweep->plan);
    struct causes causes = {0};
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++)
        if (outcomes[job].selected && outcomes[job].reason && plan_state(sweep->plan, job) == JOB_BLOCKED)
            causes_add(&causes, outcomes[job].reason, job);
    if (causes.jobs.len) {
        struct buf text = {0};
        console_warn(sweep->console, "as things stand, some jobs cannot start:");
        causes_print(&causes, sweep->graph, sweep->console->verbose, &text);
        console_tell(sweep->console, &text);
        buf_release(&text);
    }
    causes_release(&causes);
}

bool dry_run_print(struct sweep *sweep, struct error *error)
{
    if (!sweep_survey(sweep, STORE_READ, error))
        return false;
    const struct outcome *outcomes = plan_outcomes(sweep->plan);
    struct arena scratch = {0};
    size_t counts[JOB_UNCHOSEN + 1] = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < sweep->graph->jobs.len; job++) {
        if (!outcomes[job].selected)
            continue;
        enum job_state state = plan_state(sweep->plan, job);
        if (state != JOB_WAITING && plan_service_will_start(sweep->plan, job))
            state = JOB_RUN;
        counts[state]++;
        if (state == JOB_RUN || state == JOB_WAITING)
            ok = print_job(sweep, job, &scratch, error);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    if (!ok)
        return false;
    dry_run_warn_blocked(sweep);
    console_note(sweep->console, "%zu to run, %zu waiting for others, %zu to restore, %zu to read again, %zu fresh",
                 counts[JOB_RUN], counts[JOB_WAITING], counts[JOB_RESTORE], counts[JOB_REREAD], counts[JOB_FRESH]);
    if (search_view_more_follows(sweep->plan))
        console_note(sweep->console, "that is the search up to its next round; more cells will follow");
    return true;
}
