/* Answers questions about single jobs and inputs, for the commands that show them. */

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/judge.h"
#include "plan/observed.h"
#include "plan/watched.h"
#include "recipe/compiled.h"
#include "store/archive.h"
#include "store/notes.h"

const char *plan_result_dir(const struct plan *plan, uint32_t job, struct arena *arena)
{
    const char *folder = plan->jobs[job].folder;
    return store_path(plan->store, arena, folder ? folder : graph_job_name(plan->graph, job, arena));
}

static void unfold(const struct plan *plan, uint32_t job, struct arena *arena, struct record *record)
{
    struct paths paths = plan->store->paths;
    paths.dir = graph_job_path(plan->graph, job, paths.output, arena);
    VEC_EACH (word, &record->argv)
        *word = paths_unfold(&paths, arena, *word);
    struct table *rows = &record->rows;
    for (size_t i = 0; i < rows->row_count; i++)
        rows->rows[i] = paths_unfold_value(&paths, arena, value_list(rows->rows[i], rows->columns.len)).items;
}

/* A command that only reads has no lock, so a run may have set the result aside since it was looked at, and restored it
 * again. */
static bool find_record(const struct plan *plan, uint32_t job, struct arena *arena, struct record *record, bool *found,
                        struct error *error)
{
    const char *name = graph_job_name(plan->graph, job, arena);
    struct archive_list list;
    if (!archive_list(plan->store, name, arena, &list, error))
        return false;
    VEC_ADD(arena, &list, {.folder = name});
    for (size_t i = 0; !*found && i < list.len; i++)
        *found =
            record_load(arena, store_path(plan->store, arena, list.items[i].folder), record, error) == RECORD_WHOLE &&
            record->result.id == plan->outcomes[job].result->id;
    return true;
}

bool plan_record(const struct plan *plan, uint32_t job, struct arena *arena, struct record *record, struct error *error)
{
    const char *dir = plan_result_dir(plan, job, arena);
    enum record_state state = record_load(arena, dir, record, error);
    if (state == RECORD_REFUSED)
        return false;
    bool found = state == RECORD_WHOLE && record->result.id == plan->outcomes[job].result->id;
    for (int tries = 0; !found && tries < 2; tries++)
        if (!find_record(plan, job, arena, record, &found, error))
            return false;
    if (found) {
        unfold(plan, job, arena, record);
        return true;
    }
    error_set(error, "the record in %s was changed or removed meanwhile", dir);
    error_hint(error, "try again; if that does not help, delete %s",
               store_path(plan->store, arena, STORE_FOLDER "/index"));
    error->kind = ERROR_SYSTEM;
    return false;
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
    struct index_entry entry = {0};
    bool found;
    if (!resolve_preview(plan, job, arena, &resolved, error) ||
        !judge_load(plan, resolved.scope->name, arena, &entry, &found, error))
        return false;
    struct ids ids = resolve_list_files(plan, &resolved, found ? &entry : NULL, arena);
    for (size_t i = 0; resolved.tree && i < resolved.tree->set.files.len; i++)
        VEC_ADD(arena, &ids, resolved.tree->set.files.items[i]);
    *names = (struct strings){0};
    VEC_EACH (id, &ids)
        VEC_ADD(arena, names, files_show(plan->store->files, *id, arena));
    strings_sort_unique(names);
    return true;
}

/* Whether the job's result is current for the tree, but came from other files. */
static bool was_accepted_for(const struct plan *plan, uint32_t job, const struct tree *tree, struct arena *arena)
{
    struct record record;
    struct error ignored;
    if (!graph_target(plan->graph, job)->keys->of[KEY_CHECKOUT] || !plan->outcomes[job].result ||
        record_load(arena, plan_result_dir(plan, job, arena), &record, &ignored) != RECORD_WHOLE)
        return false;
    struct value in_key = value_get(value_get(record.parts, part_labels[PART_TREE]), JOB_TREE);
    return !hash_equal(record.tree, tree->set.sum) &&
           text_equal(value_string(arena, in_key), hash_format(tree->set.sum).text);
}

/* With a word on the results of the jobs from `first` up to `end`. The note saves most runs from opening records. */
static const char *describe_revision(const struct plan *plan, const struct tree *tree, uint32_t first, size_t end,
                                     struct arena *arena)
{
    struct arena scratch = {0};
    bool is_noted = notes_have(plan->store->notes, judge_accepted_note(tree)), accepted = false;
    for (uint32_t job = first; is_noted && !accepted && job < end; job++, arena_reset(&scratch))
        accepted = was_accepted_for(plan, job, tree, &scratch);
    arena_release(&scratch);
    return arena_printf(arena, "%s%s", tree_describe(tree, plan->store->paths.root, arena),
                        accepted ? ", with results accepted from other files" : "");
}

const char *plan_job_revision(struct plan *plan, uint32_t job, struct arena *arena)
{
    struct resolved resolved;
    struct error ignored;
    bool has_tree = resolve_preview(plan, job, arena, &resolved, &ignored) && resolved.tree;
    return has_tree ? describe_revision(plan, resolved.tree, job, job + 1, arena) : NULL;
}

