#include "recipe_fixture.h"

#define GO "\ntargets: {go: {run: t}}"

struct mistake {
    const char *text, *settings;
    const char *message; /* the parts that it must have, in order, with * between them */
};

static bool has_parts(const char *text, char *parts)
{
    for (const char *part; text && (part = strtok_r(parts, "*", &parts));)
        text = strstr(text, part);
    return text != NULL;
}

static bool expands(struct project *p)
{
    struct command command;
    struct declared declared;
    for (uint32_t job = 0; job < p->graph->jobs.len; job++)
        if (!expand_command(project_scope(p, job), EXPAND_REAL, &p->arena, &command, &p->error) ||
            !expand_declared(project_scope(p, job), EXPAND_REAL, &p->arena, &declared, &p->error))
            return false;
    return true;
}

static void assert_refused(struct project *p, const struct mistake *mistakes, size_t count)
{
    size_t wrong = 0;
    for (const struct mistake *m = mistakes; m < mistakes + count; m++) {
        const char *said = project_try(p, m->text, m->settings) && expands(p) ? "(accepted)" : project_error(p);
        if (!has_parts(said, arena_strdup(&p->arena, m->message))) {
            print_error("%.300s\n  wanted: %s\n     got: %s\n", m->text, m->message, said);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void test_top_level(void **state)
{
    struct project *p = *state;
    scratch_write(p->scratch, "loop.yaml", "include: r.yaml");
    scratch_write(p->scratch, "bad.yaml", "\ntargts: {}");
    const struct mistake mistakes[] = {
        {"", "", "r.yaml*empty"},
        {"[1]", "", "r.yaml:1:1:*mapping"},
        {"axes: {a: [1]}", "", "no targets"},
        {"xbench: 2\nnew: key" GO, "", "r.yaml:1:9:*version 2"},
        {"axis: {}" GO, "", "r.yaml:1:1:*'axes'"},
        {"include: absent.yaml" GO, "", "r.yaml:1:10:*absent.yaml"},
        {"include: loop.yaml" GO, "", "loop.yaml:1:10:*includes itself"},
        {"include: bad.yaml" GO, "", "bad.yaml:2:1:*'targets'"},
        {"root: nowhere" GO, "", "r.yaml:1:7:*nowhere"},
        {"root: r.yaml" GO, "", "not a folder"},
        {"params: {p: x}\nroot: $p" GO, "", "r.yaml:2:*only 'here'"},
        {"jobs: 0" GO, "", "r.yaml:1:7:*auto"},
        {"executor: pbs" GO, "", "local or slurm"},
        {"failure_exit: 256" GO, "", "0 to 255"},
        {"default: og" GO, "", "r.yaml:1:10:*'og'*go"},
        {"axes: {a: [1]}\noutput: o$a" GO, "", "r.yaml:2:*'output' cannot use 'a'"},
        {"params: {p: $output/x}\noutput: $p" GO, "", "defined by itself"},
    };
    assert_refused(p, mistakes, COUNT_OF(mistakes));
}

static void test_names(void **state)
{
    const struct mistake mistakes[] = {
        {"params: {a: 1}\naxes: {a: [1]}" GO, "", "r.yaml:2:8:*already a parameter, at r.yaml:1"},
        {"axes: {go: [1]}" GO, "", "r.yaml:2:11:*already an axis"},
        {"axes: {v: [1]}\ntargets: {go: {extract: {v: {value: 1}}}}", "", "r.yaml:2:*already an axis"},
        {"axes: {dir: [1]}" GO, "", "built-in"},
        {"axes: {status: [1]}" GO, "", "reserved"},
        {"params: {batch-size: 1}" GO, "", "cannot be the name"},
        {"targets: {../x: {run: t}}", "", "cannot be the name of a target"},
        {"params: {batch: 1}\nlet: {unused: $bacth}" GO, "", "r.yaml:2:*'bacth'*'batch'"},
        {"targets: {go: {let: {unused: $nope}}}", "", "unknown name 'nope'"},
        {"targets: {go: {shell: 'for f in a; do echo $f; done'}}", "", "$$f"},
        {"targets: {go: {run: t $HOME}}", "", "${env.HOME}"},
        {"targets: {go: {run: t $env.HOME}}", "", "${env.NAME}"},
        {"let: {a: $b, b: $a}" GO, "", "r.yaml:1:*a -> b -> a"},
        {"let: {a: $b, b: 1}\ntargets: {go: {let: {b: $a}}}", "", "defined by itself"},
        {"let: {a: $b}\ntargets: {x: {let: {b: 1}}, y: {run: t $a}}", "", "unknown name 'b'"},
        {"axes: {a: [1]}\nlet: {l: $a}\ntargets: {go: {axes: [], run: t $l}}", "",
         "r.yaml:3:*does not have the axis 'a' (through 'l', at r.yaml:2)"},
        {"targets: {a: {run: t, extract: {ms: x}}, b: {run: t $ms}}", "", "write a.ms"},
        {"targets: {a: {run: t, extract: {ms: x}}, b: {check: ms > 1}}", "", "write a.ms"},
        {"targets: {a: {run: t $ms, extract: {ms: x}}}", "", "once the job has run"},
        {"targets: {a: {run: t $seconds}}", "", "once the job has run"},
        {"targets: {a: {run: t, extract: {ms: x}}, b: {run: 't ${a.mss}'}}", "", "has no 'mss'*'ms'"},
        {"targets: {a: {run: t}, b: {run: 't ${a.rows}'}}", "", "has no 'rows'"},
        {"targets: {a: {run: t}, b: {run: t $a.dir}}", "", "${a.dir}"},
        {"targets: {a: {run: 't ${a.dir}'}}", "", "needs itself*$dir"},
        {"cell: $dir\naxes: {a: [1]}" GO, "", "'cell' cannot use 'dir'"},
        {"where: rep > 1" GO, "", "'where' cannot use 'rep'"},
        {"targets: {a: {run: t}, b: {where: a.dir}}", "", "before any job runs"},
    };
    assert_refused(*state, mistakes, COUNT_OF(mistakes));
}

static void test_settings(void **state)
{
    const struct mistake mistakes[] = {
        {"params: {a: {required: true}, b: {required: true, type: path}}" GO, "", "r.yaml:1:10:*a=VALUE b=PATH"},
        {"params: {a: {required: true, default: 1}}" GO, "", "cannot have a default"},
        {"params: {a: {defualt: 1}}" GO, "", "'default'"},
        {"params: {a: {type: file}}" GO, "", "'file'*path"},
        {"params: {a: {default: x, type: integer}}" GO, "", "must be an integer"},
        {"params: {a: {default: 0, min: 1}}" GO, "", "r.yaml:1:23:*at least 1, not 0"},
        {"params: {a: {default: [1], max: 4}}" GO, "a=1,5", "at most 4, not 5"},
        {"params: {a: {default: [1], max: 4}}" GO, "a=x", "a number up to 4"},
        {"params: {a: {default: x, choices: [x, y]}}" GO, "a=z", "'z'*x, y"},
        {"params: {a: 1}" GO, "a=1.5", "an integer"},
        {"params: {a: 1.5}" GO, "a=x", "a number"},
        {"params: {a: true}" GO, "a=yes", "true or false"},
        {"params: {a: {type: path}}" GO, "a=", "must be a path"},
        {"params: {threads: 1}" GO, "thraeds=1", "'threads'"},
        {"let: {l: 1}" GO, "l=2", "only parameters and axes"},
        {"params: {a_b: 1, c: {flag: a-b}}" GO, "", "both have the option --a-b"},
        {"params: {c: {flag: --c}}" GO, "", "without the leading dashes"},
        {"axes: {a: [1, 2, 1]}" GO, "", "r.yaml:1:11:*value 1 twice"},
        {"axes: {a: [1]}" GO, "a=1..3,2", "value 2 twice"},
        {"axes: {a: [1]}" GO, "a=", "at least one value"},
        {"axes: {a: [1]}" GO, "a=1,,2", "empty item"},
        {"axes: {a: [1, 2], b: [1, $a]}" GO, "", "value 1 twice (for a=1)"},
        {"axes: {a: [1, 2], b: {values: '${a * 3}', max: 4}}" GO, "", "at most 4, not 6"},
        {"axes: {a: []}" GO, "", "no cell*'a'"},
        {"axes: {a: [1], b: '${range(a - 1)}'}" GO, "", "no cell*'b'"},
        {"axes: {a: [1]}\nwhere: a > 1" GO, "", "r.yaml:2:*no cell"},
        {"axes: {a: null}" GO, "", "no values"},
        {"axes: {a: $b, b: [1]}" GO, "", "only the axes above it"},
        {"axes: {a: {min: 1}}" GO, "", "'values' or 'cases'"},
        {"axes: {c: {cases: {one: {}, two: {}}}}" GO, "c=tow", "no case 'tow'*one, two"},
        {"axes: {c: {cases: [{v: 1}]}}" GO, "", "needs a 'name'"},
        {"axes: {c: {cases: [{name: a}, {name: a}]}}" GO, "", "two cases"},
        {"axes: {c: {cases: {a: {v: 1}}}, d: {cases: {b: {v: 1}}}}" GO, "", "already a field"},
        {"axes: {c: {cases: {a: {options: 1}, b: {optoins: 2}}}}\ntargets: {go: {run: t $options}}", "",
         "r.yaml:1:41:*'optoins'*'options'"},
    };
    assert_refused(*state, mistakes, COUNT_OF(mistakes));
}

static void test_targets(void **state)
{
    const struct mistake mistakes[] = {
        {"targets: {go: {ouputs: x}}", "", "r.yaml:1:16:*'outputs'"},
        {"defaults: {timeot: 1}" GO, "", "'timeout'"},
        {"targets: {go: echo hi}", "", "under 'run'"},
        {"targets: {go: null}", "", "has no keys"},
        {"targets: {go: {run: a, shell: b}}", "", "not both"},
        {"targets: {go: {run: '${env.XBENCH_NOT_SET}'}}", "", "empty"},
        {"targets: {build: {}, go: {needs: [build, biuld]}}", "", "r.yaml:1:42:*'build'"},
        {"targets: {a: {needs: b}, b: {needs: c}, c: {needs: b}}", "", "r.yaml:1:52:*b -> c -> b"},
        {"axes: {batch: [1]}\ntargets: {go: {axes: [bacth]}}", "", "r.yaml:2:23:*'batch'"},
        {"axes: {a: [1], b: 1..$a}\ntargets: {go: {axes: [b]}}", "", "depend on the axis 'a'"},
        {"axes: {a: [1]}\ntargets: {go: {repeat: $a}}", "", "'repeat' cannot use 'a'"},
        {"targets: {go: {repeat: 0}}", "", "'repeat' must be an integer from 1"},
        {"targets: {go: {always: yes}}", "", "true or false, not 'yes'"},
        {"axes: {a: [1]}\ntargets: {go: {axes: [], paired: a}}", "", "does not have the axis 'a'"},
        {"targets: {a: {run: t}, b: {run: t, outputs: o, same_as: a}}", "", "'a' has none"},
        {"axes: {x: [1]}\ntargets: {a: {outputs: o}, b: {axes: [], outputs: o, same_as: a}}", "", "the axis 'x'"},
        {"targets: {go: {timeout: 5min, run: x}}", "", "r.yaml:1:25:*not '5min'"},
        {"axes: {t: [1s, soon]}\ntargets: {go: {stall: $t, run: x}}", "", "not 'soon' (for t-soon/go)"},
        {"targets: {go: {run: t, stdout: ../x}}", "", "inside the job's folder"},
        {"targets: {go: {run: t, stderr: /tmp/x}}", "", "inside the job's folder"},
        {"targets: {go: {run: t, stdout: ./job.json}}", "", "xbench writes"},
        {"targets: {go: {run: t, files: {command.json: x}}}", "", "xbench writes"},
        {"targets: {go: {run: t, files: {run.log: x}}}", "", "xbench writes"},
        {"targets: {go: {run: t, files: {a/../../b: x}}}", "", "inside the job's folder"},
        {"targets: {go: {run: t, stdout: o, files: {o: x}}}", "", "clashes"},
        {"targets: {go: {run: t, env: [A]}}", "", "a mapping"},
        {"targets: {go: {run: t, env: {A: [1]}}}", "", "A must be text"},
        {"targets: {go: {run: t, env: {A=B: 1}}}", "", "name of a variable"},
        {"targets: {go: {run: t, env: {XBENCH_DIR: x}}}", "", "sets XBENCH_DIR itself"},
        {"targets: {go: {run: t, env: {A: 'x:${env.XBENCH_NO_PATH}'}}}", "", "not set"},
        {"targets: {go: {run: t, inputs: ['']}}", "", "paths"},
        {"targets: {go: {publish: {file: a, to: b}}}", "", "r.yaml:1:35:*'to'"},
        {"targets: {go: {publish: {file: a, as: ../b}}}", "", "inside the output folder"},
        {"targets: {go: {publish: {file: a, as: .xbench/lock}}}", "", "inside the output folder"},
        {"targets: {go: {slurm: {--time: 1}}}", "", "long option"},
        {"targets: {go: {slurm: {output: x}}}", "", "cannot pass 'output'"},
        {"targets: {go: {slurm: {arr: 1-3}}}", "", "cannot pass 'arr'"},
        {"targets: {go: {slurm: {pack: 0}}}", "", "'pack' must be a count"},
        {"targets: {go: {slurm: {pack: true}}}", "", "'pack' must be a count"},
        {"axes: {a: [1, 11], b: [11, 1]}\ncell: $a$b" GO, "", "r.yaml:2:*'111': a=1, b=11*a=11, b=1"},
        {"axes: {a: [1], b: [1]}\ncell: c$a\ntargets: {x: {axes: [a]}, y: {}}", "", "two cells*of 'x'*of 'y'"},
        {"axes: {a: [build]}\ncell: $a\ntargets: {build: {axes: []}, go: {}}", "", "'build'*without axes"},
        {"axes: {a: [results.csv]}\ncell: $a" GO, "", "report's file"},
        {"axes: {a: [t.md]}\ncell: $a\nreports: {r: {file: t.md}}" GO, "", "report's file"},
    };
    assert_refused(*state, mistakes, COUNT_OF(mistakes));
}

#define GPU "resources: {gpu: {devices: [0, 1], lock: gpu$gpu.lock}, mesh: 1}\n"

static void test_resources(void **state)
{
    const struct mistake mistakes[] = {
        {GPU "targets: {go: {uses: gpus}}", "", "r.yaml:2:*'gpu'"},
        {GPU "targets: {go: {uses: {gpu: 3}}}", "", "uses 3 of 'gpu', which has only 2"},
        {GPU "targets: {go: {uses: [gpu, gpu]}}", "", "twice"},
        {GPU "targets: {go: {run: t $gpu}}", "", "add 'gpu' to the target's 'uses'"},
        {GPU "axes: {n: [0]}\ntargets: {go: {run: t $gpu, uses: {gpu: $n}}}", "", "no device of 'gpu'"},
        {GPU "targets: {go: {run: 't ${gpu + 1}', uses: gpu}}", "", "only be substituted"},
        {GPU "let: {g: $gpu}\ntargets: {go: {run: 't ${int(g)}', uses: gpu}}", "", "only be substituted"},
        {GPU "targets: {go: {inputs: $gpu, uses: gpu}}", "", "'inputs' cannot use 'gpu'"},
        {GPU "targets: {go: {run: t $mesh, uses: mesh}}", "", "lists 'devices'"},
        {GPU "targets: {go: {run: t --lock=gpu$gpu.lock, uses: gpu}}", "", "also the 'lock' of 'gpu'"},
        {GPU "targets: {go: {shell: flock $root/gpu1.lock t, uses: gpu}}", "", "also the 'lock' of 'gpu'"},
        {"resources: {r: 0}" GO, "", "from 1"},
        {"resources: {r: {count: 1, devices: [0]}}" GO, "", "not both"},
        {"resources: {r: {devices: auto}}" GO, "", "needs 'env'"},
        {"resources: {r: {env: X}}" GO, "", "needs 'devices'"},
        {"resources: {r: {devices: [0, 0]}}" GO, "", "twice"},
        {"resources: {r: {guard: {busy: x}}}" GO, "", "needs 'run'"},
        {"resources: {r: {guard: {run: g, busy: (}}}" GO, "", "r.yaml:1:39:"},
        {"resources: {r: {guard: {run: g, wait: long}}}" GO, "", "not 'long'"},
        {"axes: {a: [1]}\nresources: {r: {prepare: p $a}}" GO, "", "'prepare' cannot use 'a'"},
        {"resources: {r: {devices: [0]}, s: {lock: $r}}" GO, "", "only its own device"},
    };
    assert_refused(*state, mistakes, COUNT_OF(mistakes));
}

static const char *numbered(struct project *p, const char *head, const char *before, const char *between, int count)
{
    struct buf text = {0};
    buf_puts(&text, head);
    for (int i = 0; i < count; i++)
        buf_printf(&text, "\n  %s%d: %s%d", before, i, between, i + 1);
    buf_printf(&text, "\n  %s%d: 1" GO, before, count);
    return buf_finish(&text, &p->arena);
}

static void test_limits(void **state)
{
    struct project *p = *state;
    const struct mistake mistakes[] = {
        {"axes: {a: 1..100000, b: 1..100000}" GO, "", "more than 5 million jobs"},
        {"axes: {a: 1..3000, b: 1..2000, c: [1, 2]}\nwhere: a > 0" GO, "", "more than 5 million jobs"},
        {"axes: {a: 1..1000}\ntargets: {go: {repeat: 5001}}", "", "more than 5 million jobs"},
        {"axes: {a: 1..100000, b: 1..100000, c: []}" GO, "", "no cell"},
        {numbered(p, "axes:", "a", "", 64), "", "at most 64 axes"},
        {numbered(p, "let:", "l", "$l", 1000), "", "more than 64 deep"},
    };
    assert_refused(p, mistakes, COUNT_OF(mistakes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        project_test(test_top_level), project_test(test_names),     project_test(test_settings),
        project_test(test_targets),   project_test(test_resources), project_test(test_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
