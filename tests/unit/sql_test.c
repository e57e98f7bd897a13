#include "table_check.h"

#include "base/text.h"
#include "sql/sql.h"

static const char *const tables[][2] = {
    {"t", "[{\"n\": 1, \"g\": \"a\", \"v\": 3.10, \"ok\": true, \"l\": [1, 2], \"Device Time\": \"12 ms\"},"
          " {\"n\": 2, \"g\": \"b\", \"v\": NaN, \"ok\": false, \"l\": {\"k\": 1}},"
          " {\"n\": 4, \"g\": \"a\", \"v\": 1e2, \"ok\": true, \"l\": []}]"},
    {"u", "[{\"n\": 2.0, \"w\": \"x\"}, {\"n\": \"4\", \"w\": \"y\"}, {\"n\": 2, \"w\": \"Z\"}, {\"w\": \"none\"}]"},
    {"alike", "[{\"v\": 3.1, \"V\": 1}, {\"v\": 3.10}]"},
    {"m", "[{\"x\": 4, \"end\": 9}, {\"x\": \"12 ms\", \"end\": \"late\"}, {\"x\": 7}, {}]"},
    {"empty", "[]"},
    {"broken", "["},
};

static bool load(void *arena, const char *name, const struct table **table, struct error *error)
{
    size_t i = 0;
    while (!text_equal(tables[i][0], name))
        i++;
    struct value list;
    struct table *made = ARENA_NEW(arena, struct table);
    *table = made;
    return json_parse(arena, tables[i][1], strlen(tables[i][1]), name, &list, error) &&
           table_from_mappings(arena, list, made);
}

/* The rows as `[1, a] [2, b]`, or the error. `path` is the file of the table "f". */
static const char *ask(struct arena *arena, const char *sql, const char *path)
{
    struct sql_source sources[COUNT_OF(tables) + 1] = {{.name = "f", .path = path ? path : "/absent"}};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        sources[i + 1] = (struct sql_source){.name = tables[i][0], .load = load, .context = arena, .open_ended = true};
    struct value list[] = {value_int(1), value_int(4)};
    struct field bindings[] = {{"g", value_text("a")}, {"odd", value_text("x' OR '1")}, {"ns", value_list(list, 2)}};
    struct error error;
    struct table result;
    if (!sql_query(arena, sql, sources, COUNT_OF(sources), value_map(bindings, 3), &result, &error))
        return error_line(&error, arena);
    struct buf out = {0};
    for (size_t row = 0; row < result.row_count; row++) {
        buf_puts(&out, row ? " " : "");
        value_print(&out, value_list(result.rows[row], result.columns.len));
    }
    return buf_finish(&out, arena);
}

#define ANSWERS(sql, expected) assert_string_equal(ask(*state, sql, NULL), expected)
#define REFUSES(sql, part) assert_holds(ask(*state, sql, NULL), part)

static void values_pass_through_unchanged(void **state)
{
    ANSWERS("SELECT v, ok, l FROM t ORDER BY n DESC", "[1e2, true, []] [nan, false, {k: 1}] [3.10, true, [1, 2]]");
    ANSWERS("WITH c AS (SELECT g, v AS x FROM t WHERE n < 4) SELECT x FROM c WHERE g = 'a' GROUP BY x", "[3.10]");
    ANSWERS("SELECT v + 0, ok + 0 FROM t WHERE n = 1", "[3.1, 1]");
    ANSWERS("SELECT v, V_2 FROM alike", "[3.1, 1] [3.1, null]");
    ANSWERS("SELECT ok FROM t WHERE n = 2 UNION ALL SELECT 1", "[0] [1]");
    ANSWERS("SELECT v FROM u LEFT JOIN t USING (n) WHERE w = 'none'", "[null]");
}

static void nan_is_missing_and_never_zero(void **state)
{
    ANSWERS("SELECT min(v), count(v), avg(v) FROM t", "[3.1, 2, 51.55]");
    ANSWERS("SELECT v * 2, v < 1, v >= 1 FROM t WHERE n = 2", "[null, null, null]");
}

static void parameters_are_data(void **state)
{
    ANSWERS("SELECT n FROM t WHERE g = :g", "[1] [4]");
    ANSWERS("SELECT count(*) FROM t WHERE g = :odd", "[0]");
    ANSWERS("SELECT rowid FROM t WHERE n IN (SELECT value FROM json_each(:ns))", "[1] [3]");
    REFUSES("SELECT :other", ":other has no value");
    struct strings names = {0};
    struct error error;
    assert_true(sql_check(*state, "SELECT :a, ':no', x FROM nowhere WHERE y = :b + :a; -- :c", &names, &error));
    assert_string_equal(strings_join(*state, &names, " "), "a b");
}

