#include "base/map.h"
#include "expr/access.h"
#include "expr/arithmetic.h"
#include "expr/compare.h"
#include "expr/functions.h"

#include <math.h>

static bool apply_len(const struct call_arguments *arguments, struct value *out)
{
    struct value value = arguments->values[0];
    if (value.kind == VALUE_TEXT) {
        *out = value_int((int64_t)access_character_count(value.text, value.len));
        return argument_text(arguments, 0);
    }
    *out = value_int(value.len);
    return value.kind == VALUE_LIST || value.kind == VALUE_MAP ||
           argument_wrong(arguments, "a list, a mapping or text", value);
}

static bool check_not_empty(const struct call_arguments *arguments, struct value list)
{
    return list.len || FAIL(arguments->eval->error, "%s() of an empty list", arguments->call->function->name);
}

static bool pick_extreme(const struct call_arguments *arguments, enum order wanted, struct value *out)
{
    struct value list = value_list(arguments->values, arguments->count);
    if ((arguments->count == 1 && !argument_items(arguments, 0, &list)) || !check_not_empty(arguments, list))
        return false;
    *out = list.items[0];
    for (size_t i = 1; i < list.len; i++) {
        enum order order;
        if (!compare_order(arguments->eval, list.items[i], *out, &order))
            return false;
        if (order == wanted)
            *out = list.items[i];
    }
    return true;
}

static bool apply_min(const struct call_arguments *arguments, struct value *out)
{
    return pick_extreme(arguments, ORDER_BELOW, out);
}

static bool apply_max(const struct call_arguments *arguments, struct value *out)
{
    return pick_extreme(arguments, ORDER_ABOVE, out);
}

static bool apply_sum(const struct call_arguments *arguments, struct value *out)
{
    struct value list;
    if (!argument_items(arguments, 0, &list))
        return false;
    *out = arguments->count > 1 ? arguments->values[1] : value_int(0);
    for (size_t i = 0; i < list.len; i++)
        if (!arithmetic_apply(arguments->eval, OP_ADD, *out, list.items[i], out))
            return false;
    return true;
}

static bool argument_numbers(const struct call_arguments *arguments, struct value *list)
{
    if (!argument_items(arguments, 0, list))
        return false;
    for (size_t i = 0; i < list->len; i++)
        if (!eval_is_numeric(list->items[i]))
            return argument_wrong(arguments, "numbers", list->items[i]);
    return check_not_empty(arguments, *list);
}

/* Keeps what each addition drops, since Python's mean is exact. */
static double float_mean(struct value list)
{
    long double sum = 0, dropped = 0;
    for (size_t i = 0; i < list.len; i++) {
        struct value item = list.items[i];
        long double next = item.kind == VALUE_FLOAT ? (long double)item.number : eval_integer(item), total = sum + next;
        dropped += fabsl(sum) >= fabsl(next) ? (sum - total) + next : (next - total) + sum;
        sum = total;
    }
    return (double)((isfinite(sum) ? sum + dropped : sum) / list.len);
}

static bool apply_mean(const struct call_arguments *arguments, struct value *out)
{
    struct value list;
    if (!argument_numbers(arguments, &list))
        return false;
    __int128 sum = 0;
    size_t integers = 0;
    for (; integers < list.len && eval_is_integer(list.items[integers]); integers++)
        sum += eval_integer(list.items[integers]);
    if (integers < list.len || list.len == 0)
        *out = value_float(float_mean(list));
    else
        *out = sum % list.len ? value_float(arithmetic_quotient(sum, list.len)) : value_int((int64_t)(sum / list.len));
    return true;
}

struct list_sorting {
    struct eval *eval;
    const struct value *items;
    bool failed;
};

static int compare_indexes(const void *left, const void *right, void *context)
{
    struct list_sorting *sorting = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    enum order order = ORDER_SAME;
    sorting->failed = sorting->failed || !compare_order(sorting->eval, sorting->items[a], sorting->items[b], &order);
    int difference = order == ORDER_NONE ? value_compare(sorting->items[a], sorting->items[b]) : (int)order;
    return difference ? difference : (a > b) - (a < b);
}

