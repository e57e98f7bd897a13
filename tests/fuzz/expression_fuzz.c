/* Any text as an expression: it gives a message, or the same value as it does inside ${}. */
#include "fuzz.h"

#include "../unit/expr_fixture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fixture fixture;
    fixture_start(&fixture);
    const struct node *node = fixture_text(&fixture, (const char *)data, size);
    const struct expr *expr = expr_compile_condition(&fixture.arena, node, &fixture.error);
    struct value value, again;
    if (expr && !expr_reads_files(expr) && expr_eval(expr, &fixture.scope, &fixture.arena, &value, &fixture.error)) {
        buf_puts(&fixture.log, "${");
        buf_add(&fixture.log, data, size);
        buf_puts(&fixture.log, "}");
        if (!fixture_eval(&fixture, expr_compile, fixture_text(&fixture, fixture.log.data, fixture.log.len), &again) ||
            value_compare(value, again) != 0)
            abort();
    } else if (!expr && !fixture.error.message[0]) {
        abort();
    }
    fixture_end(&fixture);
    return 0;
}
