#!/usr/bin/env bats
# Each script in ../shared/drivers, unchanged, and then its recipe, on the same stand-ins.

load helpers
load drivers

DRIVERS=$XBENCH_SHARED/drivers

setup() {
    doubles_setup
    [ -d "$DRIVERS" ] || skip 'the scripts are in ../shared/drivers, which is not here'
    BY_SCRIPT=$SCRATCH/by-script
}

# both SCRIPT-STATUS RECIPE-STATUS OPTION...: runs SCRIPT and then the recipe, each on a fresh copy of the project at the
# same path. Afterwards the script's project is BY_SCRIPT, and what it printed is in script_output.
both() {
    local project=$PWD
    [ -d "$SCRATCH/fresh" ] || cp -a "$project" "$SCRATCH/fresh"
    renew "$project"
    forget_calls
    run without_bats "${SCRIPT[@]}" "${FLAGS[@]}" "${@:3}"
    [ "$status" = "$1" ] || fail "the script exited $status, not $1" "$output"
    script_output=$output
    mv "$SCRATCH/calls" "$SCRATCH/script-calls"
    renew "$project"
    drive "-$2" "${@:3}"
}

renew() {
    cd "$SCRATCH" || return
    rm -rf "$BY_SCRIPT" gpu-users
    mv "$1" "$BY_SCRIPT"
    cp -a fresh "$1"
    cd "$1" || return
}

parity() {
    python3 -S "$BATS_TEST_DIRNAME/parity.py" "$@"
}

# same_calls MODE [PATTERN REPLACEMENT]...
same_calls() {
    parity "$1" "$SCRATCH/script-calls" "$SCRATCH/calls" "${@:2}"
}

