#!/usr/bin/env bats
# The promises under random edits, crashes and a full disk. `make check-crash` tries every fault, and this a sample.

load helpers

@test "after random edits, cleans, moves and kills a run gives what one from nothing gives, and starts no fresh job" {
    without_bats python3 "$SOURCE/tests/faults/edits_test.py" "$XBENCH" 1 40
}

@test "after a crash or a failed call, the next run ends right and repeats no finished job" {
    without_bats python3 "$SOURCE/tests/faults/crash_test.py" "$XBENCH" 60
}

@test "the same with a service: no process and no lock is left" {
    without_bats python3 -B "$SOURCE/tests/faults/service_crash_test.py" "$XBENCH" 12
}

@test "the same in a search, which ends with the cells of an undisturbed run" {
    without_bats python3 -B "$SOURCE/tests/faults/search_crash_test.py" "$XBENCH" 8
}

@test "a disk that really fills up stops the run with status 3, and the next run resumes" {
    mkdir artifacts
    unshare -rm mount -t tmpfs none artifacts 2>/dev/null || skip "this user cannot mount a small file system"
    tool t 'head -c 100000 /dev/zero >"$XBENCH_DIR/data" && echo "v=$1"'
    recipe <<<"{axes: {n: 1..6}, targets: {go: {run: ./t \$n, extract: {v: 'v=(.)'}}}}"
    write steps <<'EOF'
        mount -t tmpfs -o size=400k none artifacts
        "$1" r.yaml 2>first.txt; echo $? >first.status
        mount --options-mode ignore -o remount,size=4m artifacts
        "$1" r.yaml && cp artifacts/r/results.json .
EOF
    without_bats unshare -rm bash steps "$XBENCH"
    assert_equal "$(<first.status)" 3
    assert_contains "$(<first.txt)" "No space left"
    OUT=. assert_column v '1 2 3 4 5 6'
    assert_ran go:1 go:2 go:3 go:4 go:4 go:5 go:6
}

@test "a read-only output folder is status 3, and can still be asked" {
    tool t 'echo "v=$1"'
    recipe <<<"{axes: {n: [1]}, targets: {go: {run: ./t \$n, extract: {v: 'v=(.)'}}}}"
    sweep
    unshare -rm mount --bind artifacts artifacts 2>/dev/null || skip "this user cannot mount a folder read-only"
    write read-only <<<'mount --bind artifacts artifacts && mount -o remount,bind,ro artifacts && exec "$@"'
    run -3 without_bats unshare -rm bash read-only "$XBENCH" r.yaml n=1,2
    assert_contains "$output" "Read-only file system"
    run -0 without_bats unshare -rm bash read-only "$XBENCH" status r.yaml
    sweep n=1,2
    assert_ran go:2
}
