#include "recipe/check_names.h"

#include "base/text.h"

/* How a name is reached. */
enum { COMPUTED_WITH = 1, INSIDE_BINDING = 2 };

struct name_walk {
    struct recipe *recipe;
    struct arena *arena;
    const struct site *site;
    const char *what;
    struct error *error;
    const struct name_use *outermost;
    uint8_t *seen; /* for each name, a bit for each way in which it was reached */
};

/* Reports a fault at the use in the site's own formula, which is the one that can be changed for this site alone. */
static bool refuse(const struct name_walk *walk, const struct name_use *use, const char *message)
{
    if (use == walk->outermost)
        return FAIL_AT(walk->error, use->at, "%s", message);
    return FAIL_AT(walk->error, walk->outermost->at, "%s (through '%s', at %s:%u)", message, walk->outermost->name,
                   use->at.source->path, use->at.line);
}

static bool refuse_here(const struct name_walk *walk, const struct name_use *use, const char *why)
{
    refuse(walk, use, arena_printf(walk->arena, "%s cannot use '%s'", walk->what, use->name));
    error_hint(walk->error, "%s", why);
    return false;
}

static bool check_axis(const struct name_walk *walk, const struct name *name, const struct name_use *use)
{
    const struct site *site = walk->site;
    if (site->allowed.axes & axis_bit(name->index))
        return true;
    if (site->in_axis)
        return refuse_here(walk, use, "the values of an axis may use only the axes above it");
    if (!site->target || site->allowed.axes != site->target->axes)
        return refuse_here(walk, use, "it has one value for all cells, so it may use parameters but no axis");
    const char *axis = walk->recipe->axes.items[name->index].name;
    refuse(walk, use,
           arena_printf(walk->arena, "the target '%s' does not have the axis '%s'", site->target->name, axis));
    error_hint(walk->error, "add '%s' to the target's 'axes'", axis);
    return false;
}

static bool check_device(const struct name_walk *walk, const struct name *name, const struct name_use *use,
                         unsigned how)
{
    const struct site *site = walk->site;
    if (!walk->recipe->resources.items[name->index].keys->devices)
        return refuse_here(walk, use, "only a resource that lists 'devices' stands for a device");
    if (how & COMPUTED_WITH || use->field) {
        refuse(walk, use, arena_printf(walk->arena, "'%s' can only be substituted, not computed with", use->name));
        error_hint(walk->error, "the device is chosen when the job starts, and must not change the result");
        return false;
    }
    if (!(site->allowed.flags & REACH_DEVICE))
        return refuse_here(walk, use, "a device is known only to 'run', 'shell', 'env', 'files' and its own resource");
    for (size_t i = 0; site->resources && i < site->resources->len; i++)
        if (site->resources->items[i] == name->index)
            return true;
    if (!site->resources)
        return true;
    if (!site->target)
        return refuse_here(walk, use, "a resource knows only its own device");
    return refuse_here(walk, use, arena_printf(walk->arena, "add '%s' to the target's 'uses'", use->name));
}

static bool check_port(const struct name_walk *walk, const struct name_use *use, unsigned how)
{
    if (walk->site->role == ROLE_DEFINITION)
        return true;
    if (!walk->site->target || !(walk->site->allowed.flags & REACH_DEVICE))
        return refuse_here(walk, use, "a port is known only to 'run', 'shell', 'env', 'files' and 'serve'");
    if (!(how & COMPUTED_WITH))
        return true;
    refuse(walk, use, "a port can only be substituted, not computed with");
    error_hint(walk->error, "it is chosen when the job starts, and must not change the result");
    return false;
}

static bool check_field_of_service(const struct name_walk *walk, const struct target *service,
                                   const struct name_use *use)
{
    if (use->field && (text_equal(use->field, "dir") || text_equal(use->field, "port")))
        return true;
    error_at(walk->error, use->at, "of the service '%s', other jobs can use only ${%s.port} and ${%s.dir}",
             service->name, service->name, service->name);
    error_hint(walk->error, "what it prints during a client is in that client's folder, as %s.log", service->name);
    return false;
}

