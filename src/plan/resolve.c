/* Resolves one job: its command, the files that it depends on, and its keys. */
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "expand/service.h"
#include "plan/in_tree.h"
#include "plan/keys.h"
#include "plan/needs.h"
#include "plan/observed.h"
#include "plan/services.h"
#include "store/project.h"

static bool claim_output(struct plan *plan, uint32_t job, const char *path, struct arena *arena, struct error *error)
{
    uint32_t number = map_intern(&plan->outside_outputs, plan->arena, path, strlen(path));
    if (number == plan->outside_makers.len)
        VEC_ADD(plan->arena, &plan->outside_makers, job);
    uint32_t other = plan->outside_makers.items[number];
    if (other == job)
        return true;
    error_at(error, graph_target(plan->graph, job)->at, "the jobs %s and %s both have the output %s",
             graph_job_name(plan->graph, other, arena), graph_job_name(plan->graph, job, arena), path);
    error_hint(error, "put it in $dir, give it a name with $cell in it, or give the target fewer `axes`");
    return false;
}

static bool declare(struct plan *plan, enum expansion how, struct arena *arena, struct resolved *resolved,
                    struct error *error)
{
    struct job_scope *scope = resolved->scope;
    if (!expand_command(scope, how, arena, &resolved->command, error) ||
        !expand_declared(scope, how, arena, &resolved->declared, error))
        return false;
    if (graph_target(plan->graph, scope->job)->serves && !expand_service(scope, arena, &resolved->serve, error) &&
        !(how == EXPAND_PREVIEW && error->kind == ERROR_NOT_YET))
        return false;
    VEC_ADD(arena, &resolved->ignore, scope->paths.dir);
    VEC_EACH (ignored, &resolved->declared.ignore)
        VEC_ADD(arena, &resolved->ignore, *ignored);
    VEC_EACH (output, &resolved->declared.outputs) {
        if (path_below(scope->paths.dir, *output))
            continue;
        if (!claim_output(plan, scope->job, *output, arena, error))
            return false;
        VEC_ADD(arena, &resolved->ignore, *output);
    }
    return true;
}

static bool passes(bool ok, const struct error *error)
{
    return ok || error->kind == ERROR_NOT_YET;
}

bool plan_check_ahead(struct plan *plan, uint32_t job, struct arena *arena, struct error *error)
{
    plan->blind = true;
    struct resolved resolved = {.scope = plan_scope(plan, job, arena)};
    struct limits limits;
    struct publications publish;
    bool ok = passes(declare(plan, EXPAND_PREVIEW, arena, &resolved, error), error) &&
              passes(expand_limits(resolved.scope, arena, &limits, error), error) &&
              passes(expand_publish(resolved.scope, arena, &publish, error), error) &&
              passes(expand_read_names(resolved.scope, arena, &resolved.bindings, &resolved.lets, error), error);
    plan->blind = false;
    return ok && services_check(plan, job, arena, error);
}

static void block_for_input(struct plan *plan, const char *pattern, const char *why, struct arena *arena,
                            struct resolved *resolved)
{
    const struct paths *paths = &plan->store->paths;
    const char *shown = paths_show(paths, arena, paths_name(paths, arena, pattern));
    struct buf line = {0};
    buf_puts(&line, "the input ");
    text_add_printable(&line, shown, strlen(shown));
    buf_puts(&line, why);
    resolved->blocked = buf_finish(&line, arena);
}

static void add_input(struct plan *plan, const char *pattern, struct arena *arena, struct resolved *resolved)
{
    struct files *files = plan->store->files;
    uint32_t id = files_id(files, paths_name(&files->paths, arena, pattern));
    enum file_kind kind = files_look(files, id)->kind;
    struct error error;
    if (kind == FILE_OTHER || glob_any_covers(&resolved->ignore, pattern))
        return;
    if (kind == FILE_FOLDER || (kind == FILE_ABSENT && glob_has_wildcard(pattern))) {
        struct input_set *set = input_sets_get(plan->input_sets, pattern, &resolved->ignore, &error);
        if (!set)
            resolved->blocked = error_line(&error, arena);
        else if (!set->matched && kind == FILE_ABSENT)
            block_for_input(plan, pattern, " matches no file", arena, resolved);
        else
            VEC_ADD(arena, &resolved->sets, in_tree_input_set(plan, resolved, set, arena));
        return;
    }
    struct hash hash;
    bool as_made = in_tree_as_made(plan, resolved, id, arena, &hash);
    if (files_observe(files, id)->kind == FILE_ABSENT && !as_made)
        block_for_input(plan, pattern, " does not exist", arena, resolved);
    else if (!as_made && !files_hash(files, id, &hash, &error))
        resolved->blocked = error_line(&error, arena);
    else
        VEC_ADD(arena, &resolved->inputs, id);
}

