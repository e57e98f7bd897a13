#include "base/map.h"
#include "base/text.h"
#include "recipe/keys.h"
#include "recipe/settings.h"

enum { MOST_CASE_FIELDS = 4 * 1000 * 1000, MOST_COMPARED_FIELDS = 200, SHORTEST_SLIP = 4 };

struct case_reader {
    struct recipe *recipe;
    struct arena *arena;
    struct axis *axis;
    const struct node *cases;
    struct error *error;
};

static const struct node *case_body(const struct node *cases, size_t index)
{
    return cases->value.kind == VALUE_MAP ? cases->entries[index].node : cases->items[index];
}

static bool read_case_name(const struct node *cases, size_t index, const char **name, struct error *error)
{
    const struct node *body = case_body(cases, index);
    if (cases->value.kind == VALUE_MAP) {
        *name = cases->entries[index].name;
        return body->value.kind == VALUE_NULL || node_expect(body, VALUE_MAP, "a case", error);
    }
    *name = NULL;
    if (!node_expect(body, VALUE_MAP, "a case", error) || !node_get_text(body, "name", name, error))
        return false;
    return *name || FAIL_AT(error, body->at, "a case in a list needs a 'name'");
}

static bool read_case_names(struct case_reader *reader)
{
    struct strings *names = &reader->axis->keys->cases;
    struct map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < reader->cases->value.len; i++) {
        const char *name;
        ok = read_case_name(reader->cases, i, &name, reader->error);
        if (ok && map_add(&seen, name, strlen(name)) != i)
            ok = FAIL_AT(reader->error, case_body(reader->cases, i)->at, "there are two cases called '%s'", name);
        if (ok)
            VEC_ADD(reader->arena, names, name);
    }
    map_release(&seen);
    return ok;
}

/* A new field has this formula in every case. */
static bool define_field(struct case_reader *reader, const struct node_entry *entry, struct formula *formula)
{
    struct recipe *recipe = reader->recipe;
    size_t count = reader->cases->value.len;
    if (count * (reader->axis->fields.len + 1) > MOST_CASE_FIELDS)
        return FAIL_AT(reader->error, entry->at, "the cases have more than 4 million fields in all");
    struct name name = {
        .text = entry->name, .kind = NAME_FIELD, .index = (uint32_t)recipe->axes.len - 1, .at = entry->at};
    name.formulas = (struct formulas){ARENA_ARRAY(reader->arena, struct formula *, count), count, count};
    for (size_t i = 0; i < count; i++)
        name.formulas.items[i] = formula;
    VEC_ADD(reader->arena, &reader->axis->fields, entry->name);
    return names_define(recipe->keys->names, reader->arena, name, reader->error);
}

static bool read_defaults(struct case_reader *reader, const struct node *defaults)
{
    if (defaults && !node_expect(defaults, VALUE_MAP, "'defaults'", reader->error))
        return false;
    for (size_t i = 0; defaults && i < defaults->value.len; i++) {
        const struct node_entry *entry = &defaults->entries[i];
        struct formula *formula;
        if (!formula_compile(reader->arena, expr_compile, entry->node, entry->name, &formula, reader->error) ||
            !define_field(reader, entry, formula))
            return false;
    }
    return true;
}

static bool read_fields(struct case_reader *reader, size_t index, struct formula *absent)
{
    const struct node *body = case_body(reader->cases, index);
    const struct names *names = reader->recipe->keys->names;
    for (size_t i = 0; i < body->value.len; i++) {
        const struct node_entry *entry = &body->entries[i];
        if (reader->cases->value.kind == VALUE_LIST && text_equal(entry->name, "name"))
            continue;
        const struct name *name = names_find(names, entry->name);
        bool is_new = !name || name->kind != NAME_FIELD || name->index != reader->recipe->axes.len - 1;
        if ((is_new && !define_field(reader, entry, absent)) ||
            !formula_compile(reader->arena, expr_compile, entry->node, entry->name,
                             &names_find(names, entry->name)->formulas.items[index], reader->error))
            return false;
    }
    return true;
}

static bool compile_cases(struct recipe *recipe, struct axis *axis, const struct node *node, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node *cases = node_get(node, "cases");
    struct case_reader reader = {.recipe = recipe, .arena = arena, .axis = axis, .cases = cases, .error = error};
    if (cases->value.kind < VALUE_LIST || !cases->value.len)
        return FAIL_AT(error, cases->at, "'cases' must be a mapping or a list with at least one case, written out");
    struct formula *absent;
    if (!formula_compile(arena, expr_compile, node_from_value(arena, value_null(), cases->at), "cases", &absent,
                         error) ||
        !read_case_names(&reader) || !read_defaults(&reader, node_get(node, "defaults")))
        return false;
    for (size_t i = 0; i < cases->value.len; i++)
        if (!read_fields(&reader, i, absent))
            return false;
    recipe->settings.items[recipe->settings.len - 1].choices = axis->keys->cases;
    return true;
}

