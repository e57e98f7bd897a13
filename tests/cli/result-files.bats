#!/usr/bin/env bats
# Every file that a number came from belongs to that job and that run.

load helpers

# Writes out.json with its argument, but for size 2.
forgetful_bench() {
    tool bench '[ "$1" = 2 ] || echo "{\"ms\": $1}" >out.json; echo "wrote out.json in 7 s"'
}

@test "a job that leaves another job's result file as it was fails, and no new rule reads a number from it" {
    forgetful_bench
    recipe <<<"{axes: {size: [1, 2]}, targets: {t: {run: ./bench \$size, extract: {s: 'in (.) s', ms: {file: \$root/out.json, json: ms}}}}}"
    sweep -1
    assert_column status 'pass failed'
    assert_column ms '1 null'
    assert_contains "$(report_column reason)" "did not write out.json"
    sweep -1
    assert_ran
    sed -i 's/json: ms/json: ms, on_failure: true/' r.yaml
    sweep -1 --where 'size == 2'
    assert_equal "$(jq .ms "$OUT/size-2/result.json")" null
}

@test "the same for a copy by type: file, and for a file from before the first run" {
    forgetful_bench
    echo '{"ms": 9}' >out.json
    recipe <<<"{axes: {size: [2, 1]}, targets: {t: {run: ./bench \$size, extract: {raw: {match: 'wrote (\S+)', type: file}, ms: {file: raw.json, json: ms}}}}}"
    sweep -1
    assert_column status 'failed pass'
    assert_column ms 'null 1'
}

@test "a result file that is written again with the same bytes is the job's own" {
    tool bench 'echo "{\"ms\": 5}" >out.json'
    recipe <<<"{axes: {n: 1..8}, targets: {t: {run: ./bench \$n, extract: {ms: {file: \$root/out.json, json: ms}}}}}"
    sweep
    assert_column ms '5 5 5 5 5 5 5 5'
    sweep
    assert_ran
}

@test "a result file from just before the job's start is not the job's own" {
    tool bench '[ $(($1 % 2)) = 1 ] || { echo 1 >real.json; ln -sf real.json out.json; }'
    recipe <<'EOF'
        axes: {n: 1..12}
        targets:
          before: {shell: 'echo $n >out.json'}
          t: {run: ./bench $n, needs: before, extract: {ms: {file: $root/out.json, match: '(\d+)'}}}
EOF
    sweep -1 -j1
    assert_column ms 'null 1 null 1 null 1 null 1 null 1 null 1'
}

@test "a table that the job only consults is an input" {
    tool bench 'echo v=3'
    echo '{"most": 5}' >limits.json
    recipe <<<"targets: {t: {run: ./bench, extract: {v: 'v=(.)', most: {file: \$root/limits.json, json: most}}}}"
    sweep
    echo '{"most": 6}' >limits.json
    sweep
    assert_column most 6
}

@test "an old file may be all of a result if it is declared" {
    tool bench
    echo '{"ms": 9}' >out.json
    for key in 'inputs: out.json' 'outputs: $root/out.json'; do
        recipe <<<"targets: {t: {run: ./bench, $key, extract: {ms: {file: \$root/out.json, json: ms}}}}"
        sweep -B
        assert_column ms 9
    done
}

@test "jobs that write one result file at once have no result, and -j1 gives each its own" {
    tool bench 'echo "{\"ms\": $1}" >out.json; touch "$SCRATCH/$1"; until [ -e "$SCRATCH/1" ] && [ -e "$SCRATCH/2" ]; do sleep 0.01; done; sleep 0.$1'
    for observe in true false; do
        rm -f "$SCRATCH"/[12]
        recipe <<<"{axes: {size: [1, 2]}, targets: {t: {run: ./bench \$size $observe, observe: $observe, ignore: $SCRATCH/?, extract: {ms: {file: \$root/out.json, json: ms}}}}}"
        sweep -1 -j2
        assert_contains "$stderr" "several jobs write out.json" -j1
        assert_column status 'pending pending'
        xbench -1 accept r.yaml
        sweep -j1
        assert_column ms '1 2'
        sweep -j2
        assert_ran
    done
}

