#include "recipe/order.h"

enum state { UNSEEN, OPEN, DONE };

/* The search keeps its own stack, since a chain of targets may be of any length. */
struct search {
    struct recipe *recipe;
    enum state *states;
    uint32_t *needs_seen;
    struct ids path;
};

static bool refuse_cycle(const struct search *search, const struct need *need, struct error *error)
{
    const struct target *targets = search->recipe->targets.items;
    struct buf cycle = {0};
    VEC_EACH (id, &search->path)
        if (cycle.len || *id == need->target)
            buf_printf(&cycle, "%s -> ", targets[*id].name);
    error_at(error, need->at, "the target '%s' needs itself: %s%s", targets[need->target].name, buf_text(&cycle),
             targets[need->target].name);
    buf_release(&cycle);
    return false;
}

static bool place(struct search *search, uint32_t start, struct error *error)
{
    struct recipe *recipe = search->recipe;
    struct arena *arena = recipe->keys->arena;
    VEC_ADD(arena, &search->path, start);
    while (search->path.len) {
        uint32_t id = search->path.items[search->path.len - 1];
        const struct target *target = &recipe->targets.items[id];
        search->states[id] = OPEN;
        if (search->needs_seen[id] == target->needs.len) {
            search->states[id] = DONE;
            search->path.len--;
            VEC_ADD(arena, &recipe->target_order, id);
            continue;
        }
        const struct need *need = &target->needs.items[search->needs_seen[id]++];
        if (search->states[need->target] == OPEN)
            return refuse_cycle(search, need, error);
        if (search->states[need->target] == UNSEEN)
            VEC_ADD(arena, &search->path, need->target);
    }
    return true;
}

static int compare_needs(const void *a, const void *b, void *context)
{
    const struct target *targets = context;
    return strcmp(targets[((const struct need *)a)->target].name, targets[((const struct need *)b)->target].name);
}

bool order_targets(struct recipe *recipe, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct search search = {.recipe = recipe,
                            .states = ARENA_ARRAY(arena, enum state, recipe->targets.len),
                            .needs_seen = ARENA_ARRAY(arena, uint32_t, recipe->targets.len)};
    VEC_EACH (target, &recipe->targets)
        if (target->needs.len > 1)
            qsort_r(target->needs.items, target->needs.len, sizeof(struct need), compare_needs, recipe->targets.items);
    recipe->target_order.len = 0;
    for (uint32_t i = 0; i < recipe->targets.len; i++)
        if (search.states[i] == UNSEEN && !place(&search, i, error))
            return false;
    return true;
}