static void only_one_select_is_taken(void **state)
{
    static const char *const writes[] = {
        "DELETE FROM t",
        "WITH c AS (SELECT 1) INSERT INTO t SELECT * FROM c",
        "CREATE TABLE x AS SELECT 1",
        "ATTACH ':memory:' AS x",
        "PRAGMA user_version",
        "VACUUM",
        "BEGIN",
        "EXPLAIN SELECT 1",
        "DROP TABLE IF EXISTS t",
    };
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        REFUSES(writes[i], "can only read");
    REFUSES("SELECT * FROM pragma_database_list", "not authorized");
    REFUSES("SELECT 1; SELECT 2", "one statement");
    REFUSES("-- nothing", "empty");
    REFUSES("SELECT case FROM t", "double quotes");
    REFUSES("SELECT a FROM nowhere x y", "syntax error");
    REFUSES("SELECT $n", "write :name");
    REFUSES("SELECT ${n}", "write :name");
}

static void wrong_names_get_suggestions(void **state)
{
    REFUSES("SELECT \"Devise Time\" FROM t", "did you mean 'Device Time'?");
    REFUSES("SELECT t.\"Devise Time\" FROM t", "did you mean 'Device Time'?");
    REFUSES("SELECT n FROM t WHERE g = \"something\"", "single quotes");
    REFUSES("SELECT 1 FROM alkie", "did you mean 'alike'?");
    REFUSES("SELECT 1 FROM broken", "broken:1: bad JSON");
    REFUSES("SELECT 1 FROM f", "/absent");
    ANSWERS("SELECT count(*), median(e.ms), max(\"a b\") FROM empty e", "[0, null, null]");
}

static void joins_find_every_match(void **state)
{
    ANSWERS("SELECT t.n, w FROM t JOIN u USING (n) ORDER BY w", "[2, Z] [2, x]");
    ANSWERS("SELECT w FROM t CROSS JOIN u ON u.n = CAST(t.n AS INTEGER)", "[x] [Z] [y]");
    ANSWERS("SELECT w FROM t CROSS JOIN u ON u.rowid = t.n", "[x] [y] [none]");
    ANSWERS("SELECT w FROM t CROSS JOIN u ON u.n IS t.v", "[none]");
    ANSWERS("SELECT b.w FROM u a CROSS JOIN u b ON b.w = lower(a.w) COLLATE NOCASE WHERE a.w = 'Z'", "[Z]");
    ANSWERS("SELECT n FROM t WHERE g IN ('b', 'a')", "[1] [2] [4]");
}

static void functions_are_added(void **state)
{
    ANSWERS("SELECT median(n), percentile(n, 75), mad(n), round(geomean(n), 9), round(stddev(n), 4), ci_low(n) FROM t",
            "[2, 3.0, 1.0, 2.0, 1.5275, null]");
    ANSWERS("SELECT ci_low(value), ci_high(value) FROM json_each('[9,1,8,2,7,3,6,4,5]')", "[2.0, 8.0]");
    ANSWERS("SELECT median(n) OVER w, sum(n) OVER w FROM t WINDOW w AS (ORDER BY n ROWS 1 PRECEDING)",
            "[1, 1] [1.5, 3] [3.0, 6]");
    ANSWERS("SELECT sum(n), total(n), sum(NULL), total(NULL) FROM u", "[8.0, 8.0, null, 0.0]");
    ANSWERS(
        "SELECT capture('k=8', 'k=(\\d+)') + 1, capture('a 1.5', '\\S+$') * 2, capture('x', 'y'), capture(NULL, 'y')",
        "[9, 3.0, null, null]");
    ANSWERS("SELECT n FROM t WHERE 'ab' REGEXP '^' || g", "[1] [4]");
    REFUSES("SELECT sum(\"Device Time\") FROM t", "sum() needs numbers, but met the text '12 ms'");
    REFUSES("SELECT median(g) FROM t", "median() needs numbers");
    REFUSES("SELECT sum(9223372036854775807) FROM t", "overflows");
    REFUSES("SELECT percentile(n, 101) FROM t", "from 0 to 100");
    REFUSES("SELECT capture('x', '(')", "parenthesis");
}

