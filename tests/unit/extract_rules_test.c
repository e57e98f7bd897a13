#include "unit.h"

#include "base/text.h"
#include "extract/rules.h"
#include "format/yaml.h"

static const struct node *parse(struct arena *arena, const char *text)
{
    struct error error;
    struct source *source = ARENA_NEW(arena, struct source);
    *source = (struct source){.path = "r.yaml", .folder = "/", .text = text, .len = strlen(text)};
    const struct node *node = yaml_parse(arena, source, &error);
    if (!node)
        fail_msg("%s: %s", text, error.message);
    return node;
}

static const struct rules *compile(struct arena *arena, const char *target, const char *failures)
{
    struct error error;
    const struct rules *rules = rules_compile(arena, parse(arena, target), parse(arena, failures), &error);
    if (!rules)
        fail_msg("%s: %s", target, error.message);
    return rules;
}

static void test_mistakes_are_found_at_their_place(void **state)
{
    (void)state;
    /* The target, the text that the error points at, and part of its message or hint. */
    static const char *const cases[][3] = {
        {"returncodes: [0, 256]", "256", "from 0 to 255"},
        {"returncodes: []", "[]", "no exit status"},
        {"returncodes: $ok", "$ok", "cannot be a template"},
        {"returncodes: {if: a, then: 1}", "{if", "cannot be a template"},
        {"expect: [ok, a(]", "a(", "wrong pattern"},
        {"expect: size $n", "$n", "no template"},
        {"reject: [[0-9]]", "[0-9", "single quotes"},
        {"reject: ''", "''", "empty"},
        {"failures: [a]", "[a]", "mapping"},
        {"failures: {pass: x}", "pass", "cannot be named"},
        {"failures: {pending: {stop: 1}}", "pending", "cannot be named"},
        {"failures: {failed: {returncode: 3, expected: true}}", "failed", "every failed job"},
        {"failures: {a b: x}", "a b", "only letters"},
        {"failures: {oom: {mach: x}}", "mach", "match"},
        {"failures: {oom: {expected: true}}", "oom", "fits no job"},
        {"failures: {oom: {returncode: 1, kill: true}}", "kill", "needs a 'match'"},
        {"failures: {oom: {match: x, kill: true, returncode: 1}}", "returncode", "cannot go with 'kill'"},
        {"failures: {oom: {match: x, retry: $n}}", "$n", "cannot be a template"},
        {"failures: {oom: {match: x, stop: -1}}", "-1", "stop"},
        {"extract: {status: x}", "status", "reserved"},
        {"extract: {a/b: x}", "a/b", "cannot name a value"},
        {"extract: {v: {optional: true}}", "{optional", "needs 'match'"},
        {"extract: {v: $w}", "$w", "{value: ...}"},
        {"extract: {v: {match: x, value: 1}}", "match", "cannot go with 'value'"},
        {"extract: {v: {match: x, file: f, json: a}}", "json", "cannot go with 'match'"},
        {"extract: {v: {json: a}}", "json", "needs a 'file'"},
        {"extract: {v: {file: f, json: 'a[x'}}", "'a[x", "a[x"},
        {"extract: {v: {match: x, pick: lats}}", "lats", "last"},
        {"extract: {v: {match: x, pick: sum, type: text}}", "pick", "cannot go with"},
        {"extract: {v: {match: x, type: text, better: lower}}", "better", "for numbers"},
        {"extract: {v: {file: f, type: file}}", "type", "value: PATH"},
        {"extract: {a: {value: $b}, b: {value: $c}, c: {value: $b }}", "$b }", "b -> c -> b"},
        {"{extract: {n: {value: $rows}}, rows: {file: $n}}", "$n", "n -> rows -> n"},
        {"rows: t.csv", "t.csv", "{file: NAME}"},
        {"rows: {match: (x)}", "(x)", "no named group"},
        {"rows: {file: f, decimal: x}", "x}", "'decimal'"},
        {"rows: {file: f, separator: ab}", "ab", "one character"},
        {"rows: {file: f, header: (}", "(", "wrong pattern"},
        {"rows: {file: f, sql: SELECT 1}", "file", "entry of 'read'"},
        {"rows: {read: {t: f}}", "read", "needs 'sql'"},
        {"rows: {read: {t: f}, sql: SELEC 1}", "SELEC", "syntax"},
        {"rows: {read: {t: {fil: f}}, sql: SELECT 1}", "fil", "file"},
        {"check: {message: no}", "{message", "needs an expression"},
        {"check: {that: a, mesage: no}", "mesage", "message"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = {0};
        struct error error;
        const char *text = cases[i][0];
        if (rules_compile(&arena, parse(&arena, text), NULL, &error))
            fail_msg("accepted: %s", text);
        /* An error about a name may point at its $ or at its first letter. */
        size_t column = (size_t)(strstr(text, cases[i][1]) - text) + 1;
        bool placed = error.at.column == column || (*cases[i][1] == '$' && error.at.column == column + 1);
        if (!placed || !strstr(error_line(&error, &arena), cases[i][2]))
            fail_msg("%s: %s", text, error_line(&error, &arena));
        arena_release(&arena);
    }
}

static void test_a_target_replaces_and_removes_rules(void **state)
{
    (void)state;
    struct arena arena = {0};
    const struct rules *rules =
        compile(&arena, "failures: {own: x, b: {returncode: -9, retry: 2}, c: null}",
                "{a: {match: y, expected: true}, b: z, c: z, failed: {stop: true}, timeout: {stop: 3}}");
    struct strings names = {0};
    VEC_EACH (rule, &rules->failures)
        VEC_ADD(&arena, &names, rule->name);
    assert_string_equal(strings_join(&arena, &names, " "), "own b a failed timeout");
    assert_null(rules_for_status(rules, "b")->match);
    assert_int_equal(rules_for_status(rules, "b")->retry, 2);
    assert_true(rules_for_status(rules, "a")->expected);
    assert_int_equal(rules_for_status(rules, "failed")->stop, 1);
    assert_int_equal(rules_for_status(rules, "timeout")->stop, 3);
    assert_null(rules_for_status(rules, "c"));
    arena_release(&arena);
}

static bool same_source(struct arena *arena, const char *a, const char *b)
{
    return text_equal(value_string(arena, compile(arena, a, "")->source),
                      value_string(arena, compile(arena, b, "")->source));
}

static void test_the_source_holds_what_can_change_a_result(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_true(same_source(&arena, "{run: a, extract: {v: x, w: null}}", "{run: b, extract: {v: {match: x}}}"));
    assert_true(
        same_source(&arena, "extract: {v: {match: x, type: number}}", "extract: {v: {better: lower, match: x}}"));
    const struct rules *ms = compile(&arena, "extract: {v: {match: x, unit: ms}}", "");
    const struct rules *bare = compile(&arena, "extract: {v: {match: x, better: lower}}", "");
    assert_true(hash_equal(ms->key, bare->key) && !hash_equal(ms->units, bare->units) && !hash_is_zero(bare->units));
    assert_false(same_source(&arena, "extract: {v: {match: x, unit: ms}}", "extract: {v: x}"));
    assert_false(same_source(&arena, "expect: x", "reject: x"));

    struct error error;
    const struct rules *rules = compile(
        &arena, "{returncodes: any, expect: 3.10, extract: {v: {match: x, unit: s}}, rows: {file: f}, check: v > 1}",
        "a: x");
    const struct rules *again = rules_from_source(&arena, rules->source, &error);
    assert_non_null(again);
    assert_string_equal(value_string(&arena, again->source), value_string(&arena, rules->source));
    assert_int_equal(again->failures.len, 1);
    arena_release(&arena);
}

static void test_names(void **state)
{
    (void)state;
    struct arena arena = {0};
    const struct rules *rules = compile(&arena,
                                        "extract: {v: {file: $a, json: $b}, w: {value: '${v + c.d}'}, x: '[$e]\\$f'}\n"
                                        "rows: {read: {t: $g}, sql: 'SELECT :h'}\n"
                                        "check: {that: i, message: $j}",
                                        "");
    struct strings names = {0};
    VEC_EACH (use, &rules->names)
        VEC_ADD(&arena, &names, use->name);
    assert_string_equal(strings_join(&arena, &names, " "), "a b v c g h i j");
    assert_true(rules_give(rules, "w") && rules_give(rules, "rows") && rules_give(rules, "seconds"));
    assert_false(rules_give(rules, "a"));
    assert_false(rules_give(compile(&arena, "{}", ""), "rows"));
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mistakes_are_found_at_their_place),
        cmocka_unit_test(test_a_target_replaces_and_removes_rules),
        cmocka_unit_test(test_the_source_holds_what_can_change_a_result),
        cmocka_unit_test(test_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
