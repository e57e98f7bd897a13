#include "plan/private.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/input_sets.h"
#include "plan/stamps.h"
#include "plan/words.h"
#include "store/index_entry.h"

static void release(void *object)
{
    struct plan *plan = object;
    map_release(&plan->outside_outputs);
    map_release(&plan->texts);
    buf_release(&plan->packed);
}

struct ids plan_unit(const struct plan *plan, uint32_t *job)
{
    uint32_t pair = plan->graph->jobs.items[*job].pair;
    return pair == NO_ID ? (struct ids){job, 1, 0} : graph_group(plan->graph, pair);
}

static bool select_target(struct plan *plan, uint32_t target, size_t *count, struct error *error)
{
    struct arena scratch = {0};
    bool ok = true;
    const struct ids *jobs = &plan->graph->target_jobs[target];
    for (size_t i = 0; ok && i < jobs->len; i++, arena_reset(&scratch)) {
        uint32_t job = jobs->items[i];
        bool fits = true;
        ok = !plan->selection.where || graph_job_fits(plan->graph, job, plan->selection.where, &scratch, &fits, error);
        plan->outcomes[job].selected |= fits;
        plan->jobs[job].forced |= fits && plan->selection.force;
        *count += fits;
    }
    arena_release(&scratch);
    return ok;
}

static void select_group(struct plan *plan, uint32_t group, bool *visited)
{
    struct ids jobs = group == NO_ID || visited[group] ? (struct ids){0} : graph_group(plan->graph, group);
    VEC_EACH (job, &jobs)
        plan->outcomes[*job].selected = visited[group] = true;
}

static void select_needs(struct plan *plan)
{
    const struct graph *graph = plan->graph;
    bool *visited = xcalloc(graph->groups.len, sizeof *visited);
    for (size_t i = graph->recipe->target_order.len; i--;) {
        uint32_t target = graph->recipe->target_order.items[i];
        VEC_EACH (job, &graph->target_jobs[target])
            if (plan->outcomes[*job].selected)
                select_group(plan, graph->jobs.items[*job].pair, visited);
        VEC_EACH (job, &graph->target_jobs[target])
            for (size_t need = 0; plan->outcomes[*job].selected && need < graph_target(graph, *job)->needs.len; need++)
                select_group(plan, graph_needed(graph, *job, need), visited);
    }
    free(visited);
}

static bool select_jobs(struct plan *plan, struct error *error)
{
    const struct recipe *recipe = plan->graph->recipe;
    size_t count = 0;
    VEC_EACH (target, &plan->selection.targets)
        if (!select_target(plan, *target, &count, error))
            return false;
    for (uint32_t target = 0; !plan->selection.targets.len && target < recipe->targets.len; target++)
        if (recipe->targets.items[target].is_default && !select_target(plan, target, &count, error))
            return false;
    if (!count && plan->selection.where)
        return FAIL_AT(error, expr_position(plan->selection.where), "no job fits this condition");
    select_needs(plan);
    return true;
}

static void describe_targets(struct plan *plan)
{
    const struct recipe *recipe = plan->graph->recipe;
    for (size_t i = 0; i < recipe->targets.len; i++) {
        pack_value(&plan->packed, recipe->targets.items[i].read->source);
        plan->targets[i].read_source = hash_bytes(plan->packed.data, plan->packed.len);
        buf_truncate(&plan->packed, 0);
        VEC_EACH (need, &recipe->targets.items[i].needs)
            plan->targets[need->target].log_is_named |= need->names_log;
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
        .outcomes = arena_alloc(arena, graph->jobs.len * sizeof(struct outcome)),
        .jobs = ARENA_ARRAY(arena, struct job_plan, graph->jobs.len),
        .targets = ARENA_ARRAY(arena, struct target_plan, graph->recipe->targets.len),
        .result_files = ARENA_ARRAY(arena, uint32_t, graph->cells.len),
        .words = words_new(arena, store->files),
        .input_sets = input_sets_new(arena, store->files),
        .stamps = stamps_new(arena, store->places.root),
    };
    arena_defer(arena, release, plan);
    for (size_t job = 0; job < graph->jobs.len; job++)
        plan->outcomes[job] = (struct outcome){.status = "pending", .cause = NO_ID};
    describe_targets(plan);
    return select_jobs(plan, error) ? plan : NULL;
}

