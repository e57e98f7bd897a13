#include "run/turn.h"

#include "base/text.h"
#include "plan/make_spec.h"
#include "run/folders.h"
#include "store/index.h"
#include "store/project.h"

bool turn_begin(struct run *run, const struct member *member, const char *const *devices, uint64_t pair,
                struct arena *arena, struct spec *spec, struct error *error)
{
    struct plan *plan = run->plan;
    const struct job *job = &run->graph->jobs.items[member->job];
    if (!plan_make_spec(plan, member, devices, arena, spec, error))
        return false;
    if (!run->started)
        store_announce(plan->store);
    if (member->state == JOB_REREAD) {
        run->started = true;
        return index_forget(plan->store->index, spec->name, error);
    }
    if (!run->knows_commit)
        run->commit = project_commit(&run->arena, plan->store->places.root, &run->dirty);
    run->knows_commit = true;
    struct job_run *first =
        &run->jobs[graph_jobs_under(run->graph, job->target, graph_cell(run->graph, member->job)).items[0]];
    spec->warmup = first->warm ? 0 : graph_target(run->graph, member->job)->warmup;
    first->warm = true;
    spec->pair = pair;
    spec->commit = run->commit;
    spec->dirty = run->dirty;
    if (!folders_write_cell(plan, run->results, job->cell, true, error) || !folders_make_way(plan, member, error))
        return false;
    run->started = true;
    return true;
}

void turn_warn_spoiled(struct run *run, struct cause cause, struct arena *arena)
{
    const struct files *files = run->plan->store->files;
    run_notice(run,
               "%s is an input, and was written while a job ran, so that result does not count. If the job itself "
               "writes it, it belongs in $dir, `outputs` or `ignore`",
               places_show(&files->places, arena, files_name(files, cause.file)));
}

static void explain_spoiling(struct run *run, struct cause cause, struct arena *arena, struct turn *turn)
{
    const struct files *files = run->plan->store->files;
    struct error line;
    const char *shown = places_show(&files->places, arena, files_name(files, cause.file));
    error_set(&line, "%s was written %s", shown,
              cause.kind == CAUSE_SPOILED ? "while the job ran" : "as the job ended");
    turn->reason = error_line(&line, arena);
    if (cause.kind == CAUSE_SPOILED)
        turn_warn_spoiled(run, cause, arena);
}

void turn_record(struct run *run, struct member *member, const struct record *record, struct arena *arena,
                 struct turn *turn)
{
    struct plan *plan = run->plan;
    struct cause cause;
    struct error error;
    files_expire(plan->store->files);
    judge_learn(plan, member->resolved.scope->name, record, arena, &member->entry);
    plan->jobs[member->job].cell_deleted = false;
    plan->jobs[member->job].has_record = turn->recorded = true;
    if (!judge_files(plan, &member->resolved.ignore, &member->entry, false, arena, &cause, &error))
        run_fail(run, &error);
    else if (cause.kind != CAUSE_NONE)
        explain_spoiling(run, cause, arena, turn);
    else
        turn->current = true;
}

static void apply_policies(struct run *run, uint32_t job, struct arena *arena)
{
    const struct outcome *outcome = &run->plan->outcomes[job];
    struct streak *streak = &run->streaks[run->graph->jobs.items[job].target];
    bool goes_on = streak->status && text_equal(streak->status, outcome->status);
    *streak = (struct streak){outcome->status, goes_on ? streak->count + 1 : 1};
    if (outcome->passed)
        return;
    const struct target *target = graph_target(run->graph, job);
    const struct failure_rule *rule = read_plan_rule(target->read, outcome->status);
    const char *name = graph_job_name(run->graph, job, arena);
    if (rule && rule->stop == 1)
        run_stop(run, arena_printf(arena, "%s ended as %s, and the rule for that says stop", name, outcome->status));
    else if (rule && rule->stop && streak->count >= rule->stop)
        run_stop(run,
                 arena_printf(arena, "%u jobs of %s in a row are %s", streak->count, target->name, outcome->status));
    else if (run->options->fail_fast && !outcome->expected)
        run_stop(run, arena_printf(arena, "%s did not pass, and --fail-fast is given", name));
}

void turn_settle_unit(struct run *run, const struct decision *decision, const struct turn *turns, struct arena *arena)
{
    bool whole = true;
    for (size_t i = 0; i < decision->len; i++)
        whole = whole && (decision->items[i].state == JOB_SKIPPED || turns[i].current);
    for (size_t i = 0; i < decision->len; i++) {
        const struct member *member = &decision->items[i];
        if (member->state == JOB_SKIPPED) {
            plan_skip(run->plan, member->job, member->blamed);
        } else if (whole) {
            plan_adopt(run->plan, member->job, &member->entry);
            apply_policies(run, member->job, arena);
        } else {
            plan_leave(run->plan, member->job, turns[i].blocked ? JOB_BLOCKED : JOB_WAITING,
                       turns[i].current ? "what it is paired with has no result" : turns[i].reason);
        }
    }
    for (size_t i = 0; i < decision->len; i++)
        flow_settle(run, decision->items[i].job, decision->items[i].resolved.scope,
                    turns[i].recorded ? SETTLED_RAN : SETTLED_UNRUN, arena);
}
