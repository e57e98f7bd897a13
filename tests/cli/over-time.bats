# More than the last run: baselines that are not named, the table `history`, --all and --within.

load helpers

# speed MS [MORE]: a recipe whose cells take n times as long.
speed() {
    tool t "echo ms=\$((\$1 * $1))"
    recipe <<EOF
axes: {n: [1, 2]}
targets:
  go: {run: ./t \$n, extract: {ms: {match: 'ms=(\S+)', better: lower}}}
${2-}
EOF
}

# assert_answer SQL 'ROW ROW...' [ARGUMENT...]: the values of a row are joined by commas.
assert_answer() {
    xbench query r.yaml --format csv "$1" "${@:3}"
    assert_equal "$(tail -n +2 <<<"$output" | tr -d '\r' | paste -sd ' ')" "$2"
}

@test "the baseline is the first value unless it is named, and previous is the one before" {
    tool t 'echo ms=$1'
    recipe <<'EOF'
axes: {k: [a, b], v: [8, 4, 12]}
where: k == 'b' or v != 4
targets:
  go: {run: ./t $v, repeat: 2, extract: {ms: 'ms=(\S+)'}}
reports:
  first: {compare: {value: ms, across: v}, show: true}
  steps: {compare: {value: ms, across: v, baseline: previous}, show: true}
EOF
    sweep
    assert_contains "$output" 'compared with v=8' 'compared with the previous v' 'may hold drift'
    assert_answer 'SELECT k, v, ratio FROM first' 'a,12,1.5 b,4,0.5 b,12,1.5'
    assert_answer 'SELECT k, v, ratio FROM steps' 'a,12,1.5 b,4,0.5 b,12,3.0'
    sed -i 's/repeat: 2/&, paired: v/' r.yaml
    sweep
    refute_contains "$output" drift
}

@test "a value that is called previous is the baseline" {
    tool t 'echo ms=${#1}'
    recipe <<'EOF'
axes: {v: [next, previous, on]}
targets:
  go: {run: ./t $v, extract: {ms: 'ms=(\S+)'}}
reports:
  steps: {compare: {value: ms, across: v, baseline: previous}}
EOF
    sweep
    assert_answer 'SELECT ratio FROM steps' '0.5 0.25'
}

@test "the history is a table, which a report sees with the run that makes it" {
    report='reports: {trend: {from: history, where: n == 1, columns: [run, label, ms], file: trend.json, show: true}}'
    speed 10 "$report"
    assert_answer 'SELECT count(*) FROM history' 0
    sweep --label one
    speed 11 "$report"
    sweep
    assert_column ms '10 11' trend.json
    sweep --label again
    assert_column label 'one null again' trend.json
    assert_answer 'SELECT run, ms FROM history WHERE n = 2' '1,20 2,22 3,22'
}

@test "the history keeps columns that the recipe has lost, and gives way to the recipe's names" {
    speed 10
    sweep
    sed -i 's/{ms:/{label:/' r.yaml
    sweep --label two
    assert_answer 'SELECT history_label, label, ms FROM history WHERE n = 1' ',,10 two,10,'
    sed -i 's/ go:/ History:/' r.yaml
    assert_answer 'SELECT count(*) FROM history' 2
}

@test "--within passes over small changes, but over no change of status" {
    speed 100
    sweep
    speed 101
    echo '[ $1 = 1 ]' >>t
    sweep -1
    xbench diff r.yaml --within 2%
    assert_contains "$output" '1 cell within 2%' failed
    refute_contains "$output" 1.01
    xbench r.yaml diff --within=0.5%
    assert_contains "$output" 1.01
    xbench -2 diff r.yaml --within 2
}

@test "--all has every cell that ran, and no other; stale results stay pending" {
    tool t 'echo ms=${2//[!0-9]/}'
    recipe <<'EOF'
axes:
  k: {cases: {a: {f: 1}, b: {f: 2}}}
  v: [1, 2]
targets:
  go: {run: ./t $v $f$v, paired: v, extract: {ms: 'ms=(\S+)'}}
EOF
    sweep k=b
    sweep k=a v=3.10,org/x
    assert_answer 'SELECT k, v, ms FROM cells' 'a,3.10,1310 a,org/x,1 b,1,21 b,2,22' --all
    assert_answer 'SELECT count(*) FROM jobs' 4 v=9 --all
    xbench report --all r.yaml
    assert_column ms '1310 1 21 22'
    sweep k=a v=3.10,org/x
    assert_ran
    assert_column ms '1310 1'
    echo '#' >>t
    sweep k=b
    assert_answer 'SELECT k, status FROM cells' 'b,pass b,pass a,pending a,pending' --all
}

@test "a recipe's own --all wins" {
    speed 10 'params: {all: false}'
    sweep n=5
    sweep
    assert_answer 'SELECT n, :all FROM cells' '1,1 2,1' --all
    assert_answer 'SELECT n, :all FROM cells' '1,0 2,0' --all=false
}
