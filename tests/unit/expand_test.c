#include "recipe_fixture.h"

#include "base/pack.h"
#include "graph/resources.h"

/* Of the last job. `device` is that of the first resource. */
static struct value key_of(struct project *p, const char *text, const char *settings, const char *device)
{
    project_load(p, text, settings);
    struct job_scope *scope = project_scope(p, (uint32_t)p->graph->jobs.len - 1);
    scope->devices = device ? &device : NULL;
    struct command command;
    struct value key = value_null();
    if (!expand_command(scope, EXPAND_REAL, &p->arena, &command, &p->error) ||
        !expand_command_key(scope, &command, &p->arena, &key, &p->error))
        fail_msg("%s", project_error(p));
    return key;
}

static const char *hash_of(struct project *p, struct value key)
{
    struct buf packed = {0};
    pack_value(&packed, key);
    const char *text = arena_strdup(&p->arena, hash_format(hash_bytes(packed.data, packed.len)).text);
    buf_release(&packed);
    return text;
}

static const char *key_hash(struct project *p, const char *text, const char *settings)
{
    return hash_of(p, key_of(p, text, settings, NULL));
}

static const char every_part[] =
    "params: {threads: {default: 6, keyed: false}, size: 1}\nlet: {flags: [$size, -j, $threads]}\n"
    "resources: {gpu: {devices: [0, 1], prepare: reset $gpu $size}}\n"
    "targets:\n  a: {run: t}\n  go:\n    run: t $dir/x ${a.dir} $root me@host $flags --on=$gpu\n"
    "    cwd: sub\n    env: {Z: $output, A: null, PATH: 'bin:${env.PATH}', N: $threads}\n"
    "    files: {b.json: {at: $dir}, a.txt: $root/x, none: null}\n"
    "    stdin: in\n    stdout: o\n    stderr: o\n    depfile: d\n    exclusive: true\n    warmup: 2\n    uses: gpu\n";

static const char script[] = "params: {threads: {default: 6, keyed: false}, quick: true}\ntargets:\n  go:\n"
                             "    shell: {if: quick, then: 'cp $root/a \"$dir/b\" $(($threads)) it@x', else: slow}";

/* Stored keys are hashed from these. If this test fails, every kept result of every user has become stale. */
static void test_keys_never_change(void **state)
{
    struct project *p = *state;
    assert_string_equal(project_json(p, key_of(p, "targets: {go: {run: t 1, cwd: ., env: {}, warmup: 0}}", "", NULL)),
                        "{\"argv\": [\"t\", \"1\"]}");
    assert_string_equal(
        project_json(p, key_of(p, every_part, "", NULL)),
        "{\"argv\": [\"t\", \"@dir@/x\", \"@output@/a\", \"@root@\", \"me@@host\", \"<$flags size=1 "
        "#a987722575b1ab70f2738e850136c682>\", \"--on=<$gpu "
        "#056c65aa3f1e420f799dbed34df20928>\"], \"cwd\": \"@root@/sub\", \"env\": {\"A\": null, \"N\": "
        "\"<$threads #9b5f17ddd82fe64abf4d28f45ef92d90>\", \"PATH\": \"bin:${env.PATH}\", \"Z\": "
        "\"@output@\"}, \"files\": {\"a.txt\": \"@root@/x\", \"b.json\": \"{\\\"at\\\": \\\"@dir@\\\"}\\n\"}, "
        "\"stdin\": \"@root@/in\", \"stdout\": \"o\", \"stderr\": \"o\", \"depfile\": \"@dir@/d\", "
        "\"exclusive\": true, \"warmup\": 2, \"prepare\": {\"gpu\": [\"reset\", \"<$gpu "
        "#056c65aa3f1e420f799dbed34df20928>\", \"1\"]}}");
    assert_string_equal(key_hash(p, every_part, ""), "04edb52a0bf36bee03f658322b9fe182");
    assert_string_equal(project_json(p, key_of(p, script, "", NULL)),
                        "{\"argv\": [\"bash\", \"-e\", \"-o\", \"pipefail\", \"-c\", \"cp @root@/a \\\"@dir@/b\\\" "
                        "$((155095023221216047230074191077040244094249045144)) it@@x\"]}");
}

