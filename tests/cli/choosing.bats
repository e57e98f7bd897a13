#!/usr/bin/env bats
# `prune`, `best` on a target, and `repeat` with `within`.

load helpers

COST="extract: {cost: {match: 'cost=(\\S+)', better: lower}}"
FULL='{returncode: 3, expected: true, prune:'

@test "a list of axes prunes what lies beyond a failure on all of them" {
    tool t '(($1 < 6)) || exit 3'
    recipe <<<"{axes: {a: 1..3, b: 1..4}, failures: {full: $FULL [a, b]}}, targets: {go: {run: './t \$a*\$b'}}}"
    sweep -j8
    assert_column status 'pass pass pass pass pass pass full skipped pass full skipped skipped'
    assert_contains "$(report_column reason)" 'pruned, since a-2_b-3/go did not pass (full)'
    xbench status r.yaml
}

@test "any repetition prunes; a current result stays; what follows a pruned job is skipped; --where starts it" {
    tool t '[ "$1" != 2.2 ] || exit 3'
    recipe <<<"{axes: {n: 1..4}, failures: {full: $FULL n}},
        targets: {go: {run: ./t \$n.\$rep, repeat: 2}, after: {run: ./t \$n, needs: go, partial: true}}}"
    sweep --where 'n == 4'
    sweep -j4
    assert_ran go:1.1 go:1.2 go:2.1 go:2.2 after:1 after:2
    assert_column status 'pass full skipped pass'
}

@test "a timeout prunes one side of a pair, and fails the run if it is not expected" {
    tool t '[ "$1" != b2 ] || sleep 10'
    recipe <<<"{axes: {n: 1..3, side: [a, b]}, failures: {timeout: {prune: n}},
        targets: {go: {run: ./t \$side\$n, paired: side, timeout: '\${0.2 if n == 2 and side == \"b\" else 20}'}}}"
    sweep -1 -j2
    assert_column status 'pass pass pass timeout pass skipped'
    sweep -1
    assert_ran
}

contest() {
    tool t 'echo "cost=$(sed -n "$1p" costs)" | tee "$XBENCH_DIR/out"'
    printf '%s\n' "$@" >costs
    recipe <<EOF
        axes: {n: 1..4}
        failures: {none: {match: 'cost=-$', expected: true}}
        targets:
          quick: {run: ./t \$n, inputs: costs, reject: 'cost=-$', $COST}
          confirm: {best: {min: cost, top: 2}, run: ./t \$n, observe: false, $COST}
          final: {best: {max: confirm.cost}, run: ./t \$n, observe: false, publish: {file: out, as: winner}}
          list: {axes: [], extract: {count: {value: '\${len(confirm.cost)}'}}}
EOF
}

@test "best can be chained and gathered, passes over failures, and drops a former winner" {
    contest 5 - 3 4
    sweep -j2
    assert_ran quick:{1..4} confirm:3 confirm:4 final:4
    assert_column confirm_cost 'null null 3 4'
    assert_column count '2 2 2 2'
    assert_equal "$(<"$OUT/winner")" cost=4
    contest 1 0 3 4
    xbench query r.yaml --format csv "SELECT count(*) FROM jobs WHERE target IN ('confirm', 'final')"
    assert_equal "${lines[1]%$'\r'}" 0
    sweep final
    assert_ran quick:{1..4} confirm:1 confirm:2 final:1
    assert_column confirm_cost '1 0 null null'
    assert_equal "$(<"$OUT/winner")" cost=1
    contest 5 - 3 4
    sweep
    assert_ran
}

@test "a group has no winner while one of its cells is not current" {
    contest 5 6 3 4
    sweep --where 'n < 4'
    assert_ran quick:{1..3}
}

# repeats KEYS BODY [TARGET-KEYS]
repeats() {
    tool t "$2"
    recipe <<<"{axes: {n: [1, 2]}, targets: {go: {run: ./t \$n \$rep, repeat: {$1}, $COST, ${3-}}}}"
}

counts() {
    "$XBENCH" query r.yaml --format json "$@" 'SELECT count(*) AS c FROM jobs GROUP BY n' | jq -r 'map(.c) | join(" ")'
}

WOBBLE='echo "cost=$((100 + ($1 - 1) * ($2 > 4 ? 0 : $2 % 2 * 20 - 10)))"'

