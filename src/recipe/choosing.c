#include "recipe/choosing.h"

#include "base/order.h"
#include "base/text.h"
#include "recipe/link.h"
#include "recipe/resolve.h"
#include "recipe/settings.h"
#include "table/stats.h"

enum { DEFAULT_BATCH = 4, MOST_BATCH = 1000, BISECTION_BUDGET = 1000, DEFAULT_MOST_REPETITIONS = 100 };

const char *const search_kind_names[] = {"", "min", "max", "last", "first", "step"};

const struct key_doc recipe_search_keys[] = {
    {"over", "the axes to search; all, unless given"},
    {"min", "the column to make least"},
    {"max", "the column to make greatest"},
    {"last", "bisect for the last value at which this condition holds"},
    {"first", "bisect for the first value at which this condition holds"},
    {"step", "bisect for the value at which this column changes its level"},
    {"budget", "the most cells to try in each group"},
    {"batch", "how many cells are chosen at a time"},
    {"seed", "another seed tries other cells"},
    {"start", "cells to try first"},
    {NULL, NULL},
};

const struct key_doc recipe_best_keys[] = {
    {"min", "the column whose least values win"},
    {"max", "the column whose greatest values win"},
    {"top", "how many cells of each group win"},
    {"by", "the axes that tell the groups apart"},
    {NULL, NULL},
};

const struct key_doc recipe_repeat_keys[] = {
    {"within", "how near to the median its 95% interval must lie, such as 1%"},
    {"min", "the fewest repetitions"},
    {"max", "the most repetitions"},
    {"of", "the value to measure; the first with `better`, or else seconds"},
    {NULL, NULL},
};

static const struct node *evaluate(const struct recipe *recipe, const struct node *node, struct scope *scope,
                                   struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct expr *expr = expr_compile(arena, node, error);
    struct value value;
    return expr && expr_eval(expr, scope, arena, &value, error) ? node_from_value(arena, value, node->at) : NULL;
}

/* Gives the templates their values, and keeps the place of each key. Conditions stay as they are. */
static const struct node *evaluate_keys(const struct recipe *recipe, const struct node *node, struct scope *scope,
                                        struct error *error)
{
    if (node->value.kind != VALUE_MAP || node_entry(node, "if") || node_entry(node, "for"))
        return evaluate(recipe, node, scope, error);
    struct node *copy = arena_copy(recipe->keys->arena, node, sizeof *node);
    struct node_entry *entries = arena_copy(recipe->keys->arena, node->entries, node->value.len * sizeof *entries);
    copy->entries = entries;
    for (size_t i = 0; i < node->value.len; i++) {
        if (!text_equal(entries[i].name, "last") && !text_equal(entries[i].name, "first"))
            entries[i].node = evaluate(recipe, entries[i].node, scope, error);
        if (entries[i].node)
            continue;
        const char *key = entries[i].name;
        if (!error->hint[0] && (text_equal(key, "min") || text_equal(key, "max") || text_equal(key, "step")))
            error_hint(error, "a column is named without '$', as in '%s: seconds'", key);
        return NULL;
    }
    return copy;
}

/* Sets *out to the evaluated mapping under this key, or to NULL if there is none. */
static bool read_mapping(const struct recipe *recipe, const struct node *parent, const char *key,
                         const struct key_doc *keys, struct scope *scope, const struct node **out, struct error *error)
{
    const struct node *node = node_get(parent, key);
    *out = node ? evaluate_keys(recipe, node, scope, error) : NULL;
    if (!*out)
        return !node;
    if ((*out)->value.kind == VALUE_NULL)
        *out = NULL;
    return !*out || node_check_keys(*out, keys, arena_printf(recipe->keys->arena, "'%s'", key), error);
}

static bool read_count(const struct node *map, const char *key, uint32_t least, uint32_t most, uint32_t *out,
                       struct error *error)
{
    int64_t count = *out;
    bool ok = node_get_int(map, key, least, most, &count, error);
    *out = (uint32_t)count;
    return ok;
}

static bool read_axes(const struct recipe *recipe, const struct node *list, axis_set *axes, struct error *error)
{
    for (size_t i = 0; i < node_item_count(list); i++) {
        const struct node *item = node_item(list, i);
        const char *name = value_string(recipe->keys->arena, node_to_value(recipe->keys->arena, item));
        uint32_t axis = recipe_find_axis(recipe, name);
        if (axis == NO_ID)
            return names_refuse_kind(recipe->keys->names, NAME_AXIS, name, item->at, error);
        *axes |= axis_bit(axis);
    }
    return true;
}