static void test_a_move_keeps_the_key(void **state)
{
    struct project *p = *state;
    const char *recipes[] = {every_part, script, "targets: {go: {run: t, files: {a: [$dir, a@b], b: 1}}}"};
    const char *folders[] = {"plain", "it's a \"odd\" \\ $one @root@ \xc3\xa9"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        const char *keys[COUNT_OF(folders)];
        for (size_t j = 0; j < COUNT_OF(folders); j++) {
            scratch_write(p->scratch, arena_printf(&p->arena, "%s/r.yaml", folders[j]), "");
            assert_int_equal(chdir(scratch_path(p->scratch, folders[j])), 0);
            keys[j] = project_json(p, key_of(p, recipes[i], "", NULL));
        }
        assert_string_equal(keys[0], keys[1]);
    }
}

static void test_devices_and_unkeyed_parameters_do_not_count(void **state)
{
    struct project *p = *state;
    const char *key = key_hash(p, every_part, "");
    assert_string_equal(key, key_hash(p, every_part, "threads=12"));
    assert_string_equal(key, hash_of(p, key_of(p, every_part, "", "1")));
    assert_string_not_equal(key, key_hash(p, every_part, "size=2"));
    assert_string_equal(key_hash(p, script, ""), key_hash(p, script, "threads=12"));
    assert_string_not_equal(key_hash(p, script, ""), key_hash(p, script, "quick=false"));
    struct command command = project_command(p, 0);
    assert_string_equal(project_words(p, &command.unkeyed), "6");
}

static const char *with_let(struct project *p, const char *let, const char *key, const char *settings)
{
    const char *text = arena_printf(&p->arena,
                                    "params: {j: {default: 6, keyed: false}, size: 1}\naxes: {n: 1..2}\n"
                                    "let: {inner: '${size * n}', x: %s}\ntargets: {go: {%s}}",
                                    let, key);
    return key_hash(p, text, settings);
}

static void test_an_unkeyed_parameter_hides_nothing_else(void **state)
{
    struct project *p = *state;
    const char *keys[] = {"run: t $x",
                          "shell: t $x",
                          "run: t, env: {A: $x}",
                          "run: t, files: {a: $x}",
                          "run: t, stdout: $x",
                          "run: t, stderr: $x",
                          "run: t, cwd: $x",
                          "run: t, stdin: $x",
                          "run: t, depfile: $x",
                          "run: {if: j, then: t $x}"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *key = with_let(p, "a$j-$inner", keys[i], "");
        assert_string_equal(key, with_let(p, "a$j-$inner", keys[i], "j=7"));
        assert_string_equal(key, with_let(p, "a$j-$inner", keys[i], "n=2"));
        assert_string_not_equal(key, with_let(p, "b$j-$inner", keys[i], ""));
        assert_string_not_equal(key, with_let(p, "a$j-$inner", keys[i], "size=2"));
        assert_string_not_equal(key, with_let(p, "a$j-$inner", keys[i], "n=3"));
    }
    const char *whole = "run: t, env: $x";
    assert_string_equal(with_let(p, "{A: $j, B: $n}", whole, ""), with_let(p, "{A: $j, B: $n}", whole, "j=1 n=2"));
    assert_string_not_equal(with_let(p, "{A: $j, B: $n}", whole, ""), with_let(p, "{A: $j, B: $n}", whole, "n=1"));
}

static void test_an_unkeyed_parameter_hides_no_file(void **state)
{
    struct project *p = *state;
    const char *lets[] = {"[$j, \"${sha256('f')}\"]", "\"${[j, sha256('f')]}\"",
                          "{if: j, then: \"${load('f.json')}\"}"};
    for (size_t i = 0; i < COUNT_OF(lets); i++) {
        scratch_write(p->scratch, "f", "1");
        scratch_write(p->scratch, "f.json", "1");
        const char *key = with_let(p, lets[i], "run: t $x", "");
        assert_string_equal(key, with_let(p, lets[i], "run: t $x", "j=2"));
        scratch_write(p->scratch, "f", "2");
        scratch_write(p->scratch, "f.json", "2");
        assert_string_not_equal(key, with_let(p, lets[i], "run: t $x", ""));
    }
}

