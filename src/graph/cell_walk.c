/* Finds the cells by one walk of nested loops over the axes, for all targets at once. At each axis the targets that
 * lack it go on first, and then those that have it, once for each value: that is cell order.
 *
 * A recipe that might be too large is walked twice, first only to count. */
#include "graph/cell_walk.h"

#include "graph/cell_names.h"
#include "recipe/choosing.h"
#include "recipe/settings.h"

/* Combinations that the count may try: a second or two. */
enum { MOST_TRIES = 20 * 1000 * 1000 };

struct condition {
    const struct formula *formula;
    struct cell_scope *scope;
    size_t level;   /* how many axes are chosen when it can be decided */
    uint64_t asked; /* the visit for which `holds` is true */
    bool holds;
};

struct walker {
    /* Its own conditions, the top level's, and those of each target whose absence from a cell would drop it. */
    struct ids conditions;
    size_t plain_from; /* the level from which its cells are a plain product */
    struct cell_scope *scope;
    const struct formula *template;
};

static size_t level_after(axis_set axes)
{
    return axes ? (size_t)(64 - __builtin_clzll(axes)) : 0;
}

static void adopt_condition(struct cell_walk *walk, struct walker *walker, uint32_t condition, uint32_t *adopter)
{
    uint32_t stamp = (uint32_t)(walker - walk->walkers) + 1;
    if (adopter[condition] == stamp)
        return;
    adopter[condition] = stamp;
    VEC_ADD(&walk->lasting, &walker->conditions, condition);
    if (walk->conditions.items[condition].level > walker->plain_from)
        walker->plain_from = walk->conditions.items[condition].level;
}

static void add_conditions(struct cell_walk *walk, const struct formulas *where, struct cell_scope *scope)
{
    VEC_EACH (formula, where)
        VEC_ADD(&walk->lasting, &walk->conditions,
                (struct condition){.formula = *formula, .scope = scope, .level = level_after((*formula)->reach.axes)});
}

static void prepare_walker(struct cell_walk *walk, uint32_t id, uint32_t *adopter)
{
    const struct recipe *recipe = walk->recipe;
    const struct target *target = &recipe->targets.items[id];
    struct walker *walker = &walk->walkers[id];
    walker->template = cell_name_template(recipe, target);
    walker->scope = target->keys->names == recipe->keys->names
                        ? walk->top_scope
                        : cell_scope_new(&walk->lasting, recipe, target->keys->names, &walk->choice);
    for (axis_set rest = target->axes; rest; rest &= rest - 1)
        if (axis_parents(&recipe->axes.items[axes_first(rest)]))
            walker->plain_from = axes_first(rest) + 1;
    for (uint32_t i = 0; i < recipe->keys->where.len; i++)
        if (axes_cover(target->axes, recipe->keys->where.items[i]->reach.axes))
            adopt_condition(walk, walker, i, adopter);
    VEC_EACH (need, &target->needs)
        if (axes_cover(target->axes, recipe->targets.items[need->target].axes))
            VEC_EACH (condition, &walk->walkers[need->target].conditions)
                adopt_condition(walk, walker, *condition, adopter);
    uint32_t own = (uint32_t)walk->conditions.len;
    for (add_conditions(walk, &target->keys->where, walker->scope); own < walk->conditions.len; own++)
        adopt_condition(walk, walker, own, adopter);
}

static void prepare_walkers(struct cell_walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    size_t targets = recipe->targets.len, conditions = recipe->keys->where.len;
    VEC_EACH (target, &recipe->targets)
        conditions += target->keys->where.len;
    uint32_t *adopter = ARENA_ARRAY(&walk->lasting, uint32_t, conditions);
    walk->top_scope = cell_scope_new(&walk->lasting, recipe, recipe->keys->names, &walk->choice);
    walk->walkers = ARENA_ARRAY(&walk->lasting, struct walker, targets);
    walk->lists = ARENA_ARRAY(&walk->lasting, uint32_t, 2 * (recipe->axes.len + 1) * targets);
    walk->cell_of = ARENA_ARRAY(&walk->lasting, uint32_t, targets);
    add_conditions(walk, &recipe->keys->where, walk->top_scope);
    VEC_EACH (id, &recipe->target_order)
        prepare_walker(walk, *id, adopter);
}

static bool refuse_size(const struct cell_walk *walk, const struct target *target)
{
    error_at(walk->error, target->at, "with the target '%s', the recipe has more than 5 million jobs", target->name);
    error_hint(walk->error, "give its axes fewer values, or thin them with 'where'");
    return false;
}

