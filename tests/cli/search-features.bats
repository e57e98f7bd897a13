#!/usr/bin/env bats
# A search together with services, checkouts, resources, observation and --watch.

load helpers
load services

COST="extract: {cost: 'cost=(\\S+)'}"

teardown() {
    [ -z "${watcher-}" ] || { kill "$watcher" 2>/dev/null && wait "$watcher"; } || true
    project_teardown
}

found() {
    ask "SELECT $1 FROM found"
}

@test "a bisection keeps each group's server up from round to round" {
    served 'a, b' "$(seq -s , 10 24)" 'uses: card' '' "resources: {card: 1}
        search: {over: load, last: \"v < model + '117'\"}"
    sweep -j2
    assert_equal "$(grep -c go: "$TRACE") $(grep -v go: "$TRACE" | paste -sd ' ')" '8 up:a down:a up:b down:b'
    servers_are_gone
    sweep
    assert_ran
}

@test "a step over commits finds the slow one, and a new commit costs few jobs" {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=t GIT_{AUTHOR,COMMITTER}_EMAIL=t@example.org
    git init -q -b main
    tool t 'cat speed'
    for n in {1..12}; do
        echo "cost=$((n < 8 ? 100 + n : 200 + n))" >speed
        git add speed t && git commit -qm "$n" && git tag "v$n"
    done
    recipe <<<"{axes: {rev: '\${commits(\"v1\", \"main\")}'}, search: {step: cost},
        targets: {go: {checkout: \$rev, run: ./t \$rev, $COST}}}"
    sweep
    assert_equal "$(git log -1 --format=%s "$(found rev)")" 8
    echo cost=213 >speed && git commit -qam 13
    sweep
    assert_equal "$(wc -l <"$TRACE") $(git log -1 --format=%s "$(found rev)")" '1 8'
}

@test "the cells of a round share out the devices" {
    tool t 'mkdir "$SCRATCH/$2" && sleep 0.02 && rmdir "$SCRATCH/$2" && echo "cost=$1 on $2"'
    recipe <<<"{axes: {x: 1..99}, resources: {card: {devices: [p, q]}}, search: {min: cost, budget: 12},
        targets: {go: {run: ./t \$x \$card, uses: card, $COST}}}"
    sweep -j8
    assert_equal "$(found 'status, tried')" pass,12
}

@test "--watch searches anew after an edit of a file that only a build reads, and an undone edit runs nothing" {
    tool build 'cat kernel >"$XBENCH_DIR/made"'
    tool t 'echo "cost=$((($1 - $(<"$2")) ** 2))"'
    echo 5 >kernel
    recipe <<<"{axes: {x: 1..30}, search: {min: cost, budget: 16, batch: 2},
        targets: {build: {axes: [], run: ./build}, go: {run: './t \$x \${build.dir}/made', $COST}}}"
    "$XBENCH" --watch r.yaml >/dev/null 2>"$SCRATCH/said" 3>&- &
    watcher=$!
    for step in 1:5:17 2:24:34 3:5:34; do
        IFS=: read -r rests bottom jobs <<<"$step"
        [ "$rests" = 1 ] || echo "$bottom" >kernel
        wait_until awk "/watching for changes/ { n++ } END { exit n < $rests }" "$SCRATCH/said"
        assert_equal "$(found x) $(wc -l <"$TRACE")" "$bottom $jobs"
    done
}

@test "a goal that cannot be computed is named with its place and the remedy" {
    for goal in 'first: cost > limit' 'min: 1 if cost > limit else 2'; do
        recipe <<<"{params: {limit: 3 MiB}, axes: {n: 1..3}, search: {$goal, budget: 3},
            targets: {go: {run: echo cost=\$n, $COST}}}"
        sweep
        assert_contains "$(found reason)" r.yaml:1: "the text is '3 MiB'"
    done
}
