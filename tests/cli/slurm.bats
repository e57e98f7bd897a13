#!/usr/bin/env bats
# The Slurm executor, on a real cluster whose MaxArraySize is 10. Run it with: tests/tap tests/cli/slurm.bats

load helpers
load services
load slurm

# Slurm's least time limit is a minute, so those jobs start now, on n2, and a late test looks at them.
setup_file() {
    on_cluster || return 0
    mkdir "$BATS_FILE_TMPDIR/limit" && cd "$BATS_FILE_TMPDIR/limit" || return
    recipe <<'EOF'
        executor: slurm
        params: {limit: '1'}
        axes: {pause: [0, 600, 601]}
        targets:
          alone:
            axes: []
            shell: trap 'exit 0' TERM; echo begun; sleep 600 & wait
            slurm: {time: $limit, nodelist: n2}
          packed: {run: sleep $pause, slurm: {time: $limit, nodelist: n2, pack: 3}}
EOF
    "$XBENCH" r.yaml >/dev/null 2>said 3>&- &
}

setup() {
    cluster_setup
}

teardown() {
    cluster_teardown
}

@test "arrays are split to MaxArraySize, local jobs stay here, and a second run calls nothing of Slurm's" {
    tool t 'echo "node=${SLURMD_NODENAME-here}"'
    on_slurm 'first: {axes: [], run: ./t, local: true, expect: node=here},
              go: {run: ./t $n, needs: [first], expect: "node=n."}' 'axes: {n: 1..12}'
    sweep
    assert_ran first: go:{1..12}
    assert_equal "$(grep -o -- '--array=[^ ]*' "$SCRATCH/calls" | paste -sd ' ')" '--array=0-9 --array=0-1'
    [ ! -e "$OUT/.xbench/slurm" ]
    : >"$SCRATCH/calls"
    sweep
    assert_ran
    xbench status r.yaml
    assert_equal "$(<"$SCRATCH/calls")" ''
}

@test "a cluster that does not tell its MaxArraySize gets smaller arrays until it takes them" {
    fault scontrol 'exit 1'
    on_slurm 'go: {run: "true"}' 'axes: {n: 1..11}'
    sweep
    assert_contains "$stderr" '11 ran'
}

@test "a pack, and a pair, share one task" {
    tool t 'echo "task=$SLURM_JOB_ID"'
    recipe <<'EOF'
        executor: slurm
        axes: {n: 1..3, side: [a, b]}
        targets:
          packed: {run: ./t, slurm: {pack: 4}, extract: {pack: 'task=(\d+)'}}
          pair: {run: ./t, paired: side, extract: {both: 'task=(\d+)'}}
EOF
    sweep
    assert_equal "$(report_column pack | tr ' ' '\n' | uniq -c | awk '{ print $1 }' | paste -sd ' ')" '4 2'
    assert_equal "$(report_column both | tr ' ' '\n' | uniq -c | awk '{ print $1 }' | paste -sd ' ')" '2 2 2'
    assert_equal "$(calls sbatch)" 2
    sweep
    assert_ran
}

@test "one task runs a service and its clients, through deaths, a failed start and a device for each" {
    BEFORE='echo "$SLURM_JOB_ID $CARD" >>"$SCRATCH/tasks"' served 'a, huge' '1, deadly, 3' \
        "uses: gpu, slurm: {time: 5}, $OOM, serve: {reset: 'true'}" 'uses: gpu' \
        $'executor: slurm\n        resources: {gpu: {devices: [0, 1, 2, 3], env: CARD}}'
    sweep
    assert_ran up:a go:1 go:deadly up:a go:3 down:a up:huge
    assert_column status 'pass oom oom oom pass oom'
    assert_equal "$(sort -u "$SCRATCH/tasks" | wc -l) $(grep -c -- --time=5 "$SCRATCH/calls")" '1 2'
    assert_contains "$(<"$SCRATCH/tasks")" ' 1'
    servers_are_gone
    sweep
    assert_ran
    BEFORE='[ "$1" != 5 ] || sleep 600' served a '4, 5' '' '' 'executor: slurm'
    start
    wait_until grep -q go:5 "$TRACE"
    kill -INT "$RUN"
    finish 130
    wait_until servers_are_gone
    assert_column status 'pass pending'
}

