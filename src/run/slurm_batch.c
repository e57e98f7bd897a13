#include "run/slurm_state.h"

#include "base/clock.h"
#include "base/file.h"
#include "run/signals.h"
#include "run/turn.h"

/* A batch is cut off here, so that the cluster has work while the rest is made ready. */
enum { MOST_TASKS = 10 * 1000, MOST_JOBS = 20 * 1000 };

/* How long a pack that is not full waits for jobs that may soon be ready. */
static const double FILLING_SECONDS = 5;

struct packer {
    struct run *run;
    struct queue *queue;
    struct lane *lane;
    struct submitted_batch *batch;
    VEC(struct claim) claims; /* for each task */
    struct map needed_groups;
    size_t jobs;
    struct arena arena;

    /* The task that is being filled. */
    struct claim claim;
    struct node_unit common; /* what its units share */
    struct submitted_task task;
    struct buf file;
};

static void list_cells(const struct graph *graph, uint32_t job, struct arena *arena, struct strings *cells)
{
    VEC_ADD(arena, cells, graph_cell(graph, job)->name);
    for (size_t need = 0; need < graph_target(graph, job)->needs.len; need++) {
        struct ids jobs = graph_group(graph, graph_needed(graph, job, need));
        VEC_EACH (needed, &jobs)
            VEC_ADD(arena, cells, graph_cell(graph, *needed)->name);
    }
    strings_sort_unique(cells);
}

static void note_needs(struct packer *packer, uint32_t job)
{
    const struct graph *graph = packer->run->graph;
    struct arena *lasting = packer->run->plan->store->arena;
    for (size_t need = 0; need < graph_target(graph, job)->needs.len; need++) {
        uint32_t group = graph_needed(graph, job, need);
        size_t known = packer->needed_groups.keys.len;
        if (map_intern(&packer->needed_groups, &packer->arena, (const char *)&group, sizeof group) < known)
            continue;
        struct ids jobs = graph_group(graph, group);
        VEC_EACH (needed, &jobs)
            VEC_ADD(lasting, &packer->batch->needs, graph_job_name(graph, *needed, lasting));
    }
}

/* The next repetition may land on another node, so each has its own warm-up. */
static bool make_requests(struct packer *packer, const struct decision *decision, struct arena *arena,
                          struct node_unit *unit, struct error *error)
{
    struct run *run = packer->run;
    uint64_t pair = run->graph->jobs.items[decision->items[0].job].pair == NO_ID ? 0 : record_new_id();
    VEC_EACH (member, decision) {
        if (member->state != JOB_RUN)
            continue;
        struct request request = {REQUEST_RUN, run->plan->store->places.root, .guards = packer->claim.guards};
        if (!turn_begin(run, member, packer->claim.names, pair, arena, &request.spec, error))
            return false;
        request.spec.warmup = graph_target(run->graph, member->job)->warmup;
        stock_equip(run->stock, &packer->claim, arena, &request.spec);
        VEC_ADD(arena, &unit->requests, request);
        list_cells(run->graph, member->job, arena, &unit->cells);
    }
    return true;
}

static bool is_as_queued(const struct plan *plan, const struct decision *decision)
{
    VEC_EACH (member, decision)
        if (member->state != plan->jobs[member->job].state)
            return false;
    return true;
}

/* The keys are taken again, since the unit may have waited long. */
static bool try_unit(struct packer *packer, uint32_t job, struct arena *arena, struct error *error)
{
    struct run *run = packer->run;
    struct arena *lasting = run->plan->store->arena;
    struct decision decision;
    struct node_unit unit = packer->common;
    if (!plan_decide(run->plan, job, arena, &decision, error))
        return false;
    if (!is_as_queued(run->plan, &decision)) {
        VEC_PUSH(&run->woken, job);
        return true;
    }
    if (!make_requests(packer, &decision, arena, &unit, error))
        return false;
    node_unit_append(&packer->file, &unit);
    VEC_EACH (request, &unit.requests)
        VEC_ADD(lasting, &packer->task.jobs, {.name = arena_strdup(lasting, request->spec.name)});
    VEC_EACH (member, &decision)
        note_needs(packer, member->job);
    slurm_await_own(run, job);
    return true;
}

static void fill_task(struct packer *packer)
{
    struct run *run = packer->run;
    struct arena arena = {0};
    while (packer->queue->heap.len && packer->task.jobs.len < packer->lane->pack && !run->stopping) {
        uint32_t job = queues_pop(&run->slurm->ready, packer->queue);
        struct error error;
        if (!try_unit(packer, job, &arena, &error)) {
            bool fatal = error.kind == ERROR_SYSTEM;
            if (fatal)
                run_fail(run, &error);
            flow_give_up(run, job, fatal ? JOB_WAITING : JOB_BLOCKED, fatal ? NULL : error_line(&error, &arena));
        }
        arena_reset(&arena);
    }
    arena_release(&arena);
}

