/* Keeps one evaluation within about a second or two, and half a gibibyte. */
#include "expr/eval.h"

enum {
    MOST_STEPS = 100 * 1000 * 1000,
    MOST_BYTES = 512 << 20,
    MOST_TEXT = 64 << 20,
    MOST_TEXT_IN_ALL = 256 << 20,
    BYTES_PER_STEP = 16,
};

bool budget_steps(struct eval *eval, uint64_t steps)
{
    eval->steps += steps;
    return eval->steps <= MOST_STEPS ||
           FAIL(eval->error, "the expression is too much work: the limit is 100 million steps");
}

bool budget_compare(struct eval *eval, struct value value)
{
    if (value.kind != VALUE_LIST && value.kind != VALUE_MAP)
        return budget_steps(eval, 1 + value.len / BYTES_PER_STEP);
    /* Each field is looked for among the other's. */
    if (!budget_steps(eval, value.kind == VALUE_MAP ? 1 + (uint64_t)value.len * value.len / 2 : 1))
        return false;
    for (size_t i = 0; i < value.len; i++)
        if (!budget_compare(eval, value.kind == VALUE_LIST ? value.items[i] : value.fields[i].value))
            return false;
    return true;
}

bool budget_bytes(struct eval *eval, uint64_t bytes)
{
    size_t held = eval->arena->held;
    return (held > eval->held_before ? held - eval->held_before : 0) + bytes <= MOST_BYTES ||
           FAIL(eval->error, "the expression needs too much memory: the limit is 512 MiB");
}

static bool budget_count(struct eval *eval, uint64_t count)
{
    return count <= VALUE_MOST_ITEMS || FAIL(eval->error, "too many items: the limit for a list is 10 million");
}

bool budget_list(struct eval *eval, uint64_t count, struct value **items)
{
    if (!budget_count(eval, count) || !budget_bytes(eval, count * sizeof **items))
        return false;
    *items = arena_alloc(eval->arena, count * sizeof **items);
    return true;
}

bool budget_text(struct eval *eval, uint64_t len, char **text)
{
    if (len > MOST_TEXT)
        return FAIL(eval->error, "the text would be too long: the limit is 64 MiB");
    if (!budget_bytes(eval, len))
        return false;
    *text = arena_alloc(eval->arena, len + 1);
    (*text)[len] = '\0';
    return true;
}

bool budget_copy_text(struct eval *eval, const char *text, size_t len, struct value *out)
{
    char *copy;
    if (!budget_text(eval, len, &copy))
        return false;
    *out = value_textn(memcpy(copy, text, len), len);
    return true;
}

bool budget_reserve(struct eval *eval, struct values *values, uint64_t more)
{
    if (more <= values->cap - values->len)
        return true;
    if (!budget_count(eval, more))
        return false;
    size_t cap = values->cap * 2 < VALUE_MOST_ITEMS ? values->cap * 2 : VALUE_MOST_ITEMS;
    cap = cap < values->len + more ? values->len + more : cap;
    struct value *items;
    if (!budget_list(eval, cap, &items))
        return false;
    if (values->len)
        memcpy(items, values->items, values->len * sizeof *items);
    values->items = items;
    values->cap = cap;
    return true;
}

static bool check_weight(struct eval *eval, const struct weight *weight)
{
    return budget_count(eval, weight->items) &&
           (weight->bytes <= MOST_TEXT_IN_ALL ||
            FAIL(eval->error, "the list would hold too much text: the limit is 256 MiB"));
}

static bool weigh(struct eval *eval, struct value value, int depth, struct weight *weight)
{
    bool nests = value.kind == VALUE_LIST || value.kind == VALUE_MAP;
    if (nests && depth == VALUE_MOST_DEPTH)
        return FAIL(eval->error, "the value would be nested more than 64 deep");
    weight->items += !nests || value.len == 0;
    weight->bytes += nests ? 0 : value.len;
    for (size_t i = 0; nests && i < value.len; i++) {
        weight->bytes += value.kind == VALUE_MAP ? strlen(value.fields[i].name) : 0;
        if (!weigh(eval, value.kind == VALUE_LIST ? value.items[i] : value.fields[i].value, depth + 1, weight))
            return false;
    }
    /* Lists inside lists take room too. */
    weight->bytes += nests ? sizeof value : 0;
    return !nests || (budget_steps(eval, 1 + value.len) && check_weight(eval, weight));
}

bool budget_weigh(struct eval *eval, struct value item, uint64_t times, struct weight *weight)
{
    struct weight one = {0};
    if (!budget_count(eval, times) || !weigh(eval, item, 1, &one))
        return false;
    weight->items += one.items * times;
    weight->bytes += one.bytes * times;
    return check_weight(eval, weight);
}

bool budget_check(struct eval *eval, struct value made)
{
    return weigh(eval, made, 0, &(struct weight){0});
}