@test "options and paths reach Slurm as they are written, and only some options are inputs" {
    mkdir "it's 100%a \"odd\"" && cd "it's 100%a \"odd\""
    tool t 'printf "%s\n" "$1" "$WORD"; squeue -h -j "$SLURM_JOB_ID" -o "%l|%j|%k"'
    recipe <<'EOF'
        params:
          name: a * name
          comment: it's "so"; `true`
        targets:
          go:
            run: [./t, "a 'b' \"c\""]
            env: {WORD: "x,y z"}
            slurm: {time: 12:00:00, job-name: $name, comment: $comment, requeue: true, qos: null}
EOF
    sweep --executor slurm
    assert_equal "$(<artifacts/r/go/run.log)" "a 'b' \"c\""$'\nx,y z\n12:00:00|a * name|it\'s "so"; `true`'
    xbench status r.yaml
    xbench status r.yaml --executor slurm name=other
    xbench -1 status r.yaml --executor slurm comment=other
    xbench -1 status r.yaml --executor local
    sweep -1 --executor slurm -o 'back\slash'
    assert_contains "$stderr" 'blocked: Slurm cannot write to an output folder with a backslash'
}

@test "a submit limit is waited for, and a policy that waiting cannot meet blocks the job" {
    tool t "$HOLD"
    on_slurm 'go: {run: ./t $n}' 'axes: {n: 1..5}'
    fault sbatch 'last=$(grep -oP "(?<=--array=0-)\d+" <<<"$*")
        if (( $(squeue -h -r -n go | wc -l) + ${last:-0} + 1 > 3 )); then
            echo "sbatch: error: ${LIMIT:-AssocMaxSubmitJobLimit}"
            echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" \
                "(job submit limit, user'\''s size and/or time limits)"
            exit 1
        fi >&2'
    start
    wait_until has_said 'so xbench waits'
    wait_until has_started 3
    LIMIT=QOSMaxWallDurationPerJobLimit run -1 without_bats "$XBENCH" r.yaml -o other
    assert_contains "$output" 'blocked: sbatch: error: QOSMaxWallDurationPerJobLimit'
    release
    finish
    assert_ran go:{1..5}
}

@test "notices around sbatch's answer do not hide the id, and are passed on" {
    tool t "$HOLD"
    on_slurm 'go: {run: ./t, slurm: {hold: true}}'
    fault sbatch 'echo "2 days until maintenance"; echo "sbatch: your quota is 90% used" >&2
        echo "$("$real" "$@");xbench"; echo "Have a nice day"; exit'
    fault squeue 'exit 1'
    start
    wait_until has_said 'your quota is 90% used'
    queue_has 1
    kill -INT "$RUN"
    wait_until queue_has 0
    fault squeue
    finish 130
}

@test "an sbatch that times out is not repeated if the job got in, and is if it did not" {
    tool t
    on_slurm 'a: {run: ./t}, b: {run: ./t}'
    fault sbatch 'if [[ $* == *name=a* ]]; then "$real" "$@" >/dev/null; elif ! mkdir "$SCRATCH/once"; then return; fi
        [[ $* == *name=a* ]] && said="Rate limit exceeded" || said="Socket timed out on send/recv operation"
        echo "sbatch: error: Batch job submission failed: $said" >&2; exit 1'
    XBENCH_SLURM_GRACE=0 sweep
    assert_ran a: b:
    assert_equal "$(calls sbatch)" 3
}

@test "a squeue that fails or lists nothing ends no job, and is asked once for all; there is no sacct" {
    run ! sacct
    tool t "$HOLD"
    on_slurm 'a: {run: ./t $n}, b: {run: ./t $n}' 'axes: {n: 1..2}'
    fault squeue 'if mkdir "$SCRATCH/once" 2>/dev/null; then echo "slurm_load_jobs error: no" >&2; exit 1; fi; exit 0'
    XBENCH_SLURM_GRACE=0 start
    wait_until has_said 'slurm_load_jobs error'
    wait_until has_said 'lists no job'
    [ "$(calls squeue)" -le 3 ]
    release
    finish
    assert_ran {a,b}:{1,2}
}

