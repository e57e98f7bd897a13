load helpers

# samples SIDE VALUE...: what each repetition of that side prints. At a "-" it fails, as expected.
samples() {
    printf '%s\n' "${@:2}" >"$1.txt"
}

# two_sides COUNT [VALUE-KEYS]: measures the sides a and b. The recipe's `reports` come from standard input.
two_sides() {
    tool t 'value=$(sed -n "$2p" "$1.txt"); echo "ms=$value"; [ "$value" != - ]'
    recipe <<EOF
        params: {count: $1}
        axes: {side: [a, b]}
        cell: \$side
        failures: {lost: {returncode: 1, expected: true}}
        targets:
          go: {run: ./t \$side \$rep, inputs: '*.txt', repeat: \$count, extract: {ms: {match: 'ms=(.*)', ${2-}}}}
        reports:
          results: {file: results.json}
EOF
    write more.yaml
    sed 's/^/  /' more.yaml >>r.yaml
}

# compares 'A...' 'B...' EXPECTED: n, baseline, median, ratio, low, high and verdict, to six decimals.
compares() {
    local a b
    read -ra a <<<"$1"
    read -ra b <<<"$2"
    samples a "${a[@]}"
    samples b "${b[@]}"
    two_sides "${#a[@]}" <<<'ab: {compare: {value: ms, across: side, baseline: a}, file: ab.json}'
    sweep -j2
    assert_equal "$(jq -r '.[] | del(.side) | map(numbers |= (. * 1e6 | round / 1e6) | tostring) | join(" ")' "$OUT/ab.json")" "$3"
}

# The expected figures are those of SciPy 1.18: numpy.median and stats.quantile_test(ratios).confidence_interval(0.95).
@test "compare agrees with SciPy on an odd count" {
    compares '10 12 11 13 12 10 14' '12 13 12 15 13 12 15' '7 12 13 1.090909 1.071429 1.2 worse'
    compares "$(seq 0 30 | awk '{ printf "%d ", 100 + $1 * 37 % 23 }')" \
        "$(seq 0 30 | awk '{ printf "%d ", 104 + $1 * 53 % 19 }')" '31 110 114 1.037037 0.974576 1.07 unclear'
}

@test "compare agrees with SciPy on an even count, and with ties" {
    compares '10 20 40 80 160 320 640 1280 50 25 8 16' '9 16 38 68 112 384 576 1152 45 15 6 12' \
        '12 45 41.5 0.875 0.75 0.9 better'
    compares '4 4 4 4 4 4 4 4 4 4' '4 4 4 5 5 5 5 5 5 5' '10 4 5 1.25 1 1.25 unclear'
}

@test "compare leaves out a pair that lacks a side" {
    compares '10 - 10 12 9 11 10 10 13' '8 7 - 9 8 7 9 6 10' '7 10 8 0.769231 0.6 0.9 better'
    compares '1 nan 1' '2 2 -' '1 1 2 2 null null unclear'
    compares '1 1' '- -' '0 null null null null null unclear'
}

@test "zeros and negative values get the right verdict" {
    compares '0 0 0 0 0 0' '0 0 0 0 0 0' '6 0 0 1 1 1 unclear'
    compares '0 0 0 0 0 0' '1 1 1 1 1 1' '6 0 1 null null null worse'
    compares '-1 -1 -1 -1 -1 -1' '-2 -2 -2 -2 -2 -2' '6 -1 -2 2 2 2 better'
}

@test "the verdict follows the value's direction, or the report's" {
    samples a 1 2 3 4 5 6
    samples b 2 3 4 5 6 7
    two_sides 6 'better: higher' <<'EOF'
        said: {compare: {value: ms, across: side, baseline: a}, file: said.json}
        own: {compare: {value: ms, across: side, baseline: a, better: lower}, file: own.json}
EOF
    sweep
    assert_column verdict better said.json
    assert_column verdict worse own.json
}

@test "a gate fails on a slowdown, and without an interval" {
    samples a 10 10 10 10 10 10
    samples b 12 11 12 11 12 11
    two_sides 6 <<'EOF'
        gate: {compare: {value: ms, across: side, baseline: a}, check: ratio < 1.2}
        strict: {compare: {value: ms, across: side, baseline: a}, where: count > 5, check: verdict != 'worse'}
EOF
    sweep -1 count=5
    assert_contains "$stderr" "report 'gate': check failed for side=b: a verdict needs 6 pairs of samples or more, and there are 5"
    sweep -1
    assert_contains "$stderr" "report 'strict': check failed for side=b: verdict != 'worse', with verdict=worse"
    refute_contains "$stderr" "report 'gate': check"
    sweep -1 side=a
    assert_contains "$stderr" 'nothing to compare'
}

@test "a gate that lists offenders fails without an interval, for the rows that it is about" {
    samples a 10 10 10 10 10 10
    samples b 10 10 10 10 10 10
    two_sides 6 'better: lower' <<'EOF'
        change: {compare: {value: ms, across: side}}
        worse: {from: change, where: verdict == 'worse', check: false}
        above: {from: change, where: low > 1, check: false}
        other: {from: change, where: side != 'b' and verdict == 'worse', check: false}
EOF
    sweep -1 count=5
    assert_contains "$stderr" {"report 'worse'","report 'above'"}": check failed for side=b: a verdict needs 6"
    refute_contains "$stderr" "report 'other'"
    sweep count=6
}

