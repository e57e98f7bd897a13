#include "search/search.h"

#include "plan/decide.h"
#include "recipe/choosing.h"
#include "search/judge.h"

static const struct goal *goal_of(const struct search *search)
{
    return &search->graph->recipe->search->goal;
}

void search_note_round(struct search *search, uint32_t number, struct group_space *space, const struct proposal *points)
{
    struct search_group *group = &search->groups[number];
    struct chosen_list *last = &group->file.searches.items[0];
    uint32_t round = last->len ? last->items[last->len - 1].round + 1 : 0;
    size_t axes = space->space.axes;
    VEC_EACH (point, points) {
        struct chosen chosen = {round, arena_copy(search->arena, *point, axes * sizeof **point),
                                ARENA_ARRAY(search->arena, uint64_t, axes), NO_ID, true};
        group_space_describe(space, chosen.point, chosen.digests);
        VEC_ADD(search->arena, last, chosen);
        VEC_ADD(search->arena, &group->tried, chosen);
        group->is_unsaved = true;
    }
}

void search_take_waiting(struct search *search, struct search_group *group)
{
    struct chosen_list *waiting = &group->waiting;
    group->round_start = group->tried.len;
    for (uint32_t round = waiting->items[0].round; waiting->len && waiting->items[0].round == round; waiting->len--)
        VEC_ADD(search->arena, &group->tried, *waiting->items++);
}

bool search_grow_graph(struct search *search, struct error *error)
{
    struct arena arena = {0};
    VEC(struct point) points = {0};
    VEC(struct chosen *) added = {0};
    for (uint32_t number = 0; number < search->graph->search_groups.len; number++) {
        struct chosen_list *tried = &search->groups[number].tried;
        size_t first = tried->len;
        while (first && tried->items[first - 1].cell == NO_ID)
            first--;
        for (size_t i = first; i < tried->len; i++) {
            VEC_ADD(&arena, &points, {number, tried->items[i].point});
            VEC_ADD(&arena, &added, &tried->items[i]);
        }
    }
    uint32_t *cells = ARENA_ARRAY(&arena, uint32_t, points.len);
    bool ok = !points.len || graph_add_points(search->graph, points.items, points.len, cells, error);
    for (size_t i = 0; i < points.len; i++) {
        added.items[i]->cell = cells[i];
        search->groups[points.items[i].group].tried.len -= !ok;
    }
    arena_release(&arena);
    return ok;
}

void search_forget(struct search *search)
{
    arena_reset(&search->standings);
    for (size_t i = 0; i < search->graph->search_groups.len; i++)
        search->groups[i].standing = NULL;
}

static void release(void *object)
{
    struct search *search = object;
    arena_release(&search->standings);
    free(search->ran);
}

void search_begin(struct search *search, struct plan *plan, bool for_run)
{
    search->plan = plan;
    plan_share_stamps(plan, search->stamps);
    search->ran = xcalloc(search->graph->jobs.cap, sizeof *search->ran);
    arena_defer(search->arena, release, search);
    for (size_t i = 0; i < search->graph->search_groups.len; i++)
        search->running += search->groups[i].is_running = for_run && search->groups[i].is_selected;
}

static bool are_current(const struct search *search, const struct search_group *group)
{
    for (size_t i = group->tried.len; i--;)
        if (judge_cell(search->plan, goal_of(search), group->tried.items[i].cell).kind > CELL_FAILED)
            return false;
    return true;
}

static bool round_has_ended(const struct search *search, struct search_group *group)
{
    while (group->settled < group->tried.len &&
           judge_cell(search->plan, goal_of(search), group->tried.items[group->settled].cell).kind != CELL_UNSETTLED)
        group->settled++;
    return group->settled == group->tried.len;
}

static bool round_was_stale(const struct search *search, const struct search_group *group)
{
    for (size_t i = group->round_start; i < group->tried.len; i++) {
        VEC_EACH (target, &goal_of(search)->targets) {
            const struct cell *cell = &search->graph->cells.items[group->tried.items[i].cell];
            struct ids jobs = graph_jobs_under(search->graph, *target, cell);
            if (jobs.len && search->ran[jobs.items[0]])
                return true;
        }
    }
    return false;
}

