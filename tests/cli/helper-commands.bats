#!/usr/bin/env bats
# A slow or talkative stamp, guard or `prepare` costs only the jobs that need it.

load helpers

@test "other jobs go on while a stamp runs, and its own job is fresh next time" {
    tool t 'touch "$SCRATCH/$XBENCH_TARGET"'
    tool stamp 'touch "$SCRATCH/asked"; until [ -e "$SCRATCH/later" ]; do sleep 0.02; done'
    tool early 'until [ -e "$SCRATCH/asked" ]; do sleep 0.02; done'
    recipe <<'END'
        targets:
          first: {run: ./t}
          stamped: {run: ./t, needs: first, stamps: {s: ./stamp}}
          early: {run: ./early}
          later: {run: ./t, needs: early}
END
    sweep -j2
    assert_ran first: : early: later: stamped:
    sweep
    assert_ran :
}

@test "an exclusive job does not start beside a stamp" {
    tool t '[ ! -e "$SCRATCH/busy" ]'
    tool stamp 'touch "$SCRATCH/busy" "$SCRATCH/asked"; sleep 0.3; rm "$SCRATCH/busy"'
    tool early 'until [ -e "$SCRATCH/asked" ]; do sleep 0.02; done'
    recipe <<'END'
        targets:
          first: {run: 'true'}
          stamped: {run: 'true', needs: first, stamps: {s: ./stamp}}
          early: {run: ./early}
          alone: {run: ./t, needs: early, exclusive: true}
END
    sweep -j2
    assert_ran : early: alone:
}

@test "Ctrl-C ends a stamp that runs beside jobs, and leaves its job pending" {
    tool stamp 'exec sleep 600'
    recipe <<<"targets: {first: {run: 'true'}, stamped: {run: 'true', needs: first, stamps: {s: ./stamp}}}"
    env --default-signal=INT "$XBENCH" r.yaml 3>&- &
    wait_until test -s "$TRACE"
    kill -INT $!
    status=0 && wait $! || status=$?
    assert_equal "$status" 130
    assert_column status pending
}

@test "all of a stamp's output counts, and only its start is held" {
    tool t
    tool stamp 'head -c 3M /dev/zero; cat end; [ -p /dev/stdout ]'
    recipe <<<'targets: {go: {run: ./t, stamps: {s: ./stamp}}}'
    echo 1 >end && sweep
    sweep && assert_ran :
    echo 2 >end && sweep && assert_ran : go:
}

@test "a guard and its job mean the same GPU by a number" {
    recipe <<'END'
        resources: {gpu: {devices: [1], env: CUDA_VISIBLE_DEVICES, guard: {run: 'true $gpu'}}}
        targets: {go: {run: printenv CUDA_DEVICE_ORDER, uses: gpu}}
END
    sweep
    assert_equal "$(<"$OUT/go/run.log")" PCI_BUS_ID
}

@test "-j auto keeps to a container's CPU quota" {
    unshare -rm mount -t tmpfs none /sys/fs/cgroup 2>/dev/null || skip 'this user cannot mount a file system'
    tool t 'mkdir "$SCRATCH/only" && sleep 0.2 && rmdir "$SCRATCH/only"'
    recipe <<<'{axes: {n: 1..2}, targets: {go: {run: ./t $n}}}'
    unshare -rm sh -c 'mount -t tmpfs none /sys/fs/cgroup && echo 50000 100000 >/sys/fs/cgroup/cpu.max && "$0" -j auto r.yaml' "$XBENCH"
    assert_ran go:1 go:2
}
