#!/usr/bin/env bats
# `search`: tuning, sampling and bisection, and the promises that it keeps.

load helpers

COST="extract: {cost: 'cost=(\\S+)'}"

# valley SEARCH-KEYS [TOP-LEVEL-KEYS]: the cost is least where x is the number in the file `bottom`, and y is 3.
valley() {
    [ -e bottom ] || echo 17 >bottom
    tool t 'echo "cost=$((($2 - $(<$4)) ** 2 + ($3 - 3) ** 2))"'
    recipe <<<"{params: {budget: 16}, axes: {x: 1..25, y: 1..12}, search: {$1}, ${2:+$2,}
        targets: {go: {run: './t \$x,\$y \$x \$y bottom', $COST}}}"
}

ran() {
    wc -l <"$TRACE"
}

@test "a search finds the least cost, shows it, and has only the cells that it chose" {
    valley 'min: cost, budget: 48'
    sweep -j2
    assert_equal "$(ran) $(sort -u "$TRACE" | wc -l)" '48 48'
    assert_equal "$(ask 'SELECT x, y, cost, tried FROM found')" 17,3,0,48
    assert_equal "$(ask 'SELECT x, y FROM cells')" "$(ask 'SELECT x, y FROM jobs ORDER BY x, y')"
    assert_contains "$output" $'\nfound\n'
    cp "$OUT/results.csv" first.csv
    traced_sweep rename,renameat,renameat2,unlink,mkdir
    refute_contains "$(<"$SCRATCH/calls")" "$OUT"
    cmp first.csv "$OUT/results.csv"
}

@test "the budget can rise and fall, and axes can narrow" {
    valley 'min: cost, budget: $budget'
    sweep
    first=$(head -8 "$TRACE" | sed 's/go://' | sort | paste -sd ' ')
    sweep budget=22
    assert_equal "$(ran)" 6
    sweep budget=8
    assert_ran
    assert_equal "$(ask 'SELECT x, y FROM cells' | tr ' ' '\n' | sort | paste -sd ' ')" "$first"
    sweep budget=22
    kept=$(ask 'SELECT count(*) FROM cells WHERE y <= 6')
    sweep budget=22 y=1..6
    assert_equal "$(ran)" $((22 - kept))
    sweep budget=22
    assert_ran
    xbench clean r.yaml --old
    sweep budget=22
    assert_ran
}

@test "after an edit, status tells of the next round, query of the last search, and accept keeps that" {
    valley 'min: cost, budget: 16'
    xbench -1 status r.yaml
    assert_contains "$output" '4 jobs: 4 new' 'more cells will follow'
    assert_equal "$(ask 'SELECT x, status, tried FROM found')" ,pending,0
    sweep
    xbench status r.yaml
    echo '17 ' >bottom
    sweep -n
    assert_contains "$stderr" '4 to run' 'more cells will follow'
    assert_equal "$(ask "SELECT count(*) FROM cells WHERE status = 'pending'")" 16
    assert_equal "$(ask 'SELECT x, status, tried FROM found')" ,pending,16
    xbench accept r.yaml
    sweep
    assert_ran
}

@test "an undone edit brings back a search that -B had given other numbers, and a deleted cell runs again" {
    valley 'min: cost, budget: 20'
    tool t 'echo "cost=$((RANDOM + $(<$4)))"'
    sweep
    sweep -B
    assert_equal "$(ran)" 20
    before=$(ask 'SELECT * FROM cells')
    echo 2 >bottom
    sweep
    assert_equal "$(ran)" 20
    echo 17 >bottom
    assert_equal "$(ask 'SELECT * FROM cells')" "$before"
    sweep
    assert_ran
    rm -r "${OUT:?}/$(ask 'SELECT cell FROM found')"
    sweep
    assert_equal "$(ran)" 1
}

@test "after an edit to a part of the space, accept takes the last search, though an earlier one has more left" {
    tool t 'echo "cost=$(($2 + $(<"$3")))"'
    for reader in '$k' '${build.dir}/made'; do
        recipe <<<"{axes: {k: [a, b], x: 1..40}, search: {min: cost, budget: 24},
            targets: {build: {axes: [k], run: 'cp \$k \$dir/made'}, go: {run: './t \$k \$x $reader', $COST}}}"
        echo 100 >b
        for cost in 0 200 0; do
            echo $cost >a
            sweep
        done
        before=$(ask 'SELECT k, x, cost FROM cells')
        echo 1 >a
        xbench accept r.yaml
        assert_equal "$(ask 'SELECT k, x, cost FROM cells')" "$before"
        xbench clean
    done
}