@test "a requeued task is followed, starts its job afresh, and keeps those that had ended" {
    tool t '[ ! -e "$XBENCH_DIR/left" ] || exit 9; touch "$XBENCH_DIR/left"; '"$HOLD"
    on_slurm 'go: {run: ./t $n, slurm: {pack: 3}}' 'axes: {n: 1..3}'
    release 1
    XBENCH_SLURM_GRACE=0 start
    wait_until has_started 2
    real scontrol requeue "$(ours %i)"
    wait_until has_said 'queued (BeginTime)'
    release
    finish
    assert_ran go:1 go:2 go:2 go:3
    assert_equal "$(calls sbatch)" 1
}

@test "jobs that someone else cancels are pending, whatever they exit with, and the next run submits them" {
    tool t 'trap "exit $1" TERM; '"$HOLD"
    on_slurm 'go: {run: ./t $n, slurm: {hold: "${n == 2}"}}' 'axes: {n: 0..2}'
    start
    wait_until has_started 2
    wait_until queue_has 3
    cancel_ours
    finish 1
    assert_column status 'pending pending pending'
    has_said 'pending: Slurm ended it without a result (CANCELLED)'
    release
    sweep --where 'n < 2'
    assert_ran go:0 go:1
}

@test "a job whose step is preempted has no result, and one whose step fails has" {
    # Which lines reach a real step's log is chance, so these files stand for each case.
    echo 'srun: Job step aborted: Waiting up to 32 seconds for job step to finish.' | tee aborted >limit
    echo 'slurmstepd-n1: error: *** STEP 5.0 ON n1 CANCELLED AT 2026-01-02T03:04:05 ***' >cancelled
    sed 's/ [*]*$/ DUE TO TIME LIMIT&/' cancelled >>limit
    tool t '[ ! -e "$1" ] || { cat "$1"; exit 137; }
        [ "$1" = fails ] && exec srun -O -n2 --kill-on-bad-exit sh -c "[ \$SLURM_PROCID = 0 ] || exec sleep 60; sleep 1; exit 1"
        srun sh -c "echo \$SLURM_JOB_ID.\$SLURM_STEP_ID >$SCRATCH/step; exec sleep 60"'
    on_slurm 'go: {run: ./t $n}' 'axes: {n: [preempted, fails, aborted, cancelled, limit]}'
    start
    wait_until test -s "$SCRATCH/step"
    real scancel "$(<"$SCRATCH/step")"
    finish 1
    assert_column status 'pending failed pending pending failed'
    has_said '(FAILED: *** STEP 5.0 ON n1 CANCELLED AT'
    has_said '(FAILED: srun: Job step aborted)'
    grep -q 'STEP .* CANCELLED AT' "$OUT"/*fails/go/run.log
}

@test "local jobs go on while sbatch hangs, and the user's settings for srun reach the job" {
    tool t 'echo "$SLURM_HINT $SRUN_CPUS_PER_TASK"; [ "$1" != last ] || touch "$SCRATCH/go"'
    mkdir data && (cd data && seq 1000 | xargs touch)
    on_slurm 'far: {run: ./t}, first: {run: "true", local: true, inputs: data},
              last: {run: ./t last, local: true, needs: first}'
    fault sbatch "$HOLD"
    SLURM_HINT=nomultithread SRUN_CPUS_PER_TASK=1 sweep
    assert_equal "$(<"$OUT/far/run.log")" 'nomultithread 1'
}

@test "a job keeps the GPU that Slurm gave it, however that was asked for, and jobs do not queue for its number" {
    tool t "echo got=\$CUDA_VISIBLE_DEVICES; $HOLD"
    recipe <<'END'
        executor: slurm
        resources: {gpu: {devices: [7], env: CUDA_VISIBLE_DEVICES, lock: gpu.$gpu.lock}}
        defaults: {run: ./t, extract: {got: 'got=(.*)'}}
        targets:
          pooled: {uses: gpu}
          other: {uses: gpu}
          passed: {env: &passed {CUDA_VISIBLE_DEVICES: '${env.CUDA_VISIBLE_DEVICES}'}}
          server: {env: *passed, run: sh -c './t; sleep 600', serve: {ready: {match: got}}}
          client: {needs: server}
END
    # As with cgroups, each job's GPU is number 0 to the job.
    fault sbatch 'sed -i "2i export CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=3" "${@: -1}"'
    SBATCH_GRES=gpu:1 start
    wait_until has_started 2
    release
    finish
    assert_equal "$(cat "$OUT"/{pooled,other,passed,server}/run.log | xargs)" 'got=0 got=0 got=0 got=0'
    assert_equal "$(echo gpu.*.lock)" gpu.3.lock
}

# The node's script is made to take the record away before it lets its events through.
@test "a record that appears late is waited for, and one that never does is pending" {
    tool t
    on_slurm 'go: {run: ./t}'
    fault sbatch 'script=${*: -1}; dir=${script%/*}; job=${dir%/.xbench/*}/go
        mkdir "$SCRATCH/node" && cp "$dir/0.task" "$SCRATCH/node"
        sed -i "s|^exec||; s|$dir|$SCRATCH/node|" "$script"
        echo "mv $job/job.json $SCRATCH/node/0.events $dir && touch $SCRATCH/moved" >>"$script"'
    start
    wait_until test -e "$SCRATCH/moved"
    wait_until queue_has 0
    : >"$SCRATCH/calls"
    wait_until grep -q squeue "$SCRATCH/calls"
    mv "$OUT"/.xbench/slurm/*/job.json "$OUT/go"
    finish
    rm -r "$SCRATCH/node"
    XBENCH_SLURM_GRACE=0.5 sweep -1 -B
    assert_contains "$stderr" 'pending: it ended on its node, but its files did not appear here'
}

