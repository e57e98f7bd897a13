#include "run/run.h"

#include "base/clock.h"
#include "base/file.h"
#include "plan/keys.h"
#include "run/folders.h"
#include "store/index.h"
#include "store/kept.h"
#include "store/submitted.h"

struct accepting {
    struct plan *plan;
    struct acceptance *acceptance;
};

static bool renew_depfile(struct plan *plan, const struct resolved *resolved, struct arena *arena,
                          struct record *record, struct error *error)
{
    struct file_hashes present = {0};
    VEC_EACH (file, &record->depfile) {
        if (!judge_dependency(plan, &resolved->ignore, files_id(plan->store->files, file->name), arena, &file->hash,
                              error))
            return false;
        if (!hash_is_zero(file->hash))
            VEC_ADD(arena, &present, *file);
    }
    record->depfile = present;
    return true;
}

/* A target without a command costs nothing to make again, and its values would not match its files. */
static bool forgive(struct plan *plan, const struct member *member, struct arena *arena, bool *forgiven,
                    struct error *error)
{
    const struct resolved *resolved = &member->resolved;
    enum cause_kind kind = member->cause.kind;
    *forgiven = false;
    if ((kind != CAUSE_RUN_KEY && kind != CAUSE_DEPFILE && kind != CAUSE_SPOILED) || !member->entry.result.ran)
        return true;
    struct record record;
    struct cause made;
    enum record_state state = record_load(arena, resolved->scope->places.dir, &record, error);
    if (state == RECORD_REFUSED || !judge_files(plan, &resolved->ignore, &member->entry, true, arena, &made, error))
        return false;
    if (state != RECORD_WHOLE || made.kind != CAUSE_NONE || !hash_equal(record.command_key, resolved->command_hash))
        return true;
    /* The result is still that of its old inputs, should they come back. */
    if (!record.spoiled.len && !(kept_add_twin(plan->store, resolved->scope->name, &record, error) &&
                                 kept_prune(plan->store, resolved->scope->name, plan->graph->recipe->keep, error)))
        return false;
    files_expire_output(plan->store->files);
    record.run_key = resolved->run_key;
    record.parts = keys_parts(plan, arena, resolved);
    record.spoiled.len = 0;
    record.accepted = arena_strdup(arena, clock_format_moment(clock_wall()).text);
    record.result.id = record_new_id();
    *forgiven = renew_depfile(plan, resolved, arena, &record, error) && folders_save_listings(plan, resolved, error) &&
                index_forget(plan->store->index, resolved->scope->name, error) &&
                record_write(resolved->scope->places.dir, &record, false, error);
    return *forgiven;
}

/* A run that was interrupted has set the stale result aside, and left an unfinished folder in its place. */
static bool bring_back(struct plan *plan, const struct member *member, struct arena *arena, bool *any,
                       struct error *error)
{
    struct kept_list list;
    if (member->state != JOB_RUN || member->has_entry || !plan->outcomes[member->job].selected ||
        plan->jobs[member->job].cell_deleted || !file_exists(member->resolved.scope->places.dir) ||
        submitted_holds(plan->store->submitted, member->resolved.scope->name))
        return true;
    if (!kept_list(plan->store, member->resolved.scope->name, arena, &list, error))
        return false;
    if (!list.len || list.items[0].kind == KEPT_RETIRED ||
        !hash_equal(list.items[0].command_key, member->resolved.command_hash))
        return true;
    *any = true;
    files_expire_output(plan->store->files);
    return kept_restore(plan->store, member->resolved.scope->name, list.items[0].folder, error);
}

static bool accept_unit(void *context, uint32_t job, struct arena *arena, struct error *error)
{
    struct accepting *accepting = context;
    struct plan *plan = accepting->plan;
    struct decision decision;
    bool restored, brought_back = false, any = false;
    if (!folders_decide(plan, job, arena, &decision, &restored, error))
        return false;
    accepting->acceptance->restored |= restored;
    VEC_EACH (member, &decision)
        if (!bring_back(plan, member, arena, &brought_back, error))
            return false;
    if (brought_back && !folders_decide(plan, job, arena, &decision, &restored, error))
        return false;
    VEC_EACH (member, &decision) {
        bool forgiven = false;
        if (member->state == JOB_RUN && plan->outcomes[member->job].selected &&
            !forgive(plan, member, arena, &forgiven, error))
            return false;
        accepting->acceptance->accepted += forgiven;
        any |= forgiven;
    }
    if (any && !folders_decide(plan, job, arena, &decision, &restored, error))
        return false;
    plan_conclude(plan, &decision, arena);
    VEC_EACH (member, &decision) {
        accepting->acceptance->refused +=
            member->state == JOB_RUN && member->has_entry && plan->outcomes[member->job].selected;
        plan->outcomes[member->job].settled = true;
    }
    return true;
}

bool run_accept(struct plan *plan, struct acceptance *acceptance, struct error *error)
{
    *acceptance = (struct acceptance){0};
    plan_look(plan);
    return plan_each_unit(plan, accept_unit, &(struct accepting){plan, acceptance}, error);
}
