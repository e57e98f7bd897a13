#include "run/folders.h"

#include "base/file.h"
#include "base/path.h"
#include "files/inputs.h"
#include "format/json.h"
#include "run/run.h"
#include "store/archive.h"
#include "store/index.h"
#include "store/output.h"
#include "store/publish.h"
#include "store/submitted.h"

#include <dirent.h>

static const char CELLS_MEMO[] = "/cells", RECIPE_MEMO[] = "/recipe", NAMES_MEMO[] = "/names";

static bool set_aside(struct plan *plan, const char *job, bool retire, struct error *error)
{
    return archive_set_aside(plan_store(plan), job, retire, error) &&
           archive_prune(plan_store(plan), job, plan_graph(plan)->recipe->keep, error);
}

/* It goes by the folder, which may hold jobs that the recipe does not have today. */
static bool empty_cell(struct plan *plan, const char *cell, struct arena *arena, struct error *error)
{
    struct folder_entries entries;
    if (!folder_list(store_path(plan_store(plan), arena, cell), arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries) {
        const char *job = path_join(arena, cell, entry->name);
        if (entry->type == DT_DIR && !submitted_holds(plan_store(plan)->submitted, job) &&
            archive_is_job_folder(plan_store(plan), store_path(plan_store(plan), arena, job)) &&
            !(publish_withdraw(plan_store(plan), job, NULL, error) && set_aside(plan, job, true, error)))
            return false;
    }
    files_expire_output(plan_store(plan)->files);
    return true;
}

/* A target without axes may have had the name that a cell has now. */
static bool is_job_in_place_of(struct plan *plan, uint32_t cell, struct arena *arena)
{
    const char *name = plan_graph(plan)->cells.items[cell].name;
    return archive_is_job_folder(plan_store(plan), store_path(plan_store(plan), arena, name));
}

static bool make_room_for_cell(struct plan *plan, uint32_t cell, struct arena *arena, struct error *error)
{
    const char *name = plan_graph(plan)->cells.items[cell].name;
    if (!is_job_in_place_of(plan, cell, arena))
        return true;
    if (submitted_holds(plan_store(plan)->submitted, name))
        return FAIL(error, "the cell %s has the name of a job that is still on the cluster", name);
    files_expire_output(plan_store(plan)->files);
    return publish_withdraw(plan_store(plan), name, NULL, error) && set_aside(plan, name, false, error);
}

static bool has_result_file(struct plan *plan, uint32_t cell)
{
    return plan_cell_file(plan, cell) != NO_ID &&
           files_look(plan_store(plan)->files, plan_cell_file(plan, cell))->kind != FILE_ABSENT;
}

bool folders_empty_deleted_cells(struct plan *plan, uint32_t first_cell, struct error *error)
{
    struct arena arena = {0};
    bool ok = true;
    for (uint32_t cell = first_cell; ok && cell < plan_graph(plan)->cells.len; cell++, arena_reset(&arena)) {
        struct ids jobs = graph_group(plan_graph(plan), plan_graph(plan)->cells.items[cell].jobs);
        if (jobs.len && plan_cell_was_deleted(plan, jobs.items[0]))
            ok = empty_cell(plan, plan_graph(plan)->cells.items[cell].name, &arena, error);
    }
    arena_release(&arena);
    return ok;
}

static bool note_shapes(struct plan *plan, struct error *error)
{
    const struct shapes *shapes;
    const struct former_jobs *jobs;
    return plan_new_shapes(plan, &shapes, &jobs, error) &&
           (!shapes || former_save(plan_store(plan), shapes, jobs, error));
}

/* A result that moved into a cell without a result.json would count as deleted. The row follows when the cell settles.
 */
static bool open_cell(struct plan *plan, uint32_t job, struct arena *arena, struct error *error)
{
    uint32_t cell = plan_graph(plan)->jobs.items[job].cell;
    if (plan_cell_file(plan, cell) == NO_ID || has_result_file(plan, cell))
        return true;
    const char *row =
        arena_printf(arena, "{\"cell\": \"%s\", \"status\": \"pending\"}\n", graph_cell(plan_graph(plan), job)->name);
    index_set_memo(plan_store(plan)->index, CELLS_MEMO, (struct hash){{0}});
    return output_replace(plan_store(plan), plan_cell_file(plan, cell), row, strlen(row), error);
}

static bool take_over(struct plan *plan, const struct member *member, struct arena *arena, struct error *error)
{
    const char *from = member->kept.folder, *cell = path_dirname(arena, from);
    if (!open_cell(plan, member->job, arena, error) ||
        !former_hand_over(plan_store(plan), from, member->resolved.scope->name, member->kept.record, error))
        return false;
    if (*cell && !plan_has_cell(plan, cell))
        former_remove_cell(plan_store(plan), cell);
    return true;
}

bool folders_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, bool *restored,
                    struct error *error)
{
    *restored = false;
    if (!note_shapes(plan, error) || !plan_decide(plan, job, arena, decision, error))
        return false;
    VEC_EACH (member, decision) {
        if (member->state != JOB_RESTORE)
            continue;
        const char *name = member->resolved.scope->name;
        *restored = true;
        plan_restored(plan, member->job);
        if (!publish_withdraw(plan_store(plan), name, NULL, error) ||
            !(member->kept.record ? take_over(plan, member, arena, error)
                                  : archive_restore(plan_store(plan), name, member->kept.folder, error)) ||
            !archive_prune(plan_store(plan), name, plan_graph(plan)->recipe->keep, error))
            return false;
        files_expire_output(plan_store(plan)->files);
    }
    return !*restored || plan_decide(plan, job, arena, decision, error);
}

