#include "recipe/recipe.h"

#include "base/pack.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "recipe/choosing.h"
#include "recipe/include.h"
#include "recipe/keys.h"
#include "recipe/link.h"
#include "recipe/resolve.h"
#include "recipe/settings.h"
#include "recipe/targets.h"

/* Bounds the checks that compare each entry with all the others. */
enum { MOST_ENTRIES = 10 * 1000 };

static uint32_t find_index(const struct recipe *recipe, enum name_kind kind, const char *text)
{
    const struct name *name = names_find(recipe->keys->names, text);
    return name && name->kind == kind ? name->index : NO_ID;
}

uint32_t recipe_find_target(const struct recipe *recipe, const char *name)
{
    return find_index(recipe, NAME_TARGET, name);
}

uint32_t recipe_find_axis(const struct recipe *recipe, const char *name)
{
    return find_index(recipe, NAME_AXIS, name);
}

struct scope *recipe_scope(const struct recipe *recipe)
{
    return &recipe->keys->scope;
}

const struct node *recipe_let(const struct recipe *recipe, const char *name)
{
    const struct name *found = names_find(recipe->keys->names, name);
    return found && found->kind == NAME_LET ? found->formulas.items[0]->node : NULL;
}

/* This scope outlives any arena that it is given, so it remembers nothing from one lookup to the next. */
static bool look_up_constant(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                             struct error *error)
{
    const struct recipe_keys *keys = (const struct recipe_keys *)scope;
    struct plain_scope plain;
    plain_scope_init(&plain, keys->recipe, keys->names, arena);
    return plain.scope.lookup(&plain.scope, use, arena, out, error);
}

static bool get_section(const struct recipe *recipe, const char *key, const struct node **section, struct error *error)
{
    *section = node_get(recipe->keys->top, key);
    if (!*section)
        return true;
    if (!node_expect(*section, VALUE_MAP, arena_printf(recipe->keys->arena, "'%s'", key), error))
        return false;
    return (*section)->value.len <= MOST_ENTRIES ||
           FAIL_AT(error, (*section)->at, "'%s' may have at most %d entries", key, MOST_ENTRIES);
}

static bool compile_section(struct recipe *recipe, const char *key,
                            bool (*compile)(struct recipe *, const struct node_entry *, struct error *),
                            struct error *error)
{
    const struct node *section;
    if (!get_section(recipe, key, &section, error))
        return false;
    for (size_t i = 0; section && i < section->value.len; i++)
        if (!compile(recipe, &section->entries[i], error))
            return false;
    return true;
}

static bool compile_targets(struct recipe *recipe, struct error *error)
{
    const struct node *targets, *defaults, *failures;
    if (!get_section(recipe, "targets", &targets, error) || !get_section(recipe, "defaults", &defaults, error) ||
        !get_section(recipe, "failures", &failures, error) ||
        (defaults && !node_check_keys(defaults, recipe_target_keys, "'defaults'", error)))
        return false;
    if (!targets || !targets->value.len) {
        error_at(error, targets ? targets->at : recipe->keys->top->at, "the recipe has no targets");
        error_hint(error, "add one, as in targets: {hello: {run: echo hello}}");
        return false;
    }
    for (size_t i = 0; i < targets->value.len; i++)
        if (!target_compile(recipe, &targets->entries[i], defaults, failures, error))
            return false;
    return true;
}

