#include "unit.h"

#include "base/text.h"
#include "expr_fixture.h"

/* A wanted answer that starts with "!" is a part of an error's line. */
struct example {
    const char *input, *wanted;
};

enum input_kind { AS_TEXT, AS_YAML };

static bool answers(struct fixture *fixture, fixture_compiler *compile, enum input_kind kind, struct example example)
{
    const struct node *node = kind == AS_YAML ? fixture_yaml(fixture, example.input)
                                              : fixture_text(fixture, example.input, strlen(example.input));
    const char *got = fixture_show(fixture, compile, node), *wanted = example.wanted;
    bool right = *wanted == '!' ? *got == '!' && strstr(got, wanted + 1) : text_equal(got, wanted);
    if (!right)
        print_error("%.200s gives %.300s, not %s\n", example.input, got, wanted);
    return right;
}

static void check(fixture_compiler *compile, enum input_kind kind, const struct example *examples, size_t count)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        struct fixture fixture;
        fixture_start(&fixture);
        wrong += !answers(&fixture, compile, kind, examples[i]);
        fixture_end(&fixture);
    }
    assert_int_equal(wrong, 0);
}

static void templates(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"plain", "'plain'"},
        {"$n", "3"},
        {"$f", "3.10"},
        {"v$f-${-1.50}-${1e3}-${f + 0}", "'v3.10--1.50-1e3-3.1'"},
        {"${max(f, 1)} ${[f][0]} ${z or f} ${str(f)} ${median([f])}", "'3.10 3.10 3.10 3.10 3.10'"},
        {"$xs", "[1, 'x y']"},
        {"$z", "null"},
        {"$y/${not y}", "'true/false'"},
        {"$$n $$$n $1 $( $? $", "'$n $3 $1 $( $? $'"},
        {"<$d>", "'<$n>'"},
        {"$n.csv ${T.dir}/x ${T['ms']}", "'3.csv /out/T/x 2.50'"},
        {"${'}'}'", "'}\\''"},
        {"$n$n$n$n$n$n$n$n$n$n", "'3333333333'"},
        {"a$z", "!$z is null"},
        {"a$xs", "!join"},
        {"a$T", "!$T is a mapping"},
        {"${n", "!never closed"},
        {"${}", "!expected a name or a value, not '}'"},
        {"${HOME:-x}", "!$${...}"},
    };
    check(expr_compile, AS_TEXT, examples, COUNT_OF(examples));
}

static void what_python_lacks(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"${n > 2}", "true"},
        {"$n > 2 and ${f} < 4", "true"},
        {"[z == null, z != 1, z or 'x', z in [null], not z, true, false]",
         "[true, true, 'x', true, true, true, false]"},
        {"[T][0].dir", "'/out/T'"},
        {"join([1, f, 'a', y], ',')", "'1,3.10,a,true'"},
        {"shards(range(7), 3)", "[[0, 1, 2], [3, 4], [5, 6]]"},
        {"shards([1], 3)", "[[1], [], []]"},
        {"shards([1], 0)", "!above zero"},
        {"chunks(range(5), 2)", "[[0, 1], [2, 3], [4]]"},
        {"chunks([], 2)", "[]"},
        {"dict([[f, 1]])", "{'3.10': 1}"},
        {"[format(f, ''), format(f, '>5'), format(y, '')]", "['3.10', ' 3.10', 'true']"},
        {"[matches(x, '^a.b') for x in [t, 'cab', 1]]", "[true, false, false]"},
        {"matches('xa by', t)", "true"},
        {"false and matches(t, '(')", "!wrong pattern"},
        {"matches(t, t + '(')", "!wrong pattern"},
        {"sorted([2, float('nan'), 1])", "[1, 2, nan]"},
        {"sorted(['1.5 kW', 'idle', '120 W', '71 W'])", "['71 W', '120 W', '1.5 kW', 'idle']"},
        {"[max('950us', '1.2ms'), min('1,200 items', '80 items'), max('9', '10'), '0:59' < '1m2s']",
         "['1.2ms', '80 items', '10', true]"},
        {"sorted(['9.txt', '10.txt']) + sorted(['7b', '13b']) + [min('2024', '2023-12-01')]",
         "['10.txt', '9.txt', '13b', '7b', '2023-12-01']"},
        {"median([2, float('nan'), 1])", "nan"},
        {"n = 3", "!=="},
        {"n && y", "!'and'"},
        {"t.upper()", "!no methods"},
        {"[1..3]", "!range(1, 9)"},
        {"len(1, 2)", "!too many arguments"},
        {"9223372036854775808", "!too large"},
    };
    check(expr_compile_condition, AS_TEXT, examples, COUNT_OF(examples));
}