# The comment that ends a recipe lists its differences from the script, and is documentation.
@test "each recipe is shorter than its script" {
    for pair in ipu-repeat-sweep:repeat_sweep kernel-fixtures:kernel_fixtures ff2-block-sweep:ff2_block_sweep \
        gpu-matrix:gpu_matrix native-ab:native_ab; do
        for unit in --lines --bytes; do
            [ "$(sed '/^# Beside /,$d' "$SOURCE/recipes/${pair%:*}.yaml" | head -n -1 | wc $unit)" -lt \
                "$(wc $unit <"$DRIVERS/${pair#*:}.py")" ] || fail "$pair, in $unit"
        done
    done
}

@test "the comparison notices an argument, a variable, a field or a file that differs" {
    ipu_setup
    both 0 0 --families mlp --batches 1
    ipu_agree
    for edit in 's/"--json"/"--csv"/' 's/"RAYON_NUM_THREADS": "6"/"RAYON_NUM_THREADS": "5"/'; do
        sed "$edit" "$SCRATCH/calls" >"$SCRATCH/edited"
        run -1 parity calls "$SCRATCH/calls" "$SCRATCH/edited"
    done
    for edit in 'sed -i s/cycles/span/ results.json' 'rm mlp-b1-n3/profile.html'; do
        rm -rf "$SCRATCH/edited"
        cp -a "$OUT" "$SCRATCH/edited"
        (cd "$SCRATCH/edited" && $edit)
        run -1 parity files "$OUT" "$SCRATCH/edited"
    done
}

# --- repeat_sweep.py

ipu_setup() {
    ipu_project
    SCRIPT=(python3 "$DRIVERS/repeat_sweep.py")
}

# ipu_agree [OUTPUT-FOLDER]
ipu_agree() {
    local theirs=${1:-artifacts/repeat-sweep} ours=${1:-artifacts/ipu-repeat-sweep}
    local job=("$PWD/$ours/([^/]+)/(package|render)/" "$theirs/\1/")
    same_calls calls-in-any-order "${job[@]}"
    parity files "$BY_SCRIPT/$theirs" "$ours" "${job[@]}"
}

@test "repeat_sweep.py: the defaults" {
    ipu_setup
    both 0 0
    assert_calls 72
    ipu_agree
}

@test "repeat_sweep.py: every flag" {
    ipu_setup
    mv target/release tools
    mv c600-init.ipucfg 'other card.ipucfg'
    both 0 0 --output o --binary tools/ipu-e2e-test --cli tools/ipu-stack --configuration 'other card.ipucfg' \
        --device-lock card.lock --families mlp flash --batches 16 2 --blocks 5 --jobs 2 --threads 3
    ipu_agree o
    both 2 2 --batches 1 0
    both 2 2 --families conv
}

@test "repeat_sweep.py: each kind of failure" {
    ipu_setup
    batch=1
    for kind in sram host-memory placement format exchange device-timeout supervisors no-device crash; do
        fault "$kind" "batch $((++batch)) "
    done
    both 0 1 --families materialized --batches $(seq 10)
    assert_column status 'pass oom oom oom failed failed failed failed failed failed'
    ipu_agree
}

# --- kernel_fixtures.py

kernel_setup() {
    kernel_project
    SCRIPT=(python3 "$DRIVERS/kernel_fixtures.py")
    FLAGS+=(--output o)
    KERNEL_PATHS=('o/copy-[\w-]+\.json' TASKS "$PWD/o/[^/]+/fixture/tasks.json" TASKS "$PWD/(o/[^/]+)/fixture" '\1')
}

# The stand-in's files depend on the tasks that it was given, so those are compared too.
kernel_agree() {
    same_calls calls-in-any-order "${KERNEL_PATHS[@]}"
    parity files "$BY_SCRIPT/o" o "${KERNEL_PATHS[@]}"
}

@test "kernel_fixtures.py: all cases" {
    kernel_setup
    both 0 0
    assert_calls 23
    kernel_agree
}

@test "kernel_fixtures.py: some cases, with failures" {
    kernel_setup
    fault wrong --fill-shared
    fault panic --residual
    both 1 1 --cases residual pack copy-4-strided fill-shared
    # The script writes the task files of the cases that were not picked, too.
    rm "$BY_SCRIPT"/o/copy-{?-dense,8-strided}.json
    kernel_agree
    both 2 2 --cases pack nothing
}

# --- ff2_block_sweep.py

# The script finds the repository's root from its own place.
ff2_setup() {
    ff2_project
    cp "$DRIVERS/ff2_block_sweep.py" "${FF2_TEST%/*}/driver.py"
    SCRIPT=(python_env/bin/python "${FF2_TEST%/*}/driver.py")
}

# ff2_agree [CSV-FILE]
ff2_agree() {
    same_calls calls '(ops_perf_results_\w+_ttpr|timings/merged)\.csv' MERGED '(ops_perf_results_\w+|profile/raw)\.csv' RAW \
        '[^"]*/(MERGED|RAW)' '\1'
    diff --strip-trailing-cr "$BY_SCRIPT/${1:-$FF2_CSV}" "${1:-$FF2_CSV}"
}

# Each batch's best and then the top 10, as "TIME M K N".
same_rankings() {
    local theirs ours
    theirs=$(sed -nE 's/^ +(batch best:)? +([0-9.]+) us +M(_block=)?([0-9]+) K(_block=)?([0-9]+) N(_block=)?([0-9]+).*/\2 \4 \6 \8/p' \
        <<<"$script_output")
    ours=$(awk '/(tt-perf-report|slowest device)$/ { sub(/^ *m[^ ]+/, ""); print $1, $2, $3, $4 }' <<<"$output")
    assert_equal "$(wc -l <<<"$theirs")" "$1"
    assert_equal "$ours" "$theirs"
}

@test "ff2_block_sweep.py: the defaults" {
    ff2_setup
    both 0 0
    assert_calls 120
    ff2_agree
    same_rankings 70
}

@test "ff2_block_sweep.py: every flag, and each way to the fallback" {
    ff2_setup
    fault twice 'M=4 K=2:9 N=2:7'
    fault relative 'M=4 K=10:16'
    fault plain 'M=4 K=2:9'
    fault test-fails 'M=5 K=2:9 N=8:13'
    fault old-pandas
    both 0 0 --m-lo 4 --m-hi 5 --packet 4k --out 'new/my times.csv'
    assert_contains "$script_output" 'using raw max'
    ff2_agree 'new/my times.csv'
    same_rankings 18

    fault short
    fault untimed N=8:13
    both 0 0 --m-lo 16
    ff2_agree
}

@test "ff2_block_sweep.py: batches that give nothing" {
    ff2_setup
    fault no-device 'K=2:9 N=2:7'
    fault lost-csv 'K=2:9 N=8:13'
    fault no-ops 'K=10:16 N=2:7'
    fault untimed
    both 0 1 --m-hi 2
    ff2_agree
    fault no-report
    both 0 1 --m-hi 2
    ff2_agree
}

# The captures are of other models, so one operation in each is renamed. Only the first has block sizes of its own.
@test "ff2_block_sweep.py: real captures" {
    [ -d "$XBENCH_SHARED/data" ] || skip 'the captures are in ../shared/data, which is not here'
    ff2_setup
    export CAPTURE=$SCRATCH/raw.csv CAPTURE_MERGED=$SCRATCH/merged.csv
    while read -r name op blocks configs timed_by; do
        python3 "$BATS_TEST_DIRNAME/real_data.py" relabel "$XBENCH_SHARED/data" "$name" "$op" "$blocks"
        both 0 0 --m-hi 2
        ff2_agree
        assert_equal "$name $(wc -l <"$FF2_CSV")" "$name $((1 + 4 * configs))"
        assert_contains "$output" "$timed_by"
    done <<'END'
bh_64_clip_encoder_1 MinimalMatmulOp own 1 slowest device
bh_64_clip_encoder_1 MinimalMatmulOp added 144 tt-perf-report
bh_8xp150_deepseek_v3_d_p ReduceScatterMinimalAsyncDeviceOperation added 2 tt-perf-report
bh_8xp150_deepseek_v3_d_p MatmulDeviceOperation added 6 tt-perf-report
bh20_oft_integral_image_trace Transpose added 6 tt-perf-report
ops_perf_results_2025_02_16_18_11_10 Matmul added 64 tt-perf-report
ops_perf_results_SEG_ENCODER_2024_10_04_01_36_08 Matmul added 64 tt-perf-report
END
}

# --- gpu_matrix.py

gpu_setup() {
    gpu_project
    SCRIPT=(python3 "$DRIVERS/gpu_matrix.py")
}

# gpu_agree [OUTPUT-FOLDER]
gpu_agree() {
    local folder=${1:-evidence/gpu-validation}
    # The script asks nvidia-smi twice before its first run.
    sed -i 1d "$SCRATCH/script-calls"
    same_calls calls "$PWD/($folder/[^/]+)/\w+/out.json" '\1.json' "$SCRATCH/bin/python3" python3
    parity files "$BY_SCRIPT/$folder" "$folder"
}

@test "gpu_matrix.py: the defaults" {
    gpu_setup
    both 0 0
    assert_calls 25 scripts/
    gpu_agree
}

@test "gpu_matrix.py: every flag, with failures" {
    gpu_setup
    fault inaccurate '--beam-size 1 '
    fault slow '--workers 8 --rounds 1 --beam-size 1 '
    fault cuda-oom '--workers 8 --rounds 1 --beam-size 2 '
    fault taken '--workers 3 --rounds 1 --beam-size 2 '
    both 1 1 --output o --models tiny.en --precisions int8 --beams 2 1 --workers 8 3 --rounds 1 --skip-cpu
    assert_json o/matrix-status.json 'map(.exit_code)' '[0,1,2,1,1,0]'
    gpu_agree o
}

@test "gpu_matrix.py: the GPU gets busy, or cannot be asked" {
    gpu_setup
    fault intruder '--workers 2 '
    both 1 125
    assert_column exit_code '0 0 0 125' matrix-status.json
    gpu_agree
    fault no-driver
    both 1 125
    same_calls calls
}

# --- native_ab.py

native_setup() {
    native_project
    SCRIPT=(python3 "$DRIVERS/native_ab.py")
}

native_agree() {
    local job=("($PWD/ab/[^/\"]+)/(control|exact|bench)\"" '\1"')
    same_calls calls "${job[@]}"
    parity files "$BY_SCRIPT/ab" ab "${job[@]}"
}

# After a failure the script has no profile, or one with the incomplete pairs; the recipe's has the runs that passed.
without_profiles() {
    local file
    for file in "$BY_SCRIPT/ab/summary.json" ab/summary.json; do
        jq 'del(.profile)' "$file" >"$SCRATCH/summary" && mv "$SCRATCH/summary" "$file"
    done
}

@test "native_ab.py: the defaults, and every flag" {
    native_setup
    both 0 0
    assert_calls 6
    native_agree
    grep -xF "$(tail -n 1 <<<"$script_output")" <<<"$output"
    both 0 0 --pairs 5 --batches 256 3 --timings dispatch
    native_agree
    both 2 2 --batches 257
    both 2 2 --pairs 0
    both 2 2 --timings events events
}

@test "native_ab.py: allocations that differ, are missing or are extra" {
    native_setup
    for kind in 'drift candidate-reference' 'fewer candidate-reference' 'more candidate-reference' 'drift events-64'; do
        no_faults
        fault "${kind% *}" "${kind#* }"
        both 5 5 --pairs 2
        without_profiles
        native_agree
    done
}

@test "native_ab.py: a replay that fails, and incomplete pairs" {
    native_setup
    for kind in 'launch control-reference' 'launch dispatch-1' 'invalid events-64' 'lost-side dispatch-64'; do
        no_faults
        fault "${kind% *}" "${kind#* }"
        both 5 5 --pairs 3
        without_profiles
        native_agree
    done
    no_faults
    fault none
    both 5 5
    assert_calls 0 --benchmark-module
    both 5 5 --candidate absent.co
    assert_json ab/summary.json '[.passed, has("error"), has("candidateSha256")]' '[false,true,false]'
}

@test "native_ab.py: the limit is 180 s, and here runs out sooner" {
    native_setup
    xbench "$RECIPE" --help
    grep -E -- '--timeout.*180s' <<<"$output"
    write "$SCRATCH/impatient.py" <<'END'
    import runpy, subprocess, sys
    run = subprocess.run
    subprocess.run = lambda *words, timeout, **rest: run(*words, timeout={180: 2}[timeout], **rest)
    sys.argv = sys.argv[1:]
    runpy.run_path(sys.argv[0], run_name="__main__")
END
    write "$SCRATCH/impatient.yaml" <<<"{include: '$RECIPE', params: {timeout: 2s}}"
    SCRIPT=(python3 "$SCRATCH/impatient.py" "$DRIVERS/native_ab.py") RECIPE=$SCRATCH/impatient.yaml
    fault hang candidate-reference
    both 5 5
    without_profiles
    native_agree
}
