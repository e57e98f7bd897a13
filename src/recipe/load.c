#include "recipe/recipe.h"

#include "recipe/axes.h"
#include "recipe/include.h"
#include "recipe/keys.h"
#include "recipe/link.h"
#include "recipe/params.h"
#include "recipe/resolve.h"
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