static bool check_field_of_target(const struct name_walk *walk, const struct target *target, const struct name_use *use)
{
    if (target->serves && walk->site->role != ROLE_DEFINITION)
        return check_field_of_service(walk, target, use);
    struct strings fields = {0};
    VEC_ADD(walk->arena, &fields, "dir");
    if (target->serves)
        VEC_ADD(walk->arena, &fields, "port");
    if (target->has_command)
        VEC_ADD(walk->arena, &fields, "log");
    if (target->read->rows)
        VEC_ADD(walk->arena, &fields, "rows");
    VEC_EACH (value, &target->read->values)
        VEC_ADD(walk->arena, &fields, value->name);
    if (use->field && strings_contain(&fields, use->field))
        return true;
    if (use->field) {
        error_at(walk->error, use->at, "the target '%s' has no '%s'", target->name, use->field);
        if (text_equal(use->field, "port"))
            error_hint(walk->error, "to keep it up as a service, give it 'serve: true'");
        else
            error_suggest(walk->error, use->field, fields.items, fields.len);
    } else {
        error_at(walk->error, use->at, "'%s' is a target, and has no value by itself", target->name);
        error_hint(walk->error, "write ${%s.dir}, with the braces; it has: %s", target->name,
                   strings_join(walk->arena, &fields, ", "));
    }
    return false;
}

struct need *target_need(struct recipe *recipe, struct target *target, uint32_t needed, struct position at)
{
    VEC_EACH (need, &target->needs)
        if (need->target == needed)
            return need;
    VEC_ADD(recipe->keys->arena, &target->needs,
            (struct need){.target = needed, .serves = recipe->targets.items[needed].serves, .at = at});
    return &target->needs.items[target->needs.len - 1];
}

static bool check_target(const struct name_walk *walk, const struct name *name, const struct name_use *use,
                         unsigned how)
{
    const struct site *site = walk->site;
    const struct target *needed = &walk->recipe->targets.items[name->index];
    /* In a report, a target's name by itself is its table. */
    if (site->role == ROLE_DEFINITION)
        return !use->field || check_field_of_target(walk, needed, use);
    if (!check_field_of_target(walk, needed, use))
        return false;
    if (!(site->allowed.flags & REACH_TARGET))
        return refuse_here(walk, use, "it is settled before any job runs");
    if (needed == site->target) {
        refuse(walk, use, arena_printf(walk->arena, "the target '%s' needs itself", needed->name));
        error_hint(walk->error, "a job's own folder is $dir, and its own values go by their bare names");
        return false;
    }
    struct need *need = target_need(walk->recipe, site->target, name->index, walk->outermost->at);
    if (needed->serves) {
        /* The ports of several instances are a list, which only a function can make text of. */
        bool is_port = text_equal(use->field, "port"), is_list = !axes_cover(site->target->axes, needed->axes);
        need->in_run_key = true;
        need->names_port |= is_port;
        return !is_port || check_port(walk, use, is_list ? 0 : how);
    }
    if (site->role == ROLE_READING || site->role == ROLE_OUTPUTS) {
        need->in_read_key = true;
    } else {
        need->in_run_key = true;
        need->names_log |= text_equal(use->field, "log");
    }
    return true;
}

static bool refuse_early_result(const struct name_walk *walk, const struct name_use *use)
{
    return refuse_here(walk, use, "it is known only once the job has run, to the keys that read its result");
}

