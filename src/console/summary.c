#include "console/summary.h"

#include "base/clock.h"
#include "base/text.h"
#include "console/causes.h"
#include "console/tally.h"
#include "recipe/choosing.h"
#include "run/signals.h"
#include "search/judge.h"
#include "search/rounds.h"
#include "store/status.h"

struct findings {
    struct console *console;
    const struct plan *plan;
    const char *recipe;
    struct arena arena;
    struct tally tally;
    struct causes causes;
    size_t failed, unrun; /* of those that were not expected */
};

static void find(bool detached, struct findings *findings)
{
    const struct outcome *outcomes = plan_outcomes(findings->plan);
    struct buf line = {0};
    for (uint32_t job = 0; job < plan_graph(findings->plan)->jobs.len; job++) {
        const struct outcome *outcome = &outcomes[job];
        if (!outcome->selected)
            continue;
        tally_add(&findings->tally, outcome);
        bool left_to_slurm = detached && !outcome->result && !outcome->reason;
        if (outcome->passed || outcome->expected || left_to_slurm)
            continue;
        ++*(outcome->result ? &findings->failed : &findings->unrun);
        /* The job that made another be skipped speaks for both. */
        if (!outcome->reason || status_is(outcome->status, STATUS_SKIPPED))
            continue;
        buf_truncate(&line, 0);
        buf_printf(&line, "%s: %s", outcome->status, outcome->reason);
        causes_add(&findings->causes, line.data, job);
    }
    buf_release(&line);
}

static void tell_causes(struct findings *findings)
{
    struct console *console = findings->console;
    struct buf text = {0};
    if (findings->causes.jobs.len) {
        channel_add(&console->err, &text, COLOR_BAD, "Did not pass:");
        buf_putc(&text, '\n');
        causes_print(&findings->causes, plan_graph(findings->plan), console->verbose, &text);
    }
    console_tell(console, &text);
    buf_release(&text);
    if (findings->failed)
        console_note(console, "'%s --failed' shows the logs; --retry-failed runs such jobs again",
                     console_advice(&findings->arena, findings->recipe, "log"));
}

static void tell_wide_intervals(struct findings *findings)
{
    const struct graph *graph = plan_graph(findings->plan);
    struct causes causes = {0};
    struct ids jobs = {0};
    rounds_find_short(findings->plan, &findings->arena, &jobs);
    VEC_EACH (job, &jobs) {
        const struct target *target = graph_target(graph, *job);
        causes_add(&causes,
                   arena_printf(&findings->arena, "'%s' is not within %g%% after %u repetitions",
                                target->repeating->goal.text, target->repeating->within * 100, target->repeat),
                   *job);
    }
    if (jobs.len) {
        struct buf text = {0};
        console_warn(findings->console, "some cells vary too much for 'repeat':");
        causes_print(&causes, graph, findings->console->verbose, &text);
        console_tell(findings->console, &text);
        buf_release(&text);
    }
    causes_release(&causes);
}

static void tell_idle_goal(struct findings *findings, const char *key, const char *target, const struct goal *goal)
{
    const char *lack = judge_lack_of_numbers(findings->plan, goal, &findings->arena);
    if (lack)
        console_warn(findings->console, "'%s' of '%s' has nothing to go by, as %s", key, target, lack);
}

static void tell_idle_goals(struct findings *findings)
{
    VEC_EACH (target, &plan_graph(findings->plan)->recipe->targets) {
        if (target->best)
            tell_idle_goal(findings, "best", target->name, &target->best->goal);
        if (target->repeating)
            tell_idle_goal(findings, "repeat", target->name, &target->repeating->goal);
    }
}

static void tell_circumstances(struct findings *findings, const struct run_summary *summary)
{
    struct console *console = findings->console;
    if (summary->other_host)
        console_warn(console, "some results were measured on another host, %s; -B runs them again here",
                     summary->other_host);
    if (summary->outdated)
        console_warn(console, "an input changed during the run, and made %zu result%s stale; '%s --stale' shows %s",
                     summary->outdated, plural(summary->outdated),
                     console_advice(&findings->arena, findings->recipe, "report"),
                     summary->outdated == 1 ? "it" : "them");
    if (summary->queued)
        console_note(console, "Slurm has %zu job%s; '%s' shows where, and the next run goes on from there",
                     summary->queued, plural(summary->queued),
                     console_advice(&findings->arena, findings->recipe, "status"));
    const struct search *search = rounds_search(findings->plan);
    bool goes_on = !search;
    for (size_t i = 0; search && i < search->graph->search_groups.len; i++)
        goes_on |= search->groups[i].is_selected;
    if (!goes_on)
        console_note(console,
                     "the search chose no new cells: that takes its goal's target, and no --where on its axes");
    if (signals_received())
        console_warn(console, "interrupted; what has finished is kept, and the next run does the rest");
    else if (summary->stopped)
        console_warn(console, "stopped early: %s", summary->stopped);
}

static void tell_revisions(struct findings *findings)
{
    enum { MOST_REVISIONS = 4 };
    struct strings revisions = plan_revisions(findings->plan, &findings->arena);
    /* Many come from commits(), and the tables have their ids. */
    if (revisions.len <= MOST_REVISIONS || findings->console->verbose)
        VEC_EACH (revision, &revisions)
            console_note(findings->console, "revision %s", text_printable(&findings->arena, *revision));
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

bool summary_tell(struct console *console, const struct plan *plan, const char *recipe,
                  const struct run_summary *summary, double seconds)
{
    struct findings findings = {.console = console, .plan = plan, .recipe = recipe};
    find(summary->detached, &findings);
    bool passed = !findings.failed && !findings.unrun;
    tell_revisions(&findings);
    tell_causes(&findings);
    tell_wide_intervals(&findings);
    tell_idle_goals(&findings);
    tell_circumstances(&findings, summary);
    if (!console->quiet || !passed)
        tell_counts(console, summary, &findings.tally, seconds);
    tally_release(&findings.tally);
    causes_release(&findings.causes);
    arena_release(&findings.arena);
    return passed;
}
