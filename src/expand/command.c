/* expand_command. */
#include "expand/private.h"

#include "base/path.h"
#include "base/text.h"
#include "files/trees.h"
#include "format/json.h"
#include "recipe/keys.h"

static bool is_form(const struct formula *formula)
{
    return formula->node->value.kind == VALUE_MAP;
}

static bool expand_words(const struct formula *run, struct scope *scope, struct arena *arena, struct command *command,
                         struct error *error)
{
    struct value words;
    if (!formula_eval(run, scope, arena, &words, error))
        return false;
    /* An `if` form may choose to run nothing. Anything else that comes to nothing would pass without having run. */
    if (!words.len && !is_form(run))
        return FAIL_AT(error, run->node->at, "the command is empty");
    command->argv = (struct strings){arena_alloc(arena, words.len * sizeof(char *)), words.len, words.len};
    for (size_t i = 0; i < words.len; i++)
        if (!formula_as_text(run, words.items[i], arena, &command->argv.items[i], error))
            return false;
    return !words.len || *command->argv.items[0] || FAIL_AT(error, run->node->at, "the command's first word is empty");
}

struct strings command_for_script(const char *script, struct arena *arena)
{
    const char *words[] = {"bash", "-e", "-o", "pipefail", "-c", script};
    return (struct strings){arena_copy(arena, words, sizeof words), COUNT_OF(words), COUNT_OF(words)};
}

static bool expand_script(struct job_scope *job, struct scope *scope, struct arena *arena, struct command *command,
                          struct error *error)
{
    const struct formula *shell = job_key(job, KEY_SHELL);
    bool previews = scope->substitute != NULL,
         has_stand_ins = previews || (!job->devices && shell->reach.flags & REACH_DEVICE);
    if (!formula_text(shell, scope, arena, &command->script, error) &&
        !(has_stand_ins && substituter_sketch_script(job, shell, previews, arena, &command->script, error)))
        return false;
    if (command->script)
        command->argv = command_for_script(command->script, arena);
    return true;
}

static bool expand_path(const struct formula *formula, struct scope *scope, const char *folder, struct arena *arena,
                        const char **path, struct error *error)
{
    const char *text = NULL;
    if (!formula)
        return true;
    if (!formula_text(formula, scope, arena, &text, error))
        return false;
    if (text && !*text)
        return formula_refuse(formula, "a path", value_text(text), error);
    if (text)
        *path = path_resolve(arena, folder, text);
    return true;
}

bool command_name_in_folder(const struct formula *formula, const char *folder, const char *text, struct arena *arena,
                            const char **name, struct error *error)
{
    const char *tidy = *text ? path_tidy(arena, text) : text;
    *name = *tidy == '/' ? path_below(folder, tidy) : tidy;
    if (*name && path_stays_inside(*name) && !text_equal(*name, "."))
        return true;
    return FAIL_AT(error, formula->node->at, "%s must name a file inside the job's folder, not '%s'", formula->what,
                   text);
}

static bool check_not_ours(const struct formula *formula, const char *name, bool may_be_log, struct error *error)
{
    if (!path_below("job.json", name) && !path_below("command.json", name) &&
        (!path_below("run.log", name) || (may_be_log && text_equal(name, "run.log"))))
        return true;
    return FAIL_AT(error, formula->node->at, "%s cannot name '%s': xbench writes that file itself", formula->what,
                   name);
}

static bool expand_redirection(const struct formula *formula, struct scope *scope, const char *dir, struct arena *arena,
                               const char **name, struct error *error)
{
    const char *text = NULL;
    if (!formula)
        return true;
    if (!formula_text(formula, scope, arena, &text, error))
        return false;
    if (!text || text_equal(text, "/dev/null")) {
        *name = text;
        return true;
    }
    if (!command_name_in_folder(formula, dir, text, arena, name, error) || !check_not_ours(formula, *name, true, error))
        return false;
    if (text_equal(*name, "run.log"))
        *name = NULL;
    return true;
}

