/* From a decision to what a worker is asked. */

#include "base/path.h"
#include "expand/service.h"
#include "plan/in_tree.h"
#include "plan/keys.h"
#include "recipe/compiled.h"
#include "store/index.h"

#include <inttypes.h>

static void watch(const struct files *files, uint32_t id, struct arena *arena, struct spec *spec)
{
    const struct file *file = &files->states.items[id];
    VEC_ADD(arena, &spec->watched,
            {files_name(files, id), true, file->settled, file->stat, file->hashed ? file->hash : (struct hash){{0}}});
}

static void watch_files(const struct plan *plan, const struct resolved *resolved, bool with_large, struct arena *arena,
                        struct spec *spec)
{
    const struct files *files = plan->store->files;
    VEC_EACH (file, &resolved->named.found)
        watch(files, file->id, arena, spec);
    VEC_EACH (id, &resolved->inputs)
        watch(files, *id, arena, spec);
    VEC_EACH (set, &resolved->sets)
        for (size_t i = 0; (with_large || !(*set)->large) && i < (*set)->files.len; i++)
            watch(files, (*set)->files.items[i], arena, spec);
}

static void watch_inputs(const struct plan *plan, const struct resolved *resolved, struct arena *arena,
                         struct spec *spec)
{
    const struct files *files = plan->store->files;
    /* A node sees the files for itself, and a service outlasts its record. */
    bool with_large = graph_is_submitted(plan->graph, resolved->scope->job) || resolved->scope->target->serves;
    if (!with_large)
        spec->unchecked = resolve_large_inputs(resolved);
    watch_files(plan, resolved, with_large, arena, spec);
    VEC_EACH (service, &resolved->services)
        watch_files(plan, service, true, arena, spec);
    VEC_EACH (set, &resolved->sets)
        if (with_large || !(*set)->large)
            VEC_ADD(arena, &spec->patterns, (*set)->pattern);
    VEC_EACH (word, &resolved->named.absent)
        VEC_ADD(arena, &spec->watched,
                {.name = paths_name(&files->paths, arena, path_resolve(arena, resolved->command.cwd, *word))});
}

/* For a job that may escape observation. Nobody would know which of the needed jobs' files it reads, so all must stay
 * as those jobs made them. Where a target observes, plan/in_tree.h looks after the files outside their folders. */
static void watch_needs(const struct plan *plan, const struct resolved *resolved, struct arena *arena,
                        struct spec *spec)
{
    struct files *files = plan->store->files;
    const struct target *target = graph_target(plan->graph, resolved->scope->job);
    for (size_t i = 0; i < target->needs.len; i++) {
        struct ids jobs = graph_group(plan->graph, graph_needed(plan->graph, resolved->scope->job, i));
        VEC_EACH (job, &jobs) {
            struct index_entry entry;
            if (!target->needs.items[i].in_run_key || !plan->outcomes[*job].passed ||
                !index_get(plan->store->index, graph_job_name(plan->graph, *job, arena), arena, &entry))
                continue;
            VEC_EACH (made, &entry.files) {
                const char *name = files_name(files, made->id);
                if ((made->role != ROLE_MADE && (made->role != ROLE_OUTSIDE || target->observe)) ||
                    resolve_ignores(plan, resolved, name, arena))
                    continue;
                const struct file *file = files_look(files, made->id);
                bool is_known = file->settled && hash_equal(file->hash, made->hash);
                VEC_ADD(arena, &spec->watched, {name, true, is_known, file->stat, made->hash});
            }
        }
    }
}

static bool add_outputs_of(const struct plan *plan, uint32_t job, struct arena *arena, struct fields *jobs,
                           struct error *error)
{
    struct record record;
    if (!plan_record(plan, job, arena, &record, error))
        return false;
    struct fields outputs = {0};
    VEC_EACH (name, &record.outputs) {
        const struct file_hash *file = file_hashes_find(&record.files, *name);
        if (file)
            VEC_ADD(arena, &outputs, {*name, value_text(arena_strdup(arena, hash_format(file->hash).text))});
    }
    VEC_ADD(arena, jobs, {graph_job_name(plan->graph, job, arena), value_map(outputs.items, outputs.len)});
    return true;
}

static bool describe_needs(const struct plan *plan, uint32_t job, struct arena *arena, struct spec *spec,
                           struct error *error)
{
    const struct target *target = graph_target(plan->graph, job);
    struct fields same_as = {0};
    for (size_t i = 0; i < target->needs.len; i++) {
        struct ids jobs = graph_group(plan->graph, graph_needed(plan->graph, job, i));
        spec->reads_other_jobs |= target->needs.items[i].in_read_key;
        for (size_t k = 0; target->needs.items[i].target == target->same_as && k < jobs.len; k++)
            if (plan->outcomes[jobs.items[k]].passed && !add_outputs_of(plan, jobs.items[k], arena, &same_as, error))
                return false;
    }
    spec->same_as = value_map(same_as.items, same_as.len);
    return true;
}

static void take_command(const struct command *command, struct spec *spec)
{
    spec->argv = command->argv;
    spec->cwd = command->cwd;
    spec->env = command->env;
    spec->files = command->files;
    spec->stdin_path = command->stdin_path;
    spec->stdout_name = command->stdout_name;
    spec->stderr_name = command->stderr_name;
    spec->depfile = command->depfile;
}

