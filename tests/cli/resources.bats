#!/usr/bin/env bats
# Counts, locks, devices and guards. The guards ask a stand-in for nvidia-smi.

load helpers

# A tool that notes when it starts and ends.
SPAN='echo "+$1" >>"$SCRATCH/spans"; sleep 0.15; echo "-$1" >>"$SCRATCH/spans"'

# most_at_once PREFIX
most_at_once() {
    awk -v prefix="$1" 'index(substr($0, 2), prefix) == 1 { now += /^\+/ ? 1 : -1; if (now > most) most = now } END { print most }' \
        "$SCRATCH/spans"
}

# The stand-in prints the file busy.DEVICE, if there is one.
smi() {
    printf '#!/bin/sh\n[ ! -e "$SCRATCH/busy$1" ] || cat "$SCRATCH/busy$1"\n' >smi
    chmod +x smi
}

@test "a count bounds its jobs, and others pass them" {
    tool t '[ "$1" != big1 ] || until grep -q free2 "$TRACE"; do sleep 0.02; done; '"$SPAN"
    recipe <<<'{axes: {n: 1..4}, resources: {mem: 3},
        targets: {big: {run: ./t big$n, uses: {mem: 2}, timeout: 20}, free: {run: ./t free$n}}}'
    sweep -j3
    assert_equal "$(most_at_once big)" 1
    [ "$(grep -n free2 "$TRACE" | cut -d: -f1)" -lt "$(grep -n big2 "$TRACE" | cut -d: -f1)" ]
}

@test "a job that waits for much is not passed by those that want a little of the same" {
    tool t "$SPAN"
    recipe <<<'{axes: {n: [1, 2, 3]}, resources: {mem: 2}, targets: {go: {run: ./t $n, uses: {mem: "${2 if n == 2 else 1}"}}}}'
    sweep -j3
    assert_equal "$(paste -sd ' ' "$SCRATCH/spans")" '+1 -1 +2 -2 +3 -3'
}

@test "an exclusive job runs alone" {
    tool t "$SPAN"
    recipe <<<'{axes: {n: 1..3}, targets: {a: {run: ./t a$n}, b: {run: ./t b$n, exclusive: true}, c: {run: ./t c$n}}}'
    sweep -j4
    awk '/^\+/ && (alone || (/b/ && now)) { exit 1 } { now += /^\+/ ? 1 : -1; alone = /^\+b/ }' "$SCRATCH/spans"
}

@test "a job that waits for another program's lock says so and holds no slot, and takes its keys afterwards" {
    tool t 'echo "v=$(<in)"'
    echo 1 >in
    recipe <<'EOF'
        resources: {dev: {lock: locks/dev}}
        targets:
          a: {run: ./t a in, uses: dev, extract: {v: 'v=(.)'}}
          b: {run: ./t b, ignore: in}
EOF
    mkdir locks
    exec 8>locks/dev
    flock 8
    without_bats "$XBENCH" r.yaml -j1 2>said 8>&- &
    wait_until test -e "$OUT/b/job.json"
    assert_contains "$(<said)" "a waits for the lock $PWD/locks/dev"
    echo 2 >in
    exec 8>&-
    wait $!
    assert_column v 2
}

@test "devices are shared out, a locked one is passed over, and none is part of the key" {
    tool t 'echo "seen=$VISIBLE"'
    recipe <<'EOF'
        axes: {n: 1..2}
        resources: {gpu: {devices: auto, env: VISIBLE, lock: gpu$gpu.lock, prepare: ./t prepare$gpu}}
        targets: {go: {run: ./t $gpu, uses: {gpu: 2}, extract: {seen: 'seen=(.*)'}}}
EOF
    VISIBLE='' sweep -1
    assert_contains "$stderr" "VISIBLE is not set"
    exec 8>gpu4.lock
    flock 8
    VISIBLE=3,4,5 sweep -j2
    assert_ran :prepare3 :prepare5 go:3,5 :prepare3 :prepare5 go:3,5
    assert_column seen '3,5 3,5'
    assert_equal "$(jq -r .device "$OUT/n-1/go/job.json")" 3,5
    VISIBLE=0,1 sweep
    assert_ran
}

