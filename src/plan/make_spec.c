#include "plan/make_spec.h"

#include "base/path.h"
#include "plan/keys.h"
#include "plan/needs.h"

static void watch(const struct files *files, uint32_t id, struct arena *arena, struct spec *spec)
{
    const struct file *file = &files->states.items[id];
    VEC_ADD(arena, &spec->watched,
            {files_name(files, id), true, file->settled, file->mark, file->hashed ? file->hash : (struct hash){{0}}});
}

static void watch_inputs(const struct plan *plan, const struct resolved *resolved, struct arena *arena,
                         struct spec *spec)
{
    const struct files *files = plan->store->files;
    VEC_EACH (file, &resolved->named.found)
        watch(files, file->id, arena, spec);
    VEC_EACH (id, &resolved->inputs)
        watch(files, *id, arena, spec);
    VEC_EACH (set, &resolved->sets) {
        VEC_ADD(arena, &spec->patterns, (*set)->pattern);
        VEC_EACH (id, &(*set)->files)
            watch(files, *id, arena, spec);
    }
    VEC_EACH (word, &resolved->named.absent)
        VEC_ADD(arena, &spec->watched,
                {.name = places_name(&files->places, arena, path_resolve(arena, resolved->command.cwd, *word))});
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

bool plan_make_spec(struct plan *plan, const struct member *member, const char *const *devices, struct arena *arena,
                    struct spec *spec, struct error *error)
{
    const struct resolved *resolved = &member->resolved;
    const struct target *target = graph_target(plan->graph, member->job);
    struct job_scope *scope = needs_scope(plan, member->job, arena);
    scope->devices = devices;
    struct command command = resolved->command;
    struct limits limits;
    if ((devices && !expand_command(scope, EXPAND_REAL, arena, &command, error)) ||
        !expand_limits(scope, arena, &limits, error))
        return false;
    *spec = (struct spec){
        .output = plan->store->places.output,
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
        .command_key = resolved->command_hash,
        .run_key = resolved->run_key,
        .read_key = resolved->read_key,
    };
    take_command(&command, spec);
    if (member->state == JOB_RUN) {
        watch_inputs(plan, resolved, arena, spec);
        spec->parts = keys_parts(plan, arena, resolved);
    }
    return describe_needs(plan, member->job, arena, spec, error);
}
