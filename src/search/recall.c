/* Where a command takes up a search. All cells that were ever chosen are surveyed, in a graph and a store of their own.
 * Each group then goes by one search of its file. */
#include "search/search.h"

#include "expand/where.h"
#include "plan/decide.h"
#include "recipe/choosing.h"
#include "search/judge.h"
#include "search/rounds.h"

struct recall {
    struct search *search;
    const struct selection *selection;
    struct arena arena;
    struct graph *graph; /* of the survey */
    struct plan *plan;
    struct error *error;
};

static bool refuse_start(const struct recipe *recipe, const struct node *start, uint32_t missing, struct arena *arena,
                         struct error *error)
{
    if (missing == NO_ID)
        return FAIL_AT(error, start->at, "'where' rules out this cell of 'start'");
    const char *axis = recipe->axes.items[missing].name;
    struct value value = node_to_value(arena, node_entry(start, axis)->node);
    return FAIL_AT(error, start->at, "the axis '%s' does not have the value %.200s, which is %s", axis,
                   value_string(arena, value), value_kind_name(value.kind));
}

/* A cell of `start` need not be in every group. */
static bool check_starts(struct graph *graph, struct arena *arena, struct error *error)
{
    const struct node *starts = graph->recipe->search->start;
    for (size_t i = 0; i < node_item_count(starts); i++) {
        uint32_t point[SPACE_MOST_AXES], missing = NO_ID;
        bool found = false;
        for (uint32_t group = 0; group < graph->search_groups.len && !found; group++) {
            struct group_space space;
            group_space_init(&space, graph, group, error);
            found = group_space_find_values(&space, node_to_value(arena, node_item(starts, i)), point, &missing);
            if (space.failed)
                return false;
        }
        if (!found)
            return refuse_start(graph->recipe, node_item(starts, i), missing, arena, error);
    }
    return true;
}

/* Sets `firsts` to a cell of each group's first round, or to NO_ID. */
static bool add_first_rounds(struct graph *graph, struct arena *arena, uint32_t *firsts, struct error *error)
{
    VEC(struct point) points = {0};
    bool too_sparse = false;
    for (uint32_t group = 0; group < graph->search_groups.len; group++) {
        struct group_space space;
        struct next_round next;
        group_space_init(&space, graph, group, error);
        if (!next_round_find(NULL, &space, &(struct chosen_list){0}, arena, &next))
            return false;
        too_sparse |= next.too_sparse;
        firsts[group] = NO_ID;
        VEC_EACH (point, &next.points)
            VEC_ADD(arena, &points, {group, *point});
    }
    struct position at = graph->recipe->search->at;
    if (!points.len && !too_sparse)
        return FAIL_AT(error, at, "there is no cell to search: the axes and 'where' leave too few");
    if (!points.len) {
        error_at(error, at, "'where' leaves so few cells that the search finds none");
        error_hint(error, "compute an axis from the earlier ones, or give 'where' a list of conditions, each naming as "
                          "few axes as it can");
        return false;
    }
    uint32_t *cells = ARENA_ARRAY(arena, uint32_t, points.len);
    bool ok = graph_add_points(graph, points.items, points.len, cells, error);
    for (size_t i = 0; i < points.len; i++)
        firsts[points.items[i].group] = cells[i];
    return ok;
}

bool search_add_first_rounds(struct graph *graph, struct error *error)
{
    struct arena arena = {0};
    bool ok = check_starts(graph, &arena, error) &&
              add_first_rounds(graph, &arena, ARENA_ARRAY(&arena, uint32_t, graph->search_groups.len), error);
    arena_release(&arena);
    return ok;
}

/* The cells of a search that count: the first that fit, up to the budget. */
static struct chosen_list within_budget(struct recall *recall, const struct chosen_list *search)
{
    struct chosen_list list = {0};
    VEC_EACH (chosen, search)
        if (chosen->fits && list.len < recall->graph->recipe->search->budget)
            VEC_ADD(recall->search->arena, &list, *chosen);
    return list;
}