@test "a busy guard stops the run, and leaves the earlier result in place" {
    smi
    tool t
    echo 1 >in
    recipe <<<'{axes: {n: 1..2}, resources: {gpu: {guard: {run: ./smi, message: taken}}}, targets: {go: {run: ./t $n, uses: gpu}}}'
    sweep
    echo 4242 >"$SCRATCH/busy"
    sweep -125 -B
    assert_ran
    assert_column status 'blocked pending'
    assert_contains "$stderr" taken 4242
    sweep
    assert_ran
}

@test "a guard that fails shows its output" {
    tool t
    recipe <<<'{resources: {gpu: {guard: {run: "sh -c \"echo no driver >&2; exit 9\""}}}, targets: {go: {run: ./t x, uses: gpu}}}'
    sweep -125
    assert_contains "$stderr" "exit status 9" "no driver"
}

@test "a guard with wait keeps asking, without a slot, and gives up in the end" {
    smi
    tool t '[ "$1" != b ] || rm -f "$SCRATCH/busy"'
    recipe <<'EOF'
        params: {patience: 1m}
        resources: {gpu: {guard: {run: ./smi, wait: $patience}}}
        targets: {a: {run: ./t a, uses: gpu}, b: {run: ./t b}}
EOF
    echo 4242 >"$SCRATCH/busy"
    sweep -125 a patience=700ms
    assert_equal "$(grep -c 'a waits for' <<<"$stderr")" 1
    sweep -j1
    assert_equal "$(paste -sd ' ' "$TRACE")" 'b:b a:a'
}

@test "of several devices the free one is used, and the run stops only when all are busy" {
    smi
    tool t
    recipe <<<'{axes: {n: 1..3}, resources: {gpu: {devices: [0, 1], guard: {run: ./smi $gpu}}}, targets: {go: {run: ./t $gpu, uses: gpu}}}'
    echo 4242 >"$SCRATCH/busy0"
    sweep -j2
    assert_ran go:1 go:1 go:1
    echo 4243 >"$SCRATCH/busy1"
    sweep -125 -B
    assert_ran
}

@test "a result does not count if the guard says busy after it; with wait, the job runs again" {
    printf '#!/bin/sh\n[ ! -e "$SCRATCH/busy" ] || { rm "$SCRATCH/busy"; echo 4242; }\n' >smi
    chmod +x smi
    tool t '[ -e "$SCRATCH/once" ] || touch "$SCRATCH/once" "$SCRATCH/busy"'
    recipe <<<'{resources: {gpu: {guard: {run: ./smi, after: true, wait: 1m}}}, targets: {go: {run: ./t x, uses: gpu}}}'
    sweep
    assert_ran go:x go:x
    assert_contains "$stderr" "does not count"
}

@test "a failing prepare blocks its job, and a failing recover stops the run" {
    tool t 'sleep 100'
    recipe <<<'{axes: {n: 1..2}, resources: {dev: {prepare: test -e ready, recover: "false"}}, targets: {go: {run: ./t $n, uses: dev, timeout: 300ms}}}'
    sweep -1
    assert_column status 'blocked blocked'
    touch ready
    sweep -1
    assert_column status 'timeout pending'
    assert_contains "$stderr" "recover failed"
}

@test "a pair holds its resource throughout, and an interrupted one runs again as a whole" {
    tool t "$SPAN"'; [ "$1" != b1 ] || [ -e "$SCRATCH/once" ] || { touch "$SCRATCH/once"; kill -TERM $$; }'
    recipe <<<'{axes: {v: [a, b], n: 1..2}, resources: {dev: 1}, targets: {go: {run: ./t $v$n, paired: v, uses: dev}}}'
    sweep -1 -j4
    assert_equal "$(paste -sd ' ' "$TRACE")" 'go:a1 go:b1 go:a2 go:b2'
    assert_column status 'pending pass pending pass'
    sweep
    assert_ran go:a1 go:b1
}
