#include "expr/functions.h"

#include "base/text.h"
#include "expr/access.h"

static const struct function *const tables[] = {number_functions, list_functions, text_functions, file_functions,
                                                git_functions};

static const struct function *find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct function *function = tables[i]; function->name; function++)
            if (text_equal(function->name, name))
                return function;
    return NULL;
}

static bool refuse_name(struct arena *arena, const char *name, struct position at, struct error *error)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct function *function = tables[i]; function->name; function++)
            VEC_ADD(arena, &names, function->name);
    strings_sort_unique(&names);
    error_at(error, at, "unknown function '%.200s'", name);
    error_suggest(error, name, names.items, names.len);
    return false;
}

bool function_bind(struct arena *arena, const char *name, struct expr *call, struct error *error)
{
    const struct function *function = find(name);
    if (!function)
        return refuse_name(arena, name, call->at, error);
    if (call->count < function->least || call->count > function->most) {
        error_at(error, call->at, "too %s arguments for %s()", call->count < function->least ? "few" : "many", name);
        error_hint(error, "write %s(%s)", name, function->usage);
        return false;
    }
    call->call.function = function;
    return !function->prepare || function->prepare(arena, call, error);
}

bool argument_wrong(const struct call_arguments *arguments, const char *wanted, struct value value)
{
    const char *what = arena_printf(arguments->eval->arena, "%s()", arguments->call->function->name);
    return eval_wrong_kind(arguments->eval, what, wanted, value);
}

bool argument_number(const struct call_arguments *arguments, size_t index)
{
    return eval_is_numeric(arguments->values[index]) || argument_wrong(arguments, "a number", arguments->values[index]);
}

bool argument_text(const struct call_arguments *arguments, size_t index)
{
    struct value value = arguments->values[index];
    return value.kind == VALUE_TEXT ? budget_steps(arguments->eval, value.len / 4)
                                    : argument_wrong(arguments, "text", value);
}

bool argument_integer(const struct call_arguments *arguments, size_t index, int64_t *integer)
{
    struct value value = arguments->values[index];
    *integer = eval_is_integer(value) ? eval_integer(value) : 0;
    if (eval_is_integer(value))
        return true;
    argument_wrong(arguments, "an integer", value);
    if (value.kind == VALUE_FLOAT)
        error_hint(arguments->eval->error, "/ never gives an integer; // and int() do");
    return false;
}

bool argument_items(const struct call_arguments *arguments, size_t index, struct value *list)
{
    *list = arguments->values[index];
    if (list->kind != VALUE_LIST && list->kind != VALUE_MAP && list->kind != VALUE_TEXT)
        return argument_wrong(arguments, "a list", *list);
    return access_items(arguments->eval, "", *list, list) && budget_steps(arguments->eval, list->len);
}

bool argument_string(const struct call_arguments *arguments, size_t index, const char **string)
{
    struct value text = arguments->values[index];
    *string = "";
    if (text.kind == VALUE_BOOL || !eval_scalar_text(arguments->eval, text, &text))
        return argument_wrong(arguments, "text", text);
    if (strlen(text.text) != text.len)
        return FAIL(arguments->eval->error, "%s() cannot take text with a NUL in it", arguments->call->function->name);
    *string = text.text;
    return budget_steps(arguments->eval, text.len / 4) && budget_bytes(arguments->eval, text.len);
}