static void text_is_never_taken_for_a_number(void **state)
{
    static const char *const computed[] = {
        "x * 2",
        "2/x",
        "-x",
        "1e-3*m.\"x\"",
        "[x] % 2",
        "x /* ' */ + 1",
        "abs(x)",
        "round(x, 1)",
        "(x) - 1",
        "coalesce(x, 0) + 1",
        "sum(x * 2)",
        "1 + CASE WHEN 1 THEN x END",
        "CASE x WHEN 4 THEN 0 ELSE x END * 2",
        "lag(x) OVER (ORDER BY rowid) - 1",
        "(SELECT y + 1 FROM (SELECT x AS y))",
        "(x, 1) = (2, 2), x + 1",
        "sqrt(x)",
        "~x",
        "x COLLATE nocase + 1",
        "json_array(x) ->> 0 * 2",
    };
    for (size_t i = 0; i < COUNT_OF(computed); i++)
        REFUSES(arena_printf(*state, "SELECT %s FROM m", computed[i]), "cannot compute with the text '12 ms' in ");
    static const char *const ordered[] = {
        "x > 5",  "5<=x",      "x >= -5",           "rowid * 2 < x",   "x < rowid",       "x NOT BETWEEN 1 AND 5",
        "max(x)", "min(1, x)", "5 BETWEEN 1 AND x", "(1, x) < (1, 5)", "max(DISTINCT x)", "x || '' > 5",
    };
    for (size_t i = 0; i < COUNT_OF(ordered); i++)
        REFUSES(arena_printf(*state, "SELECT %s FROM m", ordered[i]), "compare a number with the text '");
    REFUSES("SELECT 0 + x FROM m UNION SELECT 0 ORDER BY 0 + m.X DESC", "cannot compute with the text '12 ms' in x");
    REFUSES("SELECT \"max(x)\" FROM (SELECT max(x) FROM m)", "compare a number with the text '12 ms' in x");
    REFUSES("SELECT CASE WHEN x THEN end - 1 END FROM m", "the text 'late' in end");
    REFUSES("SELECT n FROM t WHERE n > '2'", "a number in none");
    REFUSES("SELECT 'Device Time' / 1000 FROM t", "double quotes");
    REFUSES("SELECT n FROM t WHERE n > :g", "the text 'a' in :g");
    REFUSES("SELECT n FROM u WHERE n > 1", "the text '4' in n");
}

static void text_can_be_left_out_converted_or_used_as_text(void **state)
{
    ANSWERS("SELECT x * 2 FROM m WHERE typeof(x) != 'text' AND x > 5", "[14]");
    ANSWERS("WITH c AS (SELECT * FROM m WHERE typeof(x) != 'text') SELECT max(x), rowid FROM m WHERE x IN "
            "(SELECT x FROM c WHERE x < 9)",
            "[7, 3]");
    ANSWERS("SELECT sum(capture(x, '\\d+') * 2), max(CAST(x AS REAL)) FROM m", "[46, 12.0]");
    ANSWERS("SELECT max(CASE WHEN rowid != 2 THEN x + 1 END), count(*) * 2 FROM m", "[8, 8]");
    ANSWERS("SELECT n * 2 FROM u WHERE w = 'y'", "[8]");
    ANSWERS("SELECT max(g), min(w) FROM t, u WHERE g >= 'a' AND w COLLATE nocase BETWEEN 'y' AND 'zz'", "[b, Z]");
    ANSWERS("SELECT x || '!' > '2', 'a-b*' || x, x IS NOT NULL > 0 FROM m WHERE rowid = 2", "[1, a-b*12 ms, 1]");
    ANSWERS("SELECT sum(n) OVER (ORDER BY n ROWS BETWEEN 2 - 1 PRECEDING AND CURRENT ROW) FROM t", "[1] [3] [6]");
    ANSWERS("SELECT count(*) OVER (ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM t", "[2] [2] [1]");
    ANSWERS("SELECT sum(n) OVER w FROM t WINDOW w AS (ORDER BY n DESC RANGE (3) - (1) PRECEDING)", "[4] [6] [3]");
    ANSWERS("SELECT n FROM t WHERE (n, g) < (SELECT 2, 'c')", "[1] [2]");
    ANSWERS("SELECT \"max(\"\"n\"\")\" FROM (SELECT max(\"n\") FROM t)", "[4]");
    ANSWERS("SELECT \"n*2\" FROM (SELECT n*2 FROM t) LIMIT 1", "[2]");
    ANSWERS("SELECT n + 1 FROM t UNION SELECT 0 ORDER BY n + 1 LIMIT 1 + 1 OFFSET 2 - 1", "[2] [3]");
}

