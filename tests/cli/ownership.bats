#!/usr/bin/env bats
# A run and `clean` replace and remove only what this root and this recipe made.

load helpers

# checkout NAME [RECIPE]: a project whose artifacts are a link to a folder that all of them share.
checkout() {
    mkdir -p scratch "$1"
    ln -s "$PWD/scratch" "$1/artifacts"
    tool "$1/t" "echo $1"
    write "$1/${2:-r.yaml}" <<<"targets: {go: {run: ./t $1, extract: {v: '.+'}}}"
}

@test "two checkouts that link to one folder cannot both use it, even with one recipe file" {
    checkout a && checkout b
    xbench -C a r.yaml
    xbench -2 -C b r.yaml
    assert_contains "$stderr" "belongs to the recipe $PWD/a/r.yaml"
    xbench -2 -C b clean r.yaml
    ln -f a/r.yaml b/r.yaml
    xbench -2 -C b r.yaml
    xbench -C a r.yaml
    assert_ran
}

@test "a bare clean leaves what another project keeps in the folder that both link to" {
    checkout a one.yaml && checkout b two.yaml
    xbench -C a one.yaml
    xbench -C b two.yaml
    xbench -C b clean
    assert_equal "$(ls scratch)" one
    # As the first release wrote it, which says nothing of the link.
    sed -i 's,"root": .*,"root": "../..",; s,"\.\./\.\."$,&\,,' scratch/one/.xbench/marker
    xbench -C b clean
    xbench -C a one.yaml
    assert_ran
    cp a/one.yaml b
    xbench -2 -C b one.yaml
}

@test "a link into another checkout gives no right to its results" {
    checkout a && rm a/artifacts
    xbench -C a r.yaml
    mkdir b && cp a/r.yaml a/t b && ln -s ../a/artifacts b/artifacts
    xbench -2 -C b r.yaml
    xbench -C b clean
    xbench -C a r.yaml
    assert_ran
}

@test "a project that moves keeps the folder that it links to" {
    checkout a
    xbench -C a r.yaml
    mv a b
    xbench -C b r.yaml
    assert_ran
    mv b c
    xbench -C c clean
    assert_equal "$(ls scratch)" ""
}

@test "a cell may take the name of a target, whose result is kept" {
    # The second job has a result.json of its own, which must not pass for the cell's.
    tool t '[ $1 = a ] || echo mine >"$XBENCH_DIR/result.json"'
    recipe <<<'targets: {a: {run: ./t a}, b: {run: ./t b}}'
    sweep
    recipe <<<'{axes: {k: [a, b]}, cell: $k, targets: {go: {run: ./t $k}}}'
    xbench report r.yaml
    sweep
    assert_equal "$(cat "$OUT"/.xbench/kept/b/*/result.json)" mine
    xbench clean r.yaml --old
    sweep
    assert_ran
    recipe <<<'targets: {a: {run: ./t a}}'
    sweep -1
    assert_contains "$stderr" "is a cell of an earlier run"
    xbench clean r.yaml --old
    sweep
}

@test "a cell that the first release made out of a job's folder is a cell" {
    tool t
    recipe <<<'{axes: {k: [a]}, cell: $k, targets: {go: {run: ./t $k}}}'
    sweep
    cp "$OUT"/a/go/{job.json,command.json,run.log} "$OUT/a"
    xbench clean r.yaml --old
    sweep
    assert_ran
    xbench clean
    [ ! -e artifacts ]
}

@test "clean --old refuses when the environment gives other cells than the last run had" {
    tool t
    recipe <<<"{axes: {n: ['\${env.N}']}, targets: {go: {run: ./t \$n}}}"
    N=1 sweep
    N=2 xbench -2 clean r.yaml --old
    assert_contains "$stderr" "other cells in its last run"
    N=1 xbench clean r.yaml --old
    N=1 sweep
    assert_ran
}

@test "clean leaves a file of the user's that has the name of an earlier report" {
    recipe <<<'{targets: {go: {run: "true"}}, reports: {a: {file: $root/a.md}, b: {file: $root/b.md}}}'
    sweep
    echo mine >a.md
    xbench clean
    assert_equal "$(cat ./*.md)" mine
}

@test "a published file that was replaced, or edited in a copy of the project, is put right" {
    tool t 'echo 1 >"$XBENCH_DIR/o"'
    recipe <<<'{axes: {n: [1]}, targets: {go: {run: ./t, publish: o}}}'
    sweep
    sed -i s/1/9/ "$OUT/n-1/o"
    sweep
    assert_equal "$(<"$OUT/n-1/o")" 1
    cp -R . ../copy && cd ../copy
    echo 9 >artifacts/r/n-1/o
    sweep
    assert_ran
    assert_equal "$(<artifacts/r/n-1/o)" 1
}

@test "the history is as open to others as the umask says" {
    recipe <<<'targets: {go: {run: "true"}}'
    umask 002
    sweep
    assert_equal "$(stat -c %a .xbench/history/*.sqlite)" 664
}
