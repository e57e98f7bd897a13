#include "recipe/settings.h"

#include "base/number.h"
#include "base/text.h"

#include <ctype.h>

const char *setting_show(struct arena *arena, const struct node *node)
{
    if (!node || (node->value.kind == VALUE_LIST && !node->value.len))
        return NULL;
    if (node->value.kind != VALUE_LIST)
        return value_string(arena, node_to_value(arena, node));
    struct strings items = {0};
    for (size_t i = 0; i < node->value.len; i++)
        VEC_ADD(arena, &items, value_string(arena, node_to_value(arena, node->items[i])));
    return strings_join(arena, &items, ",");
}

static bool compile_flag(struct recipe *recipe, const struct node_entry *entry, struct setting *setting,
                         struct error *error)
{
    const struct node *node = node_get(entry->node, "flag");
    char *from_name = arena_strdup(recipe->keys->arena, entry->name);
    for (char *at = from_name + 1; *from_name && (at = strchr(at, '_'));)
        *at = '-';
    setting->flag = from_name;
    if (!node_get_text(entry->node, "flag", &setting->flag, error))
        return false;
    bool good = isalnum((unsigned char)setting->flag[0]);
    for (const char *at = setting->flag; good && *at; at++)
        good = isalnum((unsigned char)*at) || *at == '-' || *at == '_';
    if (node && !good)
        return FAIL_AT(error, node->at, "'flag' must be a word such as batch-sizes, without the leading dashes");
    VEC_EACH (other, &recipe->settings)
        if (text_equal(other->flag, setting->flag) && !text_equal(other->name, entry->name))
            return FAIL_AT(error, node ? node->at : entry->at, "'%s' and '%s' both have the option --%s", other->name,
                           entry->name, setting->flag);
    return true;
}

static bool list_choices(const struct recipe *recipe, const struct formula *choices, struct setting *setting,
                         struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct value list;
    if (!choices || !formula_is_literal(choices))
        return true;
    if (!formula_eval(choices, recipe_scope(recipe), arena, &list, error))
        return false;
    for (size_t i = 0; i < list.len; i++)
        VEC_ADD(arena, &setting->choices, value_string(arena, list.items[i]));
    return true;
}

struct setting_keys *setting_compile(struct recipe *recipe, const struct node_entry *entry, bool is_axis,
                                     struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node *node = entry->node;
    struct setting_keys *keys = ARENA_NEW(arena, struct setting_keys);
    struct setting setting = {.name = entry->name, .is_axis = is_axis, .takes_many = is_axis};
    keys->name = entry->name;
    keys->at = entry->at;
    if (!compile_flag(recipe, entry, &setting, error) || !node_get_text(node, "help", &setting.help, error) ||
        !formula_compile(arena, expr_compile, node_get(node, "min"), "min", &keys->min, error) ||
        !formula_compile(arena, expr_compile, node_get(node, "max"), "max", &keys->max, error) ||
        !formula_compile(arena, expr_compile_series, node_get(node, "choices"), "choices", &keys->choices, error) ||
        !list_choices(recipe, keys->choices, &setting, error))
        return NULL;
    VEC_ADD(arena, &recipe->settings, setting);
    return keys;
}

/* Returns NULL on failure. */
static struct setting_keys *find_keys(const struct recipe *recipe, const char *text, struct error *error)
{
    const struct name *name = names_find(recipe->keys->names, text);
    if (name && name->kind == NAME_PARAM)
        return recipe->params.items[name->index].keys;
    if (name && name->kind == NAME_AXIS)
        return recipe->axes.items[name->index].keys;
    struct strings valid = {0};
    VEC_EACH (setting, &recipe->settings)
        VEC_ADD(recipe->keys->arena, &valid, setting->name);
    if (name && name->kind < NAME_ROOT)
        error_set(error, "'%s' is %s, and only parameters and axes can be set", text, name_kind_text(name->kind));
    else
        error_set(error, "%s has no parameter or axis '%s'", recipe->shown_path, text);
    error_suggest(error, text, valid.items, valid.len);
    return NULL;
}

static bool give(struct recipe *recipe, const char *name, const struct strings *words, struct error *error)
{
    struct setting_keys *keys = find_keys(recipe, name, error);
    if (!keys)
        return false;
    keys->given = true;
    keys->words = (struct strings){0};
    VEC_EACH (word, words)
        VEC_ADD(recipe->keys->arena, &keys->words, arena_strdup(recipe->keys->arena, *word));
    return true;
}

bool recipe_set(struct recipe *recipe, const char *name, const char *text, struct error *error)
{
    return give(recipe, name, &(struct strings){.items = &text, .len = 1}, error);
}

void recipe_set_typed_in(struct recipe *recipe, const char *folder)
{
    recipe->keys->current_folder = folder;
}

