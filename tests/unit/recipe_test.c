#include "recipe_fixture.h"

static void assert_commands(struct project *p, const char *text, const char *settings, const char *expected)
{
    project_load(p, text, settings);
    assert_string_equal(project_commands(p), expected);
}

static void test_top_level_defaults(void **state)
{
    struct project *p = *state;
    project_load(p, "targets: {a: {run: x}, b: {}}", "");
    assert_string_equal(p->recipe->root, scratch_root(p->scratch));
    assert_string_equal(project_show(p, p->recipe->output), "ROOT/artifacts/r");
    assert_int_equal(p->recipe->jobs, 1);
    assert_int_equal(p->recipe->keep, 3);
    assert_int_equal(p->recipe->failure_exit, 1);
    assert_int_equal(p->recipe->executor, EXECUTOR_LOCAL);
    assert_true(p->recipe->targets.items[0].has_command && p->recipe->targets.items[0].is_default);
    assert_false(p->recipe->targets.items[1].has_command);
}

static void test_top_level_keys_may_use_parameters(void **state)
{
    struct project *p = *state;
    project_load(p,
                 "params: {n: 2, lock: $output/lock}\noutput: out-$n\njobs: $n\nkeep: 0\nfailure_exit: ${n + 1}\n"
                 "executor: slurm\ndefault: b\nx-anything: {at: all}\ntargets: {a: {run: x $lock}, b: {run: y}}",
                 "n=4");
    assert_string_equal(project_commands(p), "x ROOT/out-4/lock | y");
    assert_int_equal(p->recipe->jobs, 4);
    assert_int_equal(p->recipe->keep, 0);
    assert_int_equal(p->recipe->failure_exit, 5);
    assert_int_equal(p->recipe->executor, EXECUTOR_SLURM);
    assert_true(!p->recipe->targets.items[0].is_default && p->recipe->targets.items[1].is_default);
}

static void test_paths_start_where_they_were_written(void **state)
{
    struct project *p = *state;
    scratch_write(p->scratch, "sub/r.yaml",
                  "root: work\nparams: {a: {default: x, type: path}, b: {required: true, type: path}}\n"
                  "targets: {go: {run: t $a $b $here $output}}");
    scratch_write(p->scratch, "sub/work/file", "");
    struct recipe *recipe = p->recipe = recipe_load(&p->arena, "sub/r.yaml", &p->error);
    assert_non_null(recipe);
    assert_true(recipe_set(recipe, "b", "sub/../y", &p->error) && recipe_finish(recipe, "o", &p->error));
    p->graph = graph_build(&p->arena, recipe, &p->error);
    const char *top = scratch_root(p->scratch);
    assert_string_equal(project_commands(p), arena_printf(&p->arena, "t ROOT/x %s/y %s/sub %s/o", top, top, top));
}

static void test_includes_merge_by_entry_and_by_key(void **state)
{
    struct project *p = *state;
    scratch_write(p->scratch, "lib/base.yaml",
                  "params: {n: 1, gone: 2}\nlet: {from: $here}\naxes: {a: [1, 2], b: [x]}\n"
                  "targets: {go: {run: t $n $a $from, exclusive: true, always: true}, extra: {run: u}}");
    scratch_write(p->scratch, "lib/one.yaml", "include: base.yaml\nparams: {n: 5}");
    scratch_write(p->scratch, "lib/two.yaml", "include: base.yaml\naxes: {a: [9]}");
    assert_commands(p,
                    "include: [lib/one.yaml, lib/two.yaml]\nparams: {gone: null}\n"
                    "targets: {extra: null, go: {always: null, stream: true}}",
                    "", "t 5 9 ROOT/lib");
    const struct target *go = &p->recipe->targets.items[0];
    assert_true(go->exclusive && go->stream && !go->always);
    assert_int_equal(p->recipe->files.len, 4);
    assert_int_equal(p->recipe->params.len, 1);
    assert_string_equal(p->graph->cells.items[0].name, "a-9_b-x");
}

