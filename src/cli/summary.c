#include "console/summary.h"

#include "base/clock.h"
#include "base/text.h"
#include "console/causes.h"
#include "console/tally.h"
#include "run/signals.h"

struct findings {
    struct tally tally;
    struct causes causes;
    size_t failed, unrun; /* of those that were not expected */
};

static void find(const struct sweep *sweep, bool detached, struct findings *findings)
{
    const struct outcome *outcomes = plan_outcomes(sweep->plan);
    struct buf line = {0};
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++) {
        const struct outcome *outcome = &outcomes[job];
        if (!outcome->selected)
            continue;
        tally_add(&findings->tally, outcome);
        bool left_to_slurm = detached && !outcome->result && !outcome->reason;
        if (outcome->passed || outcome->expected || left_to_slurm)
            continue;
        ++*(outcome->result ? &findings->failed : &findings->unrun);
        /* The job that made another be skipped speaks for both. */
        if (!outcome->reason || text_equal(outcome->status, "skipped"))
            continue;
        buf_truncate(&line, 0);
        buf_printf(&line, "%s: %s", outcome->status, outcome->reason);
        causes_add(&findings->causes, line.data, job);
    }
    buf_release(&line);
}

static void tell_causes(const struct sweep *sweep, const struct findings *findings)
{
    struct console *console = sweep->console;
    struct buf text = {0};
    if (findings->causes.jobs.len) {
        channel_add(&console->err, &text, TINT_BAD, "Did not pass:");
        buf_putc(&text, '\n');
        causes_print(&findings->causes, sweep->graph, console->verbose, &text);
    }
    console_tell(console, &text);
    buf_release(&text);
    if (findings->failed)
        console_note(console, "'%s --failed' shows the logs; --retry-failed runs such jobs again",
                     sweep_advice(sweep, "log"));
}

static void tell_circumstances(const struct sweep *sweep, const struct run_summary *summary)
{
    struct console *console = sweep->console;
    if (summary->other_host)
        console_warn(console, "some results were measured on another host, %s; -B runs them again here",
                     summary->other_host);
    if (summary->outdated)
        console_warn(console, "an input changed during the run, and made %zu result%s stale; '%s --stale' shows %s",
                     summary->outdated, plural(summary->outdated), sweep_advice(sweep, "report"),
                     summary->outdated == 1 ? "it" : "them");
    if (summary->queued)
        console_note(console, "Slurm has %zu job%s; '%s' shows where, and the next run goes on from there",
                     summary->queued, plural(summary->queued), sweep_advice(sweep, "status"));
    if (signals_received())
        console_warn(console, "interrupted; what has finished is kept, and the next run does the rest");
    else if (summary->stopped)
        console_warn(console, "stopped early: %s", summary->stopped);
}

static void tell_counts(struct console *console, const struct run_summary *summary, const struct tally *tally,
                        double seconds)
{
    struct buf line = {0};
    buf_printf(&line, "%zu ran, %zu fresh, %zu restored", summary->ran, summary->fresh, summary->restored);
    if (summary->reread)
        buf_printf(&line, ", %zu read again", summary->reread);
    buf_puts(&line, tally->len ? "; " : "");
    tally_print(tally, &console->err, &line);
    buf_printf(&line, " (%s)\n", clock_format_duration(seconds).text);
    console_tell(console, &line);
    buf_release(&line);
}

bool summary_tell(const struct sweep *sweep, const struct run_summary *summary, double seconds)
{
    struct findings findings = {0};
    find(sweep, summary->detached, &findings);
    bool passed = !findings.failed && !findings.unrun;
    tell_causes(sweep, &findings);
    tell_circumstances(sweep, summary);
    if (!sweep->console->quiet || !passed)
        tell_counts(sweep->console, summary, &findings.tally, seconds);
    tally_release(&findings.tally);
    causes_release(&findings.causes);
    return passed;
}
