#include "slurm/batch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "run/job_steps.h"
#include "run/ready.h"
#include "run/signals.h"

/* A batch is cut off here, so that the cluster has work while the rest is made ready. */
enum { MOST_TASKS = 10 * 1000, MOST_JOBS = 20 * 1000 };

static const double FILLING_SECONDS = 5;

struct lane {
    struct strings options;          /* for sbatch */
    VEC(struct resource_use) grants; /* the devices that Slurm chooses */
    const char *time_limit;
    uint32_t pack;
    double since; /* it last ceased to be empty */

    /* A service has a lane of its own, whose one task takes all that is in it. */
    uint32_t service; /* or NO_ID */
    struct demand of_service, of_clients;
    struct demand counted; /* of both together, what Slurm does not choose */
};

/* By an option, or by the variable that sbatch takes for it. A shard, or a share of MPS, is part of a GPU. */
static bool asks_for_gpus(struct value options)
{
    static const char *const ways[][2] = {{"gres", "SBATCH_GRES"},
                                          {"tres-per-task", "SBATCH_TRES_PER_TASK"},
                                          {"gpus", "SBATCH_GPUS"},
                                          {"gpus-per-node", "SBATCH_GPUS_PER_NODE"},
                                          {"gpus-per-socket", "SBATCH_GPUS_PER_SOCKET"},
                                          {"gpus-per-task", "SBATCH_GPUS_PER_TASK"}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct value option = value_get(options, ways[i][0]);
        const char *text = option.kind == VALUE_TEXT ? option.text : getenv(ways[i][1]);
        if (text && *text &&
            (text_starts(ways[i][0], "gpus") || strstr(text, "gpu") || strstr(text, "shard") || strstr(text, "mps")))
            return true;
    }
    return false;
}

/* Of two values for one option, sbatch takes the later. */
static struct strings sbatch_options(const struct target *target, bool exclusive, struct value options,
                                     struct arena *arena)
{
    struct strings words = {0};
    VEC_ADD(arena, &words, arena_printf(arena, "--job-name=%s", target->name));
    if (exclusive && !value_find(options, "exclusive"))
        VEC_ADD(arena, &words, "--exclusive");
    for (size_t i = 0; i < options.len; i++) {
        const struct field *option = &options.fields[i];
        if (option->value.kind == VALUE_BOOL)
            VEC_ADD(arena, &words, arena_printf(arena, "--%s", option->name));
        else if (!text_equal(option->name, "pack"))
            VEC_ADD(arena, &words, arena_printf(arena, "--%s=%s", option->name, option->value.text));
    }
    return words;
}

/* A pair runs in one task, so its members must ask for the same. */
static bool options_of(const struct decision *decision, struct arena *arena, struct value *options, struct error *error)
{
    const struct member *first = NULL;
    VEC_EACH (member, decision) {
        struct value own;
        if (member->state != JOB_RUN)
            continue;
        if (!expand_slurm(member->resolved.scope, arena, &own, error))
            return false;
        if (first && !value_equal(own, *options))
            return FAIL_AT(error, graph_target(member->resolved.scope->graph, member->job)->at,
                           "%s and %s are paired, so they run in one task and must have the same `slurm` options",
                           first->resolved.scope->name, member->resolved.scope->name);
        first = member;
        *options = own;
    }
    return true;
}

static uint32_t number_lane(struct lanes *lanes, const struct lane *lane)
{
    struct run *run = lanes->run;
    struct buf key = {0};
    pack_strings(&key, &lane->options);
    pack_number(&key, lane->pack);
    pack_number(&key, lane->service);
    VEC_EACH (grant, &lane->grants) {
        pack_number(&key, grant->resource);
        pack_number(&key, grant->amount);
    }
    uint32_t number = map_intern(&lanes->keys, &run->arena, key.data, key.len);
    buf_release(&key);
    if (number < lanes->all.len)
        return number + 1;
    struct lane copy = {
        .time_limit = arena_strdup(&run->arena, lane->time_limit), .pack = lane->pack, .service = lane->service};
    VEC_EACH (option, &lane->options)
        VEC_ADD(&run->arena, &copy.options, arena_strdup(&run->arena, *option));
    VEC_EACH (grant, &lane->grants)
        VEC_ADD(&run->arena, &copy.grants, *grant);
    VEC_ADD(&run->arena, &lanes->all, copy);
    return number + 1;
}

