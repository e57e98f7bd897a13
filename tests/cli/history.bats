#!/usr/bin/env bats
# history, diff, query --run and --label.

load helpers

# Each cell's value is the content of its file; "fail" fails, and "hang" waits.
timings() {
    tool t 'case $(<"$1") in fail) exit 3 ;; hang) touch "$SCRATCH/hung"; sleep 60 ;; esac; echo "ms=$(<"$1")"'
    echo 100 >a.txt
    echo 200 >b.txt
    echo 300 >c.txt
    recipe <<'END'
        params: {gain: 1}
        axes: {k: [a, b, c]}
        targets:
          go:
            run: ./t $k.txt $gain
            extract: {ms: {match: 'ms=(\S+)', unit: ms, better: lower}}
END
}

# asks FILTER EXPECTED ARGUMENT...: what jq makes of a command's JSON.
asks() {
    xbench "$3" r.yaml --json "${@:4}"
    assert_equal "$(jq -c "$1" <<<"$output")" "$2"
}

# sql FILE STATEMENT
sql() {
    python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).executescript(sys.argv[2])' "$@"
}

commit() {
    git add ./*.txt r.yaml t
    git commit -qm "$1"
}

@test "a run is kept if it changes something or has a label" {
    timings
    asks . '[]' history
    sweep
    sweep
    echo '# a comment' >>r.yaml
    sweep
    sweep -n gain=2
    asks 'map(.run)' '[1]' history
    xbench -2 diff r.yaml
    assert_contains "$stderr" 'one run'
    sweep --label same
    sweep k=a
    asks 'map([.run, .label, .settings, .ran, .cells])' '[[1,null,"",3,3],[2,"same","",0,3],[3,null,"k=a",0,1]]' history
    asks '.[1].sources | map([.kind, .name])' '[["recipe","r.yaml"]]' history
}

@test "diff shows values, statuses, cells and what changed" {
    timings
    sweep --label before
    echo 50 >a.txt
    echo fail >b.txt
    echo 1 >d.txt
    sweep -1 gain=2 k=a,b,d
    asks '.changes | map([.cell, .name, .before, .after, .ratio, .verdict])' \
        '[["k-a","ms",100,50,0.5,"better"],["k-b","status","pass","failed",null,"worse"],["k-b","ms",200,null,null,"changed"]]' diff
    asks '[.added, .removed]' '[["k-d"],["k-c"]]' diff
    asks '.sources | map("\(.name) \(.change)")' \
        '["gain changed","a.txt changed","b.txt changed","c.txt removed","d.txt added"]' diff
    asks '.changes[0] | [.ratio + 0, .verdict]' '[2,"worse"]' diff last before
    xbench diff r.yaml
    assert_contains "$(tr -s ' ' <<<"$output")" 'a ms (ms) 100 50 0.500 better' 'parameter gain changed from 1 to 2' \
        'input a.txt changed' '1 cell added: k-d' '1 cell removed: k-c' 'one measurement'
}

@test "noise is not called a change" {
    tool t 'echo "ms=$(sed -n "$1p" "$2")"'
    recipe <<'END'
        params: {count: 5}
        targets: {go: {run: ./t $rep ms.txt, repeat: $count, extract: {ms: {match: 'ms=(\S+)', better: higher}}}}
END
    local samples
    for samples in '10 12 14 16 18' '11 13 15 17 19' '20 21 22 23 24'; do
        tr ' ' '\n' <<<"$samples" >ms.txt
        sweep
    done
    asks '.changes[0] | [.before, .after, .verdict, .samples_after]' '[14,15,"unclear",5]' diff 1 2
    asks '.changes[0].verdict' '"better"' diff 2 3
    xbench diff r.yaml 1 2
    assert_contains "$output" '14 ±14%' 'within the noise'
    sweep count=1
    xbench diff r.yaml 1
    assert_contains "$output" 'too few repetitions'
}

@test "without extracted values, seconds are compared and not judged" {
    recipe <<<'targets: {go: {run: sleep $pause}}
params: {pause: 0.0}'
    sweep
    sweep pause=0.01
    asks '.changes | map([.name, .verdict])' '[["seconds",null]]' diff
}

@test "runs are named by label, number, commit or place" {
    timings
    git_setup
    commit first
    local first
    first=$(git rev-parse HEAD)
    sweep --label twice
    echo 1 >a.txt
    commit second
    sweep --label twice
    echo 2 >a.txt
    sweep --label 1
    asks '[.before.commit, .before.dirty, .after.dirty]' "[\"$first\",false,true]" diff @1
    asks '[.before.run, .after.run]' '[2,3]' diff twice 1
    asks '[.before.run, .after.run]' '[1,2]' diff "${first:0:12}" last~1
    xbench diff r.yaml @1
    assert_contains "$output" "${first:0:10} " "$(git rev-parse HEAD | cut -c1-10)-dirty"
    xbench -2 diff r.yaml twise
    assert_contains "$stderr" "no run 'twise'" "did you mean 'twice'"
    xbench -2 diff r.yaml last~3
    xbench -2 diff r.yaml 1 2 3
    xbench -2 diff r.yaml gain=2
    sweep -2 --label ''
}

@test "query --run sees that run's cells, shown reports and parameters" {
    timings
    sweep --label plain
    printf '%s\n' 'reports:' '  total: {sql: SELECT sum(ms) AS ms FROM cells, show: true}' '  hidden: {file: all.csv}' >>r.yaml
    sweep --label old --json gain=7
    echo 1 >a.txt
    sweep
    xbench query r.yaml --run old --format csv 'SELECT c.ms, t.ms AS total, :gain AS gain FROM cells c, total t LIMIT 1'
    assert_equal "${lines[1]%$'\r'}" 100,600,7
    xbench query r.yaml --run plain --format csv 'SELECT max(ms) FROM results'
    assert_equal "${lines[1]%$'\r'}" 300
    xbench -2 query r.yaml --run old 'SELECT * FROM hidden'
    assert_contains "$stderr" 'cells, total'
    xbench -2 query r.yaml --run old --stale 'SELECT 1'
}

@test "what --where leaves stale is pending, and has no value" {
    timings
    sweep
    echo 1 >a.txt
    echo 2 >b.txt
    sweep --where "k == 'a'"
    asks '[(.changes | map(.cell)), .pending_after, .unchanged, .after.where]' "[[\"k-a\"],[\"k-b\"],1,\"k == 'a'\"]" diff
    xbench query r.yaml --run last --format jsonl "SELECT status, ms FROM cells WHERE k = 'b'"
    assert_equal "$output" '{"status": "pending", "ms": null}'
    sweep
    asks '[.changes, .pending_before]' '[[],["k-b"]]' diff
    assert_contains "$stderr" 'xbench diff r.yaml @1 @3'
}

# Ends a run while one of its jobs hangs.
interrupt() {
    rm -f "$SCRATCH/hung"
    "$XBENCH" r.yaml -j1 >/dev/null 2>&1 3>&- &
    wait_until test -e "$SCRATCH/hung"
    kill -TERM $!
    wait $! || true
}

@test "an interrupted run is kept if it finished a job" {
    timings
    sweep
    echo hang >b.txt
    interrupt
    asks length 1 history
    echo 1 >a.txt
    interrupt
    asks '[.after.interrupted, (.changes | map(.after)), .pending_after]' '[true,[1],["k-b"]]' diff
}

@test "the history outlasts clean and a move, and not clean --history" {
    recipe <<<'targets: {go: {run: echo at=$dir, extract: {at: "at=(.*)"}}}'
    sweep --label first
    mv "$SCRATCH/project" "$SCRATCH/moved"
    cd "$SCRATCH/moved"
    sweep
    xbench clean
    asks 'map(.label)' '["first"]' history
    xbench query r.yaml --run first 'SELECT at FROM cells'
    assert_contains "$output" "$SCRATCH/moved/artifacts"
    xbench clean --history
    asks . '[]' history
}

@test "a run with nothing to do leaves the history unopened, unless it is gone" {
    timings
    sweep
    local file=(.xbench/history/*)
    echo 'this is no database, as anything that opened it would say' >"${file[0]}"
    sweep
    refute_contains "$stderr" history
    rm -r .xbench
    sweep
    asks 'map(.ran)' '[0]' history
}

@test "a damaged history costs a run nothing" {
    timings
    sweep
    local file=(.xbench/history/*)
    seq 2000 >"${file[0]}"
    xbench -3 history r.yaml
    assert_contains "$stderr" damaged
    echo 1 >a.txt
    sweep
    assert_contains "$stderr" 'history was damaged'
    assert_column ms '1 200 300'
    asks length 1 history
    seq 2000 | cmp - "${file[0]}".damaged-*
}

@test "garbled values are never shown, nor built on" {
    timings
    sweep
    sql .xbench/history/* "UPDATE chunks SET data = data || 'x'"
    xbench -3 query r.yaml --run 1 'SELECT * FROM cells'
    assert_contains "$stderr" damaged
    sweep --label again
    xbench query r.yaml --run again 'SELECT sum(ms) FROM cells'
    assert_contains "$output" 600
}

@test "a newer history is refused and left as it is" {
    timings
    sweep
    sql .xbench/history/* 'PRAGMA user_version = 2'
    cp -R .xbench/history "$SCRATCH/copy"
    sweep gain=2
    assert_contains "$stderr" 'not in the history' 'newer xbench'
    xbench -3 history r.yaml
    diff -r .xbench/history "$SCRATCH/copy"
}

@test "runs that end at once are all kept" {
    timings
    cp r.yaml other.yaml
    local n pids=()
    for n in 1 2 3 4; do
        "$XBENCH" r.yaml -o "out$n" --label "r$n" >/dev/null 2>&1 3>&- &
        pids+=($!)
    done
    xbench other.yaml --label other
    for n in "${pids[@]}"; do wait "$n"; done
    asks 'map(.label) | sort' '["r1","r2","r3","r4"]' history
}

@test "a run stores little more than what changed" {
    local n
    mkdir in
    for n in $(seq 1500); do echo "ms=$n" >"in/$n"; done
    recipe <<'END'
        axes: {n: '${range(1, 1501)}'}
        targets: {go: {extract: {ms: {match: 'ms=(\d+)', file: $root/in/$n}}}}
END
    sweep --quiet
    local first second
    first=$(cat .xbench/history/* | wc -c)
    echo ms=0 >in/700
    sweep --quiet
    second=$(cat .xbench/history/* | wc -c)
    [ $((second - first)) -lt $((first / 4)) ] || fail "it grew from $first to $second bytes"
    asks '[(.changes | map(.before)), (.sources | map(.name)), .unchanged]' '[[700],["in/700"],1499]' diff
}

@test "labels and values cannot steer the terminal" {
    recipe <<<"targets: {go: {run: cat word.txt, extract: {word: {file: \$root/word.txt}}}}"
    echo plain >word.txt
    sweep --label $'a\e[2J'
    printf 'b\033[2J\n' >word.txt
    sweep
    xbench diff r.yaml
    assert_contains "$output" 'a\x1b[2J' 'b\x1b[2J'
    refute_contains "$output" $'\e'
}

@test "a value whose unit changed is converted, and never shown under a unit of another kind" {
    in_unit() {
        recipe <<END
targets:
  go: {shell: 'echo $2', repeat: 4, extract: {t: {match: '.+', unit: $1, better: lower}}}
END
        sweep
    }
    in_unit ms '1.0${rep}ms'
    in_unit us '1.0${rep}ms'
    asks '.changes' '[]' diff
    in_unit s '0.5${rep}ms'
    asks '.changes[] | [.before, .unit, .verdict]' '[0.001025,"s","better"]' diff
    xbench query r.yaml --format csv 'SELECT round(t, 6) AS t FROM history'
    assert_equal "$output" $'t\n0.001025\n0.001025\n0.000525'
    in_unit MB 7
    asks '.changes[] | [.before, .ratio, .verdict]' '["0.000525 s",null,"changed"]' diff
    xbench query r.yaml --format json 'SELECT t FROM history'
    assert_equal "$(jq 'map(.t) == [null, null, null, 7]' <<<"$output")" true
}
