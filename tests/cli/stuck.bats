#!/usr/bin/env bats
# No file, permission or hidden process can hang a run, or wedge the next one.

load helpers

# as_nobody ARGUMENT...: xbench for a user whom permissions bind.
as_nobody() {
    local as=()
    if [ "$(id -u)" = 0 ]; then
        as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
        chmod a+rx "$BATS_RUN_TMPDIR" && chmod 777 . "$SCRATCH" "$TRACE"
    fi
    [ -e "$SCRATCH/xbench" ] || cp "$XBENCH" "$SCRATCH/xbench"
    without_bats "${as[@]}" "$SCRATCH/xbench" "$@"
}

@test "a job that leaves its folder read-only is recorded, retried, set aside and cleaned" {
    tool t 'mkdir "$XBENCH_DIR/sub"; echo $1 >"$XBENCH_DIR/sub/f"; chmod -R a-w "$XBENCH_DIR"; [ -e once ] || ! touch once'
    recipe <<<"{params: {v: 1}, failures: {failed: {retry: 1}}, targets: {go: {run: ./t \$v, ignore: once}}}"
    as_nobody r.yaml
    chmod a-w "$OUT/go"
    as_nobody r.yaml v=2
    as_nobody r.yaml v=1
    assert_ran go:1 go:1 go:2
    as_nobody clean
    [ ! -e artifacts ]
}

@test "a file that cannot be removed stops no run, and clean names it" {
    [ "$(id -u)" = 0 ] || skip "only root can make another user's files"
    tool t
    recipe <<<"{keep: 0, params: {v: 1}, targets: {go: {run: ./t}}}"
    as_nobody r.yaml
    mkdir "$OUT/go/roots" && touch "$OUT/go/roots/f"
    for _ in 1 2 3; do
        as_nobody r.yaml -B
    done
    run -3 as_nobody clean
    assert_contains "$output" roots/f "as its owner"
    [ ! -e "$OUT/go" ]
    xbench clean
    [ ! -e artifacts ]
}

@test "a FIFO as stdin is waited for within the timeout" {
    mkfifo in
    recipe <<<"targets: {go: {run: cat, stdin: in, timeout: '\${env.LIMIT}', extract: {v: '.+'}}}"
    LIMIT=0.2 sweep -1
    assert_column status timeout
    (sleep 0.2 && echo late >in) 3>&- &
    LIMIT=20 sweep
    assert_column v late
}

@test "a process that /proc hides is ended with its job" {
    [ "$(id -u)" = 0 ] && unshare --mount --pid --fork true || skip "this user cannot mount a /proc of its own"
    cc -xc -o hidden - <<'EOF'
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(void) { prctl(PR_SET_DUMPABLE, 0); if (!fork()) setsid(); sleep(60); return creat("survived", 0666); }
EOF
    recipe <<<"targets: {go: {run: ./hidden, timeout: 0.2}}"
    as_nobody --version
    run -1 without_bats unshare --mount --pid --fork sh -c \
        'mount -t proc -o hidepid=2 proc /proc && setpriv --reuid=65534 --regid=65534 --clear-groups ../xbench r.yaml'
    assert_column status timeout
    [ ! -e survived ]
}

@test "a guard's colours do not hide what it says" {
    tool guard 'printf "\033[31mBUSY\033[0m pid 7\n"'
    recipe <<<"{resources: {card: {guard: {run: ./guard, busy: '^BUSY pid'}}}, targets: {go: {run: 'true', uses: card}}}"
    sweep -125
    assert_contains "$stderr" "says: BUSY pid 7"
}

@test "a signal ends the wait for a git that hangs" {
    mkdir .git
    tool bin/git 'touch asked; exec sleep 60'
    recipe <<<"targets: {go: {run: 'true'}}"
    PATH=$PWD/bin:$PATH "$XBENCH" r.yaml 3>&- &
    wait_until test -e asked
    kill $!
    wait_until flock -n "$OUT/.xbench/lock" true
    wait $! || true
}

@test "a FIFO as a report is written if it has a reader, and else refused at once" {
    mkfifo a.csv
    recipe <<<'{targets: {go: {run: "true"}}, reports: {a: {file: $root/a.csv}}}'
    run without_bats timeout -s KILL 20 "$XBENCH" r.yaml
    assert_equal "$status" 3
    assert_contains "$output" a.csv FIFO
    exec 8<>a.csv
    sweep
    read -r -t 20 header <&8
    assert_contains "$header" status
}

@test "folders nested deeper than a path may be long are recorded, replaced and cleaned" {
    tool t 'cd "$XBENCH_DIR"; for _ in {1..50}; do mkdir "$1" && cd -P "$1"; done; touch f'
    recipe <<<"{keep: 0, targets: {go: {run: ./t $(printf %0200d 0)}}}"
    sweep
    sweep -B
    xbench clean
    [ ! -e artifacts ]
}

@test "an edit that one user accepts of another's result can be undone" {
    [ "$(id -u)" = 0 ] || skip "only root can make another user's files"
    umask 0
    tool t 'echo 1 >"$XBENCH_DIR/f"; chmod 644 "$XBENCH_DIR/f"; ln -s f "$XBENCH_DIR/link"'
    recipe <<<"targets: {go: {run: ./t}}"
    sweep
    cp t old
    echo '# comment' >>t
    as_nobody accept r.yaml
    cp old t
    sweep
    assert_ran
}

@test "with over 200 values, the page has a column for each in its cells only" {
    for count in 200 201; do
        { echo targets:; seq $count | sed 's/.*/  t&: {extract: {v&: {value: &}}}/'; } >r.yaml
        sweep
        xbench report r.yaml
        grep -o '"name":"v200","role"' "$OUT/report.html" | wc -l >>counts
        xbench clean --history
    done
    assert_equal "$(paste -sd ' ' counts)" '2 1'
}