static bool check_unpaired(const struct recipe *recipe, const struct target *target, axis_set axes, const char *how,
                           struct error *error)
{
    return target->paired == NO_ID || !(axes & axis_bit(target->paired)) ||
           FAIL_AT(error, target->keys->of[KEY_PAIRED]->node->at, "'paired' cannot be over '%s', which %s",
                   recipe->axes.items[target->paired].name, how);
}

static bool read_within(const struct node *map, double *within, struct error *error)
{
    const struct node *node = node_get(map, "within");
    if (!node)
        return FAIL_AT(error, map->at, "'repeat' is a count, or a mapping with 'within', such as {within: 1%%}");
    struct value value = node->value;
    bool is_percent = value.kind == VALUE_TEXT && text_ends(value.text, "%");
    char *end = NULL;
    if (is_percent)
        *within = strtod(value.text, &end) / 100;
    else if (value.kind == VALUE_FLOAT)
        *within = value.number;
    return (*within > 0 && *within < 1 && (!end || text_equal(end + strspn(end, " "), "%"))) ||
           FAIL_AT(error, node->at, "'within' must be a percentage between 0%% and 100%%, such as 1%%");
}

static const struct node *default_measure(const struct recipe *recipe, const struct target *target, struct position at)
{
    const char *name = "seconds";
    for (size_t i = target->read->values.len; i--;)
        if (target->read->values.items[i].better != BETTER_UNSAID)
            name = target->read->values.items[i].name;
    return node_from_value(recipe->keys->arena, value_text(name), at);
}

bool choosing_settle_repeat(const struct recipe *recipe, struct target *target, struct scope *scope,
                            struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct formula *formula = target->keys->of[KEY_REPEAT];
    struct value value;
    if (!formula_eval(formula, scope, arena, &value, error))
        return false;
    if (value.kind != VALUE_MAP)
        return formula_count(formula, scope, arena, 1, RECIPE_MOST_JOBS, &target->repeat, error);
    struct repeat_keys *keys = ARENA_NEW(arena, struct repeat_keys);
    target->repeating = keys;
    keys->least = STATS_LEAST_FOR_INTERVAL;
    const struct node *node = evaluate_keys(recipe, node_get(target->keys->node, "repeat"), scope, error);
    if (!node || !node_check_keys(node, recipe_repeat_keys, "'repeat'", error) ||
        !read_within(node, &keys->within, error) || !read_count(node, "min", 1, RECIPE_MOST_JOBS, &keys->least, error))
        return false;
    uint32_t lowest = keys->least > STATS_LEAST_FOR_INTERVAL ? keys->least : STATS_LEAST_FOR_INTERVAL;
    target->repeat = lowest > DEFAULT_MOST_REPETITIONS ? lowest : DEFAULT_MOST_REPETITIONS;
    const struct node *of = node_get(node, "of") ? node_get(node, "of") : default_measure(recipe, target, node->at);
    if (!read_count(node, "max", lowest, RECIPE_MOST_JOBS, &target->repeat, error)) {
        if (lowest == STATS_LEAST_FOR_INTERVAL)
            error_hint(error, "a median has a 95%% interval only from %d repetitions on", STATS_LEAST_FOR_INTERVAL);
        return false;
    }
    return goal_compile(recipe, of, GOAL_OF_REPEAT, (uint32_t)(target - recipe->targets.items), 0, &keys->goal, error);
}

/* A rule of the top level prunes each target along those of its axes that the target has. */
static bool settle_prune(const struct recipe *recipe, struct target *target, struct error *error)
{
    VEC_EACH (rule, &target->read->failures) {
        if (!rule->prune)
            continue;
        const struct node *list = evaluate(recipe, rule->prune, recipe_scope(recipe), error);
        axis_set axes = 0;
        if (!list || !read_axes(recipe, list, &axes, error) ||
            !check_unpaired(recipe, target, axes, "a failure prunes", error))
            return false;
        if (!axes_cover(target->axes, axes) && node_entry(node_get(target->keys->node, "failures"), rule->name)) {
            error_at(error, list->at, "the target '%s' does not have the axis '%s'", target->name,
                     recipe->axes.items[axes_first(axes & ~target->axes)].name);
            error_hint(error,
                       "a rule at the top level prunes each target that has the axis, such as a service's clients");
            return false;
        }
        axis_set unused = axes;
        for (size_t i = 0; unused && i < recipe->targets.len; i++)
            unused &= ~recipe->targets.items[i].axes;
        if (unused)
            return FAIL_AT(error, list->at, "no target has the axis '%s'", recipe->axes.items[axes_first(unused)].name);
        if (axes & target->axes)
            VEC_ADD(recipe->keys->arena, &target->prunes, {rule->name, axes & target->axes});
    }
    return true;
}

