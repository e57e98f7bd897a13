#include "search/propose.h"

#include <math.h>
#include <string.h>

enum {
    RANDOM_START = 10, /* trials before the model has a say */
    PARENTS = 4,       /* the best trials, around which most candidates lie */
    MUTANTS = 64,
    STRANGERS = 128,
    GUESSES_FOR_A_STRANGER = 32,
    LONG_AXIS = 48, /* with more values, only some of the neighbours along it are candidates */
};

struct candidate_list {
    struct space *space;
    struct point_set set; /* the trials, and then the candidates */
    uint64_t random;
};

static void offer(struct candidate_list *list, const uint32_t *point)
{
    uint32_t counts[SPACE_MOST_AXES];
    if (space_holds(list->space, point, counts))
        point_set_add(&list->set, list->space, point);
}

/* On a long axis, the distances grow by about half each time, at random, so that no value is out of reach. A position
 * below 0 wraps around, and is in no space. */
static void offer_neighbours(struct candidate_list *list, const uint32_t *parent)
{
    uint32_t point[SPACE_MOST_AXES], counts[SPACE_MOST_AXES];
    space_holds(list->space, parent, counts);
    memcpy(point, parent, list->space->axes * sizeof *point);
    for (size_t axis = 0; axis < list->space->axes; axis++) {
        for (uint32_t away = 1; away < counts[axis];) {
            point[axis] = parent[axis] - away;
            offer(list, point);
            point[axis] = parent[axis] + away;
            offer(list, point);
            away += 1 + (counts[axis] > LONG_AXIS ? space_random(&list->random, away) : 0);
        }
        point[axis] = parent[axis];
    }
}

/* Two or three axes get a random value. */
static void offer_mutant(struct candidate_list *list, const uint32_t *parent)
{
    uint32_t point[SPACE_MOST_AXES], counts[SPACE_MOST_AXES];
    space_holds(list->space, parent, counts);
    memcpy(point, parent, list->space->axes * sizeof *point);
    for (uint32_t changes = 2 + space_random(&list->random, 2); changes; changes--) {
        uint32_t axis = space_random(&list->random, (uint32_t)list->space->axes);
        point[axis] = space_random(&list->random, counts[axis]);
    }
    offer(list, point);
}

static void offer_candidates(struct candidate_list *list, const struct trial *sorted, size_t wanted)
{
    for (size_t i = 0; i < PARENTS; i++)
        offer_neighbours(list, sorted[i].point);
    for (size_t i = 0; i < MUTANTS; i++)
        offer_mutant(list, sorted[i % PARENTS].point);
    for (size_t i = 0; i < STRANGERS + wanted; i++)
        space_guess(list->space, &list->random, GUESSES_FOR_A_STRANGER, &list->set);
}

/* Equal costs go by their points, so that the order in which the trials came does not count. */
static int compare_trials(const void *first, const void *second, void *space)
{
    const struct trial *a = first, *b = second;
    if (!isnan(a->cost) != !isnan(b->cost))
        return isnan(a->cost) ? 1 : -1;
    if (a->cost < b->cost || a->cost > b->cost)
        return a->cost < b->cost ? -1 : 1;
    for (size_t axis = 0; axis < ((const struct space *)space)->axes; axis++)
        if (a->point[axis] != b->point[axis])
            return a->point[axis] < b->point[axis] ? -1 : 1;
    return 0;
}

enum space_draw propose(struct space *space, const struct proposal_request *request, struct arena *arena,
                        struct proposal *proposal)
{
    struct arena scratch = {0};
    size_t tried = request->trial_count;
    struct candidate_list list = {.space = space, .set.arena = &scratch, .random = request->seed << 32 ^ tried};
    struct trial *sorted = arena_copy(&scratch, request->trials, tried * sizeof *sorted);
    qsort_r(sorted, tried, sizeof *sorted, compare_trials, space);
    for (size_t i = 0; i < tried; i++)
        point_set_add(&list.set, space, sorted[i].point);

    /* Failures alone say nothing of where to go. */
    if (tried >= RANDOM_START && !isnan(sorted[0].cost))
        offer_candidates(&list, sorted, request->wanted);
    enum space_draw draw = SPACE_DRAWN;
    while (draw == SPACE_DRAWN && list.set.map.keys.len < tried + request->wanted)
        draw = space_draw(space, &list.random, &list.set);

    size_t count = list.set.map.keys.len - tried;
    const uint32_t **candidates = ARENA_ARRAY(&scratch, const uint32_t *, count);
    for (size_t i = 0; i < count; i++)
        candidates[i] = point_set_at(&list.set, tried + i);
    if (count > request->wanted)
        model_choose(space, sorted, tried, candidates, count, request->wanted);
    for (size_t i = 0; i < count && i < request->wanted; i++)
        VEC_ADD(arena, proposal, arena_copy(arena, candidates[i], space->axes * sizeof **candidates));
    map_release(&list.set.map);
    arena_release(&scratch);
    return draw;
}
