#include "recipe/link.h"

#include "base/text.h"
#include "recipe/check_names.h"
#include "recipe/resolve.h"
#include "recipe/serve.h"
#include "recipe/settings.h"

enum { MOST_COPIED_NAMES = 1000 * 1000, OF_A_JOB = REACH_CELL | REACH_JOB | REACH_TARGET };

static const struct reach anything = {~(axis_set)0, ~0U};

static bool check_each(struct recipe *recipe, const struct site *site, struct formula *const *formulas, size_t count,
                       struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!check_names(recipe, site, formulas[i], error))
            return false;
    return true;
}

static bool link_bounds(struct recipe *recipe, const struct setting_keys *keys, struct error *error)
{
    struct formula *bounds[] = {keys->min, keys->max, keys->choices};
    return check_each(recipe, &(struct site){.names = recipe->keys->names}, bounds, COUNT_OF(bounds), error);
}

static bool link_settings(struct recipe *recipe, struct error *error)
{
    VEC_EACH (param, &recipe->params)
        if (!link_bounds(recipe, param->keys, error))
            return false;
    for (size_t i = 0; i < recipe->axes.len; i++) {
        const struct setting_keys *keys = recipe->axes.items[i].keys;
        struct site site = {.names = recipe->keys->names, .allowed.axes = axis_bit(i) - 1, .in_axis = true};
        if (!link_bounds(recipe, keys, error) || !check_names(recipe, &site, keys->value, error))
            return false;
    }
    return true;
}

static bool link_resources(struct recipe *recipe, struct error *error)
{
    for (uint32_t i = 0; i < recipe->resources.len; i++) {
        const struct resource_keys *keys = recipe->resources.items[i].keys;
        struct formula *whole[] = {keys->count, keys->devices, keys->env};
        struct formula *each[] = {keys->lock, keys->prepare, keys->recover, keys->guard,
                                  keys->wait, keys->after,   keys->message};
        struct site site = {.names = recipe->keys->names, .resources = &(struct ids){.items = &i, .len = 1}};
        if (!check_each(recipe, &site, whole, COUNT_OF(whole), error))
            return false;
        site.allowed.flags = REACH_DEVICE;
        if (!check_each(recipe, &site, each, COUNT_OF(each), error))
            return false;
    }
    return true;
}

static bool link_top(struct recipe *recipe, struct error *error)
{
    const struct recipe_keys *keys = recipe->keys;
    struct site definition = {.names = keys->names, .role = ROLE_DEFINITION, .allowed = anything};
    struct site whole = {.names = keys->names}, cell = {.names = keys->names, .allowed.axes = anything.axes};
    VEC_EACH (name, keys->names)
        if (!check_each(recipe, name->kind == NAME_OUTPUT ? &whole : &definition, name->formulas.items,
                        name->formulas.len, error))
            return false;
    struct formula *options[] = {keys->jobs, keys->executor, keys->default_targets, keys->keep, keys->failure_exit};
    return check_each(recipe, &whole, options, COUNT_OF(options), error) &&
           check_each(recipe, &cell, keys->where.items, keys->where.len, error) &&
           check_names(recipe, &cell, keys->cell, error) && link_settings(recipe, error) &&
           link_resources(recipe, error);
}

static bool link_own_names(struct recipe *recipe, struct target *target, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node *lets = node_get(target->keys->node, "let");
    target->keys->names = recipe->keys->names;
    /* A value called `port` hides the built-in name only from the targets that extract it. */
    bool has_port = names_find(recipe->keys->names, "port")->kind == NAME_VALUE && !rules_give(target->read, "port");
    if (!lets && !has_port)
        return true;
    struct names *names = names_copy(arena, recipe->keys->names);
    target->keys->names = names;
    if (has_port)
        *names_find(names, "port") = (struct name){.text = "port", .kind = NAME_PORT};
    if (!names_define_lets(names, arena, lets, true, error) || !names_order(names, arena, error))
        return false;
    VEC_EACH (id, &names->order) {
        names_measure(names, &names->items[*id]);
        if (recipe->keys->has_settings)
            resolve_constant(recipe, names, &names->items[*id]);
    }
    struct site site = {.names = names, .target = target, .role = ROLE_DEFINITION, .allowed = anything};
    for (size_t i = 0; lets && i < lets->value.len; i++) {
        const struct name *name = names_find(names, lets->entries[i].name);
        if (rules_give(target->read, name->text))
            return FAIL_AT(error, name->at, "'%s' is also what the target '%s' reads from its result", name->text,
                           target->name);
        if (!check_names(recipe, &site, name->formulas.items[0], error))
            return false;
    }
    return true;
}

