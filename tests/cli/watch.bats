#!/usr/bin/env bats
# --watch, in the background, while the test edits files as people and editors do.

load helpers

teardown() {
    touch "$SCRATCH/go"
    [ -z "${watcher-}" ] || { kill -CONT "$watcher" 2>/dev/null && kill "$watcher" && wait "$watcher"; } || true
    project_teardown
}

messages() {
    cat "$SCRATCH/messages"
}

has_rested() {
    [ "$(grep -c 'watching for changes' "$SCRATCH/messages")" -ge "$1" ]
}

# A shell starts background commands with INT ignored, which a terminal does not.
launch() {
    rests=0
    : >"$SCRATCH/messages"
    env --default-signal=INT "$XBENCH" --watch "$@" >"$SCRATCH/shown" 2>"$SCRATCH/messages" 3>&- &
    watcher=$!
}

# ran [TARGET:ARGUMENT...]: xbench comes to rest once more, having started just these tools since the last time.
ran() {
    rests=$((rests + 1))
    wait_until has_rested "$rests" && assert_ran "$@" || fail "$(messages)" || return
    : >"$TRACE"
}

# at_once COMMAND...: an edit in several steps. xbench is stopped, so that a pause on a busy machine cannot make two of it.
at_once() {
    kill -STOP "$watcher"
    "$@"
    kill -CONT "$watcher"
}

stays_at_rest() {
    local before
    before=$(messages)
    sleep 0.7
    assert_equal "$(messages)" "$before"
    assert_ran
}

runs() {
    grep -cE '[0-9]+ ran, ' "$SCRATCH/messages"
}

has_started() {
    [ -s "$TRACE" ]
}

two_inputs() {
    tool t 'cat "$1"'
    echo 1 | tee a.txt >b.txt
    recipe <<<'{axes: {name: [a, b]}, targets: {go: {run: ./t $name.txt}}}'
}

hold='until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'

@test "an edit reruns what it made stale, however the editor saves, and other files start nothing" {
    two_inputs
    launch r.yaml
    ran go:a.txt go:b.txt
    echo 2 >a.txt
    ran go:a.txt
    assert_contains "$(messages)" 'a.txt changed'
    echo 3 >.b.txt.tmp && mv .b.txt.tmp b.txt
    ran go:b.txt
    mv b.txt b.txt~ && echo 4 >b.txt && rm b.txt~
    ran go:b.txt
    echo '# a comment' >>t
    ran go:a.txt go:b.txt
    mkdir other && touch notes.txt .a.txt.swp other/a.txt && cat a.txt r.yaml >/dev/null
    stays_at_rest
    assert_equal "$(runs)" 5
    assert_equal "$(grep -c '^name' "$SCRATCH/shown")" 5
}

@test "a burst of edits gives one run" {
    two_inputs
    launch r.yaml
    ran go:a.txt go:b.txt
    at_once bash -c 'for i in {2..200}; do echo "$i" >a.txt; echo "$i" >b.txt; done'
    ran go:a.txt go:b.txt
    stays_at_rest
    assert_equal "$(runs)" 2
}

@test "an edit during a run gives another: to an input, and to the recipe" {
    tool t "cat \"\$1\"; $hold"
    echo 1 >a.txt
    recipe <<<'targets: {go: {run: ./t a.txt}}'
    launch r.yaml
    wait_until has_started
    echo 2 >a.txt && touch "$SCRATCH/go"
    ran go:a.txt go:a.txt
    rm "$SCRATCH/go" && echo 3 >a.txt
    wait_until has_started
    recipe <<<'targets: {go: {run: ./t a.txt}, more: {run: ./t r.yaml}}'
    touch "$SCRATCH/go"
    ran go:a.txt more:r.yaml
    xbench status r.yaml
}

