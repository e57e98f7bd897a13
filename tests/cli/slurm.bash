# For the tests that run on tests/slurm-cluster. xbench reaches Slurm's programs through wrappers that note each call,
# and that a test can make misbehave; the test itself uses the real ones, through `real`.
#
# shellcheck shell=bash

on_cluster() {
    [ -n "${SLURM_CLUSTER_INSIDE-}" ]
}

# The end of a tool's body: it waits until `release`, or `release ITS-ARGUMENT`.
# shellcheck disable=SC2034
HOLD='until [ -e "$SCRATCH/go" ] || [ -e "$SCRATCH/go$1" ]; do sleep 0.05; done'

cluster_setup() {
    local why=${NO_CLUSTER:-"it needs a cluster: tests/tap tests/cli/slurm.bats"} program
    on_cluster || [ -z "${XBENCH_NEED_CLUSTER-}" ] || fail "$why" || return
    on_cluster || skip "${why%%$'\n'*}"
    project_setup
    REAL_PATH=$PATH
    : >"$SCRATCH/calls"
    for program in sbatch squeue scontrol scancel; do
        write "$SCRATCH/bin/$program" <<END
            #!/bin/bash
            echo "$program \$*" >>"$SCRATCH/calls"
            real=$(command -v "$program")
            [ ! -e "$SCRATCH/fault-$program" ] || . "$SCRATCH/fault-$program"
            exec "\$real" "\$@"
END
    done
    chmod +x "$SCRATCH"/bin/*
    PATH=$SCRATCH/bin:$PATH
}

cluster_teardown() {
    [ -n "${SCRATCH-}" ] || return 0
    [ ! -e "$SCRATCH/said" ] || cat "$SCRATCH/said"
    [ -z "${RUN-}" ] || kill -KILL "$RUN" 2>/dev/null || true
    cancel_ours
    wait_until queue_has 0
    project_teardown
}

real() {
    PATH=$REAL_PATH "$@"
}

# fault PROGRAM [SCRIPT]: the wrapper runs SCRIPT first, with the real program in $real. Without one, it is mended.
fault() {
    rm -f "$SCRATCH/fault-$1"
    [ $# = 1 ] || { echo "$2" >"$SCRATCH/next" && mv "$SCRATCH/next" "$SCRATCH/fault-$1"; }
}

calls() {
    grep -c "^$1 " "$SCRATCH/calls" || true
}

# ours FORMAT [OPTION...]: this test's tasks in the queue.
ours() {
    real squeue --noheader --array --format="$1 %Z" "${@:2}" | grep -F " $SCRATCH/" | cut -d ' ' -f 1
}

cancel_ours() {
    ours %F | sort -u | real xargs -r scancel --quiet
}

queue_has() {
    [ "$(ours %i "${@:2}" | wc -l)" = "$1" ]
}

has_started() {
    [ "$(wc -l <"$TRACE")" -ge "$1" ]
}

has_said() {
    grep -qF -- "$1" "$SCRATCH/said"
}

release() {
    touch "$SCRATCH/go${1-}"
}

# start ARGUMENT...: a run of r.yaml in the background, as process $RUN, with its messages in $SCRATCH/said.
start() {
    env --default-signal=INT "$XBENCH" r.yaml "$@" >/dev/null 2>"$SCRATCH/said" 3>&- &
    RUN=$!
}

# finish [STATUS]
finish() {
    local status=0
    wait "$RUN" || status=$?
    RUN=
    assert_equal "$status" "${1-0}"
}

# on_slurm TARGETS [MORE-KEYS]: writes r.yaml.
on_slurm() {
    recipe <<<"{executor: slurm, ${2:+$2,} targets: {$1}}"
}
