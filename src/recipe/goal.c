#include "recipe/goal.h"

#include "base/text.h"
#include "recipe/choosing.h"
#include "recipe/compiled.h"
#include "recipe/link.h"

static const char *const built_in[] = {"status",       "reason",         "returncode", "seconds",
                                       "user_seconds", "system_seconds", "max_rss_kb"};

struct goal_compiler {
    const struct recipe *recipe;
    struct arena *arena;
    enum goal_place place;
    uint32_t owner;
    struct goal *goal;
    struct strings lets; /* that were followed */
    struct error *error;
};

static bool is_built_in(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (text_equal(name, built_in[i]))
            return true;
    return false;
}

static bool extracts(const struct target *target, const char *name)
{
    VEC_EACH (value, &target->read->values)
        if (text_equal(value->name, name))
            return true;
    return false;
}

/* Whether the target has its results before the goal has chosen anything. */
static bool is_early(const struct goal_compiler *compiler, uint32_t id)
{
    const struct target *target = &compiler->recipe->targets.items[id];
    if (compiler->place == GOAL_OF_REPEAT)
        return id == compiler->owner;
    return compiler->place == GOAL_OF_SEARCH ? !target->is_late : !target->follows_best;
}

const struct goal_name *goal_find_name(const struct goal *goal, const struct name_use *use)
{
    VEC_EACH (name, &goal->names)
        if (text_equal(name->use.name, use->name) &&
            (!name->use.field || (use->field && text_equal(name->use.field, use->field))))
            return name;
    return NULL;
}

static bool add_name(struct goal_compiler *compiler, struct name_use use, uint32_t id, const char *what)
{
    struct goal *goal = compiler->goal;
    VEC_ADD(compiler->arena, &goal->names, {use, id, what});
    if (id == NO_ID || ids_contain(&goal->targets, id))
        return true;
    VEC_ADD(compiler->arena, &goal->targets, id);
    const char *name = compiler->recipe->targets.items[id].name;
    if (compiler->place == GOAL_OF_REPEAT && id != compiler->owner)
        return FAIL_AT(compiler->error, goal->at, "'of' must be a value of its own target, not of '%s'", name);
    if (compiler->place == GOAL_OF_SEARCH && !is_early(compiler, id))
        return FAIL_AT(compiler->error, goal->at, "the goal comes from '%s', which itself waits for the search", name);
    return true;
}

/* A name that several targets extract is that of the one which comes before the choice. */
static bool add_bare_value(struct goal_compiler *compiler, const struct name_use *use, uint32_t first)
{
    const struct recipe *recipe = compiler->recipe;
    uint32_t found = NO_ID;
    for (uint32_t id = first; id < recipe->targets.len; id++) {
        if (!is_early(compiler, id) || !extracts(&recipe->targets.items[id], use->name))
            continue;
        if (found != NO_ID) {
            error_at(compiler->error, compiler->goal->at, "both '%s' and '%s' extract '%s'",
                     recipe->targets.items[found].name, recipe->targets.items[id].name, use->name);
            error_hint(compiler->error, "write %s.%s", recipe->targets.items[id].name, use->name);
            return false;
        }
        found = id;
    }
    return add_name(compiler, (struct name_use){.name = use->name}, found == NO_ID ? first : found, use->name);
}

static bool refuse_name(const struct goal_compiler *compiler, const struct name_use *use, const struct target *only)
{
    struct strings valid = {0};
    VEC_EACH (target, &compiler->recipe->targets)
        VEC_EACH (value, &target->read->values)
            if ((!only || target == only) && !strings_contain(&valid, value->name))
                VEC_ADD(compiler->arena, &valid, value->name);
    VEC_ADD(compiler->arena, &valid, "seconds");
    if (!only)
        error_at(compiler->error, use->at, "unknown column '%s'", use->name);
    else if (use->field)
        error_at(compiler->error, use->at, "the target '%s' has no '%s'", use->name, use->field);
    else
        error_at(compiler->error, use->at, "'%s' is a target, and has no value by itself", use->name);
    error_suggest(compiler->error, only && use->field ? use->field : use->name, valid.items, valid.len);
    return false;
}