bool recipe_set_option(struct recipe *recipe, const struct setting *setting, const struct strings *values,
                       struct error *error)
{
    if (!values->len && setting->is_switch)
        return recipe_set(recipe, setting->name, "true", error);
    if (!values->len)
        return FAIL(error, "--%s needs a value", setting->flag);
    if (values->len > 1 && !setting->takes_many)
        return FAIL(error, "--%s takes one value, not %zu", setting->flag, values->len);
    return give(recipe, setting->name, values, error);
}

/* Takes the text up to the next comma that has no backslash before it. Sets *text to NULL after the last item. */
static const char *take_item(const char **text, struct arena *arena)
{
    struct buf item = {0};
    const char *at = *text;
    for (; *at && *at != ','; at++) {
        at += at[0] == '\\' && at[1] == ',';
        buf_putc(&item, *at);
    }
    *text = *at ? at + 1 : NULL;
    return buf_finish(&item, arena);
}

bool setting_given_list(const struct setting_keys *keys, bool as_text, struct arena *arena, struct value *list,
                        struct error *error)
{
    struct values values = {0};
    VEC_EACH (word, &keys->words) {
        for (const char *rest = **word ? *word : NULL; rest;) {
            const char *item = take_item(&rest, arena);
            bool is_range = false;
            if (!*item)
                return FAIL(error, "%s: '%s' has an empty item", keys->name, *word);
            if (!as_text && !expr_parse_range(arena, item, &values, &is_range, error)) {
                error_prefix(error, "%s", keys->name);
                return false;
            }
            if (!is_range)
                VEC_ADD(arena, &values, as_text ? value_text(item) : number_type_scalar(item, strlen(item)));
        }
    }
    *list = value_list(values.items, values.len);
    return true;
}

static bool evaluate_limit(const struct recipe *recipe, const struct formula *formula, struct value *limit,
                           struct error *error)
{
    if (!formula_eval(formula, recipe_scope(recipe), recipe->keys->arena, limit, error))
        return false;
    return limit->kind == VALUE_NULL || value_is_number(*limit) || formula_refuse(formula, "a number", *limit, error);
}

bool setting_evaluate_bounds(const struct recipe *recipe, struct setting_keys *keys, struct error *error)
{
    return evaluate_limit(recipe, keys->min, &keys->least, error) &&
           evaluate_limit(recipe, keys->max, &keys->most, error) &&
           formula_eval(keys->choices, recipe_scope(recipe), recipe->keys->arena, &keys->allowed, error);
}

struct position setting_position(const struct setting_keys *keys)
{
    if (keys->given)
        return (struct position){0};
    return keys->value ? keys->value->node->at : keys->at;
}

static bool is_choice(struct value allowed, struct value value)
{
    for (size_t i = 0; i < allowed.len; i++) {
        struct value choice = allowed.items[i];
        /* The command line cannot quote, so a choice of '10' is met by 10. */
        if (value_equal(choice, value) || (choice.text && value.text && text_equal(choice.text, value.text)))
            return true;
    }
    return false;
}

static bool refuse_value(const struct setting_keys *keys, struct value value, const char *wanted, struct value bound,
                         struct error *error)
{
    struct arena arena = {0};
    const char *shown = value_string(&arena, value);
    if (bound.kind == VALUE_LIST) {
        struct strings valid = {0};
        for (size_t i = 0; i < bound.len; i++)
            VEC_ADD(&arena, &valid, value_string(&arena, bound.items[i]));
        error_at(error, setting_position(keys), "'%s' is not one of the choices of '%s'", shown, keys->name);
        error_hint(error, "valid: %s", strings_join(&arena, &valid, ", "));
    } else {
        error_at(error, setting_position(keys), "'%s' must be %s %s, not %s", keys->name, wanted,
                 value_string(&arena, bound), shown);
    }
    arena_release(&arena);
    return false;
}

bool setting_check_bounds(const struct setting_keys *keys, struct value value, struct error *error)
{
    bool has_least = keys->least.kind != VALUE_NULL, has_most = keys->most.kind != VALUE_NULL;
    bool has_choices = keys->allowed.kind == VALUE_LIST;
    if (value.kind == VALUE_NULL || !(has_least || has_most || has_choices))
        return true;
    bool is_listed = has_choices && is_choice(keys->allowed, value);
    if (value.kind == VALUE_LIST && !is_listed) {
        for (size_t i = 0; i < value.len; i++)
            if (!setting_check_bounds(keys, value.items[i], error))
                return false;
        return true;
    }
    if (has_choices && !is_listed)
        return refuse_value(keys, value, NULL, keys->allowed, error);
    if (has_least && (!value_is_number(value) || value_compare(value, keys->least) < 0))
        return refuse_value(keys, value, value_is_number(value) ? "at least" : "a number from", keys->least, error);
    if (has_most && (!value_is_number(value) || value_compare(value, keys->most) > 0))
        return refuse_value(keys, value, value_is_number(value) ? "at most" : "a number up to", keys->most, error);
    return true;
}
