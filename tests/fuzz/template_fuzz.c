/* Any text as a template, and any YAML as a value and as an axis. With each $ doubled, a template is its own value. */
#include "fuzz.h"

#include "../unit/expr_fixture.h"

static void try(struct fixture *fixture, fixture_compiler *compile, const struct node *node)
{
    const struct expr *expr = node ? compile(&fixture->arena, node, &fixture->error) : NULL;
    if (!expr || expr_reads_files(expr))
        return;
    struct name_uses all = {0}, computed = {0};
    struct value value;
    expr_names(expr, &fixture->arena, &all);
    expr_computed_names(expr, &fixture->arena, &computed);
    bool ok = expr_eval(expr, &fixture->scope, &fixture->arena, &value, &fixture->error);
    if (computed.len > all.len || !*fixture_describe(fixture, expr) ||
        (ok && compile == expr_compile_series && value.kind != VALUE_LIST))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fixture fixture;
    fixture_start(&fixture);
    const struct node *text = fixture_text(&fixture, (const char *)data, size);
    struct source source = {"r.yaml", "/", text->value.text, size};
    try(&fixture, expr_compile, text);
    try(&fixture, expr_compile_series, yaml_parse(&fixture.arena, &source, &fixture.error));

    struct value value;
    for (size_t i = 0; i < size; i++)
        data[i] == '$' ? buf_puts(&fixture.log, "$$") : buf_putc(&fixture.log, (char)data[i]);
    if (!fixture_eval(&fixture, expr_compile, fixture_text(&fixture, buf_text(&fixture.log), fixture.log.len),
                      &value) ||
        !value_equal(value, text->value))
        abort();
    fixture_end(&fixture);
    return 0;
}