static void test_defaults_add_or_give_way(void **state)
{
    struct project *p = *state;
    project_load(
        p,
        "defaults: {run: d, timeout: 2m, env: {A: 1, B: 1}, inputs: a, ignore: i, stamps: {s: v1, t: v2, u: v3}}\n"
        "targets: {go: {shell: own, timeout: null, env: {B: 2}, inputs: [b], stamps: {s: mine, u: null}}, "
        "plain: {}}",
        "");
    struct declared declared;
    struct limits own, plain;
    assert_true(expand_declared(project_scope(p, 0), EXPAND_REAL, &p->arena, &declared, &p->error));
    assert_true(expand_limits(project_scope(p, 0), &p->arena, &own, &p->error));
    assert_true(expand_limits(project_scope(p, 1), &p->arena, &plain, &p->error));
    assert_string_equal(project_commands(p), "own | d");
    assert_string_equal(project_json(p, project_command(p, 0).env), "{\"A\": \"1\", \"B\": \"2\"}");
    assert_string_equal(project_words(p, &declared.inputs), "ROOT/a ROOT/b");
    assert_string_equal(project_words(p, &declared.ignore), "ROOT/i");
    assert_int_equal(declared.stamps.len, 2);
    assert_string_equal(project_words(p, &declared.stamps.items[0].argv), "mine");
    assert_string_equal(project_words(p, &declared.stamps.items[1].argv), "v2");
    assert_true(own.timeout == 0 && plain.timeout == 120);
}

static void test_a_parameter_takes_the_kind_of_its_default(void **state)
{
    struct project *p = *state;
    project_load(p,
                 "params: {i: 1, f: 0.5, t: x, b: false, l: [1], any: null, twice: '${i * 2}', s: {type: text}}\n"
                 "targets: {go: {}}",
                 "i=-3 f=2 t=3.10 b=true l=1..3,a\\,b,3.10 any=1e-4 s=$x");
    struct values all = {0};
    VEC_EACH (param, &p->recipe->params)
        VEC_ADD(&p->arena, &all, param->value);
    assert_string_equal(project_json(p, value_list(all.items, all.len)),
                        "[-3, 2, \"3.10\", true, [1, 2, 3, \"a,b\", 3.10], 1e-4, -6, \"$x\"]");
}

static void test_options(void **state)
{
    struct project *p = *state;
    scratch_write(
        p->scratch, "r.yaml",
        "params: {skip_cpu: false, sdk: {required: true, help: where}, size: {default: 4k, choices: [4k, 8k]}}\n"
        "axes: {batch: {values: [1, 2], flag: batches}}\ntargets: {go: {run: t $skip_cpu $sdk $batch}}");
    struct recipe *recipe = p->recipe = recipe_load(&p->arena, "r.yaml", &p->error);
    const struct setting *skip = recipe->settings.items, *sdk = skip + 1, *size = skip + 2, *batch = skip + 3;
    assert_string_equal(skip->flag, "skip-cpu");
    assert_true(skip->is_switch && sdk->required && !size->takes_many && batch->takes_many && batch->is_axis);
    assert_string_equal(sdk->help, "where");
    assert_string_equal(project_words(p, &size->choices), "4k 8k");
    assert_string_equal(batch->shown_default, "1,2");
    const char *words[] = {"4", "6..7"};
    struct strings none = {0}, one = {.items = words, .len = 1}, two = {.items = words, .len = 2};
    assert_false(recipe_set_option(recipe, sdk, &none, &p->error));
    assert_false(recipe_set_option(recipe, sdk, &two, &p->error));
    assert_true(recipe_set_option(recipe, skip, &none, &p->error) && recipe_set_option(recipe, sdk, &one, &p->error) &&
                recipe_set_option(recipe, batch, &two, &p->error) && recipe_finish(recipe, NULL, &p->error));
    p->graph = graph_build(&p->arena, recipe, &p->error);
    assert_string_equal(project_commands(p), "t true 4 4 | t true 4 6 | t true 4 7");
}

static void test_cases(void **state)
{
    const char *mapping = "params: {n: 3}\naxes: {c: {defaults: {opts: []}, cases: {a: {tool: x}, "
                          "b: {tool: y, opts: [-n, $n], more: $rep}}}}\ntargets: {go: {run: $tool $c $opts $more}}";
    assert_commands(*state, mapping, "", "x a | y b -n 3 1");
    assert_commands(*state, mapping, "c=b,a", "y b -n 3 1 | x a");
    assert_commands(*state, "axes: {c: {cases: [{name: a, v: 1}, {name: 2, v: 2}]}}\ntargets: {go: {run: t $c$v}}",
                    "c=2", "t 22");
}