@test "killed between submitting and noting the id, or before sbatch got through, each job runs once" {
    tool t
    on_slurm 'a: {run: ./t, slurm: {hold: true}}, b: {run: ./t}'
    fault sbatch 'kill -KILL $PPID; sleep 0.5'
    start a
    finish 137
    fault sbatch 'kill -KILL $PPID; exit'
    start b
    finish 137
    fault sbatch
    XBENCH_SLURM_GRACE=1 start
    wait_until has_started 1
    real scontrol release "$(ours %i --name=a)"
    finish
    assert_ran a: b:
    assert_equal "$(calls sbatch)" 3
}

@test "inside another allocation, none of its variables reach a job or Slurm's programs" {
    tool t 'env'
    on_slurm 'go: {run: ./t}'
    SLURM_JOB_ID=9999 SLURM_ARRAY_TASK_ID=7 SLURM_MEM_PER_CPU=123456 SLURM_NTASKS=77 GPU_DEVICE_ORDINAL=5 \
        SBATCH_ARRAY_INX=3-4 SQUEUE_PARTITION=other MINE=kept sweep
    assert_ran go:
    run -1 grep -E '^(SLURM_.*=(9999|123456|77)|SLURM_ARRAY_TASK_ID=.*|GPU_DEVICE_ORDINAL=5|SQUEUE_.*)$' "$OUT/go/run.log"
    grep -qx MINE=kept "$OUT/go/run.log"
}

@test "after --detach, status shows Slurm's reasons, clean leaves the jobs and their needs, and a run goes on" {
    tool t 'touch "$XBENCH_DIR/made"; [ "$1" != wait ] || '"$HOLD"
    on_slurm 'first: {run: ./t, local: true}, other: {run: ./t, local: true}, go: {run: ./t wait, needs: [first]},
              held: {run: ./t, slurm: {hold: true}}, last: {run: ./t, needs: [go]}'
    sweep --detach
    assert_contains "$stderr" 'Slurm has 2 jobs'
    wait_until test -e "$OUT/go/made"
    xbench -1 status r.yaml
    assert_contains "$output" "2 in Slurm's queue" $'running\n    go' $'queued (JobHeldUser)\n    held'
    sweep --detach
    xbench clean
    assert_contains "$stderr" 'Slurm has 2 jobs'
    assert_equal "$(cd "$OUT" && echo */made)" 'first/made go/made'
    start
    wait_until has_said 'queued (JobHeldUser)'
    real scontrol release "$(ours %i --name=held)"
    release
    finish
    assert_ran other: held: last:
    assert_equal "$(calls sbatch)" 3
}

