/* Compiles `failures`. */
#include "base/text.h"
#include "extract/rule_keys.h"
#include "store/status.h"

#include <ctype.h>

enum { MOST_RETRIES = 1000, MOST_IN_A_ROW = 1000 * 1000 * 1000 };

const struct key_doc failure_rule_keys[] = {
    {"match", "a pattern that the job's output must hold"},
    {"returncode", "the exit statuses that fit; a negative one is a signal"},
    {"expected", "a finding, not an error: the run still exits 0"},
    {"kill", "watch the live log, and end the job when the pattern appears"},
    {"retry", "how many further attempts to make"},
    {"stop", "start no more jobs: true, or after so many in a row"},
    {"prune", "skip the jobs that have later values of these axes"},
    {"transient", "not a result: the next run tries again"},
    {NULL, NULL},
};

static bool check_name(const struct node_entry *entry, struct error *error)
{
    const char *name = entry->name;
    if (!status_is_failure(name))
        return FAIL_AT(error, entry->at, "a rule cannot be named '%s': no job that fails has that status", name);
    bool plain = text_is_name_character(*name);
    for (const char *at = name; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-.", *at));
    if (!plain)
        return FAIL_AT(error, entry->at, "a rule's name is a status: use only letters, digits, '_', '-' and '.'");
    return true;
}

static bool read_count(const struct node *rule, const char *key, int64_t most, uint32_t *out, struct error *error)
{
    const struct node *node = node_get(rule, key);
    int64_t count = 0;
    if (node && node->value.kind == VALUE_BOOL && text_equal(key, "stop"))
        count = node->value.boolean;
    else if (!rule_key_literal(node, key, error) || !node_get_int(rule, key, 0, most, &count, error))
        return false;
    *out = (uint32_t)count;
    return true;
}

static bool check_sense(const struct node_entry *entry, const struct failure_rule *rule, struct error *error)
{
    static const char *const built_in[] = {status_names[STATUS_FAILED], status_names[STATUS_TIMEOUT],
                                           status_names[STATUS_MISMATCH]};
    bool by_status = rule->returncodes.kind == VALUE_LIST;
    if (rule->kill && !rule->match)
        return FAIL_AT(error, node_entry(entry->node, "kill")->at, "'kill' needs a 'match' to watch for");
    if (rule->kill && by_status)
        return FAIL_AT(error, node_entry(entry->node, "returncode")->at,
                       "'returncode' cannot go with 'kill': a job that is still running has no exit status");
    bool has_policy = rule->expected || rule->transient || rule->retry || rule->stop || rule->prune;
    if ((rule->match || by_status) && has_policy && status_is(rule->name, STATUS_FAILED)) {
        error_at(error, entry->at,
                 "the policy of 'failed' holds for every failed job, not only those that this rule fits");
        error_hint(error, "give the rule a name of its own");
        return false;
    }
    if (rule->match || by_status)
        return true;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (text_equal(rule->name, built_in[i]))
            return true;
    error_at(error, entry->at, "the rule '%s' fits no job: it has neither 'match' nor 'returncode'", rule->name);
    error_hint(error, "only the built-in statuses failed, timeout and mismatch can have a policy alone");
    return false;
}

static bool compile_rule(struct arena *arena, const struct node_entry *entry, struct failure_rule *rule,
                         struct error *error)
{
    const struct node *node = entry->node;
    *rule = (struct failure_rule){.name = entry->name};
    if (!check_name(entry, error))
        return false;
    if (node->value.kind != VALUE_MAP || rule_key_is_form(node))
        return rule_key_pattern(arena, node, &rule->match, error);
    rule->prune = node_get(node, "prune");
    return node_check_keys(node, failure_rule_keys, "a failure rule", error) &&
           rule_key_pattern(arena, node_get(node, "match"), &rule->match, error) &&
           rule_key_statuses(arena, node, "returncode", &rule->returncodes, error) &&
           rule_key_bool(node, "expected", &rule->expected, error) &&
           rule_key_bool(node, "transient", &rule->transient, error) &&
           rule_key_bool(node, "kill", &rule->kill, error) &&
           read_count(node, "retry", MOST_RETRIES, &rule->retry, error) &&
           read_count(node, "stop", MOST_IN_A_ROW, &rule->stop, error) && check_sense(entry, rule, error);
}

/* Adds the rules of `map` that `winner` does not name. */
static bool add_rules(struct arena *arena, const struct node *map, const struct node *winner, struct rules *rules,
                      struct fields *source, struct error *error)
{
    if (!map || map->value.kind == VALUE_NULL)
        return true;
    if (!node_expect(map, VALUE_MAP, "'failures'", error) || !rule_key_count_fits(map, "failures", error))
        return false;
    for (const struct node_entry *entry = map->entries; entry < map->entries + map->value.len; entry++) {
        struct failure_rule rule;
        if (entry->node->value.kind == VALUE_NULL)
            continue;
        if (!compile_rule(arena, entry, &rule, error))
            return false;
        if (winner && node_entry(winner, entry->name))
            continue;
        VEC_ADD(arena, &rules->failures, rule);
        VEC_ADD(arena, source, (struct field){entry->name, node_to_value(arena, entry->node)});
    }
    return true;
}

bool failure_rules_compile(struct arena *arena, const struct node *own, const struct node *shared, struct rules *rules,
                           struct value *source, struct error *error)
{
    struct fields fields = {0};
    if (!add_rules(arena, own, NULL, rules, &fields, error) || !add_rules(arena, shared, own, rules, &fields, error))
        return false;
    if (fields.len > RULES_MOST_ENTRIES)
        return FAIL_AT(error, own ? own->at : shared->at, "'failures' has more than %d entries", RULES_MOST_ENTRIES);
    *source = fields.len ? value_map(fields.items, fields.len) : value_null();
    return true;
}