/* Adds to the lane's grants the devices that Slurm chooses, and returns the rest. */
static struct demand divide_uses(struct lanes *lanes, const struct demand *demand, struct value options,
                                 struct arena *arena, struct lane *lane)
{
    struct run *run = lanes->run;
    struct demand counted = {0};
    VEC_EACH (use, &demand->uses) {
        const struct pool *pool = resources_pool(run->resources, use->resource);
        if (!pool->from_environment && !(pool->env && asks_for_gpus(options))) {
            VEC_ADD(arena, &counted.uses, *use);
            continue;
        }
        VEC_ADD(arena, &lane->grants, *use);
        /* The node must not take this host's list for Slurm's. */
        if (!strings_contain(&lanes->tracker->client.hidden, pool->env))
            VEC_ADD(&run->arena, &lanes->tracker->client.hidden, pool->env);
    }
    return counted;
}

static void enqueue(struct lanes *lanes, const struct demand *demand, uint32_t job)
{
    struct lane *lane = &lanes->all.items[demand->lane - 1];
    lane->since = lane->since > 0 ? lane->since : clock_steady();
    queues_push(&lanes->queues, demand, job);
}

/* The task has the service's options, and resources for the service and for the most that a client asks. */
static bool add_client(struct lanes *lanes, uint32_t job, const struct demand *demand, struct arena *arena,
                       struct error *error)
{
    struct run *run = lanes->run;
    uint32_t service = demand->services.items[0],
             number = number_lane(lanes, &(struct lane){.time_limit = "", .service = service});
    struct lane *lane = &lanes->all.items[number - 1];
    struct job_scope *scope = plan_scope(run->plan, service, arena);
    struct value options;
    struct limits limits;
    if (!expand_slurm(scope, arena, &options, error) || !expand_limits(scope, arena, &limits, error))
        return false;
    struct demand both = {0};
    VEC_EACH (use, &demand->uses)
        demand_add(&lane->of_clients, &run->arena, *use);
    VEC_EACH (use, &limits.uses) {
        demand_add(&lane->of_service, &run->arena, *use);
        demand_add(&both, arena,
                   (struct resource_use){use->resource, use->amount + demand_amount(&lane->of_clients, use->resource)});
    }
    VEC_EACH (use, &lane->of_clients.uses)
        demand_add(&both, arena, *use);
    lane->of_clients.exclusive |= demand->exclusive;
    lane->options = sbatch_options(graph_target(run->graph, service), lane->of_clients.exclusive, options, &run->arena);
    lane->pack = UINT32_MAX;
    lane->grants.len = 0;
    lane->counted = divide_uses(lanes, &both, options, &run->arena, lane);
    lane->counted.lane = number;
    enqueue(lanes, &(struct demand){.lane = number}, job);
    return true;
}

bool lanes_add(struct lanes *lanes, const struct decision *decision, const struct demand *demand, struct arena *arena,
               struct error *error)
{
    struct run *run = lanes->run;
    uint32_t job = decision->items[0].job;
    if (demand->services.len)
        return add_client(lanes, job, demand, arena, error);
    struct value options = value_map(NULL, 0);
    if (!options_of(decision, arena, &options, error))
        return false;
    struct lane lane = {.options = sbatch_options(graph_target(run->graph, job), demand->exclusive, options, arena),
                        .time_limit = expand_slurm_time(options),
                        .pack = expand_slurm_pack(options),
                        .service = NO_ID};
    struct demand counted = divide_uses(lanes, demand, options, arena, &lane);
    counted.lane = number_lane(lanes, &lane);
    enqueue(lanes, &counted, job);
    return true;
}

bool lanes_is_filling(const struct lanes *lanes, const struct queue *queue, bool others_run)
{
    const struct run *run = lanes->run;
    const struct lane *lane = &lanes->all.items[queue->demand.lane - 1];
    uint32_t first = queue_first(queue);
    bool has_needs = false;
    VEC_EACH (need, &graph_target(run->graph, first)->needs)
        has_needs |= !need->serves;
    return queue->heap.len * graph_unit(run->graph, &first).len < lane->pack && has_needs &&
           (others_run || lanes->tracker->live) && !run->options->detach &&
           clock_steady() - lane->since < FILLING_SECONDS;
}

struct packer {
    struct run *run;
    struct lanes *lanes;
    struct queue *queue;
    struct lane *lane;
    const struct demand *demand;
    struct submitted_batch *batch;
    VEC(struct claim) claims; /* for each task */
    struct map needed_groups;
    size_t jobs;
    struct arena arena;