/* `cells` calls a value TARGET_NAME where two targets have it. */
static bool add_column(struct goal_compiler *compiler, const struct name_use *use)
{
    struct name_use bare = {.name = use->name};
    if (is_built_in(use->name))
        return add_name(compiler, bare, compiler->place == GOAL_OF_REPEAT ? compiler->owner : NO_ID, use->name);
    for (uint32_t id = 0; id < compiler->recipe->targets.len; id++) {
        const struct target *target = &compiler->recipe->targets.items[id];
        size_t len = strlen(target->name);
        if (text_starts(use->name, target->name) && use->name[len] == '_' && extracts(target, use->name + len + 1))
            return add_name(compiler, bare, id, use->name + len + 1);
    }
    return refuse_name(compiler, use, NULL);
}

static bool add_uses(struct goal_compiler *compiler, const struct name_uses *uses);

static bool add_use(struct goal_compiler *compiler, const struct name_use *use)
{
    const struct name *name = names_find(compiler->goal->scope_names, use->name);
    if (goal_find_name(compiler->goal, use) || strings_contain(&compiler->lets, use->name))
        return true;
    if (!name)
        return add_column(compiler, use);
    if (name->kind == NAME_VALUE)
        return add_bare_value(compiler, use, name->index);
    if (name->kind == NAME_TARGET) {
        const struct target *target = &compiler->recipe->targets.items[name->index];
        if (!use->field || !(extracts(target, use->field) || is_built_in(use->field)))
            return refuse_name(compiler, use, target);
        return add_name(compiler, *use, name->index, use->field);
    }
    if (name->kind == NAME_LET) {
        VEC_ADD(compiler->arena, &compiler->lets, use->name);
        VEC_ADD(compiler->arena, &compiler->goal->terms, node_to_value(compiler->arena, name->formulas.items[0]->node));
        return add_uses(compiler, &name->formulas.items[0]->uses);
    }
    if (name->kind == NAME_PARAM && compiler->recipe->params.items[name->index].is_constant)
        VEC_ADD(compiler->arena, &compiler->goal->terms, compiler->recipe->params.items[name->index].value);
    return !(name->reach.flags & (REACH_TARGET | REACH_DEVICE | REACH_RESULT)) ||
           FAIL_AT(compiler->error, use->at, "a goal cannot use '%s'", use->name);
}

static bool add_uses(struct goal_compiler *compiler, const struct name_uses *uses)
{
    VEC_EACH (use, uses)
        if (!add_use(compiler, use))
            return false;
    return true;
}

/* The targets that a run makes unless others are named. */
static bool *find_usual(const struct recipe *recipe, struct arena *arena)
{
    bool *usual = ARENA_ARRAY(arena, bool, recipe->targets.len);
    for (size_t i = 0; i < recipe->targets.len; i++)
        usual[i] = recipe->targets.items[i].is_default;
    link_mark_needs(recipe, usual);
    return usual;
}

/* The goal's cells are those of the widest target that it names; if it names none, of the widest that there is. */
static void find_targets(struct goal_compiler *compiler)
{
    const struct recipe *recipe = compiler->recipe;
    struct goal *goal = compiler->goal;
    const bool *usual = find_usual(recipe, compiler->arena);
    struct ids early = {0}, named = goal->targets;
    for (uint32_t id = 0; id < recipe->targets.len; id++)
        if (is_early(compiler, id) && usual[id] && !recipe->targets.items[id].serves)
            VEC_ADD(compiler->arena, &early, id);
    const struct ids *candidates = named.len ? &named : &early;
    VEC_EACH (id, candidates)
        if (__builtin_popcountll(recipe->targets.items[*id].axes) > __builtin_popcountll(goal->axes))
            goal->axes = recipe->targets.items[*id].axes;
    VEC_EACH (id, candidates)
        if (recipe->targets.items[*id].axes == goal->axes)
            VEC_ADD(compiler->arena, &goal->leads, *id);
    goal->targets = named.len ? named : goal->leads;
    VEC_EACH (id, &early)
        if (recipe->targets.items[*id].axes == goal->axes && !ids_contain(&goal->targets, *id))
            VEC_ADD(compiler->arena, &goal->others, *id);
}

