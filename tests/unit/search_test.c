#include "unit.h"

#include "search/bisect.h"
#include "search/propose.h"
#include "search/repeat.h"
#include "table/stats.h"

#include <math.h>

enum { MOST_TRIALS = 128 };

/* A cube, less the points whose positions add up to more than `most_sum`. */
struct cube {
    struct space space;
    uint32_t side, most_sum;
};

static uint32_t count_values(struct space *space, const uint32_t *point, size_t axis)
{
    const struct cube *cube = (const struct cube *)space;
    uint32_t sum = 0;
    for (size_t i = 0; i < axis; i++)
        sum += point[i];
    if (sum > cube->most_sum)
        return 0;
    return axis < space->axes ? cube->side : 1;
}

static int64_t whole(struct space *space, const uint32_t *point, size_t axis)
{
    (void)space;
    return point[axis] + 1;
}

static struct cube cube_of(size_t axes, uint32_t side, uint32_t most_sum)
{
    return (struct cube){{.axes = axes, .count = count_values, .whole = whole}, side, most_sum};
}

/* Only three axes matter, and a part of the space fails. */
static double valley(const uint32_t *point)
{
    return point[0] < 2 ? NAN : pow(point[0] - 7.0, 2) + pow(point[1] - 2.0, 2) + fabs(point[2] - (double)point[0]);
}

/* Returns how many points it tried. */
static size_t search(struct cube *cube, uint64_t seed, size_t budget, struct trial *trials, struct arena *arena)
{
    size_t count = 0;
    for (enum space_draw draw = SPACE_DRAWN; draw == SPACE_DRAWN && count < budget;) {
        struct proposal proposal = {0};
        draw = propose(&cube->space, &(struct proposal_request){trials, count, 4, seed}, arena, &proposal);
        assert_int_equal(proposal.len == 4, draw == SPACE_DRAWN);
        VEC_EACH (point, &proposal) {
            assert_true(space_holds(&cube->space, *point, (uint32_t[SPACE_MOST_AXES]){0}));
            for (size_t i = 0; i < count; i++)
                assert_memory_not_equal(trials[i].point, *point, cube->space.axes * sizeof **point);
            trials[count++] = (struct trial){*point, valley(*point)};
        }
    }
    return count;
}

/* One point in a thousand costs 0, so 80 random ones would find it in one search of 13. */
static void a_search_finds_the_bottom_among_axes_that_do_nothing(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct cube cube = cube_of(6, 10, 45);
    struct trial trials[MOST_TRIALS];
    int found = 0;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        double least = INFINITY;
        for (size_t i = search(&cube, seed, 80, trials, &arena); i--;)
            least = fmin(least, trials[i].cost);
        found += least == 0;
    }
    assert_in_range(found, 5, 10);
    arena_release(&arena);
}

static void a_small_space_is_used_up(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct cube cube = cube_of(3, 1000, 4);
    struct trial trials[MOST_TRIALS];
    assert_int_equal(search(&cube, 1, MOST_TRIALS, trials, &arena), 35);
    arena_release(&arena);
}

static void a_proposal_does_not_depend_on_the_order_of_the_trials(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct cube cube = cube_of(4, 200, 800);
    struct trial trials[MOST_TRIALS], reversed[MOST_TRIALS];
    size_t count = search(&cube, 1, 24, trials, &arena);
    for (size_t i = 0; i < count; i++)
        reversed[count - 1 - i] = trials[i];
    struct proposal one = {0}, other = {0};
    propose(&cube.space, &(struct proposal_request){trials, count, 8, 1}, &arena, &one);
    propose(&cube.space, &(struct proposal_request){reversed, count, 8, 1}, &arena, &other);
    for (size_t i = 0; i < 8; i++)
        assert_memory_equal(one.items[i], other.items[i], 4 * sizeof(uint32_t));
    arena_release(&arena);
}

/* The places from `edge` on are past it, and those in the mask `silent` say nothing. Sets *tried. */
static struct bisection bisect_all(bool is_step, uint32_t length, uint32_t edge, uint64_t silent, size_t *tried)
{
    static struct probe probes[64];
    for (*tried = 0;;) {
        struct bisection bisection = (is_step ? bisect_step : bisect_edge)(length, probes, *tried);
        if (!bisection.next_count)
            return bisection;
        for (size_t i = 0; i < bisection.next_count; i++) {
            uint32_t place = bisection.next[i];
            assert_true(*tried < length);
            probes[(*tried)++] = (struct probe){place, silent >> place & 1 ? NAN : (double)(place >= edge)};
        }
    }
}