void plan_look(struct plan *plan)
{
    const struct graph *graph = plan->graph;
    struct files *files = plan->store->files;
    files_look_ahead(files);
    struct buf name = {0};
    for (size_t cell = 0; cell < graph->cells.len; cell++) {
        buf_truncate(&name, 0);
        buf_puts(&name, "@/");
        buf_puts(&name, graph->cells.items[cell].name);
        buf_puts(&name, "/" CELL_RESULT);
        plan->result_files[cell] = graph->cells.items[cell].name[0] ? files_id(files, name.data) : NO_ID;
    }
    buf_release(&name);
    for (size_t job = 0; job < graph->jobs.len; job++) {
        uint32_t file = plan->result_files[graph->jobs.items[job].cell];
        plan->jobs[job].cell_deleted = file != NO_ID && files_look(files, file)->kind == FILE_ABSENT;
    }
}

static void set_outcome(struct plan *plan, uint32_t job, enum job_state state, struct outcome outcome)
{
    outcome.selected = plan->outcomes[job].selected;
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
    struct places places = plan->store->places;
    places.dir = store_path(plan->store, &scratch, graph_job_name(plan->graph, job, &scratch));
    result->values = value_copy(plan->arena, places_unfold_value(&places, &scratch, result->values));
    if (result->reason)
        result->reason = arena_strdup(plan->arena, places_unfold(&places, &scratch, result->reason));
    arena_release(&scratch);
    return result;
}

void plan_adopt(struct plan *plan, uint32_t job, const struct entry *entry)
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
}

void plan_leave(struct plan *plan, uint32_t job, enum job_state state, const char *reason)
{
    set_outcome(plan, job, state,
                (struct outcome){
                    .status = state == JOB_BLOCKED ? "blocked" : "pending",
                    .reason = reason ? arena_strdup(plan->arena, reason) : NULL,
                    .cause = NO_ID,
                });
}

void plan_skip(struct plan *plan, uint32_t job, uint32_t cause)
{
    struct arena scratch = {0};
    const struct outcome *blamed = &plan->outcomes[cause];
    const char *reason =
        arena_printf(plan->arena, "%s did not pass (%s)", graph_job_name(plan->graph, cause, &scratch), blamed->status);
    set_outcome(plan, job, JOB_SKIPPED,
                (struct outcome){.status = "skipped", .reason = reason, .cause = cause, .expected = blamed->expected});
    arena_release(&scratch);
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

/* An axis may come from the environment or from files, which the recipe's digest does not cover. */
static void pack_cells(const struct graph *graph, struct buf *out)
{
    for (size_t axis = 0; axis < graph->recipe->axes.len; axis++)
        pack_value(out, value_list(graph->axis_values[axis].items, graph->axis_values[axis].len));
    VEC_EACH (cell, &graph->cells)
        buf_add(out, cell->name, strlen(cell->name) + 1);
}

struct hash plan_digest(const struct plan *plan)
{
    struct buf all = {0};
    pack_hash(&all, plan->graph->recipe->digest);
    pack_text(&all, plan->store->places.root);
    pack_text(&all, plan->store->places.output);
    pack_cells(plan->graph, &all);
    for (size_t job = 0; job < plan->graph->jobs.len; job++) {
        const struct outcome *outcome = &plan->outcomes[job];
        pack_fixed(&all, outcome->result ? outcome->result->id ^ outcome->stale : 0);
        if (!outcome->result) {
            pack_text(&all, outcome->status);
            pack_text(&all, outcome->reason);
        }
    }
    struct hash digest = hash_bytes(all.data, all.len);
    buf_release(&all);
    return digest;
}
