#include "table_check.h"

#include "table/units.h"

#include <math.h>

static const char *converted(struct arena *arena, struct value quantity, const char *from, const char *to)
{
    struct error error;
    struct value number;
    return units_convert(quantity, from, to, &number, &error) ? value_string(arena, number) : error_line(&error, arena);
}

static void quantities_are_converted_exactly(void **state)
{
    static const char *const cases[][3] = {
        {"950.00us", "ms", "0.95"},
        {" 1500 \u00b5s ", "ms", "1.5"},
        {"1500\u00a0\u03bcs", "ms", "1.5"},
        {"-2 s", "ms", "-2000"},
        {"7", "ms", "7"},
        {"0ns", "h", "0"},
        {"1.5e6ns", "ms", "1.5"},
        {"1.00m", "ms", "60000.0"},
        {"100 s", "min", "1.6666666666666667"},
        {"0.1000000000000000000000000001 ms", "us", "100.0"},
        {"1m2.500s", "s", "62.5"},
        {"1h 2min 3s 400ms", "s", "3723.4"},
        {"1:02.50", "ms", "62500.0"},
        {"-1:02:03", "s", "-3723"},
        {"512 KiB", "MiB", "0.5"},
        {"1 GiB", "GB", "1.073741824"},
        {"9007199254740993 kB", "bytes", "9007199254740993000"},
        {"250 MB/sec", "GB/s", "0.25"},
        {"1 MiB/ms", "GiB/min", "58.59375"},
        {"1234 ns/op", "us/op", "1.234"},
        {"950 GFLOP/s", "TFLOP/s", "0.95"},
        {"71240 mW", "W", "71.24"},
        {"3 mmol", "mol", "0.003"},
        {"12.5k", "msgs/s", "12500.0"},
        {"300K", "K", "300"},
        {"45 %", "%", "45"},
        {"nan", "ms", "nan"},
        {"-nan us", "ms", "nan"},
        {"+Inf  MB/s", "GB/s", "inf"},
        {"inf W", "ms", "'inf W' is not a number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(converted(*state, value_text(cases[i][0]), NULL, cases[i][1]), cases[i][2]);
    assert_string_equal(converted(*state, value_float(0.95), "ms", "us"), "950.0");
    assert_string_equal(converted(*state, value_text("2 s"), "us", "ms"), "2000");
    assert_string_equal(converted(*state, value_null(), "us", "ms"), "null");
}

static void nothing_is_guessed(void **state)
{
    static const char *const cases[][2] = {
        {"5 MiB", "ms"},    {"5 fortnights", "ms"}, {"1,234 ms", "ms"}, {"1.2.3", "ms"}, {"5 Ms", "ms"},
        {"5 Mb", "MB"},     {"12K", "bytes"},       {"5k", "GFLOP/s"},  {"5k", "mW"},    {"5 MB", "MB/s"},
        {"5 ns/op", "ns"},  {"1:2", "s"},           {"1:60", "s"},      {"1:02:", "s"},  {"1:02:03:04", "s"},
        {"1.5:02", "s"},    {"2s1m", "s"},          {"1m2", "s"},       {"1:02", "MB"},  {"ms", "ms"},
        {"1e999 ms", "ms"}, {"1m 1e9s", "s"},       {"5 km", "m"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_holds(converted(*state, value_text(cases[i][0]), NULL, cases[i][1]),
                     arena_printf(*state, "'%s' ", cases[i][0]));
    assert_holds(converted(*state, value_text("2.32M"), NULL, "MiB"), "a bare M by 1000 or by 1024");
}

/* Moving the point by hand is the oracle. */
static void a_power_of_ten_only_moves_the_point(void **state)
{
    unsigned seed = 1;
    for (int i = 0; i < 5000; i++) {
        const char *digits = arena_printf(*state, "%d.%d", rand_r(&seed) >> rand_r(&seed) % 31, rand_r(&seed));
        struct value number;
        struct error error;
        assert_true(units_convert(value_text(digits), "ns", "ms", &number, &error));
        assert_true(number.number == strtod(arena_printf(*state, "%se-6", digits), NULL));
    }
}

static void quantities_have_an_order_of_size(void **state)
{
    (void)state;
    static const char *const rising[][2] = {
        {"71.24 W", "250.30 W"}, {"950 mW", "1.2 W"}, {"950us", "1.2ms"},       {"999", "1,234"},   {"64k", "1M"},
        {"9,5 W", "10,25 W"},    {"59.9s", "1m0.1s"}, {"900 MiB/s", "1 GiB/s"}, {"-9 dB", "-1 dB"}, {"9:15", "12:30"},
    };
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        assert_true(units_magnitude(value_text(rising[i][0])) < units_magnitude(value_text(rising[i][1])));
    assert_true(isnan(units_magnitude(value_text("v2"))) && isnan(units_magnitude(value_text("-"))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_unit_test(quantities_are_converted_exactly),
        arena_unit_test(nothing_is_guessed),
        arena_unit_test(a_power_of_ten_only_moves_the_point),
        arena_unit_test(quantities_have_an_order_of_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