static void a_bisection_finds_every_edge_in_the_fewest_cells(void **state)
{
    (void)state;
    size_t tried;
    for (uint32_t length = 1; length <= 40; length++) {
        for (uint32_t edge = 0; edge <= length; edge++) {
            struct bisection found = bisect_all(false, length, edge, 0, &tried);
            assert_true(found.low == edge && found.high == edge && tried <= ceil(log2(length + 1)));
            found = bisect_all(true, length, edge, 0, &tried);
            assert_true(found.low == (edge ? edge : length) && found.high == found.low);
            assert_true(tried <= ceil(log2(length + 1)) + 2);
        }
    }
}

static void only_silent_places_leave_an_edge_open(void **state)
{
    (void)state;
    uint64_t random = 1;
    size_t tried;
    for (int round = 0; round < 2000; round++) {
        uint32_t edge = space_random(&random, 31), silent = space_random(&random, 1U << 30);
        struct bisection found = bisect_all(false, 30, edge, silent, &tried);
        assert_true(found.low <= edge && edge <= found.high);
        for (uint32_t place = found.low; place < found.high; place++)
            assert_true(silent >> place & 1);
        found = bisect_all(true, 30, edge, silent, &tried);
        assert_true(found.low == 30 || (found.low <= edge && edge <= found.high));
    }
}

/* As when all runs fail from some size on, and the recipe does not expect it. */
static void a_long_silence_is_not_tried_place_by_place(void **state)
{
    (void)state;
    enum { LENGTH = 100000, SILENT_FROM = 400, MOST = 40 };
    for (uint32_t edge = 100; edge <= 1000; edge += 900) {
        for (int is_step = 0; is_step < 2; is_step++) {
            struct probe probes[MOST];
            struct bisection found;
            for (size_t tried = 0; (found = (is_step ? bisect_step : bisect_edge)(LENGTH, probes, tried)).next_count;) {
                uint32_t place = found.next[0];
                assert_true(tried < MOST);
                probes[tried++] = (struct probe){place, place >= SILENT_FROM ? NAN : (double)(place >= edge)};
            }
            assert_true(is_step || found.low == (edge < SILENT_FROM ? edge : SILENT_FROM));
            assert_int_equal(found.high, edge < SILENT_FROM && !is_step ? edge : LENGTH);
        }
    }
}

static void an_interval_is_enough_when_both_bounds_are_near(void **state)
{
    (void)state;
    assert_true(repeat_is_enough((double[]){-99, -100, -100, -101, -100, -100}, 6, 0.01));
    assert_false(repeat_is_enough((double[]){100, 100, 100, 100, 100, 102}, 6, 0.01));
    assert_false(repeat_is_enough((double[]){1, 1, 1, 1, 1}, 5, 0.01));
    assert_true(repeat_is_enough((double[]){0, 0, 0, 0, 0, 0}, 6, 0.01));
}

/* Ratios of a program to itself, at spreads for which repeating ends early, late and never. */
static void stopping_on_the_width_keeps_false_verdicts_under_5_percent(void **state)
{
    (void)state;
    enum { COMPARISONS = 1500, MOST = 60 };
    uint64_t random = 1;
    for (int percent = 1; percent <= 8; percent *= 2) {
        int wrong = 0;
        for (int comparison = 0; comparison < COMPARISONS; comparison++) {
            double ratios[MOST], low, high;
            uint32_t count = 0;
            do {
                for (uint32_t end = repeat_next_count(count); count < end && count < MOST; count++)
                    ratios[count] =
                        1 + percent * 1e-8 * ((double)space_random(&random, 2000000) - space_random(&random, 2000000));
            } while (!repeat_is_enough(ratios, count, 0.01) && count < MOST);
            stats_median_interval(ratios, count, &low, &high);
            wrong += low > 1 || high < 1;
        }
        assert_in_range(wrong, 1, COMPARISONS / 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_the_bottom_among_axes_that_do_nothing),
        cmocka_unit_test(a_small_space_is_used_up),
        cmocka_unit_test(a_proposal_does_not_depend_on_the_order_of_the_trials),
        cmocka_unit_test(a_bisection_finds_every_edge_in_the_fewest_cells),
        cmocka_unit_test(only_silent_places_leave_an_edge_open),
        cmocka_unit_test(a_long_silence_is_not_tried_place_by_place),
        cmocka_unit_test(an_interval_is_enough_when_both_bounds_are_near),
        cmocka_unit_test(stopping_on_the_width_keeps_false_verdicts_under_5_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