/* Sets *any if some group has a cell. */
static bool load_files(struct recall *recall, const struct store *store, bool *any)
{
    VEC(struct point) points = {0};
    VEC(struct chosen *) listed = {0};
    for (uint32_t number = 0; number < recall->graph->search_groups.len; number++) {
        struct chosen_file *file = &recall->search->groups[number].file;
        struct group_space space;
        group_space_init(&space, recall->graph, number, recall->error);
        chosen_file_load(file, store, &space, recall->search->arena);
        if (space.failed)
            return false;
        VEC_EACH (search, &file->searches) {
            size_t end = points.len + recall->graph->recipe->search->budget;
            VEC_EACH (chosen, search) {
                if (!chosen->fits || points.len == end)
                    continue;
                VEC_ADD(&recall->arena, &points, {number, chosen->point});
                VEC_ADD(&recall->arena, &listed, chosen);
            }
        }
    }
    uint32_t *cells = ARENA_ARRAY(&recall->arena, uint32_t, points.len);
    bool ok = graph_add_points(recall->graph, points.items, points.len, cells, recall->error);
    for (size_t i = 0; i < points.len; i++)
        listed.items[i]->cell = cells[i];
    *any = points.len > 0;
    return ok;
}

/* In rising order of precedence among a cell's targets. */
enum freshness { IS_CURRENT, IS_WAITING, IS_MISSING, IS_STALE };

/* By the first repetitions: a cell that lacks later ones has been tried all the same. */
static enum freshness freshness_of(const struct recall *recall, uint32_t cell)
{
    enum freshness worst = IS_CURRENT;
    VEC_EACH (target, &recall->graph->recipe->search->goal.targets) {
        struct ids jobs = graph_jobs_under(recall->graph, *target, &recall->graph->cells.items[cell]);
        jobs.len = jobs.len > 0;
        if (judge_jobs(recall->plan, jobs).kind != CELL_NO_RESULT)
            continue;
        uint32_t job = jobs.items[0];
        enum job_state state = plan_state(recall->plan, job);
        enum freshness own = state == JOB_WAITING ? IS_WAITING : IS_MISSING;
        if (state == JOB_REREAD)
            own = IS_CURRENT;
        else if (state == JOB_RUN && plan_has_record(recall->plan, job) && !plan_cell_was_deleted(recall->plan, job))
            own = IS_STALE;
        worst = own > worst ? own : worst;
    }
    return worst;
}

/* A search goes on as long as the numbers hold that its cells were chosen by. A stale cell of its last round, which may
 * have been cut off, is therefore just run again. */
static bool goes_on(const struct recall *recall, const struct chosen_list *cells)
{
    bool any_holds = false;
    VEC_EACH (chosen, cells) {
        enum freshness freshness = freshness_of(recall, chosen->cell);
        if (freshness == IS_STALE && chosen->round != cells->items[cells->len - 1].round)
            return false;
        any_holds |= freshness <= IS_WAITING;
    }
    return any_holds || (cells->len && cells->items[0].round == cells->items[cells->len - 1].round);
}

/* The last search, or NO_ID if there is none; but after an undone edit, an earlier one that goes on with more current
 * results. While the last one waits for builds, it may yet prove whole. */
static uint32_t choose_search(struct recall *recall, const struct chosen_file *file)
{
    uint32_t found = NO_ID;
    size_t most = 0;
    for (uint32_t i = 0; i < file->searches.len; i++) {
        struct chosen_list cells = within_budget(recall, &file->searches.items[i]);
        size_t counts[IS_STALE + 1] = {0};
        VEC_EACH (chosen, &cells)
            counts[freshness_of(recall, chosen->cell)]++;
        if (!i && counts[IS_WAITING] && goes_on(recall, &cells))
            return 0;
        if (!i || (counts[IS_CURRENT] > most && goes_on(recall, &cells))) {
            found = i;
            most = counts[IS_CURRENT];
        }
    }
    return found;
}

static bool add_next_round(struct recall *recall, uint32_t number)
{
    struct search_group *group = &recall->search->groups[number];
    VEC_EACH (chosen, &group->tried)
        if (judge_cell(recall->plan, &recall->graph->recipe->search->goal, chosen->cell).kind > CELL_FAILED)
            return true;
    struct group_space space;
    struct next_round next;
    group_space_init(&space, recall->graph, number, recall->error);
    if (!next_round_find(recall->plan, &space, &group->tried, &recall->arena, &next))
        return false;
    search_note_round(recall->search, number, &space, &next.points);
    return true;
}

