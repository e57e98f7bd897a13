#!/usr/bin/env bats
# What runs again and what does not.

load helpers

# A build that drops comments, and a job that times what it made.
pipeline() {
    tool build 'grep -v "^#" "$2" >"$XBENCH_DIR/model"'
    tool measure 'echo "v=$(<"$2") luck=$RANDOM$RANDOM"'
    echo 1 >a.txt
    echo 2 >b.txt
    recipe <<'EOF'
        axes: {k: [a, b]}
        cell: $k
        targets:
          build: {run: ./build $k $k.txt, outputs: model, publish: model}
          time:
            run: ./measure $k ${build.dir}/model
            extract: {v: 'v=(\d+)', luck: 'luck=(\d+)'}
EOF
    sweep
    assert_ran build:a build:b time:a time:b
}

# why TEXT...: status says that there is work to do, for these causes.
why() {
    xbench -1 status r.yaml
    assert_contains "$output" "$@"
}

@test "a run with nothing to do opens no record and writes no file but its lock" {
    pipeline
    sleep 0.1
    sweep
    local before
    before=$(find . -type f ! -name lock -printf '%p %i %C@\n')
    ASAN_OPTIONS=detect_leaks=0 strace -f -o "$SCRATCH/calls" -e trace=%file "$XBENCH" r.yaml || skip "strace cannot run here"
    assert_equal "$(grep -c 'open.*job\.json' "$SCRATCH/calls")" 0
    assert_equal "$(find . -type f ! -name lock -printf '%p %i %C@\n')" "$before"
}

@test "a sweep so large that other cores look at its files sees each edit and deletion" {
    for n in {1..600}; do echo "$n" >"$n.txt"; done
    recipe <<'EOF'
        axes: {n: 1..600}
        cell: c$n
        targets: {read: {extract: {v: {file: $root/$n.txt}}}}
EOF
    sweep
    for n in 1 64 65 300 600; do echo 0 >"$n.txt"; done
    rm "$OUT/c100/result.json" "$OUT/c599/read/job.json"
    xbench -1 status r.yaml --json
    assert_lines "$(jq -r '.jobs[] | select(.state != "fresh") | .cell' <<<"$output")" c1 c64 c65 c100 c300 c599 c600
    sweep
    assert_equal "$(jq '[.[].v] | add' "$OUT/results.json")" $((600 * 601 / 2 - 1030))
}

@test "an empty result.json or report, as a power cut may leave, is written again and reruns nothing" {
    pipeline
    cp -r "$OUT" before
    truncate -s 0 "$OUT/a/result.json" "$OUT/results.json"
    sweep
    assert_ran
    cmp before/a/result.json "$OUT/a/result.json"
    cmp before/results.json "$OUT/results.json"
}

@test "content decides, whatever the size and times say" {
    pipeline
    touch -r a.txt stamp
    echo 7 >a.txt
    touch -r stamp a.txt
    touch b.txt build
    why "a.txt changed"
    sweep
    assert_ran build:a time:a
    assert_column v '7 2'
}

@test "a rebuild with the same bytes stops the change" {
    pipeline
    echo '# note' >>a.txt
    sweep
    assert_ran build:a
    assert_equal "$(<"$OUT/a/model")" 1
}

@test "a revert brings back the very results, and commands that only read see them first" {
    pipeline
    local luck
    luck=$(report_column luck)
    echo 5 >a.txt
    sweep
    echo 1 >a.txt
    xbench query r.yaml 'SELECT group_concat(luck, char(32)) AS l FROM cells' --format csv
    assert_contains "$output" "$luck"
    sweep
    assert_ran
    assert_column luck "$luck"
    assert_equal "$(<"$OUT/a/model")" 1
}