static void errors_point_inside_the_scalar(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"a: x ${lenn(t)}", "!r.yaml:1:8: unknown function 'lenn'; did you mean 'len'?"},
        {"a: 'x ${T.dri}'", "!r.yaml:1:9: T has no field 'dri'; did you mean 'dir'?"},
        {"a: ${[T][0].mss}", "!r.yaml:1:13: the value has no field 'mss'; did you mean 'ms'?"},
        {"a: |\n  one\n  two ${4 // (n - 3)}\n", "!r.yaml:3:11: division by zero"},
        {"a: ab $nobody", "!r.yaml:1:7: unknown name"},
        {"a: ${1 + * 2}", "!r.yaml:1:10: expected"},
    };
    check(expr_compile, AS_YAML, examples, COUNT_OF(examples));
}

static void nulls_have_their_own_kind_of_error(void **state)
{
    (void)state;
    static const char *const texts[] = {"z < 1",  "1 + z",          "-z",        "abs(z)",          "len(z)",
                                        "z.x",    "sum([1, z])",    "z[0]",      "max(1, z)",       "1 in z",
                                        "z in t", "sorted([z, 1])", "mean([z])", "format(z, '.2f')"};
    struct fixture fixture;
    struct value value;
    fixture_start(&fixture);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(
            fixture_eval(&fixture, expr_compile_condition, fixture_text(&fixture, texts[i], strlen(texts[i])), &value));
        assert_int_equal(fixture.error.kind, ERROR_NULL);
    }
    assert_false(fixture_eval(&fixture, expr_compile_condition, fixture_yaml(&fixture, "t < 1"), &value));
    assert_int_equal(fixture.error.kind, ERROR_INPUT);
    fixture_end(&fixture);
}

static void forms(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"{if: n == 3, then: [a, $n], else: '${1 / 0}'}", "['a', 3]"},
        {"{if: '${n != 3}', then: a}", "null"},
        {"{if: false, then: a, else: {if: true, then: null}}", "null"},
        {"{if: $n, else: b}", "{'if': 3, 'else': 'b'}"},
        {"{for: $n, $n: $$}", "{'for': 3, '$n': '$'}"},
        {"{if: y, then: a, els: b}", "!did you mean 'else'"},
        {"{if: [y], then: a}", "!expected an expression"},
        {"{for: {a: 1..$n, b: 2..$a}, yield: $a$b}", "['22', '32', '33']"},
        {"{for: {a: [1, 1], n: x}, yield: {v: $a$n}}", "[{'v': '1x'}, {'v': '1x'}]"},
        {"{for: {n: 1..$n}, yield: $n}", "[1, 2, 3]"},
        {"{for: {a: [], b: '${1 / 0}'}, yield: 1}", "[]"},
        {"{for: {a: 0..2}, let: {c: '${b + 1}', b: '${4 // a}'}, where: a, yield: $c}", "[5, 3]"},
        {"{for: {a: [1]}, let: {b: $n}, yield: '${[b for n in [9]]}'}", "[[3]]"},
        {"{for: {a: [$T]}, yield: '${a.dir}'}", "['/out/T']"},
        {"{for: {a: 1}, let: {b: $c, c: $b}, yield: 1}", "!cycle"},
        {"{for: {a: 1}, let: {a: 2}, yield: 1}", "!both"},
        {"{for: {a-b: 1}, yield: 1}", "!cannot be a name"},
        {"{for: [a], yield: 1}", "!must be a mapping"},
        {"{for: {a: 1}, if: a, yield: 1}", "!'if'"},
    };
    check(expr_compile, AS_YAML, examples, COUNT_OF(examples));
}