@test "an edit during a run to a header that only this run learnt of gives another run" {
    tool t "cat deep/er/a.h >\"\$XBENCH_DIR/seen\"; echo 'x: deep/er/a.h' >\"\$XBENCH_DIR/d\"; $hold"
    write deep/er/a.h <<<1
    recipe <<<'targets: {go: {run: ./t, depfile: d}}'
    launch r.yaml
    wait_until test -s "$OUT/go/d"
    echo 2 >deep/er/a.h && touch "$SCRATCH/go"
    ran go: go:
    assert_equal "$(<"$OUT/go/seen")" 2
    echo 3 >deep/er/a.h
    ran go:
}

@test "a broken, missing or half-included recipe shows its error, and the next edit mends it" {
    tool t
    write xbench.yaml <<<'include: lib/base.yaml'
    launch
    ran
    assert_contains "$(messages)" 'cannot read lib/base.yaml'
    at_once write lib/base.yaml <<<'targets: {go: {run: ./t $nothing}}'
    ran
    assert_contains "$(messages)" "lib/base.yaml:1:" "unknown name 'nothing'"
    at_once write lib/base.yaml <<<'targets: {go: {run: ./t 1}}'
    ran go:1
    rm xbench.yaml
    ran
    at_once write xbench.yaml <<<'targets: {go: {run: ./t 2}}'
    ran go:2
}

@test "with no recipe at all, or with -n, it is a mistake" {
    xbench -2 --watch
    xbench -2 --watch absent.yaml
    two_inputs
    sweep -2 --watch -n
    assert_contains "$stderr" 'cannot be used together'
}

@test "new files in folders and globs count, also in new folders, and others there do not" {
    tool t
    write data/a <<<1
    write src/x/a.c <<<1
    recipe <<<'targets: {folder: {run: ./t, inputs: data, ignore: data/*.log}, glob: {run: ./t, inputs: src/**/*.c}}'
    launch r.yaml
    ran folder: glob:
    at_once write data/new/b <<<2
    ran folder:
    mkdir src/y && touch src/x/a.o data/run.log
    stays_at_rest
    at_once write src/y/b.c <<<2
    ran glob:
    rm src/x/a.c
    ran glob:
}

@test "a folder that is removed and comes back is watched again, the root too" {
    tool t
    write data/in/a <<<1
    recipe <<<'targets: {go: {run: ./t, inputs: data/in}}'
    launch r.yaml
    ran go:
    at_once rm -r data
    ran
    assert_contains "$(messages)" 'data/in does not exist'
    at_once write data/in/a <<<2
    ran go:
    cd "$SCRATCH" && cp -a project new && at_once rm -r project
    ran
    echo 3 >"$SCRATCH/new/data/in/a" && mv "$SCRATCH/new" "$SCRATCH/project"
    ran go:
    echo 4 >"$SCRATCH/project/data/in/a"
    ran go:
}

@test "a link is followed to its file, and may be pointed elsewhere" {
    tool t
    write "$SCRATCH/one/a" <<<1
    write "$SCRATCH/two/a" <<<2
    ln -s ../one current && ln -s current/a a.txt
    recipe <<<'targets: {go: {run: ./t a.txt}}'
    launch r.yaml
    ran go:a.txt
    echo 3 >"$SCRATCH/one/a"
    ran go:a.txt
    ln -sfn ../two current
    ran go:a.txt
}

@test "what load() and glob() read is watched, even while it breaks the recipe" {
    tool t
    write cases/a.in <<<1
    echo '[' >sizes.json
    recipe <<'EOF'
        axes: {size: '${load("sizes.json")}', file: '${glob("cases/*.in")}'}
        targets: {go: {run: './t $size${stem(file)}'}}
EOF
    launch r.yaml
    ran
    echo '[1]' >sizes.json
    ran go:1a
    touch cases/b.in
    ran go:1b
}

@test "a program or file that was missing is noticed, among many words too" {
    recipe <<<'{axes: {n: 1..70}, targets: {a: {run: true w$n}, go: {run: xbench-test-tool w$n, where: n == 70}}}'
    PATH=$SCRATCH/bin:$PATH launch r.yaml
    ran
    tool "$SCRATCH/bin/new" && mv "$SCRATCH/bin/new" "$SCRATCH/bin/xbench-test-tool"
    ran go:w70
    touch unrelated
    stays_at_rest
    echo 1 >w70
    ran go:w70
}

