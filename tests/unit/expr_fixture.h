/* A scope for the tests and fuzz targets of src/expr. Its names are the fields of a mapping. */
#pragma once

#include "expr/expr.h"
#include "format/yaml.h"

typedef const struct expr *fixture_compiler(struct arena *arena, const struct node *node, struct error *error);

struct fixture {
    struct scope scope;
    struct arena arena;
    struct error error;
    struct value names;
    struct buf log; /* for hooks to write in */
};

static inline bool fixture_lookup(struct scope *scope, const struct name_use *use, struct arena *arena,
                                  struct value *out, struct error *error)
{
    (void)arena;
    const struct value *named = value_find(((struct fixture *)scope)->names, use->name);
    return named ? scope_finish_lookup(use, *named, out, error) : FAIL(error, "unknown name '%s'", use->name);
}

/* Aborts if it is no YAML. */
static inline const struct node *fixture_yaml(struct fixture *fixture, const char *text)
{
    struct source *source = ARENA_NEW(&fixture->arena, struct source);
    *source = (struct source){"r.yaml", "/", text, strlen(text)};
    const struct node *node = yaml_parse(&fixture->arena, source, &fixture->error);
    if (!node)
        abort();
    return node;
}

static inline const struct node *fixture_text(struct fixture *fixture, const char *text, size_t len)
{
    struct value value = value_textn(arena_strndup(&fixture->arena, text, len), len);
    return node_from_value(&fixture->arena, value, (struct position){0});
}

static inline void fixture_start(struct fixture *fixture)
{
    *fixture = (struct fixture){.scope = {.lookup = fixture_lookup, .orders_by_size = true}};
    const char *names = "{n: 3, f: 3.10, t: a b, e: '', z: null, y: true, d: $n, xs: [1, x y], none: [],"
                        " T: {dir: /out/T, ms: 2.50}}";
    fixture->names = node_to_value(&fixture->arena, fixture_yaml(fixture, names));
}

static inline void fixture_end(struct fixture *fixture)
{
    arena_release(&fixture->arena);
    buf_release(&fixture->log);
}

static inline bool fixture_eval(struct fixture *fixture, fixture_compiler *compile, const struct node *node,
                                struct value *out)
{
    const struct expr *expr = compile(&fixture->arena, node, &fixture->error);
    return expr && expr_eval(expr, &fixture->scope, &fixture->arena, out, &fixture->error);
}

static inline const char *fixture_describe(struct fixture *fixture, const struct expr *expr)
{
    struct buf text = {0};
    expr_describe(expr, &text);
    return buf_finish(&text, &fixture->arena);
}

/* The value, with text in quotes; or "!" and the error's line. */
static inline const char *fixture_show(struct fixture *fixture, fixture_compiler *compile, const struct node *node)
{
    struct value value;
    if (!fixture_eval(fixture, compile, node, &value))
        return arena_printf(&fixture->arena, "!%s", error_line(&fixture->error, &fixture->arena));
    return fixture_describe(fixture, expr_constant(&fixture->arena, value));
}