static bool is_settled(const struct recipe *recipe, const struct formula *formula)
{
    return !formula || formula_is_literal(formula) || (recipe->keys->has_settings && !reach_varies(formula->reach));
}

static bool add_use(const struct recipe *recipe, const struct formula *formula, const char *text, struct value amount,
                    struct arena *arena, struct ids *resources, struct ids *amounts, struct error *error)
{
    const struct name *name = names_find(recipe->keys->names, text);
    if (!name || name->kind != NAME_RESOURCE)
        return names_refuse_kind(recipe->keys->names, NAME_RESOURCE, text, formula->node->at, error);
    if (amount.kind != VALUE_NULL && (amount.kind != VALUE_INT || amount.integer < 0 || amount.integer >= NO_ID))
        return formula_refuse(formula, "a list of resources, or a whole amount for each", amount, error);
    VEC_EACH (known, resources)
        if (*known == name->index)
            return FAIL_AT(error, formula->node->at, "'uses' names '%s' twice; write {%s: 2} for two", text, text);
    if (value_is_true(amount)) {
        VEC_ADD(arena, resources, name->index);
        VEC_ADD(arena, amounts, (uint32_t)amount.integer);
    }
    return true;
}

bool link_read_uses(const struct recipe *recipe, const struct formula *formula, struct value value, struct arena *arena,
                    struct ids *resources, struct ids *amounts, struct error *error)
{
    if (value.kind == VALUE_TEXT)
        return add_use(recipe, formula, value.text, value_int(1), arena, resources, amounts, error);
    if (value.kind != VALUE_NULL && value.kind < VALUE_LIST)
        return formula_refuse(formula, "the name of a resource", value, error);
    for (size_t i = 0; i < value.len; i++) {
        if (value.kind == VALUE_LIST
                ? !link_read_uses(recipe, formula, value.items[i], arena, resources, amounts, error)
                : !add_use(recipe, formula, value.fields[i].name, value.fields[i].value, arena, resources, amounts,
                           error))
            return false;
    }
    return true;
}

/* Sets *resources to those that the target's jobs may hold, or to NULL if only a job can tell. */
static bool find_resources(struct recipe *recipe, const struct target *target, struct scope *scope,
                           const struct ids **resources, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct formula *uses = target->keys->of[KEY_USES];
    struct ids *found = ARENA_NEW(arena, struct ids), amounts = {0};
    struct value value;
    *resources = found;
    if (!uses)
        return true;
    if (formula_is_literal(uses))
        return formula_eval(uses, scope, arena, &value, error) &&
               link_read_uses(recipe, uses, value, arena, found, &amounts, error);
    const struct node *node = uses->node;
    if (node->value.kind != VALUE_MAP || node_entry(node, "if") || node_entry(node, "for"))
        *resources = NULL;
    for (size_t i = 0; *resources && i < node->value.len; i++)
        if (!add_use(recipe, uses, node->entries[i].name, value_int(1), arena, found, &amounts, error))
            return false;
    return true;
}

