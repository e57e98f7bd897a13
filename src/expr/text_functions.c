#include "base/pattern.h"
#include "expr/access.h"
#include "expr/functions.h"

#include <ctype.h>
#include <pthread.h>

/* A pattern holds the state of its match, while threads may share an expression. */
struct shared_pattern {
    struct pattern *pattern;
    pthread_mutex_t lock;
};

static bool apply_str(const struct call_arguments *arguments, struct value *out)
{
    struct value value = arguments->values[0];
    if (eval_scalar_text(arguments->eval, value, out))
        return budget_bytes(arguments->eval, 0);
    struct weight weight = {0};
    if (!budget_weigh(arguments->eval, value, 1, &weight) ||
        !budget_steps(arguments->eval, weight.items * STEPS_TO_PRINT))
        return false;
    struct buf text = {0};
    value_print(&text, value);
    bool ok = budget_copy_text(arguments->eval, text.data, text.len, out);
    buf_release(&text);
    return ok;
}

static bool apply_join(const struct call_arguments *arguments, struct value *out)
{
    struct value list = arguments->values[0], *texts;
    if (list.kind != VALUE_LIST)
        return argument_wrong(arguments, "a list first", list);
    if (!argument_text(arguments, 1) || !budget_list(arguments->eval, list.len, &texts))
        return false;
    for (size_t i = 0; i < list.len; i++) {
        if (!eval_scalar_text(arguments->eval, list.items[i], &texts[i]))
            return argument_wrong(arguments, "items that are text or numbers", list.items[i]);
        if (!budget_steps(arguments->eval, 1) || !budget_bytes(arguments->eval, 0))
            return false;
    }
    return eval_join(arguments->eval, texts, list.len, arguments->values[1], out);
}

static bool add_piece(struct eval *eval, const char *start, const char *end, struct values *pieces)
{
    return budget_reserve(eval, pieces, 1) &&
           budget_copy_text(eval, start, (size_t)(end - start), &pieces->items[pieces->len++]);
}

static bool split_at_spaces(struct eval *eval, struct value text, struct values *pieces)
{
    for (const char *at = text.text, *end = at + text.len; at < end; at += at < end) {
        const char *start = at;
        while (at < end && !isspace((unsigned char)*at))
            at++;
        if (at > start && !add_piece(eval, start, at, pieces))
            return false;
    }
    return true;
}

static bool split_at(struct eval *eval, struct value text, struct value separator, struct values *pieces)
{
    const char *at = text.text, *end = at + text.len;
    for (const char *next; (next = memmem(at, (size_t)(end - at), separator.text, separator.len));) {
        if (!add_piece(eval, at, next, pieces))
            return false;
        at = next + separator.len;
    }
    return add_piece(eval, at, end, pieces);
}

static bool split_at_characters(struct eval *eval, struct value text, struct values *pieces)
{
    struct value characters;
    if (!access_items(eval, "", text, &characters) || !budget_reserve(eval, pieces, characters.len + 2))
        return false;
    for (size_t i = 0; i < characters.len + 2; i++)
        pieces->items[pieces->len++] = i == 0 || i > characters.len ? value_text("") : characters.items[i - 1];
    return true;
}

static bool apply_split(const struct call_arguments *arguments, struct value *out)
{
    struct value text = arguments->values[0], separator = arguments->count > 1 ? arguments->values[1] : value_null();
    struct values pieces = {0};
    if (!argument_text(arguments, 0) || (separator.kind != VALUE_NULL && !argument_text(arguments, 1)))
        return false;
    if (separator.kind == VALUE_TEXT && !separator.len)
        return FAIL(arguments->eval->error, "split() needs a separator that is not empty");
    bool ok = separator.len ? split_at(arguments->eval, text, separator, &pieces)
                            : split_at_spaces(arguments->eval, text, &pieces);
    *out = value_list(pieces.items, pieces.len);
    return ok;
}

static bool apply_replace(const struct call_arguments *arguments, struct value *out)
{
    const struct value *values = arguments->values;
    struct values pieces = {0};
    return argument_text(arguments, 0) && argument_text(arguments, 1) && argument_text(arguments, 2) &&
           (values[1].len ? split_at(arguments->eval, values[0], values[1], &pieces)
                          : split_at_characters(arguments->eval, values[0], &pieces)) &&
           eval_join(arguments->eval, pieces.items, pieces.len, values[2], out);
}

static bool apply_format(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    const char *spec;
    return argument_string(arguments, 1, &spec) && budget_bytes(eval, arguments->values[0].len) &&
           expr_format(eval->arena, arguments->values[0], spec, out, eval->error) &&
           budget_steps(eval, STEPS_TO_PRINT + out->len + arguments->values[0].len / 4);
}

static bool prepare_matches(struct arena *arena, struct expr *call, struct error *error)
{
    const struct expr *text = call->parts[1];
    if (text->kind != EXPR_CONSTANT || text->value.kind != VALUE_TEXT)
        return true;
    struct pattern *pattern = pattern_compile(arena, text->value.text, error);
    if (!pattern)
        return FAIL_LOCATED(error, text->at);
    call->call.pattern = ARENA_NEW(arena, struct shared_pattern);
    *call->call.pattern = (struct shared_pattern){pattern, PTHREAD_MUTEX_INITIALIZER};
    return true;
}

static enum pattern_result find_shared(struct eval *eval, struct shared_pattern *shared, struct value text)
{
    pthread_mutex_lock(&shared->lock);
    enum pattern_result result = pattern_find(shared->pattern, text.text, text.len, 0, eval->error);
    pthread_mutex_unlock(&shared->lock);
    return result;
}

static enum pattern_result find_once(struct eval *eval, const char *source, struct value text)
{
    enum { STEPS_TO_COMPILE = 500 };
    struct arena scratch = {0};
    struct pattern *pattern =
        budget_steps(eval, STEPS_TO_COMPILE) ? pattern_compile(&scratch, source, eval->error) : NULL;
    enum pattern_result result = pattern ? pattern_find(pattern, text.text, text.len, 0, eval->error) : PATTERN_FAILED;
    arena_release(&scratch);
    return result;
}

static bool apply_matches(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    struct value text;
    const char *source;
    if (!eval_scalar_text(eval, arguments->values[0], &text))
        return argument_wrong(arguments, "text", arguments->values[0]);
    if (!argument_string(arguments, 1, &source) || !budget_steps(eval, 4 + text.len / 4))
        return false;
    struct shared_pattern *shared = arguments->call->pattern;
    enum pattern_result result = shared ? find_shared(eval, shared, text) : find_once(eval, source, text);
    *out = value_bool(result == PATTERN_MATCH);
    return result != PATTERN_FAILED;
}

const struct function text_functions[] = {
    {"str", "value", 1, 1, .apply = apply_str},
    {"join", "list, separator", 2, 2, .apply = apply_join},
    {"split", "text[, separator]", 1, 2, .apply = apply_split},
    {"replace", "text, old, new", 3, 3, .apply = apply_replace},
    {"format", "value, spec", 2, 2, .apply = apply_format},
    {"matches", "text, pattern", 2, 2, .apply = apply_matches, .prepare = prepare_matches},
    {0},
};
