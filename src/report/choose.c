#include "report/choose.h"

#include "report/bindings.h"
#include "report/check.h"
#include "report/groups.h"
#include "report/ranking.h"

enum { MOST_NAMED_GROUPS = 5 };

struct goal_column {
    uint32_t column;
    bool is_max, as_versions;
};

struct row_choice {
    const struct task *task;
    const struct sheet *sheet;
    VEC(struct goal_column) goals;
    struct ids by;
    struct groups groups;
    enum standing *standings; /* of each row: the worst among its goals */
};

/* What a job has extracted counts while the cell's later jobs are pending. Anything else, such as an axis, says nothing
 * until the cell has passed. */
static enum standing standing_in(const struct sheet *sheet, size_t row, uint32_t column)
{
    const struct column *about = &sheet->columns.items[column];
    if (origin_trouble(sheet_origin(sheet, row, column)) && !(about->role == COLUMN_VALUE && about->number))
        return STANDING_FAILED;
    return ranking_standing(sheet, row, column);
}

static bool start_choice(struct row_choice *choice, struct sheet *sheet, const struct report_choice *keys)
{
    const struct task *task = choice->task;
    VEC_EACH (goal, &keys->goals) {
        uint32_t column;
        if (!bindings_column(task, sheet, goal->column, &column) || !check_rankable(task, sheet, column, goal->column))
            return false;
        bool as_versions = ranking_holds_versions(task->evaluation->reports->graph, &sheet->columns.items[column]);
        VEC_ADD(task->arena, &choice->goals, {column, goal->is_max, as_versions});
    }
    if (!bindings_columns(task, sheet, &keys->by, &choice->by))
        return false;
    choice->groups = groups_make(task->arena, sheet, &choice->by);
    choice->standings = ARENA_ARRAY(task->arena, enum standing, sheet->table.row_count);
    struct sheet *candidates = &task->made->candidates;
    *candidates = sheet_share(sheet);
    candidates->columns.items =
        arena_copy(task->arena, sheet->columns.items, sheet->columns.len * sizeof(struct column));
    VEC_EACH (goal, &choice->goals) {
        candidates->columns.items[goal->column].better = goal->is_max ? BETTER_HIGHER : BETTER_LOWER;
        for (size_t row = 0; row < sheet->table.row_count; row++)
            if (standing_in(sheet, row, goal->column) > choice->standings[row])
                choice->standings[row] = standing_in(sheet, row, goal->column);
    }
    return true;
}

/* Below 0 if row `a` is better. */
static int compare_in(const struct row_choice *choice, const struct goal_column *goal, uint32_t a, uint32_t b)
{
    const struct value **rows = choice->sheet->table.rows;
    int order = ranking_compare(rows[a][goal->column], rows[b][goal->column], goal->as_versions);
    return goal->is_max ? -order : order;
}

static int compare_candidates(const void *first, const void *second, void *context)
{
    const struct row_choice *choice = context;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = (int)choice->standings[a] - (int)choice->standings[b];
    for (size_t i = 0; !order && i < choice->goals.len; i++)
        order = compare_in(choice, &choice->goals.items[i], a, b);
    return order ? order : (a > b) - (a < b);
}

/* The rows of a group that may be chosen, the best first. Stale ones, which are there only on request, come last. */
static struct ids ranked_rows(struct row_choice *choice, size_t group)
{
    struct ids rows = groups_rows(&choice->groups, group), ranked = {0};
    VEC_EACH (row, &rows)
        if (choice->standings[*row] < STANDING_FAILED)
            VEC_ADD(choice->task->arena, &ranked, *row);
    if (ranked.len > 1)
        qsort_r(ranked.items, ranked.len, sizeof *ranked.items, compare_candidates, choice);
    return ranked;
}

static const char *group_name(const struct row_choice *choice, size_t group)
{
    struct buf name = {0};
    VEC_EACH (column, &choice->by) {
        buf_printf(&name, "%s%s=", name.len ? " " : "", choice->sheet->columns.items[*column].name);
        value_print(&name, choice->sheet->table.rows[groups_first_row(&choice->groups, group)][*column]);
    }
    return buf_finish(&name, choice->task->arena);
}

