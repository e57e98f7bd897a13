/* expand_command_key. Stored keys are hashed from what this gives, so any change to it reruns everybody's jobs. */
#include "expand/private.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "base/text.h"

#include <unistd.h>

/* In a script or in JSON, a path is quoted according to its characters, and would no longer be recognized. So values
 * are first moved to these places, which need no quoting, and the text is folded afterwards. */
static const struct paths plain_paths = {.root = "/.xbench-root", .output = "/.xbench-output", .dir = "/.xbench-dir"};

enum { SHOWN_BYTES = 200 };

/* What counts in a key, of a substitution that uses a device or a `keyed: false` parameter: its own text, the text of
 * the `let` names through which it does so, the value of every other name that they use, and the files that they read.
 */
struct unkeyed_summary {
    struct substituter watcher; /* sees which files are read */
    const struct paths *paths;
    struct arena *arena;
    struct error *error;
    struct buf counted, shown;
    struct strings seen;
};

/* Any other failure is in a branch that the real command did not take. */
static bool must_wait(const struct error *error)
{
    return error->kind == ERROR_NOT_YET || error->kind == ERROR_STALE;
}

static bool is_unkeyed_path(const struct unkeyed_summary *summary, const char *path)
{
    VEC_EACH (param, &summary->watcher.resolver->recipe->params)
        if (!param->keyed && param->value.kind == VALUE_TEXT &&
            text_equal(path, path_resolve(summary->arena, summary->paths->root, param->value.text)))
            return true;
    return false;
}

static bool count_file(struct scope *scope, const char *path, struct error *error)
{
    struct unkeyed_summary *summary = (struct unkeyed_summary *)scope;
    if (is_unkeyed_path(summary, path))
        return true;
    struct stat status;
    struct hash content = {{0}};
    int fd = file_open(path, &status, error);
    pack_text(&summary->counted, paths_fold(summary->paths, summary->arena, path));
    pack_number(&summary->counted, fd < 0 ? file_exists(path) : 2 + hash_descriptor(fd, &content));
    pack_hash(&summary->counted, content);
    if (fd >= 0)
        close(fd);
    return true;
}

static bool count_value(struct unkeyed_summary *summary, const struct name_use *use, const char *label)
{
    struct scope *scope = summary->watcher.inner;
    struct value value;
    bool computed = scope->lookup(scope, use, summary->arena, &value, summary->error);
    pack_number(&summary->counted, computed);
    if (!computed)
        return !must_wait(summary->error);
    value = paths_fold_value(summary->paths, summary->arena, value);
    pack_value(&summary->counted, command_plain_numbers(value, summary->arena));
    size_t before = summary->shown.len;
    buf_printf(&summary->shown, " %s=", label);
    value_print(&summary->shown, value);
    if (summary->shown.len > SHOWN_BYTES)
        buf_truncate(&summary->shown, before);
    return true;
}

static bool count_expr(struct unkeyed_summary *summary, const struct expr *expr);

static bool count_use(struct unkeyed_summary *summary, const struct name_use *use)
{
    const struct resolver *resolver = summary->watcher.resolver;
    const struct name *name = names_find(resolver->names, use->name);
    struct name_use only = *use;
    bool is_outside = names_reach(resolver->names, &(struct name_uses){&only, 1, 0}).flags & REACH_OUTSIDE_KEY;
    const char *label =
        use->field && !is_outside ? arena_printf(summary->arena, "%s.%s", use->name, use->field) : use->name;
    /* `here` alone depends on where it is written. */
    if (strings_contain(&summary->seen, label) && !(name && name->kind == NAME_HERE))
        return true;
    VEC_ADD(summary->arena, &summary->seen, label);
    if (!is_outside)
        return count_value(summary, use, label);
    const struct formula *formula = name->unkeyed ? NULL : resolver_formula(resolver, name);
    return !formula || count_expr(summary, formula->expr);
}

static bool count_expr(struct unkeyed_summary *summary, const struct expr *expr)
{
    struct buf text = {0};
    expr_describe(expr, &text);
    pack_bytes(&summary->counted, text.data, text.len);
    buf_release(&text);
    struct name_uses uses = {0};
    expr_names(expr, summary->arena, &uses);
    VEC_EACH (use, &uses)
        if (!count_use(summary, use))
            return false;
    struct value unused;
    return !expr_reads_files(expr) ||
           expr_eval(expr, &summary->watcher.scope, summary->arena, &unused, summary->error) ||
           !must_wait(summary->error);
}

static const char *stand_in(const struct unkeyed_summary *summary, bool in_script)
{
    struct hash hash = hash_bytes(summary->counted.data, summary->counted.len);
    if (!in_script) {
        /* The key is folded as a whole, later. */
        const char *shown = paths_unfold(summary->paths, summary->arena, buf_text(&summary->shown));
        return arena_printf(summary->arena, "<%s #%s>", shown, hash_format(hash).text);
    }
    struct buf digits = {0};
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        buf_printf(&digits, "%03u", hash.bytes[i]);
    return buf_finish(&digits, summary->arena);
}