static void series(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"1..4", "[1, 2, 3, 4]"},
        {"-2..2:2", "[-2, 0, 2]"},
        {"0..7:4", "[0, 4]"},
        {"3..1:-1", "[3, 2, 1]"},
        {"3..24x2", "[3, 6, 12, 24]"},
        {"0.1..0.3:0.1", "[0.1, 0.2, 0.3]"},
        {"9223372036854775806..9223372036854775807", "[9223372036854775806, 9223372036854775807]"},
        {"1..9223372036854775807x4294967296", "[1, 4294967296]"},
        {"[0, 2..$n, 3.10, $xs, null]", "[0, 2, 3, 3.10, [1, 'x y'], null]"},
        {"4..$n", "[]"},
        {"$xs", "[1, 'x y']"},
        {"${['1..2']}", "['1..2']"},
        {"v1..v2", "['v1..v2']"},
        {"$T", "[{'dir': '/out/T', 'ms': 2.50}]"},
        {"{if: y, then: [1..2, 5]}", "[1, 2, 5]"},
        {"{if: z, then: 1}", "[]"},
        {"[1, 8..1]", "!r.yaml:1:5: wrong range '8..1': it is empty"},
        {"1..8:0", "!zero"},
        {"0..8x2", "!above zero"},
        {"1..8x1", "!factor"},
        {"1..8:x", "!must end"},
        {"01..10", "!starts with a zero"},
        {"0.5..2", "!needs a step"},
        {"1..99999999999999999999", "!too many digits"},
        {"0..10000000", "!too many values"},
    };
    check(expr_compile_series, AS_YAML, examples, COUNT_OF(examples));
}

static void words_of_text(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {" a  b\n\tc \\\n d", "['a', 'b', 'c', 'd']"},
        {"", "[]"},
        {"$t -$n $f ${n + 1} $e ''", "['a b', '-3', '3.10', '4', '', '']"},
        {"$xs $z $none \"$xs\" ${[[1], [z, 2]]}", "['1', 'x y', '1', 'x y', '1', '2']"},
        {"\"<$t>\" '[$t]' \"${\"a\" + 'b'}\" '${'c d'}'", "['<a b>', '[a b]', 'ab', 'c d']"},
        {"a\\ b \\$n $$n \"\\\"\\a\" '\\' #", "['a b', '$n', '$n', '\"\\\\a', '\\\\', '#']"},
        {"'|' \\; \">\" a|b x>1 ${'|'}", "['|', ';', '>', 'a|b', 'x>1', '|']"},
        {"a | b", "!'|' needs a shell"},
        {"a || b", "!'||' needs"},
        {"a && b", "!'shell:'"},
        {"a; b", "!';' needs"},
        {"a &", "!'&' needs"},
        {"a 2>&1", "!'2>&1' needs"},
        {"a >$t", "!'>' needs"},
        {"a < b", "!'<' needs"},
        {"a 'b", "!never closed"},
        {"a -$xs", "!is a list"},
        {"a $T", "!mapping"},
        {"a ${'\\0'}", "!NUL"},
    };
    check(expr_compile_words, AS_TEXT, examples, COUNT_OF(examples));
}

static void words_of_lists_and_forms(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"[a b, 3.10, true, null, '|', $xs, [c]]", "['a b', '3.10', 'true', '|', '1', 'x y', 'c']"},
        {"[a, {if: y, then: b c}, {for: {i: 1..2}, yield: [-i, $i]}]", "['a', 'b c', '-i', '1', '-i', '2']"},
        {"{if: y, then: b $t}", "['b', 'a b']"},
        {"{if: z, then: b}", "[]"},
        {"true", "['true']"},
        {"[a, {b: c}]", "!r.yaml:1:5: a mapping"},
    };
    check(expr_compile_words, AS_YAML, examples, COUNT_OF(examples));
}

static void what_would_explode_is_refused(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"${range(10 ** 12)}", "!10 million"},
        {"${'a' * 10 ** 12}", "!too long"},
        {"${[1] * 10 ** 12}", "!10 million"},
        {"${[[0] * 10 ** 4] * 10 ** 4}", "!10 million"},
        {"${['a' * 10 ** 6] * 10 ** 6}", "!too much text"},
        {"${shards([], 10 ** 12)}", "!10 million"},
        {"${join(range(10 ** 4), 'a' * 10 ** 6)}", "!too long"},
        {"${replace('a' * 10 ** 4, 'a', 'b' * 10 ** 6)}", "!too long"},
        {"${format(1, '9999999999d')}", "!not a format"},
        {"${2 ** 10 ** 12}", "!overflow"},
        {"${[0 for a in range(10 ** 5) for b in range(10 ** 5) if false]}", "!combinations"},
        {"${[0 for a in ['a' * 10 ** 6] for b in range(10 ** 5) if 'b' in a]}", "!too much work"},
        {"${[len(range(10 ** 6)) for a in range(10 ** 4)]}", "!too much memory"},
        {"{for: {a: 1..1000, b: 1..1000, c: 1..1000}, where: false, yield: 0}", "!combinations"},
    };
    check(expr_compile, AS_YAML, examples, COUNT_OF(examples));
}