@test "what the first release submitted is run and collected by this program, installed in its place" {
    local released
    [ -x "$XBENCH_SHARED/released" ] || skip 'the first release is built by ../shared/released, which is not here'
    released=$(cd "$SOURCE" && cd "$(git rev-parse --show-toplevel)" && "$XBENCH_SHARED/released")
    tool t 'echo "v=$1"'
    on_slurm 'early: {run: ./t $n, extract: {v: "v=(.)"}, slurm: {pack: 2}},
              late: {run: ./t $n, extract: {w: "v=(.)"}, uses: gpu, slurm: {hold: true}}' \
        'axes: {n: [1, 2]}, resources: {gpu: {count: 2, guard: {run: "true"}}}'
    cp "$released" "$SCRATCH/bin/xbench"
    XBENCH=$SCRATCH/bin/xbench sweep --detach
    wait_until queue_has 2
    ln -sf "$XBENCH" "$SCRATCH/bin/xbench"
    xbench -1 status r.yaml
    assert_contains "$output" '2 fresh' "2 in Slurm's queue"
    real scontrol release "$(ours %F | sort -u)"
    wait_until queue_has 0
    assert_ran late:{1,2}
    sweep
    assert_ran
    assert_equal "$(report_column v) $(report_column w) $(calls sbatch)" '1 2 1 2 2'
}

@test "a local run waits for a submitted job and for what it needs, and does not cancel it; nor does a copy wait" {
    tool t 'echo "$1" >"$XBENCH_DIR/made"; [ "$1" != wait ] || '"$HOLD"
    on_slurm 'first: {run: ./t $word, local: true}, go: {run: ./t wait, needs: [first]},
              free: {run: ./t $word, local: true}' 'params: {word: old}'
    sweep --detach
    wait_until test -e "$OUT/go/made"
    : >"$TRACE"
    start --executor local word=new
    wait_until has_said free:
    kill -INT "$RUN"
    finish 130
    assert_ran free:new
    queue_has 1 --states=running
    cp -R . ../copy
    xbench -C ../copy r.yaml first word=new
    assert_ran first:new
    start --executor local word=new
    release
    finish
    assert_equal "$(<"$OUT/first/made")" new
}

@test "clean --old keeps the results of detached jobs whose target has been renamed" {
    on_slurm 'old: {run: "true"}'
    sweep --detach
    wait_until queue_has 0
    sed -i s/old:/new:/ r.yaml
    xbench clean r.yaml --old
    sweep
    assert_equal "$(calls sbatch)" 1
}

@test "once detached jobs are cancelled, a run submits them and clean removes them" {
    on_slurm 'go: {run: "true", slurm: {hold: true}}'
    sweep --detach
    cancel_ours
    sweep --detach
    assert_equal "$(calls sbatch)" 2
    cancel_ours
    xbench clean
    [ ! -e "$OUT" ]
}

@test "Ctrl-C cancels, and keeps what had finished; -j bounds the queue" {
    tool t "$HOLD"
    on_slurm 'go: {run: ./t $n}' 'axes: {n: 1..4}'
    release 1
    start -j2
    wait_until has_started 3
    wait_until queue_has 2
    kill -INT "$RUN"
    finish 130
    queue_has 0
    assert_column status 'pass pending pending pending'
    [ ! -e "$OUT/.xbench/slurm" ]
}

@test "--fail-fast cancels what has not started, and lets a running job finish" {
    tool t "$HOLD"'; exit $1'
    on_slurm 'bad: {run: ./t 1}, slow: {run: ./t 0}, held: {run: ./t 0, slurm: {hold: true}}'
    start --fail-fast
    wait_until has_started 2
    release 1
    wait_until queue_has 0 --name=held
    release
    finish 1
    assert_lines "$(tail -n 1 "$SCRATCH/said" | grep -oE '[0-9]+ (pass|failed|pending)')" '1 '{pass,failed,pending}
}

