#include "run/run.h"

#include "base/file.h"
#include "base/path.h"
#include "run/folders.h"
#include "store/archive.h"
#include "store/index.h"
#include "store/submitted.h"
#include "worker/worker.h"

struct accepting {
    struct plan *plan;
    struct acceptance *acceptance;
    struct worker worker; /* started when it is first needed */
    size_t waiting;       /* results behind a job that has none */
};

static bool forgive(struct plan *plan, const struct member *member, struct arena *arena, bool *forgiven,
                    struct error *error)
{
    const struct job_scope *scope = member->resolved.scope;
    struct store *store = plan_store(plan);
    struct record now, accepted;
    struct fact_lists lists = {0};
    if (!plan_as_accepted(plan, member, arena, forgiven, &now, &accepted, &lists, error))
        return false;
    if (!*forgiven)
        return true;
    accepted.observation.facts.len = 0;
    accepted.observation.sets.items = ARENA_ARRAY(arena, struct hash, lists.len);
    accepted.observation.sets.len = lists.len;
    for (size_t i = 0; i < lists.len; i++)
        if (!fact_set_save(store->paths.output, &lists.items[i], &accepted.observation.sets.items[i], error))
            return false;
    /* The result is still that of its old inputs, should they come back. */
    if (!now.spoiled.len && !(archive_add_twin(store, scope->name, &now, error) &&
                              archive_prune(store, scope->name, scope->graph->recipe->keep, error)))
        return false;
    files_expire_output(store->files);
    return folders_save_listings(plan, &member->resolved, error) && index_forget(store->index, scope->name, error) &&
           record_write(scope->paths.dir, &accepted, false, error);
}

/* A run that was interrupted has set the stale result aside, and left an unfinished folder in its place. */
static bool bring_back(struct plan *plan, const struct member *member, struct arena *arena, bool *any,
                       struct error *error)
{
    struct archive_list list;
    if (member->state != JOB_RUN || member->has_entry || !plan_outcomes(plan)[member->job].selected ||
        plan_cell_was_deleted(plan, member->job) || !file_exists(member->resolved.scope->paths.dir) ||
        submitted_holds(plan_store(plan)->submitted, member->resolved.scope->name))
        return true;
    if (!archive_list(plan_store(plan), member->resolved.scope->name, arena, &list, error))
        return false;
    if (!list.len || list.items[0].kind == ARCHIVE_RETIRED ||
        !hash_equal(list.items[0].command_key, member->resolved.command_hash))
        return true;
    *any = true;
    files_expire_output(plan_store(plan)->files);
    return archive_restore(plan_store(plan), member->resolved.scope->name, list.items[0].folder, error);
}

/* What runs no command is done as a run would do it, since the jobs after it cannot be judged before. */
static bool read_again(struct accepting *accepting, struct member *member, struct arena *arena, struct error *error)
{
    struct plan *plan = accepting->plan;
    struct store *store = plan_store(plan);
    struct request request = {.kind = member->state == JOB_RUN ? REQUEST_RUN : REQUEST_REREAD,
                              .root = store->paths.root};
    if (!plan_make_spec(plan, member, NULL, arena, &request.spec, error))
        return error->kind != ERROR_SYSTEM;
    request.spec.pair = member->entry.pair;
    if ((!accepting->worker.pid && !worker_start(&accepting->worker, store->lock, error)) ||
        !index_forget(store->index, request.spec.name, error) ||
        (member->state == JOB_RUN && !folders_make_way(plan, member, error)))
        return false;
    struct reply reply;
    struct cause cause;
    bool answered =
        worker_send(&accepting->worker, &request, NULL) && worker_receive(&accepting->worker, arena, &reply);
    if (!answered || reply.kind == REPLY_BROKEN) {
        error_set(error, "cannot read %s again: %s", request.spec.name, answered ? reply.text : "its worker died");
        error->kind = ERROR_SYSTEM;
        return false;
    }
    accepting->acceptance->restored = true;
    if (reply.record)
        return plan_take_record(plan, member, reply.record, arena, &cause, error);
    plan_reread_failed(plan, member->job);
    return true;
}

static bool only_reads(const struct plan *plan, const struct member *member)
{
    bool has_command = graph_target(plan_graph(plan), member->job)->has_command;
    return plan_outcomes(plan)[member->job].selected &&
           (member->state == JOB_REREAD || (member->state == JOB_RUN && member->has_entry && !has_command));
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
    /* A job that results call for is selected only from here on. */
    plan_conclude(plan, &decision, arena);
    VEC_EACH (member, &decision)
        if (!bring_back(plan, member, arena, &brought_back, error))
            return false;
    if (brought_back && !folders_decide(plan, job, arena, &decision, &restored, error))
        return false;
    VEC_EACH (member, &decision) {
        bool forgiven = false;
        if (member->state == JOB_RUN && plan_outcomes(plan)[member->job].selected &&
            !forgive(plan, member, arena, &forgiven, error))
            return false;
        accepting->acceptance->accepted += forgiven;
        any |= forgiven;
    }
    if (any && !folders_decide(plan, job, arena, &decision, &restored, error))
        return false;
    bool read = false;
    VEC_EACH (member, &decision) {
        read |= only_reads(plan, member);
        if (only_reads(plan, member) && !read_again(accepting, member, arena, error))
            return false;
    }
    if (read && !folders_decide(plan, job, arena, &decision, &restored, error))
        return false;
    plan_conclude(plan, &decision, arena);
    VEC_EACH (member, &decision) {
        accepting->acceptance->refused +=
            member->state == JOB_RUN && member->has_entry && plan_outcomes(plan)[member->job].selected;
        accepting->waiting += member->state == JOB_WAITING && plan_outcomes(plan)[member->job].selected &&
                              file_exists(path_join(arena, plan_result_dir(plan, member->job, arena), JOB_RECORD));
        plan_settle(plan, member->job);
    }
    return true;
}

bool run_accept(struct plan *plan, struct acceptance *acceptance, struct error *error)
{
    *acceptance = (struct acceptance){0};
    plan_look(plan);
    struct accepting accepting = {.plan = plan, .acceptance = acceptance};
    bool ok = plan_each_unit(plan, accept_unit, &accepting, error);
    worker_stop(&accepting.worker, true);
    if (!acceptance->refused)
        acceptance->refused = accepting.waiting;
    return ok;
}