static bool check_form(const struct node_entry *entry, struct error *error)
{
    const struct node *node = entry->node;
    if (node->value.kind == VALUE_NULL)
        return FAIL_AT(error, entry->at, "the axis '%s' has no values", entry->name);
    if (node->value.kind != VALUE_MAP)
        return true;
    if (!node_check_keys(node, recipe_axis_keys, "an axis", error)) {
        if (node_entry(node, "if") || node_entry(node, "for"))
            error_hint(error, "a mapping under an axis is its long form: put this one under 'values'");
        return false;
    }
    if (!node_get(node, "values") == !node_get(node, "cases"))
        return FAIL_AT(error, entry->at, "the axis '%s' needs either 'values' or 'cases'", entry->name);
    if (node_get(node, "defaults") && !node_get(node, "cases"))
        return FAIL_AT(error, node_entry(node, "defaults")->at, "'defaults' is for an axis that has 'cases'");
    return true;
}

bool axis_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node *node = entry->node;
    if (recipe->axes.len == RECIPE_MOST_AXES)
        return FAIL_AT(error, entry->at, "a recipe may have at most %d axes", RECIPE_MOST_AXES);
    struct name name = {.text = entry->name, .kind = NAME_AXIS, .index = (uint32_t)recipe->axes.len, .at = entry->at};
    if (!check_form(entry, error) || !names_define(recipe->keys->names, arena, name, error))
        return false;
    struct setting_keys *keys = setting_compile(recipe, entry, true, error);
    if (!keys)
        return false;
    VEC_ADD(arena, &recipe->axes, (struct axis){.name = entry->name, .at = entry->at, .keys = keys});
    if (node_get(node, "cases"))
        return compile_cases(recipe, &recipe->axes.items[name.index], node, error);
    const struct node *values = node->value.kind == VALUE_MAP ? node_get(node, "values") : node;
    recipe->settings.items[recipe->settings.len - 1].shown_default = setting_show(arena, values);
    return formula_compile(arena, expr_compile_series, values, entry->name, &keys->value, error);
}

static bool pick_cases(struct setting_keys *keys, struct arena *arena, struct error *error)
{
    for (size_t i = 0; i < keys->values.len; i++) {
        const char *name = keys->values.items[i].text;
        uint32_t found = keys->given ? 0 : (uint32_t)i;
        while (found < keys->cases.len && !text_equal(keys->cases.items[found], name))
            found++;
        if (found == keys->cases.len) {
            error_set(error, "the axis '%s' has no case '%s'", keys->name, name);
            error_suggest(error, name, keys->cases.items, keys->cases.len);
            return false;
        }
        VEC_ADD(arena, &keys->picked, found);
    }
    return true;
}

bool axis_settle(const struct recipe *recipe, struct setting_keys *keys, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    if (keys->given && !setting_given_list(keys, keys->cases.len > 0, arena, &keys->values, error))
        return false;
    if (keys->given && !keys->values.len)
        return FAIL(error, "the axis '%s' needs at least one value", keys->name);
    if (!keys->given && keys->cases.len)
        keys->values = value_from_strings(arena, &keys->cases);
    return !keys->cases.len || pick_cases(keys, arena, error);
}

bool recipe_axis_admits(const struct recipe *recipe, uint32_t axis, struct value value)
{
    const struct setting_keys *keys = recipe->axes.items[axis].keys;
    struct error ignored;
    if (keys->cases.len)
        return value.kind == VALUE_TEXT && strings_contain(&keys->cases, value.text);
    return setting_check_bounds(keys, value, &ignored);
}

void recipe_widen_axis(struct recipe *recipe, uint32_t axis, struct value values)
{
    struct setting_keys *keys = recipe->axes.items[axis].keys;
    struct error impossible;
    keys->given = true;
    keys->values = values;
    keys->picked = (struct ids){0};
    if (keys->cases.len)
        pick_cases(keys, recipe->keys->arena, &impossible);
    VEC_EACH (target, &recipe->targets)
        if (target->paired == axis)
            target->paired = NO_ID;
}

/* The only case that sets the field; NO_ID if there are more, or none. */
static uint32_t sole_case(const struct node *cases, const char *field)
{
    uint32_t found = NO_ID;
    for (uint32_t i = 0; i < cases->value.len; i++) {
        if (!node_entry(case_body(cases, i), field))
            continue;
        if (found != NO_ID)
            return NO_ID;
        found = i;
    }
    return found;
}

bool axis_check_fields(const struct recipe *recipe, const struct axis *axis, struct error *error)
{
    const struct node *node = node_get(node_get(recipe->keys->top, "axes"), axis->name),
                      *cases = node_get(node, "cases");
    for (size_t i = 0; axis->fields.len <= MOST_COMPARED_FIELDS && i < axis->fields.len; i++) {
        const char *field = axis->fields.items[i];
        if (names_find(recipe->keys->names, field)->is_used || strlen(field) < SHORTEST_SLIP ||
            node_entry(node_get(node, "defaults"), field) || sole_case(cases, field) == NO_ID)
            continue;
        const struct node *body = case_body(cases, sole_case(cases, field));
        VEC_EACH (other, &axis->fields) {
            if (node_entry(body, *other) || !names_find(recipe->keys->names, *other)->is_used ||
                !text_nearest(field, other, 1))
                continue;
            error_at(error, node_entry(body, field)->at, "only this case has the field '%s', and nothing uses it",
                     field);
            error_hint(error, "did you mean '%s'? If not, give '%s' a value in the axis's 'defaults'", *other, field);
            return false;
        }
    }
    return true;
}

axis_set axis_parents(const struct axis *axis)
{
    return axis->keys->value && !axis->keys->given ? axis->keys->value->reach.axes : 0;
}
