#!/usr/bin/env bats
# Results on network storage. bindfs stands in for NFS: it too keeps a deleted file that is still open as a hidden one.

load helpers

mount_bindfs() {
    mkdir "$SCRATCH/back" "$SCRATCH/mount"
    without_bats bindfs --no-allow-other "$SCRATCH/back" "$SCRATCH/mount" 2>/dev/null || skip "this user cannot mount bindfs"
}

teardown() {
    cd /
    ! mountpoint -q "$SCRATCH/mount" || umount -l "$SCRATCH/mount" || fusermount -uz "$SCRATCH/mount"
    project_teardown
}

# passes_on_bindfs FILTER FILE...: those tests, with their projects on the mount.
passes_on_bindfs() {
    local files=("${@:2}")
    mount_bindfs
    TMPDIR=$SCRATCH/mount XBENCH=$XBENCH run without_bats bats --no-tempdir-cleanup -f "$1" "${files[@]/#/$SOURCE/tests/cli/}"
    [ "$status" = 0 ] || fail "$output"
    assert_contains "$output" "ok 2 "
}

@test "the tests of clean pass on bindfs" {
    passes_on_bindfs . clean.bats
}

@test "the tests of restoring pass on bindfs" {
    passes_on_bindfs . earlier-results.bats
}

@test "the tests of locks pass on bindfs" {
    passes_on_bindfs 'lock is held|program.s lock|second run' processes.bats resources.bats
}

@test "an open log of a discarded job stops no run" {
    mount_bindfs
    cd "$SCRATCH/mount"
    tool t
    recipe <<<"{keep: 0, params: {v: 1}, targets: {go: {run: ./t}}}"
    sweep
    exec 8<artifacts/r/go/run.log
    sweep -B 8<&-
    sweep -B 8<&-
    exec 8<&-
    wait_until "$XBENCH" clean
    [ ! -e artifacts ]
}

# without_locks ERRNO WHEN: a run in which flock fails so from its WHENth call.
without_locks() {
    strace -o /dev/null true || skip 'strace cannot run here'
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 run without_bats strace -o /dev/null -e trace=flock \
        -e "inject=flock:error=$1:when=$2+" "$XBENCH" r.yaml
}

@test "where the output folder has no locks, the run says so with the remedy, and starts nothing" {
    tool t
    recipe <<<"targets: {go: {run: ./t}}"
    for errno in ENOSYS ENOLCK; do
        without_locks $errno 1
        assert_equal "$status" 3
        assert_contains "$output" "has no locks" "mount Lustre with" --output
        assert_ran
    done
    sweep
}

@test "the same for a resource's lock" {
    tool t
    recipe <<<"{resources: {card: {lock: card.lock}}, targets: {go: {run: ./t, uses: card}}}"
    without_locks ENOLCK 2
    [ "$status" != 0 ]
    assert_contains "$output" card.lock "has no locks"
    assert_ran
}
