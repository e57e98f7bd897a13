# Every example in the manual. A page has a test of its own here if its examples need files or stand-ins.

load helpers
load drivers

setup() {
    project_setup
    mkdir "$SCRATCH/bin"
    ln -s "$XBENCH" "$SCRATCH/bin/xbench"
    ln -s "$PYTHON" "$SCRATCH/bin/python3"
    export PATH=$SCRATCH/bin:$PATH LC_ALL=C.UTF-8
    # No example may reach a real cluster or device, or act as root.
    local program
    for program in sbatch squeue scancel sacct scontrol sinfo srun nvidia-smi sudo ssh scp; do
        tool "$SCRATCH/bin/$program" "echo 'an example called $program' >&2; exit 1"
    done
}

examples() {
    python_with jsonschema,yaml "$SOURCE/tests/cli/examples.py" "$1"
}

page() {
    examples "$SOURCE/$1"
}

# shipped NAME FOLDER
shipped() {
    mkdir -p "$2"
    xbench -C "$2" init "$1"
}

@test "README" {
    shipped repeat-sweep recipes
    # main-job.bats runs the whole sweep.
    sed -i 's/values: 1\.\.8/values: 1/' recipes/repeat-sweep.yaml
    echo 'int puts(const char *); int main(void) { return puts("took 1.5 ms") < 0; }' >bench.c
    page README
}

@test "docs/tutorial.md" {
    page docs/tutorial.md
}

@test "docs/commands.md" {
    shipped repeat-sweep recipes
    # The page counts jobs, and shows no times, so this compiler makes kernels that compute nothing.
    tool "$SCRATCH/bin/cc" 'while [ "$1" != -o ]; do words+=" $1"; shift; done
        echo "kernel: $3" >"$2.d"
        if [[ $words == *BATCH=[678]* && $3 == *materialized.c ]]; then
            echo "echo out of memory: scores needs 40 MiB; exit 1"
        else
            echo "echo check passed; echo block,ms >\$2"
        fi | sed "1i#!/bin/sh" >"$2" && chmod +x "$2"'
    echo 'BEGIN { print "total: 1.5 ms" }' >recipes/repeat-sweep/summary.awk
    page docs/commands.md
}

@test "docs/recipes.md" {
    seq 100 >corpus.tar
    echo 'int puts(const char *); int main(void) { return puts("ms=1.5") < 0; }' >main.c
    tool "$SCRATCH/bin/clang" 'exec cc "$@"'
    for program in build/bench bench cast_check softmax_check; do
        tool "$program"
    done
    recipe <<<$'axes: {batch: 1}\ntargets:\n  t:\n    run: ./t $bacth'
    write lib/sweep.yaml <<<'{axes: {size: 1..64}, targets: {time: {run: ./bench $size}, plot: {run: "false"}}}'
    page docs/recipes.md
}

@test "docs/expressions.md" {
    write let.part <<'EOF'
params: {threads: 2}
let:
  EXAMPLE
targets:
  t:
    run: echo $flags ${[shape.name for shape in shapes]}
    expect: ^--threads 2 2x1 2x2 3x2 4x1 4x2 4x3 4x4$
EOF
    write target.part <<'EOF'
params: {title: "it's $$HOME"}
targets:
  t:
    EXAMPLE
    extract: {note: {file: note.txt}}
    check: "note == 'Run: ' + title"
EOF
    page docs/expressions.md
}

@test "docs/reading-results.md" {
    write top.part <<<$'axes: {batch: [8]}\nEXAMPLE'
    write failures.part <<'EOF'
EXAMPLE
targets: {t: {shell: echo Out of memory; exit 1}}
EOF
    write target.part <<'EOF'
params: {least: 1, pairs: 1}
targets:
  profile: {run: echo ops.csv, extract: {raw: {match: '.+', type: file}}}
  baseline: {run: echo add 10, rows: {match: '(?<name>\w+) (?<ns>\d+)'}}
  t:
    run: echo report written to out.json
    EXAMPLE
EOF
    write check.part <<'EOF'
params: {pairs: 1}
targets:
  t:
    run: seq 2
    extract: {error: {value: 0}}
    rows: {match: '(?<ms>\d+)'}
    EXAMPLE
EOF
    echo '{"total": {"cycles": 7}}' >out.json
    printf 'name,ns\nadd,20\n' >ops.csv
    tool train 'echo "{\"timing\": {\"step_ms\": 4}}" >"$4"; printf "loss=0.9\nloss=0.1\ndone\n"'
    tool old 'echo same >"$2/a.bin"'
    tool new '[ "$1" = --bench ] || echo same >"$2/a.bin"'
    page docs/reading-results.md
}

