#!/usr/bin/env bats
# The five recipes that replace scripts, on stand-ins: what they add. driver-parity.bats compares them with the scripts.

load helpers
load drivers

setup() {
    doubles_setup
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

has_calls() {
    [ "$(calls)" -ge "$1" ]
}

@test "ipu: only a lack of memory is oom, and only other failures fail the run" {
    ipu_project
    FLAGS=(--families mlp)
    fault sram 'batch 2'
    fault host-memory 'batch 3'
    fault placement 'batch 4'
    drive --batches 1..4
    assert_column status 'pass oom oom oom'
    assert_json "$OUT/results.json" 'map(has("cycles"))' '[true,false,false,false]'
    assert_equal "$(jq '.[0].cycles' "$OUT/results.json")" "$(jq .span "$OUT/mlp-b1-n3/execution.ipuprofile")"
    ls "$OUT"/mlp-b1-n3/{command.json,run.log,model.ipuexe,summary.json,profile.html,result.json} "$OUT/mlp-b2-n3/run.log"

    fault format 'batch 5'
    fault exchange 'batch 6'
    fault device-timeout 'batch 7'
    fault supervisors 'batch 8'
    fault no-device 'batch 9'
    drive -1 --batches 1..9
    assert_calls 5
    assert_column status 'pass oom oom oom failed failed failed failed failed'
    assert_column returncode '0 1 1 1 1 1 1 1 0'

    no_faults
    drive --batches 1..9 --retry-failed
    assert_calls 5 ipu-e2e-test
    assert_column status 'pass oom oom oom pass pass pass pass pass'
}

@test "ipu: kernels, the configuration and the SDK are inputs; the lock and the threads are not" {
    ipu_project
    FLAGS=(--families flash --batches 1 2)
    drive
    [ -s artifacts/layout-sweep/device.lock ]
    drive --threads 2 --device-lock other.lock --jobs 1
    assert_calls 0
    echo faster >>device/matmul.S
    drive
    assert_calls 6
    echo 'clock=1300' >c600-init.ipucfg
    drive
    assert_calls 6
    POPLAR_SDK_ENABLED=/opt/poplar-3.5 drive
    assert_calls 6
    echo '# rebuilt' >>target/release/ipu-stack
    drive
    assert_calls 0 ipu-e2e-test
    assert_calls 4
}

@test "ipu: --timeout ends a cell that keeps the device" {
    ipu_project
    fault hang
    drive -1 --families mlp --batches 1 --timeout 1s
    assert_column status timeout
    flock --nonblock artifacts/layout-sweep/device.lock true
}

@test "kernels: two run at a time, and wait for a device that someone else holds" {
    kernel_project
    exec 8>"$SCRATCH/ipu-stack-device.lock"
    flock 8
    "$XBENCH" "$RECIPE" "${FLAGS[@]}" --cases cast pack unpack softmax 3>&- 8>&- &
    wait_until has_calls 2
    refute_contains "$(<"$SCRATCH/events")" -
    exec 8>&-
    wait $!
    assert_equal "$(most_at_once)" 2
    assert_column returncode '0 0 0 0'
}

@test "kernels: there are 23 cases, and a rebuilt program reruns only its own" {
    kernel_project
    fault wrong --in-place-only
    drive -1
    assert_calls 23
    assert_json "$OUT/results.json" '[length, map(select(.returncode != 0))]' '[23,[{"case":"cast-inplace","returncode":1}]]'
    assert_json "$OUT/copy-8-strided.json" '[length, (map(.bytes) | max)]' '[77,49664]'
    assert_json "$OUT/copy-2-dense.json" '.[3] | [.bytes, .tasks[0].row_bytes, .tasks[0].source_stride]' '[20,14,18]'
    no_faults
    echo '# mended' >>target/release/cast_check
    drive
    assert_calls 2
    echo faster >>device/cast.S
    drive --cases fill
    assert_calls 1
    drive -2 --cases fil
    assert_contains "$stderr" fill
}

@test "ff2: the hang after the marker message is ended, and the other batches count" {
    ff2_project
    FLAGS=(--m-hi 2)
    fault markers 'K=2:9 N=8:13'
    drive -1
    assert_contains "$stderr" m2-k2-n8 'marker IDs do not match'
    is_gone "$(<"$SCRATCH/hung")"
    assert_equal "$(wc -l <"$FF2_CSV")" $((1 + 15 * 12 - 8 * 6))
    no_faults
    drive --retry-failed
    assert_calls 1 tracy
    assert_equal "$(wc -l <"$FF2_CSV")" $((1 + 15 * 12))
}

@test "ff2: a batch that is too large for the profiler can be split, and the others stay" {
    ff2_project
    FLAGS=(--m-hi 2 --n 2:7)
    fault markers K=2:9
    drive -1
    drive --k 2:8 9 10:16
    assert_calls 2 tracy
    assert_equal "$(wc -l <"$FF2_CSV")" $((1 + 15 * 6))
}

@test "ff2: an untimed operation wins nothing, and a fallback is marked" {
    ff2_project
    fault untimed
    fault twice 'K=10:16 N=8:13'
    drive --m-hi 2
    assert_equal "$(grep -c '^0\.000,' "$FF2_CSV")" 4
    refute_contains "$output" ' 0.00 '
    assert_equal "$(grep -cE '^ *m2-k[0-9]+-n[0-9]+ .* tt-perf-report' <<<"$output")" 3
    grep -E '^ *m2-k10-n8 .* slowest device' <<<"$output"
}

@test "ff2: captures never overlap and outlive generated/profiler; the test and the sources are inputs" {
    ff2_project
    FLAGS=(--m-hi 2)
    write ttnn/cpp/matmul.cpp <<<'kernel'
    xbench "$RECIPE" profile -j4 "${FLAGS[@]}"
    assert_equal "$(most_at_once)" 1
    rm -r generated/profiler
    drive
    assert_calls 0 tracy
    assert_equal "$(cut -d, -f2- "$FF2_CSV" | sort -u | wc -l)" 181
    tool "$SCRATCH/bin/pytest"
    drive --out other.csv
    assert_calls 0
    [ "$(wc -l <other.csv)" = 181 ]

    for file in "$FF2_TEST" ttnn/cpp/matmul.cpp; do
        xbench status "$RECIPE" "${FLAGS[@]}"
        cp "$file" "$SCRATCH/before"
        echo '# edited' >>"$file"
        xbench -1 status "$RECIPE" "${FLAGS[@]}"
        assert_contains "$output" "$file"
        cp "$SCRATCH/before" "$file"
    done
}

@test "gpu: the guard stops the matrix, and the next run goes on from there" {
    gpu_project
    FLAGS=(--models small --precisions float16)
    fault intruder '--workers 1 '
    drive -125 -j4
    assert_equal "$(most_at_once)" 1
    assert_column name 'small-float16-quality-b5 small-float16-w1-b5 small-float16-w2-b5' matrix-status.json
    assert_column exit_code '0 0 125' matrix-status.json
    drive -125
    assert_calls 0 scripts/
    assert_column exit_code '0 0 125' matrix-status.json

    rm "$SCRATCH/gpu-users"
    drive
    assert_calls 3 scripts/
    assert_column exit_code '0 0 0 0 0' matrix-status.json
    assert_json "$OUT/matrix-status.json" '[.[-1].name, any(has("error"))]' '["small-cpu-int8-w8-b5",false]'
    echo 4242 >"$SCRATCH/gpu-users"
    drive
    assert_calls 0
}

@test "gpu: a broken nvidia-smi is not an idle GPU" {
    gpu_project
    fault no-driver
    drive -125
    assert_calls 0 scripts/
    assert_contains "$stderr" 'NVIDIA-SMI has failed'
    assert_column exit_code 125 matrix-status.json
}

@test "gpu: a failure is kept with its files, but a GPU that was taken is tried again" {
    gpu_project
    FLAGS=(--models small --precisions float16 --workers 1 2 --skip-cpu)
    fault inaccurate
    fault taken '--workers 2 '
    drive -1
    assert_column exit_code '1 0 2' matrix-status.json
    assert_json "$OUT/small-float16-quality-b5.json" .passed false
    no_faults
    drive -1
    assert_calls 1 scripts/
    assert_column exit_code '1 0 0' matrix-status.json
    drive -1 --rounds 3
    assert_calls 2 profile_gpu.py
    assert_calls 0 quality_gate.py
}

@test "gpu: the scripts are inputs, and so is what --sources names" {
    gpu_project
    write server/model.py <<<'one'
    FLAGS=(--engine cpu)
    drive
    echo '# edited' >>scripts/quality_gate.py
    drive
    assert_calls 1 scripts/
    drive --sources server
    echo two >server/model.py
    drive --sources server
    assert_calls 1 scripts/
    drive -2 --beams wide
}

@test "native: a pass has hashes and medians, and no copy of the fixture" {
    native_project
    drive --pairs 3 -j4
    assert_equal "$(most_at_once)" 1
    assert_contains "$output" 'PASS NATIVE_BENCHMARK'
    assert_json ab/summary.json '[.passed, .numericalExact, has("error"), (.executions | length)]' '[true,true,false,6]'
    assert_json ab/summary.json .candidateSha256 "\"$(sha256sum <candidate.co | cut -c-64)\""
    assert_json ab/summary.json '.allocationSha256["alloc-1.bin"]' "\"$(sha256sum <ab/events-1/alloc-1.bin | cut -c-64)\""
    ratio=$(awk -F '[ =]' '/^D4R/ { ms[$5 $7] = $9 }
        END { for (i = 0; i < 3; i++) printf "%.17g\n", ms["candidate" i] / ms["control" i] }' ab/events-1.stdout.log |
        sort -g | sed -n 2p)
    assert_json ab/summary.json ".profile.replayPairs[0].candidateToControl == {samples: 3, median: $ratio}" true
    run -1 grep -r 'private weights' ab .xbench

    drive --pairs 3
    assert_calls 0
    echo more >>fixture/weights.bin
    drive --pairs 3
    assert_calls 6
}

@test "native: a candidate that computes something else is never timed, and old timings go" {
    native_project
    FLAGS+=(--timings events --batches 1)
    xbench "$RECIPE" exact "${FLAGS[@]}"
    refute_contains "$output" 'PASS NATIVE_BENCHMARK'
    assert_json ab/summary.json '[.passed, .numericalExact]' '[false,true]'
    drive
    echo 'a - b' >candidate.co
    drive -5
    assert_calls 1
    assert_calls 0 --benchmark-module
    assert_contains "$output" 'FAIL NATIVE_BENCHMARK candidate-reference' alloc-1.bin alloc-2.bin
    assert_json ab/summary.json '[.passed, .numericalExact, .allocationSha256, .profile.replayPairs]' '[false,false,null,[]]'
    [ ! -e ab/events-1.stdout.log ]
}

@test "native: invalid pairs are refused, and only they are measured again" {
    native_project
    fault invalid 'events --benchmark-batch 64'
    drive -5 --pairs 4
    assert_json ab/summary.json '[.passed, .numericalExact, (.profile.replayPairs | length)]' '[false,true,3]'
    no_faults
    drive --pairs 4
    assert_calls 1
    assert_json ab/summary.json .passed true
}

@test "native: a replay that hangs is ended, and nothing follows it" {
    native_project
    fault hang
    drive -5 --timeout 1s
    assert_calls 1
    assert_json ab/summary.json '.executions | map(del(.command))' '[{"name":"control-reference","timedOut":true}]'
}
