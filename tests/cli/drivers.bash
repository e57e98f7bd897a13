# Projects for the five recipes that replace scripts, made of the stand-ins in tests/doubles. Load helpers first.
#
# Each X_project fills the current folder, and sets RECIPE, OUT, and FLAGS to the options that the recipe requires.
#
# The bats files use what this file sets, and helpers.bash sets SOURCE.
# shellcheck shell=bash disable=SC2034,SC2153

DOUBLES=$SOURCE/tests/doubles
FF2_TEST=tests/nightly/tg/ccl/test_minimal_matmul_strided_reduce_scatter_async.py
FF2_CSV=generated/ff2_block_sweep_results.csv

# A python3 on the PATH may be a version manager's wrapper, which is slow and changes the environment.
setup_file() {
    PYTHON=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
    export PYTHON
}

doubles_setup() {
    project_setup
    bare_python "$SCRATCH" python3
    double nvidia-smi "$SCRATCH/bin/nvidia-smi"
    export PATH=$SCRATCH/bin:$PATH PYTHONPATH=$DOUBLES PYTHONDONTWRITEBYTECODE=1 POPLAR_SDK_ENABLED=/opt/poplar-3.4
    FLAGS=()
    no_faults
    forget_calls
}

# bare_python FOLDER NAME: a virtual environment without packages, which starts sooner and has no real tracy or pytest.
bare_python() {
    printf '%s\n' "home = ${PYTHON%/*}" 'include-system-site-packages = false' | write "$1/pyvenv.cfg"
    mkdir -p "$1/bin"
    ln -s "$PYTHON" "$1/bin/$2"
}

# double NAME PATH...
double() {
    local path
    for path in "${@:2}"; do
        install -D "$DOUBLES/$1" "$path"
    done
}

# fault NAME [TEXT]: the stand-ins whose commands have the text, or else all that know this fault, now show it.
fault() {
    echo "$1 ${2-}" >>"$SCRATCH/faults"
}

no_faults() {
    : >"$SCRATCH/faults"
}

forget_calls() {
    : >"$SCRATCH/calls"
    : >"$SCRATCH/events"
}

# drive [-STATUS] OPTION...: runs the project's recipe.
drive() {
    local expected=-0
    if [[ ${1-} =~ ^-[0-9]+$ ]]; then
        expected=$1
        shift
    fi
    forget_calls
    xbench "$expected" "$RECIPE" "${FLAGS[@]}" "$@"
}

# calls [TEXT]: how many stand-ins were started, with that text in their commands.
calls() {
    sed 's/\], "cwd".*//; s/", "/ /g' "$SCRATCH/calls" | grep -cF -- "${1-}" || true
}

# assert_calls COUNT [TEXT]
assert_calls() {
    [ "$(calls "${2-}")" = "$1" ] || fail "expected $1 calls with '${2-}':" "$(jq -c .argv "$SCRATCH/calls")" "${stderr-}"
}

# The most stand-ins that ran at one time.
most_at_once() {
    awk '{ now += $0 == "+" ? 1 : -1; if (now > most) most = now } END { print most }' "$SCRATCH/events"
}

# assert_json FILE FILTER EXPECTED
assert_json() {
    local actual
    actual=$(jq -c "$2" "$1") && assert_equal "$actual" "$3"
}

use_recipe() {
    RECIPE=$SOURCE/recipes/$1.yaml
    OUT=$PWD/${2:-artifacts/$1}
}

ipu_project() {
    use_recipe ipu-repeat-sweep
    double ipu-e2e-test target/release/ipu-e2e-test
    double ipu-stack target/release/ipu-stack
    mkdir -p device artifacts/layout-sweep
    echo 'matmul kernel' >device/matmul.S
    echo 'clock=1500' >c600-init.ipucfg
}

kernel_project() {
    use_recipe kernel-fixtures
    double kernel-check target/release/{{elementwise,cast,unpack,pack,softmax,copy}_check,ipu-kernel-equivalence}
    mkdir device sdk
    echo 'cast kernel' >device/cast.S
    FLAGS=(--sdk sdk)
}

ff2_project() {
    use_recipe ff2-block-sweep
    double tt-perf-report python_env/bin/tt-perf-report
    bare_python python_env python
    write "$FF2_TEST" <<<'def test(): pass'
}

gpu_project() {
    use_recipe gpu-matrix evidence/gpu-validation
    double quality_gate.py scripts/quality_gate.py
    double profile_gpu.py scripts/profile_gpu.py
}

native_project() {
    use_recipe native-ab ab
    double replay-probe probe
    mkdir -p rocm/bin fixture
    echo 'private weights' >fixture/weights.bin
    printf '%s\n' 'a + b' plain >control.co
    printf '%s\n' 'a + b' unrolled >candidate.co
    FLAGS=(--probe probe --hip-root rocm --module control.co --candidate candidate.co --fixture-dir fixture --output-dir ab)
}