/* `base` is the number of the search that `tried` has the cells of. */
static bool take_up(struct recall *recall, uint32_t number, uint32_t base)
{
    struct arena *arena = recall->search->arena;
    struct search_group *group = &recall->search->groups[number];
    struct chosen_list listed = group->tried, kept = {0};
    bool is_same_search = goes_on(recall, &listed);
    group->tried = kept;
    VEC_EACH (chosen, &listed) {
        enum freshness freshness = freshness_of(recall, chosen->cell);
        if (freshness > IS_WAITING && !is_same_search)
            continue;
        VEC_ADD(arena, &kept, *chosen);
        /* Under -B every cell runs again, so that would prove nothing. */
        struct chosen_list *list =
            freshness == IS_WAITING && !recall->selection->force ? &group->waiting : &group->tried;
        VEC_ADD(arena, list, *chosen);
    }
    chosen_file_put_first(&group->file, arena, is_same_search ? group->file.searches.items[base] : kept,
                          is_same_search ? base : NO_ID);
    group->is_unsaved = !is_same_search || base > 0;
    group->is_selected = true;
    if (!group->waiting.len)
        return add_next_round(recall, number);
    search_take_waiting(recall->search, group);
    return true;
}

/* A condition on a searched axis picks among the cells that there are. */
static bool is_selected(const struct recall *recall, uint32_t first_cell)
{
    const struct recipe *recipe = recall->graph->recipe;
    const struct expr *where = recall->selection->where;
    if (first_cell == NO_ID || (where && where_axes(recipe, where) & recipe->search->over))
        return false;
    VEC_EACH (target, &recipe->search->goal.targets) {
        struct ids jobs = graph_jobs_under(recall->graph, *target, &recall->graph->cells.items[first_cell]);
        if (jobs.len && !plan_outcomes(recall->plan)[jobs.items[0]].selected)
            return false;
    }
    return true;
}

static bool survey(struct recall *recall, uint32_t *firsts)
{
    const struct recipe *recipe = recall->graph->recipe;
    struct store_request request = {.root = recipe->root, .output = recipe->output, .recipe = recipe->path};
    struct store *store = store_open(&recall->arena, &request, recall->error);
    struct selection selection = {recall->selection->targets, recall->selection->where,
                                  .for_run = recall->selection->for_run};
    bool any;
    if (!store || !add_first_rounds(recall->graph, &recall->arena, firsts, recall->error) ||
        !load_files(recall, store, &any))
        return false;
    recall->plan = plan_new(&recall->arena, recall->graph, store, &selection, recall->error);
    if (!recall->plan)
        return false;
    plan_share_stamps(recall->plan, recall->search->stamps);
    rounds_new(&recall->arena, recall->plan, NULL);
    return !any || plan_survey(recall->plan, recall->error);
}

static bool recall_groups(struct recall *recall, bool ahead)
{
    size_t count = recall->graph->search_groups.len;
    uint32_t *firsts = ARENA_ARRAY(&recall->arena, uint32_t, count);
    if (!survey(recall, firsts))
        return false;
    for (uint32_t number = 0; number < count; number++) {
        struct search_group *group = &recall->search->groups[number];
        uint32_t base = choose_search(recall, &group->file);
        if (base != NO_ID)
            group->tried = within_budget(recall, &group->file.searches.items[base]);
        if (ahead && is_selected(recall, firsts[number]) && !take_up(recall, number, base))
            return false;
        /* Those were the survey's cells. */
        VEC_EACH (chosen, &group->tried)
            chosen->cell = NO_ID;
        VEC_EACH (chosen, &group->waiting)
            chosen->cell = NO_ID;
    }
    return true;
}

struct search *search_recall(struct arena *arena, const struct recipe *recipe, const struct selection *selection,
                             bool ahead, struct error *error)
{
    struct search *search = ARENA_NEW(arena, struct search);
    struct recall recall = {.search = search, .selection = selection, .error = error};
    search->arena = arena;
    search->stamps = stamps_new(arena, recipe->root);
    search->graph = graph_build(arena, recipe, error);
    recall.graph = search->graph ? graph_build(&recall.arena, recipe, error) : NULL;
    if (recall.graph)
        search->groups = ARENA_ARRAY(arena, struct search_group, recall.graph->search_groups.len);
    bool ok = recall.graph && recall_groups(&recall, ahead) && search_grow_graph(search, error);
    arena_release(&recall.arena);
    return ok ? search : NULL;
}
