#include "job/read_plan.h"

#include "base/text.h"
#include "job/read_keys.h"
#include "job/read_steps.h"

const struct key_doc job_check_keys[] = {
    {"that", "an expression that must be true"},
    {"message", "the job's reason when it is not"},
    {NULL, NULL},
};

static bool compile_returncodes(struct arena *arena, const struct node *target, struct read_steps *steps,
                                struct error *error)
{
    static const struct value zero = {.kind = VALUE_INT};
    const struct node *node = node_get(target, "returncodes");
    steps->returncodes = value_list(&zero, 1);
    steps->any_returncode = node && node->value.kind == VALUE_TEXT && text_equal(node->value.text, "any");
    return steps->any_returncode || read_key_statuses(arena, target, "returncodes", &steps->returncodes, error);
}

static bool compile_patterns(struct arena *arena, const struct node *target, const char *key, struct patterns *patterns,
                             struct error *error)
{
    const struct node *node = node_get(target, key);
    if (!read_key_count_fits(node, key, error))
        return false;
    for (size_t i = 0; i < node_item_count(node); i++) {
        struct pattern *pattern = NULL;
        if (!read_key_pattern(arena, node_item(node, i), &pattern, error))
            return false;
        VEC_ADD(arena, patterns, pattern);
    }
    return true;
}

static bool compile_check(struct arena *arena, const struct node *node, struct check *check, struct name_uses *names,
                          struct error *error)
{
    const struct node *that = node;
    if (node->value.kind == VALUE_MAP) {
        if (!node_check_keys(node, job_check_keys, "a check", error))
            return false;
        that = node_get(node, "that");
    }
    if (!that || that->value.kind == VALUE_NULL)
        return FAIL_AT(error, node->at, "a check needs an expression%s", that ? "" : ", under 'that'");
    check->that = expr_compile_condition(arena, that, error);
    if (!check->that)
        return false;
    check->text = value_string(arena, node_to_value(arena, that));
    expr_names(check->that, arena, names);
    return read_key_template(arena, node_get(node, "message"), &check->message, names, error);
}

static bool compile_checks(struct arena *arena, const struct node *node, struct read_steps *steps,
                           struct name_uses *names, struct error *error)
{
    for (size_t i = 0; i < node_item_count(node); i++) {
        struct check check = {0};
        if (!compile_check(arena, node_item(node, i), &check, names, error))
            return false;
        VEC_ADD(arena, &steps->checks, check);
    }
    return true;
}

static bool compile_rows(struct arena *arena, const struct node *node, struct read_plan *plan, struct read_steps *steps,
                         struct error *error)
{
    plan->has_rows = node != NULL;
    if (node && !(steps->rows = row_source_compile(arena, node, &steps->row_names, error)))
        return false;
    VEC_EACH (use, &steps->row_names)
        VEC_ADD(arena, &plan->names, *use);
    return read_plan_check_cycles(plan, NULL, NULL, error);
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

const struct read_plan *read_plan_compile(struct arena *arena, const struct node *target, const struct node *failures,
                                          struct error *error)
{
    struct read_plan *plan = ARENA_NEW(arena, struct read_plan);
    struct read_steps *steps = ARENA_NEW(arena, struct read_steps);
    struct value rules, values;
    plan->steps = steps;
    if (!compile_returncodes(arena, target, steps, error) ||
        !compile_patterns(arena, target, "expect", &steps->expect, error) ||
        !compile_patterns(arena, target, "reject", &steps->reject, error) ||
        !failure_rules_compile(arena, node_get(target, "failures"), failures, plan, &rules, error) ||
        !extractions_compile(arena, node_get(target, "extract"), plan, &values, error) ||
        !compile_rows(arena, node_get(target, "rows"), plan, steps, error) ||
        !compile_checks(arena, node_get(target, "check"), steps, &plan->names, error))
        return NULL;
    plan->source = make_source(arena, target, rules, values);
    return plan;
}

const struct read_plan *read_plan_from_source(struct arena *arena, struct value source, struct error *error)
{
    return read_plan_compile(arena, node_from_value(arena, value_copy(arena, source), (struct position){0}), NULL,
                             error);
}

uint32_t read_plan_value(const struct read_plan *plan, const char *name)
{
    for (uint32_t i = 0; i < plan->values.len; i++)
        if (text_equal(plan->values.items[i].name, name))
            return i;
    return NO_ID;
}

bool read_plan_gives(const struct read_plan *plan, const char *name)
{
    return text_equal(name, "returncode") || text_equal(name, "seconds") ||
           (plan->has_rows && text_equal(name, "rows")) || read_plan_value(plan, name) != NO_ID;
}

const struct failure_rule *read_plan_rule(const struct read_plan *plan, const char *status)
{
    VEC_EACH (rule, &plan->rules)
        if (text_equal(rule->name, status))
            return rule;
    return NULL;
}