/* The axes that depend on no other get their values once, for all graphs of the recipe. */
static bool evaluate_free_axes(struct cell_walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    struct arena *arena = recipe->keys->arena;
    struct cell_scope *scope = cell_scope_new(arena, recipe, recipe->keys->names, &walk->choice);
    size_t total = 0;
    for (size_t i = 0; i < recipe->axes.len; i++) {
        const struct axis *axis = &recipe->axes.items[i];
        struct value list = axis->keys->values;
        if (axis_parents(axis))
            continue;
        if (list.kind == VALUE_NULL && !cell_scope_eval(scope, axis->keys->value, arena, &list, walk->error))
            return false;
        axis->keys->values = list;
        total += list.len;
        if (total > VALUE_MOST_ITEMS)
            return FAIL_AT(walk->error, axis->at, "the axes have more than 10 million values in all");
        /* Nothing adds to such an axis, so it can share the list. */
        union {
            const struct value *shared;
            struct value *items;
        } view = {.shared = list.items};
        walk->graph->axis_values[i] = (struct values){.items = view.items, .len = list.len, .cap = list.len};
    }
    return true;
}

static bool check_free_axes(const struct cell_walk *walk)
{
    for (size_t i = 0; i < walk->recipe->axes.len; i++) {
        const struct values *values = &walk->graph->axis_values[i];
        if (!axis_check_values(&walk->recipe->axes.items[i], value_list(values->items, values->len), walk->error))
            return false;
    }
    return true;
}

/* The jobs that a target has below a level, if no `where` drops one. Dependent axes are left out. */
static double product_from(const struct cell_walk *walk, const struct target *target, size_t level)
{
    double product = target->repeat;
    for (size_t i = level; i < walk->recipe->axes.len; i++)
        if (target->axes & axis_bit(i) && !axis_parents(&walk->recipe->axes.items[i]))
            product *= (double)walk->graph->axis_values[i].len;
    return product;
}

static bool decide(struct cell_walk *walk, struct condition *condition)
{
    struct arena_mark mark = arena_mark(&walk->scratch);
    struct value value;
    if (!cell_scope_eval(condition->scope, condition->formula, &walk->scratch, &value, walk->error))
        return false;
    condition->holds = value_is_true(value);
    condition->asked = walk->visits;
    arena_rewind(&walk->scratch, mark);
    return true;
}

bool cell_walk_allows(struct cell_walk *walk, uint32_t target, size_t level, bool *allows)
{
    *allows = false;
    VEC_EACH (number, &walk->walkers[target].conditions) {
        struct condition *condition = &walk->conditions.items[*number];
        if (condition->level != level || !axes_cover(walk->choice.axes, condition->formula->reach.axes))
            continue;
        if (condition->asked != walk->visits && !decide(walk, condition))
            return false;
        if (!condition->holds)
            return true;
    }
    return *allows = true;
}

bool cell_walk_is_thinned(const struct cell_walk *walk, uint32_t target, axis_set axes)
{
    VEC_EACH (number, &walk->walkers[target].conditions)
        if (walk->conditions.items[*number].formula->reach.axes & axes)
            return true;
    return false;
}

static bool goes_on(struct cell_walk *walk, uint32_t id, size_t level, bool *goes)
{
    const struct walker *walker = &walk->walkers[id];
    if (!cell_walk_allows(walk, id, level, goes))
        return false;
    if (!*goes)
        return true;
    *goes = !walk->counting || level < walker->plain_from;
    if (!*goes)
        walk->counted += product_from(walk, &walk->recipe->targets.items[id], level);
    return walk->counted <= RECIPE_MOST_JOBS || refuse_size(walk, &walk->recipe->targets.items[id]);
}