@test "keep bounds the passes of a command, and failures push out none" {
    tool t 'grep -q good in'
    recipe <<<'{keep: 2, targets: {go: {run: ./t x, inputs: in}}}'
    for text in good1 good2 good3 bad1 bad2 bad3; do
        echo "$text" >in
        run without_bats "$XBENCH" r.yaml
    done
    assert_equal "$(find "$OUT/.xbench/kept" -name job.json | wc -l)" 3
    echo good2 >in
    sweep
    assert_ran
    echo good1 >in
    sweep
    assert_ran go:x
}

@test "what was deleted or forced is never restored" {
    pipeline
    sweep -B time
    assert_ran time:a time:b
    rm -r "$OUT/a/time"
    rm "$OUT/b/result.json"
    why "result.json was deleted"
    sweep
    assert_ran time:a build:b time:b
    echo damage >"$OUT/a/build/model"
    why "its output model changed"
    sweep
    assert_ran build:a
}

@test "a lost or damaged index reruns nothing, and a damaged record only its job" {
    pipeline
    rm "$OUT/.xbench/index"
    sweep
    assert_ran
    echo garbage >"$OUT/.xbench/index"
    echo '{' >"$OUT/a/time/job.json"
    why "its record is damaged"
    sweep
    assert_ran time:a
}

@test "a newer format is refused, untouched" {
    pipeline
    local file before
    rm "$OUT/.xbench/index"
    for file in "$OUT/a/time/job.json" "$OUT/.xbench/marker"; do
        sed -i 's/"format": 1/"format": 2/' "$file"
        before=$(find "$OUT" -type f ! -name lock -exec cksum {} +)
        assert_refused "format 2"
        assert_equal "$(find "$OUT" -type f ! -name lock -exec cksum {} +)" "$before"
    done
}

@test "keys never change, so that an upgrade reruns nothing" {
    printf '#!/bin/sh\necho v=1 >"$XBENCH_DIR/o"\n' >t
    chmod +x t
    echo 1 | write data/in
    echo 2 >word.cfg
    recipe <<'EOF'
        axes: {n: [3.10]}
        failures: {oom: {match: full, expected: true}}
        targets:
          a: {run: ./t $n --set=word.cfg, inputs: data, outputs: o, env: {A: b}, stamps: {s: ./stamp}}
          b: {run: './t ${a.dir}/o', extract: {v: {file: o, match: 'v=(.)'}}, check: v > 0}
EOF
    printf '#!/bin/sh\necho 550\n' >stamp
    chmod +x stamp
    sweep
    assert_equal "$(jq -r '.run_key[:12], .read_key[:12]' "$OUT"/n-3.10/[ab]/job.json | paste -sd ' ')" \
        'bf6dda751570 14155eebb676 274acec4a57e 6f4a16315fc7'
}

@test "a moved project reruns nothing, and its paths move with it" {
    tool t 'echo a,b >out.csv; echo "wrote out.csv"'
    recipe <<'EOF'
        targets:
          go:
            shell: ./t x "$dir" $root/t
            extract: {raw: {match: 'wrote (.*)', type: file}}
          show: {run: './t y ${go.raw}'}
EOF
    sweep
    mv "$SCRATCH/project" "$SCRATCH/it's moved"
    cd "$SCRATCH/it's moved"
    sweep
    assert_ran
    OUT=artifacts/r assert_column raw "$PWD/artifacts/r/go/raw.csv"
}

@test "status names the argument, variable, stamp or file that changed" {
    tool t
    tool version 'cat driver'
    echo 550 >driver
    seq 150 | (mkdir big && cd big && xargs touch)
    recipe <<'EOF'
        params: {size: 1, mode: fast}
        targets:
          go: {run: ./t x --size $size, env: {MODE: $mode}, stamps: {driver: ./version}, inputs: big}
EOF
    sweep
    echo 560 >driver
    echo more >big/77
    rm big/3
    xbench -1 status r.yaml size=2 mode=slow
    assert_contains "$output" "from '1' to '2'" "MODE changed from 'fast' to 'slow'" "driver changed from '550' to '560'" \
        "big/77 changed" "big/3 is no longer an input"
}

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