@test "xbench's own writes, always jobs and outside outputs start no further run" {
    tool t 'if [ "$XBENCH_TARGET" = make ]; then date +%N >made.txt; fi'
    recipe <<'EOF'
        targets:
          make: {run: ./t, always: true, outputs: $root/made.txt}
          use: {run: ./t made.txt, needs: make, inputs: .}
EOF
    launch r.yaml
    ran make: use:made.txt
    stays_at_rest
    echo 1 >new.txt
    ran make: use:made.txt
    stays_at_rest
    assert_equal "$(runs)" 2
}

@test "a job that writes its own input is named, and is not run for ever" {
    tool t 'cat "$1" && echo more >>"$1"'
    echo 1 >a.txt
    recipe <<<'targets: {go: {run: ./t a.txt}}'
    launch r.yaml
    ran go:a.txt go:a.txt go:a.txt
    assert_contains "$(messages)" 'a.txt changed during run after run'
    stays_at_rest
    echo '# a comment' >>t
    ran go:a.txt
}

@test "a job that adds a new file to its input folder each time is not run for ever" {
    tool t 'mktemp data/XXXXXX'
    write data/a <<<1
    recipe <<<'targets: {go: {run: ./t, inputs: data}}'
    launch r.yaml
    wait_until has_rested 1
    assert_contains "$(messages)" 'changed during run after run'
}

@test "-B and --retry-failed apply to the first run only, and the lock is free between runs" {
    two_inputs
    tool t 'grep -q . "$1"'
    : >b.txt
    sweep -1
    : >"$TRACE"
    launch r.yaml -B --retry-failed
    ran go:a.txt go:b.txt
    echo 2 >a.txt
    ran go:a.txt
    xbench clean r.yaml --failed
    sweep -1
    assert_ran go:b.txt
}

@test "Ctrl-C ends it by that signal, at rest and during a later run" {
    tool t "[ \"\$(<a.txt)\" = 1 ] || $hold"
    echo 1 >a.txt
    recipe <<<'targets: {go: {run: ./t a.txt}}'
    local edit status
    for edit in false true; do
        launch r.yaml -B
        ran go:a.txt
        if $edit; then echo 2 >a.txt && wait_until has_started; fi
        kill -INT "$watcher"
        status=0 && wait "$watcher" || status=$?
        watcher=
        assert_equal "$status" 130
    done
    assert_column status pending
}

@test "descriptors, children and memory do not grow from run to run" {
    tool t
    echo 0 >a.txt
    mkdir data && (cd data && touch file-{1..2000})
    recipe <<<'targets: {go: {run: ./t a.txt, inputs: data}}'
    ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=0 launch r.yaml
    ran go:a.txt
    local round descriptors=() kilobytes=()
    for round in {1..14}; do
        echo "$round" >a.txt
        ran go:a.txt
        descriptors[round]=$(find "/proc/$watcher/fd" -mindepth 1 | wc -l)
        kilobytes[round]=$(awk '/^RssAnon:/ { print $2 }' "/proc/$watcher/status")
    done
    assert_equal "${descriptors[14]}" "${descriptors[1]}"
    assert_equal "$(pgrep -c -P "$watcher")" 0
    [ "${kilobytes[14]}" -lt $((kilobytes[6] + 1500)) ] || fail "kilobytes: ${kilobytes[*]}"
}

@test "the limit on inotify watches is named" {
    two_inputs
    # A user namespace has limits of its own, so the system's stay as they are.
    limited=(unshare --user --map-root-user bash -c 'echo 1 >/proc/sys/user/max_inotify_watches && exec "$@"' -)
    "${limited[@]}" true || skip 'there are no user namespaces here'
    run -3 without_bats "${limited[@]}" "$XBENCH" --watch r.yaml
    assert_contains "$output" 'limit on inotify watches' fs.inotify.max_user_watches
}
