#!/usr/bin/env bats
# `accept`, restoring and reading again, in combination.

load helpers

@test "accept first reads again what the stale jobs need" {
    tool build 'echo x >"$XBENCH_DIR/prog"'
    tool t
    recipe <<'EOF'
        axes: {n: 1..2}
        targets:
          build: {axes: [], run: ./build}
          size: {axes: [], needs: build, extract: {v: {value: 1}}}
          t: {run: './t $n ${build.dir}/prog ${size.v}'}
EOF
    sweep
    echo '# comment' | tee -a t >>build
    echo 'failures: {oom: out of memory}' >>r.yaml
    xbench accept r.yaml
    assert_contains "$stderr" "accepted 3 stale"
    sweep
    assert_ran
}

@test "accept exits with 1 for results that wait behind a job without one" {
    tool t
    recipe <<<"targets: {a: {run: ./t a}, b: {run: ./t b, needs: a}}"
    sweep
    echo '# comment' >>t
    rm -r "$OUT/a"
    xbench -1 accept r.yaml
}

@test "an accepted edit can be undone and done again, also if the job made a file" {
    tool t 'echo 1 >"$XBENCH_DIR/out"'
    recipe <<<"targets: {a: {run: ./t, publish: out}, b: {run: './t \${a.dir}/out'}}"
    cp t old
    sweep
    echo '# comment' >>t
    cp t new
    xbench accept r.yaml
    for version in old new old; do
        cp $version t
        sweep
        assert_ran
    done
}

@test "fewer outputs rerun nothing, but are compared again" {
    tool t 'echo 1 >"$XBENCH_DIR/o"; echo $1 >"$XBENCH_DIR/extra"'
    recipe <<<"targets: {a: {run: ./t a}, b: {run: './t b \${a.dir}/o'}}"
    sweep
    recipe <<<"targets: {a: {run: ./t a, outputs: o}, b: {run: './t b \${a.dir}/o'}}"
    sweep
    assert_ran
    recipe <<<"targets: {a: {run: ./t a, outputs: [o, extra]}, c: {run: ./t c, same_as: a, outputs: o}}"
    sweep -1
    recipe <<<"targets: {a: {run: ./t a, outputs: o}, c: {run: ./t c, same_as: a, outputs: o}}"
    sweep
    assert_ran
}

@test "a folder with symbolic links is restored, unless a link's file has changed" {
    tool t 'cd "$XBENCH_DIR"; cp "$OLDPWD/$1" lib.1; ln -s "$PWD/lib.1" lib; ln -sr "$OLDPWD/data" data'
    recipe <<<"targets: {go: {run: ./t s}}"
    echo big >data
    for v in 1 2 1; do
        echo $v >s
        sweep
    done
    assert_ran
    echo 2 >s && echo bigger >data
    sweep
    assert_ran go:s
}

@test "query finds rows whose result a run sets aside meanwhile" {
    recipe <<'EOF'
        targets:
          t: {run: cat s, rows: {match: '^(?<x>\d+)'}}
          after: {run: 'true', needs: t, stamps: {s: ./stamp}}
EOF
    tool stamp '[ ! -e "$SCRATCH/replace" ] || { rm "$SCRATCH/replace"; "$XBENCH" r.yaml -B t >&2; } 2>/dev/null'
    echo 4 >s
    sweep
    touch "$SCRATCH/replace"
    XBENCH=$XBENCH xbench query r.yaml --format csv 'select x from t'
    [ ! -e "$SCRATCH/replace" ]
    assert_equal "${lines[1]}" 4
}