static const char *repeat(struct fixture *fixture, const char *before, const char *middle, const char *after, int times)
{
    struct buf text = {0};
    for (int i = 0; i <= 2 * times; i++)
        buf_puts(&text, i < times ? before : i == times ? middle : after);
    return buf_finish(&text, &fixture->arena);
}

static void nesting_is_bounded_and_chains_are_not(void **state)
{
    (void)state;
    static const char *const nests[][2] = {{"(", ")"},  {"[", "]"},           {"-", ""},    {"not ", ""}, {"", "**1"},
                                           {"", "[0]"}, {"1 if 0 else ", ""}, {"abs(", ")"}};
    static const char *const chains[][2] = {{"+1", "20001"}, {"<=1", "true"}, {" and 1", "1"}};
    struct fixture fixture;
    fixture_start(&fixture);
    for (size_t i = 0; i < COUNT_OF(nests); i++)
        assert_true(answers(&fixture, expr_compile_condition, AS_TEXT,
                            (struct example){repeat(&fixture, nests[i][0], "1", nests[i][1], 20000), "!64 deep"}));
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        assert_true(answers(&fixture, expr_compile_condition, AS_TEXT,
                            (struct example){repeat(&fixture, "", "1", chains[i][0], 20000), chains[i][1]}));
    const char *parentheses = repeat(&fixture, "(", "1", ")", 64), *lists = repeat(&fixture, "[", "xs", "]", 64);
    assert_true(answers(&fixture, expr_compile_condition, AS_TEXT, (struct example){parentheses, "1"}));
    assert_true(answers(&fixture, expr_compile_condition, AS_TEXT, (struct example){lists, "!value would be nested"}));
    fixture_end(&fixture);
}

static const char *list_names(struct fixture *fixture,
                              void (*find)(const struct expr *, struct arena *, struct name_uses *), const char *yaml)
{
    struct name_uses uses = {0};
    struct buf text = {0};
    find(expr_compile(&fixture->arena, fixture_yaml(fixture, yaml), &fixture->error), &fixture->arena, &uses);
    VEC_EACH (use, &uses)
        buf_printf(&text, "%s%s%s ", use->name, use->field ? "." : "", use->field ? use->field : "");
    return buf_finish(&text, &fixture->arena);
}

static void names(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_start(&fixture);
    const char *text = "$a ${T.dir} ${b['x'].y if c else len(d)} ${[x + e for x in x]}";
    assert_string_equal(list_names(&fixture, expr_names, text), "a T.dir b.x c d e x ");
    assert_string_equal(list_names(&fixture, expr_computed_names, text), "b.x c d e x ");
    const char *form = "{for: {a: $b, b: $a}, let: {c: $d, d: $e}, where: w, yield: [$a, $c, $g]}";
    assert_string_equal(list_names(&fixture, expr_names, form), "b e w g ");
    assert_string_equal(list_names(&fixture, expr_computed_names, form), "b e w ");
    assert_string_equal(list_names(&fixture, expr_computed_names, "{if: $a, then: $b}"), "a ");
    fixture_end(&fixture);
}

static void descriptions_tell_expressions_apart(void **state)
{
    (void)state;
    static const char *const texts[] = {"1",
                                        "'1'",
                                        "1.0",
                                        "1.00",
                                        "$n",
                                        "$$n",
                                        "a$n",
                                        "[a, $n]",
                                        "['a, b']",
                                        "[a, b]",
                                        "{a: $n}",
                                        "{b: $n}",
                                        "{if: n, then: 1}",
                                        "{if: y, then: 1}",
                                        "{for: {a: 1}, yield: 1}",
                                        "{for: {b: 1}, yield: 1}",
                                        "{for: {a: 1}, where: y, yield: 1}",
                                        "{for: {a: 1}, let: {b: 1}, yield: 1}"};
    struct fixture fixture;
    struct strings seen = {0};
    fixture_start(&fixture);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        VEC_ADD(
            &fixture.arena, &seen,
            fixture_describe(&fixture, expr_compile(&fixture.arena, fixture_yaml(&fixture, texts[i]), &fixture.error)));
    strings_sort_unique(&seen);
    assert_int_equal(seen.len, COUNT_OF(texts));
    fixture_end(&fixture);
}