static void test_search_paths(void **state)
{
    static const struct {
        const char *value, *when_set, *when_unset;
        bool counts;
    } cases[] = {
        {"'new:${env.MY_PATH}'", "new:old", "new", false},
        {"'${env.MY_PATH}:new'", "old:new", "new", false},
        {"'a:${env.MY_PATH}:b'", "a:old:b", "a:b", false},
        {"$through", "new:old", "new", false},
        {"{if: true, then: 'new:${env.MY_PATH}'}", "new:old", "new", false},
        {"'${env.MY_PATH}'", "old", "null", true},
        {"\"new:${env.MY_PATH or 'x'}\"", "new:old", "new:x", true},
    };
    struct project *p = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            arena_printf(&p->arena, "let: {through: 'new:${env.MY_PATH}'}\ntargets: {go: {run: t, env: {MY_PATH: %s}}}",
                         cases[i].value);
        setenv("MY_PATH", "old", 1);
        const char *key = key_hash(p, text, "");
        assert_string_equal(value_string(&p->arena, project_command(p, 0).env.fields[0].value), cases[i].when_set);
        unsetenv("MY_PATH");
        assert_int_equal(!text_equal(key, key_hash(p, text, "")), cases[i].counts);
        assert_string_equal(value_string(&p->arena, project_command(p, 0).env.fields[0].value), cases[i].when_unset);
    }
    const char *other = "targets: {go: {run: t, env: {OTHER_PATH: 'new:${env.MY_PATH}'}}}";
    setenv("MY_PATH", "old", 1);
    assert_string_equal(project_json(p, value_get(key_of(p, other, "", NULL), "env")), "{\"OTHER_PATH\": \"new:old\"}");
}

static void test_a_command(void **state)
{
    struct project *p = *state;
    project_load(p, every_part, "");
    struct command command = project_command(p, 1);
    assert_string_equal(project_words(p, &command.argv),
                        "t ROOT/artifacts/r/go/x ROOT/artifacts/r/a ROOT me@host 1 -j 6 --on=$gpu");
    assert_string_equal(project_show(p, command.cwd), "ROOT/sub");
    assert_string_equal(project_show(p, command.stdin_path), "ROOT/in");
    assert_string_equal(project_show(p, command.depfile), "ROOT/artifacts/r/go/d");
    assert_string_equal(command.stdout_name, command.stderr_name);
    assert_string_equal(project_json(p, command.files),
                        "{\"b.json\": \"{\\\"at\\\": \\\"ROOT/artifacts/r/go\\\"}\\n\", \"a.txt\": \"ROOT/x\"}");
}

static void test_a_preview_shows_what_is_not_known(void **state)
{
    struct project *p = *state;
    p->needs_are_known = false;
    project_load(p,
                 "let: {flags: [-n, '${a.n}', 3]}\nresources: {gpu: {devices: [0]}}\ntargets:\n"
                 "  a: {run: t, extract: {n: x}}\n"
                 "  b: {run: 'u ${a.n * 2} $flags', inputs: [known, '${a.n}/x'], stamps: {s: 'v ${a.n}'}}\n"
                 "  c: {shell: 'v $((${a.n} + $gpu))', uses: gpu}\n  d: {shell: w $(($gpu)), uses: gpu}",
                 "");
    assert_string_equal(project_commands(p), "t | u ${a.n * 2} -n ${a.n} 3 | v $((${a.n} + $gpu)) | w $(($gpu))");
    struct declared declared;
    assert_true(expand_declared(project_scope(p, 1), EXPAND_PREVIEW, &p->arena, &declared, &p->error));
    assert_string_equal(project_words(p, &declared.inputs), "ROOT/known");
    assert_int_equal(declared.stamps.len, 0);
    struct command command;
    assert_false(expand_command(project_scope(p, 1), EXPAND_REAL, &p->arena, &command, &p->error));
    assert_int_equal(p->error.kind, ERROR_NOT_YET);
}

