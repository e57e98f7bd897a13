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
    echo 'int puts(const char *); int main(void) { return puts("took 1.5 ms") < 0; }' >bench.c
    page README
}

@test "docs/reference/commands.md" {
    shipped repeat-sweep recipes
    # The page counts jobs, and shows no times, so this compiler makes kernels that compute nothing.
    tool "$SCRATCH/bin/cc" 'while [ "$1" != -o ]; do words+=" $1"; shift; done
        if [[ $words == *BATCH=[678]* && $3 == *materialized.c ]]; then
            echo "echo out of memory: scores needs 40 MiB; exit 1"
        else
            echo "echo check passed; echo block,ms >\$2"
        fi | sed "1i#!/bin/sh" >"$2" && chmod +x "$2"'
    echo 'BEGIN { print "total: 1.5 ms" }' >recipes/repeat-sweep/summary.awk
    page docs/reference/commands.md
}

@test "docs/reference/recipes.md" {
    echo 'int puts(const char *); int main(void) { return puts("ms=1.5") < 0; }' >main.c
    tool "$SCRATCH/bin/clang" 'exec cc "$@"'
    for program in build/bench bench cast_check softmax_check; do
        tool "$program"
    done
    write lib/sweep.yaml <<<'{axes: {size: 1..64}, targets: {time: {run: ./bench $size}, plot: {run: "false"}}}'
    page docs/reference/recipes.md
}

@test "docs/reference/expressions.md" {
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
    page docs/reference/expressions.md
}

@test "docs/reference/reading-results.md" {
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
    echo '{"total": {"cycles": 7}}' >out.json
    printf 'name,ns\nadd,20\n' >ops.csv
    tool train 'echo "{\"timing\": {\"step_ms\": 4}}" >"$4"; printf "loss=0.9\nloss=0.1\ndone\n"'
    tool old 'echo same >"$2/a.bin"'
    tool new '[ "$1" = --bench ] || echo same >"$2/a.bin"'
    page docs/reference/reading-results.md
}

@test "docs/reference/table-files.md" {
    write target.part <<'EOF'
targets:
  t:
    files: {export.csv: "Export;today\nKernel;ms\nadd;1,5\n"}
    run: 'true'
    EXAMPLE
    check: rows[0].ms == 1.5
EOF
    page docs/reference/table-files.md
}

@test "docs/reference/reports.md" {
    write top.part <<<$'targets: {t: {run: "true"}}\nEXAMPLE'
    page docs/reference/reports.md
}

@test "docs/reference/history.md" {
    write src/sort.c <<<first
    write sweep.yaml <<<'targets: {size: {run: wc -c src/sort.c, extract: {bytes: \d+}}}'
    tool edit 'echo more >>"$1"'
    EDITOR=./edit page docs/reference/history.md
}

# A repository whose `make bench` gives a program that is slower from the third commit on.
slowing_repository() {
    git_setup
    printf 'bench: src/bench.sh ; cp $< $@\n' >Makefile
    local ms
    for ms in 10 11 20 21 22; do
        tool src/bench.sh "echo took $ms ms"
        git add .
        git commit -qm "Take $ms ms"
        [ "$ms" != 10 ] || git tag v1.0
    done
}

@test "docs/reference/revisions.md" {
    slowing_repository
    page docs/reference/revisions.md
    assert_equal "$("$XBENCH" query 'SELECT count(*) AS n FROM steps' --format jsonl | jq .n)" 4
}

@test "docs/guides/slow-commit.md" {
    slowing_repository
    page docs/guides/slow-commit.md
    assert_equal "$("$XBENCH" query 'SELECT subject FROM culprit' --format jsonl | jq -r .subject)" 'Take 20 ms'
}

