/* expand_command_key. Stored keys are hashed from what this gives, so any change to it reruns everybody's jobs. */
#include "expand/expand.h"

#include "base/path.h"
#include "base/text.h"
#include "graph/command.h"
#include "graph/tables.h"
#include "graph/unkeyed.h"
#include "graph/variables.h"

/* In a script or in JSON, a path is quoted according to its characters, and would no longer be recognized. So values
 * are first moved to these places, which need no quoting, and the text is folded afterwards. */
static const struct places plain_places = {.root = "/.xbench-root", .output = "/.xbench-output", .dir = "/.xbench-dir"};

enum { MOST_KEY_FIELDS = 12 };

static struct value relocate(const struct places *places, struct arena *arena, struct value value)
{
    return places_unfold_value(&plain_places, arena, places_fold_value(places, arena, value));
}

static bool substitute(struct lens *lens, const struct expr *part, bool in_script, struct arena *arena,
                       struct value *out, struct error *error)
{
    /* Of an `if` form only the branch that is taken counts, unless the choice itself must not. */
    const struct expr *const *form = expr_if_form_parts(part);
    if (form && !(lens_reach(lens, form[0], arena).flags & REACH_OUTSIDE_KEY))
        return lens_take_branch(lens, form, arena, out, error);
    if (lens_reach(lens, part, arena).flags & REACH_OUTSIDE_KEY)
        return unkeyed_stand_in(lens, part, in_script, arena, out, error);
    if (!expr_eval(part, lens->inner, arena, out, error))
        return false;
    if (in_script)
        *out = relocate(&lens->frame->job.places, arena, *out);
    return true;
}

static bool substitute_keyed(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                             struct error *error)
{
    return substitute((struct lens *)scope, part, false, arena, out, error);
}

static bool substitute_in_script(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                                 struct error *error)
{
    return substitute((struct lens *)scope, part, true, arena, out, error);
}

struct key_maker {
    struct job_scope *job;
    const struct target *target;
    struct arena *arena;
    struct error *error;
    struct field *fields;
    size_t count;
};

static void add(struct key_maker *maker, const char *name, struct value value)
{
    maker->fields[maker->count++] = (struct field){name, value};
}

static bool is_outside_key(const struct formula *formula)
{
    return formula && formula->reach.flags & REACH_OUTSIDE_KEY;
}

static bool evaluate(const struct key_maker *maker, enum target_key key, lens_substitute *how, struct value *out)
{
    struct lens lens = lens_make(maker->job, &maker->job->scope, how);
    return formula_eval(maker->target->keys->of[key], &lens.scope, maker->arena, out, maker->error);
}

static struct value fold_words(const struct places *places, struct arena *arena, const struct strings *words)
{
    struct value *items = arena_alloc(arena, words->len * sizeof *items);
    for (size_t i = 0; i < words->len; i++)
        items[i] = value_text(places_fold(places, arena, words->items[i]));
    return value_list(items, words->len);
}

static bool add_argv(struct key_maker *maker, const struct command *real)
{
    const struct places *places = &maker->job->places;
    struct value value;
    if (maker->target->keys->of[KEY_SHELL]) {
        if (!evaluate(maker, KEY_SHELL, substitute_in_script, &value))
            return false;
        struct strings words = value.text ? command_for_script(value.text, maker->arena) : (struct strings){0};
        add(maker, "argv", fold_words(&plain_places, maker->arena, &words));
    } else if (is_outside_key(maker->target->keys->of[KEY_RUN])) {
        if (!evaluate(maker, KEY_RUN, substitute_keyed, &value))
            return false;
        add(maker, "argv", places_fold_value(places, maker->arena, value));
    } else {
        add(maker, "argv", fold_words(places, maker->arena, &real->argv));
    }
    return true;
}

/* `real` is NULL for the default. */
static bool add_path(struct key_maker *maker, const char *name, enum target_key key, const char *real)
{
    struct value value = value_text(real);
    if (is_outside_key(maker->target->keys->of[key]) && !evaluate(maker, key, substitute_keyed, &value))
        return false;
    if (value.kind != VALUE_NULL)
        add(maker, name, places_fold_value(&maker->job->places, maker->arena, value));
    return true;
}