@test "docs/table-files.md" {
    write target.part <<'EOF'
targets:
  t:
    files: {export.csv: "Export;today\nKernel;ms\nadd;1,5\n"}
    run: 'true'
    EXAMPLE
    check: rows[0].ms == 1.5
EOF
    page docs/table-files.md
}

@test "docs/reports.md" {
    write top.part <<<$'targets: {t: {run: "true"}}\nEXAMPLE'
    page docs/reports.md
}

@test "docs/html-report.md" {
    write recipes/repeat-sweep.yaml <<<'targets: {t: {run: "true"}}'
    xbench recipes/repeat-sweep.yaml
    page docs/html-report.md
}

@test "docs/history.md" {
    write src/sort.c <<<first
    write sweep.yaml <<<'targets: {size: {run: wc -c src/sort.c, extract: {bytes: \d+}}}'
    tool edit 'echo more >>"$1"'
    EDITOR=./edit page docs/history.md
}

@test "docs/running.md" {
    tool bench '[ -n "$CUDA_VISIBLE_DEVICES" ]'
    tool reset-device
    tool "$SCRATCH/bin/nvidia-smi"
    page docs/running.md
}

@test "docs/staleness.md" {
    touch bench.py
    write kernels/add.c <<<''
    write lib/util.py <<<''
    page docs/staleness.md
}

@test "docs/from-scripts.md" {
    shipped gpu-matrix path/to/recipes
    tool "$SCRATCH/bin/nvidia-smi"
    no_faults
    gpu_project
    PYTHONPATH=$DOUBLES PYTHONDONTWRITEBYTECODE=1 page docs/from-scripts.md
}

@test "docs/clusters.md" {
    shipped repeat-sweep recipes
    sed -i 's/values: 1\.\.8/values: 1/; s/values: &families \[.*\],/values: \&families [flash],/' recipes/repeat-sweep.yaml
    write src/Makefile <<<'bench: ; cp /bin/true bench'
    rm "$SCRATCH"/bin/s{batch,queue,cancel,acct,control,info,run}
    python_with jsonschema,yaml -c 'import sys; print(sys.executable)' >"$SCRATCH/python"
    run without_bats "$SOURCE/tests/slurm-cluster" "$(<"$SCRATCH/python")" -B "$SOURCE/tests/cli/examples.py" \
        "$SOURCE/docs/clusters.md"
    [ "$status" != 77 ] || [ -n "${XBENCH_NEED_CLUSTER-}" ] || skip "${lines[0]}"
    assert_equal "$status" 0
}

@test "the other pages" {
    local path count=0
    for path in "$SOURCE"/docs/*.md; do
        ! grep -qF "@test \"docs/${path##*/}\"" "$BATS_TEST_FILENAME" || continue
        grep -qE '^ *```[a-z]|^\$ ' "$path" || continue
        mkdir "$SCRATCH/project/$((++count))"
        cd "$SCRATCH/project/$count"
        examples "$path"
    done
    [ "$count" -gt 0 ]
}

# rotten MESSAGE LINE...: a page of these lines fails with that message.
rotten() {
    printf '%s\n' "${@:2}" | tr '~' '`' >page.md
    run -1 examples page.md
    assert_contains "$output" page.md: "$1"
}

@test "an example that has rotted is found" {
    python_with jsonschema,yaml -c ''
    rotten 'does not fit the schema' '~~~yaml' 'targets: {t: {ran: "true"}}' '~~~'
    rotten 'exit status 1' '~~~yaml' 'targets: {t: {run: "false"}}' '~~~'
    rotten 'exit status 2' '- a list' '  ~~~sh' '  xbench --frobnicate' '  true' '  ~~~'
    rotten 'out of order' '~~~console' '$ echo 3 ran' '4 ran' '~~~'
    rotten 'say how' '~~~bash' 'xbench' '~~~'
    rotten 'marker is unknown' '<!-- example: skip -->' '~~~text' '~~~'
}

@test "every link of the manual leads to a page and a heading" {
    run -0 python3 "$SOURCE/tests/cli/links.py" "$SOURCE/README" "$SOURCE"/docs/*.md
    printf '# Top\n[a](#top) [b](#end) [c](gone.md)\n' >page.md
    run -1 python3 "$SOURCE/tests/cli/links.py" page.md
    assert_lines "$output" 'page.md: #end' 'page.md: gone.md'
}