static struct site site_of_key(struct target *target, enum target_key key)
{
    struct site site = {.names = target->keys->names, .target = target};
    if (key == KEY_CELL || key >= KEY_USES)
        site.allowed.axes = target->axes;
    if (key >= KEY_USES)
        site.allowed.flags = key == KEY_USES ? REACH_CELL | REACH_JOB : OF_A_JOB;
    if (key >= KEY_RUN && key <= KEY_FILES && key != KEY_CWD)
        site.allowed.flags |= REACH_DEVICE;
    if (key == KEY_DEFAULT_ENV || key == KEY_ENV)
        site.role = ROLE_ENVIRONMENT;
    else if (key >= KEY_RUN && key <= KEY_DEPFILE)
        site.role = ROLE_COMMAND;
    else if (key == KEY_OUTPUTS)
        site.role = ROLE_OUTPUTS;
    return site;
}

static const struct name_uses *uses_of_let(const void *names, const char *text)
{
    const struct name *name = names_find(names, text);
    return name && name->kind == NAME_LET ? &name->formulas.items[0]->uses : NULL;
}

static bool link_keys(struct recipe *recipe, struct target *target, struct scope *scope, struct error *error)
{
    struct target_keys *keys = target->keys;
    const struct ids *resources;
    if (!find_resources(recipe, target, scope, &resources, error))
        return false;
    for (enum target_key key = 0; key < TARGET_KEY_COUNT; key++) {
        struct site site = site_of_key(target, key);
        site.resources = resources;
        if (!check_names(recipe, &site, keys->of[key], error))
            return false;
    }
    struct site site = site_of_key(target, KEY_CELL);
    if (!check_each(recipe, &site, keys->where.items, keys->where.len, error))
        return false;
    site = site_of_key(target, KEY_INPUTS);
    VEC_EACH (stamp, &keys->stamps)
        if (!check_names(recipe, &site, stamp->command, error))
            return false;
    site.role = ROLE_READING;
    return check_name_uses(recipe, &site, &target->read->names, "the keys that read a result", error) &&
           rules_check_cycles(target->read, uses_of_let, keys->names, error);
}

/* The place of the item that spells the text, if the formula has one. */
static struct position position_of(const struct formula *formula, const char *text)
{
    for (size_t i = 0; i < node_item_count(formula->node); i++) {
        const struct node *item = node_item(formula->node, i);
        if (item->value.kind == VALUE_TEXT && text_equal(item->value.text, text))
            return item->at;
    }
    return formula->node->at;
}

static bool link_named_needs(struct recipe *recipe, struct target *target, enum target_key key, struct scope *scope,
                             struct error *error)
{
    const struct formula *formula = target->keys->of[key];
    struct strings names = {0};
    if (!is_settled(recipe, formula))
        return true;
    if (!formula_texts(formula, scope, recipe->keys->arena, &names, error))
        return false;
    if (key == KEY_SAME_AS && names.len > 1)
        return FAIL_AT(error, formula->node->at, "'same_as' must name one target");
    VEC_EACH (name, &names) {
        uint32_t needed = recipe_find_target(recipe, *name);
        if (needed == NO_ID)
            return names_refuse_kind(recipe->keys->names, NAME_TARGET, *name, position_of(formula, *name), error);
        struct need *need = target_need(recipe, target, needed, position_of(formula, *name));
        *(key == KEY_SAME_AS ? &need->in_read_key : &need->in_run_key) = true;
        if (key == KEY_SAME_AS)
            target->same_as = needed;
    }
    return true;
}

static bool check_same_as(const struct recipe *recipe, const struct target *target, struct error *error)
{
    if (target->same_as == NO_ID)
        return true;
    const struct target *other = &recipe->targets.items[target->same_as];
    struct position at = target->keys->of[KEY_SAME_AS]->node->at;
    if (!target->keys->of[KEY_OUTPUTS] || !other->keys->of[KEY_OUTPUTS])
        return FAIL_AT(error, at, "'same_as' compares 'outputs', and the target '%s' has none",
                       target->keys->of[KEY_OUTPUTS] ? other->name : target->name);
    if (!axes_cover(target->axes, other->axes))
        return FAIL_AT(error, at,
                       "'same_as' needs one job to compare with, but '%s' has the axis '%s' and '%s' does not",
                       other->name, recipe->axes.items[axes_first(other->axes & ~target->axes)].name, target->name);
    return true;
}