/* An entry that the index brings back only asks for another look, so it need not be forgotten. */
bool folders_note_checked(struct plan *plan, struct member *member, struct arena *arena, struct error *error)
{
    if (member->state != JOB_FRESH || !member->entry.unchecked.changed)
        return true;
    const struct job_scope *scope = member->resolved.scope;
    struct record record;
    enum record_state state = record_load(arena, scope->paths.dir, &record, error);
    if (state != RECORD_WHOLE)
        return state != RECORD_REFUSED;
    record.unchecked = member->entry.unchecked = (struct file_stat){0};
    if (!record_write(scope->paths.dir, &record, record_is_worth_syncing(&record), error))
        return false;
    files_expire_output(plan_store(plan)->files);
    index_entry_take_stats(plan_store(plan)->files, &member->entry);
    index_put(plan_store(plan)->index, scope->name, &member->entry);
    return true;
}

bool folders_save_listings(const struct plan *plan, const struct resolved *resolved, struct error *error)
{
    VEC_EACH (set, &resolved->sets)
        if ((*set)->files.len > INPUT_SET_SMALL &&
            !store_save_listing(plan_store(plan), &(*set)->files, (*set)->sum, error))
            return false;
    const struct tree *tree = resolved->tree;
    return !tree || tree->revision || store_save_listing(plan_store(plan), &tree->set.files, tree->set.sum, error);
}

/* Earlier results are retired first, so that a crash cannot leave one of them to be restored in place of the rerun. */
bool folders_make_way(struct plan *plan, const struct member *member, struct error *error)
{
    const struct job_scope *scope = member->resolved.scope;
    struct arena arena = {0};
    struct archive_list repeated;
    bool ok = plan_repeated(plan, member, &arena, &repeated, error);
    for (size_t i = 0; ok && i < repeated.len; i++)
        ok = archive_retire(plan_store(plan), scope->name, &repeated.items[i], error);
    arena_release(&arena);
    if (ok && plan_has_former_jobs(plan) && plan_is_forced(plan, member->job))
        ok = former_note_served(plan_store(plan), scope->name, error);
    return ok &&
           (!file_exists(scope->paths.dir) ||
            set_aside(plan, scope->name, cause_asks_for_rerun(member->cause), error)) &&
           folders_save_listings(plan, &member->resolved, error);
}

/* Later repetitions would only overwrite the first one's files in the cell's folder. */
static bool list_published(const struct plan *plan, struct job_scope *scope, struct arena *arena,
                           struct publish_rules *files, struct error *error)
{
    struct publications publish;
    if (!expand_publish(scope, arena, &publish, error))
        return false;
    VEC_EACH (item, &publish) {
        if (item->as)
            VEC_ADD(arena, files, {item->file, item->as, false});
        else if (plan_graph(plan)->jobs.items[scope->job].rep == 1)
            VEC_ADD(arena, files, {item->file, graph_cell(plan_graph(plan), scope->job)->name, true});
    }
    return true;
}