    /* The task that is being filled. */
    struct claim claim;
    struct node_unit common; /* what its units share */
    const char *service;     /* its name, once it is in the file */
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
    struct arena *lasting = packer->run->store->arena;
    for (size_t need = 0; need < graph_target(graph, job)->needs.len; need++) {
        uint32_t group = graph_needed(graph, job, need);
        if (graph_target(graph, job)->needs.items[need].serves)
            continue;
        size_t known = packer->needed_groups.keys.len;
        if (map_intern(&packer->needed_groups, &packer->arena, (const char *)&group, sizeof group) < known)
            continue;
        struct ids jobs = graph_group(graph, group);
        VEC_EACH (needed, &jobs)
            VEC_ADD(lasting, &packer->batch->needs, graph_job_name(graph, *needed, lasting));
    }
}

/* An `env` entry that only passes on this host's list of GPUs, or its lack of one, would replace Slurm's. */
static struct value without_passed_gpus(struct value env, struct arena *arena)
{
    struct fields kept = {0};
    for (const struct field *field = env.fields; field < env.fields + env.len; field++) {
        const char *here = getenv(field->name);
        if (!slurm_lists_gpus(field->name) || !value_equal(field->value, here ? value_text(here) : value_null()))
            VEC_ADD(arena, &kept, *field);
    }
    return value_map(kept.items, kept.len);
}

static void append_unit(struct packer *packer, struct node_unit *unit, struct arena *arena)
{
    VEC_EACH (request, &unit->requests)
        request->spec.env = without_passed_gpus(request->spec.env, arena);
    node_unit_append(&packer->file, unit);
}

/* The next repetition may land on another node, so each has its own warm-up. */
static bool make_requests(struct packer *packer, const struct decision *decision, struct arena *arena,
                          struct node_unit *unit, struct error *error)
{
    struct run *run = packer->run;
    uint64_t pair = job_pair_id(run, decision->items[0].job);
    struct claim claim = packer->claim;
    if (packer->service) {
        struct demand own = {0};
        if (!job_demand(run, decision, arena, &own, error))
            return false;
        claim = resources_part(run->resources, &claim, &packer->lane->of_service, &own, arena);
        unit->locks = claim.lock_files;
    }
    VEC_EACH (member, decision) {
        if (member->state != JOB_RUN)
            continue;
        struct request request;
        if (!job_begin(run, member, &claim, pair, arena, &request, error))
            return false;
        request.spec.warmup = graph_target(run->graph, member->job)->warmup;
        VEC_ADD(arena, &unit->requests, request);
        list_cells(run->graph, member->job, arena, &unit->cells);
    }
    return true;
}

/* It comes first in the task's file, and last among the task's jobs, since it ends last. False if it cannot start. */
static bool add_service(struct packer *packer, struct arena *arena)
{
    struct run *run = packer->run;
    uint32_t job = packer->lane->service;
    struct claim claim =
        resources_part(run->resources, &packer->claim, &(struct demand){0}, &packer->lane->of_service, arena);
    struct decision decision;
    struct request request;
    if (plan_service_is_down(run->plan, job) ||
        submitted_holds(run->store->submitted, graph_job_name(run->graph, job, arena)) ||
        !job_begin_service(run, job, &claim, arena, &decision, &request))
        return false;
    struct node_unit unit = packer->common;
    unit.locks = claim.lock_files;
    VEC_ADD(arena, &unit.requests, request);
    list_cells(run->graph, job, arena, &unit.cells);
    append_unit(packer, &unit, arena);
    note_needs(packer, job);
    packer->service = arena_strdup(run->store->arena, request.spec.name);
    awaited_add_own(packer->lanes->awaited, job);
    return true;
}

static bool try_unit(struct packer *packer, uint32_t job, struct arena *arena, struct error *error)
{
    struct run *run = packer->run;
    struct arena *lasting = run->store->arena;
    struct decision decision;
    struct node_unit unit = packer->common;
    bool as_queued;
    if (!job_decide_again(run, job, arena, &decision, &as_queued, error))
        return false;
    if (!as_queued || (packer->lane->service != NO_ID && !packer->service && !add_service(packer, arena))) {
        ready_wake(run, job);
        return true;
    }
    if (!make_requests(packer, &decision, arena, &unit, error))
        return false;
    append_unit(packer, &unit, arena);
    VEC_EACH (request, &unit.requests)
        VEC_ADD(lasting, &packer->task.jobs, {.name = arena_strdup(lasting, request->spec.name)});
    VEC_EACH (member, &decision)
        note_needs(packer, member->job);
    awaited_add_own(packer->lanes->awaited, job);
    return true;
}

