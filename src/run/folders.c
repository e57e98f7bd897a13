#include "run/folders.h"

#include "base/file.h"
#include "base/path.h"
#include "plan/needs.h"
#include "run/run.h"
#include "store/index.h"
#include "files/inputs.h"
#include "store/kept.h"
#include "store/output.h"
#include "store/publish.h"
#include "store/submitted.h"
#include "format/json.h"

#include <dirent.h>

static const char CELLS_MEMO[] = "/cells";

static bool set_aside(struct plan *plan, const char *job, bool retire, struct error *error)
{
    return kept_set_aside(plan->store, job, retire, error) &&
           kept_prune(plan->store, job, plan->graph->recipe->keep, error);
}

/* It goes by the folder, which may hold jobs that the recipe does not have today. */
static bool empty_cell(struct plan *plan, const char *cell, struct arena *arena, struct error *error)
{
    struct folder_entries entries;
    if (!folder_list(store_path(plan->store, arena, cell), arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries) {
        const char *job = path_join(arena, cell, entry->name);
        if (entry->type == DT_DIR && !submitted_holds(plan->store->submitted, job) &&
            kept_is_job_folder(plan->store, store_path(plan->store, arena, job)) &&
            !(publish_withdraw(plan->store, job, NULL, error) && set_aside(plan, job, true, error)))
            return false;
    }
    files_expire_output(plan->store->files);
    return true;
}

static bool has_result_file(struct plan *plan, uint32_t cell)
{
    return plan->result_files[cell] != NO_ID &&
           files_look(plan->store->files, plan->result_files[cell])->kind != FILE_ABSENT;
}

bool folders_empty_deleted_cells(struct plan *plan, struct error *error)
{
    struct arena arena = {0};
    bool ok = true;
    for (uint32_t cell = 0; ok && cell < plan->graph->cells.len; cell++, arena_reset(&arena)) {
        struct ids jobs = graph_group(plan->graph, plan->graph->cells.items[cell].jobs);
        if (jobs.len && plan->jobs[jobs.items[0]].cell_deleted)
            ok = empty_cell(plan, plan->graph->cells.items[cell].name, &arena, error);
    }
    arena_release(&arena);
    return ok;
}

bool folders_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, bool *restored,
                    struct error *error)
{
    *restored = false;
    if (!plan_decide(plan, job, arena, decision, error))
        return false;
    VEC_EACH (member, decision) {
        if (member->state != JOB_RESTORE)
            continue;
        const char *name = member->resolved.scope->name;
        *restored = plan->jobs[member->job].no_restore = true;
        if (!publish_withdraw(plan->store, name, NULL, error) ||
            !kept_restore(plan->store, name, member->kept, error) ||
            !kept_prune(plan->store, name, plan->graph->recipe->keep, error))
            return false;
        files_expire_output(plan->store->files);
    }
    return !*restored || plan_decide(plan, job, arena, decision, error);
}

bool folders_save_listings(const struct plan *plan, const struct resolved *resolved, struct error *error)
{
    VEC_EACH (set, &resolved->sets)
        if ((*set)->files.len > INPUT_SET_SMALL &&
            !inputs_save_listing(plan->store, &(*set)->files, (*set)->sum, error))
            return false;
    return true;
}

/* One that was made from other versions of the files in its depfile is not the result that is to be repeated. */
static bool retire_equals(struct plan *plan, const struct resolved *resolved, struct error *error)
{
    struct arena arena = {0};
    struct kept_list list;
    bool ok = kept_list(plan->store, resolved->scope->name, &arena, &list, error);
    VEC_EACH (kept, &list) {
        struct entry entry;
        struct cause cause = {CAUSE_NONE, NO_ID};
        bool found;
        if (!ok || kept->kind == KEPT_RETIRED || !hash_equal(kept->run_key, resolved->run_key))
            continue;
        ok = judge_load(plan, kept->folder, &arena, &entry, &found, error) &&
             (!found || judge_files(plan, &resolved->ignore, &entry, false, &arena, &cause, error)) &&
             (cause.kind == CAUSE_DEPFILE || kept_retire(plan->store, resolved->scope->name, kept, error));
    }
    arena_release(&arena);
    return ok;
}