static void note_empty_groups(const struct row_choice *choice, const struct ids *chosen)
{
    struct arena *arena = choice->task->arena;
    bool *has_row = ARENA_ARRAY(arena, bool, choice->groups.count);
    VEC_EACH (row, chosen)
        has_row[choice->groups.of_row[*row]] = true;
    struct strings names = {0};
    size_t count = 0;
    for (size_t group = 0; choice->by.len && group < choice->groups.count; group++)
        if (!has_row[group] && ++count <= MOST_NAMED_GROUPS)
            VEC_ADD(arena, &names, group_name(choice, group));
    if (count > names.len)
        VEC_ADD(arena, &names, arena_printf(arena, "and %zu more", count - names.len));
    if (count)
        VEC_ADD(
            arena, &choice->task->made->remarks,
            arena_printf(arena, "no winner, for want of a result that passed: %s", strings_join(arena, &names, ", ")));
}

static void keep_chosen(const struct row_choice *choice, const struct ids *chosen, struct sheet *sheet)
{
    bool lacks_winner = sheet->table.row_count && !chosen->len;
    note_empty_groups(choice, chosen);
    *sheet = sheet_pick(choice->task->arena, sheet, chosen);
    sheet->lacks_winner |= lacks_winner;
}

bool choose_best(const struct task *task, struct sheet *sheet)
{
    const struct report_choice *keys = &task->report->best;
    struct row_choice choice = {.task = task, .sheet = sheet};
    struct ids winners = {0};
    if (!keys->goals.len)
        return true;
    if (!start_choice(&choice, sheet, keys))
        return false;
    for (size_t group = 0; group < choice.groups.count; group++) {
        struct ids ranked = ranked_rows(&choice, group);
        for (size_t i = 0; i < ranked.len && i < (uint64_t)keys->top; i++)
            VEC_ADD(task->arena, &winners, ranked.items[i]);
        best_add_contest(task->arena, &task->made->candidates, ranked, choice.goals.items[0].column,
                         &task->made->contests);
    }
    keep_chosen(&choice, &winners, sheet);
    return true;
}

/* Whether a row that comes after all of the front in the ranking is beaten by one of them: by one that is worse in no
 * goal, and is not the same in all. The last rows are the likeliest to, and with two goals the very last decides. */
static bool is_beaten(const struct row_choice *choice, const struct ids *front, uint32_t row)
{
    for (size_t i = front->len; i--;) {
        bool is_worse = false, is_better = false;
        for (size_t goal = 0; goal < choice->goals.len && !is_worse; goal++) {
            int order = compare_in(choice, &choice->goals.items[goal], front->items[i], row);
            is_worse = order > 0;
            is_better |= order < 0;
        }
        if (!is_worse)
            return is_better;
    }
    return false;
}

/* A row that is the best so far in some goal needs no search. */
static void mark_front(const struct row_choice *choice, struct ids ranked, bool *on_front)
{
    struct ids front = {0};
    uint32_t *leaders = ARENA_ARRAY(choice->task->arena, uint32_t, choice->goals.len);
    VEC_EACH (row, &ranked) {
        if (choice->standings[*row] != choice->standings[ranked.items[0]])
            break;
        for (size_t goal = 0; goal < choice->goals.len; goal++) {
            if (!front.len || compare_in(choice, &choice->goals.items[goal], *row, leaders[goal]) < 0) {
                leaders[goal] = *row;
                on_front[*row] = true;
            }
        }
        on_front[*row] = on_front[*row] || !is_beaten(choice, &front, *row);
        if (on_front[*row])
            VEC_ADD(choice->task->arena, &front, *row);
    }
}

bool choose_front(const struct task *task, struct sheet *sheet)
{
    struct row_choice choice = {.task = task, .sheet = sheet};
    struct ids front = {0};
    if (!task->report->pareto.goals.len)
        return true;
    if (!start_choice(&choice, sheet, &task->report->pareto))
        return false;
    bool *on_front = ARENA_ARRAY(task->arena, bool, sheet->table.row_count);
    for (size_t group = 0; group < choice.groups.count; group++)
        mark_front(&choice, ranked_rows(&choice, group), on_front);
    for (uint32_t row = 0; row < sheet->table.row_count; row++)
        if (on_front[row])
            VEC_ADD(task->arena, &front, row);
    task->made->front = front;
    keep_chosen(&choice, &front, sheet);
    return true;
}
