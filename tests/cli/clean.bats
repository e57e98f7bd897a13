# xbench clean.

load helpers

setup() {
    project_setup
    tool t 'echo "v=$(cat in)"; [ ! -e "$SCRATCH/fail-$1" ]'
    echo 1 >in
    recipe <<'EOF'
        axes: {n: 1..2}
        cell: c$n
        targets:
          first: {run: ./t $n, inputs: [in]}
          second: {run: ./t s$n, needs: [first], extract: {v: 'v=(.*)'}}
EOF
}

assert_all_ran() {
    assert_ran first:1 first:2 second:s1 second:s2
}

@test "a bare clean removes every recipe's output, and leaves git status as it was" {
    echo 'targets: {go: {run: ./t x}}' >xbench.yaml
    git init -q
    local before
    before=$(git status --porcelain)
    sweep
    sweep -o deep/down
    sweep -o "$SCRATCH/outside"
    xbench
    xbench clean
    assert_contains "$stderr" 'removed 13 jobs and freed'
    assert_equal "$(git status --porcelain)" "$before"
    assert_lines "$(ls)" in r.yaml t xbench.yaml
    [ ! -e "$SCRATCH/outside" ]
    xbench clean
    assert_contains "$stderr" 'nothing to remove'
    sweep
    assert_all_ran
}

@test "a bare clean needs neither the recipe nor the root's list" {
    sweep
    rm -r r.yaml .xbench
    xbench clean
    [ ! -e artifacts ]
}

@test "-n lists and removes nothing" {
    sweep
    local before
    before=$(find . -type f -exec cksum {} + | sort)
    xbench clean -n --history
    assert_contains "$output" artifacts/r/c1/first artifacts/r/results.json .xbench
    assert_contains "$stderr" 'would remove 4 jobs'
    xbench clean -n r.yaml second
    assert_lines "$output" artifacts/r/c1/second artifacts/r/c2/second
    assert_equal "$(find . -type f -exec cksum {} + | sort)" "$before"
}

@test "-n lists earlier results once" {
    sweep
    echo 2 >in
    sweep
    xbench clean -n
    assert_equal "$(grep -c '/kept$' <<<"$output")" 1
}

@test "only --history removes the root's .xbench" {
    sweep
    xbench clean
    [ -d .xbench ]
    xbench -2 clean r.yaml --history
    sweep
    xbench clean --history
    assert_lines "$(ls -A)" in r.yaml t
}

@test "a recipe narrows it to that recipe's last output folder" {
    echo 'targets: {go: {run: ./t x}}' >other.yaml
    xbench other.yaml
    sweep -o out
    xbench clean r.yaml
    [ ! -e out ]
    xbench other.yaml
    assert_ran
}

@test "a target narrows it, and the reports and cells say what is gone" {
    sweep
    xbench clean r.yaml second
    assert_column status 'pending pending'
    assert_equal "$(jq -c '[.status, .v]' "$OUT/c1/result.json")" '["pending",null]'
    sweep
    assert_ran second:s1 second:s2
}

@test "--where and settings narrow it to their cells" {
    sweep n=1..3
    xbench clean r.yaml --where 'n == 2'
    assert_column v '1 null 1'
    [ ! -e "$OUT/c2/first" ]
    sweep n=1..3
    assert_ran first:2 second:s2
    xbench clean r.yaml n=3
    assert_column v '1 1 null'
    sweep n=1..3
    assert_ran first:3 second:s3
}

@test "a value of an axis spares the job that other values share, unless its target is named" {
    recipe <<<"{axes: {n: 1..2}, targets: {build: {axes: [], run: ./t b}, go: {run: ./t \$n, needs: build}}}"
    sweep
    xbench clean r.yaml n=2
    sweep
    assert_ran go:2
    xbench clean r.yaml build n=2
    [ ! -e "$OUT/build" ]
}

@test "--failed removes only failed jobs" {
    touch "$SCRATCH/fail-s2"
    sweep -1
    xbench clean r.yaml --failed
    assert_column status 'pass pending'
    rm "$SCRATCH/fail-s2"
    sweep
    assert_ran second:s2
}

@test "--failed spares the pass that a failure replaced" {
    tool t 'echo v=1; grep -q 1 in'
    sweep
    echo typo >in
    sweep -1
    xbench clean r.yaml --failed
    [ ! -e "$OUT/c1/first" ]
    echo 1 >in
    sweep
    assert_ran
}

@test "--failed spares the earlier pass of a cell's only job too" {
    tool t 'grep -q 1 in'
    recipe <<<'{axes: {n: [1]}, targets: {go: {run: ./t $n}}}'
    sweep
    echo typo >in
    sweep -1
    xbench clean r.yaml --failed
    assert_equal "$(jq -r .status "$OUT/n-1/result.json")" pending
    echo 1 >in
    sweep
    assert_ran
    xbench clean
    [ ! -e "$OUT" ]
}

@test "--old removes earlier results and other cells, and keeps what the last run had" {
    sweep
    echo 2 >in
    sweep n=2,3
    xbench clean r.yaml --old
    [ ! -e "$OUT/c1" ]
    sweep n=2,3
    assert_ran
    echo 1 >in
    sweep n=2 first
    assert_ran first:2
}

@test "--old goes by the last run in its output folder, and never guesses" {
    sweep n=5 -o out
    sweep
    xbench clean r.yaml --old -o out
    xbench -2 clean r.yaml --old -o out n=1
    rm -r .xbench
    xbench -2 clean r.yaml --old -o out
    sweep n=5 -o out
    assert_ran
}

@test "a copy of the project cleans only itself" {
    sweep -o "$PWD/out"
    sweep -o "$SCRATCH/outside"
    cp -a . ../copy
    xbench -C ../copy clean
    [ ! -e ../copy/out ]
    sweep -o out
    assert_ran
    sweep -o "$SCRATCH/outside"
    assert_ran
}

@test "while a run is active, nothing is removed from any folder" {
    sweep
    tool hold 'until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'
    echo 'targets: {go: {run: ./hold x, timeout: 30s}}' >slow.yaml
    "$XBENCH" slow.yaml 3>&- &
    wait_until grep -q go:x "$TRACE"
    xbench -2 clean
    assert_contains "$stderr" 'in use'
    touch "$SCRATCH/go"
    wait $!
    sweep
    assert_ran
}

@test "an output folder inside another is not cleaned with it" {
    tool t
    recipe <<<'targets: {go: {run: ./t x}}'
    cp r.yaml inner.yaml
    sweep
    xbench inner.yaml -o "$OUT/inner"
    xbench clean r.yaml --old
    xbench clean r.yaml
    xbench inner.yaml -o "$OUT/inner"
    assert_ran
}