/* Sets the cell of the nth target at a leaf, whose cells so far start at `first`. */
static bool name_cell(struct cell_walk *walk, const struct ids *targets, size_t nth, size_t first)
{
    struct graph *graph = walk->graph;
    const struct walker *walker = &walk->walkers[targets->items[nth]];
    if (nth && walker->template == walk->walkers[targets->items[nth - 1]].template) {
        walk->cell_of[nth] = walk->cell_of[nth - 1];
        return true;
    }
    struct arena_mark mark = arena_mark(&walk->scratch);
    struct cell_scope *scope = walker->template == walk->recipe->keys->cell ? walk->top_scope : walker->scope;
    if (!cell_name_make(scope, walker->template, &walk->scratch, &walk->name, walk->error))
        return false;
    arena_rewind(&walk->scratch, mark);
    walk->cell_of[nth] = NO_ID;
    const struct map *only = walk->recipe->only_cells;
    if (only && walk->name.len && map_find(only, walk->name.data, walk->name.len) == NO_ID)
        return true;
    size_t cell = first;
    while (cell < graph->cells.len && strcmp(graph->cells.items[cell].name, buf_text(&walk->name)) != 0)
        cell++;
    walk->cell_of[nth] = (uint32_t)cell;
    if (cell < graph->cells.len)
        return true;
    size_t size = level_after(walk->choice.axes) * sizeof *walk->choice.ids;
    const uint32_t *choices = arena_copy(walk->arena, walk->choice.ids, size);
    VEC_PUSH(
        &graph->cells,
        (struct cell){.name = arena_strndup(walk->arena, walk->name.data, walk->name.len),
                      .axes = walk->choice.axes,
                      .choices = choices,
                      .positions = walk->has_dependent_axes ? arena_copy(walk->arena, walk->positions, size) : choices,
                      .target = targets->items[nth]});
    return true;
}

static bool is_new_leaf(struct cell_walk *walk)
{
    uint32_t key[RECIPE_MOST_AXES];
    size_t axes = walk->recipe->axes.len, known = walk->leaves.keys.len;
    for (size_t axis = 0; axis < axes; axis++)
        key[axis] = walk->choice.axes & axis_bit(axis) ? walk->choice.ids[axis] : NO_ID;
    return map_intern(&walk->leaves, &walk->lasting, (const char *)key, axes * sizeof *key) == known;
}

static bool add_cells(struct cell_walk *walk, const struct ids *targets)
{
    struct graph *graph = walk->graph;
    size_t first = graph->cells.len;
    if (walk->pinned && (!targets->len || !is_new_leaf(walk)))
        return true;
    for (size_t i = 0; i < targets->len; i++)
        if (!name_cell(walk, targets, i, first))
            return false;
    for (uint32_t cell = (uint32_t)first; cell < graph->cells.len; cell++) {
        uint32_t start = (uint32_t)graph->members.len, count = 0;
        for (size_t i = 0; i < targets->len; i++) {
            if (walk->cell_of[i] != cell)
                continue;
            uint32_t target = targets->items[i];
            VEC_PUSH(&walk->batches, (struct batch){.target = target, .cell = cell, .first = start + count});
            VEC_PUSH(&graph->tables->target_cells[target], cell);
            count += walk->recipe->targets.items[target].repeat;
        }
        graph->cells.items[cell].jobs = graph_add_group(graph, count);
    }
    return true;
}

bool cell_walk_values(struct cell_walk *walk, size_t axis, struct value *list)
{
    const struct axis *about = &walk->recipe->axes.items[axis];
    *list = value_list(walk->graph->axis_values[axis].items, walk->graph->axis_values[axis].len);
    return !axis_parents(about) ||
           cell_scope_eval(walk->top_scope, about->keys->value, &walk->scratch, list, walk->error);
}

void cell_walk_choose(struct cell_walk *walk, size_t axis, struct value list, uint32_t position)
{
    walk->choice.axes |= axis_bit(axis);
    walk->choice.values[axis] = list.items[position];
    walk->choice.ids[axis] = walk->positions[axis] = position;
}

static bool descend(struct cell_walk *walk, size_t level, const struct ids *targets);

static bool try_values(struct cell_walk *walk, size_t level, struct value list, const uint32_t *ids,
                       const struct ids *targets)
{
    walk->tries += list.len + 1;
    if (walk->counting && walk->tries > MOST_TRIES) {
        error_at(walk->error, walk->recipe->axes.items[level].at,
                 "finding the cells means trying more than 20 million combinations of values");
        error_hint(walk->error, "compute an axis from the earlier ones, or give 'where' a list of conditions, each "
                                "naming as few axes as it can");
        return false;
    }
    bool is_pinned = walk->pinned & axis_bit(level);
    for (uint32_t i = is_pinned ? walk->pins[level] : 0; i < (is_pinned ? walk->pins[level] + 1 : list.len); i++) {
        cell_walk_choose(walk, level, list, i);
        walk->choice.ids[level] = walk->pinned_ids[level] = ids ? ids[i] : i;
        if (!descend(walk, level + 1, targets))
            return false;
    }
    walk->choice.axes &= ~axis_bit(level);
    walk->choice.ids[level] = 0;
    return true;
}

