#include "plan/private.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "expand/where.h"
#include "files/input_sets.h"
#include "files/words.h"
#include "plan/needs.h"
#include "plan/observed.h"
#include "plan/stamps.h"
#include "recipe/choosing.h"
#include "store/index_entry.h"
#include "store/status.h"

static void release(void *object)
{
    struct plan *plan = object;
    map_release(&plan->outside_outputs);
    map_release(&plan->texts);
    buf_release(&plan->packed);
    free(plan->outcomes);
    free(plan->jobs);
    needs_forget(plan);
}

/* Of the jobs that the plan has not taken in yet. */
static bool select_target(struct plan *plan, uint32_t target, bool force, size_t *count, struct error *error)
{
    struct arena scratch = {0};
    bool ok = true;
    const struct ids *jobs = &plan->graph->target_jobs[target];
    for (size_t i = 0; ok && i < jobs->len; i++, arena_reset(&scratch)) {
        uint32_t job = jobs->items[i];
        bool fits = true;
        if (job < plan->job_count)
            continue;
        ok = !plan->selection.where || where_fits(plan->graph, job, plan->selection.where, &scratch, &fits, error);
        plan->jobs[job].picked |= fits;
        plan->jobs[job].forced |= fits && force;
        *count += fits;
    }
    arena_release(&scratch);
    return ok;
}

static void select_group(struct plan *plan, uint32_t group, bool *visited)
{
    struct ids jobs = group == NO_ID || visited[group] ? (struct ids){0} : graph_group(plan->graph, group);
    VEC_EACH (job, &jobs)
        plan->jobs[*job].picked = visited[group] = true;
}

static void want_goal(const struct goal *goal, bool *wanted)
{
    VEC_EACH (target, &goal->targets)
        wanted[*target] = true;
    VEC_EACH (target, &goal->others)
        wanted[*target] = true;
}

/* A job that is chosen by a goal needs that goal's targets. */
static bool select_needs(struct plan *plan, struct error *error)
{
    const struct graph *graph = plan->graph;
    const struct recipe *recipe = graph->recipe;
    bool *visited = xcalloc(graph->groups.len, sizeof *visited), *of_goal = xcalloc(recipe->targets.len, sizeof(bool));
    bool ok = true;
    for (size_t i = recipe->target_order.len; ok && i--;) {
        uint32_t id = recipe->target_order.items[i];
        const struct target *target = &recipe->targets.items[id];
        bool any = false;
        ok = !of_goal[id] || select_target(plan, id, false, &(size_t){0}, error);
        VEC_EACH (job, &graph->target_jobs[id]) {
            any |= plan->jobs[*job].picked;
            if (plan->jobs[*job].picked)
                select_group(plan, graph->jobs.items[*job].pair, visited);
        }
        VEC_EACH (job, &graph->target_jobs[id])
            for (size_t need = 0; plan->jobs[*job].picked && need < target->needs.len; need++)
                select_group(plan, graph_needed(graph, *job, need), visited);
        if (any && target->best)
            want_goal(&target->best->goal, of_goal);
        if (any && target->is_late)
            want_goal(&recipe->search->goal, of_goal);
    }
    free(visited);
    free(of_goal);
    return ok;
}

static bool select_jobs(struct plan *plan, size_t *count, struct error *error)
{
    const struct recipe *recipe = plan->graph->recipe;
    bool force = plan->selection.force, only_services = plan->selection.targets.len > 0;
    VEC_EACH (target, &plan->selection.targets) {
        only_services &= recipe->targets.items[*target].serves;
        if (!select_target(plan, *target, force, count, error))
            return false;
    }
    if (only_services && plan->selection.for_run)
        return FAIL(error, "a service starts only for its clients, so name a target that needs it");
    for (uint32_t target = 0; !plan->selection.targets.len && target < recipe->targets.len; target++)
        if (recipe->targets.items[target].is_default && !select_target(plan, target, force, count, error))
            return false;
    return select_needs(plan, error);
}