@test "unobserved, a link to a folder is part of what a job made" {
    mkdir small large && echo 1 >small/f && echo 2 >large/f
    tool bench 'cat "$1/data/f"'
    recipe <<'EOF'
        params: {set: small}
        targets:
          stage: {run: ln -s $root/$set $dir/data, files: {conf: same}, inputs: $set, observe: false}
          bench: {run: './bench ${stage.dir}', extract: {v: '\d'}, observe: false}
EOF
    sweep
    sweep set=large
    assert_column v 2
    echo 3 >large/f
    sweep set=large
    assert_column v 3
    sweep set=small
    assert_ran
    assert_column v 1
}

@test "unobserved, a job whose needed job's output is written during the run does not count" {
    tool bench 'wc -l <"$2/db"; [ -e "$SCRATCH/once" ] || { touch "$SCRATCH/once"; echo more >>"$2/db"; }'
    recipe <<'EOF'
        axes: {n: 1..3}
        targets:
          gen: {axes: [], shell: 'echo seed >$dir/db', outputs: db, observe: false}
          bench: {run: './bench $n ${gen.dir}', extract: {v: '\d+'}, observe: false}
EOF
    sweep -1
    sweep
    assert_column v '1 1 1'
}

@test "unobserved, a folder of inputs holds the results of another recipe" {
    write a.yaml <<<"targets: {t: {run: cp s \$dir/out}}"
    recipe <<<"{output: summary, targets: {u: {shell: 'cat artifacts/*/t/out', inputs: artifacts, observe: false, extract: {v: '\d'}}}}"
    for v in 1 2; do
        echo $v >s
        xbench a.yaml
        sweep
        OUT=summary assert_column v $v
    done
}

@test "a depfile's path that is not found is not said to have been written" {
    tool t 'echo "o: gone.h" >"$XBENCH_DIR/d"'
    recipe <<<"targets: {go: {run: ./t, depfile: d}}"
    sweep -1
    assert_contains "$stderr" "gone.h was not there" '`cwd`'
    refute_contains "$stderr" written
}

@test "jobs that add to one result file are warned of" {
    tool bench 'echo ms=$1 >>out.txt'
    recipe <<<"{axes: {n: [1, 2]}, targets: {t: {run: ./bench \$n, extract: {ms: {file: \$root/out.txt, match: 'ms=(.)'}}}}}"
    sweep
    assert_contains "$stderr" "adds to out.txt"
}

@test "a query that takes in stale results says so" {
    tool t 'echo 5'
    recipe <<<"targets: {go: {run: ./t, extract: {v: '.'}}}"
    sweep
    echo '# more' >>t
    xbench query r.yaml --stale 'select min(v) from go'
    assert_contains "$stderr" "includes 1 stale result"
}

@test "a job has no result if one that then fails overwrites its result file" {
    tool bench 'step() { touch "$SCRATCH/$1"; until [ -e "$SCRATCH/$2" ]; do sleep 0.01; done; }
        [ $1 = 1 ] || step c a; echo ms=$1 >out.txt; [ $1 = 1 ] && step a b || { step b b; exit 1; }'
    recipe <<<"{axes: {n: [1, 2]}, targets: {t: {run: ./bench \$n, ignore: $SCRATCH/?, extract: {ms: {file: \$root/out.txt, match: 'ms=(.)'}}}}}"
    sweep -1 -j2
    assert_column status 'pending failed'
    sweep -1
    assert_column ms '1 null'
}

@test "a static program, too, does not count if it may have read a spoiled output" {
    cc -static -xc -o bench - <<'EOF' || skip "cc cannot link statically"
#include <stdio.h>
int main(int argc, char **argv) {
    char path[4096];
    sprintf(path, "%s/db", argv[1]);
    FILE *db = fopen(path, "a");
    printf("%ld\n", ftell(db));
    return fopen("once", "wx") && fputs("more", db) < 0;
}
EOF
    recipe <<<"{axes: {n: 1..3}, targets: {gen: {axes: [], shell: echo seed >\$dir/db}, t: {run: './bench \${gen.dir} \$n', extract: {v: '.'}}}}"
    sweep -1
    sweep
    assert_column v '5 5 5'
}

@test "naming a result file in the command does not make another job's number this one's, but inputs does" {
    forgetful_bench
    recipe <<<"{axes: {size: [1, 2]}, targets: {t: {run: ./bench \$size out.json, extract: {ms: {file: \$root/out.json, json: ms}}}}}"
    sweep -1
    assert_column status 'pass failed'
    sed -i 's/extract:/inputs: out.json, &/' r.yaml
    sweep size=2 -B
    assert_column ms 1
}