/* Only one instance of a service is ever up, so its job's id makes its address. */
static const char *address_of(struct plan *plan, uint32_t service, struct arena *arena)
{
    if (!plan->id)
        plan->id = record_new_id();
    return arena_printf(arena, "xbench-service-%016" PRIx64 "-%u", plan->id, service);
}

static void describe_services(struct plan *plan, const struct resolved *resolved, struct arena *arena,
                              struct spec *spec)
{
    const struct graph *graph = plan->graph;
    VEC_EACH (service, &resolved->services) {
        const struct job_scope *scope = service->scope;
        const struct target *target = graph_target(graph, scope->job);
        bool is_one_of_many = target->axes & ~graph_target(graph, resolved->scope->job)->axes;
        VEC_ADD(arena, &spec->services,
                {.job = scope->job,
                 .name = scope->name,
                 .address = address_of(plan, scope->job, arena),
                 .logs = spec_logs(arena, scope->paths.dir, service->command.stdout_name, service->command.stderr_name),
                 .log_name = is_one_of_many
                                 ? arena_printf(arena, "%s.%s.log", target->name, graph_cell(graph, scope->job)->name)
                                 : arena_printf(arena, "%s.log", target->name),
                 .failures = value_get(target->read->source, "failures")});
    }
}

static bool describe_serving(struct plan *plan, const struct resolved *resolved, struct job_scope *scope,
                             struct arena *arena, struct spec *spec, struct error *error)
{
    if (!expand_service(scope, arena, &spec->serve, error))
        return false;
    spec->serve.address = address_of(plan, scope->job, arena);
    spec->serve.ready_text = resolved->serve.ready_text;
    spec->has_outputs = true;
    return true;
}

static struct spec_checkout checkout_of(const struct tree *tree)
{
    if (tree->revision)
        return (struct spec_checkout){tree->repository->folder, tree->revision->tree, .hash = tree->set.sum};
    return (struct spec_checkout){tree->repository->top, NULL, tree->files, tree->set.sum};
}

/* With all that the words name: this run shows anew which of those the job makes. */
static void describe_key(struct plan *plan, const struct member *member, struct arena *arena, struct spec *spec)
{
    struct resolved whole = member->resolved;
    whole.named.own.len = 0;
    spec->parts = keys_parts(plan, arena, &whole);
    spec->observing.sums = keys_sums(plan, arena, &whole);
    VEC_EACH (file, &whole.named.found)
        VEC_ADD(arena, &spec->observing.words, {.name = file->label, .hash = file->hash});
    if (member->has_entry)
        spec->observing.earlier_own = keys_own_words(plan, &member->entry, arena);
}

/* A job that is `same_as` this one must look again even if this one only has fewer outputs. */
static bool is_compared(const struct graph *graph, uint32_t job)
{
    VEC_EACH (other, &graph->recipe->targets)
        if (other->same_as == graph->jobs.items[job].target)
            return true;
    return false;
}

bool plan_make_spec(struct plan *plan, const struct member *member, const char *const *devices, struct arena *arena,
                    struct spec *spec, struct error *error)
{
    const struct resolved *resolved = &member->resolved;
    const struct target *target = graph_target(plan->graph, member->job);
    struct job_scope *scope = plan_scope(plan, member->job, arena);
    bool wants_port = target->keys->uses.port;
    if (!devices && (wants_port || resolved->services.len))
        devices = ARENA_ARRAY(arena, const char *, plan->graph->recipe->resources.len + 1);
    scope->devices = devices;
    struct command command = resolved->command;
    struct limits limits;
    if ((devices && !expand_command(scope, EXPAND_REAL, arena, &command, error)) ||
        !expand_limits(scope, arena, &limits, error))
        return false;
    *spec = (struct spec){
        .output = plan->store->paths.output,
        .name = scope->name,
        .cell = graph_cell(plan->graph, member->job)->name,
        .target = target->name,
        .program = resolved->named.program,
        .ignore = resolved->ignore,
        .read_source = target->read->source,
        .bindings = resolved->bindings,
        .lets = resolved->lets,
        .outputs = resolved->declared.outputs,
        .has_outputs = resolved->declared.has_outputs,
        .timeout = limits.timeout,
        .stall = limits.stall,
        .grace = limits.grace,
        .wants_port = wants_port,
        .command_key = resolved->command_hash,
        .run_key = resolved->run_key,
        .read_key = resolved->read_key,
    };
    take_command(&command, spec);
    describe_services(plan, resolved, arena, spec);
    if (target->serves && !describe_serving(plan, resolved, scope, arena, spec, error))
        return false;
    if (member->state == JOB_RUN) {
        watch_inputs(plan, resolved, arena, spec);
        if (resolved->tree)
            spec->checkout = checkout_of(resolved->tree);
        spec->uses = keys_uses(plan->graph->recipe, &limits, arena);
        if (!plan->targets[plan->graph->jobs.items[member->job].target].is_seen_whole)
            watch_needs(plan, resolved, arena, spec);
        describe_key(plan, member, arena, spec);
        spec->observing.mode = target->observe ? OBSERVE_RUN : OBSERVE_NOTHING;
        if (!in_tree_describe(plan, member, arena, &spec->observing, error))
            return false;
    }
    if (member->state == JOB_REREAD && !is_compared(plan->graph, member->job))
        spec->observing.made_as = member->entry.made;
    return describe_needs(plan, member->job, arena, spec, error);
}