static bool check_axes(const struct goal_compiler *compiler, axis_set wanted)
{
    const struct recipe *recipe = compiler->recipe;
    const struct goal *goal = compiler->goal;
    if (!goal->leads.len)
        return FAIL_AT(compiler->error, goal->at, "no target runs before this choice, so nothing can give its goal");
    VEC_EACH (id, &goal->targets)
        wanted |= recipe->targets.items[*id].axes;
    if (axes_cover(goal->axes, wanted))
        return true;
    error_at(compiler->error, goal->at, "the goal comes from the target '%s', which does not have the axis '%s'",
             recipe->targets.items[goal->leads.items[0]].name,
             recipe->axes.items[axes_first(wanted & ~goal->axes)].name);
    if (compiler->place == GOAL_OF_SEARCH)
        error_hint(compiler->error, "'over' lists the axes to search");
    return false;
}

/* What else is no number shows only in the results. */
static bool check_number(const struct goal_compiler *compiler)
{
    const struct recipe *recipe = compiler->recipe;
    const struct goal *goal = compiler->goal;
    if (compiler->place == GOAL_OF_SEARCH &&
        (recipe->search->kind == SEARCH_LAST || recipe->search->kind == SEARCH_FIRST))
        return true;
    const struct name_use *use = expr_sole_name(goal->expr);
    const struct goal_name *name = use ? goal_find_name(goal, use) : NULL;
    bool is_text = name && (text_equal(name->what, "status") || text_equal(name->what, "reason"));
    return !(is_text || expr_gives_boolean(goal->expr)) ||
           FAIL_AT(compiler->error, goal->at, "the goal must be a number, and '%s' never is", goal->text);
}

bool goal_compile(const struct recipe *recipe, const struct node *node, enum goal_place place, uint32_t owner,
                  axis_set wanted, struct goal *goal, struct error *error)
{
    struct goal_compiler compiler = {recipe, recipe->keys->arena, place, owner, goal, .error = error};
    struct name_uses uses = {0};
    goal->scope_names = place == GOAL_OF_REPEAT ? recipe->targets.items[owner].keys->names : recipe->keys->names;
    if (node) {
        goal->at = node->at;
        goal->text = value_string(compiler.arena, node_to_value(compiler.arena, node));
        if (node->value.kind == VALUE_LIST) {
            error_at(error, node->at, "a goal is one expression, not a list");
            error_hint(error, "combine the parts, as in 'ms * watts' or 'ms < 10 and mb < 500'");
            return false;
        }
        goal->expr = expr_compile_condition(compiler.arena, node, error);
        if (!goal->expr)
            return false;
        expr_names(goal->expr, compiler.arena, &uses);
    }
    if (!add_uses(&compiler, &uses))
        return false;
    if (node && !goal->names.len)
        return FAIL_AT(error, node->at, "'%s' does not depend on any job's result", goal->text);
    if (node && !check_number(&compiler))
        return false;
    find_targets(&compiler);
    return check_axes(&compiler, wanted | names_reach(goal->scope_names, &uses).axes);
}

const char *goal_warning(const struct recipe *recipe, const struct goal *goal, struct arena *arena)
{
    const struct goal_name *seconds = goal_find_name(goal, &(struct name_use){.name = "seconds"});
    struct strings summed = {0};
    for (size_t i = 0; seconds && seconds->target == NO_ID && i < goal->leads.len; i++)
        if (recipe->targets.items[goal->leads.items[i]].has_command)
            VEC_ADD(arena, &summed, recipe->targets.items[goal->leads.items[i]].name);
    if (summed.len < 2)
        return NULL;
    return arena_printf(arena, "the goal's 'seconds' is the time of %s together; for one of them, write %s.seconds",
                        strings_join(arena, &summed, " and "), summed.items[summed.len - 1]);
}