struct value command_file_content(struct value value, struct arena *arena)
{
    if (value.kind == VALUE_TEXT)
        return value;
    struct buf json = {0};
    json_write(&json, value, JSON_LINE);
    buf_putc(&json, '\n');
    size_t len = json.len;
    return value_textn(buf_finish(&json, arena), len);
}

static bool check_file_name(const struct formula *formula, const struct command *command, const struct fields *earlier,
                            const char *name, struct error *error)
{
    bool taken = (command->stdout_name && text_equal(name, command->stdout_name)) ||
                 (command->stderr_name && text_equal(name, command->stderr_name));
    VEC_EACH (file, earlier)
        taken |= path_below(file->name, name) || path_below(name, file->name);
    if (taken)
        return FAIL_AT(error, formula->node->at, "'%s' clashes with another of 'files', 'stdout' or 'stderr'", name);
    return check_not_ours(formula, name, false, error);
}

static bool expand_files(struct job_scope *job, struct scope *scope, struct arena *arena, struct command *command,
                         struct error *error)
{
    const struct formula *formula = job_key(job, KEY_FILES);
    struct value map;
    if (!formula_eval(formula, scope, arena, &map, error))
        return false;
    if (map.kind == VALUE_NULL || (map.kind == VALUE_TEXT && scope->substitute && formula->reach.flags & REACH_TARGET))
        return true;
    if (map.kind != VALUE_MAP)
        return formula_refuse(formula, "a mapping from names to content", map, error);
    struct fields files = {0};
    for (size_t i = 0; i < map.len; i++) {
        const char *name;
        if (!command_name_in_folder(formula, job->paths.dir, map.fields[i].name, arena, &name, error) ||
            !check_file_name(formula, command, &files, name, error))
            return false;
        if (map.fields[i].value.kind != VALUE_NULL)
            VEC_ADD(arena, &files, (struct field){name, command_file_content(map.fields[i].value, arena)});
    }
    command->files = value_map(files.items, files.len);
    return true;
}

static void add_texts(struct value value, struct arena *arena, struct strings *texts)
{
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.len; i++)
        add_texts(value.items[i], arena, texts);
    for (size_t i = 0; value.kind == VALUE_MAP && i < value.len; i++)
        add_texts(value.fields[i].value, arena, texts);
    if (value.kind != VALUE_NULL && value.kind < VALUE_LIST)
        VEC_ADD(arena, texts, value_string(arena, value));
}

static void list_unkeyed(struct job_scope *job, struct arena *arena, struct command *command)
{
    VEC_EACH (use, &job->target->keys->uses.unkeyed) {
        struct value value;
        struct error unused; /* the command did without this one, in a branch that it did not take */
        if (job->scope.lookup(&job->scope, use, arena, &value, &unused))
            add_texts(value, arena, &command->unkeyed);
    }
}

static bool names_file(const char *word, const char *cwd, const char *path, struct arena *arena)
{
    if (!strstr(word, path_basename(path)))
        return false;
    const char *equals = strchr(word, '=');
    return text_equal(path_resolve(arena, cwd, word), path) ||
           (equals && text_equal(path_resolve(arena, cwd, equals + 1), path));
}

static bool is_given(const struct command *command, const char *path, struct arena *arena)
{
    struct strings words = command->script ? (struct strings){0} : command->argv;
    const char *program;
    if (command->script && strstr(command->script, path_basename(path)))
        expr_script_words(arena, command->script, &words, &program);
    VEC_EACH (word, &words)
        if (names_file(*word, command->cwd, path, arena))
            return true;
    for (size_t i = 0; i < command->env.len; i++) {
        const char *text = command->env.fields[i].value.text;
        if (text && names_file(text, command->cwd, path, arena))
            return true;
    }
    return false;
}

