/* Finds the cells by one walk of nested loops over the axes, for all targets at once. At each axis the targets that
 * lack it go on first, and then those that have it, once for each value: that is cell order.
 *
 * A recipe that might be too large is walked twice, first only to count. */
#include "graph/tables.h"

#include "graph/axis_values.h"
#include "graph/cell_names.h"
#include "recipe/axes.h"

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

struct walk {
    struct graph *graph;
    const struct recipe *recipe;
    struct arena *arena, lasting, scratch;
    struct error *error;
    struct choice choice;
    struct cell_scope *top_scope;
    VEC(struct condition) conditions;
    struct walker *walkers;
    uint32_t *lists; /* room for two lists of targets at each level */
    struct axis_numbering numberings[RECIPE_MOST_AXES];
    uint64_t visits, tries;
    bool counting;
    double counted;
    struct batches *batches;
    struct buf name;
    uint32_t *cell_of; /* for each target at a leaf */
};

static size_t level_after(axis_set axes)
{
    return axes ? (size_t)(64 - __builtin_clzll(axes)) : 0;
}

static void adopt_condition(struct walk *walk, struct walker *walker, uint32_t condition, uint32_t *adopter)
{
    uint32_t stamp = (uint32_t)(walker - walk->walkers) + 1;
    if (adopter[condition] == stamp)
        return;
    adopter[condition] = stamp;
    VEC_ADD(&walk->lasting, &walker->conditions, condition);
    if (walk->conditions.items[condition].level > walker->plain_from)
        walker->plain_from = walk->conditions.items[condition].level;
}

static void add_conditions(struct walk *walk, const struct formulas *where, struct cell_scope *scope)
{
    VEC_EACH (formula, where)
        VEC_ADD(&walk->lasting, &walk->conditions,
                (struct condition){.formula = *formula, .scope = scope, .level = level_after((*formula)->reach.axes)});
}

static void prepare_walker(struct walk *walk, uint32_t id, uint32_t *adopter)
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

static void prepare_walkers(struct walk *walk)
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

static bool refuse_size(const struct walk *walk, const struct target *target)
{
    error_at(walk->error, target->at, "with the target '%s', the recipe has more than 5 million jobs", target->name);
    error_hint(walk->error, "give its axes fewer values, or thin them with 'where'");
    return false;
}

