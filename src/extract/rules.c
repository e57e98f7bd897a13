#include "extract/rules.h"

#include "base/order.h"
#include "base/pack.h"
#include "base/text.h"
#include "extract/rule_keys.h"
#include "log/literal.h"

const struct key_doc check_keys[] = {
    {"that", "an expression that must be true"},
    {"message", "the reason to give when it is not"},
    {NULL, NULL},
};

static bool compile_returncodes(struct arena *arena, const struct node *target, struct rules *rules,
                                struct error *error)
{
    static const struct value zero = {.kind = VALUE_INT};
    const struct node *node = node_get(target, "returncodes");
    rules->returncodes = value_list(&zero, 1);
    rules->any_returncode = node && node->value.kind == VALUE_TEXT && text_equal(node->value.text, "any");
    return rules->any_returncode || rule_key_statuses(arena, target, "returncodes", &rules->returncodes, error);
}

static bool compile_patterns(struct arena *arena, const struct node *target, const char *key, struct patterns *patterns,
                             struct error *error)
{
    const struct node *node = node_get(target, key);
    if (!rule_key_count_fits(node, key, error))
        return false;
    for (size_t i = 0; i < node_item_count(node); i++) {
        struct pattern *pattern = NULL;
        if (!rule_key_pattern(arena, node_item(node, i), &pattern, error))
            return false;
        VEC_ADD(arena, patterns, pattern);
    }
    return true;
}

bool check_compile(struct arena *arena, const struct node *node, struct check *check, struct error *error)
{
    const struct node *that = node, *message = node_get(node, "message");
    if (node->value.kind == VALUE_MAP) {
        if (!node_check_keys(node, check_keys, "a check", error))
            return false;
        that = node_get(node, "that");
    }
    if (!that || that->value.kind == VALUE_NULL)
        return FAIL_AT(error, node->at, "a check needs an expression%s", that ? "" : ", under 'that'");
    check->that = expr_compile_condition(arena, that, error);
    check->text = value_string(arena, node_to_value(arena, that));
    check->message = check->that && message ? expr_compile(arena, message, error) : NULL;
    return check->that && (check->message || !message);
}

static bool compile_checks(struct arena *arena, const struct node *node, struct rules *rules, struct name_uses *names,
                           struct error *error)
{
    for (size_t i = 0; i < node_item_count(node); i++) {
        struct check check;
        if (!check_compile(arena, node_item(node, i), &check, error))
            return false;
        expr_names(check.that, arena, names);
        if (check.message)
            expr_names(check.message, arena, names);
        VEC_ADD(arena, &rules->checks, check);
    }
    return true;
}

static bool compile_rows(struct arena *arena, const struct node *node, struct rules *rules, struct error *error)
{
    if (node && !(rules->rows = row_source_compile(arena, node, &rules->row_names, error)))
        return false;
    VEC_EACH (use, &rules->row_names)
        VEC_ADD(arena, &rules->names, *use);
    return rules_check_cycles(rules, NULL, NULL, error);
}

static struct value make_source(struct arena *arena, const struct node *target, struct value failures,
                                struct value extract)
{
    static const char *const verbatim[] = {"returncodes", "expect", "reject", "rows", "check"};
    struct fields fields = {0};
    for (size_t i = 0; i < COUNT_OF(verbatim); i++)
        if (node_get(target, verbatim[i]))
            VEC_ADD(arena, &fields, (struct field){verbatim[i], node_to_value(arena, node_get(target, verbatim[i]))});
    if (failures.kind != VALUE_NULL)
        VEC_ADD(arena, &fields, (struct field){"failures", failures});
    if (extract.kind != VALUE_NULL)
        VEC_ADD(arena, &fields, (struct field){"extract", extract});
    return value_map(fields.items, fields.len);
}

static struct hash hash_of(struct value value)
{
    struct buf packed = {0};
    pack_value(&packed, value);
    struct hash hash = hash_bytes(packed.data, packed.len);
    buf_release(&packed);
    return hash;
}

static struct hash hash_units(struct arena *arena, const struct rules *rules)
{
    struct values units = {0};
    VEC_EACH (value, &rules->values)
        if (value->how->type == TYPE_NUMBER)
            VEC_ADD(arena, &units, value_text(value->unit));
    return units.len ? hash_of(value_list(units.items, units.len)) : (struct hash){{0}};
}

const struct rules *rules_compile(struct arena *arena, const struct node *target, const struct node *failures,
                                  struct error *error)
{
    struct rules *rules = ARENA_NEW(arena, struct rules);