/* Sets *kind to that of the one goal that the mapping has, from the kinds up to `last`. */
static bool read_kind(const struct node *map, enum search_kind last, enum search_kind *kind, struct error *error)
{
    for (enum search_kind other = SEARCH_MIN; other <= last; other++) {
        if (!node_get(map, search_kind_names[other]))
            continue;
        if (*kind != SEARCH_SAMPLE)
            return FAIL_AT(error, node_entry(map, search_kind_names[other])->at, "give either '%s' or '%s', not both",
                           search_kind_names[*kind], search_kind_names[other]);
        *kind = other;
    }
    return true;
}

static bool settle_best(const struct recipe *recipe, uint32_t id, const struct node *node, struct error *error)
{
    struct target *target = &recipe->targets.items[id];
    struct best_keys *best = ARENA_NEW(recipe->keys->arena, struct best_keys);
    enum search_kind kind = SEARCH_SAMPLE;
    best->top = 1;
    if (!read_kind(node, SEARCH_MAX, &kind, error) ||
        !read_count(node, "top", 1, RECIPE_MOST_JOBS, &best->top, error) ||
        !read_axes(recipe, node_get(node, "by"), &best->by, error))
        return false;
    if (kind == SEARCH_SAMPLE)
        return FAIL_AT(error, node->at, "'best' needs 'min' or 'max'");
    best->goal.is_max = kind == SEARCH_MAX;
    if (!goal_compile(recipe, node_get(node, search_kind_names[kind]), GOAL_OF_BEST, id, best->by, &best->goal, error))
        return false;
    target->best = best;
    if (!axes_cover(target->axes, best->by))
        return FAIL_AT(error, node_get(node, "by")->at, "the target '%s' does not have the axis '%s'", target->name,
                       recipe->axes.items[axes_first(best->by & ~target->axes)].name);
    axis_set among = best->goal.axes & ~best->by;
    if (!(among & target->axes))
        return FAIL_AT(error, node->at, "'best' has nothing to choose from: '%s' has no axis of the goal's but 'by'",
                       target->name);
    return check_unpaired(recipe, target, among, "'best' chooses among", error);
}

static bool check_start(const struct recipe *recipe, const struct search_keys *search, struct error *error)
{
    for (size_t i = 0; i < node_item_count(search->start); i++) {
        const struct node *cell = node_item(search->start, i);
        axis_set given = 0;
        if (!node_expect(cell, VALUE_MAP, "a cell of 'start'", error))
            return false;
        for (size_t k = 0; k < cell->value.len; k++) {
            const struct node *name = node_from_value(recipe->keys->arena, value_text(cell->entries[k].name), cell->at);
            if (!read_axes(recipe, name, &given, error))
                return false;
        }
        if (given != search->over)
            return FAIL_AT(error, cell->at,
                           "a cell of 'start' has a value for each searched axis and no other: see '%s'",
                           recipe->axes.items[axes_first(given ^ search->over)].name);
    }
    return true;
}

static bool check_bisection(const struct node *node, const struct search_keys *search, struct error *error)
{
    const char *key = search_kind_names[search->kind];
    if (search->over & (search->over - 1)) {
        error_at(error, node_entry(node, key)->at, "'%s' bisects one axis, and this search is over several", key);
        error_hint(error, "name that axis with 'over'");
        return false;
    }
    const char *unused = node_get(node, "batch") ? "batch" : "seed";
    return !node_get(node, unused) ||
           FAIL_AT(error, node_entry(node, unused)->at,
                   "'%s' cannot go with '%s': a bisection has one cell to try next", unused, key);
}

static bool read_search(const struct recipe *recipe, const struct node *node, struct search_keys *search,
                        struct error *error)
{
    *search = (struct search_keys){
        .at = node->at, .goal.at = node->at, .batch = DEFAULT_BATCH, .seed = 1, .start = node_get(node, "start")};
    for (size_t i = 0; !node_get(node, "over") && i < recipe->axes.len; i++)
        search->over |= axis_bit(i);
    if (!read_axes(recipe, node_get(node, "over"), &search->over, error) ||
        !read_kind(node, SEARCH_STEP, &search->kind, error) ||
        !read_count(node, "budget", 1, RECIPE_MOST_JOBS, &search->budget, error) ||
        !read_count(node, "batch", 1, MOST_BATCH, &search->batch, error) ||
        !read_count(node, "seed", 0, UINT32_MAX, &search->seed, error) || !check_start(recipe, search, error))
        return false;
    search->goal.is_max = search->kind == SEARCH_MAX;
    if (!search->over)
        return FAIL_AT(error, node->at, "'search' has no axis to search");
    if (!search_bisects(search))
        return search->budget || FAIL_AT(error, node->at, "'search' needs a 'budget': the most cells to try");
    search->budget = search->budget ? search->budget : BISECTION_BUDGET;
    return check_bisection(node, search, error);
}