static bool substitute_description(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                                   struct error *error)
{
    (void)arena;
    *out = value_text(fixture_describe((struct fixture *)scope, part));
    error_set(error, "later");
    error->kind = ERROR_NOT_YET;
    return !text_equal(out->text, "$later");
}

static void substitute_takes_the_place_of_outermost_parts(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_start(&fixture);
    fixture.scope.substitute = substitute_description;
    assert_true(
        answers(&fixture, expr_compile_words, AS_YAML,
                (struct example){"[a, 'x${1 / 0}', {if: c, then: $b}]", "['a', 'x${1 / 0}', 'if(c, $b, null)']"}));
    assert_true(answers(&fixture, expr_compile, AS_YAML, (struct example){"a $later", "!r.yaml:1:3: later"}));
    assert_int_equal(fixture.error.kind, ERROR_NOT_YET);
    fixture_end(&fixture);
}

static bool admit_all_but_secrets(struct scope *scope, const char *path, struct error *error)
{
    buf_printf(&((struct fixture *)scope)->log, "%s ", path + strlen(scope->root));
    return !strstr(path, "secret") || FAIL(error, "not admitted");
}

static void files(void **state)
{
    static const struct example examples[] = {
        {"[exists('abc'), exists('./gone'), exists('')]", "[true, false, false]"},
        {"glob('d/*') + glob('none*')", "['d/a.json', 'd/b.yaml', 'd/c.csv']"},
        {"sha256('abc')", "'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad'"},
        {"[load('d/a.json'), load('d/b.yaml'), load('d/c.csv')]", "[{'a': 1.50}, ['$n'], [{'k': 'x', 'v': 2}]]"},
        {"load('bad.yaml')", "!bad.yaml:"},
        {"load('t.csv')", "!t.csv:"},
        {"load('t.csv', 'decimal', ',', 'totals', 'skip')", "[{'k': 'x', 'v': 1.234}]"},
        {"load('t.csv', 'decimals', ',')", "!no option 'decimals'"},
        {"load('t.csv', 'decimal')", "!one value"},
        {"load('t.csv', 'totals', 'drop')", "!'skip' or 'keep'"},
        {"sha256('gone')", "!No such file"},
        {"sha256('secret')", "!not admitted"},
        {"glob('s*')", "!not admitted"},
    };
    static const char *const contents[][2] = {{"abc", "abc"},
                                              {"d/a.json", "{\"a\": 1.50}"},
                                              {"d/b.yaml", "- $n"},
                                              {"d/c.csv", "k,v\nx,2\n"},
                                              {"bad.yaml", "[1"},
                                              {"secret", ""},
                                              {"t.csv", "k;v\nx;1,234\nTotal;1,234\n"}};
    struct fixture fixture;
    fixture_start(&fixture);
    fixture.scope.root = scratch_root(*state);
    fixture.scope.admit = admit_all_but_secrets;
    for (size_t i = 0; i < COUNT_OF(contents); i++)
        scratch_write(*state, contents[i][0], contents[i][1]);
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_true(answers(&fixture, expr_compile_condition, AS_TEXT, examples[i]));
    assert_string_equal(fixture.log.data, "/abc /gone /d/a.json /d/b.yaml /d/c.csv /abc /d/a.json /d/b.yaml /d/c.csv "
                                          "/bad.yaml /t.csv /t.csv /t.csv /gone /secret /secret ");
    assert_true(
        expr_reads_files(expr_compile(&fixture.arena, fixture_yaml(&fixture, "- a${len(glob(t))}"), &fixture.error)));
    assert_false(expr_reads_files(expr_compile(&fixture.arena, fixture_yaml(&fixture, "${stem(t)}"), &fixture.error)));
    fixture_end(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(templates),
        cmocka_unit_test(what_python_lacks),
        cmocka_unit_test(errors_point_inside_the_scalar),
        cmocka_unit_test(nulls_have_their_own_kind_of_error),
        cmocka_unit_test(forms),
        cmocka_unit_test(series),
        cmocka_unit_test(words_of_text),
        cmocka_unit_test(words_of_lists_and_forms),
        cmocka_unit_test(what_would_explode_is_refused),
        cmocka_unit_test(nesting_is_bounded_and_chains_are_not),
        cmocka_unit_test(names),
        cmocka_unit_test(descriptions_tell_expressions_apart),
        cmocka_unit_test(substitute_takes_the_place_of_outermost_parts),
        scratch_unit_test(files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
