#include "report/best.h"

#include "report/ranking.h"

static bool competes(const struct column *column)
{
    return column->better != BETTER_UNSAID && column_is_measured(column);
}

/* Below 0 if `a` is better. */
static int compare_spots(const struct sheet *sheet, struct spot a, struct spot b)
{
    int order = value_compare(sheet_exact(sheet, a.row, a.column), sheet_exact(sheet, b.row, b.column));
    return sheet->columns.items[a.column].better == BETTER_HIGHER ? -order : order;
}

static struct contest new_contest(bool is_along_row)
{
    return (struct contest){{NO_ID, NO_ID}, {NO_ID, NO_ID}, is_along_row, true};
}

static void enter(const struct sheet *sheet, struct contest *contest, struct spot spot)
{
    if (ranking_standing(sheet, spot.row, spot.column) != STANDING_SOUND)
        return;
    if (contest->best.row == NO_ID) {
        contest->best = spot;
        return;
    }
    int order = compare_spots(sheet, spot, contest->best);
    contest->all_equal &= order == 0;
    if (order < 0) {
        contest->next = contest->best;
        contest->best = spot;
    } else if (contest->next.row == NO_ID || compare_spots(sheet, spot, contest->next) < 0) {
        contest->next = spot;
    }
}

static uint32_t keep(struct arena *arena, struct best_values *best, struct contest contest)
{
    if (contest.next.row == NO_ID)
        return NO_ID;
    VEC_ADD(arena, &best->contests, contest);
    return (uint32_t)best->contests.len - 1;
}

struct best_values best_find(struct arena *arena, const struct sheet *sheet)
{
    struct best_values best = {.of_row = ARENA_ARRAY(arena, uint32_t, sheet->table.row_count),
                               .of_column = ARENA_ARRAY(arena, uint32_t, sheet->columns.len)};
    struct ids body = {0};
    for (uint32_t column = 0; column < sheet->columns.len; column++)
        if (sheet->columns.items[column].entry && competes(&sheet->columns.items[column]))
            VEC_ADD(arena, &body, column);
    for (uint32_t column = 0; column < sheet->columns.len; column++) {
        const struct column *about = &sheet->columns.items[column];
        struct contest contest = new_contest(false);
        for (uint32_t row = 0; row < sheet->table.row_count && competes(about) && !(about->entry && body.len > 1);
             row++)
            enter(sheet, &contest, (struct spot){row, column});
        best.of_column[column] = keep(arena, &best, contest);
    }
    for (uint32_t row = 0; row < sheet->table.row_count; row++) {
        struct contest contest = new_contest(true);
        VEC_EACH (column, &body)
            enter(sheet, &contest, (struct spot){row, *column});
        best.of_row[row] = keep(arena, &best, contest);
    }
    return best;
}

void best_add_contest(struct arena *arena, const struct sheet *sheet, struct ids rows, uint32_t column,
                      struct contests *contests)
{
    struct contest contest = new_contest(false);
    VEC_EACH (row, &rows)
        enter(sheet, &contest, (struct spot){*row, column});
    if (contest.next.row != NO_ID)
        VEC_ADD(arena, contests, contest);
}

bool best_holds(const struct best_values *best, const struct sheet *sheet, size_t row, size_t column)
{
    uint32_t number = best->of_column[column];
    if (number == NO_ID && sheet->columns.items[column].entry)
        number = best->of_row[row];
    if (number == NO_ID || ranking_standing(sheet, row, column) != STANDING_SOUND)
        return false;
    const struct contest *contest = &best->contests.items[number];
    return !contest->all_equal &&
           compare_spots(sheet, (struct spot){(uint32_t)row, (uint32_t)column}, contest->best) == 0;
}

enum lead best_lead(const struct results *results, const struct sheet *sheet, const struct contest *contest,
                    struct arena *arena)
{
    struct samples best = results_samples(results, sheet, contest->best.row, contest->best.column, arena);
    struct samples next = results_samples(results, sheet, contest->next.row, contest->next.column, arena);
    if (best.len < 2 || next.len < 2)
        return LEAD_UNREPEATED;
    bool higher = sheet->columns.items[contest->best.column].better == BETTER_HIGHER;
    if (higher ? ranking_is_below(next, best) : ranking_is_below(best, next))
        return LEAD_CLEAR;
    return best.len < RANKING_LEAST_SAMPLES || next.len < RANKING_LEAST_SAMPLES ? LEAD_TOO_FEW : LEAD_UNCLEAR;
}