static void fill_task(struct packer *packer)
{
    struct run *run = packer->run;
    struct arena arena = {0};
    while (packer->queue->heap.len && packer->task.jobs.len < packer->lane->pack && !run->stopping) {
        uint32_t job = queues_pop(&packer->lanes->queues, packer->queue);
        struct error error;
        if (!try_unit(packer, job, &arena, &error))
            ready_fail(run, job, JOB_BLOCKED, &error);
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
                              .variable = resources_pool(run->resources, use->resource)->env};
        for (uint32_t i = 0; i < use->amount; i++) {
            const char *stand_in = arena_printf(&run->arena, "xbench_device_%u_%u_", use->resource, i);
            VEC_ADD(&packer->arena, &grant.stand_ins, stand_in);
            if (!resources_add_device(run->resources, use->resource, stand_in, &run->arena, &packer->claim, error))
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
    enum claim_result result = resources_claim(run->resources, packer->demand, &run->arena, &packer->claim, &refusal);
    if (result == CLAIM_TAKEN && add_grants(packer, &error)) {
        packer->common.locks = packer->claim.lock_files;
        return true;
    }
    if (result == CLAIM_TAKEN) {
        resources_release(run->resources, &packer->claim);
        refusal.why = error_line(&error, &packer->arena);
    }
    while ((result == CLAIM_TAKEN || result == CLAIM_BLOCKED) && packer->queue->heap.len)
        ready_give_up(run, queues_pop(&packer->lanes->queues, packer->queue), JOB_BLOCKED, refusal.why);
    return false;
}

/* A task whose file could not be written stays in the batch, and is withdrawn as the run stops. */
static void close_task(struct packer *packer)
{
    struct run *run = packer->run;
    struct submitted_batch *batch = packer->batch;
    struct error error;
    if (packer->service)
        VEC_ADD(run->store->arena, &packer->task.jobs, {.name = packer->service});
    packer->service = NULL;
    if (!batch || !packer->task.jobs.len) {
        resources_release(run->resources, &packer->claim);
        return;
    }
    const char *path = submitted_task_file(&packer->arena, batch->dir, batch->tasks.len);
    if (!file_write(path, packer->file.data, packer->file.len, &error))
        run_fail(run, &error);
    packer->jobs += packer->task.jobs.len;
    VEC_ADD(run->store->arena, &batch->tasks, packer->task);
    VEC_ADD(&packer->arena, &packer->claims, packer->claim);
    packer->task = (struct submitted_task){0};
    buf_truncate(&packer->file, 0);
}

static bool has_room(const struct packer *packer)
{
    const struct run *run = packer->run;
    size_t tasks = packer->claims.len;
    return tasks < MOST_TASKS && packer->jobs < MOST_JOBS && !run->stopping && !signals_received() &&
           (!run->options->slots_given || packer->lanes->tracker->live + tasks < run->options->slots);
}

static void commit(struct packer *packer)
{
    struct run *run = packer->run;
    struct store *store = run->store;
    struct error error;
    VEC_EACH (use, &packer->demand->uses)
        VEC_ADD(store->arena, &packer->batch->resources,
                arena_strdup(store->arena, run->graph->recipe->resources.items[use->resource].name));
    if (!submitted_commit(store->submitted, packer->batch, &error))
        run_fail(run, &error);
    struct tracked_batch *tracked = tracker_add(packer->lanes->tracker, packer->batch);
    tracked->options = packer->lane->options;
    for (size_t i = 0; i < packer->claims.len; i++)
        tracked->tasks[i].claim = packer->claims.items[i];
}

bool lanes_make_batch(struct lanes *lanes, struct queue *queue)
{
    struct run *run = lanes->run;
    struct packer packer = {run, lanes, queue, .lane = &lanes->all.items[queue->demand.lane - 1]};
    packer.demand = packer.lane->service == NO_ID ? &queue->demand : &packer.lane->counted;
    while (packer.queue->heap.len && has_room(&packer) && claim_resources(&packer)) {
        struct error error;
        if (!packer.batch && !(packer.batch = submitted_begin(run->store->submitted, &error)))
            run_fail(run, &error);
        files_expire(run->store->files);
        if (packer.batch)
            fill_task(&packer);
        close_task(&packer);
    }
    if (packer.batch)
        commit(&packer);
    if (!queue->heap.len)
        packer.lane->since = 0;
    map_release(&packer.needed_groups);
    buf_release(&packer.file);
    arena_release(&packer.arena);
    return packer.batch != NULL;
}