/* Gives text that holds a hash of all that. Outside a script it also says what was hashed, for `xbench status`; inside
 * one it is all digits, since some places there take nothing else. Stored keys depend on it: it must not change. */
static bool unkeyed_stand_in(struct substituter *outer, const struct expr *part, bool in_script, struct arena *arena,
                             struct value *out, struct error *error)
{
    struct unkeyed_summary summary = {.watcher = substituter_make(outer->job, outer->resolver->scope, NULL),
                                      .paths = &outer->job->paths,
                                      .arena = arena,
                                      .error = error};
    summary.watcher.resolver = outer->resolver;
    summary.watcher.scope.admit = count_file;
    expr_describe(part, &summary.shown);
    if (summary.shown.len > SHOWN_BYTES)
        buf_truncate(&summary.shown, 0);
    bool ok = count_expr(&summary, part);
    *out = value_text(stand_in(&summary, in_script));
    buf_release(&summary.counted);
    buf_release(&summary.shown);
    return ok;
}

static struct value relocate(const struct paths *paths, struct arena *arena, struct value value)
{
    return paths_unfold_value(&plain_paths, arena, paths_fold_value(paths, arena, value));
}

static bool substitute(struct substituter *outer, const struct expr *part, bool in_script, struct arena *arena,
                       struct value *out, struct error *error)
{
    /* Of an `if` form only the branch that is taken counts, unless the choice itself must not. */
    const struct expr *const *form = expr_if_form_parts(part);
    if (form && !(substituter_reach(outer, form[0], arena).flags & REACH_OUTSIDE_KEY))
        return substituter_take_branch(outer, form, arena, out, error);
    if (substituter_reach(outer, part, arena).flags & REACH_OUTSIDE_KEY)
        return unkeyed_stand_in(outer, part, in_script, arena, out, error);
    if (!expr_eval(part, outer->inner, arena, out, error))
        return false;
    if (in_script)
        *out = relocate(&outer->job->paths, arena, *out);
    return true;
}

static bool substitute_keyed(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                             struct error *error)
{
    return substitute((struct substituter *)scope, part, false, arena, out, error);
}

static bool substitute_in_script(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                                 struct error *error)
{
    return substitute((struct substituter *)scope, part, true, arena, out, error);
}

struct key_maker {
    struct job_scope *job;
    struct arena *arena;
    struct error *error;
    struct fields fields;
};

static void add(struct key_maker *maker, const char *name, struct value value)
{
    VEC_ADD(maker->arena, &maker->fields, {name, value});
}

static bool is_outside_key(const struct formula *formula)
{
    return formula && formula->reach.flags & REACH_OUTSIDE_KEY;
}

static bool evaluate(const struct key_maker *maker, enum target_key key, substitute_function *how, struct value *out)
{
    struct substituter outer = substituter_make(maker->job, &maker->job->scope, how);
    return formula_eval(maker->job->target->keys->of[key], &outer.scope, maker->arena, out, maker->error);
}

static struct value fold_words(const struct paths *paths, struct arena *arena, const struct strings *words)
{
    struct value *items = arena_alloc(arena, words->len * sizeof *items);
    for (size_t i = 0; i < words->len; i++)
        items[i] = value_text(paths_fold(paths, arena, words->items[i]));
    return value_list(items, words->len);
}

static bool add_argv(struct key_maker *maker, const struct command *real)
{
    const struct paths *paths = &maker->job->paths;
    struct value value;
    if (maker->job->target->keys->of[KEY_SHELL]) {
        if (!evaluate(maker, KEY_SHELL, substitute_in_script, &value))
            return false;
        struct strings words = value.text ? command_for_script(value.text, maker->arena) : (struct strings){0};
        add(maker, "argv", fold_words(&plain_paths, maker->arena, &words));
    } else if (is_outside_key(maker->job->target->keys->of[KEY_RUN])) {
        if (!evaluate(maker, KEY_RUN, substitute_keyed, &value))
            return false;
        add(maker, "argv", paths_fold_value(paths, maker->arena, value));
    } else {
        add(maker, "argv", fold_words(paths, maker->arena, &real->argv));
    }
    return true;
}

/* `real` is NULL for the default. */
static bool add_path(struct key_maker *maker, const char *name, enum target_key key, const char *real)
{
    struct value value = value_text(real);
    if (is_outside_key(maker->job->target->keys->of[key]) && !evaluate(maker, key, substitute_keyed, &value))
        return false;
    if (value.kind != VALUE_NULL)
        add(maker, name, paths_fold_value(&maker->job->paths, maker->arena, value));
    return true;
}

static void add_sorted(struct key_maker *maker, const char *name, struct value map)
{
    if (!map.len)
        return;
    struct field *fields = arena_copy(maker->arena, map.fields, map.len * sizeof *fields);
    fields_sort(fields, map.len);
    add(maker, name, value_map(fields, map.len));
}

