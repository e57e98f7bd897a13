#include "table_check.h"

#include "format/yaml.h"

static const struct node *parse_bytes(struct arena *arena, const char *text, size_t len, struct error *error)
{
    struct source source = {"r.yaml", "/", text, len};
    return yaml_parse(arena, arena_copy(arena, &source, sizeof source), error);
}

/* The document as JSON, or the error. */
static const char *outcome(struct arena *arena, const char *text)
{
    struct error error;
    const struct node *root = parse_bytes(arena, text, strlen(text), &error);
    return root ? as_json(arena, node_to_value(arena, root)) : error_line(&error, arena);
}

static const struct node *parse(struct arena *arena, const char *text)
{
    struct error error;
    const struct node *root = parse_bytes(arena, text, strlen(text), &error);
    if (!root)
        fail_msg("%s", error.message);
    return root;
}

static const char *repeat(struct arena *arena, const char *text, size_t count)
{
    struct buf out = {0};
    while (count--)
        buf_puts(&out, text);
    return buf_finish(&out, arena);
}

static void documents_are_read(void **state)
{
    static const char *const cases[][2] = {
        {"", "null"},
        {"# nothing\n", "null"},
        {"[3.10, 010, no, True, ~, '1', 1e-4]", "[3.10, \"010\", \"no\", true, null, \"1\", 1e-4]"},
        {"{run: ./t $a, time: 00:05:00}", "{\"run\": \"./t $a\", \"time\": \"00:05:00\"}"},
        {"{match: v=(\\d+), pick: median}", "{\"match\": \"v=(\\\\d+)\", \"pick\": \"median\"}"},
        {"#!/usr/bin/env xbench\na: 1", "{\"a\": 1}"},
        {"\xef\xbb\xbf"
         "a: |\r\n  x\r\n  y\r\n",
         "{\"a\": \"x\\ny\\n\"}"},
        {"a: 1\rb: 2\r", "{\"a\": 1, \"b\": 2}"},
        {"---\na: 1\n---\n", "{\"a\": 1}"},
        {"[!!str 1, !!int '2', !!float 3, !!seq []]", "[\"1\", 2, 3, []]"},
        {"{1.50: a, true: b, null: c}", "{\"1.50\": \"a\", \"true\": \"b\", \"null\": \"c\"}"},
        {"[&a 1, *a, &a 2, *a]", "[1, 1, 2, 2]"},
        {"[&m {a: 1, b: 2}, {z: 0, <<: *m, b: 3}]", "[{\"a\": 1, \"b\": 2}, {\"z\": 0, \"a\": 1, \"b\": 3}]"},
        {"{<<: [{a: 1}, {a: 2, b: 2}]}", "{\"a\": 1, \"b\": 2}"},
        {"[5\u00a0ms, 'a:\u00a0']", "[\"5\u00a0ms\", \"a:\u00a0\"]"},
        {"{'<<': 1}", "{\"<<\": 1}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcome(*state, cases[i][0]), cases[i][1]);
}

static void faults_get_a_place_and_a_remedy(void **state)
{
    static const char *const cases[][3] = {
        {"a: 1\nb: 2\na: 3", "r.yaml:3:1:", "on line 1 and on line 3"},
        {"é: [x, ${n}]", "r.yaml:1:8:", "quote the whole value"},
        {"a: {run: echo ${n} b}", "r.yaml:1:15:", "quote the whole value"},
        {"a: {match: x{2}}", "r.yaml:1:13:", "quote a value that holds brackets"},
        {"a:\n\tb: 1", "r.yaml:2:1:", "indent with spaces"},
        {"a: 1\rb: 2\ra: 3", "r.yaml:3:1:", "repeated"},
        {"a: 1\nb:\u00a02\nc: 3", "r.yaml:2:3:", "no-break space"},
        {"a:\u00a0x\n\nb: 2", "r.yaml:1:3:", "no-break space"},
        {"a:\n  b:\u00a0x", "r.yaml:2:5:", "no-break space"},
        {"a: {b:\u00a0x}", "r.yaml:1:7:", "no-break space"},
        {"a:\n\u00a0\u00a0b: 1", "r.yaml:2:1:", "no-break space"},
        {"a:\n  -\u00a0x", "r.yaml:2:4:", "no-break space"},
        {"a: [1,\u00a02]", "r.yaml:1:7:", "no-break space"},
        {"a: 1\u00a0", "r.yaml:1:5:", "no-break space"},
        {"a: 'x'\u00a0", "r.yaml:1:7:", "no-break space"},
        {"a: 5\u00a0ms\nb: time: 1", "r.yaml:2:8:", "quote a value that holds ': '"},
        {"```yaml\na: 1\n```", "r.yaml:1:1:", "Markdown code fence"},
        {"a: \"\\d\"", "r.yaml:1:5:", "single quotes"},
        {"a: 'x\nb: 1\n", "r.yaml:1:4:", "closing quote"},
        {"a: time: 1", "r.yaml:1:8:", "quote a value that holds ': '"},
        {"a: 1\n---\nb: 2", "r.yaml:2:1:", "second YAML document"},
        {"a: !shell x", "r.yaml:1:4:", "!shell"},
        {"a: !!int x", "r.yaml:1:4:", "!!int"},
        {"a: *b", "r.yaml:1:4:", "no anchor &b"},
        {"a: *.c", "r.yaml:1:", "quote a value that starts with"},
        {"a: &b [*b]", "r.yaml:1:8:", "inside its own anchor"},
        {"<<: 1", "r.yaml:1:1:", "merges a mapping"},
        {"<<: {}\n<<: {}", "r.yaml:2:1:", "[*a, *b]"},
        {"a: {{b}}", "r.yaml:1:5:", "a key cannot be a mapping"},
        {"a: \"\\0\"", "r.yaml:1:4:", "NUL"},
        {"a: 1\nb: \x1b", "r.yaml:2:4:", "U+001B"},
        {"a: 1\nb: caf\xe9 x", "r.yaml:2:", "UTF-8"},
        {"\x1f\x8b...", "r.yaml:", "gzip"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_holds(outcome(*state, cases[i][0]), cases[i][1]);
        assert_holds(outcome(*state, cases[i][0]), cases[i][2]);
    }
}

static void utf16_is_read(void **state)
{
    for (int big = 0; big < 2; big++) {
        struct error error;
        struct buf text = as_utf16("a: 1\r\nb: x\r\n", big);
        const struct node *root = parse_bytes(*state, text.data, text.len, &error);
        assert_string_equal(as_json(*state, node_to_value(*state, root)), "{\"a\": 1, \"b\": \"x\"}");
        assert_null(parse_bytes(*state, text.data, text.len - 1, &error));
        buf_release(&text);
    }
}

static const char *nest(struct arena *arena, size_t depth, const char *inside)
{
    return arena_printf(arena, "%s%s%s", repeat(arena, "[", depth), inside, repeat(arena, "]", depth));
}

static void nesting_is_limited_also_through_aliases(void **state)
{
    struct arena *arena = *state;
    assert_string_equal(outcome(arena, nest(arena, 64, "1")), nest(arena, 64, "1"));
    assert_holds(outcome(arena, nest(arena, 65, "")), "limit of 64");
    assert_holds(outcome(arena, nest(arena, 5000, "")), "limit of 64");
    assert_holds(outcome(arena, arena_printf(arena, "[&a %s, %s]", nest(arena, 40, "7"), nest(arena, 23, "*a"))),
                 "[7]");
    assert_holds(outcome(arena, arena_printf(arena, "[&a %s, %s]", nest(arena, 40, ""), nest(arena, 24, "*a"))),
                 "limit of 64");
}

static void size_is_limited(void **state)
{
    struct arena *arena = *state;
    const char *bomb = "- &a0 [1]\n";
    for (int i = 1; i < 10; i++)
        bomb = arena_printf(arena, "%s- &a%d [%s]\n", bomb, i, repeat(arena, arena_printf(arena, "*a%d,", i - 1), 10));
    assert_holds(outcome(arena, bomb), "a million nodes");
    assert_holds(
        outcome(arena, arena_printf(arena, "[&a %s%s]", repeat(arena, "x", 100000), repeat(arena, ", *a", 3000))),
        "256 MiB of text");
    assert_holds(outcome(arena, repeat(arena, "%TAG !a! b\n", 1001)), "limit of 1000");
    assert_holds(outcome(arena, repeat(arena, repeat(arena, " ", 1 << 14), 1025)), "16 MiB");
}

static void large_mappings_find_their_keys(void **state)
{
    struct buf text = {0};
    buf_puts(&text, "<<: {k5: 0, merged: -1}\n");
    for (int i = 0; i < 5000; i++)
        buf_printf(&text, "k%d: %d\n", i, i);
    const struct node *root = parse(*state, buf_finish(&text, *state));
    for (int i = 0; i < 5000; i++)
        assert_int_equal(node_get(root, arena_printf(*state, "k%d", i))->value.integer, i);
    assert_int_equal(node_get(root, "merged")->value.integer, -1);
    assert_null(node_get(root, "k5000"));
}

static void carets_find_the_character(void **state)
{
    static const struct {
        const char *text;
        uint32_t line, column;
    } cases[] = {
        {"a: x Z", 1, 6},
        {"é: é\na: éé Z", 2, 7},
        {"a: &n !!str x Z", 1, 15},
        {"a: 'it''s Z'", 1, 11},
        {"a: \"\\t\\u00e9\\\"Z\"", 1, 15},
        {"a: \"x\\\n   y Z\"", 2, 6},
        {"a: x\n   y\n\n     Z", 4, 6},
        {"a: | # Z\n  x\n\n    y Z\n", 4, 7},
        {"a: >-\r\n  x\r\n  Z\r\n", 3, 3},
        {"\xef\xbb\xbf"
         "a: \"Z\"",
         1, 5},
        {"b: {c: [1]}\r\na: |2\r\n    Z", 3, 5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct node *node = node_get(parse(*state, cases[i].text), "a");
        struct position at = node_position_in(node, strcspn(node->value.text, "Z"));
        assert_int_equal(at.line, cases[i].line);
        assert_int_equal(at.column, cases[i].column);
    }
}

static void shapes_are_checked(void **state)
{
    static const struct key_doc keys[] = {{"timeout", ""}, {"n", ""}, {"on", ""}, {"none", ""}, {NULL, NULL}};
    const struct node *root = parse(*state, "n: 5\non: yes\nnone:\ntimeuot: 1.50");
    struct error error;
    assert_false(node_check_keys(root, keys, "a target", &error));
    assert_holds(error_line(&error, *state), "r.yaml:4:1: unknown key 'timeuot' in a target; did you mean 'timeout'?");
    int64_t number = 9;
    assert_true(node_get_int(root, "none", 0, 1, &number, &error) && number == 9);
    assert_true(node_get_int(root, "n", 5, 5, &number, &error) && number == 5);
    assert_false(node_get_int(root, "n", 0, 4, &number, &error));
    assert_string_equal(error.message, "'n' must be at most 4, not 5");
    bool flag;
    assert_false(node_get_bool(root, "on", &flag, &error));
    assert_string_equal(error.message, "'on' must be true or false, not the text 'yes'");
    const char *text = NULL;
    assert_true(node_get_text(root, "timeuot", &text, &error));
    assert_string_equal(text, "1.50");
    assert_non_null(node_entry(root, "none"));
    assert_int_equal(node_item_count(node_get(root, "none")), 0);
    assert_int_equal(node_item_count(node_get(root, "n")), 1);
}

static void values_become_nodes(void **state)
{
    struct value value = node_to_value(*state, parse(*state, "{a: [1, {b: 2.50}], c: null}"));
    const struct node *node = node_from_value(*state, value, (struct position){0});
    assert_string_equal(as_json(*state, node_to_value(*state, node)), "{\"a\": [1, {\"b\": 2.50}], \"c\": null}");
}

static void files_know_their_folder(void **state)
{
    struct arena arena = {0};
    struct error error;
    const struct node *root = yaml_load(&arena, scratch_write(*state, "sub/r.yaml", "a: 1"), "shown", &error);
    assert_string_equal(root->at.source->path, "shown");
    assert_string_equal(root->at.source->folder, scratch_path(*state, "sub"));
    assert_null(yaml_load(&arena, scratch_path(*state, "absent"), "absent", &error));
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_unit_test(documents_are_read),
        arena_unit_test(faults_get_a_place_and_a_remedy),
        arena_unit_test(utf16_is_read),
        arena_unit_test(nesting_is_limited_also_through_aliases),
        arena_unit_test(size_is_limited),
        arena_unit_test(large_mappings_find_their_keys),
        arena_unit_test(carets_find_the_character),
        arena_unit_test(shapes_are_checked),
        arena_unit_test(values_become_nodes),
        scratch_unit_test(files_know_their_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