/* Once a cell that waited has proved stale, what was chosen after it was chosen from numbers that no longer hold. */
static void start_anew(struct search *search, struct search_group *group)
{
    struct chosen_list kept = {0};
    VEC_EACH (chosen, &group->tried)
        VEC_ADD(search->arena, &kept, *chosen);
    chosen_file_put_first(&group->file, search->arena, kept, NO_ID);
    group->waiting.len = 0;
    group->is_unsaved = true;
}

/* The table `found` says so too, but only once the budget is spent. */
static void check_goal(struct search *search, struct arena *arena, struct strings *warnings)
{
    enum search_kind kind = search->graph->recipe->search->kind;
    if (search->has_warned || kind == SEARCH_LAST || kind == SEARCH_FIRST)
        return;
    const char *lack = judge_lack_of_numbers(search->plan, goal_of(search), arena);
    search->has_warned = lack != NULL;
    if (lack)
        VEC_ADD(arena, warnings, arena_printf(arena, "the search has nothing to go by so far, as %s", lack));
}

/* Sets *goes_on if the group has a new round. */
static bool next_round(struct search *search, uint32_t number, struct arena *arena, struct strings *warnings,
                       bool *goes_on, struct error *error)
{
    struct search_group *group = &search->groups[number];
    if (!are_current(search, group))
        return true;
    if (group->waiting.len && round_was_stale(search, group))
        start_anew(search, group);
    if (group->waiting.len) {
        search_take_waiting(search, group);
        return *goes_on = true;
    }
    struct group_space space;
    struct next_round next;
    group_space_init(&space, search->graph, number, error);
    if (!next_round_find(search->plan, &space, &group->tried, arena, &next))
        return false;
    if (next.too_sparse && !next.points.len)
        VEC_ADD(arena, warnings,
                "the search ends before its budget does: 'where' leaves too few cells to find another");
    if (next.points.len)
        check_goal(search, arena, warnings);
    search_note_round(search, number, &space, &next.points);
    *goes_on = next.points.len > 0;
    return true;
}

bool search_advance(struct search *search, bool stop, struct arena *arena, struct strings *warnings, bool *grew,
                    struct error *error)
{
    bool ok = true;
    *grew = false;
    for (uint32_t number = 0; number < search->graph->search_groups.len && search->running; number++) {
        struct search_group *group = &search->groups[number];
        if (!group->is_running)
            continue;
        bool goes_on = !stop && ok && !round_has_ended(search, group);
        if (!stop && ok && !goes_on) {
            ok = next_round(search, number, arena, warnings, &goes_on, error);
            *grew |= goes_on;
        }
        if (ok && !stop && group->is_unsaved)
            ok = chosen_file_save(&group->file, error);
        group->is_unsaved = false;
        group->is_running = goes_on;
        search->running -= !goes_on;
    }
    struct error later;
    return (!*grew || search_grow_graph(search, ok ? error : &later)) && ok;
}

const struct next_round *search_standing(struct search *search, uint32_t number)
{
    struct search_group *group = &search->groups[number];
    if (group->standing || group->is_running || group->waiting.len || !are_current(search, group))
        return group->standing;
    struct group_space space;
    struct error ignored;
    struct next_round *next = ARENA_NEW(&search->standings, struct next_round);
    group_space_init(&space, search->graph, number, &ignored);
    if (next_round_find(search->plan, &space, &group->tried, &search->standings, next))
        group->standing = next;
    return group->standing;
}

bool search_has_ended(struct search *search, const struct cell *cell, axis_set axes)
{
    for (uint32_t number = 0; number < search->graph->search_groups.len; number++) {
        const struct cell *group = &search->graph->search_groups.items[number];
        if (!graph_cells_agree(group, cell, group->axes & axes))
            continue;
        const struct next_round *standing = search_standing(search, number);
        if (!standing || standing->points.len)
            return false;
    }
    return true;
}