static void guards_change_neither_names_nor_order(void **state)
{
    ANSWERS("SELECT g, (n)+n FROM t UNION SELECT 'z', 3 ORDER BY n+n DESC", "[a, 8] [b, 4] [z, 3] [a, 2]");
    ANSWERS("SELECT 'z', 3 UNION ALL SELECT g, (n*2)+1 FROM t WHERE n > 1 ORDER BY n*2+1 DESC", "[a, 9] [b, 5] [z, 3]");
    ANSWERS("SELECT -n AS n FROM t EXCEPT SELECT -2 ORDER BY -n", "[-4] [-1]");
    ANSWERS("SELECT w FROM u UNION ALL SELECT g FROM t ORDER BY t.g COLLATE nocase DESC LIMIT 1", "[Z]");
    ANSWERS("SELECT '120 W' UNION SELECT g || '' FROM t UNION SELECT '71 W' ORDER BY (g) || '' LIMIT 1", "[71 W]");
    ANSWERS("WITH c(x) AS (SELECT 1 UNION SELECT x + 1 FROM c WHERE x < 3 ORDER BY x + 1 DESC) SELECT sum(x) FROM c",
            "[6]");
    ANSWERS("WITH unused AS (SELECT 1 UNION SELECT 2 ORDER BY :odd) SELECT :g", "[a]");
    ANSWERS("SELECT count(*) FROM (SELECT n+1 FROM t) NATURAL JOIN (SELECT n+1 FROM t)", "[3]");
    ANSWERS("SELECT [n+1], a, b, \"CASE WHEN n>1 THEN 1 END\" FROM (SELECT DISTINCT n+1, n*2 a, n*3 AS b, "
            "CASE WHEN n>1 THEN 1 END, n+1 IS DISTINCT FROM 2 FROM t) LIMIT 1",
            "[2, 2, 3, null]");
}

static void quantities_are_converted_and_ordered_by_size(void **state)
{
#define SIZES "WITH s(x) AS (VALUES ('71.24 W'), ('1.5 kW'), ('250.30 W'), ('idle')) "
    ANSWERS(SIZES "SELECT min(x), max(x) FROM s WHERE x != 'idle' AND x > '8 W'", "[71.24 W, 1.5 kW]");
    ANSWERS(SIZES "SELECT x FROM s ORDER BY 1 DESC NULLS LAST LIMIT 2", "[idle] [1.5 kW]");
    ANSWERS(SIZES "SELECT rank() OVER (ORDER BY s.x ROWS 1 PRECEDING) AS rows FROM s ORDER BY rows DESC, x;",
            "[4] [3] [2] [1]");
    ANSWERS(SIZES "SELECT x FROM s ORDER BY x COLLATE binary LIMIT 1", "[1.5 kW]");
    ANSWERS(SIZES "SELECT convert(x, 'W') FROM s WHERE x != 'idle' ORDER BY 1", "[71.24] [250.3] [1500.0]");
    ANSWERS("SELECT convert(x, 's', 'ms'), convert(1, NULL, 's') FROM m",
            "[4000, null] [12, null] [7000, null] [null, null]");
    ANSWERS("SELECT '2024-01-02' > '2024', '1.0' = '1', capture('at 12e4567', 'at (.*)')", "[1, 0, 12e4567]");
    REFUSES("SELECT convert(x, 'MB') FROM m", "'12 ms' cannot be converted from ms to MB");
}

static void endless_recursion_is_stopped(void **state)
{
    ANSWERS("WITH c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT 10000) SELECT max(x) FROM c", "[10000]");
    REFUSES("WITH c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT count(*) FROM c", "did not seem to end");
}

/* SQLite's mask of used columns has 64 bits. Columns 1 and 70 are ambiguous, so reading either is an error. */
static void only_used_columns_are_read(void **state)
{
    struct arena arena = {0};
    struct buf text = {0};
    for (int i = 0; i < 100; i++)
        buf_printf(&text, "c%02d%c", i, i < 99 ? ',' : '\n');
    for (int i = 0; i < 100; i++)
        buf_printf(&text, i == 1 || i == 70 ? "\"%d,234\"%c" : "%d%c", i, i < 99 ? ',' : '\n');
    const char *path = scratch_write(*state, "f.csv", buf_finish(&text, &arena));
    assert_string_equal(ask(&arena, "SELECT c00, c62, c63, C99 FROM f", path), "[0, 62, 63, 99]");
    assert_string_equal(ask(&arena, "SELECT count(*) FROM f a JOIN f b USING (c80, c02)", path), "[1]");
    assert_string_equal(ask(&arena, "SELECT c05 FROM (SELECT * FROM f)", path), "[5]");
    assert_holds(ask(&arena, "SELECT c70 FROM f", path), "ambiguous");
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_unit_test(values_pass_through_unchanged),
        arena_unit_test(nan_is_missing_and_never_zero),
        arena_unit_test(parameters_are_data),
        arena_unit_test(only_one_select_is_taken),
        arena_unit_test(wrong_names_get_suggestions),
        arena_unit_test(joins_find_every_match),
        arena_unit_test(functions_are_added),
        arena_unit_test(text_is_never_taken_for_a_number),
        arena_unit_test(text_can_be_left_out_converted_or_used_as_text),
        arena_unit_test(guards_change_neither_names_nor_order),
        arena_unit_test(quantities_are_converted_and_ordered_by_size),
        arena_unit_test(endless_recursion_is_stopped),
        scratch_unit_test(only_used_columns_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