static bool check_parent_axes(const struct recipe *recipe, const struct target *target, struct error *error)
{
    for (axis_set rest = target->axes; rest; rest &= rest - 1) {
        const struct axis *axis = &recipe->axes.items[axes_first(rest)];
        axis_set missing = axis_parents(axis) & ~target->axes;
        if (!missing)
            continue;
        const char *parent = recipe->axes.items[axes_first(missing)].name;
        error_at(error, node_get(target->keys->node, "axes")->at, "the values of '%s' depend on the axis '%s'",
                 axis->name, parent);
        error_hint(error, "add '%s' to the axes of the target '%s'", parent, target->name);
        return false;
    }
    return true;
}

static bool link_target(struct recipe *recipe, struct target *target, struct error *error)
{
    target->needs.len = 0;
    target->keys->uses = (struct target_uses){0};
    if (!check_parent_axes(recipe, target, error) || !link_own_names(recipe, target, error))
        return false;
    struct plain_scope plain;
    plain_scope_init(&plain, recipe, target->keys->names, recipe->keys->arena);
    return link_keys(recipe, target, &plain.scope, error) &&
           link_named_needs(recipe, target, KEY_NEEDS, &plain.scope, error) &&
           link_named_needs(recipe, target, KEY_SAME_AS, &plain.scope, error) && check_same_as(recipe, target, error);
}

static bool check_size(const struct recipe *recipe, struct error *error)
{
    size_t copied = 0;
    VEC_EACH (target, &recipe->targets) {
        copied += node_get(target->keys->node, "let") ? recipe->keys->names->len : 0;
        if (copied > MOST_COPIED_NAMES)
            return FAIL_AT(error, target->at, "the targets that have their own 'let' see over a million names in all");
    }
    return true;
}

static int compare_needs(const void *a, const void *b, void *context)
{
    const struct target *targets = context;
    return strcmp(targets[((const struct need *)a)->target].name, targets[((const struct need *)b)->target].name);
}

struct order_node *link_target_nodes(const struct recipe *recipe)
{
    struct arena *arena = recipe->keys->arena;
    struct order_node *nodes = ARENA_ARRAY(arena, struct order_node, recipe->targets.len);
    for (size_t i = 0; i < recipe->targets.len; i++) {
        nodes[i].name = recipe->targets.items[i].name;
        VEC_EACH (need, &recipe->targets.items[i].needs)
            VEC_ADD(arena, &nodes[i].edges, {need->target, need->at});
    }
    return nodes;
}

void link_mark_needs(const struct recipe *recipe, bool *marked)
{
    for (size_t i = recipe->target_order.len; i--;) {
        uint32_t target = recipe->target_order.items[i];
        VEC_EACH (need, &recipe->targets.items[target].needs)
            marked[need->target] |= marked[target];
    }
}

/* Each target's needs are sorted by name, so that keys made from them do not depend on the order in which a recipe
 * happens to name them. */
static bool order_targets(struct recipe *recipe, struct error *error)
{
    VEC_EACH (target, &recipe->targets)
        if (target->needs.len > 1)
            qsort_r(target->needs.items, target->needs.len, sizeof(struct need), compare_needs, recipe->targets.items);
    struct cycle cycle;
    recipe->target_order.len = 0;
    return order_nodes(recipe->keys->arena, link_target_nodes(recipe), recipe->targets.len, &recipe->target_order,
                       &cycle) ||
           FAIL_AT(error, cycle.at, "the target '%s' needs itself: %s", cycle.first, cycle.path);
}

bool link_recipe(struct recipe *recipe, struct error *error)
{
    if (!check_size(recipe, error) || !link_top(recipe, error))
        return false;
    VEC_EACH (target, &recipe->targets)
        if (!link_target(recipe, target, error))
            return false;
    VEC_EACH (axis, &recipe->axes)
        if (!axis_check_fields(recipe, axis, error))
            return false;
    return order_targets(recipe, error) && serve_check_ports(recipe, error);
}
