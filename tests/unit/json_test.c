#include "table_check.h"

#include "format/json_path.h"

#include <math.h>

static const char *outcome(struct arena *arena, const char *text)
{
    struct error error;
    struct value value;
    return json_parse(arena, text, strlen(text), "f", &value, &error) ? as_json(arena, value)
                                                                      : error_line(&error, arena);
}

static void documents_are_read(void **state)
{
    static const char *const cases[][2] = {
        {"12", "12"},
        {" null ", "null"},
        {"{\"a\":1,\"µs\":\"a\tNaN\",\"a\":[2]}", "{\"a\": [2], \"µs\": \"a\\tNaN\"}"},
        {"\"\\ud83d\\\\u \\uDC80\"", "\"\xef\xbf\xbd\\\\u \xef\xbf\xbd\""},
        {"\xef\xbb\xbf{\"a\":[3.10,1E3,true,{}]}\r\n", "{\"a\": [3.10, 1E3, true, {}]}"},
        {"[9223372036854775807,-9223372036854775808]", "[9223372036854775807, -9223372036854775808]"},
        {"[9223372036854775808,-9223372036854775809]", "[\"9223372036854775808\", \"-9223372036854775809\"]"},
        {"[\"\\\"99999999999999999999\",99999999999999999999.0]",
         "[\"\\\"99999999999999999999\", 99999999999999999999.0]"},
        {"\"\\u00e9\\ud83d\\ude00\\u0000/'\"", "\"é😀\\u0000/'\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcome(*state, cases[i][0]), cases[i][1]);
}

static void special_floats_are_read(void **state)
{
    struct error error;
    struct value list;
    assert_true(json_parse(*state, "[NaN,Infinity,-Infinity]", 24, "f", &list, &error));
    assert_true(isnan(list.items[0].number) && list.items[1].number == INFINITY && list.items[2].number == -INFINITY);
    assert_string_equal(as_json(*state, list), "[null, null, null]");
}

static void faults_name_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {" ", "f:1: bad JSON: it is empty"},
        {"{}\n{}", "f:2: bad JSON: more text follows"},
        {"{} \"a", "more text follows"},
        {"[1NaN]", "bad JSON"},
        {"1 2", "more text follows"},
        {"[1,\n2,\n]", "f:3: bad JSON: a comma after the last item"},
        {"{\"a\":\n1", "f:2: bad JSON: it ends too soon"},
        {"{'a': 1}", "single quotes"},
        {"// x\n1", "a comment"},
        {"```json\n1\n```", "a Markdown code fence"},
        {"[01]", "malformed number"},
        {"[1.]", "malformed number"},
        {"[1-2]", "malformed number"},
        {"[True]", "bad JSON"},
        {"[\"a\n\"]", "not closed"},
        {"{\"a\\u0000b\" : 1}", "NUL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_holds(outcome(*state, cases[i][0]), cases[i][1]);
}

static void depth_is_limited(void **state)
{
    char text[2 * 5000 + 1] = "";
    memset(text, '[', 200);
    memset(text + 200, ']', 200);
    assert_string_equal(outcome(*state, text), text);
    memset(text, '[', sizeof text - 1);
    assert_holds(outcome(*state, text), "limit of 200");
}

static void files_may_have_other_encodings(void **state)
{
    struct arena arena = {0};
    struct error error;
    struct value value;
    struct buf wide = as_utf16("{\"a\": 1.5}\r\n", false);
    assert_true(json_load(&arena, scratch_write_bytes(*state, "w", wide.data, wide.len), &value, &error));
    assert_string_equal(as_json(&arena, value), "{\"a\": 1.5}");
    assert_true(json_load(&arena, scratch_write(*state, "l", "\"\xb5s \x80\""), &value, &error));
    assert_string_equal(value.text, "µs €");
    buf_release(&wide);
    arena_release(&arena);
}

static void output_is_strict(void **state)
{
    struct value items[] = {
        value_text("\"\\\n\x1b\x7f\xc2\x9b\xff é"),
        {.kind = VALUE_FLOAT, .number = 0.5, .text = ".5"},
        {.kind = VALUE_INT, .integer = 7, .text = "007"},
        {.kind = VALUE_INT, .integer = 1, .text = "+1"},
        value_float(2),
    };
    assert_string_equal(as_json(*state, value_list(items, COUNT_OF(items))),
                        "[\"\\\"\\\\\\n\\u001b\\u007f\\u009b\xef\xbf\xbd é\", 0.5, 7, 1, 2.0]");
}

static void output_may_be_indented(void **state)
{
    struct field fields[] = {{"a", value_list((struct value[]){value_int(1), value_map(NULL, 0)}, 2)}, {"b", {0}}};
    struct buf text = {0};
    json_write(&text, value_map(fields, 2), JSON_INDENTED);
    assert_string_equal(buf_finish(&text, *state), "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": null\n}");
}

static void paths_lead_to_values(void **state)
{
    static const char *const cases[][2] = {
        {"jobs[0].p[\"99.0\"]", "7"},
        {".jobs[-1]", "2"},
        {"['jobs'][0].p['a\\'b']", "8"},
        {"two words", "null"},
        {"job", "there is no 'job' in the document; did you mean 'jobs'? Valid: jobs, two words"},
        {"jobs[2]", "there is no [2] in jobs, which is a list of 2"},
        {"jobs[-3]", "there is no [-3] in jobs, which is a list of 2"},
        {"jobs.p", "there is no 'p' in jobs, which is a list"},
        {"jobs[0].p.99.0", "there is no '99' in jobs[0].p; write a key that holds a dot as [\"99.0\"]"},
    };
    const char *text = "{\"jobs\": [{\"p\": {\"99.0\": 7, \"a'b\": 8}}, 2], \"two words\": null}";
    struct error error;
    struct value document, found;
    assert_true(json_parse(*state, text, strlen(text), "f", &document, &error));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(json_path_check(cases[i][0], &error));
        bool ok = json_path_follow(document, cases[i][0], &found, &error);
        assert_string_equal(ok ? as_json(*state, found) : error_line(&error, *state), cases[i][1]);
    }
    assert_true(json_path_follow(document, ".", &found, &error) && value_equal(found, document));
    static const char *const wrong[] = {"", "a.", "a..b", "a[", "a[x]", "a[1", "a['b]", "a[0]b", "a]"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(json_path_check(wrong[i], &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_unit_test(documents_are_read),
        arena_unit_test(special_floats_are_read),
        arena_unit_test(faults_name_line_and_cause),
        arena_unit_test(depth_is_limited),
        scratch_unit_test(files_may_have_other_encodings),
        arena_unit_test(output_is_strict),
        arena_unit_test(output_may_be_indented),
        arena_unit_test(paths_lead_to_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
