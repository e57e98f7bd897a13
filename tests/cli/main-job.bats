#!/usr/bin/env bats
# The main job, recipes/repeat-sweep.yaml, on a copy of recipes/.

load helpers

RECIPE=recipes/repeat-sweep.yaml
KERNELS=recipes/repeat-sweep

setup() {
    project_setup
    copy_source recipes
    OUT=$PWD/artifacts/repeat-sweep
    : >"$SCRATCH/starts"
}

# main_job [-STATUS] OPTION...: runs the sweep, and leaves CELL/TARGET in the trace for each job that it started.
# A job's command.json is written as it starts, and a restored job brings its old one back.
main_job() {
    xbench "$@" -j2
    find "$OUT" -name .xbench -prune -o -name command.json -printf '%P %i %T@\n' |
        grep -vxFf "$SCRATCH/starts" >"$SCRATCH/new" || true
    cat "$SCRATCH/new" >>"$SCRATCH/starts"
    sed 's|/command.json .*||' "$SCRATCH/new" >"$TRACE"
}

# Each family at batches 1 and 2, with one block.
small_job() {
    main_job "$RECIPE" --batches 1 2 --blocks 1
}

# edit FILE SED-SCRIPT: fails if the script changes nothing.
edit() {
    cp "$1" "$SCRATCH/before-edit"
    sed -i "$2" "$1"
    run -1 cmp -s "$1" "$SCRATCH/before-edit"
}

edit_mlp_code() {
    edit "$KERNELS/mlp.c" '/#define HIDDEN/s/512/384/'
}

# rows JQ-FILTER: the filter's values for all rows of results.json, on one line.
rows() {
    jq -r ".[] | $1" "$OUT/results.json" | paste -sd ' '
}

@test "the whole sweep: a row for each cell, oom past the budget, then nothing, then only the edited family" {
    main_job "$RECIPE"
    assert_ran {flash,mlp}-b{1..8}-n3/{package,profile,summary} \
        materialized-b{1..5}-n3/{package,profile,summary} materialized-b{6..8}-n3/{package,profile}
    assert_equal "$(rows '"\(.family)-b\(.batch)-n\(.blocks)"')" "$(echo {flash,materialized,mlp}-b{1..8}-n3)"
    assert_equal "$(rows 'keys_unsorted | join(",")' | tr ' ' '\n' | uniq)" \
        family,batch,blocks,status,returncode,seconds,time
    assert_equal "$(rows 'select(.status != "pass") | "\(.family)-\(.batch):\(.status):\(.returncode):\(.time)"')" \
        "$(echo materialized-{6..8}:oom:1:null)"
    jq -e 'map(select(.status == "pass" and .returncode == 0 and .time > 0)) | length == 21' "$OUT/results.json"
    assert_contains "$(<"$OUT/materialized-b6-n3/profile/run.log")" "out of memory: scores needs 24.0 MiB"

    assert_equal "$(head -n 1 "$OUT/results.csv" | tr -d '\r')" family,batch,blocks,status,returncode,seconds,time
    assert_equal "$(wc -l <"$OUT/results.csv")" 25
    grep -E 'batch.*flash.*materialized.*mlp' <<<"$output"
    grep -E '^\W*8\W+[0-9.]+.*oom.*[0-9.]+' <<<"$output"

    cp "$OUT/results.json" "$SCRATCH/first.json"
    main_job "$RECIPE"
    assert_ran
    cmp "$OUT/results.json" "$SCRATCH/first.json"

    edit_mlp_code
    main_job "$RECIPE"
    assert_ran mlp-b{1..8}-n3/{package,profile,summary}
}

@test "the time is the sum of the profile's blocks, in milliseconds" {
    main_job "$RECIPE" --families mlp --batches 1
    local profile=$OUT/mlp-b1-n3/profile/profile.csv nanoseconds
    assert_equal "$(cut -d , -f 1 "$profile" | paste -sd ' ')" "block 1 2 3"
    nanoseconds=$(($(tail -n +2 "$profile" | cut -d , -f 2 | paste -sd +)))
    jq -e --argjson ns "$nanoseconds" '.[0].time - $ns / 1e6 | fabs < 0.051' "$OUT/results.json"
}

