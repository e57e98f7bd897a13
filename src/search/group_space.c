#include "search/group_space.h"

#include "files/paths.h"
#include "graph/cell_names.h"
#include "recipe/choosing.h"
#include "recipe/settings.h"

static uint32_t count(struct space *base, const uint32_t *point, size_t axis)
{
    struct group_space *space = (struct group_space *)base;
    space->failed = space->failed || !graph_searched_values(space->graph, (struct point){space->group, point}, axis,
                                                            &space->lists[axis], space->error);
    return space->failed ? 0 : space->lists[axis].len;
}

static int64_t whole(struct space *base, const uint32_t *point, size_t axis)
{
    struct value value = ((struct group_space *)base)->lists[axis].items[point[axis]];
    return value.kind == VALUE_INT ? value.integer : 1;
}

void group_space_init(struct group_space *space, struct graph *graph, uint32_t group, struct error *error)
{
    *space = (struct group_space){{.count = count, .whole = whole}, graph, group, .error = error};
    for (axis_set rest = graph->recipe->search->over; rest; rest &= rest - 1) {
        const struct values *values = &graph->axis_values[axes_first(rest)];
        bool is_named = !axis_parents(&graph->recipe->axes.items[axes_first(rest)]) && values->len &&
                        !value_is_number(values->items[values->len - 1]);
        space->space.unordered |= (uint64_t)is_named << space->space.axes++;
    }
}

uint64_t group_space_digest(const struct recipe *recipe, uint32_t axis, struct value value)
{
    struct arena arena = {0};
    struct buf spelling = {0};
    axis_value_spell(&spelling, value_text(recipe->axes.items[axis].name));
    axis_value_spell(&spelling,
                     paths_fold_value(&(struct paths){.root = recipe->root, .output = recipe->output}, &arena, value));
    uint64_t digest = hash_short(spelling.data, spelling.len);
    buf_release(&spelling);
    arena_release(&arena);
    return digest;
}

void group_space_describe(struct group_space *space, const uint32_t *point, uint64_t *digests)
{
    const struct recipe *recipe = space->graph->recipe;
    size_t nth = 0;
    for (axis_set rest = recipe->search->over; rest && count(&space->space, point, nth); rest &= rest - 1, nth++)
        digests[nth] = group_space_digest(recipe, axes_first(rest), space->lists[nth].items[point[nth]]);
}

static bool is_among(uint64_t digest, const uint64_t *digests, size_t length)
{
    while (length--)
        if (digests[length] == digest)
            return true;
    return false;
}

bool group_space_find(struct group_space *space, const uint64_t *digests, uint32_t *point)
{
    const struct recipe *recipe = space->graph->recipe;
    size_t nth = 0;
    for (axis_set rest = recipe->search->over; rest; rest &= rest - 1, nth++) {
        uint32_t length = count(&space->space, point, nth), step = 0;
        while (step < length) {
            struct value value = space->lists[nth].items[(point[nth] + step) % length];
            if (is_among(group_space_digest(recipe, axes_first(rest), value), digests, space->space.axes))
                break;
            step++;
        }
        if (step == length)
            return false;
        point[nth] = (point[nth] + step) % length;
    }
    return count(&space->space, point, nth) > 0;
}

bool group_space_find_values(struct group_space *space, struct value values, uint32_t *point, uint32_t *missing)
{
    const struct recipe *recipe = space->graph->recipe;
    size_t nth = 0;
    *missing = NO_ID;
    for (axis_set rest = recipe->search->over; rest; rest &= rest - 1, nth++) {
        struct value wanted = value_get(values, recipe->axes.items[axes_first(rest)].name);
        uint32_t length = count(&space->space, point, nth);
        for (point[nth] = 0; point[nth] < length && !value_equal(space->lists[nth].items[point[nth]], wanted);)
            point[nth]++;
        if (point[nth] == length) {
            *missing = length ? axes_first(rest) : NO_ID;
            return false;
        }
    }
    return count(&space->space, point, nth) > 0;
}
