#include "recipe_fixture.h"

#include "expand/where.h"

static const char *start_order(struct project *p)
{
    struct ids all = {0};
    for (uint32_t job = 0; job < p->graph->jobs.len; job++)
        VEC_ADD(&p->arena, &all, job);
    return project_job_names(p, all);
}

static void assert_jobs(struct project *p, const char *text, const char *expected)
{
    project_load(p, text, "");
    assert_string_equal(start_order(p), expected);
}

static uint32_t find_job(struct project *p, const char *name)
{
    uint32_t job = 0;
    while (job < p->graph->jobs.len && !text_equal(graph_job_name(p->graph, job, &p->arena), name))
        job++;
    assert_true(job < p->graph->jobs.len);
    return job;
}

static const char *needed_by(struct project *p, const char *name)
{
    return project_job_names(p, graph_group(p->graph, graph_needed(p->graph, find_job(p, name), 0)));
}

static void test_a_cell_that_lacks_an_axis_comes_first(void **state)
{
    assert_jobs(*state,
                "axes: {a: [2, 1], b: [x]}\ntargets: {ab: {}, only_a: {axes: a}, only_b: {axes: b}, no: {axes: []}}",
                "no b-x/only_b a-2/only_a a-2_b-x/ab a-1/only_a a-1_b-x/ab");
}

static void test_cells_are_shared_by_name(void **state)
{
    struct project *p = *state;
    assert_jobs(
        p,
        "axes: {a: [1], b: [2]}\ncell: c$a$b\ntargets: {w: {}, x: {cell: own}, y: {cell: c12}, part: {axes: a}, "
        "z: {axes: [], cell: solo}}",
        "solo/z a-1/part c12/w c12/y own/x");
    assert_int_equal(p->graph->cells.len, 4);
    assert_string_equal(project_job_names(p, graph_group(p->graph, p->graph->cells.items[2].jobs)), "c12/w c12/y");
}

static void test_dependent_axes_keep_their_own_order(void **state)
{
    struct project *p = *state;
    assert_jobs(p, "axes: {a: [2, 0, 3], b: '${range(a, 0, -1)}'}\ncell: $a$b\ntargets: {t: {}}",
                "22/t 21/t 33/t 32/t 31/t");
    assert_int_equal(p->graph->axis_values[1].len, 3);
}

static void test_a_setting_frees_a_dependent_axis(void **state)
{
    project_load(*state, "axes: {a: [1, 2], b: 1..$a}\ncell: $a$b\ntargets: {t: {}}", "b=5");
    assert_string_equal(start_order(*state), "15/t 25/t");
}

static void test_numbers_differ_by_their_spelling(void **state)
{
    assert_jobs(*state, "axes: {v: [3.1, 3.10]}\ntargets: {t: {}}", "v-3.1/t v-3.10/t");
}

static void test_where_drops_cells_and_what_needs_them(void **state)
{
    assert_jobs(*state,
                "axes: {a: 1..3, b: 1..2}\nwhere: [a != b, b < 9]\ntargets:\n  build: {axes: a, where: a != 3}\n"
                "  run: {needs: build, cell: r$a$b}\n  plot: {needs: run, cell: r$a$b}\n  free: {axes: b}",
                "b-1/free b-2/free a-1/build r12/run r12/plot a-2/build r21/run r21/plot");
}

static void test_a_where_prunes_a_huge_product(void **state)
{
    assert_jobs(*state,
                "axes: {a: 1..2000, b: 1..2000, c: 1..2000}\ncell: $a-$b-$c\n"
                "targets: {t: {where: [a == 7, b == a + 1, c < 3]}, u: {needs: t}}",
                "7-8-1/t 7-8-1/u 7-8-2/t 7-8-2/u");
}

static void test_gathers_share_their_groups(void **state)
{
    struct project *p = *state;
    project_load(p,
                 "axes: {a: 1..3, b: [x, y], c: [p, q]}\ntargets:\n  run: {axes: [a, b], cell: $a$b, where: a < 3}\n"
                 "  sum: {axes: [a, c], cell: $a$c, needs: run}\n  all: {axes: [], needs: run}",
                 "");
    assert_string_equal(needed_by(p, "2p/sum"), "2x/run 2y/run");
    assert_string_equal(needed_by(p, "3p/sum"), "");
    assert_string_equal(needed_by(p, "all"), "1x/run 1y/run 2x/run 2y/run");
    assert_int_equal(graph_needed(p->graph, find_job(p, "2p/sum"), 0),
                     graph_needed(p->graph, find_job(p, "2q/sum"), 0));
}

