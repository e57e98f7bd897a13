#include "search/space.h"

enum { GUESSES = 2000, MOST_STEPS = 3 * 1000 * 1000 };

bool space_holds(struct space *space, const uint32_t *point, uint32_t *counts)
{
    for (size_t axis = 0; axis < space->axes; axis++) {
        counts[axis] = space->count(space, point, axis);
        if (point[axis] >= counts[axis])
            return false;
    }
    return space->count(space, point, space->axes) > 0;
}

bool point_set_add(struct point_set *set, const struct space *space, const uint32_t *point)
{
    size_t size = space->axes * sizeof *point;
    if (map_find(&set->map, (const char *)point, size) != NO_ID)
        return false;
    map_add(&set->map, arena_copy(set->arena, point, size), size);
    return true;
}

/* SplitMix64. */
uint32_t space_random(uint64_t *state, uint32_t bound)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)((bits ^ bits >> 31) % bound);
}

static bool guess(struct space *space, uint64_t *random, uint32_t *point)
{
    for (size_t axis = 0; axis < space->axes; axis++) {
        uint32_t count = space->count(space, point, axis);
        if (!count)
            return false;
        point[axis] = space_random(random, count);
    }
    return space->count(space, point, space->axes) > 0;
}

bool space_guess(struct space *space, uint64_t *random, size_t guesses, struct point_set *set)
{
    uint32_t point[SPACE_MOST_AXES];
    while (guesses--)
        if (guess(space, random, point) && point_set_add(set, space, point))
            return true;
    return false;
}

struct descent {
    struct space *space;
    uint64_t *random;
    struct point_set *set;
    uint32_t point[SPACE_MOST_AXES];
    size_t steps;
};

/* Depth first, each list from a random start. A condition on the first axes cuts off all that lies below them. */
static enum space_draw descend(struct descent *descent, size_t axis)
{
    if (++descent->steps > MOST_STEPS)
        return SPACE_TOO_SPARSE;
    uint32_t count = descent->space->count(descent->space, descent->point, axis);
    if (!count)
        return SPACE_USED_UP;
    if (axis == descent->space->axes)
        return point_set_add(descent->set, descent->space, descent->point) ? SPACE_DRAWN : SPACE_USED_UP;
    enum space_draw draw = SPACE_USED_UP;
    for (uint32_t i = 0, start = space_random(descent->random, count); i < count && draw == SPACE_USED_UP; i++) {
        descent->point[axis] = (start + i) % count;
        draw = descend(descent, axis + 1);
    }
    return draw;
}

enum space_draw space_draw(struct space *space, uint64_t *random, struct point_set *set)
{
    if (space_guess(space, random, GUESSES, set))
        return SPACE_DRAWN;
    return descend(&(struct descent){.space = space, .random = random, .set = set}, 0);
}