    struct value failure_source;
    if (!compile_returncodes(arena, target, rules, error) ||
        !compile_patterns(arena, target, "expect", &rules->expect, error) ||
        !compile_patterns(arena, target, "reject", &rules->reject, error) ||
        !failure_rules_compile(arena, node_get(target, "failures"), failures, rules, &failure_source, error) ||
        !extractions_compile(arena, node_get(target, "extract"), rules, error) ||
        !compile_rows(arena, node_get(target, "rows"), rules, error) ||
        !compile_checks(arena, node_get(target, "check"), rules, &rules->names, error))
        return NULL;
    const struct node *extract = node_get(target, "extract");
    rules->source = make_source(arena, target, failure_source, extractions_source(arena, extract, rules, true));
    rules->key = hash_of(make_source(arena, target, failure_source, extractions_source(arena, extract, rules, false)));
    rules->units = hash_units(arena, rules);
    return rules;
}

const struct rules *rules_from_source(struct arena *arena, struct value source, struct error *error)
{
    return rules_compile(arena, node_from_value(arena, value_copy(arena, source), (struct position){0}), NULL, error);
}

uint32_t rules_find_value(const struct rules *rules, const char *name)
{
    for (uint32_t i = 0; i < rules->values.len; i++)
        if (text_equal(rules->values.items[i].name, name))
            return i;
    return NO_ID;
}

static void add_if_unmatchable(const struct pattern *pattern, struct arena *arena, struct strings *patterns)
{
    struct literals needed;
    literals_of_pattern(pattern ? pattern_text(pattern) : "", &needed);
    if (needed.line_end)
        VEC_ADD(arena, patterns, pattern_text(pattern));
}

static void list_in_rows(const struct row_source *source, struct arena *arena, struct strings *patterns)
{
    add_if_unmatchable(source->match, arena, patterns);
    VEC_EACH (table, &source->tables)
        list_in_rows(table->source, arena, patterns);
}

void rules_list_unmatchable(const struct rules *rules, struct arena *arena, struct strings *patterns)
{
    VEC_EACH (pattern, &rules->expect)
        add_if_unmatchable(*pattern, arena, patterns);
    VEC_EACH (pattern, &rules->reject)
        add_if_unmatchable(*pattern, arena, patterns);
    VEC_EACH (rule, &rules->failures)
        add_if_unmatchable(rule->match, arena, patterns);
    VEC_EACH (value, &rules->values)
        add_if_unmatchable(value->how->match, arena, patterns);
    if (rules->rows)
        list_in_rows(rules->rows, arena, patterns);
}

bool rules_give(const struct rules *rules, const char *name)
{
    return text_equal(name, "returncode") || text_equal(name, "seconds") || (rules->rows && text_equal(name, "rows")) ||
           rules_find_value(rules, name) != NO_ID;
}

const struct failure_rule *rules_for_status(const struct rules *rules, const char *status)
{
    VEC_EACH (rule, &rules->failures)
        if (text_equal(rule->name, status))
            return rule;
    return NULL;
}

static const struct name_uses *own_definition(const struct rules *rules, const char *name)
{
    uint32_t index = rules_find_value(rules, name);
    if (index != NO_ID)
        return &rules->values.items[index].how->names;
    return rules->rows && text_equal(name, "rows") ? &rules->row_names : NULL;
}

bool rules_check_cycles(const struct rules *rules, rules_definition *outside, const void *context, struct error *error)
{
    struct arena scratch = {0};
    struct map names = {0};
    VEC(struct order_node) nodes = {0};
    VEC_EACH (value, &rules->values)
        map_add(&names, value->name, strlen(value->name));
    if (rules->rows)
        map_add(&names, "rows", strlen("rows"));
    while (nodes.len < names.keys.len) {
        struct order_node node = {.name = names.keys.items[nodes.len].data};
        const struct name_uses *uses = own_definition(rules, node.name);
        if (!uses && outside)
            uses = outside(context, node.name);
        for (size_t i = 0; uses && i < uses->len; i++) {
            const struct name_use *use = &uses->items[i];
            VEC_ADD(&scratch, &node.edges, {map_add(&names, use->name, strlen(use->name)), use->at});
        }
        VEC_ADD(&scratch, &nodes, node);
    }
    struct cycle cycle;
    bool ok = order_nodes(&scratch, nodes.items, nodes.len, &(struct ids){0}, &cycle) ||
              FAIL_AT(error, cycle.at, "'%s' is computed from itself, in a cycle: %s", cycle.first, cycle.path);
    map_release(&names);
    arena_release(&scratch);
    return ok;
}