static bool try_axis(struct cell_walk *walk, size_t level, const struct ids *targets)
{
    const struct axis *axis = &walk->recipe->axes.items[level];
    struct values *distinct = &walk->graph->axis_values[level];
    struct arena_mark mark = arena_mark(&walk->scratch);
    struct value list;
    if (!cell_walk_values(walk, level, &list))
        return false;
    uint32_t *ids = walk->counting || !axis_parents(axis) ? NULL : ARENA_ARRAY(&walk->scratch, uint32_t, list.len);
    if (ids && !axis_number_values(&walk->numberings[level], axis, list, walk->arena, distinct, ids, walk->error))
        return choice_blame(walk->recipe, &walk->choice, walk->error);
    bool ok = try_values(walk, level, list, ids, targets);
    arena_rewind(&walk->scratch, mark);
    return ok;
}

/* `level` axes are chosen, and the targets all have the same ones of them. */
static bool descend(struct cell_walk *walk, size_t level, const struct ids *targets)
{
    const struct recipe *recipe = walk->recipe;
    bool is_leaf = level == recipe->axes.len;
    struct ids lacking = {.items = walk->lists + 2 * level * recipe->targets.len};
    struct ids having = {.items = lacking.items + recipe->targets.len};
    walk->visits++;
    VEC_EACH (id, targets) {
        bool goes;
        if (!goes_on(walk, *id, level, &goes))
            return false;
        struct ids *list = !is_leaf && recipe->targets.items[*id].axes & axis_bit(level) ? &having : &lacking;
        if (goes)
            list->items[list->len++] = *id;
    }
    if (is_leaf)
        return add_cells(walk, &lacking);
    return (!lacking.len || descend(walk, level + 1, &lacking)) && (!having.len || try_axis(walk, level, &having));
}

static bool refuse_no_cells(const struct cell_walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    if (recipe->only_cells)
        return FAIL(walk->error, "no cell that the recipe can have has run in %s", recipe->output);
    const struct axis *empty = NULL;
    for (size_t i = recipe->axes.len; i-- > 0;)
        if (!walk->graph->axis_values[i].len && (!walk->conditions.len || !axis_parents(&recipe->axes.items[i])))
            empty = &recipe->axes.items[i];
    if (empty)
        return FAIL_AT(walk->error, empty->at, "there is no cell: the axis '%s' has no values", empty->name);
    return FAIL_AT(walk->error, walk->conditions.items[0].formula->node->at, "there is no cell: 'where' leaves none");
}

bool cell_walk_all(struct cell_walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    if (!evaluate_free_axes(walk))
        return false;
    prepare_walkers(walk);
    struct ids targets = {0};
    double most = 0;
    for (uint32_t i = 0; i < recipe->targets.len; i++) {
        double product = product_from(walk, &recipe->targets.items[i], 0);
        if (recipe->search && recipe->targets.items[i].axes & recipe->search->over)
            continue;
        if (product > 0)
            VEC_ADD(&walk->lasting, &targets, i);
        most += product;
    }
    VEC_EACH (axis, &recipe->axes)
        walk->has_dependent_axes |= axis_parents(axis) != 0;
    walk->counting = most > RECIPE_MOST_JOBS || walk->has_dependent_axes;
    if (walk->counting && !descend(walk, 0, &targets))
        return false;
    walk->counting = false;
    return check_free_axes(walk) && descend(walk, 0, &targets) &&
           (walk->graph->cells.len || recipe->search || refuse_no_cells(walk));
}

bool cell_walk_pinned(struct cell_walk *walk, const struct ids *targets)
{
    walk->choice.axes = 0;
    return descend(walk, 0, targets);
}

void cell_walk_release(struct cell_walk *walk)
{
    for (size_t i = 0; i < RECIPE_MOST_AXES; i++)
        axis_numbering_release(&walk->numberings[i]);
    arena_release(&walk->lasting);
    arena_release(&walk->scratch);
    buf_release(&walk->name);
    map_release(&walk->leaves);
    VEC_RELEASE(&walk->batches);
}

static void release(void *walk)
{
    cell_walk_release(walk);
}

struct cell_walk *cell_walk_new(struct graph *graph, struct arena *arena, struct error *error)
{
    struct cell_walk *walk = ARENA_NEW(arena, struct cell_walk);
    walk->graph = graph;
    walk->recipe = graph->recipe;
    walk->arena = arena;
    walk->error = error;
    graph->axis_values = ARENA_ARRAY(arena, struct values, graph->recipe->axes.len);
    arena_defer(arena, release, walk);
    return walk;
}