struct strings plan_revisions(const struct plan *plan, struct arena *arena)
{
    struct strings sentences = {0};
    for (uint32_t job = 0; trees_at(plan->trees, 0) && job < plan->graph->jobs.len; job++)
        if (plan->outcomes[job].stale)
            return sentences;
    /* Targets that ignore different files have a working tree each. */
    struct map seen = {0};
    const struct tree *tree;
    for (size_t i = 0; (tree = trees_at(plan->trees, i)); i++) {
        const char *sentence = describe_revision(plan, tree, 0, plan->graph->jobs.len, arena);
        if (map_add(&seen, sentence, strlen(sentence)) == sentences.len)
            VEC_ADD(arena, &sentences, sentence);
    }
    map_release(&seen);
    return sentences;
}

/* The last result is in the job's folder, unless a run that did not finish has set it aside. */
static bool take_last(struct plan *plan, uint32_t job, struct arena *arena, struct error *error)
{
    const char *name = graph_job_name(plan->graph, job, arena), *folder = name;
    struct index_entry entry;
    struct archive_list list = {0};
    bool found;
    if (!judge_load(plan, folder, arena, &entry, &found, error) ||
        (!found && !archive_list(plan->store, name, arena, &list, error)))
        return false;
    for (size_t i = 0; !found && i < list.len; i++)
        if (!judge_load(plan, folder = list.items[i].folder, arena, &entry, &found, error))
            return false;
    if (!found)
        return true;
    uint8_t state = plan->jobs[job].state;
    plan_set_result(plan, job, &entry);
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
            plan_set_skipped(plan, job, before->cause == NO_ID ? needed.items[0] : before->cause);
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
            if (!ok || plan->outcomes[*job].result || plan->outcomes[*job].absent ||
                plan->jobs[*job].state == JOB_SKIPPED)
                continue;
            skip_as_last_time(plan, *job);
            ok = plan->outcomes[*job].stale || take_last(plan, *job, &arena, error);
            arena_reset(&arena);
        }
    }
    arena_release(&arena);
    return ok;
}

void plan_each_input(const struct plan *plan, void (*visit)(void *context, const char *name, struct hash hash),
                     void *context)
{
    const struct files *files = plan->store->files;
    struct arena arena = {0};
    bool *in_large_set = ARENA_ARRAY(&arena, bool, files->states.len);
    for (size_t i = 0; i < input_sets_count(plan->input_sets); i++) {
        const struct input_set *set = input_sets_at(plan->input_sets, i);
        const char *name = paths_name(&files->paths, &arena, set->pattern);
        if (set->files.len <= INPUT_SET_SMALL || text_starts(name, "@/"))
            continue;
        visit(context, name, set->sum);
        VEC_EACH (id, &set->files)
            in_large_set[*id] = true;
    }
    for (uint32_t id = 0; id < files->states.len; id++) {
        const struct file *file = &files->states.items[id];
        if (file->observed && file_is_regular(file) && !hash_is_zero(file->hash) && !in_large_set[id] &&
            !file->in_output)
            visit(context, files_name(files, id), file->hash);
    }
    const struct tree *tree;
    for (size_t i = 0; (tree = trees_at(plan->trees, i)); i++)
        if (tree->revision)
            visit(context, arena_printf(&arena, "revision %s", tree->name), tree->set.sum);
    VEC_EACH (answer, &plan->stamps->answers)
        if (!(*answer)->failed)
            visit(context, arena_printf(&arena, "stamp %s", (*answer)->name), (*answer)->hash);
    arena_release(&arena);
}

static bool is_declared_output(const struct plan *plan, const struct strings *globs, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (map_find(&plan->outside_outputs, path, (size_t)(end - path)) != NO_ID)
            return true;
    }
    return glob_any_covers(globs, path);
}

static void visit_files(const struct plan *plan, const struct watched_visitor *visitor, struct arena *arena)
{
    const struct files *files = plan->store->files;
    struct strings globs = {0};
    VEC_EACH (output, &plan->outside_outputs.keys)
        if (glob_has_wildcard(output->data))
            VEC_ADD(arena, &globs, output->data);
    struct arena_mark mark = arena_mark(arena);
    for (uint32_t id = 0; id < files->states.len; id++, arena_rewind(arena, mark)) {
        if (!files->states.items[id].observed)
            continue;
        const char *path = paths_absolute(&files->paths, arena, files_name(files, id));
        if (!path_below(files->paths.output, path))
            visitor->file(visitor->context, path, &files->states.items[id], is_declared_output(plan, &globs, path));
    }
}

void plan_each_watched(const struct plan *plan, const struct watched_visitor *visitor)
{
    const struct files *files = plan->store->files;
    struct arena arena = {0};
    visit_files(plan, visitor, &arena);
    const struct tree *tree;
    for (size_t i = 0; (tree = trees_at(plan->trees, i)); i++)
        if (!tree->revision)
            visitor->tree(visitor->context, tree);
    for (size_t i = 0; i < input_sets_count(plan->input_sets); i++, arena_reset(&arena)) {
        const struct input_set *set = input_sets_at(plan->input_sets, i);
        if (path_below(files->paths.output, set->pattern))
            continue;
        struct strings paths = {0};
        VEC_EACH (id, &set->files)
            VEC_ADD(&arena, &paths, paths_absolute(&files->paths, &arena, files_name(files, *id)));
        visitor->set(visitor->context, set->pattern, &set->ignore, &paths);
    }
    arena_release(&arena);
}

bool plan_is_complete(const struct plan *plan)
{
    for (uint32_t job = 0; job < plan->graph->jobs.len; job++)
        if (plan->outcomes[job].selected && !plan->outcomes[job].result && plan_state(plan, job) != JOB_SKIPPED)
            return false;
    return true;
}