@test "without its list, or with a damaged one, a search finds its results again" {
    valley 'min: cost, budget: 20'
    sweep
    truncate -s 30 "$OUT"/.xbench/chosen/*
    sweep
    assert_ran
    assert_equal "$(ask 'SELECT tried FROM found')" 20
}

@test "a cell without a result stops its group for this run" {
    valley 'min: cost, budget: 12' 'failures: {flaky: {returncode: 9, transient: true}}'
    tool t 'mkdir "$SCRATCH/once" 2>/dev/null && exit 9; echo cost=$2'
    sweep -1
    assert_equal "$(ran) $(ask 'SELECT status FROM found')" '4 pending'
    sweep
    assert_equal "$(ran) $(ask 'SELECT status FROM found')" '9 pass'
}

@test "--where picks groups, or cells that are chosen; a build that an idle group shares is made when it is needed" {
    tool t 'echo "cost=$2" | tee "$XBENCH_DIR/out"'
    recipe <<<"{params: {v: 1}, axes: {g: [1, 2], x: 1..12}, search: {over: x, min: cost, budget: 8},
        targets: {build: {axes: [x], run: './t \$x \$v'}, go: {run: './t \$g \$x', needs: build, $COST},
                  sum: {axes: [g], extract: {total: {value: '\${sum(go.cost)}'}}}}}"
    sweep --where 'g == 1'
    assert_equal "$(ask 'SELECT g, status, tried FROM found')" '1,pass,8 2,pending,0'
    assert_equal "$(ask 'SELECT status FROM sum')" 'pass pending'
    sweep build
    assert_ran
    assert_contains "$stderr" 'chose no new cells'
    x=$(ask 'SELECT x FROM found WHERE g = 1')
    sweep -B --where "x == $x"
    assert_ran "build:$x" go:1
    sweep v=2 --where 'g == 2'
    assert_equal "$(ask 'SELECT g, status FROM found')" '1,pending 2,pass'
}

@test "--all has the groups of earlier runs" {
    valley 'over: x, min: cost, budget: 3'
    sweep y=5
    sweep y=3
    assert_equal "$(ask 'SELECT y, status, tried FROM found' --all)" '3,pass,3 5,pass,3'
    assert_equal "$(ask 'SELECT y, count(*) FROM cells GROUP BY y' --all)" '3,3 5,3'
}

@test "each group has its own rounds" {
    tool t '[ "$1" = fast ] || until [ "$(grep -c fast "$TRACE")" = 6 ]; do sleep 0.02; done; echo cost=1'
    recipe <<<"{axes: {g: [slow, fast], x: 1..50}, search: {over: x, min: cost, budget: 6, batch: 1},
        targets: {go: {run: ./t \$g \$x, timeout: 20, $COST}}}"
    sweep -j2
    assert_equal "$(ran)" 12
}

@test "cases, dependent axes, a let as the goal, and a cell that fails in another target" {
    tool t 'echo "cost=$1"; [ "$XBENCH_TARGET:$1" != verify:8 ]'
    recipe <<EOF
        axes:
          kind: {cases: {small: {top: 3}, large: {top: 4}}}
          n: 1..\$top
          m: \${[n, 2 * n]}
        let: {gain: '\${cost * top}'}
        search: {max: gain, budget: 99, start: {kind: large, n: 2, m: 4}}
        failures: {wrong: {returncode: 1, expected: true}}
        targets:
          go: {run: ./t \$m \$n \$kind, $COST}
          verify: {run: ./t \$m \$n \$kind}
EOF
    sweep
    assert_equal "$(head -1 "$TRACE") $(ran)" 'go:4 28'
    assert_equal "$(ask 'SELECT kind, n, m, tried FROM found')" large,3,6,14
    assert_equal "$(ask "SELECT m FROM cells WHERE kind = 'small'")" '1 2 2 4 3 6'
    sweep
    assert_ran
}

@test "a sparse space is searched, and one that is too sparse gets a message" {
    tool t 'echo cost=1'
    axes='axes: {a: 1..300, b: 1..300, c: 1..300, d: 1..300}'
    recipe <<<"{$axes, where: [a == b, c == d], search: {min: cost, budget: 12}, targets: {go: {run: ./t, $COST}}}"
    sweep
    assert_equal "$(ask 'SELECT count(*) FROM cells WHERE a = b AND c = d')" 12
    recipe <<<"{$axes, where: d < 0, search: {budget: 12}, targets: {go: {run: ./t}}}"
    assert_refused "'where' leaves so few cells"
}

@test "two axes of a million values are searched in under 64 MiB" {
    ldd "$XBENCH" | grep -q libasan && skip 'the sanitizer has memory of its own'
    recipe <<<"{axes: {a: 1..1000000, b: 1..1000000}, search: {budget: 2}, targets: {go: {run: 'true \$a \$b'}}}"
    python3 -c 'import os, sys
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
assert not status and usage.ru_maxrss < 64 * 1024, usage' "$XBENCH" r.yaml
}

@test "a search that goes on runs each stamp once" {
    valley 'min: cost, budget: $budget' "defaults: {stamps: {tool: [sh, -c, 'echo >>$SCRATCH/stamped']}}"
    sweep budget=2
    sweep budget=3
    ask 'SELECT tried FROM found'
    assert_equal "$(wc -l <"$SCRATCH/stamped")" 3
}

@test "a pair over a group's axis is run whole" {
    tool t 'echo "cost=$((($2 - $1) ** 2))"'
    recipe <<<"{axes: {side: [5, 30], x: 1..40}, search: {over: x, min: cost, budget: 14, batch: 2},
        targets: {go: {run: ./t \$side \$x, paired: side, $COST}}}"
    sweep
    assert_equal "$(grep -c go:5 "$TRACE")" "$(grep -c go:30 "$TRACE")"
    assert_equal "$(ask 'SELECT tried FROM found')" '14 14'
    sweep
    assert_ran
}

# edge GOAL BODY [TARGET-KEYS]
edge() {
    tool t "$2"
    recipe <<<"{axes: {n: 1..64}, where: n != 32, search: {$1}, failures: {full: {returncode: 3, expected: true}},
        targets: {go: {run: ./t \$n \$rep, $COST, ${3-}}}}"
}

@test "a bisection says why it has no answer, and follows new numbers after -B" {
    edge 'first: cost > 40' '(($1 < 39 || $1 > 42)) && echo cost=$1'
    sweep -1
    assert_contains "$(ask 'SELECT n, reason FROM found')" ',the answer lies between 39 and 43: the cells there tell nothing'
    assert_contains "$output" "only an 'expected' failure"
    edge 'last: cost < 9, budget: 2' 'echo cost=$1'
    sweep
    assert_contains "$(ask 'SELECT reason FROM found')" 'the budget is used up'
    edge 'last: cost < 0' 'echo cost=$1'
    sweep
    assert_equal "$(ran)" 4
    assert_contains "$(ask 'SELECT reason FROM found')" "'cost < 0' does not hold at the first value" "use 'first'"
    edge 'last: cost < 20' 'echo cost=$(($1 - $(cat "$SCRATCH/shift" 2>/dev/null || echo 0)))'
    sweep
    assert_equal "$(ran) $(ask 'SELECT n FROM found')" '6 19'
    echo 30 >"$SCRATCH/shift"
    sweep -B
    assert_equal "$(ask 'SELECT n FROM found')" 49
}

@test "a parameter or a let that the goal uses makes it another goal, with a budget of its own" {
    tool t 'echo cost=$1'
    for factor in 1 2; do
        recipe <<<"{params: {limit: 20}, axes: {n: 1..63}, let: {load: '\${cost * $factor}'},
            search: {last: load <= limit, budget: 6}, targets: {go: {run: ./t \$n, $COST}}}"
        for limit in 20 50; do
            sweep limit=$limit
            assert_equal "$(ask 'SELECT n, tried FROM found' limit=$limit)" $((limit / factor)),6
        done
    done
}

@test "a goal that is never a number gets a warning, and a search gives it after the first round" {
    recipe <<<"{axes: {n: 1..9}, search: {min: cost, budget: 3, batch: 1}, targets: {
        go: {run: 'echo cost=\${n}ms', $COST, repeat: {within: 5%, of: cost, min: 1}},
        again: {best: {min: cost}, run: 'true \$n'}}}"
    sweep
    assert_contains "$stderr" "'best' of 'again' has nothing to go by, as no cell has a number for 'cost': it is text" \
        "'repeat' of 'go' has nothing"
    assert_equal "$(grep -c 'the search has nothing to go by' <<<"$stderr")" 1
}

@test "a measured infinity is a level of a step, and no failure" {
    for levels in 'inf 5 5' '5 inf inf' '-inf inf inf' '1e308 -1e308 -1e308' '-inf 1 5'; do
        edge 'step: cost' "set -- \$1 $levels; shift \$((\$1 < 32 ? 1 : 2 + (\$1 > 50))); echo cost=\$1"
        sweep
        assert_equal "$levels: $(ask 'SELECT n FROM found')" "$levels: 33"
    done
}

@test "a step needs ends that can be told apart" {
    edge 'step: cost' 'echo cost=$((($1 < 32 ? 10 : 20) + $2))' 'repeat: 3'
    sweep
    assert_equal "$(ask 'SELECT n, tried FROM found')" 33,7
    edge 'step: cost' 'echo cost=$((($1 < 32 ? 10 : 11) + $2))' 'repeat: 3'
    sweep
    assert_contains "$(ask 'SELECT tried, reason FROM found')" '2,the repetitions' 'cannot be told apart'
}

@test "mistakes in a search are refused before any job starts" {
    while IFS='|' read -r keys more message; do
        valley "$keys" "$more"
        assert_refused "$message"
    done <<'EOF'
min: cots, budget: 4||did you mean 'cost'
min: [cost, x], budget: 4||one expression, not a list
min: {cost: 1}, budget: 4||expected an expression
min: cost, budget: 4, over: {x: 1}||is not an axis
min: cost, budget: 4, start: {x: [1], y: 1}||does not have the value [1], which is a list
min: $cost, budget: 4||without '$'
min: x, budget: 4||does not depend on any job's result
min: status, budget: 4||'status' never is
over: x, step: go.reason||'go.reason' never is
max: cost < 3, budget: 4||'cost < 3' never is
min: go.time, budget: 4||the target 'go' has no 'time'
min: cost, max: cost, budget: 4||either 'min' or 'max'
min: cost, budget: 0||budget
min: cost, budget: 4, bugdet: 4||unknown key 'bugdet'
min: cost, budget: 4, start: {x: 99, y: 1}||the axis 'x' does not have the value 99
min: cost, budget: 4, start: {x: 1}||see 'y'
min: cost, budget: 4, start: {x: 1, y: 1}|where: x > y|rules out this cell
min: cost, budget: 4|where: x > 99|there is no cell
min: cost, budget: 4|defaults: {always: true}|has 'always'
min: cost, budget: 4|defaults: {paired: x}|which is searched
min: cost, budget: 4|defaults: {axes: [x, y], repeat: 2000000}|more than 5 million jobs
over: x, last: status == "ok"||'status' is never 'ok'
over: x, step: cost, batch: 2||'batch' cannot go with 'step'
EOF
    recipe <<<"{axes: {x: 1..3}, search: {min: all, budget: 2},
        targets: {go: {run: ./t, $COST}, sum: {axes: [], extract: {all: {value: '\${sum(go.cost)}'}}}}}"
    assert_refused "'sum', which itself waits for the search"
}

@test "the tune-gemm recipe checks each result, confirms three cells and writes the winner" {
    gemm=("$SOURCE/recipes/tune-gemm.yaml" -o "$OUT" size=50 budget=6 flags=-O1 mr=3 'nr=4,12' unroll=2)
    xbench "${gemm[@]}"
    xbench query "${gemm[@]}" --format csv 'SELECT count(DISTINCT cell), count(DISTINCT checksum) FROM confirm'
    assert_contains "$output" 3,1
    assert_column mr 3 winner.json
    xbench -1 "${gemm[@]}" flags='-O1 -Dfloat=char -w -fno-builtin' --fail-fast
    assert_contains "$stderr" checksum
}