static void test_names_for_reading(void **state)
{
    struct project *p = *state;
    setenv("LIMIT", "9", 1);
    project_load(p,
                 "params: {flops: 8, unused: 1}\nlet: {work: '${flops * 2}', rate: '${work / ms}', pair: {x: 1}}\n"
                 "targets:\n  a: {run: t, extract: {ms: x}}\n"
                 "  b: {run: t, extract: {ms: x}, check: [rate > a.ms, rate > pair.x, seconds < int(env.LIMIT)]}",
                 "");
    struct value bindings, lets;
    assert_true(expand_read_names(project_scope(p, 1), &p->arena, &bindings, &lets, &p->error));
    assert_string_equal(project_json(p, bindings),
                        "{\"work\": 16, \"a.ms\": 7, \"pair\": {\"x\": 1}, \"env.LIMIT\": \"9\"}");
    assert_string_equal(project_json(p, lets), "{\"rate\": \"${work / ms}\"}");
}

static void test_limits_publish_and_slurm(void **state)
{
    struct project *p = *state;
    project_load(
        p,
        "axes: {n: [2]}\nresources: {a: 1, b: 4, c: 1}\ntargets:\n  go:\n    timeout: 1.5h\n    stall: 500ms\n"
        "    uses: {b: $n, a: 1, c: 0}\n    publish: ['*.bin', null, [$dir/x], {file: run.log, as: logs/$cell.log}]\n"
        "    slurm: {time: 12:00:00, nodes: $n, exclusive: true, requeue: false, qos: null, exclude: [a, b]}\n"
        "    run: t",
        "");
    struct limits limits;
    struct publications publish;
    struct value options;
    assert_true(expand_limits(project_scope(p, 0), &p->arena, &limits, &p->error));
    assert_true(limits.timeout == 5400 && limits.stall == 0.5);
    assert_int_equal(limits.uses.len, 2);
    assert_memory_equal(limits.uses.items, ((struct resource_use[]){{0, 1}, {1, 2}}), 2 * sizeof *limits.uses.items);
    assert_true(expand_publish(project_scope(p, 0), &p->arena, &publish, &p->error));
    assert_int_equal(publish.len, 3);
    assert_null(publish.items[0].as);
    assert_string_equal(publish.items[1].file, "x");
    assert_string_equal(publish.items[2].as, "logs/n-2.log");
    assert_true(expand_slurm(project_scope(p, 0), &p->arena, &options, &p->error));
    assert_string_equal(project_json(p, options),
                        "{\"time\": \"12:00:00\", \"nodes\": \"2\", \"exclusive\": true, \"exclude\": \"a,b\"}");
}

static void test_resources(void **state)
{
    struct project *p = *state;
    setenv("VISIBLE", "5, 4,5,-1,3", 1);
    project_load(
        p,
        "resources:\n  gpu:\n    devices: auto\n    env: VISIBLE\n    lock: gpu-$gpu.lock\n    recover: reset $gpu\n"
        "    guard: {run: smi -i $gpu, wait: 10m, after: true, message: $gpu is taken}\ntargets: {go: {}}",
        "");
    struct pool pool;
    struct resource_rules rules;
    assert_true(resource_pool(p->recipe, 0, &p->arena, &pool, &p->error));
    assert_true(pool.from_environment && pool.count == 2);
    assert_string_equal(project_words(p, &pool.devices), "5 4");
    assert_true(resource_rules(p->recipe, 0, "4", &p->arena, &rules, &p->error));
    assert_string_equal(project_show(p, rules.lock), "ROOT/gpu-4.lock");
    assert_string_equal(project_words(p, &rules.guard), "smi -i 4");
    assert_string_equal(project_words(p, &rules.recover), "reset 4");
    assert_string_equal(rules.message, "4 is taken");
    assert_string_equal(rules.busy, "\\S");
    assert_true(rules.wait == 600 && rules.after && !rules.prepare.len);
    unsetenv("VISIBLE");
    assert_true(resource_pool(p->recipe, 0, &p->arena, &pool, &p->error));
    assert_int_equal(pool.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(test_keys_never_change),
        project_test(test_a_move_keeps_the_key),
        project_test(test_devices_and_unkeyed_parameters_do_not_count),
        project_test(test_an_unkeyed_parameter_hides_nothing_else),
        project_test(test_an_unkeyed_parameter_hides_no_file),
        project_test(test_search_paths),
        project_test(test_a_command),
        project_test(test_a_preview_shows_what_is_not_known),
        project_test(test_names_for_reading),
        project_test(test_limits_publish_and_slurm),
        project_test(test_resources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