/* The axes that depend on no other get their values once. */
static bool evaluate_free_axes(struct walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    struct cell_scope *scope = cell_scope_new(walk->arena, recipe, recipe->keys->names, &walk->choice);
    size_t total = 0;
    for (size_t i = 0; i < recipe->axes.len; i++) {
        const struct axis *axis = &recipe->axes.items[i];
        struct value list = axis->keys->values;
        if (axis_parents(axis))
            continue;
        if (list.kind == VALUE_NULL && !cell_scope_eval(scope, axis->keys->value, walk->arena, &list, walk->error))
            return false;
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

static bool check_free_axes(const struct walk *walk)
{
    for (size_t i = 0; i < walk->recipe->axes.len; i++) {
        const struct values *values = &walk->graph->axis_values[i];
        if (!axis_check_values(&walk->recipe->axes.items[i], value_list(values->items, values->len), walk->error))
            return false;
    }
    return true;
}

/* The jobs that a target has below a level, if no `where` drops one. Dependent axes are left out. */
static double product_from(const struct walk *walk, const struct target *target, size_t level)
{
    double product = target->repeat;
    for (size_t i = level; i < walk->recipe->axes.len; i++)
        if (target->axes & axis_bit(i) && !axis_parents(&walk->recipe->axes.items[i]))
            product *= (double)walk->graph->axis_values[i].len;
    return product;
}

static bool decide(struct walk *walk, struct condition *condition)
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

static bool goes_on(struct walk *walk, uint32_t id, size_t level, bool *goes)
{
    const struct walker *walker = &walk->walkers[id];
    *goes = false;
    VEC_EACH (number, &walker->conditions) {
        struct condition *condition = &walk->conditions.items[*number];
        if (condition->level != level)
            continue;
        if (condition->asked != walk->visits && !decide(walk, condition))
            return false;
        if (!condition->holds)
            return true;
    }
    *goes = !walk->counting || level < walker->plain_from;
    if (!*goes)
        walk->counted += product_from(walk, &walk->recipe->targets.items[id], level);
    return walk->counted <= RECIPE_MOST_JOBS || refuse_size(walk, &walk->recipe->targets.items[id]);
}

/* Sets the cell of the nth target at a leaf, whose cells so far start at `first`. */
static bool name_cell(struct walk *walk, const struct ids *targets, size_t nth, size_t first)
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
    size_t cell = first;
    while (cell < graph->cells.len && strcmp(graph->cells.items[cell].name, buf_text(&walk->name)) != 0)
        cell++;
    walk->cell_of[nth] = (uint32_t)cell;
    if (cell < graph->cells.len)
        return true;
    size_t size = level_after(walk->choice.axes) * sizeof *walk->choice.ids;
    VEC_PUSH(&graph->cells, (struct cell){.name = arena_strndup(walk->arena, walk->name.data, walk->name.len),
                                          .axes = walk->choice.axes,
                                          .choices = arena_copy(walk->arena, walk->choice.ids, size)});
    return true;
}

static bool add_cells(struct walk *walk, const struct ids *targets)
{
    struct graph *graph = walk->graph;
    size_t first = graph->cells.len;
    for (size_t i = 0; i < targets->len; i++)
        if (!name_cell(walk, targets, i, first))
            return false;
    for (uint32_t cell = (uint32_t)first; cell < graph->cells.len; cell++) {
        uint32_t start = (uint32_t)graph->members.len, count = 0;
        for (size_t i = 0; i < targets->len; i++) {
            if (walk->cell_of[i] != cell)
                continue;
            uint32_t target = targets->items[i];
            struct ids *cells = &graph->tables->target_cells[target];
            VEC_PUSH(walk->batches, (struct batch){target, cell, (uint32_t)cells->len, start + count});
            VEC_PUSH(cells, cell);
            count += walk->recipe->targets.items[target].repeat;
        }
        graph->cells.items[cell].jobs = graph_add_group(graph, count);
    }
    return true;
}

static bool descend(struct walk *walk, size_t level, const struct ids *targets);

static bool try_values(struct walk *walk, size_t level, struct value list, const uint32_t *ids,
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
    walk->choice.axes |= axis_bit(level);
    for (uint32_t i = 0; i < list.len; i++) {
        walk->choice.values[level] = list.items[i];
        walk->choice.ids[level] = ids ? ids[i] : i;
        if (!descend(walk, level + 1, targets))
            return false;
    }
    walk->choice.axes &= ~axis_bit(level);
    walk->choice.ids[level] = 0;
    return true;
}

static bool try_axis(struct walk *walk, size_t level, const struct ids *targets)
{
    const struct axis *axis = &walk->recipe->axes.items[level];
    struct values *distinct = &walk->graph->axis_values[level];
    if (!axis_parents(axis))
        return try_values(walk, level, value_list(distinct->items, distinct->len), NULL, targets);
    struct arena_mark mark = arena_mark(&walk->scratch);
    struct value list;
    if (!cell_scope_eval(walk->top_scope, axis->keys->value, &walk->scratch, &list, walk->error))
        return false;
    uint32_t *ids = walk->counting ? NULL : ARENA_ARRAY(&walk->scratch, uint32_t, list.len);
    if (ids && !axis_number_values(&walk->numberings[level], axis, list, walk->arena, distinct, ids, walk->error))
        return choice_blame(walk->recipe, &walk->choice, walk->error);
    bool ok = try_values(walk, level, list, ids, targets);
    arena_rewind(&walk->scratch, mark);
    return ok;
}

/* `level` axes are chosen, and the targets all have the same ones of them. */
static bool descend(struct walk *walk, size_t level, const struct ids *targets)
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

static bool refuse_no_cells(const struct walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    const struct axis *empty = NULL;
    for (size_t i = recipe->axes.len; i-- > 0;)
        if (!walk->graph->axis_values[i].len && (!walk->conditions.len || !axis_parents(&recipe->axes.items[i])))
            empty = &recipe->axes.items[i];
    if (empty)
        return FAIL_AT(walk->error, empty->at, "there is no cell: the axis '%s' has no values", empty->name);
    return FAIL_AT(walk->error, walk->conditions.items[0].formula->node->at, "there is no cell: 'where' leaves none");
}

static bool walk_all(struct walk *walk)
{
    const struct recipe *recipe = walk->recipe;
    if (!evaluate_free_axes(walk))
        return false;
    prepare_walkers(walk);
    struct ids targets = {0};
    double most = 0;
    for (uint32_t i = 0; i < recipe->targets.len; i++) {
        double product = product_from(walk, &recipe->targets.items[i], 0);
        if (product > 0)
            VEC_ADD(&walk->lasting, &targets, i);
        most += product;
    }
    walk->counting = most > RECIPE_MOST_JOBS;
    VEC_EACH (axis, &recipe->axes)
        walk->counting |= axis_parents(axis) != 0;
    if (walk->counting && !descend(walk, 0, &targets))
        return false;
    walk->counting = false;
    return check_free_axes(walk) && descend(walk, 0, &targets) && (walk->graph->cells.len || refuse_no_cells(walk));
}

bool graph_find_cells(struct graph *graph, struct arena *arena, struct batches *batches, struct error *error)
{
    struct walk *walk = xcalloc(1, sizeof *walk);
    walk->graph = graph;
    walk->recipe = graph->recipe;
    walk->arena = arena;
    walk->error = error;
    walk->batches = batches;
    graph->axis_values = ARENA_ARRAY(arena, struct values, graph->recipe->axes.len);
    bool ok = walk_all(walk);
    for (size_t i = 0; i < RECIPE_MOST_AXES; i++)
        axis_numbering_release(&walk->numberings[i]);
    arena_release(&walk->lasting);
    arena_release(&walk->scratch);
    buf_release(&walk->name);
    free(walk);
    return ok;
}