@test "an input that is edited while its job is queued stops that job, and one that is touched does not" {
    tool t
    echo 1 | tee a >b
    on_slurm 'go: {run: ./t $file, slurm: {hold: true}}' 'axes: {file: [a, b]}'
    start
    wait_until queue_has 2
    touch a
    echo 2 >b
    real scontrol release "$(ours %F | sort -u)"
    finish 1
    assert_ran go:a
    assert_column status 'pass pending'
    has_said 'b changed while the job was queued'
}

@test "Slurm's devices reach the command, and locks and guards are the node's business" {
    tool t 'echo "got=$1/$CUDA_VISIBLE_DEVICES"'
    tool smi '[ -n "$SLURM_JOB_ID" ]'
    recipe <<'EOF'
        executor: slurm
        resources:
          gpu: {devices: auto, env: CUDA_VISIBLE_DEVICES, lock: gpu$gpu.lock, guard: {run: ./smi $gpu}}
        targets:
          go: {run: ./t $gpu, uses: {gpu: 2}, slurm: {gres: 'gpu:2'}, extract: {got: 'got=(.*)'}}
          none: {run: ./t $gpu, uses: gpu}
EOF
    exec 8>gpu1.lock
    flock 8
    CUDA_VISIBLE_DEVICES=7 start 8>&-
    wait_until has_said "go waits for the lock $PWD/gpu1.lock"
    flock --unlock 8
    finish 1
    assert_ran :0 :1 go:0,1
    assert_column got 0,1/0,1
    has_said 'blocked: it needs 1 of the resource gpu, and Slurm gave it fewer'
}

@test "a count bounds the tasks in the queue, also across runs; a busy guard stops the run" {
    tool t "$HOLD"
    tool smi '[ ! -e "$SCRATCH/busy" ] || echo 4242'
    on_slurm 'go: {run: ./t $n, uses: card}' 'axes: {n: 1..3}, resources: {card: {count: 1, guard: {run: ./smi}}}'
    sweep --detach
    wait_until has_started 2
    sweep --detach
    queue_has 1
    touch "$SCRATCH/busy"
    release
    sweep -125
    assert_column status 'pass blocked pending'
}

@test "without Slurm's programs, nothing is submitted and a submitted job is left alone" {
    on_slurm 'go: {run: /bin/true, slurm: {hold: true}}'
    sweep -2 --detach --executor local
    run -1 without_bats env PATH=/absent "$XBENCH" r.yaml
    assert_contains "$output" 'blocked: cannot start sbatch'
    sweep --detach
    run -1 without_bats env PATH=/absent "$XBENCH" r.yaml --executor local
    assert_contains "$output" "pending: it depends on jobs in Slurm's queue, and xbench cannot start squeue"
    run -0 without_bats env PATH=/absent "$XBENCH" clean
    xbench -1 status r.yaml
    assert_contains "$output" "1 in Slurm's queue"
}

@test "an exclusive job has its node, each repetition warms up, and a pair with unequal options is refused" {
    tool t 'echo "cpus=$SLURM_CPUS_ON_NODE"'
    on_slurm 'go: {axes: [], run: ./t, exclusive: true, expect: cpus=4, warmup: 1, repeat: 2, slurm: {pack: 2}},
              pair: {run: ./t, paired: n, slurm: {cpus-per-task: $n}}' 'axes: {n: 1..2}'
    assert_refused 'must have the same `slurm` options'
    sweep go
    assert_ran go: go: go: go:
}

@test "a result does not count if its input is written meanwhile, or a guard says busy after it" {
    tool t 'if [ "$1" = in ]; then cat in && echo >>in; elif mkdir "$SCRATCH/once"; then touch "$SCRATCH/busy"; fi'
    tool smi '! rm "$SCRATCH/busy" 2>/dev/null || echo 4242'
    echo 1 >in
    on_slurm 'a: {run: ./t in}, b: {run: ./t, uses: card}' 'resources: {card: {guard: {run: ./smi, after: true}}}'
    sweep -1
    assert_ran a:in b: b: : : : :
    assert_contains "$stderr" 'in is an input, and was written while a job ran' 'a result of b did not count' \
        '1 pass' '1 pending'
}