@test "file names that are not UTF-8 and numbers that JSON lacks come back from a record" {
    tool t 'echo 1 >"$XBENCH_DIR/"$'"'\\xff'"'; echo a=nan b=007'
    recipe <<<"targets: {go: {run: ./t x, extract: {a: 'a=(\S+)', b: 'b=(\S+)'}}, next: {run: './t \${go.a}/\${go.b}'}}"
    sweep
    assert_ran go:x next:nan/007
    jq . "$OUT/go/job.json"
    rm "$OUT/.xbench/index"
    sweep
    assert_ran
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

@test "reading again releases, reruns or skips the jobs after it" {
    tool t 'echo a=1 b=2'
    local text="targets: {go: {run: ./t x, expect: %s, extract: {v: '%s=(.)'}}, next: {run: './t \${go.v}'}}"
    # shellcheck disable=SC2059
    with() { printf "$text" "$@" >r.yaml; }
    with nothing a
    sweep -1
    with a= a
    sweep
    assert_ran next:1
    with a= b
    sweep
    assert_ran next:2
    with nothing b
    sweep -1
    assert_ran
}

@test "reading again needs the files as they were, but not the logs unless it looks at them" {
    tool t 'echo "{\"a\": 1, \"b\": 2}" | tee "$XBENCH_DIR/own.json" >shared.json'
    with() { echo "targets: {go: {run: ./t x, extract: {$1}}}" >r.yaml; }
    with 'a: {file: $root/shared.json, json: a}'
    sweep
    rm "$OUT/go/run.log"
    with 'a: {file: $root/shared.json, json: b}, b: {file: own.json, json: b}'
    sweep
    assert_ran
    echo '{"a": 9}' >shared.json
    with 'a: {file: $root/shared.json, json: a}'
    sweep
    assert_ran go:x
    assert_column a 1
}

@test "new outputs choose again from what the job made" {
    tool t 'echo 1 >"$XBENCH_DIR/keep"; echo 1 >"$XBENCH_DIR/huge"'
    recipe <<<'targets: {go: {run: ./t x}}'
    sweep
    rm "$OUT/go/huge"
    recipe <<<'targets: {go: {run: ./t x, outputs: keep}}'
    sweep
    assert_ran
    echo 1 >"$OUT/go/later"
    recipe <<<'targets: {go: {run: ./t x, outputs: later}}'
    sweep -1
    assert_column reason 'it did not make later'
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

@test "a gathering leaves out expected failures, and others only if it is partial" {
    tool t '[ "$1" != 2 ] || exit 7; [ "$1" != 3 ] || exit 1; echo "v=$1"'
    recipe <<'EOF'
        axes: {n: 1..4}
        failures: {oom: {returncode: 7, expected: true}}
        targets:
          go: {run: ./t $n, extract: {v: 'v=(.*)'}, rows: {match: 'v=(?<w>.*)'}}
          all: {axes: [], run: './t all${sum(go.v)}'}
          some: {axes: [], partial: true, run: './t some${sum([r.n * r.w for r in go.rows])}'}
EOF
    sweep -1
    assert_ran go:1 go:2 go:3 go:4 some:some17
    sweep n=1,2,4
    assert_ran all:all5
}

@test "a value that a command cannot use blocks that job only" {
    tool t 'echo "v=$1"'
    recipe <<<"{axes: {n: [0, 2]}, targets: {a: {run: ./t \$n, extract: {v: 'v=(.)'}}, b: {run: './t \${4 // a.v}'}}}"
    for _ in first again; do
        sweep -1
        assert_column status 'blocked pass'
    done
}

@test "accept forgives a changed header, down the whole chain" {
    tool t 'echo "o: header" >"$XBENCH_DIR/deps"'
    echo 1 >header
    recipe <<<'targets: {a: {run: ./t a, depfile: deps}, b: {run: ./t b, needs: a}}'
    sweep
    echo 2 >header
    echo '# note' >>t
    xbench accept r.yaml
    sweep
    assert_ran
    jq -e .accepted "$OUT/a/job.json"
    echo 3 >header
    sweep
    assert_ran a:a
}

@test "publish follows the result, mends a deleted copy, and spares the user's file" {
    pipeline
    rm "$OUT/a/model"
    echo 5 >b.txt
    sweep --where "k == 'a'"
    assert_ran
    assert_equal "$(<"$OUT/a/model")" 1
    [ ! -e "$OUT/b/model" ]
    echo mine >"$OUT/b/model"
    sweep
    assert_contains "$stderr" "b/model is not published"
    assert_equal "$(<"$OUT/b/model")" mine
}

@test "a folder of the user's in a job's place is never replaced" {
    pipeline
    rm -r "$OUT/a/time"
    echo mine | write "$OUT/a/time/notes"
    sweep -1
    assert_contains "$stderr" "a/time is in the way"
    assert_equal "$(<"$OUT/a/time/notes")" mine
}

@test "an output folder belongs to one recipe, for as long as that exists" {
    pipeline
    cp r.yaml other.yaml
    xbench -2 other.yaml -o "$OUT"
    assert_contains "$stderr" r.yaml --output
    rm r.yaml
    xbench other.yaml -o "$OUT"
    assert_ran
}

@test "results from another host are said to be" {
    pipeline
    sed -i 's/"host": ".*"/"host": "elsewhere"/' "$OUT/a/time/job.json"
    rm "$OUT/.xbench/index"
    sweep
    assert_contains "$stderr" elsewhere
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

@test "an edit that was accepted can be undone, and neither way reruns anything" {
    pipeline
    local luck
    luck=$(report_column luck)
    echo 5 >a.txt
    xbench accept r.yaml
    for text in 1 5 1; do
        echo "$text" >a.txt
        sweep
        assert_ran
        assert_column luck "$luck"
        assert_equal "$(<"$OUT/a/model")" 1
    done
}

@test "accept takes the result that an interrupted run had set aside" {
    tool t 'echo v=1; if [ -e "$SCRATCH/stop" ]; then kill -TERM $$; fi'
    recipe <<<"targets: {go: {run: ./t x, extract: {v: 'v=(.)'}}}"
    sweep
    echo '# a comment' >>t
    touch "$SCRATCH/stop"
    sweep -1
    assert_column status pending
    xbench accept r.yaml
    assert_column v 1
    sweep
    assert_ran
}

@test "the reports lose their stale numbers before an exclusive job starts" {
    tool t 'echo v=1; cp artifacts/r/results.json "$SCRATCH/seen" || true'
    recipe <<<"targets: {go: {run: ./t x, exclusive: true, extract: {v: 'v=(.)'}}}"
    sweep
    echo >>t
    sweep
    assert_equal "$(jq -c '.[0] | [.status, .v]' "$SCRATCH/seen")" '["pending",null]'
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

@test "a result outlasts a missing header, and reruns that were asked for with another" {
    tool t 'cat header; grep -q . header; echo "x: header" >"$XBENCH_DIR/d"'
    sed -i '1s/$/ -e/' t
    recipe <<<"targets: {go: {run: ./t x, depfile: d, extract: {v: '^(\d)$'}}}"
    echo 1 >header
    sweep
    rm header
    sweep -1
    sweep -1
    assert_ran go:x
    echo 1 >header
    sweep
    assert_ran
    echo 2 >header
    why 'header changed'
    sweep
    sweep -B
    echo 1 >header
    sweep
    assert_ran
    assert_column v 1
}

@test "after a revert, report and accept leave no later result in a cell's files" {
    pipeline
    for command in report accept; do
        echo 5 >a.txt
        sweep
        echo 1 >a.txt
        xbench "$command" r.yaml
        assert_column v '1 2'
        assert_equal "$(jq .v "$OUT/a/result.json")" 1
        [ ! -e "$OUT/a/model" ] || assert_equal "$(<"$OUT/a/model")" 1
        sweep
        assert_ran
        assert_equal "$(<"$OUT/a/model")" 1
    done
}
