#!/usr/bin/env bats
# What counts as a job's input, and writes to one during a run.

load helpers
load pipeline

@test "words count as inputs in every form, and in a script except after >" {
    tool t
    tool bin/helper
    PATH=$PWD/bin:$PATH
    for file in a.cfg test.py in.txt; do echo 1 >"$file"; done
    recipe <<'EOF'
        targets:
          words: {run: ./t x --set config=a.cfg test.py::case helper}
          script: {shell: ./t x <in.txt >log.txt; echo more >>log.txt}
EOF
    sweep
    for file in a.cfg test.py bin/helper; do
        echo '#' >>"$file"
        sweep
        assert_ran words:x
    done
    echo 2 >in.txt
    sweep
    assert_ran script:x
}

@test "a new word in each of many cells is still seen to name a file" {
    tool t
    recipe <<<'{axes: {n: 1..80}, targets: {go: {run: ./t word$n}}}'
    sweep -j2
    echo 1 >word80
    sleep 0.1
    sweep
    assert_ran go:word80
}

@test "a folder counts through links, without what tools generate, and a loop ends" {
    tool t
    echo 1 | write elsewhere/f
    mkdir -p in/__pycache__
    ln -s ../elsewhere in/link
    ln -s .. in/loop
    mkfifo in/fifo
    recipe <<<'targets: {go: {run: ./t x, inputs: in, ignore: ["in/*.tmp", in/loop]}}'
    sweep
    echo 1 | tee in/__pycache__/x in/a.tmp
    sweep
    assert_ran
    echo 2 >elsewhere/f
    sweep
    assert_ran go:x
}

@test "a missing input or failing stamp blocks, and is no result" {
    tool t
    recipe <<<'targets: {a: {run: ./t a, inputs: "*.dat"}, b: {run: ./t b, stamps: {v: cat version}}}'
    sweep -1
    assert_ran
    assert_contains "$stderr" "*.dat matches no file" "the stamp v failed"
    touch x.dat version
    sweep
    assert_ran a:a b:b
}

@test "a depfile's files and folders count, and one that goes makes the job stale" {
    tool t 'printf "o: my\\\\ h.h lib\n" >"$XBENCH_DIR/deps"; [ -e "my h.h" ] || echo "o:" >"$XBENCH_DIR/deps"'
    echo 1 >'my h.h'
    echo 1 | write lib/a
    recipe <<<'targets: {go: {run: ./t x, depfile: deps}}'
    sweep
    sweep
    assert_ran
    echo 1 >lib/b
    sweep
    assert_ran go:x
    rm 'my h.h'
    why "my h.h was deleted"
    sweep
    assert_ran go:x
}

@test "an input that is written during the job spoils it, also if it is written back" {
    local change
    mkdir data
    echo 1 | tee in data/a header
    recipe <<<'targets: {go: {run: ./t x in, inputs: data, depfile: deps}, next: {run: ./t y, needs: go}}'
    for change in 'cp -p in old; echo 2 >in; cp -p old in' 'echo 1 >data/b' 'sleep 0.05; echo 1 >header'; do
        tool t "echo 'o: header' >\"\$XBENCH_DIR/deps\"; $change"
        sweep -1
        assert_ran go:x
        assert_column status pending
        assert_contains "$stderr" "was written while" '`ignore`'
    done
}

@test "a hard link to an input does not spoil the job" {
    tool t 'ln "$2" "$XBENCH_DIR/copy"'
    echo 1 >in
    recipe <<<'{axes: {n: [1, 2]}, targets: {go: {run: ./t $n in}}}'
    sweep
    sweep
    assert_ran
}

@test "a result that a later job's write makes stale is pending, and no longer published" {
    tool t '[ "$1" = a ] || echo 2 >in; echo v=1'
    echo 1 >in
    recipe <<'EOF'
        axes: {k: [a, b]}
        cell: $k
        targets:
          go: {run: ./t $k, inputs: {if: k == 'a', then: in}, extract: {v: 'v=(.)'}, publish: run.log}
EOF
    sweep -1
    assert_column status 'pending pass'
    assert_column v 'null 1'
    assert_equal "$(jq -r .reason "$OUT/a/result.json")" "in changed during the run"
    [ ! -e "$OUT/a/run.log" ]
}

@test "a named log is an input, and is made again if it is deleted" {
    tool t 'cat in'
    echo 1 >in
    recipe <<<"targets: {a: {run: ./t a in}, b: {run: './t b \${a.log}'}}"
    sweep
    rm "$OUT/a/run.log"
    sweep
    assert_ran a:a
}

@test "a path that leads out of the job's folder or an ignored one is an input" {
    tool t
    mkdir build
    echo 1 | tee word input stdin header >source
    recipe <<'EOF'
        targets:
          word: {cwd: $dir, run: ../../../t a ../../../word}
          input: {run: ./t a, inputs: $dir/../../../input}
          stdin: {run: ./t a, stdin: $dir/../../../stdin}
          header:
            cwd: $dir
            shell: '$root/t a; echo 1 >own; echo "x: ../header/own ../../../hea"der >d'
            depfile: d
          source: {cwd: build, run: ../t a ../source, ignore: build}
EOF
    sweep
    for file in word input stdin header source; do
        echo 2 >"$file"
        sweep
        assert_ran "$file:a"
    done
    cp -a . ../copy
    echo 3 >header
    cd ../copy
    sweep
    assert_ran
}

@test "a depfile may name the job's own files by their path without links" {
    tool t 'cd "$XBENCH_DIR"; echo 1 >own; echo "x: $(pwd -P)/own" >d'
    mkdir "$SCRATCH/disk"
    ln -s "$SCRATCH/disk" artifacts
    recipe <<<'targets: {go: {run: ./t a, depfile: d}}'
    sweep
    sweep
    assert_ran
}

@test "a file that a check or a value looks at is an input, unless the job wrote it" {
    tool t 'echo "{\"v\": $1}" >shared.json'
    echo '{"most": 5}' >limits.json
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets:
          go:
            run: ./t $n
            extract:
              v: {value: '${load("shared.json").v}'}
              flag: {value: '${exists("flag")}'}
            check: v < load('limits.json').most
EOF
    sweep
    sweep
    assert_ran
    assert_column v '1 2'
    touch flag
    sweep
    assert_column flag 'true true'
    echo '{"most": 2}' >limits.json
    why 'limits.json changed'
    sweep -1
    assert_column status 'pass failed'
}

@test "a path that only ends like the root does not move with the project" {
    tool t 'echo "$2"'
    recipe <<<"targets: {go: {run: ./t x /mirror$PWD/a lib$PWD -I\$root/b, extract: {path: '.+'}}}"
    sweep
    local before=$PWD
    mv "$PWD" "$SCRATCH/moved"
    cd "$SCRATCH/moved"
    OUT=artifacts/r
    sweep
    assert_ran
    assert_column path "/mirror$before/a"
}