static bool check_locks(struct job_scope *job, const struct command *command, struct arena *arena, struct error *error)
{
    struct resource_uses uses;
    if (!command->argv.len || !job->graph->tables->has_locks)
        return true;
    if (!command_resources(job, arena, &uses, error))
        return false;
    VEC_EACH (resource, &uses.resources) {
        VEC_EACH (lock, &job->graph->tables->resources[*resource].locks) {
            if (!is_given(command, *lock, arena))
                continue;
            error_at(error, job_key(job, command->script ? KEY_SHELL : KEY_RUN)->node->at,
                     "the command is given %s, which is also the 'lock' of '%s'", *lock,
                     job->graph->recipe->resources.items[*resource].name);
            error_hint(error, "it would wait for ever for xbench, which holds that lock: remove one of the two");
            return false;
        }
    }
    return true;
}

/* A repository that cannot be found blocks the job later, so the default `cwd` is then the top of the tree. */
static bool expand_checkout(struct job_scope *job, struct scope *scope, struct arena *arena, struct command *command,
                            struct error *error)
{
    const struct formula *formula = job_key(job, KEY_CHECKOUT);
    struct value value;
    if (!formula_eval(formula, scope, arena, &value, error))
        return false;
    if (value.kind == VALUE_NULL)
        return true;
    if (value.kind == VALUE_MAP &&
        !node_check_keys(node_from_value(arena, value, formula->node->at), recipe_checkout_keys, "'checkout'", error))
        return false;
    struct value revision = value.kind == VALUE_MAP ? value_get(value, "rev") : value, repo = value_get(value, "repo");
    const char *folder = ".";
    if (revision.kind == VALUE_NULL)
        return FAIL_AT(error, formula->node->at, "'checkout' needs a revision as its 'rev'");
    if (!formula_as_text(formula, revision, arena, &command->revision, error) ||
        (repo.kind != VALUE_NULL && !formula_as_text(formula, repo, arena, &folder, error)))
        return false;
    command->repository = path_resolve(arena, job->paths.root, folder);
    struct error later;
    const struct git_repository *repository = git_find_repository(command->repository, &later);
    command->cwd =
        path_resolve(arena, path_join(arena, job->paths.dir, JOB_TREE), repository ? repository->prefix : "");
    return true;
}

static bool expand_parts(struct job_scope *job, substitute_function *substitute, struct arena *arena,
                         struct command *command, struct error *error)
{
    struct formula *const *of = job->target->keys->of;
    struct substituter outer;
    struct scope *scope = &job->scope;
    if (substitute) {
        outer = substituter_make(job, scope, substitute);
        scope = &outer.scope;
    }
    const char *root = job->paths.root, *dir = job->paths.dir;
    return (!of[KEY_RUN] || expand_words(of[KEY_RUN], scope, arena, command, error)) &&
           (!of[KEY_SHELL] || expand_script(job, scope, arena, command, error)) &&
           (!of[KEY_CHECKOUT] || expand_checkout(job, scope, arena, command, error)) &&
           expand_path(of[KEY_CWD], scope, command->cwd, arena, &command->cwd, error) &&
           expand_path(of[KEY_STDIN], scope, root, arena, &command->stdin_path, error) &&
           expand_path(of[KEY_DEPFILE], scope, dir, arena, &command->depfile, error) &&
           expand_redirection(of[KEY_STDOUT], scope, dir, arena, &command->stdout_name, error) &&
           expand_redirection(of[KEY_STDERR], scope, dir, arena, &command->stderr_name, error) &&
           variables_expand(job, substitute, false, arena, &command->env, error) &&
           (!of[KEY_FILES] || expand_files(job, scope, arena, command, error));
}

bool expand_command(struct job_scope *scope, enum expansion how, struct arena *arena, struct command *command,
                    struct error *error)
{
    *command = (struct command){.cwd = scope->paths.root, .files = value_map(NULL, 0)};
    /* Only a value of another target can be not yet known. */
    bool previews = how == EXPAND_PREVIEW && scope->target->needs.len;
    if (!expand_parts(scope, previews ? substituter_preview : NULL, arena, command, error))
        return job_blame(scope, error);
    list_unkeyed(scope, arena, command);
    return check_locks(scope, command, arena, error);
}
