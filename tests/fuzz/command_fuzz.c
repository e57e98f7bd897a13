/* Any text as a `run` command and as a script; and as a value, which must come out of its quotes as it went in. */
#include "fuzz.h"

#include "../unit/expr_fixture.h"

static bool try(struct fixture *fixture, fixture_compiler *compile, const struct node *node, struct value *out)
{
    const struct expr *expr = compile(&fixture->arena, node, &fixture->error);
    return expr && !expr_reads_files(expr) && expr_eval(expr, &fixture->scope, &fixture->arena, out, &fixture->error);
}

static struct strings words_of(struct fixture *fixture, const char *script)
{
    struct strings words = {0};
    const char *program;
    expr_script_words(&fixture->arena, script, &words, &program);
    return words;
}

static void check_as_value(struct fixture *fixture, struct value text)
{
    const char *script = ": $v '$v' \"$v\" $'$v'";
    struct field field = {"v", text};
    struct value made;
    fixture->names = value_map(&field, 1);
    bool has_nul = strlen(text.text) != text.len;
    if (try(fixture, expr_compile_script, fixture_text(fixture, script, strlen(script)), &made) == has_nul)
        abort();
    if (has_nul)
        return;
    struct strings words = words_of(fixture, made.text);
    for (size_t i = 1; i < 5; i++)
        if (words.len != 5 || strcmp(words.items[i], text.text) != 0)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fixture fixture;
    fixture_start(&fixture);
    const struct node *node = fixture_text(&fixture, (const char *)data, size);
    struct value made;
    if (try(&fixture, expr_compile_words, node, &made))
        for (size_t i = 0; i < made.len; i++)
            if (made.items[i].kind != VALUE_TEXT || strlen(made.items[i].text) != made.items[i].len)
                abort();
    if (try(&fixture, expr_compile_script, node, &made))
        words_of(&fixture, made.text);
    check_as_value(&fixture, node->value);
    fixture_end(&fixture);
    return 0;
}
