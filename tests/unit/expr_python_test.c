/* Expressions and the printing of numbers against Python, whose answers make_python_tables.py wrote down. */
#include "unit.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "expr_fixture.h"

static void check_table(const char *name, size_t least, const char *(*answer)(struct fixture *, const char *))
{
    struct fixture fixture;
    fixture_start(&fixture);
    const char *path =
        arena_printf(&fixture.arena, "%s/tests/unit/%s", getenv("srcdir") ? getenv("srcdir") : ".", name);
    assert_true(file_read(path, SIZE_MAX, &fixture.log, &fixture.error));
    size_t rows = 0, wrong = 0;
    for (char *rest = fixture.log.data; rest && *rest; rows++) {
        const char *question = strsep(&rest, "\t"), *wanted = strsep(&rest, "\n"), *got = answer(&fixture, question);
        if (!text_equal(got, wanted) && wrong++ < 50)
            print_error("%s gives %s, not %s\n", question, got, wanted);
    }
    fixture_end(&fixture);
    assert_int_equal(wrong, 0);
    assert_true(rows >= least);
}

static struct value without_spelling(struct arena *arena, struct value value)
{
    if (value_is_number(value))
        value.text = NULL;
    if (value.kind != VALUE_LIST)
        return value;
    struct values items = {0};
    for (size_t i = 0; i < value.len; i++)
        VEC_ADD(arena, &items, without_spelling(arena, value.items[i]));
    return value_list(items.items, items.len);
}

static const char *evaluate(struct fixture *fixture, const char *text)
{
    struct value value;
    if (!fixture_eval(fixture, expr_compile_condition, fixture_text(fixture, text, strlen(text)), &value))
        return "error";
    const char *shown =
        fixture_describe(fixture, expr_constant(&fixture->arena, without_spelling(&fixture->arena, value)));
    struct buf line = {0};
    for (; *shown; shown++)
        buf_putc(&line, *shown == '\t' || *shown == '\n' ? ' ' : *shown);
    return buf_finish(&line, &fixture->arena);
}

static void expressions_give_pythons_results(void **state)
{
    (void)state;
    check_table("python_expressions.tsv", 2500, evaluate);
}

static const char *print_float(struct fixture *fixture, const char *hexadecimal)
{
    struct buf text = {0};
    number_print_float(&text, strtod(hexadecimal, NULL));
    return buf_finish(&text, &fixture->arena);
}

static void floats_print_as_pythons_repr(void **state)
{
    (void)state;
    check_table("python_floats.tsv", 500, print_float);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_give_pythons_results),
        cmocka_unit_test(floats_print_as_pythons_repr),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