/* Gives the graph's new jobs their outcomes, and counts those that the selection names. */
static bool take_in_jobs(struct plan *plan, size_t *count, struct error *error)
{
    const struct graph *graph = plan->graph;
    bool ok = select_jobs(plan, count, error);
    for (size_t job = plan->job_count; job < graph->jobs.len; job++) {
        bool absent = choosing_decides(graph_target(graph, (uint32_t)job), graph->jobs.items[job].rep);
        plan->outcomes[job] = (struct outcome){.status = status_names[STATUS_PENDING],
                                               .cause = NO_ID,
                                               .absent = absent,
                                               .selected = plan->jobs[job].picked && !absent};
    }
    plan->job_count = graph->jobs.len;
    return ok;
}

static void describe_targets(struct plan *plan)
{
    const struct recipe *recipe = plan->graph->recipe;
    for (size_t i = 0; i < recipe->targets.len; i++) {
        VEC_EACH (need, &recipe->targets.items[i].needs) {
            plan->targets[need->target].log_is_named |= need->names_log;
            plan->targets[need->target].is_needed = true;
            plan->targets[need->target].prepares |= !need->gathers;
        }
    }
}

struct plan *plan_new(struct arena *arena, const struct graph *graph, struct store *store,
                      const struct selection *selection, struct error *error)
{
    struct plan *plan = ARENA_NEW(arena, struct plan);
    *plan = (struct plan){
        .arena = arena,
        .graph = graph,
        .store = store,
        .selection = *selection,
        .strictness = selection->for_run ? STRICT_RUN : STRICT_READ,
        .outcomes = xcalloc(graph->jobs.cap, sizeof(struct outcome)),
        .jobs = xcalloc(graph->jobs.cap, sizeof(struct job_plan)),
        .targets = ARENA_ARRAY(arena, struct target_plan, graph->recipe->targets.len),
        .result_files = arena_alloc(arena, graph->cells.cap * sizeof(uint32_t)),
        .words = words_new(arena, store->files),
        .input_sets = input_sets_new(arena, store->files),
        .trees = trees_new(arena, store->files),
        .stamps = stamps_new(arena, store->paths.root),
    };
    arena_defer(arena, release, plan);
    plan->observed = observed_new(plan);
    describe_targets(plan);
    size_t count = 0;
    bool ok =
        take_in_jobs(plan, &count, error) &&
        (count || !selection->where || FAIL_AT(error, expr_position(selection->where), "no job fits this condition"));
    return ok ? plan : NULL;
}

static void look_at_cells(struct plan *plan, size_t first_job)
{
    const struct graph *graph = plan->graph;
    struct files *files = plan->store->files;
    struct buf name = {0};
    for (size_t cell = plan->cell_count; cell < graph->cells.len; cell++) {
        buf_truncate(&name, 0);
        buf_puts(&name, "@/");
        buf_puts(&name, graph->cells.items[cell].name);
        buf_puts(&name, "/" CELL_RESULT);
        plan->result_files[cell] = graph->cells.items[cell].name[0] ? files_id(files, name.data) : NO_ID;
    }
    buf_release(&name);
    plan->cell_count = graph->cells.len;
    for (size_t job = first_job; job < graph->jobs.len; job++) {
        uint32_t file = plan->result_files[graph->jobs.items[job].cell];
        plan->jobs[job].cell_deleted = file != NO_ID && files_look(files, file)->kind == FILE_ABSENT;
    }
}

void plan_look(struct plan *plan)
{
    files_look_ahead(plan->store->files);
    look_at_cells(plan, 0);
}

void plan_forget(struct plan *plan)
{
    needs_forget(plan);
    if (plan->chooser)
        plan->chooser->forget(plan->chooser);
}

bool plan_follow_graph(struct plan *plan, struct arena *arena, struct ids *reopened, struct error *error)
{
    size_t first_job = plan->job_count;
    bool ok = take_in_jobs(plan, &(size_t){0}, error);
    for (uint32_t job = 0; job < first_job; job++) {
        struct outcome *outcome = &plan->outcomes[job];
        if (outcome->selected || outcome->absent || !plan->jobs[job].picked)
            continue;
        outcome->selected = true;
        if (outcome->settled && status_is(outcome->status, STATUS_PENDING)) {
            outcome->settled = false;
            VEC_ADD(arena, reopened, job);
        }
    }
    look_at_cells(plan, first_job);
    plan_forget(plan);
    return ok;
}