static bool check_value(const struct name_walk *walk, const struct name *name, const struct name_use *use)
{
    const struct target *target = walk->site->target;
    if (walk->site->role == ROLE_DEFINITION)
        return true;
    if (target && rules_give(target->read, use->name))
        return refuse_early_result(walk, use);
    const char *owner = walk->recipe->targets.items[name->index].name;
    refuse(walk, use, arena_printf(walk->arena, "'%s' is a value of the target '%s'", use->name, owner));
    error_hint(walk->error, "write %s.%s", owner, use->name);
    return false;
}

/* Whether a top-level `let` could find this name in a target, in the keys that read a result, or in a report. */
static bool is_given_somewhere(const struct recipe *recipe, const char *text)
{
    static const char *const given[] = {"rows",   "returncode", "seconds", "status", "reason",
                                        "target", "cells",      "jobs",    "run"};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (text_equal(text, given[i]))
            return true;
    VEC_EACH (target, &recipe->targets)
        if (node_entry(node_get(target->keys->node, "let"), text))
            return true;
    return node_get(recipe->reports, text) != NULL;
}

static bool check_unknown(const struct name_walk *walk, const struct name_use *use)
{
    const struct site *site = walk->site;
    bool is_read = site->target && rules_give(site->target->read, use->name);
    if (site->role == ROLE_DEFINITION && (site->target ? is_read : is_given_somewhere(walk->recipe, use->name)))
        return true;
    if (is_read)
        return refuse_early_result(walk, use);
    names_refuse_unknown(site->names, use, walk->error);
    const struct formula *script = site->target ? site->target->keys->of[KEY_SHELL] : NULL;
    bool is_near = text_starts(walk->error->hint, "did you mean");
    if (script && walk->what == script->what && !strstr(walk->error->hint, "$$"))
        error_hint(walk->error, "%s%sthe shell's own variables are written $$%s", is_near ? walk->error->hint : "",
                   is_near ? " Else, " : "", use->name);
    return false;
}

static bool check_variable(struct name_walk *walk, const struct name_use *use, unsigned how)
{
    if (!use->field) {
        error_at(walk->error, use->at, "'env' needs the name of a variable");
        error_hint(walk->error, "write ${env.NAME}, with the braces");
        return false;
    }
    if (walk->site->role == ROLE_ENVIRONMENT && text_ends(use->field, "PATH")) {
        struct target_uses *uses = &walk->site->target->keys->uses;
        struct strings *paths = how & COMPUTED_WITH ? &uses->computed_paths : &uses->search_paths;
        if (!strings_contain(paths, use->field))
            VEC_ADD(walk->arena, paths, use->field);
    }
    return true;
}

static bool check_name(struct name_walk *walk, const struct name *name, const struct name_use *use, unsigned how)
{
    switch (name->kind) {
    case NAME_FIELD:
        names_find(walk->recipe->keys->names, name->text)->is_used = true;
        return check_axis(walk, name, use);
    case NAME_AXIS:
        return check_axis(walk, name, use);
    case NAME_TARGET:
        return check_target(walk, name, use, how);
    case NAME_RESOURCE:
        return check_device(walk, name, use, how);
    case NAME_PORT:
        if (walk->site->target && walk->site->role != ROLE_DEFINITION)
            walk->site->target->keys->uses.port = true;
        return check_port(walk, use, how);
    case NAME_VALUE:
        return check_value(walk, name, use);
    case NAME_ENV:
        return check_variable(walk, use, how);
    case NAME_DIR:
    case NAME_CELL:
    case NAME_REP:
        return name->reach.flags & walk->site->allowed.flags ||
               refuse_here(walk, use, "it is settled before the cell has a name and jobs");
    default:
        return true;
    }
}

static bool add_binding(const struct name_walk *walk, const struct name *name, const struct name_use *use)
{
    struct target_uses *uses = &walk->site->target->keys->uses;
    struct outside_name binding = {use->name, *use};
    if (name->kind == NAME_TARGET || name->kind == NAME_ENV)
        binding.label = arena_printf(walk->arena, "%s.%s", use->name, use->field);
    else
        binding.use.field = NULL;
    VEC_EACH (known, &uses->bindings) {
        if (!text_equal(known->label, binding.label))
            continue;
        if (name->kind == NAME_HERE && !text_equal(known->use.at.source->folder, use->at.source->folder))
            return refuse_here(walk, use, "it already stands for another folder there: give this one a 'let' name");
        return true;
    }
    VEC_ADD(walk->arena, &uses->bindings, binding);
    return true;
}