/* A value of a `keyed: false` parameter names no input, unless the command has the same word for another reason. */
static struct strings unkeyed_words(const struct plan *plan, const struct resolved *resolved, struct arena *arena)
{
    struct strings words = {0};
    VEC_EACH (word, &resolved->command.unkeyed) {
        struct value keyed = value_get(resolved->command_key, "argv");
        struct value folded = value_text(paths_fold(&plan->store->paths, arena, *word));
        size_t at = 0;
        while (at < keyed.len && !value_equal(keyed.items[at], folded))
            at++;
        if (at == keyed.len)
            VEC_ADD(arena, &words, *word);
    }
    return words;
}

struct word_context {
    struct plan *plan;
    struct resolved *resolved;
    struct arena *arena;
};

static bool word_counts_as(void *object, uint32_t id, struct hash *hash)
{
    const struct word_context *context = object;
    return in_tree_as_made(context->plan, context->resolved, id, context->arena, hash);
}

/* The shell that runs a script is no more its input than the kernel is. */
static void find_words(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    const struct command *command = &resolved->command;
    struct word_query query = {.paths = &resolved->scope->paths,
                               .cwd = command->cwd,
                               .tree =
                                   command->revision ? path_join(arena, resolved->scope->paths.dir, JOB_TREE) : NULL,
                               .env = command->env,
                               .program = command->argv.items[0],
                               .program_counts = !command->script,
                               .uncounted = unkeyed_words(plan, resolved, arena),
                               .ignore = resolved->ignore,
                               .counts_as = writers_version(plan->observed->writers) ? word_counts_as : NULL,
                               .context = &(struct word_context){plan, resolved, arena}};
    const char *first;
    struct strings words = {0};
    if (command->script)
        expr_script_words(arena, command->script, &query.words, &first);
    else
        query.words = (struct strings){command->argv.items + 1, command->argv.len - 1, 0};
    VEC_EACH (word, &resolved->serve.setup)
        VEC_ADD(arena, &words, *word);
    VEC_EACH (word, &resolved->serve.reset)
        VEC_ADD(arena, &words, *word);
    for (size_t i = 0; words.len && i < query.words.len; i++)
        VEC_ADD(arena, &words, query.words.items[i]);
    if (words.len)
        query.words = words;
    words_find(plan->words, &query, arena, &resolved->named);
}

/* Output folders would be found by their markers too, but only after git had gone through them. */
static struct strings left_out_of_working_tree(struct plan *plan, const struct resolved *resolved, struct arena *arena)
{
    struct error ignored;
    if (!plan->own_paths.len) {
        project_paths(plan->arena, plan->store->paths.root, PROJECT_OUTPUTS, &plan->own_paths, &ignored);
        size_t kept = 0;
        VEC_EACH (output, &plan->own_paths)
            if (store_exists(*output))
                plan->own_paths.items[kept++] = *output;
        plan->own_paths.len = kept;
        file_list_own_output(plan->arena, &plan->own_paths);
        VEC_EACH (file, &plan->graph->recipe->files)
            VEC_ADD(plan->arena, &plan->own_paths, *file);
        VEC_EACH (file, &plan->graph->recipe->table_files)
            VEC_ADD(plan->arena, &plan->own_paths, *file);
    }
    struct strings paths = {0};
    VEC_EACH (path, &plan->own_paths)
        VEC_ADD(arena, &paths, *path);
    VEC_EACH (path, &resolved->ignore)
        VEC_ADD(arena, &paths, *path);
    return paths;
}

static void find_tree(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    struct error error;
    struct strings ignore = left_out_of_working_tree(plan, resolved, arena);
    resolved->tree = trees_get(plan->trees, resolved->command.repository, resolved->command.revision, &ignore, &error);
    if (!resolved->tree)
        resolved->blocked = error_line(&error, arena);
}

