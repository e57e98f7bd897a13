#include "unit.h"

#include "base/text.h"
#include "job/read_plan.h"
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

static const struct read_plan *compile(struct arena *arena, const char *target, const char *failures)
{
    struct error error;
    const struct read_plan *plan = read_plan_compile(arena, parse(arena, target), parse(arena, failures), &error);
    if (!plan)
        fail_msg("%s: %s", target, error.message);
    return plan;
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
        if (read_plan_compile(&arena, parse(&arena, text), NULL, &error))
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
    const struct read_plan *plan =
        compile(&arena, "failures: {own: x, b: {returncode: -9, retry: 2}, c: null}",
                "{a: {match: y, expected: true}, b: z, c: z, failed: {stop: true}, timeout: {stop: 3}}");
    struct strings names = {0};
    VEC_EACH (rule, &plan->rules)
        VEC_ADD(&arena, &names, rule->name);
    assert_string_equal(strings_join(&arena, &names, " "), "own b a failed timeout");
    assert_null(read_plan_rule(plan, "b")->match);
    assert_int_equal(read_plan_rule(plan, "b")->retry, 2);
    assert_true(read_plan_rule(plan, "a")->expected);
    assert_int_equal(read_plan_rule(plan, "failed")->stop, 1);
    assert_int_equal(read_plan_rule(plan, "timeout")->stop, 3);
    assert_null(read_plan_rule(plan, "c"));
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
    assert_true(same_source(&arena, "extract: {v: {match: x, unit: ms}}", "extract: {v: {better: lower, match: x}}"));
    assert_false(same_source(&arena, "extract: {v: {match: x, unit: ms}}", "extract: {v: x}"));
    assert_false(same_source(&arena, "expect: x", "reject: x"));

    struct error error;
    const struct read_plan *plan = compile(
        &arena, "{returncodes: any, expect: 3.10, extract: {v: {match: x, unit: s}}, rows: {file: f}, check: v > 1}",
        "a: x");
    const struct read_plan *again = read_plan_from_source(&arena, plan->source, &error);
    assert_non_null(again);
    assert_string_equal(value_string(&arena, again->source), value_string(&arena, plan->source));
    assert_int_equal(again->rules.len, 1);
    arena_release(&arena);
}

static void test_names(void **state)
{
    (void)state;
    struct arena arena = {0};
    const struct read_plan *plan =
        compile(&arena,
                "extract: {v: {file: $a, json: $b}, w: {value: '${v + c.d}'}, x: '[$e]\\$f'}\n"
                "rows: {read: {t: $g}, sql: 'SELECT :h'}\n"
                "check: {that: i, message: $j}",
                "");
    struct strings names = {0};
    VEC_EACH (use, &plan->names)
        VEC_ADD(&arena, &names, use->name);
    assert_string_equal(strings_join(&arena, &names, " "), "a b v c g h i j");
    assert_true(read_plan_gives(plan, "w") && read_plan_gives(plan, "rows") && read_plan_gives(plan, "seconds"));
    assert_false(read_plan_gives(plan, "a"));
    assert_false(read_plan_gives(compile(&arena, "{}", ""), "rows"));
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
