#!/usr/bin/env bats
# What runs again and what does not.

load helpers
load pipeline

@test "a run with nothing to do opens no record and writes no file but its lock" {
    pipeline
    sleep 0.1
    sweep
    local before
    before=$(find . -type f ! -name lock -printf '%p %i %C@\n')
    traced_sweep %file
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

@test "the reports lose their stale numbers before an exclusive job starts" {
    tool t 'echo v=1; cp artifacts/r/results.json "$SCRATCH/seen" || true'
    recipe <<<"targets: {go: {run: ./t x, exclusive: true, extract: {v: 'v=(.)'}}}"
    sweep
    echo >>t
    sweep
    assert_equal "$(jq -c '.[0] | [.status, .v]' "$SCRATCH/seen")" '["pending",null]'
}