/* Stable, and with NaN last. */
static bool sort_list(struct eval *eval, struct value list, struct value *out)
{
    struct value *items;
    if (!budget_list(eval, list.len, &items))
        return false;
    struct list_sorting sorting = {eval, list.items, false};
    uint32_t *indexes = xcalloc(list.len + 1, sizeof *indexes);
    for (uint32_t i = 0; i < list.len; i++)
        indexes[i] = i;
    qsort_r(indexes, list.len, sizeof *indexes, compare_indexes, &sorting);
    for (size_t i = 0; i < list.len; i++)
        items[i] = list.items[indexes[i]];
    free(indexes);
    *out = value_list(items, list.len);
    return !sorting.failed;
}

static bool apply_sorted(const struct call_arguments *arguments, struct value *out)
{
    struct value list;
    return argument_items(arguments, 0, &list) && sort_list(arguments->eval, list, out);
}

static bool apply_median(const struct call_arguments *arguments, struct value *out)
{
    struct value list;
    if (!argument_numbers(arguments, &list) || !sort_list(arguments->eval, list, &list))
        return false;
    struct value low = list.items[(list.len - 1) / 2], high = list.items[list.len / 2];
    if (isnan(value_as_double(list.items[list.len - 1])))
        *out = value_float(NAN);
    else if (list.len % 2)
        *out = high;
    else if (eval_is_integer(low) && eval_is_integer(high))
        *out = value_float(arithmetic_quotient((__int128)eval_integer(low) + eval_integer(high), 2));
    else
        return arithmetic_apply(arguments->eval, OP_ADD, low, high, out) &&
               arithmetic_apply(arguments->eval, OP_DIVIDE, *out, value_int(2), out);
    return true;
}

static bool apply_range(const struct call_arguments *arguments, struct value *out)
{
    int64_t bounds[3] = {0, 0, 1};
    for (size_t i = 0; i < arguments->count; i++)
        if (!argument_integer(arguments, i, &bounds[arguments->count == 1 ? 1 : i]))
            return false;
    __int128 start = bounds[0], stop = bounds[1], step = bounds[2];
    if (step == 0)
        return FAIL(arguments->eval->error, "the step of range() cannot be zero");
    __int128 span = step > 0 ? stop - start : start - stop, stride = step > 0 ? step : -step;
    uint64_t count = span > 0 ? (uint64_t)((span - 1) / stride + 1) : 0;
    struct value *items;
    if (!budget_list(arguments->eval, count, &items))
        return false;
    for (size_t i = 0; i < count; i++, start += step)
        items[i] = value_int((int64_t)start);
    *out = value_list(items, count);
    return true;
}

static bool apply_zip(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    struct value *lists, *rows, *cells;
    size_t width = arguments->count, count = SIZE_MAX;
    if (!budget_list(eval, width, &lists))
        return false;
    for (size_t i = 0; i < width; i++) {
        if (!argument_items(arguments, i, &lists[i]))
            return false;
        count = lists[i].len < count ? lists[i].len : count;
    }
    if (!budget_list(eval, count * width, &cells) || !budget_list(eval, count, &rows))
        return false;
    for (size_t row = 0; row < count; row++) {
        rows[row] = value_list(cells, width);
        for (size_t i = 0; i < width; i++)
            *cells++ = lists[i].items[row];
    }
    *out = value_list(rows, count);
    return budget_check(eval, *out);
}

static bool find_truth(const struct call_arguments *arguments, bool truth, struct value *out)
{
    struct value list;
    if (!argument_items(arguments, 0, &list))
        return false;
    size_t i = 0;
    while (i < list.len && value_is_true(list.items[i]) != truth)
        i++;
    *out = value_bool((i < list.len) == truth);
    return true;
}

static bool apply_any(const struct call_arguments *arguments, struct value *out)
{
    return find_truth(arguments, true, out);
}

static bool apply_all(const struct call_arguments *arguments, struct value *out)
{
    return find_truth(arguments, false, out);
}

