#include "table_check.h"

#include "format/write_table.h"

static const char *written(struct arena *arena, const char *json, const char *format_name, bool raw)
{
    struct error error;
    struct value list;
    struct table table;
    enum table_format format;
    struct buf out = {0};
    assert_true(json_parse(arena, json, strlen(json), "f", &list, &error));
    assert_true(table_from_mappings(arena, list, &table));
    assert_true(table_format_named(format_name, &format));
    table_write(&out, &table, format, raw);
    return buf_finish(&out, arena);
}

static void each_format_is_written(void **state)
{
    const char *rows = "[{\"a\": 3.10, \"b\": \"x,\\\"y\\\"\"}, {\"c\": [1, 2], \"a\": -1, \"b\": true}]";
    assert_string_equal(written(*state, rows, "json", false), "[\n"
                                                              "  {\"a\": 3.10, \"b\": \"x,\\\"y\\\"\", \"c\": null},\n"
                                                              "  {\"a\": -1, \"b\": true, \"c\": [1, 2]}\n"
                                                              "]\n");
    assert_string_equal(written(*state, "[{\"a\": 1}, {}]", "jsonl", false), "{\"a\": 1}\n{\"a\": null}\n");
    assert_string_equal(written(*state, rows, "csv", false), "a,b,c\n3.10,\"x,\"\"y\"\"\",\n-1,true,\"[1, 2]\"\n");
    assert_string_equal(written(*state, "[{\"a\": \"x\\ty\", \"b\": 1}]", "tsv", false), "a\tb\n\"x\ty\"\t1\n");
    assert_string_equal(written(*state, "[{\"a\": 1, \"b_c\": \"x\"}]", "md", false),
                        "| a | b_c |\n| ---: | --- |\n| 1 | x |\n");
    assert_string_equal(written(*state, "[]", "json", false), "[]\n");
    assert_string_equal(written(*state, "[{\"a\": null}]", "csv", false), "a\n\"\"\n");
    enum table_format format;
    assert_false(table_format_named("xlsx", &format));
}

static void text_stays_text(void **state)
{
    const char *rows = "[{\"=a\": \"+1\", \"b\": \"@x,y\", \"c\": \"x;=1\", \"d\": \"--flag\"}]";
    assert_string_equal(written(*state, rows, "csv", false), "'=a,b,c,d\n'+1,\"'@x,y\",\"x;=1\",'--flag\n");
    assert_string_equal(written(*state, rows, "csv", true), "=a,b,c,d\n+1,\"@x,y\",\"x;=1\",--flag\n");
    assert_holds(written(*state, "[{\"a\": \"<b>|*x* _y_\\n[l](u) `c` &\\\\\"}]", "md", false),
                 "| &lt;b&gt;\\|\\*x\\* \\_y\\_ \\[l\\](u) \\`c\\` &amp;\\\\ |\n");
}

static void names_are_made_distinct(void **state)
{
    const char *names[] = {"a", "A", "a_2", "b", "a"};
    struct strings distinct = table_distinct_names(*state, &(struct strings){names, COUNT_OF(names), 0});
    assert_string_equal(strings_join(*state, &distinct, " "), "a A_3 a_2 b a_4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_unit_test(each_format_is_written),
        arena_unit_test(text_stays_text),
        arena_unit_test(names_are_made_distinct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