static void test_repetitions_go_round_robin(void **state)
{
    struct project *p = *state;
    assert_jobs(p, "axes: {k: [a, b]}\ncell: $k\ntargets: {t: {repeat: 3}, u: {needs: t, repeat: 2}}",
                "a/t a/u b/t b/u a/t.2 a/u.2 b/t.2 b/u.2 a/t.3 b/t.3");
    assert_string_equal(needed_by(p, "b/u.2"), "b/t b/t.2 b/t.3");
    assert_string_equal(project_job_names(p, p->graph->target_jobs[1]), "a/u a/u.2 b/u b/u.2");
    assert_string_equal(project_job_names(p, graph_group(p->graph, p->graph->cells.items[0].jobs)),
                        "a/t a/t.2 a/t.3 a/u a/u.2");
}

static void test_pairs_are_adjacent_and_rotate(void **state)
{
    struct project *p = *state;
    assert_jobs(
        p, "axes: {v: [a, b, c], n: 1..2}\ncell: $v$n\nwhere: v != 'c' or n == 1\ntargets: {t: {paired: v, repeat: 3}}",
        "a1/t b1/t c1/t a2/t b2/t b1/t.2 c1/t.2 a1/t.2 b2/t.2 a2/t.2 c1/t.3 a1/t.3 b1/t.3 a2/t.3 b2/t.3");
    uint32_t pair = p->graph->jobs.items[find_job(p, "a1/t.2")].pair;
    assert_string_equal(project_job_names(p, graph_group(p->graph, pair)), "b1/t.2 c1/t.2 a1/t.2");
}

static void test_jobs_under_a_cell(void **state)
{
    struct project *p = *state;
    project_load(p, "axes: {a: 1..2, b: [x]}\ntargets: {part: {axes: a, repeat: 2, where: a == 2}, whole: {cell: w$a}}",
                 "");
    const struct graph *graph = p->graph;
    assert_string_equal(project_job_names(p, graph_jobs_under(graph, 0, graph_cell(graph, find_job(p, "w2/whole")))),
                        "a-2/part a-2/part.2");
    assert_int_equal(graph_jobs_under(graph, 0, graph_cell(graph, find_job(p, "w1/whole"))).len, 0);
    assert_int_equal(graph_jobs_under(graph, 1, graph_cell(graph, find_job(p, "a-2/part"))).len, 0);
}

/* A change to these names would orphan the results that are kept under them. */
static void test_unsafe_names_get_a_lasting_hash(void **state)
{
    struct project *p = *state;
    assert_jobs(p,
                "axes: {v: [org/model, org_model, org model, .., '', -x, $root/f, [1, 2]]}\ncell: $v\ntargets: {t: {}}",
                "org_model-22aef3c43c95/t org_model/t org_model-9ebba921ea72/t _.-433112755114/t "
                "0438f040cdf2/t _x-f9185f283df0/t f-d89ed2f5f6d5/t _1,_2_-6e249a71ecd7/t");
    project_load(p, "axes: {v: [\"${join(range(200), '')}\"]}\ntargets: {t: {}}", "");
    assert_int_equal(strlen(p->graph->cells.items[0].name), 120);
}

static const char *fitting(struct project *p, const char *condition)
{
    const struct node *node = node_from_value(&p->arena, value_text(condition), (struct position){0});
    const struct expr *where = expr_compile_condition(&p->arena, node, &p->error);
    struct ids jobs = {0};
    for (uint32_t job = 0; job < p->graph->jobs.len; job++) {
        bool fits;
        if (!where_fits(p->graph, job, where, &p->arena, &fits, &p->error))
            return project_error(p);
        if (fits)
            VEC_ADD(&p->arena, &jobs, job);
    }
    return project_job_names(p, jobs);
}

static void test_where_on_the_command_line(void **state)
{
    struct project *p = *state;
    project_load(p, "axes: {size: 1..2}\nlet: {big: '${size > 1}'}\ncell: c$size\ntargets: {one: {axes: []}, t: {}}",
                 "");
    assert_string_equal(fitting(p, "big"), "c2/t");
    assert_string_equal(fitting(p, "not big"), "c1/t");
    assert_string_equal(fitting(p, "cell == 'c1' or target == 'one'"), "one c1/t");
    assert_non_null(strstr(fitting(p, "sise == 1"), "did you mean 'size'?"));
    assert_non_null(strstr(fitting(p, "one.dir"), "before they run"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(test_a_cell_that_lacks_an_axis_comes_first),
        project_test(test_cells_are_shared_by_name),
        project_test(test_dependent_axes_keep_their_own_order),
        project_test(test_a_setting_frees_a_dependent_axis),
        project_test(test_numbers_differ_by_their_spelling),
        project_test(test_where_drops_cells_and_what_needs_them),
        project_test(test_a_where_prunes_a_huge_product),
        project_test(test_gathers_share_their_groups),
        project_test(test_repetitions_go_round_robin),
        project_test(test_pairs_are_adjacent_and_rotate),
        project_test(test_jobs_under_a_cell),
        project_test(test_unsafe_names_get_a_lasting_hash),
        project_test(test_where_on_the_command_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