/* Earlier results are retired first, so that a crash cannot leave one of them to be restored in place of the rerun. */
bool folders_make_way(struct plan *plan, const struct member *member, struct error *error)
{
    const struct job_plan *job = &plan->jobs[member->job];
    const char *name = member->resolved.scope->name;
    bool retire = cause_asks_for_rerun(member->cause);
    if ((retire || job->forced || job->cell_deleted) && !retire_equals(plan, &member->resolved, error))
        return false;
    return (!file_exists(member->resolved.scope->places.dir) || set_aside(plan, name, retire, error)) &&
           folders_save_listings(plan, &member->resolved, error);
}

/* Later repetitions would only overwrite the first one's files in the cell's folder. */
static bool list_published(const struct plan *plan, struct job_scope *scope, struct arena *arena,
                           struct published_files *files, struct error *error)
{
    struct publications publish;
    if (!expand_publish(scope, arena, &publish, error))
        return false;
    VEC_EACH (item, &publish) {
        if (item->as)
            VEC_ADD(arena, files, {item->file, item->as, false});
        else if (plan->graph->jobs.items[scope->job].rep == 1)
            VEC_ADD(arena, files, {item->file, graph_cell(plan->graph, scope->job)->name, true});
    }
    return true;
}

bool folders_publish(struct plan *plan, uint32_t job, struct job_scope *scope, struct arena *arena,
                     struct strings *warnings, struct error *error)
{
    struct published_files files = {0};
    if (plan->jobs[job].state == JOB_FRESH) {
        scope = scope ? scope : needs_scope(plan, job, arena);
        if (!list_published(plan, scope, arena, &files, error))
            return false;
    }
    const char *name = scope ? scope->name : graph_job_name(plan->graph, job, arena);
    if (!files.len)
        return publish_withdraw(plan->store, name, NULL, error);
    bool linked;
    struct entry entry;
    if (!publish_files(plan->store, name, plan->outcomes[job].result->id, &files, arena, warnings, &linked, error))
        return false;
    if (linked && index_get(plan->store->index, name, arena, &entry)) {
        entry_take_marks(plan->store->files, &entry);
        index_put(plan->store->index, name, &entry);
    }
    return true;
}

static bool write_cell(struct plan *plan, const struct results *results, uint32_t cell, struct arena *arena,
                       struct error *error)
{
    struct buf *text = &plan->packed;
    json_write(text, results_cell_row(results, cell, arena), JSON_INDENTED);
    buf_putc(text, '\n');
    bool ok = output_replace(plan->store, plan->result_files[cell], text->data, text->len, error);
    buf_truncate(text, 0);
    return ok;
}

bool folders_write_cell(struct plan *plan, const struct results *results, uint32_t cell, bool create,
                        struct error *error)
{
    if (plan->result_files[cell] == NO_ID || create == has_result_file(plan, cell))
        return true;
    struct arena arena = {0};
    index_set_memo(plan->store->index, CELLS_MEMO, (struct hash){{0}});
    bool ok = write_cell(plan, results, cell, &arena, error);
    arena_release(&arena);
    return ok;
}

bool folders_write_cells(struct plan *plan, const struct results *results, struct error *error)
{
    bool vouched = hash_equal(index_memo(plan->store->index, CELLS_MEMO), plan_digest(plan)), ok = true;
    if (!vouched)
        index_set_memo(plan->store->index, CELLS_MEMO, (struct hash){{0}});
    struct arena arena = {0};
    for (uint32_t cell = 0; ok && cell < plan->graph->cells.len; cell++, arena_reset(&arena))
        if (has_result_file(plan, cell) &&
            !(vouched && files_look(plan->store->files, plan->result_files[cell])->hashed))
            ok = write_cell(plan, results, cell, &arena, error);
    arena_release(&arena);
    return ok;
}

void folders_vouch_for_cells(struct plan *plan)
{
    index_set_memo(plan->store->index, CELLS_MEMO, plan_digest(plan));
}

bool run_refresh(struct plan *plan, const struct results *results, struct error *error)
{
    struct arena arena = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < plan->graph->jobs.len; job++, arena_reset(&arena))
        ok = folders_publish(plan, job, NULL, &arena, &(struct strings){0}, error);
    arena_release(&arena);
    return ok && folders_write_cells(plan, results, error);
}
