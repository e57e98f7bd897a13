#!/usr/bin/env bats
# Limits, signals and crashes: no process is left, and no finished result is lost.

load helpers

# For a tool: starts a process in a new session that ignores TERM, as a hung profiler's child does.
STUBBORN='setsid bash -c '\''trap "" TERM; echo $$ >"$SCRATCH/pid"; exec sleep 100'\'' &
until [ -s "$SCRATCH/pid" ]; do sleep 0.02; done'
# And one that ends when it is asked to.
POLITE=${STUBBORN/trap \"\" TERM;/}

teardown() {
    touch "$SCRATCH/go"
    [ -z "${started-}" ] || kill -KILL "$started" 2>/dev/null || true
    project_teardown
}

# start [WRAPPER...]: runs r.yaml in the background, in a process group of its own, with default signals.
start() {
    python3 -c 'import os, signal, sys
os.setpgid(0, 0)
for number in signal.SIGINT, signal.SIGHUP, signal.SIGPIPE, signal.SIGTSTP:
    signal.signal(number, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])' "$@" "$XBENCH" r.yaml >"$SCRATCH/said" 2>&1 3>&- &
    started=$!
}

# finish STATUS
finish() {
    local status=0
    wait "$started" || status=$?
    started=
    assert_equal "$status" "$1" || fail "$(<"$SCRATCH/said")"
}

is_gone() {
    [[ $(ps -o stat= -p "$(<"$SCRATCH/pid")") != [RSDT]* ]]
}

has_hung() {
    [ -s "$SCRATCH/pid" ]
}

# The second of three jobs hangs, the first time.
hanging_sweep() {
    tool t "[ \"\$1\" != 2 ] || [ -e \"\$SCRATCH/pid\" ] && exit; echo \$PPID >\"\$SCRATCH/worker\"; $1; sleep 100"
    recipe <<<'{axes: {n: 1..3}, resources: {dev: {lock: dev.lock}}, targets: {go: {run: ./t $n, uses: dev}}}'
    start
    wait_until has_hung
}

resumes() {
    sweep
    assert_ran go:2 go:3
}

@test "a job has its own session, default signals, no terminal and no descriptors of xbench's" {
    tool t 'echo "leader=$(($(ps -o sid= $$) == $$))"; grep -E "^Sig(Blk|Ign)" /proc/self/status; : </dev/tty'
    recipe <<<'{resources: {dev: {lock: l}}, targets: {a: {run: ./t x, returncodes: any}, b: {run: ls /proc/self/fd, uses: dev}}}'
    (trap '' INT USR1 && exec 7<r.yaml && sweep)
    assert_contains "$(<"$OUT/a/run.log")" leader=1 $'SigBlk:\t0000000000000000' "/dev/tty: No such device"
    [[ $(grep SigIgn "$OUT/a/run.log") == *0000000 ]]
    assert_lines "$(<"$OUT/b/run.log")" 0 1 2 3
}

@test "a timeout ends every descendant, and holds until the limit changes" {
    tool t "[ -e \"\$SCRATCH/pid\" ] && exit; $STUBBORN; sleep 100"
    recipe <<<'{params: {limit: 1s}, resources: {dev: {recover: ./t recover}}, targets: {go: {run: ./t x, timeout: $limit, uses: dev}}}'
    sweep -1
    is_gone
    assert_ran go:x :recover
    assert_column reason 'timed out after 1s'
    sweep -1
    assert_ran
    sweep limit=1m
    assert_ran go:x
}

@test "a stall is time without output, on any of the job's streams" {
    tool t 'for _ in $(seq 15); do echo tick; sleep "$1"; done'
    recipe <<<'{axes: {gap: [0.2, 100]}, targets: {go: {run: ./t $gap, stall: 2s, stdout: out}}}'
    sweep -1 -j2
    assert_column status 'pass timeout'
}

@test "a kill rule ends the job, each retry starts in an empty folder, and earlier logs stay" {
    tool t '[ ! -e "$XBENCH_DIR/left" ] || exit 9; touch "$XBENCH_DIR/left"; printf "IDs differ"; sleep 100'
    recipe <<<'{failures: {ids: {match: IDs differ, kill: true, retry: 2}}, targets: {go: {run: ./t x}}}'
    sweep -1
    assert_ran go:x go:x go:x
    assert_column status ids
    assert_equal "$(cat "$OUT"/go/run.{1,2}.log)" "IDs differIDs differ"
    sweep -1
    assert_ran
    sed -i 's/match: IDs differ/match: IDs/; s/, retry: 2//' r.yaml
    sweep -1
    assert_ran go:x
}

@test "what a finished job leaves running is ended" {
    tool t "$POLITE"
    recipe <<<'targets: {go: {run: ./t x}}'
    sweep
    is_gone
}

@test "INT, TERM and HUP end the jobs, write the reports, and end xbench by that signal" {
    local signal
    for signal in INT TERM HUP; do
        rm -rf artifacts "$SCRATCH/pid"
        hanging_sweep "$POLITE"
        kill -"$signal" -- -"$started"
        finish $((128 + $(kill -l "$signal")))
        is_gone
        assert_column status 'pass pending pending'
        resumes
    done
}

@test "a second interrupt kills at once" {
    tool t 'trap "touch \"$SCRATCH/asked\"" TERM; echo $$ >"$SCRATCH/pid"; for i in {1..40}; do sleep 0.1; done; touch "$SCRATCH/lived"'
    recipe <<<'targets: {go: {run: ./t x}}'
    start
    wait_until has_hung
    kill -INT "$started"
    wait_until test -e "$SCRATCH/asked"
    kill -INT "$started"
    finish 130
    is_gone
    [ ! -e "$SCRATCH/lived" ]
}

