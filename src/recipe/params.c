#include "base/number.h"
#include "base/text.h"
#include "recipe/include.h"
#include "recipe/keys.h"
#include "recipe/settings.h"

static bool compile_type(const struct node *node, struct setting_keys *keys, struct error *error)
{
    static const char *const types[] = {"path", "boolean", "integer", "number", "text", "list"};
    static const enum value_kind kinds[] = {VALUE_NULL, VALUE_BOOL, VALUE_INT, VALUE_FLOAT, VALUE_TEXT, VALUE_LIST};
    const char *type = NULL;
    if (!node_get_text(node, "type", &type, error))
        return false;
    if (!type)
        return true;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_equal(type, types[i])) {
            keys->type = kinds[i];
            keys->is_path = i == 0;
            return true;
        }
    }
    error_at(error, node_get(node, "type")->at, "a parameter cannot have the type '%s'", type);
    error_suggest(error, type, types, COUNT_OF(types));
    return false;
}

/* The kind of value that the parameter takes, or null for any scalar. A computed default says so if it can be computed
 * yet. */
static enum value_kind kind_taken(const struct recipe *recipe, const struct setting_keys *keys)
{
    if (keys->type != VALUE_NULL || !keys->value)
        return keys->type;
    struct arena scratch = {0};
    struct value value;
    struct error ignored;
    bool computed = formula_eval(keys->value, recipe_scope(recipe), &scratch, &value, &ignored);
    arena_release(&scratch);
    if (computed)
        return value.kind;
    const struct value *written = &keys->value->node->value;
    bool is_template = written->kind == VALUE_TEXT && (written->text[0] != '$' || strchr(written->text, '/'));
    return written->kind == VALUE_LIST || is_template ? written->kind : VALUE_NULL;
}

bool param_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node *node = entry->node;
    bool is_long = node->value.kind == VALUE_MAP;
    const struct node *fallback = node_get(node, "default");
    if (!is_long && node->value.kind != VALUE_NULL)
        fallback = node;
    struct param param = {.name = entry->name, .keyed = true};
    if (is_long && !node_check_keys(node, recipe_param_keys, "a parameter", error))
        return false;
    struct setting_keys *keys = param.keys = setting_compile(recipe, entry, false, error);
    if (!keys || !node_get_bool(node, "keyed", &param.keyed, error) ||
        !node_get_bool(node, "required", &keys->required, error) || !compile_type(node, keys, error) ||
        !formula_compile(arena, expr_compile, fallback, entry->name, &keys->value, error))
        return false;
    if (keys->required && fallback)
        return FAIL_AT(error, fallback->at, "'%s' is required, so it cannot have a default", entry->name);

    struct setting *setting = &recipe->settings.items[recipe->settings.len - 1];
    enum value_kind kind = kind_taken(recipe, keys);
    setting->required = keys->required;
    setting->is_switch = kind == VALUE_BOOL;
    setting->takes_many = kind == VALUE_LIST;
    setting->shown_default = setting_show(arena, fallback);

    struct name name = {
        .text = entry->name, .kind = NAME_PARAM, .index = (uint32_t)recipe->params.len, .at = entry->at};
    name.unkeyed = !param.keyed;
    if (keys->value)
        VEC_ADD(arena, &name.formulas, keys->value);
    VEC_ADD(arena, &recipe->params, param);
    return names_define(recipe->keys->names, arena, name, error);
}

static bool make_absolute(const struct setting_keys *keys, const char *folder, struct arena *arena, struct value *value,
                          struct error *error)
{
    if (value->kind == VALUE_LIST) {
        struct value *items = arena_copy(arena, value->items, value->len * sizeof *items);
        value->items = items;
        for (size_t i = 0; i < value->len; i++)
            if (!make_absolute(keys, folder, arena, &items[i], error))
                return false;
    } else if (value->kind != VALUE_NULL) {
        const char *path = value_string(arena, *value);
        if (value->kind == VALUE_MAP || !*path)
            return FAIL_AT(error, setting_position(keys), "'%s' must be a path, not %s", keys->name,
                           *path ? "a mapping" : "empty");
        *value = value_text(include_absolute_path(arena, folder, path));
    }
    return true;
}