static bool compile_options(struct recipe *recipe, struct error *error)
{
    struct recipe_keys *keys = recipe->keys;
    struct formula *output;
    const struct {
        const char *key;
        struct formula **formula;
    } options[] = {{"output", &output},
                   {"cell", &keys->cell},
                   {"jobs", &keys->jobs},
                   {"executor", &keys->executor},
                   {"default", &keys->default_targets},
                   {"keep", &keys->keep},
                   {"failure_exit", &keys->failure_exit}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (!formula_compile(keys->arena, expr_compile, node_get(keys->top, options[i].key), options[i].key,
                             options[i].formula, error))
            return false;
    struct name *name = names_find(keys->names, "output");
    if (output) {
        name->at = output->node->at;
        VEC_ADD(keys->arena, &name->formulas, output);
    }
    return node_get_text(keys->top, "description", &recipe->description, error) &&
           formula_compile_where(keys->arena, node_get(keys->top, "where"), &keys->where, error);
}

static bool compile_all(struct recipe *recipe, struct error *error)
{
    struct recipe_keys *keys = recipe->keys;
    const struct node *lets;
    return compile_options(recipe, error) && compile_section(recipe, "params", param_compile, error) &&
           compile_section(recipe, "axes", axis_compile, error) && get_section(recipe, "let", &lets, error) &&
           names_define_lets(keys->names, keys->arena, lets, false, error) &&
           compile_section(recipe, "resources", resource_compile, error) && compile_targets(recipe, error) &&
           get_section(recipe, "reports", &recipe->reports, error);
}

struct recipe *recipe_load(struct arena *arena, const char *path, struct error *error)
{
    struct recipe *recipe = ARENA_NEW(arena, struct recipe);
    struct recipe_keys *keys = recipe->keys = ARENA_NEW(arena, struct recipe_keys);
    keys->recipe = recipe;
    keys->arena = arena;
    keys->names = names_new(arena);
    if (!include_read_all(recipe, path, error))
        return NULL;
    keys->scope = (struct scope){.lookup = look_up_constant, .root = recipe->root};
    struct name *root = names_find(keys->names, "root");
    root->known = true;
    root->value = value_text(recipe->root);
    if (!compile_all(recipe, error) || !names_order(keys->names, arena, error))
        return NULL;
    VEC_EACH (id, &keys->names->order)
        names_measure(keys->names, &keys->names->items[*id]);
    return link_recipe(recipe, error) ? recipe : NULL;
}

enum { MOST_JOBS_AT_ONCE = 1000 * 1000, MOST_KEPT = 1000 * 1000, DEFAULT_KEPT = 3, MOST_EXIT_STATUS = 255 };

static bool settle_output(struct recipe *recipe, struct name *name, const char *given, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const char *file = path_basename(recipe->path);
    const char *path = arena_printf(arena, "artifacts/%.*s", (int)(strlen(file) - strlen(path_extension(file))), file);
    if (given)
        path = arena_strdup(arena, given);
    else if (name->formulas.len && !formula_text(name->formulas.items[0], recipe_scope(recipe), arena, &path, error))
        return false;
    if (!*path)
        return FAIL_AT(error, given ? (struct position){0} : name->at, "the output folder's name is empty");
    recipe->output = include_absolute_path(arena, given ? recipe->keys->current_folder : recipe->root, path);
    name->known = true;
    name->value = value_text(recipe->output);
    return true;
}

static bool settle_names(struct recipe *recipe, const char *output, struct error *error)
{
    struct names *names = recipe->keys->names;
    VEC_EACH (id, &names->order) {
        struct name *name = &names->items[*id];
        names_measure(names, name);
        resolve_constant(recipe, names, name);
        if ((name->kind == NAME_PARAM && !param_settle(recipe, name, error)) ||
            (name->kind == NAME_OUTPUT && !settle_output(recipe, name, output, error)))
            return false;
    }
    recipe->keys->has_settings = true;
    return true;
}

static bool settle_settings(const struct recipe *recipe, struct error *error)
{
    VEC_EACH (param, &recipe->params)
        if (!setting_evaluate_bounds(recipe, param->keys, error) ||
            !setting_check_bounds(param->keys, param->value, error))
            return false;
    VEC_EACH (axis, &recipe->axes)
        if (!setting_evaluate_bounds(recipe, axis->keys, error) || !axis_settle(recipe, axis->keys, error))
            return false;
    return true;
}

static bool settle_jobs(struct recipe *recipe, struct error *error)
{
    const struct recipe_keys *keys = recipe->keys;
    struct value value;
    recipe->jobs = 1;
    if (!formula_eval(keys->jobs, recipe_scope(recipe), keys->arena, &value, error))
        return false;
    if (value.kind == VALUE_TEXT && text_equal(value.text, "auto")) {
        recipe->jobs = (uint32_t)parallel_cpu_count();
        return true;
    }
    recipe->jobs_counted = value.kind != VALUE_NULL;
    return formula_count(keys->jobs, recipe_scope(recipe), keys->arena, 1, MOST_JOBS_AT_ONCE, &recipe->jobs, error) ||
           formula_refuse(keys->jobs, "a count from 1, or auto", value, error);
}

static bool settle_options(struct recipe *recipe, struct error *error)
{
    const struct recipe_keys *keys = recipe->keys;
    struct scope *scope = recipe_scope(recipe);
    const char *executor = "local";
    uint32_t failure_exit = 1;
    recipe->keep = DEFAULT_KEPT;
    if (!settle_jobs(recipe, error) || !formula_text(keys->executor, scope, keys->arena, &executor, error) ||
        !formula_count(keys->keep, scope, keys->arena, 0, MOST_KEPT, &recipe->keep, error) ||
        !formula_count(keys->failure_exit, scope, keys->arena, 0, MOST_EXIT_STATUS, &failure_exit, error))
        return false;
    recipe->failure_exit = (int)failure_exit;
    recipe->executor = text_equal(executor, "slurm") ? EXECUTOR_SLURM : EXECUTOR_LOCAL;
    return recipe->executor == EXECUTOR_SLURM || text_equal(executor, "local") ||
           formula_refuse(keys->executor, "local or slurm", value_text(executor), error);
}

static bool settle_default_targets(struct recipe *recipe, struct error *error)
{
    const struct formula *formula = recipe->keys->default_targets;
    struct strings names = {0};
    VEC_EACH (target, &recipe->targets)
        target->is_default = !formula;
    if (!formula)
        return true;
    if (!formula_texts(formula, recipe_scope(recipe), recipe->keys->arena, &names, error))
        return false;
    if (!names.len)
        return FAIL_AT(error, formula->node->at, "'default' names no target");
    VEC_EACH (name, &names) {
        uint32_t target = recipe_find_target(recipe, *name);
        if (target == NO_ID)
            return names_refuse_kind(recipe->keys->names, NAME_TARGET, *name, formula->node->at, error);
        recipe->targets.items[target].is_default = true;
    }
    return true;
}

static bool settle_pairing(const struct recipe *recipe, struct target *target, struct scope *scope, struct error *error)
{
    const struct formula *formula = target->keys->of[KEY_PAIRED];
    const char *axis = NULL;
    if (!formula_text(formula, scope, recipe->keys->arena, &axis, error))
        return false;
    if (!axis)
        return true;
    target->paired = recipe_find_axis(recipe, axis);
    if (target->paired == NO_ID)
        return names_refuse_kind(recipe->keys->names, NAME_AXIS, axis, formula->node->at, error);
    return target->axes & axis_bit(target->paired) ||
           FAIL_AT(error, formula->node->at, "the target '%s' does not have the axis '%s'", target->name, axis);
}

/* After the targets that it needs. */
static bool settle_target(const struct recipe *recipe, struct target *target, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct formula *const *of = target->keys->of;
    struct plain_scope plain;
    struct scope *scope = &plain.scope;
    plain_scope_init(&plain, recipe, target->keys->names, arena);
    VEC_EACH (need, &target->needs) {
        const struct target *needed = &recipe->targets.items[need->target];
        need->gathers = !axes_cover(target->axes, needed->axes) || needed->repeat > 1;
    }
    target->observe = true;
    for (enum target_key key = KEY_RUN; key <= KEY_STDIN; key++)
        target->mentions_rep |= of[key] && of[key]->reach.flags & REACH_REP;
    return formula_bool(of[KEY_PARTIAL], scope, arena, &target->partial, error) &&
           formula_bool(of[KEY_EXCLUSIVE], scope, arena, &target->exclusive, error) &&
           formula_bool(of[KEY_STREAM], scope, arena, &target->stream, error) &&
           formula_bool(of[KEY_ALWAYS], scope, arena, &target->always, error) &&
           formula_bool(of[KEY_LOCAL], scope, arena, &target->local, error) &&
           formula_bool(of[KEY_OBSERVE], scope, arena, &target->observe, error) &&
           choosing_settle_repeat(recipe, target, scope, error) &&
           formula_count(of[KEY_CLIENTS], scope, arena, 1, RECIPE_MOST_JOBS, &target->clients, error) &&
           formula_count(of[KEY_WARMUP], scope, arena, 0, RECIPE_MOST_JOBS, &target->warmup, error) &&
           settle_pairing(recipe, target, scope, error);
}

static void take_digest(struct recipe *recipe)
{
    struct buf packed = {0};
    pack_hash(&packed, recipe->keys->text_digest);
    VEC_EACH (param, &recipe->params) {
        pack_number(&packed, param->keys->given);
        pack_value(&packed, param->keys->given ? param->value : value_null());
    }
    VEC_EACH (axis, &recipe->axes)
        pack_strings(&packed, &axis->keys->words);
    recipe->digest = hash_bytes(packed.data, packed.len);
    buf_release(&packed);
}

bool recipe_finish(struct recipe *recipe, const char *output, struct error *error)
{
    if (!params_check_required(recipe, error) || !settle_names(recipe, output, error) ||
        !settle_settings(recipe, error) || !link_recipe(recipe, error) || !settle_options(recipe, error) ||
        !settle_default_targets(recipe, error))
        return false;
    VEC_EACH (id, &recipe->target_order)
        if (!settle_target(recipe, &recipe->targets.items[*id], error))
            return false;
    take_digest(recipe);
    return choosing_settle(recipe, error);
}