static void test_a_targets_let_hides_an_outer_name(void **state)
{
    assert_commands(*state,
                    "params: {n: 1}\nlet: {flags: [-n, $n, $extra], extra: null}\n"
                    "targets: {a: {run: t $flags}, b: {run: t $flags, let: {n: 2, extra: -x}}}",
                    "", "t -n 1 | t -n 2 -x");
    assert_commands(*state, "params: {p: p$n}\naxes: {n: [1]}\ntargets: {a: {run: t $p}, b: {run: t $p, let: {n: 2}}}",
                    "", "t p1 | t p2");
}

static void test_a_let_fails_only_where_it_is_used(void **state)
{
    assert_commands(*state, "params: {n: 0}\nlet: {q: '${4 // n}'}\ntargets: {a: {run: 't ${q if n else 0}'}}", "",
                    "t 0");
}

static void test_a_let_reads_files_when_its_job_is_expanded(void **state)
{
    struct project *p = *state;
    assert_commands(p, "let: {there: \"${exists('made')}\"}\ntargets: {a: {run: t $there}}", "", "t false");
    scratch_write(p->scratch, "made", "");
    assert_string_equal(project_commands(p), "t true");
}

static const char *needs_of(struct project *p, const char *name)
{
    struct buf text = {0};
    VEC_EACH (need, &p->recipe->targets.items[recipe_find_target(p->recipe, name)].needs)
        buf_printf(&text, "%s:%s%s%s%s ", p->recipe->targets.items[need->target].name, need->in_run_key ? "run" : "",
                   need->in_read_key ? "+read" : "", need->names_log ? "+log" : "", need->gathers ? "+all" : "");
    return buf_finish(&text, &p->arena);
}

static void test_needs_say_how_they_are_named(void **state)
{
    struct project *p = *state;
    const char *text = "params: {tool: '${b.dir}/t'}\nlet: {via: '${c.log}'}\ntargets:\n"
                       "  go: {run: $tool $via, needs: e, same_as: a, outputs: o, check: d.v > 0}\n"
                       "  a: {run: t, outputs: o}\n  b: {run: t}\n  c: {run: t}\n"
                       "  d: {run: t, extract: {v: x}}\n  e: {run: t, repeat: 2}\n";
    project_load(p, text, "");
    assert_string_equal(needs_of(p, "go"), "a:+read b:run c:run+log d:+read e:run+all ");
    assert_int_equal(p->recipe->target_order.items[5], 0);
    assert_false(p->recipe->params.items[0].is_constant);
    project_load(p, text, "tool=mine");
    assert_string_equal(needs_of(p, "go"), "a:+read c:run+log d:+read e:run+all ");
}

static void test_the_digest_follows_text_and_settings(void **state)
{
    struct project *p = *state;
    const char *text = "params: {n: 1}\naxes: {a: [1]}\ntargets: {go: {}}";
    const char *settings[] = {"", "n=2", "n=3", "a=2", ""};
    struct hash digests[COUNT_OF(settings)];
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        project_load(p, text, settings[i]);
        digests[i] = p->recipe->digest;
        assert_true(i == 0 || !hash_equal(digests[i], digests[i - 1]));
    }
    assert_true(hash_equal(digests[0], digests[4]));
    project_load(p, arena_printf(&p->arena, "%s # more", text), "");
    assert_false(hash_equal(digests[0], p->recipe->digest));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(test_top_level_defaults),
        project_test(test_top_level_keys_may_use_parameters),
        project_test(test_paths_start_where_they_were_written),
        project_test(test_includes_merge_by_entry_and_by_key),
        project_test(test_defaults_add_or_give_way),
        project_test(test_a_parameter_takes_the_kind_of_its_default),
        project_test(test_options),
        project_test(test_cases),
        project_test(test_a_targets_let_hides_an_outer_name),
        project_test(test_a_let_fails_only_where_it_is_used),
        project_test(test_a_let_reads_files_when_its_job_is_expanded),
        project_test(test_needs_say_how_they_are_named),
        project_test(test_the_digest_follows_text_and_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
