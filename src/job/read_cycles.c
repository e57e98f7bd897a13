/* Finds a value that is computed from itself. */
#include "base/map.h"
#include "base/text.h"
#include "job/read_steps.h"

struct walk {
    const struct read_plan *plan;
    read_plan_definition *outside;
    const void *context;
    struct map cleared;
    struct strings path;
};

static const struct name_uses *definition_of(const struct walk *walk, const char *name)
{
    uint32_t index = read_plan_value(walk->plan, name);
    if (index != NO_ID)
        return &walk->plan->values.items[index].how->names;
    if (walk->plan->has_rows && text_equal(name, "rows"))
        return &walk->plan->steps->row_names;
    return walk->outside ? walk->outside(walk->context, name) : NULL;
}

static bool fail_cycle(const struct walk *walk, const struct name_use *use, struct error *error)
{
    struct buf cycle = {0};
    VEC_EACH (name, &walk->path)
        if (cycle.len || text_equal(*name, use->name))
            buf_printf(&cycle, "%s -> ", *name);
    error_at(error, use->at, "'%s' is computed from itself, in a cycle: %s%s", use->name, buf_text(&cycle), use->name);
    buf_release(&cycle);
    return false;
}

static bool visit(struct walk *walk, const char *name, struct error *error)
{
    const struct name_uses *uses = definition_of(walk, name);
    if (!uses || !uses->len || map_find(&walk->cleared, name, strlen(name)) != NO_ID)
        return true;
    VEC_PUSH(&walk->path, name);
    VEC_EACH (use, uses) {
        if (strings_contain(&walk->path, use->name))
            return fail_cycle(walk, use, error);
        if (!visit(walk, use->name, error))
            return false;
    }
    walk->path.len--;
    map_add(&walk->cleared, name, strlen(name));
    return true;
}

bool read_plan_check_cycles(const struct read_plan *plan, read_plan_definition *outside, const void *context,
                            struct error *error)
{
    struct walk walk = {.plan = plan, .outside = outside, .context = context};
    bool clear = true;
    VEC_EACH (value, &plan->values)
        clear = clear && visit(&walk, value->name, error);
    clear = clear && (!plan->has_rows || visit(&walk, "rows", error));
    map_release(&walk.cleared);
    VEC_RELEASE(&walk.path);
    return clear;
}