@test "an edit to a comment recompiles that family, and profiles nothing" {
    small_job
    local times
    times=$(report_column time)
    edit "$KERNELS/mlp.c" '1i /* This comment moves every line. */'
    small_job
    assert_ran mlp-b{1,2}-n1/package
    assert_column time "$times"
}

@test "an edit to a header reaches just the families that include it" {
    small_job
    edit "$KERNELS/attention.h" '/#define HEADS/s/4/2/'
    small_job
    assert_ran {flash,materialized}-b{1,2}-n1/{package,profile,summary}
}

@test "undoing an edit restores the earlier results without running anything" {
    small_job
    cp "$OUT/results.json" "$SCRATCH/first.json"
    edit_mlp_code
    small_job
    assert_ran mlp-b{1,2}-n1/{package,profile,summary}

    cp "$SCRATCH/before-edit" "$KERNELS/mlp.c"
    small_job
    assert_ran
    cmp "$OUT/results.json" "$SCRATCH/first.json"
}

@test "status names the edited file" {
    small_job
    xbench status "$RECIPE"
    edit_mlp_code
    xbench -1 status "$RECIPE"
    assert_contains "$output" "$KERNELS/mlp.c"
    refute_contains "$output" flash.c
}

@test "clean leaves git status as it was" {
    git init -q .
    git add recipes
    local before
    before=$(git status --porcelain --untracked-files=all)
    small_job
    assert_contains "$(git status --porcelain --untracked-files=all)" artifacts/
    xbench clean
    assert_equal "$(git status --porcelain --untracked-files=all)" "$before"
}

@test "a wrong answer in any kernel is a failure, with no time" {
    edit "$KERNELS/flash.c" '/tensor_scale(out, HEAD_WIDTH, correction)/d'
    edit "$KERNELS/materialized.c" '/^    apply_softmax(layer)/d'
    edit "$KERNELS/mlp.c" 's/row < ROWS;/row < ROWS - 1;/'
    main_job -1 "$RECIPE" --batches 1
    assert_column status "failed failed failed"
    assert_column time "null null null"
    assert_equal "$(cat "$OUT"/*/profile/run.log | grep -c '^wrong answer')" 3
}

@test "the memory budget decides what is oom, and changing it compiles nothing" {
    main_job "$RECIPE" --families materialized --batches 1 2 --blocks 1 --memory-mib 11
    assert_column status "pass oom"
    main_job "$RECIPE" --families materialized --batches 1 2 --blocks 1 --memory-mib 12
    assert_column status "pass pass"
    assert_ran materialized-b{1,2}-n1/{profile,summary}
}

@test "a profile runs alone" {
    # Each kernel and each compiler holds a lock while it runs; a kernel's conflicts with all others.
    write "$SCRATCH/bin/cc" <<EOF
        #!/bin/bash
        exec flock --nonblock --shared "\$SCRATCH/lock" $(command -v cc) "\$@"
EOF
    chmod +x "$SCRATCH/bin/cc"
    edit "$RECIPE" 's|run: ${package.dir}/kernel|run: flock --nonblock ${env.SCRATCH}/lock ${package.dir}/kernel|'
    PATH=$SCRATCH/bin:$PATH small_job
    assert_column status "pass pass pass pass pass pass"
}

@test "the recipe and its sources work from a folder of any name" {
    mkdir "my sweep"
    mv "$RECIPE" "$KERNELS" "my sweep"
    rm -r recipes
    main_job "my sweep/repeat-sweep.yaml" --families flash --batches 1 --blocks 2
    assert_ran flash-b1-n2/{package,profile,summary}
    assert_column status pass
}

@test "an unknown family and a batch of 0 are refused" {
    xbench -2 "$RECIPE" --families flush
    assert_contains "$stderr" flush flash
    xbench -2 "$RECIPE" --batches 0
    assert_contains "$stderr" batch
}