@test "after kill -9 the job is ended, and its lock is held until then" {
    hanging_sweep "$STUBBORN"
    kill -KILL -- -"$started"
    finish 137
    flock dev.lock ps -o stat= -p "$(<"$SCRATCH/pid")" && fail "the lock was free while the job's child lived"
    resumes
}

@test "a worker that dies takes only its job along" {
    hanging_sweep "$POLITE"
    kill -KILL "$(<"$SCRATCH/worker")"
    finish 1
    is_gone
    assert_column status 'pass pending pass'
    assert_contains "$(<"$SCRATCH/said")" "its worker died"
    sweep
    assert_ran go:2
}

@test "a worker that dies does not take along the reader of xbench's output" {
    tool t 'kill -KILL $PPID'
    recipe <<<'targets: {go: {run: ./t}}'
    tool reader 'trap "" TERM; touch "$SCRATCH/reads"; cat'
    tool piped 'exec &> >(exec ./reader); until [ -e "$SCRATCH/reads" ]; do sleep 0.01; done; exec "$1" r.yaml'
    run -1 without_bats ./piped "$XBENCH"
    assert_contains "$output" "its worker died"
}

@test "under nohup a hang-up changes nothing" {
    tool t 'echo $$ >"$SCRATCH/pid"; until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'
    recipe <<<'{axes: {n: 1..2}, targets: {go: {run: ./t $n}}}'
    start nohup
    wait_until has_hung
    kill -HUP -- -"$started"
    touch "$SCRATCH/go"
    finish 0
    assert_column status 'pass pass'
}

@test "while xbench is stopped, the running job ends and is recorded" {
    tool t 'echo $$ >"$SCRATCH/pid"; until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'
    recipe <<<'{axes: {n: 1..2}, targets: {go: {run: ./t $n}}}'
    start
    wait_until has_hung
    kill -TSTP -- -"$started"
    wait_until grep -q stopped "/proc/$started/status"
    touch "$SCRATCH/go"
    wait_until test -e "$OUT/n-1/go/job.json"
    assert_ran go:1
    kill -CONT "$started"
    finish 0
}

@test "a second run says who has the folder, waits, and starts nothing twice" {
    tool t 'echo $$ >"$SCRATCH/pid"; until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'
    recipe <<<'targets: {go: {run: ./t x}}'
    start
    wait_until has_hung
    without_bats "$XBENCH" r.yaml 2>second.txt &
    wait_until grep -qs "process $started" second.txt
    touch "$SCRATCH/go"
    wait $!
    finish 0
    assert_ran go:x
}

@test "a TERM from outside is no result, unless a rule names it" {
    tool t 'kill -TERM $$'
    recipe <<<'targets: {go: {run: ./t x}}'
    sweep -1
    assert_column status pending
    echo 'failures: {termed: {returncode: -15, expected: true}}' >>r.yaml
    sweep
    assert_ran go:x
    assert_column status termed
}

@test "a program that cannot start is blocked, with the likely cause" {
    echo 'echo hi' >plain
    printf '#!/bin/sh\r\n' >dos
    chmod +x plain dos
    recipe <<<'targets: {a: {run: ./plain}, b: {run: ./dos}, c: {run: "true", cwd: nowhere}, d: {run: ./r.yaml}}'
    sweep -1
    assert_contains "$stderr" '#!/bin/sh' 'ends in CR' 'cannot enter the folder' 'is not executable'
    assert_equal "$(find "$OUT" -name job.json)" ''
}

@test "a job may remove its own folder" {
    tool t 'rm -r "$XBENCH_DIR"'
    recipe <<<'targets: {go: {run: ./t x}}'
    sweep
    sweep
    assert_ran
}

@test "stop counts failures in a row, --fail-fast only unexpected ones, and neither a kept one" {
    tool t 'exit "$((${1#*-}))"'
    recipe <<'EOF'
        axes: {c: [a-1, b-0, c-7, d-1, e-1, f-0]}
        failures: {failed: {stop: 2}, oom: {returncode: 7, expected: true}}
        targets: {go: {run: ./t $c}}
EOF
    sweep -1 --fail-fast
    assert_ran go:a-1
    sweep -1
    assert_ran go:b-0 go:c-7 go:d-1 go:e-1
    sweep -1 --fail-fast
    assert_ran go:f-0
}

@test "a job that ran for over a second is flushed before its record appears" {
    tool t 'echo 1 >"$XBENCH_DIR/made"; sleep 1.1'
    recipe <<<'targets: {go: {run: ./t x}}'
    traced_sweep fsync,rename,renameat2
    assert_contains "$(sed '/rename.*job\.json/q' "$SCRATCH/calls" | grep fsync)" /go/made /go/run.log /go/job.json
}

@test "more slots than descriptors are cut down, not an error" {
    recipe <<<'{axes: {n: 1..60}, targets: {go: {run: sleep 0.2}}}'
    (ulimit -n 40 && sweep -j60)
    assert_equal "$(jq '[.[] | select(.status == "pass")] | length' "$OUT/results.json")" 60
}

@test "jobs go on when a worker's spawner is killed" {
    tool t '[ "$1" != 1 ] || pkill -KILL -x -P "$PPID" xb-spawner'
    recipe <<<'{axes: {n: 1..3}, targets: {go: {run: ./t $n}}}'
    sweep -j1
    assert_ran go:1 go:2 go:3
}