static bool check_kind(const struct setting_keys *keys, enum value_kind kind, struct value value, const char *shown,
                       struct error *error)
{
    if (kind == VALUE_NULL || value.kind == kind || (kind == VALUE_FLOAT && value.kind == VALUE_INT))
        return true;
    return FAIL_AT(error, setting_position(keys), "'%s' must be %s, not '%s'", keys->name,
                   kind == VALUE_BOOL ? "true or false" : value_kind_name(kind), shown);
}

bool param_admit_default(const struct recipe *recipe, uint32_t param, struct arena *arena, struct value *value,
                         struct error *error)
{
    const struct setting_keys *keys = recipe->params.items[param].keys;
    if (keys->is_path)
        return make_absolute(keys, recipe->root, arena, value, error);
    if (keys->type != VALUE_NULL && value->kind != VALUE_NULL) {
        const char *shown = value_string(arena, *value);
        bool is_scalar = value->kind < VALUE_LIST;
        if (is_scalar && keys->type == VALUE_LIST)
            *value = value_list(arena_copy(arena, value, sizeof *value), 1);
        else if (is_scalar)
            *value = keys->type == VALUE_TEXT ? value_text(shown) : number_type_scalar(shown, strlen(shown));
        if (!check_kind(keys, keys->type, *value, shown, error))
            return false;
    }
    return setting_check_bounds(keys, *value, error);
}

static bool read_given(const struct recipe *recipe, const struct setting_keys *keys, struct value *value,
                       struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    enum value_kind kind = kind_taken(recipe, keys);
    const char *word = keys->words.items[0];
    if (kind == VALUE_MAP)
        return FAIL(error, "'%s' is a mapping, which the command line cannot set", keys->name);
    if (kind == VALUE_LIST) {
        if (!setting_given_list(keys, keys->is_path, arena, value, error))
            return false;
    } else if (kind == VALUE_TEXT || keys->is_path) {
        *value = value_text(word);
    } else {
        *value = number_type_scalar(word, strlen(word));
        if (!check_kind(keys, kind, *value, word, error))
            return false;
    }
    return !keys->is_path || make_absolute(keys, recipe->keys->current_folder, arena, value, error);
}

bool param_settle(struct recipe *recipe, struct name *name, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct param *param = &recipe->params.items[name->index];
    name->fixed |= param->keys->given;
    names_measure(recipe->keys->names, name);
    if (!name->fixed)
        return true;
    if (param->keys->given ? !read_given(recipe, param->keys, &name->value, error)
                           : !formula_eval(param->keys->value, recipe_scope(recipe), arena, &name->value, error) ||
                                 !param_admit_default(recipe, name->index, arena, &name->value, error))
        return false;
    name->known = param->is_constant = true;
    param->value = name->value;
    return true;
}

bool params_check_required(const struct recipe *recipe, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct strings names = {0}, remedy = {0};
    struct position at = {0};
    VEC_EACH (param, &recipe->params) {
        if (!param->keys->required || param->keys->given)
            continue;
        at = names.len ? at : param->keys->at;
        VEC_ADD(arena, &names, param->name);
        VEC_ADD(arena, &remedy, arena_printf(arena, "%s=%s", param->name, param->keys->is_path ? "PATH" : "VALUE"));
    }
    if (!names.len)
        return true;
    error_at(error, at, names.len == 1 ? "the parameter '%s' is required" : "the parameters '%s' are required",
             strings_join(arena, &names, "', '"));
    error_hint(error, "add %s to the command line", strings_join(arena, &remedy, " "));
    return false;
}