static void find_files(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    if (resolved->command.argv.len)
        find_words(plan, arena, resolved);
    if (resolved->command.revision)
        find_tree(plan, arena, resolved);
    strings_sort_unique(&resolved->declared.inputs);
    VEC_EACH (pattern, &resolved->declared.inputs)
        add_input(plan, *pattern, arena, resolved);
    if (resolved->command.stdin_path)
        add_input(plan, paths_resolve(&resolved->scope->paths, arena, "/", resolved->command.stdin_path), arena,
                  resolved);
    resolved->blocked = resolved->named.blocked ? resolved->named.blocked : resolved->blocked;
}

bool resolve_preview(struct plan *plan, uint32_t job, struct arena *arena, struct resolved *resolved,
                     struct error *error)
{
    uint32_t cause;
    *resolved = (struct resolved){.scope = plan_scope(plan, job, arena)};
    bool ok = needs_check(plan, job, &cause) == NEEDS_READY && declare(plan, EXPAND_REAL, arena, resolved, error);
    if (!ok) {
        plan->blind = true;
        *resolved = (struct resolved){.scope = plan_scope(plan, job, arena)};
        ok = declare(plan, EXPAND_PREVIEW, arena, resolved, error);
        plan->blind = false;
    }
    if (ok)
        find_files(plan, arena, resolved);
    return ok;
}

static void ask_stamps(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    for (size_t i = 0; i < resolved->declared.stamps.len && !resolved->blocked; i++) {
        const struct stamp *stamp = &resolved->declared.stamps.items[i];
        const struct stamp_answer *answer = stamps_ask(plan->stamps, stamp);
        resolved->awaited = answer->pending ? answer : NULL;
        if (answer->pending)
            resolved->blocked = "its stamp has not answered";
        else if (answer->failed)
            resolved->blocked = arena_printf(arena, "the stamp %s failed: %s", stamp->name, answer->text);
        VEC_ADD(arena, &resolved->stamps, answer);
    }
}

/* An error that would be made whatever the jobs before it gave is a mistake in the recipe. One that depends on those
 * blocks the job instead. */
bool plan_resolve(struct plan *plan, struct member *member, struct arena *arena, struct error *error)
{
    uint32_t job = member->job;
    struct resolved *resolved = &member->resolved;
    *resolved = (struct resolved){.scope = plan_scope(plan, job, arena)};
    if (!declare(plan, EXPAND_REAL, arena, resolved, error) ||
        !expand_command_key(resolved->scope, &resolved->command, arena, &resolved->command_key, error) ||
        !expand_read_names(resolved->scope, arena, &resolved->bindings, &resolved->lets, error) ||
        !keys_executor(plan, arena, resolved, error)) {
        resolved->blocked = error_line(error, arena);
        return plan_check_ahead(plan, job, arena, error);
    }
    if (!services_resolve(plan, arena, resolved, error))
        return false;
    find_files(plan, arena, resolved);
    ask_stamps(plan, arena, resolved);
    if (!resolved->blocked)
        keys_take(plan, arena, resolved);
    return true;
}

struct file_stat resolve_large_inputs(const struct resolved *resolved)
{
    struct file_stat all = {0};
    VEC_EACH (set, &resolved->sets) {
        struct file_stat one = (*set)->large ? (*set)->stat : (struct file_stat){0};
        all = (struct file_stat){all.body + one.body, one.changed > all.changed ? one.changed : all.changed};
    }
    return all;
}

bool resolve_ignores(const struct plan *plan, const struct resolved *resolved, const char *name, struct arena *arena)
{
    return glob_any_covers(&resolved->ignore, paths_absolute(&plan->store->paths, arena, name));
}

struct ids resolve_list_files(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                              struct arena *arena)
{
    struct ids ids = {0};
    VEC_EACH (id, &resolved->inputs)
        VEC_ADD(arena, &ids, *id);
    VEC_EACH (file, &resolved->named.found)
        VEC_ADD(arena, &ids, file->id);
    VEC_EACH (set, &resolved->sets)
        VEC_EACH (id, &(*set)->files)
            VEC_ADD(arena, &ids, *id);
    if (!entry)
        return ids;
    observed_list(plan, resolved, entry, arena, &ids);
    VEC_EACH (file, &entry->files)
        if (file->role == ROLE_DEPFILE || file->role == ROLE_READ)
            VEC_ADD(arena, &ids, file->id);
    return ids;
}