@test "a job that Slurm has forgotten is gone once the controller says so" {
    on_slurm 'go: {run: "true", slurm: {hold: true}}'
    sweep --detach
    cancel_ours
    fault squeue 'exit 0'
    xbench -1 status r.yaml
    assert_contains "$output" "1 in Slurm's queue"
    fault scontrol 'exec "$real" show job 999999'
    xbench -1 status r.yaml
    assert_contains "$output" '1 new'
}

@test "a task that cannot start xbench says why, and so does a refused one" {
    on_slurm 'lost: {run: "true"}, refused: {run: "true", slurm: {partition: nowhere}}'
    fault sbatch 'sed -i "s|^exec .[^ ]*|exec /absent/xbench|" "${*: -1}"'
    XBENCH_SLURM_GRACE=0 sweep -1
    assert_contains "$stderr" 'pending: Slurm ended it without a result (FAILED: ' '/absent/xbench: not found' \
        'blocked: sbatch: error: invalid partition'
}

@test "the live display shows the queued jobs with Slurm's reason" {
    command -v tmux >/dev/null || skip "tmux is not installed"
    on_slurm 'go: {run: "true", slurm: {hold: true}}' 'axes: {n: 1..3}'
    without_bats tmux -f /dev/null -S "$SCRATCH/tmux" new-session -d -x 100 -y 20 "$XBENCH" r.yaml
    wait_until eval 'tmux -S "$SCRATCH/tmux" capture-pane -p | grep -qx "Slurm: 3 queued (JobHeldUser)"'
    tmux -S "$SCRATCH/tmux" send-keys C-c
    flock -w 20 "$OUT/.xbench/lock" true
    queue_has 0
}

@test "Slurm's time limit is a timeout until the limit changes, but not for a job that had only part of it" {
    cd "$BATS_FILE_TMPDIR/limit"
    flock -w 150 artifacts/r/.xbench/lock true
    assert_contains "$(<said)" 'timeout: Slurm ended it at its time limit' '`time` must cover all the jobs of a task' \
        '1 pass' '1 timeout' '2 pending'
    xbench status r.yaml alone
    xbench -1 status r.yaml alone limit=2
    assert_contains "$output" 'the limit or rule that ended it changed'
}

@test "each --detach submits one round of a search, whose cells are those of a local run" {
    tool t "$HOLD"'; echo "cost=$1"'
    on_slurm "go: {run: ./t \$n, extract: {cost: 'cost=(.+)'}}" 'axes: {n: 1..99}, search: {min: cost, budget: 4, batch: 2}'
    for round in 1 2; do
        rm -f "$SCRATCH/go"
        sweep --detach
        assert_contains "$stderr" 'Slurm has 2 jobs'
        release
        wait_until queue_has 0
        assert_equal "$(calls sbatch)" "$round"
        [ "$round" = 2 ] || { xbench -2 clean r.yaml --old && assert_contains "$stderr" 'the search has not ended'; }
    done
    sweep
    assert_ran
    cells=$(report_column n)
    xbench clean
    sweep --executor local
    assert_column n "$cells"
}

@test "--detach submits no job that one in the queue may prune" {
    tool t "$HOLD"'; [ "$1" = 1 ]'
    on_slurm 'go: {run: ./t $n}' 'axes: {n: 1..3}, failures: {full: {returncode: 1, expected: true, prune: n}}'
    for n in 1 2; do
        sweep --detach
        assert_contains "$stderr" 'Slurm has 1 job;'
        release $n
        wait_until queue_has 0
    done
    sweep --detach
    assert_column status 'pass full skipped'
}

# A group's limit is waited for while anyone has a job in the queue, so this comes after those of setup_file have gone.
@test "a submit limit of zero, and a cluster that cannot be followed, block the jobs and say why" {
    tool t
    on_slurm 'go: {run: ./t}'
    SBATCH_CLUSTERS=elsewhere sweep -1
    assert_contains "$stderr" 'blocked: SBATCH_CLUSTERS sends jobs'
    assert_equal "$(calls sbatch)" 0
    fault sbatch 'echo "sbatch: error: AssocGrpSubmitJobsLimit" >&2; exit 1'
    sweep -1
    assert_contains "$stderr" 'may be zero' AssocGrpSubmitJobsLimit
}