static bool add_env(struct key_maker *maker, const struct command *real)
{
    const struct target_keys *keys = maker->job->target->keys;
    bool is_outside = is_outside_key(keys->of[KEY_ENV]) || is_outside_key(keys->of[KEY_DEFAULT_ENV]);
    struct value env = real->env;
    if ((is_outside || keys->uses.search_paths.len) &&
        !variables_expand(maker->job, is_outside ? substitute_keyed : NULL, true, maker->arena, &env, maker->error))
        return false;
    if (env.len)
        add_sorted(maker, "env", paths_fold_value(&maker->job->paths, maker->arena, env));
    return true;
}

static bool needs_json_escapes(const char *path)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\' || *at >= 0x7f)
            return true;
    return false;
}

static bool add_files(struct key_maker *maker, const struct command *real)
{
    const struct paths *paths = &maker->job->paths;
    const struct formula *formula = maker->job->target->keys->of[KEY_FILES];
    struct arena *arena = maker->arena;
    struct value map;
    if (!formula)
        return true;
    if (!is_outside_key(formula) && !needs_json_escapes(paths->root) && !needs_json_escapes(paths->output)) {
        add_sorted(maker, "files", paths_fold_value(paths, arena, real->files));
        return true;
    }
    if (!evaluate(maker, KEY_FILES, substitute_keyed, &map))
        return false;
    if (map.kind != VALUE_MAP && map.kind != VALUE_NULL) {
        add(maker, "files", map);
        return true;
    }
    struct fields files = {0};
    for (size_t i = 0; i < map.len; i++) {
        struct value content = relocate(paths, arena, map.fields[i].value);
        if (content.kind != VALUE_NULL)
            VEC_ADD(arena, &files,
                    (struct field){path_tidy(arena, map.fields[i].name), command_file_content(content, arena)});
    }
    add_sorted(maker, "files", paths_fold_value(&plain_paths, arena, value_map(files.items, files.len)));
    return true;
}

static bool add_prepare(struct key_maker *maker)
{
    struct job_scope *job = maker->job;
    const struct recipe *recipe = job->graph->recipe;
    struct resource_uses uses;
    if (!job->graph->tables->has_prepare)
        return true;
    if (!command_resources(job, maker->arena, &uses, maker->error))
        return false;
    struct fields commands = {0};
    VEC_EACH (id, &uses.resources) {
        const struct resource *resource = &recipe->resources.items[*id];
        struct device_scope scope;
        device_scope_init(&scope, recipe, NULL, maker->arena);
        struct substituter outer = substituter_make(job, &scope.scope, substitute_keyed);
        outer.resolver = &scope.resolver;
        struct value words;
        if (!formula_eval(resource->keys->prepare, &outer.scope, maker->arena, &words, maker->error))
            return false;
        if (words.len)
            VEC_ADD(maker->arena, &commands,
                    (struct field){resource->name, paths_fold_value(&job->paths, maker->arena, words)});
    }
    add_sorted(maker, "prepare", value_map(commands.items, commands.len));
    return true;
}

static bool add_hook(struct key_maker *maker, const char *name, enum target_key key)
{
    struct value words;
    if (!evaluate(maker, key, substitute_keyed, &words))
        return false;
    if (words.len)
        add(maker, name, paths_fold_value(&maker->job->paths, maker->arena, words));
    return true;
}

static bool add_all(struct key_maker *maker, const struct command *real)
{
    const char *root = maker->job->paths.root;
    if (!add_argv(maker, real) ||
        !add_path(maker, "cwd", KEY_CWD, real->cwd == root || text_equal(real->cwd, root) ? NULL : real->cwd) ||
        !add_env(maker, real) || !add_files(maker, real) || !add_path(maker, "stdin", KEY_STDIN, real->stdin_path) ||
        !add_path(maker, "stdout", KEY_STDOUT, real->stdout_name) ||
        !add_path(maker, "stderr", KEY_STDERR, real->stderr_name) ||
        !add_path(maker, "depfile", KEY_DEPFILE, real->depfile))
        return false;
    if (maker->job->target->exclusive)
        add(maker, "exclusive", value_bool(true));
    if (maker->job->target->warmup)
        add(maker, "warmup", value_int(maker->job->target->warmup));
    if (maker->job->target->clients > 1)
        add(maker, "clients", value_int(maker->job->target->clients));
    return add_hook(maker, "setup", KEY_SETUP) && add_hook(maker, "reset", KEY_RESET) && add_prepare(maker);
}

bool expand_command_key(struct job_scope *scope, const struct command *real, struct arena *arena, struct value *key,
                        struct error *error)
{
    struct key_maker maker = {.job = scope, .arena = arena, .error = error};
    if (!add_all(&maker, real))
        return job_blame(scope, error);
    *key = value_map(maker.fields.items, maker.fields.len);
    return true;
}