@test "repeating ends when the interval is narrow; a wider one drops none, and -B runs them all" {
    repeats 'within: 1%' "$WOBBLE"
    sweep -j3
    assert_equal "$(counts)" '6 14'
    assert_contains "$stderr" '[20/20]' '20 ran'
    repeats 'within: 50%' "$WOBBLE"
    sweep
    assert_ran
    sweep -B
    assert_equal "$(wc -l <"$TRACE") $(counts)" '20 6 14'
    echo '# an edit' >>t
    assert_equal "$(counts --stale)" '6 14'
    sweep
    assert_equal "$(counts)" '6 6'
}

@test "a cell's seconds leave out what only winners run, and do not grow with the repetitions that it needed" {
    recipe <<'END'
axes: {n: [1, 2]}
targets:
  quick: {run: 'echo 1', repeat: {within: 1%, of: v}, extract: {v: '\d'}}
  confirm: {best: {min: v}, run: 'true'}
END
    sweep
    xbench query r.yaml --format csv 'SELECT abs(cells.seconds - median(quick.seconds)) < 2e-6
        FROM cells JOIN quick USING (n) GROUP BY n'
    assert_equal "${lines[*]:1}" '1 1'
}

@test "a goal that adds a build's seconds to its measurement's gets a warning" {
    recipe <<<'{axes: {n: 1..4}, search: {min: seconds, budget: 2}, targets: {cc: {run: echo}, go: {run: echo}}}'
    xbench check r.yaml
    assert_contains "$stderr" 'the time of cc and go together' go.seconds
    sed -i 's/seconds/go.&/' r.yaml
    xbench check r.yaml
    assert_equal "$stderr" ''
}

@test "pairs are judged by their ratios, and 'of' names the value" {
    repeats 'within: 1%' 'echo "cost=$(($1 * $2))"' 'paired: n'
    sweep
    assert_equal "$(counts)" '6 6'
    repeats 'within: 1%, max: 9, of: cost + rep_cost' 'echo cost=1'
    assert_refused "unknown column 'rep_cost'"
    repeats 'within: 0.0001%, max: 9, of: seconds' 'echo cost=1'
    sweep
    assert_equal "$(counts)" '9 9'
    assert_contains "$stderr" "'seconds' is not within 0.0001% after 9 repetitions"
}

@test "a failure, or a value that is no number, ends the repeating" {
    repeats 'within: 1%' 'case $1.$2 in 1.7) exit 1 ;; 2.3) echo cost=n/a ;; *) echo "cost=$2" ;; esac'
    sweep -1
    assert_equal "$(counts)" '8 6'
}

@test "mistakes in these keys are refused" {
    tool t
    while IFS='|' read -r keys message; do
        recipe <<<"{axes: {a: [1, 2], b: [1, 2]}, targets: {quick: {run: ./t, $COST}, go: {run: ./t, $keys}}}"
        assert_refused "$message"
    done <<'EOF'
repeat: {max: 9}|a mapping with 'within'
repeat: {within: 5}|must be a percentage
repeat: {within: 5x%}|must be a percentage
repeat: {within: 1%, min: 9, max: 8}|'max'
repeat: {within: 1%, of: cost}|a value of its own target
best: {top: 2}|needs 'min' or 'max'
best: {min: cost, by: c}|'c'
best: {min: cost, by: [a, b]}|nothing to choose from
best: {min: cost, by: a}, axes: [b]|does not have the axis 'a'
best: {min: cost}, paired: a|which 'best' chooses among
best: {min: go.seconds}|chosen by its own results
failures: {full: {match: x, prune: c}}|'c'
failures: {full: {match: x, prune: a}}, axes: [b]|does not have the axis 'a'
failures: {full: {match: x, prune: a}}, paired: a|which a failure prunes
best: {min: quick.status}|must be a number
EOF
    recipe <<<'{axes: {a: [1, 2], b: [1, 2]}, failures: {full: {match: x, prune: b}}, targets: {go: {run: ./t, axes: [a]}}}'
    assert_refused "no target has the axis 'b'"
}

@test "accept keeps the results of the winners, and the repetitions that were added" {
    tool t 'echo "v=$1"; echo "noisy=$(($2 % 2 + 1))"'
    recipe <<'END'
        axes: {n: [1, 2]}
        targets:
          go: {run: ./t $n $rep, extract: {v: 'v=(\d+)', noisy: 'noisy=(\d+)'}, repeat: {max: 8, within: 1%, of: noisy}}
          confirm: {best: {min: go.v}, run: ./t $n 0}
END
    sweep
    echo '# a comment' >>t
    xbench accept r.yaml
    assert_contains "$stderr" 'accepted 17 stale'
    sweep && assert_ran
}