static bool argument_list_and_size(const struct call_arguments *arguments, struct value *list, uint64_t *size)
{
    int64_t integer;
    if (!argument_items(arguments, 0, list) || !argument_integer(arguments, 1, &integer))
        return false;
    *size = (uint64_t)integer;
    return integer > 0 ||
           FAIL(arguments->eval->error, "%s() needs an integer above zero", arguments->call->function->name);
}

/* Cuts a list into runs of `size` items, or what is left. The first `longer` runs get one more. */
static bool cut(struct eval *eval, struct value list, uint64_t count, uint64_t size, uint64_t longer, struct value *out)
{
    struct value *runs;
    if (!budget_list(eval, count, &runs))
        return false;
    for (size_t i = 0, start = 0; i < count; start += runs[i++].len) {
        size_t len = size + (i < longer) < list.len - start ? size + (i < longer) : list.len - start;
        runs[i] = value_list(len ? list.items + start : NULL, len);
    }
    *out = value_list(runs, count);
    return budget_check(eval, *out);
}

static bool apply_shards(const struct call_arguments *arguments, struct value *out)
{
    struct value list;
    uint64_t count;
    return argument_list_and_size(arguments, &list, &count) &&
           cut(arguments->eval, list, count, list.len / count, list.len % count, out);
}

static bool apply_chunks(const struct call_arguments *arguments, struct value *out)
{
    struct value list;
    uint64_t size;
    return argument_list_and_size(arguments, &list, &size) &&
           cut(arguments->eval, list, (list.len + size - 1) / size, size, 0, out);
}

static bool add_pair(const struct call_arguments *arguments, struct value pair, struct map *names, struct field *fields)
{
    struct value name;
    if (pair.kind != VALUE_LIST)
        return argument_wrong(arguments, "[name, value] pairs", pair);
    if (pair.len != 2)
        return FAIL(arguments->eval->error, "dict() needs [name, value] pairs, not a list of %u", pair.len);
    if (!eval_scalar_text(arguments->eval, pair.items[0], &name))
        return argument_wrong(arguments, "text or a number for a name", pair.items[0]);
    if (strlen(name.text) != name.len)
        return FAIL(arguments->eval->error, "the name of a field cannot hold a NUL");
    fields[map_add(names, name.text, name.len)] = (struct field){name.text, pair.items[1]};
    return budget_steps(arguments->eval, 10 + name.len / 4);
}

static bool apply_dict(const struct call_arguments *arguments, struct value *out)
{
    enum { BYTES_PER_PAIR = 128 }; /* with its name, and its place in the table that finds repeats */
    struct value pairs = *out = arguments->values[0];
    if (pairs.kind == VALUE_MAP)
        return true;
    if (!argument_items(arguments, 0, &pairs) || !budget_bytes(arguments->eval, (uint64_t)pairs.len * BYTES_PER_PAIR))
        return false;
    struct field *fields = ARENA_ARRAY(arguments->eval->arena, struct field, pairs.len);
    struct map names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pairs.len; i++)
        ok = add_pair(arguments, pairs.items[i], &names, fields);
    *out = value_map(fields, names.keys.len);
    map_release(&names);
    return ok;
}

const struct function list_functions[] = {
    {"len", "list, mapping or text", 1, 1, .apply = apply_len},
    {"min", "list) or min(a, b, ...", 1, SIZE_MAX, .apply = apply_min},
    {"max", "list) or max(a, b, ...", 1, SIZE_MAX, .apply = apply_max},
    {"sum", "list[, start]", 1, 2, .apply = apply_sum},
    {"mean", "list", 1, 1, .apply = apply_mean},
    {"median", "list", 1, 1, .apply = apply_median},
    {"sorted", "list", 1, 1, .apply = apply_sorted},
    {"range", "[start, ]stop[, step]", 1, 3, .apply = apply_range},
    {"zip", "list, ...", 1, SIZE_MAX, .apply = apply_zip},
    {"any", "list", 1, 1, .apply = apply_any},
    {"all", "list", 1, 1, .apply = apply_all},
    {"shards", "list, count", 2, 2, .apply = apply_shards},
    {"chunks", "list, size", 2, 2, .apply = apply_chunks},
    {"dict", "pairs", 1, 1, .apply = apply_dict},
    {0},
};