/* A stand-in is a plain word, so that a script has it without quotes. */
static bool add_grants(struct packer *packer, struct error *error)
{
    struct run *run = packer->run;
    VEC_EACH (use, &packer->lane->grants) {
        struct grant grant = {.resource = run->graph->recipe->resources.items[use->resource].name,
                              .variable = stock_pool(run->stock, use->resource)->env};
        for (uint32_t i = 0; i < use->amount; i++) {
            const char *stand_in = arena_printf(&run->arena, "xbench_device_%u_%u_", use->resource, i);
            VEC_ADD(&packer->arena, &grant.stand_ins, stand_in);
            if (!stock_add_device(run->stock, use->resource, stand_in, &run->arena, &packer->claim, error))
                return false;
        }
        VEC_ADD(&packer->arena, &packer->common.grants, grant);
    }
    return true;
}

/* False if the queue's units cannot be submitted now. */
static bool claim_resources(struct packer *packer)
{
    struct run *run = packer->run;
    struct refusal refusal;
    struct error error;
    packer->common = (struct node_unit){.time_limit = packer->lane->time_limit};
    enum claim_result result = stock_claim(run->stock, &packer->queue->demand, &run->arena, &packer->claim, &refusal);
    if (result == CLAIM_TAKEN && add_grants(packer, &error)) {
        packer->common.locks = packer->claim.lock_files;
        return true;
    }
    if (result == CLAIM_TAKEN) {
        stock_release(run->stock, &packer->claim);
        refusal.why = error_line(&error, &packer->arena);
    }
    while ((result == CLAIM_TAKEN || result == CLAIM_BLOCKED) && packer->queue->heap.len)
        flow_give_up(run, queues_pop(&run->slurm->ready, packer->queue), JOB_BLOCKED, refusal.why);
    return false;
}

/* A task whose file could not be written stays in the batch, and is withdrawn as the run stops. */
static void close_task(struct packer *packer)
{
    struct run *run = packer->run;
    struct submitted_batch *batch = packer->batch;
    struct error error;
    if (!batch || !packer->task.jobs.len) {
        stock_release(run->stock, &packer->claim);
        return;
    }
    const char *path = submitted_task_file(&packer->arena, batch->dir, batch->tasks.len);
    if (!file_write(path, packer->file.data, packer->file.len, &error))
        run_fail(run, &error);
    packer->jobs += packer->task.jobs.len;
    VEC_ADD(run->plan->store->arena, &batch->tasks, packer->task);
    VEC_ADD(&packer->arena, &packer->claims, packer->claim);
    packer->task = (struct submitted_task){0};
    buf_truncate(&packer->file, 0);
}

static bool has_room(const struct packer *packer)
{
    const struct run *run = packer->run;
    size_t tasks = packer->claims.len;
    return tasks < MOST_TASKS && packer->jobs < MOST_JOBS && !run->stopping && !signals_received() &&
           (!run->options->slots_given || run->slurm->tracker.live + tasks < run->options->slots);
}

static bool is_filling(const struct packer *packer)
{
    const struct run *run = packer->run;
    uint32_t first = queue_first(packer->queue);
    return packer->queue->heap.len * plan_unit(run->plan, &first).len < packer->lane->pack &&
           graph_target(run->graph, first)->needs.len && (run->busy || run->slurm->tracker.live) &&
           !run->options->detach && clock_steady() - packer->lane->since < FILLING_SECONDS;
}

static void commit(struct packer *packer)
{
    struct run *run = packer->run;
    struct store *store = run->plan->store;
    struct error error;
    VEC_EACH (use, &packer->queue->demand.uses)
        VEC_ADD(store->arena, &packer->batch->resources,
                arena_strdup(store->arena, run->graph->recipe->resources.items[use->resource].name));
    if (!submitted_commit(store->submitted, packer->batch, &error))
        run_fail(run, &error);
    struct tracked_batch *tracked = tracker_add(&run->slurm->tracker, packer->batch);
    tracked->options = packer->lane->options;
    for (size_t i = 0; i < packer->claims.len; i++)
        tracked->tasks[i].claim = packer->claims.items[i];
}

bool slurm_make_batch(struct run *run, size_t queue)
{
    struct packer packer = {.run = run, .queue = &run->slurm->ready.all.items[queue]};
    packer.lane = &run->slurm->lanes.items[packer.queue->demand.lane - 1];
    if (!packer.queue->heap.len)
        return false;
    if (is_filling(&packer)) {
        run->slurm->submit_wanted = true;
        return false;
    }
    while (packer.queue->heap.len && has_room(&packer) && claim_resources(&packer)) {
        struct error error;
        if (!packer.batch && !(packer.batch = submitted_begin(run->plan->store->submitted, &error)))
            run_fail(run, &error);
        files_expire(run->plan->store->files);
        if (packer.batch)
            fill_task(&packer);
        close_task(&packer);
    }
    if (packer.batch)
        commit(&packer);
    packer.lane->since = packer.queue->heap.len ? packer.lane->since : 0;
    map_release(&packer.needed_groups);
    buf_release(&packer.file);
    arena_release(&packer.arena);
    return packer.batch != NULL;
}