@test "docs/guides/pull-requests.md" {
    slowing_repository
    # A stand-in's times are noise, which must not fail the page's gate.
    rm "$SCRATCH/bin/xbench"
    tool "$SCRATCH/bin/xbench" "[[ \$1 = *.yaml ]] && set -- \"\$@\" allowed=100; exec '$XBENCH' \"\$@\""
    page docs/guides/pull-requests.md
    git switch -qc topic
    mkdir tools
    ln -s "$XBENCH" tools/xbench
    echo 'sleep 0.05' >>src/bench.sh
    git add .github tools compare-revisions.yaml src
    git commit -qm slower
    git switch -qc merged main
    git merge -q --no-ff -m merge topic
    git clone -q --depth 2 "file://$PWD" "$SCRATCH/runner"
    cd "$SCRATCH/runner"
    python_with yaml -c 'import yaml
for step in yaml.safe_load(open(".github/workflows/speed.yml"))["jobs"]["compare"]["steps"][1:]:
    print(step["run"].strip(), "|| echo step failed")' >"$SCRATCH/steps"
    GITHUB_STEP_SUMMARY=$SCRATCH/summary run -0 without_bats bash "$SCRATCH/steps"
    assert_contains "$output" 'step failed'
    assert_contains "$(<"$SCRATCH/summary")" 'times as long as HEAD'
}

@test "docs/guides/devices.md" {
    tool bench '[ -n "$CUDA_VISIBLE_DEVICES" ]'
    tool reset-device
    tool "$SCRATCH/bin/nvidia-smi"
    page docs/guides/devices.md
}

@test "docs/guides/make.md" {
    command -v cmake && command -v ninja || skip 'CMake and ninja are not installed'
    write src/tuning.h <<<'#include <stdio.h>'
    write src/bench.c <<<$'#include "tuning.h"\nint main(void) { puts("took 1.5 ms"); }'
    write src/Makefile <<<'bench: bench.c'
    write CMakeLists.txt <<<$'project(bench C)\nadd_executable(bench src/bench.c)'
    page docs/guides/make.md
}

@test "docs/guides/python.md" {
    write bench/kernel.py <<<'print("took 1.5 ms")'
    write bench/__main__.py <<<'from . import kernel'
    page docs/guides/python.md
}

@test "docs/reference/observing.md" {
    touch bench.py
    write kernels/add.c <<<''
    write lib/util.py <<<''
    page docs/reference/observing.md
}

@test "docs/guides/from-a-script.md" {
    shipped gpu-matrix path/to/recipes
    tool "$SCRATCH/bin/nvidia-smi"
    no_faults
    gpu_project
    PYTHONPATH=$DOUBLES PYTHONDONTWRITEBYTECODE=1 page docs/guides/from-a-script.md
}

@test "docs/guides/cluster.md" {
    write src/Makefile <<<'bench: ; cp /bin/true bench'
    rm "$SCRATCH"/bin/s{batch,queue,cancel,acct,control,info,run}
    python_with jsonschema,yaml -c 'import sys; print(sys.executable)' >"$SCRATCH/python"
    run without_bats "$SOURCE/tests/slurm-cluster" "$(<"$SCRATCH/python")" -B "$SOURCE/tests/cli/examples.py" \
        "$SOURCE/docs/guides/cluster.md"
    [ "$status" != 77 ] || [ -n "${XBENCH_NEED_CLUSTER-}" ] || skip "${lines[0]}"
    assert_equal "$status" 0
}

@test "the other pages" {
    local path count=0
    for path in "$SOURCE"/docs/{,*/}*.md; do
        ! grep -qF "@test \"${path#"$SOURCE"/}\"" "$BATS_TEST_FILENAME" || continue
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
    run -0 python3 "$SOURCE/tests/cli/links.py" "$SOURCE/README" "$SOURCE"/docs/{,*/}*.md
    printf '# Top\n[a](#top) [b](#end) [c](gone.md)\n' >page.md
    run -1 python3 "$SOURCE/tests/cli/links.py" page.md
    assert_lines "$output" 'page.md: #end' 'page.md: gone.md'
}

@test "the index names every page" {
    local path
    for path in "$SOURCE"/docs/*/*.md; do
        assert_contains "$(<"$SOURCE/docs/README.md")" "(${path#"$SOURCE"/docs/})"
    done
}