static bool check_search(const struct recipe *recipe, const struct search_keys *search, struct error *error)
{
    axis_set parents = 0;
    for (size_t i = 0; i < recipe->axes.len; i++) {
        const struct axis *axis = &recipe->axes.items[i];
        parents |= axis_parents(axis);
        if (axis_parents(axis) & search->over && !(search->over & axis_bit(i)))
            return FAIL_AT(error, search->at, "the values of '%s' depend on a searched axis, so it must be in 'over'",
                           axis->name);
    }
    VEC_EACH (target, &recipe->targets)
        if (target->axes & search->over &&
            !(check_unpaired(recipe, target, search->over, "is searched", error) &&
              check_unpaired(recipe, target, parents, "another axis of this search depends on", error)))
            return false;
    VEC_EACH (id, &search->goal.targets)
        if (recipe->targets.items[*id].always)
            return FAIL_AT(error, search->goal.at, "the goal comes from '%s', which has 'always': no result would last",
                           recipe->targets.items[*id].name);
    return true;
}

/* `bests` has each target's evaluated `best`. */
static void mark_targets(struct recipe *recipe, const struct node *const *bests, axis_set over)
{
    VEC_EACH (id, &recipe->target_order) {
        struct target *target = &recipe->targets.items[*id];
        target->follows_best = target->is_optional = bests[*id] != NULL;
        target->is_late = target->is_optional && over;
        VEC_EACH (need, &target->needs) {
            const struct target *needed = &recipe->targets.items[need->target];
            target->follows_best |= needed->follows_best;
            target->is_optional |= needed->is_optional && axes_cover(target->axes, needed->axes);
            target->is_late |= needed->is_late || (needed->axes & over && !axes_cover(target->axes, needed->axes));
        }
    }
}

static void add_edges(struct arena *arena, struct order_node *node, const struct goal *goal)
{
    VEC_EACH (id, &goal->targets)
        VEC_ADD(arena, &node->edges, {*id, goal->at});
    VEC_EACH (id, &goal->others)
        VEC_ADD(arena, &node->edges, {*id, goal->at});
}

static bool order_after_goals(struct recipe *recipe, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct order_node *nodes = link_target_nodes(recipe);
    for (size_t i = 0; i < recipe->targets.len; i++) {
        const struct target *target = &recipe->targets.items[i];
        if (target->best)
            add_edges(arena, &nodes[i], &target->best->goal);
        if (recipe->search && target->is_late)
            add_edges(arena, &nodes[i], &recipe->search->goal);
    }
    struct cycle cycle;
    recipe->target_order.len = 0;
    return order_nodes(arena, nodes, recipe->targets.len, &recipe->target_order, &cycle) ||
           FAIL_AT(error, cycle.at, "the target '%s' is chosen by its own results: %s", cycle.first, cycle.path);
}

bool choosing_settle(struct recipe *recipe, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node **bests = ARENA_ARRAY(arena, const struct node *, recipe->targets.len), *node;
    struct search_keys *search = ARENA_NEW(arena, struct search_keys);
    if (!read_mapping(recipe, recipe->keys->top, "search", recipe_search_keys, recipe_scope(recipe), &node, error) ||
        (node && !read_search(recipe, node, search, error)))
        return false;
    recipe->search = node ? search : NULL;
    for (size_t i = 0; i < recipe->targets.len; i++) {
        struct target *target = &recipe->targets.items[i];
        struct plain_scope plain;
        plain_scope_init(&plain, recipe, target->keys->names, arena);
        if (!read_mapping(recipe, target->keys->node, "best", recipe_best_keys, &plain.scope, &bests[i], error) ||
            !settle_prune(recipe, target, error))
            return false;
        recipe->chooses |= node || bests[i] || target->repeating || target->prunes.len;
    }
    if (!recipe->chooses)
        return true;
    mark_targets(recipe, bests, search->over);
    for (uint32_t id = 0; id < recipe->targets.len; id++)
        if (bests[id] && !settle_best(recipe, id, bests[id], error))
            return false;
    const struct node *goal = node_get(node, search_kind_names[search->kind]);
    if (node && !(goal_compile(recipe, goal, GOAL_OF_SEARCH, NO_ID, search->over, &search->goal, error) &&
                  check_search(recipe, search, error)))
        return false;
    return order_after_goals(recipe, error);
}