@test "a comparison warns if it pools named rows, or guesses which way is better" {
    tool t 'echo "small 1"; echo "large 100"'
    recipe <<'EOF'
        axes: {side: [a, b]}
        targets: {go: {run: ./t, repeat: 6, paired: side, rows: {match: '(?<name>\w+) (?<rate>\d+)'}}}
        reports: {gate: {from: go, compare: {value: rate, across: side}, check: verdict != 'worse'}}
EOF
    sweep
    assert_contains "$stderr" "add 'by: name'" "a lower 'rate' is taken to be better"
    sed -i 's/across: side/&, by: name, better: higher/' r.yaml
    sweep
    refute_contains "$stderr" "report 'gate'"
}

@test "seconds are compared for the repeated target alone, for each other axis, once it is asked for" {
    recipe <<'EOF'
        axes: {n: [1, 2], side: [a, b, c]}
        targets:
          build: {run: 'true'}
          go: {needs: build, run: 'true', repeat: 6, paired: side}
        reports: {ab: {compare: {value: seconds, across: side, baseline: b}, check: ratio > 0, file: ab.json}}
EOF
    sweep build
    assert_column compare_n '0 0 0 0' ab.json
    sweep
    assert_column n '1 1 2 2' ab.json
    assert_column side 'a c a c' ab.json
    assert_column compare_n '6 6 6 6' ab.json
}

@test "null is a side like any other where the axis has it" {
    recipe <<'EOF'
        axes: {option: [null, --fast]}
        targets: {go: {extract: {ms: {value: '${1 if option else 2}'}}}}
        reports:
          with: {compare: {value: ms, across: option, baseline: null}, file: with.json}
          without: {compare: {value: ms, across: option, baseline: --fast}, file: without.json}
EOF
    sweep
    assert_column ratio 0.5 with.json
    assert_column option null without.json
}

@test "rows are paired by a column of their own" {
    tool t 'for i in 1 2 3; do echo "old $i $((i * 10))"; echo "new $((4 - i)) $(((4 - i) * 5))"; done'
    recipe <<'EOF'
        targets: {go: {run: ./t, repeat: 2, rows: {match: '(?<variant>\w+) (?<pair>\d+) (?<ms>\d+)'}}}
        reports:
          ab: {from: go, compare: {value: ms, across: variant, baseline: old, pair: pair}, file: ab.csv}
          coarse: {from: go, compare: {value: ms, across: variant, baseline: old}, file: coarse.json}
EOF
    sweep
    assert_equal "$(paste -sd ' ' "$OUT/ab.csv")" 'variant,n,baseline,median,ratio,low,high,verdict new,6,20.0,10.0,0.5,0.5,0.5,better'
    assert_column n 2 coarse.json
}

@test "a cell has the median of its repetitions only if all passed" {
    samples a 5 1 9 2
    samples b 3 - 3 3
    two_sides 4 <<<'grid: {from: jobs, pivot: {columns: side, value: ms}, file: grid.csv}'
    sweep
    assert_column ms '3.5 null'
    assert_column status 'pass lost'
    assert_equal "$(paste -sd ' ' "$OUT/grid.csv")" 'a,b 3.5,lost'
    sweep count=3 --where "side == 'b'"
    assert_column ms '5 null'
    sweep count=5 --where "side == 'b'"
    assert_column ms 'null null'
}

@test "the table shows the spread, and says when the best is in doubt" {
    samples a 100 90 110 95 105
    samples b 102 92 112 97 107
    two_sides 5 'unit: s, better: lower' <<'EOF'
        flat: {columns: [side, ms], show: true, file: flat.csv}
        grid: {pivot: {columns: side, value: ms}, show: true}
        slowest: {best: {max: ms}, columns: side, show: true}
EOF
    sweep
    assert_contains "$output" 'ms (s)' 'a        100 ±5.0% *' 'b        102 ±4.9%' 'deviation of 5 samples' \
        'ms: the best, a, cannot be told from b' 'ms: the best, b, cannot be told from a'
    assert_equal "$(grep -c 'cannot be told' <<<"$output")" 3
    assert_equal "$(paste -sd ' ' "$OUT/flat.csv")" 'side,ms a,100 b,102'

    samples b 120 111 130 125 115
    sweep
    refute_contains "$output" 'cannot be told'
    sweep count=3
    assert_contains "$output" 'cannot be told from b with fewer than 4 repetitions'
}

@test "the compare-builds recipe times only builds that agree, and gates on the verdict" {
    builds=("$SOURCE/recipes/compare-builds.yaml" -o "$OUT" generations=20 pairs=6)
    xbench "${builds[@]}" allowed=1000
    assert_column status 'pass pass'
    assert_column n 6 verdict.json
    assert_contains "$(<"$OUT/candidate/verify/board.txt")" 'population: '

    # A compiler whose candidate is right, but slow beyond any noise.
    tool slowcc 'cc "$@" && [ "$2" = -O3 ] || exit 0; mv "$4" "$4.real"
        printf "#!/bin/sh\nsleep 0.5; exec \$0.real \$1\n" >"$4"; chmod +x "$4"'
    xbench -1 "${builds[@]}" cc=./slowcc
    assert_column verdict worse verdict.json
    assert_contains "$stderr" 'times as long as the baseline'

    echo '#define strtol(text, end, base) 3' >wrong.h
    xbench -1 "${builds[@]}" candidate_flags='-include stdlib.h -include wrong.h'
    assert_contains "$stderr" board.txt
    assert_equal "$(jq -c '.[1] | [.status, .time]' "$OUT/results.json")" '["mismatch",null]'
}
