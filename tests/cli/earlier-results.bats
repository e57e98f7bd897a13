#!/usr/bin/env bats
# Results that are kept, restored and accepted.

load helpers
load pipeline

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

@test "a report reads a job's files as its current result has them, and none of a stale one" {
    recipe <<'END'
        targets: {go: {run: 'cp in $dir/v.json'}, other: {run: 'true'}}
        reports:
          seen:
            file: seen.json
            value:
              - '${load(go.dir + "/v.json") if exists(go.dir + "/v.json") else null}'
              - '${[load(f) for f in glob(go.dir + "/v*")]}'
              - '${[load(f) for f in glob(output + "/*/v.json")]}'
END
    for v in 1 2; do
        echo "$v" >in
        sweep
    done
    echo 1 >in
    xbench report r.yaml
    assert_equal "$(jq -c . "$OUT/seen.json")" '[1,[1],[1]]'
    echo 3 >in
    sweep other
    assert_equal "$(jq -c . "$OUT/seen.json")" '[null,[],[]]'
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
