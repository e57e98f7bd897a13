/* Answers questions about single jobs and inputs, for the commands that show them. */

#include "base/text.h"
#include "plan/judge.h"
#include "store/kept.h"

const char *plan_result_dir(const struct plan *plan, uint32_t job, struct arena *arena)
{
    const char *folder = plan->jobs[job].folder;
    return store_path(plan->store, arena, folder ? folder : graph_job_name(plan->graph, job, arena));
}

bool plan_record(const struct plan *plan, uint32_t job, struct arena *arena, struct record *record, struct error *error)
{
    const char *dir = plan_result_dir(plan, job, arena);
    enum record_state state = record_load(arena, dir, record, error);
    if (state == RECORD_REFUSED)
        return false;
    if (state == RECORD_WHOLE && record->result.id == plan->outcomes[job].result->id)
        return true;
    error_set(error, "the record in %s was changed or removed meanwhile", dir);
    error_hint(error, "try again; if that does not help, delete %s",
               store_path(plan->store, arena, STORE_FOLDER "/index"));
    error->kind = ERROR_SYSTEM;
    return false;
}

bool plan_details(const struct plan *plan, uint32_t job, struct arena *arena, struct result_details *details,
                  struct error *error)
{
    struct record record;
    if (!plan_record(plan, job, arena, &record, error))
        return false;
    struct places places = plan->store->places;
    places.dir = store_path(plan->store, arena, graph_job_name(plan->graph, job, arena));
    VEC_EACH (word, &record.argv)
        *word = places_unfold(&places, arena, *word);
    for (size_t i = 0; i < record.rows.row_count; i++)
        record.rows.rows[i] =
            places_unfold_value(&places, arena, value_list(record.rows.rows[i], record.rows.columns.len)).items;
    *details = (struct result_details){record.argv,   record.rows,  record.cpu,
                                       record.commit, record.dirty, plan_result_dir(plan, job, arena)};
    return true;
}

bool plan_preview(struct plan *plan, uint32_t job, struct arena *arena, struct command *command, struct error *error)
{
    struct resolved resolved;
    bool ok = resolve_preview(plan, job, arena, &resolved, error);
    *command = resolved.command;
    return ok;
}

bool plan_tracked(struct plan *plan, uint32_t job, struct arena *arena, struct strings *names, struct error *error)
{
    struct resolved resolved;
    struct entry entry = {0};
    bool found;
    if (!resolve_preview(plan, job, arena, &resolved, error) ||
        !judge_load(plan, resolved.scope->name, arena, &entry, &found, error))
        return false;
    struct ids ids = resolved.inputs;
    VEC_EACH (file, &resolved.named.found)
        VEC_ADD(arena, &ids, file->id);
    VEC_EACH (set, &resolved.sets)
        VEC_EACH (id, &(*set)->files)
            VEC_ADD(arena, &ids, *id);
    VEC_EACH (file, &entry.files)
        if (found && (file->role == ROLE_DEPFILE || file->role == ROLE_READ))
            VEC_ADD(arena, &ids, file->id);
    *names = (struct strings){0};
    VEC_EACH (id, &ids)
        VEC_ADD(arena, names, places_show(&plan->store->places, arena, files_name(plan->store->files, *id)));
    strings_sort_unique(names);
    return true;
}

/* The last result is in the job's folder, unless a run that did not finish has set it aside. */
static bool take_last(struct plan *plan, uint32_t job, struct arena *arena, struct error *error)
{
    const char *name = graph_job_name(plan->graph, job, arena), *folder = name;
    struct entry entry;
    struct kept_list list = {0};
    bool found;
    if (!judge_load(plan, folder, arena, &entry, &found, error) ||
        (!found && !kept_list(plan->store, name, arena, &list, error)))
        return false;
    for (size_t i = 0; !found && i < list.len; i++)
        if (!judge_load(plan, folder = list.items[i].folder, arena, &entry, &found, error))
            return false;
    if (!found)
        return true;
    uint8_t state = plan->jobs[job].state;
    plan_adopt(plan, job, &entry);
    plan->jobs[job].state = state;
    plan->jobs[job].folder = folder == name ? NULL : arena_strdup(plan->arena, folder);
    plan->outcomes[job].stale = true;
    return true;
}

/* A job that waited, and has no result because the one before it had failed, was skipped last time. */
static void skip_as_last_time(struct plan *plan, uint32_t job)
{
    for (size_t i = 0; i < graph_target(plan->graph, job)->needs.len; i++) {
        struct ids needed = graph_group(plan->graph, graph_needed(plan->graph, job, i));
        const struct outcome *before = needed.len == 1 ? &plan->outcomes[needed.items[0]] : NULL;
        if (before && before->stale && !before->passed) {
            uint8_t state = plan->jobs[job].state;
            plan_skip(plan, job, before->cause == NO_ID ? needed.items[0] : before->cause);
            plan->jobs[job].state = state;
            plan->outcomes[job].stale = true;
            return;
        }
    }
}

bool plan_take_stale(struct plan *plan, struct error *error)
{
    struct arena arena = {0};
    bool ok = true;
    VEC_EACH (target, &plan->graph->recipe->target_order) {
        VEC_EACH (job, &plan->graph->target_jobs[*target]) {
            if (!ok || plan->outcomes[*job].result || plan->jobs[*job].state == JOB_SKIPPED)
                continue;
            skip_as_last_time(plan, *job);
            ok = plan->outcomes[*job].stale || take_last(plan, *job, &arena, error);
            arena_reset(&arena);
        }
    }
    arena_release(&arena);
    return ok;
}

static bool is_outside_output(const char *name)
{
    return !text_starts(name, "@/");
}

void plan_each_input(const struct plan *plan, void (*visit)(void *context, const char *name, struct hash hash),
                     void *context)
{
    const struct files *files = plan->store->files;
    struct arena arena = {0};
    bool *in_large_set = ARENA_ARRAY(&arena, bool, files->states.len);
    for (size_t i = 0; i < input_sets_count(plan->input_sets); i++) {
        const struct input_set *set = input_sets_at(plan->input_sets, i);
        const char *name = places_name(&files->places, &arena, set->pattern);
        if (set->files.len <= INPUT_SET_SMALL || !is_outside_output(name))
            continue;
        visit(context, name, set->sum);
        VEC_EACH (id, &set->files)
            in_large_set[*id] = true;
    }
    for (uint32_t id = 0; id < files->states.len; id++) {
        const struct file *file = &files->states.items[id];
        if (file->observed && file_is_regular(file) && !hash_is_zero(file->hash) && !in_large_set[id] &&
            is_outside_output(files_name(files, id)))
            visit(context, files_name(files, id), file->hash);
    }
    VEC_EACH (answer, &plan->stamps->answers)
        if (!(*answer)->failed)
            visit(context, arena_printf(&arena, "stamp %s", (*answer)->name), (*answer)->hash);
    arena_release(&arena);
}