void plan_set_chooser(struct plan *plan, struct chooser *chooser)
{
    plan->chooser = chooser;
}

struct chooser *plan_chooser(const struct plan *plan)
{
    return plan->chooser;
}

struct ruling plan_ruling(const struct plan *plan, uint32_t job)
{
    return plan->chooser ? plan->chooser->rule(plan->chooser, job) : ruling_of(RULING_TAKE);
}

static void set_outcome(struct plan *plan, uint32_t job, enum job_state state, struct outcome outcome)
{
    outcome.selected = plan->jobs[job].picked && !outcome.absent;
    outcome.settled = plan->outcomes[job].settled;
    plan->outcomes[job] = outcome;
    plan->jobs[job].state = (uint8_t)state;
}

static const char *shared_text(struct plan *plan, const char *text)
{
    if (!text)
        return NULL;
    uint32_t number = map_intern(&plan->texts, plan->arena, text, strlen(text));
    return plan->texts.keys.items[number].data;
}

static const struct result *unfolded(struct plan *plan, uint32_t job, const struct result *folded)
{
    struct result *result = arena_copy(plan->arena, folded, sizeof *result);
    result->status = shared_text(plan, result->status);
    result->host = shared_text(plan, result->host);
    result->device = shared_text(plan, result->device);
    if (!result->values.len && !result->reason)
        return result;
    struct arena scratch = {0};
    struct paths paths = plan->store->paths;
    paths.dir = store_path(plan->store, &scratch, graph_job_name(plan->graph, job, &scratch));
    result->values = value_copy(plan->arena, paths_unfold_value(&paths, &scratch, result->values));
    if (result->reason)
        result->reason = arena_strdup(plan->arena, paths_unfold(&paths, &scratch, result->reason));
    arena_release(&scratch);
    return result;
}

void plan_set_result(struct plan *plan, uint32_t job, const struct index_entry *entry)
{
    const struct result *result = unfolded(plan, job, &entry->result);
    set_outcome(plan, job, JOB_FRESH,
                (struct outcome){
                    .status = result->status,
                    .reason = result->reason,
                    .result = result,
                    .cause = NO_ID,
                    .passed = !result->reason,
                    .expected = result->expected,
                });
    plan->jobs[job].made = entry->made;
    observed_enter(plan, job, entry, false);
}

void plan_set_absent(struct plan *plan, uint32_t job, enum job_state state)
{
    set_outcome(plan, job, state,
                (struct outcome){.status = status_names[STATUS_PENDING], .cause = NO_ID, .absent = true});
}

void plan_leave(struct plan *plan, uint32_t job, enum job_state state, const char *reason)
{
    set_outcome(plan, job, state,
                (struct outcome){
                    .status = status_names[state == JOB_BLOCKED ? STATUS_BLOCKED : STATUS_PENDING],
                    .reason = reason ? arena_strdup(plan->arena, reason) : NULL,
                    .cause = NO_ID,
                });
}

void plan_set_skipped(struct plan *plan, uint32_t job, uint32_t cause)
{
    struct arena scratch = {0};
    const struct outcome *blamed = &plan->outcomes[cause];
    const char *reason =
        arena_printf(plan->arena, "%s did not pass (%s)", graph_job_name(plan->graph, cause, &scratch), blamed->status);
    set_outcome(
        plan, job, JOB_SKIPPED,
        (struct outcome){
            .status = status_names[STATUS_SKIPPED], .reason = reason, .cause = cause, .expected = blamed->expected});
    arena_release(&scratch);
}

/* It has no `cause`, since a cell shows its cause's status, and nobody saw this one fail. */
static void set_pruned(struct plan *plan, uint32_t job, uint32_t failure)
{
    plan_set_skipped(plan, job, failure);
    plan->outcomes[job].cause = NO_ID;
    plan->outcomes[job].reason = arena_printf(plan->arena, "pruned, since %s", plan->outcomes[job].reason);
}