static int compare_fields(const void *a, const void *b)
{
    return strcmp(((const struct field *)a)->name, ((const struct field *)b)->name);
}

static void add_sorted(struct key_maker *maker, const char *name, struct value map)
{
    if (!map.len)
        return;
    struct field *fields = arena_copy(maker->arena, map.fields, map.len * sizeof *fields);
    qsort(fields, map.len, sizeof *fields, compare_fields);
    add(maker, name, value_map(fields, map.len));
}

static bool add_env(struct key_maker *maker, const struct command *real)
{
    const struct target_keys *keys = maker->target->keys;
    bool is_outside = is_outside_key(keys->of[KEY_ENV]) || is_outside_key(keys->of[KEY_DEFAULT_ENV]);
    struct value env = real->env;
    if ((is_outside || keys->uses.search_paths.len) &&
        !variables_expand(maker->job, is_outside ? substitute_keyed : NULL, true, maker->arena, &env, maker->error))
        return false;
    if (env.len)
        add_sorted(maker, "env", places_fold_value(&maker->job->places, maker->arena, env));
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
    const struct places *places = &maker->job->places;
    const struct formula *formula = maker->target->keys->of[KEY_FILES];
    struct arena *arena = maker->arena;
    struct value map;
    if (!formula)
        return true;
    if (!is_outside_key(formula) && !needs_json_escapes(places->root) && !needs_json_escapes(places->output)) {
        add_sorted(maker, "files", places_fold_value(places, arena, real->files));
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
        struct value content = relocate(places, arena, map.fields[i].value);
        if (content.kind != VALUE_NULL)
            VEC_ADD(arena, &files,
                    (struct field){path_tidy(arena, map.fields[i].name), command_file_content(content, arena)});
    }
    add_sorted(maker, "files", places_fold_value(&plain_places, arena, value_map(files.items, files.len)));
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
        struct lens lens = lens_make(job, &scope.scope, substitute_keyed);
        lens.resolver = &scope.resolver;
        struct value words;
        if (!formula_eval(resource->keys->prepare, &lens.scope, maker->arena, &words, maker->error))
            return false;
        if (words.len)
            VEC_ADD(maker->arena, &commands,
                    (struct field){resource->name, places_fold_value(&job->places, maker->arena, words)});
    }
    add_sorted(maker, "prepare", value_map(commands.items, commands.len));
    return true;
}

static bool add_all(struct key_maker *maker, const struct command *real)
{
    const char *root = maker->job->places.root;
    if (!add_argv(maker, real) ||
        !add_path(maker, "cwd", KEY_CWD, real->cwd == root || text_equal(real->cwd, root) ? NULL : real->cwd) ||
        !add_env(maker, real) || !add_files(maker, real) || !add_path(maker, "stdin", KEY_STDIN, real->stdin_path) ||
        !add_path(maker, "stdout", KEY_STDOUT, real->stdout_name) ||
        !add_path(maker, "stderr", KEY_STDERR, real->stderr_name) ||
        !add_path(maker, "depfile", KEY_DEPFILE, real->depfile))
        return false;
    if (maker->target->exclusive)
        add(maker, "exclusive", value_bool(true));
    if (maker->target->warmup)
        add(maker, "warmup", value_int(maker->target->warmup));
    return add_prepare(maker);
}

bool expand_command_key(struct job_scope *scope, const struct command *real, struct arena *arena, struct value *key,
                        struct error *error)
{
    struct key_maker maker = {.job = scope,
                              .target = job_frame(scope)->target,
                              .arena = arena,
                              .error = error,
                              .fields = arena_alloc(arena, MOST_KEY_FIELDS * sizeof *maker.fields)};
    if (!add_all(&maker, real))
        return job_blame(scope, error);
    *key = value_map(maker.fields, maker.count);
    return true;
}