static void note_unkeyed(const struct name_walk *walk, const struct name_use *use)
{
    struct name_uses *unkeyed = &walk->site->target->keys->uses.unkeyed;
    VEC_EACH (known, unkeyed)
        if (text_equal(known->name, use->name))
            return;
    VEC_ADD(walk->arena, unkeyed, (struct name_use){.name = use->name, .at = use->at});
}

static bool follow(struct name_walk *walk, const struct name_use *use, unsigned how);

static bool follow_definition(struct name_walk *walk, const struct name *name, unsigned how)
{
    uint8_t *seen = &walk->seen[name - walk->site->names->items];
    if (name->fixed || *seen & 1U << how)
        return true;
    *seen |= (uint8_t)(1U << how);
    VEC_EACH (formula, &name->formulas) {
        VEC_EACH (use, &(*formula)->uses)
            if (!follow(walk, use, how))
                return false;
        VEC_EACH (use, &(*formula)->computed)
            if (!follow(walk, use, how | COMPUTED_WITH))
                return false;
    }
    return true;
}

static bool follow(struct name_walk *walk, const struct name_use *use, unsigned how)
{
    const struct site *site = walk->site;
    bool is_read = site->role == ROLE_READING && !(how & INSIDE_BINDING);
    if (is_read && rules_give(site->target->read, use->name))
        return true;
    const struct name *name = names_find(site->names, use->name);
    if (!name)
        return check_unknown(walk, use);
    if (!check_name(walk, name, use, how))
        return false;
    if (site->role == ROLE_DEFINITION)
        return true;
    if (name->unkeyed && (site->role == ROLE_COMMAND || site->role == ROLE_ENVIRONMENT))
        note_unkeyed(walk, use);
    if (is_read && !(name->reach.flags & REACH_RESULT))
        return add_binding(walk, name, use) && follow_definition(walk, name, how | INSIDE_BINDING);
    if (is_read && !(walk->seen[name - site->names->items] & (1U | 1U << COMPUTED_WITH)))
        VEC_ADD(walk->arena, &site->target->keys->uses.result_lets, name);
    return follow_definition(walk, name, how);
}

static bool follow_all(struct recipe *recipe, const struct site *site, const struct name_uses *uses, unsigned how,
                       const char *what, struct error *error)
{
    if (!uses->len)
        return true;
    struct name_walk walk = {
        .recipe = recipe, .arena = recipe->keys->arena, .site = site, .what = what, .error = error};
    walk.seen = site->role == ROLE_DEFINITION ? NULL : xcalloc(site->names->len, sizeof *walk.seen);
    bool ok = true;
    for (size_t i = 0; ok && i < uses->len; i++) {
        walk.outermost = &uses->items[i];
        ok = follow(&walk, walk.outermost, how);
    }
    free(walk.seen);
    return ok;
}

bool check_name_uses(struct recipe *recipe, const struct site *site, const struct name_uses *uses, const char *what,
                     struct error *error)
{
    return follow_all(recipe, site, uses, 0, what, error);
}

bool check_names(struct recipe *recipe, const struct site *site, struct formula *formula, struct error *error)
{
    if (!formula)
        return true;
    formula->reach = names_reach(site->names, &formula->uses);
    formula->reach.flags |= formula->reads_files ? REACH_FILES : 0;
    return follow_all(recipe, site, &formula->uses, 0, formula->what, error) &&
           follow_all(recipe, site, &formula->computed, COMPUTED_WITH, formula->what, error);
}
