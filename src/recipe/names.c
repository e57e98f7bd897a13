#include "recipe/names.h"

#include "base/order.h"
#include "base/text.h"

#include <ctype.h>

enum { MOST_NAME_BYTES = 120 };

static size_t find_slot(const struct names *names, const char *text)
{
    uint32_t hash = 2166136261U;
    for (const char *at = text; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    size_t slot = hash & names->mask;
    while (names->slots[slot] && !text_equal(names->items[names->slots[slot] - 1].text, text))
        slot = (slot + 1) & names->mask;
    return slot;
}

struct name *names_find(const struct names *names, const char *text)
{
    uint32_t found = names->slots[find_slot(names, text)];
    return found ? &names->items[found - 1] : NULL;
}

static void add(struct names *names, struct arena *arena, struct name name)
{
    VEC_ADD(arena, names, name);
    size_t from = names->len - 1;
    if (names->len * 3 > names->mask) {
        names->mask = names->mask ? names->mask * 2 + 1 : 63;
        names->slots = ARENA_ARRAY(arena, uint32_t, names->mask + 1);
        from = 0;
    }
    for (size_t i = from; i < names->len; i++)
        names->slots[find_slot(names, names->items[i].text)] = (uint32_t)i + 1;
}

struct names *names_new(struct arena *arena)
{
    static const char *const built_in[] = {"root", "here", "output", "env", "dir", "cell", "rep", "port"};
    struct names *names = ARENA_NEW(arena, struct names);
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        add(names, arena, (struct name){.text = built_in[i], .kind = (enum name_kind)(NAME_ROOT + i)});
    return names;
}

struct names *names_copy(struct arena *arena, const struct names *names)
{
    struct names *copy = ARENA_NEW(arena, struct names);
    copy->items = arena_copy(arena, names->items, names->len * sizeof *names->items);
    copy->len = copy->cap = names->len;
    copy->slots = arena_copy(arena, names->slots, (names->mask + 1) * sizeof *names->slots);
    copy->mask = names->mask;
    copy->is_copy = true;
    return copy;
}

const char *name_kind_text(enum name_kind kind)
{
    static const char *const texts[] = {"a parameter", "an axis",    "a field of a case", "a 'let' name",
                                        "a target",    "a resource", "an extracted value"};
    return kind < NAME_ROOT ? texts[kind] : "built in";
}

static bool check_spelling(const struct name *name, struct error *error)
{
    bool dashes = name->kind == NAME_TARGET || name->kind == NAME_RESOURCE;
    bool good = isalpha((unsigned char)name->text[0]) || name->text[0] == '_';
    for (const char *at = name->text; good && *at; at++)
        good = text_is_name_character(*at) || (dashes && *at == '-');
    if (good && strlen(name->text) <= MOST_NAME_BYTES)
        return true;
    error_at(error, name->at, "'%.200s' cannot be the name of %s", name->text, name_kind_text(name->kind));
    error_hint(error, "start with a letter, and use at most %d letters, digits%s", MOST_NAME_BYTES,
               dashes ? ", '_' and '-'" : " and '_'");
    return false;
}

static bool is_reserved(const struct name *name)
{
    static const char *const columns[] = {"returncode", "seconds", "status", "reason", "target", "stale"};
    if (name->kind == NAME_TARGET || name->kind == NAME_RESOURCE)
        return false;
    /* A `let` is no column, but a check must be able to see the first two. */
    for (size_t i = 0; i < (name->kind == NAME_LET ? 2 : COUNT_OF(columns)); i++)
        if (text_equal(name->text, columns[i]))
            return true;
    return name->kind == NAME_VALUE && (text_equal(name->text, "log") || text_equal(name->text, "rows"));
}

static bool refuse_clash(const struct name *name, const struct name *first, struct error *error)
{
    if (first && first->kind < NAME_ROOT)
        error_at(error, name->at, "'%s' is already %s, at %s:%u", name->text, name_kind_text(first->kind),
                 first->at.source->path, first->at.line);
    else
        error_at(error, name->at, "'%s' is a %s name", name->text, first ? "built-in" : "reserved");
    error_hint(error, "%s needs a name of its own", name_kind_text(name->kind));
    return false;
}

bool names_define(struct names *names, struct arena *arena, struct name name, struct error *error)
{
    struct name *first = names_find(names, name.text);
    if (first && first->kind == NAME_PORT) {
        *first = name;
        return true;
    }
    if (first && first->kind == NAME_VALUE && name.kind == NAME_VALUE)
        return true;
    if (first || is_reserved(&name))
        return refuse_clash(&name, first, error);
    if (name.kind != NAME_VALUE && !check_spelling(&name, error))
        return false;
    add(names, arena, name);
    return true;
}

bool names_define_lets(struct names *names, struct arena *arena, const struct node *lets, bool hide,
                       struct error *error)
{
    if (lets && !node_expect(lets, VALUE_MAP, "'let'", error))
        return false;
    for (size_t i = 0; lets && i < lets->value.len; i++) {
        const struct node_entry *entry = &lets->entries[i];
        struct name name = {.text = entry->name, .kind = NAME_LET, .at = entry->at};
        struct formula *formula;
        if (!formula_compile(arena, expr_compile, entry->node, entry->name, &formula, error))
            return false;
        VEC_ADD(arena, &name.formulas, formula);
        struct name *outer = names_find(names, name.text);
        if (hide && outer && outer->kind < NAME_ROOT)
            *outer = name;
        else if (!names_define(names, arena, name, error))
            return false;
    }
    return true;
}

static bool check_depths(const struct names *names, const struct order_node *nodes, struct arena *scratch,
                         struct error *error)
{
    uint32_t *depths = ARENA_ARRAY(scratch, uint32_t, names->len);
    VEC_EACH (id, &names->order)
        VEC_EACH (edge, &nodes[*id].edges)
            if (depths[*id] <= depths[edge->to])
                depths[*id] = depths[edge->to] + 1;
    for (size_t i = 0; i < names->len; i++)
        if (depths[i] >= VALUE_MOST_DEPTH)
            return FAIL_AT(error, names->items[i].at, "names are defined by one another more than %d deep",
                           VALUE_MOST_DEPTH);
    return true;
}

bool names_order(struct names *names, struct arena *arena, struct error *error)
{
    struct arena scratch = {0};
    struct order_node *nodes = ARENA_ARRAY(&scratch, struct order_node, names->len);
    for (size_t i = 0; i < names->len; i++) {
        const struct name *name = &names->items[i];
        nodes[i].name = name->text;
        for (size_t j = 0; !name->fixed && j < name->formulas.len; j++) {
            VEC_EACH (use, &name->formulas.items[j]->uses) {
                const struct name *used = names_find(names, use->name);
                if (used)
                    VEC_ADD(&scratch, &nodes[i].edges, {(uint32_t)(used - names->items), use->at});
            }
        }
    }
    struct cycle cycle;
    names->order = (struct ids){0};
    bool ok = (order_nodes(arena, nodes, names->len, &names->order, &cycle) ||
               FAIL_AT(error, cycle.at, "'%s' is defined by itself: %s", cycle.first, cycle.path)) &&
              check_depths(names, nodes, &scratch, error);
    arena_release(&scratch);
    return ok;
}

struct reach names_reach(const struct names *names, const struct name_uses *uses)
{
    struct reach reach = {0};
    VEC_EACH (use, uses) {
        const struct name *name = names_find(names, use->name);
        reach.axes |= name ? name->reach.axes : 0;
        reach.flags |= name ? name->reach.flags : REACH_RESULT;
        if (name && name->kind == NAME_ENV && use->field && text_ends(use->field, "PATH"))
            reach.flags |= REACH_PATH;
        if (name && name->serves && use->field && text_equal(use->field, "port"))
            reach.flags |= REACH_DEVICE;
    }
    return reach;
}

void names_measure(const struct names *names, struct name *name)
{
    static const unsigned own_flags[] = {
        [NAME_TARGET] = REACH_TARGET, [NAME_RESOURCE] = REACH_DEVICE, [NAME_VALUE] = REACH_RESULT,
        [NAME_DIR] = REACH_JOB,       [NAME_CELL] = REACH_CELL,       [NAME_REP] = REACH_JOB | REACH_REP,
        [NAME_PORT] = REACH_DEVICE};
    struct reach reach = {.flags = own_flags[name->kind]};
    if (name->kind == NAME_AXIS || name->kind == NAME_FIELD)
        reach.axes = UINT64_C(1) << name->index;
    for (size_t i = 0; !name->fixed && i < name->formulas.len; i++) {
        struct reach used = names_reach(names, &name->formulas.items[i]->uses);
        reach.axes |= used.axes;
        reach.flags |= used.flags | (name->formulas.items[i]->reads_files ? REACH_FILES : 0);
    }
    if (!names->is_copy)
        name->fixed = (name->kind == NAME_PARAM || name->kind == NAME_OUTPUT) && !reach_varies(reach);
    name->reach = name->fixed ? (struct reach){0} : reach;
    name->reach.flags |= name->unkeyed ? REACH_UNKEYED : 0;
}

bool names_refuse_unknown(const struct names *names, const struct name_use *use, struct error *error)
{
    struct strings valid = {0};
    VEC_EACH (name, names)
        VEC_PUSH(&valid, name->text);
    error_at(error, use->at, "unknown name '%s'", use->name);
    const char *nearest = text_nearest(use->name, valid.items, valid.len);
    if (nearest && !isupper((unsigned char)use->name[0]))
        error_hint(error, "did you mean '%s'?", nearest);
    else if (nearest || isupper((unsigned char)use->name[0]))
        error_hint(error, "%s%s%sa variable of the environment is ${env.%s}, and one of the shell's is $$%s",
                   nearest ? "did you mean '" : "", nearest ? nearest : "", nearest ? "'? Else " : "", use->name,
                   use->name);
    else
        error_suggest(error, use->name, valid.items, valid.len);
    VEC_RELEASE(&valid);
    return false;
}

bool names_refuse_kind(const struct names *names, enum name_kind kind, const char *text, struct position at,
                       struct error *error)
{
    struct strings valid = {0};
    VEC_EACH (name, names)
        if (name->kind == kind)
            VEC_PUSH(&valid, name->text);
    error_at(error, at, "'%s' is not %s of this recipe", text, name_kind_text(kind));
    error_suggest(error, text, valid.items, valid.len);
    VEC_RELEASE(&valid);
    return false;
}
