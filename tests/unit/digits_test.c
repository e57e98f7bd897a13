#include "unit.h"

#include "base/number.h"
#include "report/digits.h"

/* Numbers, with a space after each but the last. */
static void assert_column(const char *numbers, const char *expected)
{
    struct value values[8];
    struct digits digits = {0};
    struct buf out = {0};
    size_t count = 0;
    for (size_t len; *numbers; numbers += len + (numbers[len] == ' ')) {
        len = strcspn(numbers, " ");
        assert_true(number_read(numbers, len, &values[count]));
        digits_see(&digits, values[count++]);
    }
    for (size_t i = 0; i < count; i++) {
        buf_puts(&out, i ? " " : "");
        digits_print(&out, values[i], digits_decimals(&digits, 4), 4);
    }
    assert_string_equal(buf_text(&out), expected);
    buf_release(&out);
}

static void short_numbers_are_shown_in_full(void **state)
{
    (void)state;
    assert_column("9007199254740993 -3", "9007199254740993 -3");
    assert_column("1.25 3 1000.1", "1.25 3.00 1000.10");
    assert_column("0.1 0.30000000000000004 0", "0.1 0.3 0.0");
    assert_column("0.001 0.5", "0.001 0.500");
}

static void long_numbers_are_rounded_alike(void **state)
{
    (void)state;
    assert_column("1.23456789 -22.3456789", "1.235 -22.346");
    assert_column("123456.789 98765.4321", "123457 98765");
    assert_column("0.00123456 1234.56789", "0.0012 1234.5679");
}

static void extremes_get_an_exponent(void **state)
{
    (void)state;
    assert_column("1.23456e-12 2.5", "1.235e-12 2.5");
    assert_column("1e300 nan -inf", "1e+300 nan -inf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_numbers_are_shown_in_full),
        cmocka_unit_test(long_numbers_are_rounded_alike),
        cmocka_unit_test(extremes_get_an_exponent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