void plan_take_result(struct plan *plan, const struct member *member)
{
    if (member->state == JOB_UNCHOSEN)
        plan_set_absent(plan, member->job, JOB_UNCHOSEN);
    else if (member->state == JOB_SKIPPED && member->blamed == NO_ID)
        set_pruned(plan, member->job, member->ruling.job);
    else if (member->state == JOB_SKIPPED)
        plan_set_skipped(plan, member->job, member->blamed);
    else
        plan_set_result(plan, member->job, &member->entry);
}

void plan_restored(struct plan *plan, uint32_t job)
{
    plan->jobs[job].no_restore = true;
    plan->jobs[job].cell_deleted = false;
}

void plan_reread_failed(struct plan *plan, uint32_t job)
{
    plan->jobs[job].must_run = plan->jobs[job].no_restore = true;
}

void plan_settle(struct plan *plan, uint32_t job)
{
    plan->jobs[job].puts_back = false;
    plan->outcomes[job].settled = true;
}

struct input_sets *plan_input_sets(struct plan *plan)
{
    return plan->input_sets;
}

void plan_share_stamps(struct plan *plan, struct stamps *stamps)
{
    plan->stamps = stamps;
}

struct stamps *plan_stamps(struct plan *plan)
{
    return plan->stamps;
}

bool plan_may_repeat(const struct plan *plan, uint32_t job)
{
    return plan->jobs[job].forced || plan->jobs[job].cell_deleted || plan->selection.retry_failed;
}

bool plan_is_forced(const struct plan *plan, uint32_t job)
{
    return plan->jobs[job].forced;
}

bool plan_cell_was_deleted(const struct plan *plan, uint32_t job)
{
    return plan->jobs[job].cell_deleted;
}

uint32_t plan_cell_file(const struct plan *plan, uint32_t cell)
{
    return plan->result_files[cell];
}

const struct graph *plan_graph(const struct plan *plan)
{
    return plan->graph;
}

struct store *plan_store(const struct plan *plan)
{
    return plan->store;
}

const struct outcome *plan_outcomes(const struct plan *plan)
{
    return plan->outcomes;
}

enum job_state plan_state(const struct plan *plan, uint32_t job)
{
    return plan->jobs[job].state;
}

bool plan_has_record(const struct plan *plan, uint32_t job)
{
    enum job_state state = plan_state(plan, job);
    if (state != JOB_WAITING && state != JOB_SKIPPED && state != JOB_BLOCKED)
        return plan->jobs[job].has_record;
    /* No decision has had to look at such a job's folder. */
    struct arena scratch = {0};
    const char *dir = store_path(plan->store, &scratch, graph_job_name(plan->graph, job, &scratch));
    bool exists = file_exists(path_join(&scratch, dir, JOB_RECORD));
    arena_release(&scratch);
    return exists;
}

static void pack_cells(const struct graph *graph, struct buf *out)
{
    graph_digest_axes(graph, out);
    for (size_t nth = 0; nth < graph->cells.len; nth++) {
        const char *name = graph->cells.items[graph_nth_cell(graph, nth)].name;
        buf_add(out, name, strlen(name) + 1);
    }
}

struct hash plan_digest(const struct plan *plan)
{
    struct buf all = {0};
    pack_hash(&all, plan->graph->recipe->digest);
    pack_text(&all, plan->store->paths.root);
    pack_text(&all, plan->store->paths.output);
    pack_cells(plan->graph, &all);
    for (size_t target = 0; target < plan->graph->recipe->targets.len; target++) {
        VEC_EACH (job, &plan->graph->target_jobs[target]) {
            const struct outcome *outcome = &plan->outcomes[*job];
            pack_fixed(&all, outcome->result ? outcome->result->id ^ outcome->stale : outcome->absent);
            if (!outcome->result) {
                pack_text(&all, outcome->status);
                pack_text(&all, outcome->reason);
            }
        }
    }
    struct hash digest = hash_bytes(all.data, all.len);
    buf_release(&all);
    return digest;
}
