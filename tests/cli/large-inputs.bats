#!/usr/bin/env bats
# A folder of many files, which one look checks for many jobs.

load helpers
load services

many_files() {
    mkdir data && (cd data && seq 1000 | xargs touch && echo 1 >n)
}

@test "many jobs share a look at a large folder, and a touch afterwards reruns none" {
    many_files
    recipe <<<'{axes: {n: 1..100}, targets: {go: {run: "true $n", inputs: data, observe: false}}}'
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o calls -e trace=openat "$XBENCH" r.yaml 2>/dev/null >&2
    [ "$(grep -c '/data.*O_DIRECTORY' calls)" -lt 50 ]
    touch data/n
    rm "$OUT/.xbench/index"
    sweep
    assert_contains "$stderr" '0 ran, 100 fresh'
}

@test "a result that saw an edit to a large folder does not count, though the edit was undone" {
    many_files
    tool t '[ ! -e edit ] || { cp -p data/n old; echo 2 >data/n; cp -p old data/n; }'
    recipe <<<'targets: {go: {run: ./t, inputs: data, observe: false}}'
    touch edit
    sweep -1
    assert_contains "$stderr" 'data/n is an input, and was written while a job ran'
    rm edit && assert_ran go:
    sweep && assert_ran go:
    sweep && assert_ran
}

@test "a job sees what the job before it wrote in a large folder" {
    many_files
    tool t 'echo "n=$(cat data/n)"'
    recipe <<'END'
        axes: {k: 1..3}
        targets:
          before: {axes: [], run: 'true', inputs: data}
          write: {axes: [], shell: echo 2 >data/n, needs: before, outputs: $root/data/n}
          go: {run: ./t $k, inputs: data, needs: write, observe: false}
END
    sweep -1
    assert_ran go:1 go:2 go:3
    sweep && assert_ran
}

@test "after a kill, a result that no look has followed counts only if nothing was written" {
    many_files
    recipe <<<'targets: {go: {run: ./t, inputs: data, observe: false}}'
    # xbench is stopped, so that the worker writes the record and no look follows.
    tool t '[ ! -e pid ] || kill -STOP "$(<pid)"'
    for edit in : 'touch data/n'; do
        rm -rf "$OUT"
        bash -c 'echo $$ >pid; exec "$0" r.yaml' "$XBENCH" 2>/dev/null 3>&- &
        wait_until test -e "$OUT/go/job.json"
        kill -KILL "$(<pid)" && rm pid
        $edit
        sweep
        if [ "$edit" = : ]; then assert_ran; else assert_ran go:; fi
        touch data/n
        sweep && assert_ran
    done
}

@test "a failure that stops the run waits for no look" {
    many_files
    tool t '[ "$1" != 5 ]'
    recipe <<<'{axes: {n: 1..9}, targets: {go: {run: ./t $n, inputs: data}}}'
    sweep -1 --fail-fast -j1
    assert_ran go:1 go:2 go:3 go:4 go:5
}

@test "a job follows its build in the source tree before the next cell builds" {
    many_files
    tool cc 'echo "v=$1" >built'
    tool t 'cat built'
    recipe <<'END'
        axes: {n: 1..4}
        targets:
          build: {run: ./cc $n, inputs: data}
          strip: {run: 'true', needs: build}
          go: {run: ./t $n, needs: strip, extract: {v: 'v=(\d+)'}}
END
    sweep -j1
    assert_ran {build,go}:{1..4}
    assert_column v '1 2 3 4'
}

@test "a service stops after its last client, while another job goes on" {
    many_files
    served a '1, 2' '' 'inputs: data'
    tool other 'until grep -q down "$TRACE"; do sleep 0.02; done'
    echo '  other: {axes: [], run: ./other, timeout: 10s}' >>r.yaml
    sweep -j2
}
