#include "recipe/formula.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

bool formula_compile(struct arena *arena, formula_compiler *compile, const struct node *node, const char *key,
                     struct formula **out, struct error *error)
{
    *out = NULL;
    if (!node)
        return true;
    const struct expr *expr = compile(arena, node, error);
    if (!expr)
        return false;
    struct formula *formula = ARENA_NEW(arena, struct formula);
    *formula = (struct formula){
        .expr = expr, .node = node, .what = arena_printf(arena, "'%s'", key), .reads_files = expr_reads_files(expr)};
    expr_names(expr, arena, &formula->uses);
    expr_computed_names(expr, arena, &formula->computed);
    *out = formula;
    return true;
}

bool formula_compile_where(struct arena *arena, const struct node *node, struct formulas *out, struct error *error)
{
    for (size_t i = 0; i < node_item_count(node); i++) {
        struct formula *condition;
        if (!formula_compile(arena, expr_compile_condition, node_item(node, i), "where", &condition, error))
            return false;
        VEC_ADD(arena, out, condition);
    }
    return true;
}

bool formula_is_literal(const struct formula *formula)
{
    return !formula->uses.len && !formula->reads_files;
}

bool formula_refuse(const struct formula *formula, const char *wanted, struct value value, struct error *error)
{
    struct buf shown = {0};
    if (value.kind == VALUE_LIST || value.kind == VALUE_MAP)
        buf_puts(&shown, value_kind_name(value.kind));
    else if (value.kind == VALUE_TEXT)
        buf_printf(&shown, "'%.200s'", value.text);
    else
        value_print(&shown, value);
    error_at(error, formula->node->at, "%s must be %s, not %s", formula->what, wanted, buf_text(&shown));
    buf_release(&shown);
    return false;
}

bool formula_as_text(const struct formula *formula, struct value value, struct arena *arena, const char **out,
                     struct error *error)
{
    if (value.kind == VALUE_NULL || value.kind == VALUE_LIST || value.kind == VALUE_MAP)
        return formula_refuse(formula, "text", value, error);
    if (value.kind == VALUE_TEXT && memchr(value.text, '\0', value.len))
        return FAIL_AT(error, formula->node->at, "%s cannot hold a NUL character", formula->what);
    *out = value_string(arena, value);
    return true;
}

bool formula_text(const struct formula *formula, struct scope *scope, struct arena *arena, const char **out,
                  struct error *error)
{
    struct value value;
    if (!formula_eval(formula, scope, arena, &value, error))
        return false;
    return value.kind == VALUE_NULL || formula_as_text(formula, value, arena, out, error);
}

bool formula_bool(const struct formula *formula, struct scope *scope, struct arena *arena, bool *out,
                  struct error *error)
{
    struct value value;
    if (!formula_eval(formula, scope, arena, &value, error))
        return false;
    if (value.kind == VALUE_BOOL)
        *out = value.boolean;
    return value.kind == VALUE_BOOL || value.kind == VALUE_NULL ||
           formula_refuse(formula, "true or false", value, error);
}

bool formula_count(const struct formula *formula, struct scope *scope, struct arena *arena, uint32_t least,
                   uint32_t most, uint32_t *out, struct error *error)
{
    struct value value;
    if (!formula_eval(formula, scope, arena, &value, error))
        return false;
    if (value.kind == VALUE_NULL)
        return true;
    /* The environment gives only text. */
    if (value.kind == VALUE_TEXT && value.len)
        value = number_type_scalar(value.text, value.len);
    if (value.kind != VALUE_INT || value.integer < least || value.integer > most)
        return formula_refuse(formula, arena_printf(arena, "an integer from %u to %u", least, most), value, error);
    *out = (uint32_t)value.integer;
    return true;
}

/* NaN if the value is no duration. */
static double read_seconds(struct value value)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 1}};
    if (value.kind != VALUE_TEXT)
        return value_is_number(value) ? value_as_double(value) : NAN;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        struct value number;
        if (text_ends(value.text, units[i].suffix) &&
            number_read(value.text, value.len - strlen(units[i].suffix), &number))
            return value_as_double(number) * units[i].seconds;
    }
    return NAN;
}

bool formula_seconds(const struct formula *formula, struct scope *scope, struct arena *arena, double *out,
                     struct error *error)
{
    struct value value;
    if (!formula_eval(formula, scope, arena, &value, error))
        return false;
    if (value.kind == VALUE_NULL)
        return true;
    double seconds = read_seconds(value);
    if (!isfinite(seconds) || seconds < 0)
        return formula_refuse(formula, "a time such as 500ms, 180s, 10m, 2h or 1d", value, error);
    *out = seconds;
    return true;
}

static bool add_texts(const struct formula *formula, struct value value, struct arena *arena, struct strings *out,
                      struct error *error)
{
    if (value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++)
            if (!add_texts(formula, value.items[i], arena, out, error))
                return false;
    } else if (value.kind != VALUE_NULL) {
        const char *text = NULL;
        if (!formula_as_text(formula, value, arena, &text, error))
            return false;
        VEC_ADD(arena, out, text);
    }
    return true;
}

bool formula_texts(const struct formula *formula, struct scope *scope, struct arena *arena, struct strings *out,
                   struct error *error)
{
    struct value value;
    return formula_eval(formula, scope, arena, &value, error) && add_texts(formula, value, arena, out, error);
}