bool folders_publish(struct plan *plan, uint32_t job, struct job_scope *scope, struct arena *arena,
                     struct strings *warnings, struct error *error)
{
    struct publish_rules files = {0};
    if (plan_state(plan, job) == JOB_FRESH) {
        scope = scope ? scope : plan_scope(plan, job, arena);
        if (!list_published(plan, scope, arena, &files, error))
            return false;
    }
    const char *name = scope ? scope->name : graph_job_name(plan_graph(plan), job, arena);
    if (!files.len)
        return publish_withdraw(plan_store(plan), name, NULL, error);
    bool linked;
    struct index_entry entry;
    if (!publish_files(plan_store(plan), name, plan_outcomes(plan)[job].result->id, &files, arena, warnings, &linked,
                       error))
        return false;
    if (linked && index_get(plan_store(plan)->index, name, arena, &entry)) {
        index_entry_take_stats(plan_store(plan)->files, &entry);
        index_put(plan_store(plan)->index, name, &entry);
    }
    return true;
}

static bool write_cell(struct plan *plan, const struct results *results, uint32_t cell, struct arena *arena,
                       struct error *error)
{
    struct buf text = {0};
    json_write(&text, results_cell_row(results, cell, arena), JSON_INDENTED | JSON_POINTED);
    buf_putc(&text, '\n');
    const struct file *file = files_look(plan_store(plan)->files, plan_cell_file(plan, cell));
    bool ok = (file->hashed && hash_equal(file->hash, hash_bytes(text.data, text.len))) ||
              (file->kind != FILE_ABSENT && is_job_in_place_of(plan, cell, arena)) ||
              output_replace(plan_store(plan), plan_cell_file(plan, cell), text.data, text.len, error);
    buf_release(&text);
    return ok;
}

bool folders_write_cell(struct plan *plan, const struct results *results, uint32_t cell, bool create,
                        struct error *error)
{
    if (plan_cell_file(plan, cell) == NO_ID)
        return true;
    struct arena arena = {0};
    bool ok = !create || make_room_for_cell(plan, cell, &arena, error);
    if (ok && create != has_result_file(plan, cell)) {
        index_set_memo(plan_store(plan)->index, CELLS_MEMO, (struct hash){{0}});
        ok = write_cell(plan, results, cell, &arena, error);
    }
    arena_release(&arena);
    return ok;
}

bool folders_write_cells(struct plan *plan, const struct results *results, struct error *error)
{
    bool vouched = hash_equal(index_memo(plan_store(plan)->index, CELLS_MEMO), plan_digest(plan)), ok = true;
    if (!vouched)
        index_set_memo(plan_store(plan)->index, CELLS_MEMO, (struct hash){{0}});
    struct arena arena = {0};
    for (uint32_t cell = 0; ok && cell < plan_graph(plan)->cells.len; cell++, arena_reset(&arena))
        if (has_result_file(plan, cell) &&
            !(vouched && files_look(plan_store(plan)->files, plan_cell_file(plan, cell))->hashed))
            ok = write_cell(plan, results, cell, &arena, error);
    arena_release(&arena);
    return ok;
}

static struct hash hash_names(const struct graph *graph)
{
    struct hash sum = {{0}};
    VEC_EACH (cell, &graph->cells)
        inputs_add_sum(&sum, hash_bytes(cell->name, strlen(cell->name)));
    VEC_EACH (target, &graph->recipe->targets)
        inputs_add_sum(&sum, hash_bytes(&target->repeat, sizeof target->repeat));
    return sum;
}

bool folders_had_recipe(const struct store *store, const struct recipe *recipe)
{
    return hash_equal(index_memo(store->index, RECIPE_MEMO), recipe->digest);
}

bool folders_had_other_cells(const struct store *store, const struct graph *graph)
{
    return !hash_equal(index_memo(store->index, NAMES_MEMO), hash_names(graph));
}

void folders_vouch_for_cells(struct plan *plan)
{
    index_set_memo(plan_store(plan)->index, RECIPE_MEMO, plan_graph(plan)->recipe->digest);
    index_set_memo(plan_store(plan)->index, NAMES_MEMO, hash_names(plan_graph(plan)));
    index_set_memo(plan_store(plan)->index, CELLS_MEMO, plan_digest(plan));
}

bool run_refresh(struct plan *plan, const struct results *results, struct error *error)
{
    struct arena arena = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < plan_graph(plan)->jobs.len; job++, arena_reset(&arena))
        ok = folders_publish(plan, job, NULL, &arena, &(struct strings){0}, error);
    arena_release(&arena);
    return ok && folders_write_cells(plan, results, error);
}
