# What the tests of the command line share; a bats file starts with `load helpers`.
#
# Each test runs in an empty project of its own. A file that needs its own setup or teardown calls project_setup or
# project_teardown from it.
#
#   XBENCH         the program under test
#   SOURCE         the source tree, which may be read-only: use copy_source
#   XBENCH_SHARED  ../shared, which may not exist
#   SCRATCH        a folder outside the project, which jobs see too
#   OUT            the output folder of r.yaml
#
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

SOURCE=$(realpath "${BASH_SOURCE[0]%/*}/../..")
XBENCH=$(realpath -m "${XBENCH:-$SOURCE/xbench}")
XBENCH_SHARED=${XBENCH_SHARED:-$SOURCE/../shared}

setup() {
    project_setup
}

teardown() {
    project_teardown
}

project_setup() {
    unset MAKEFLAGS MFLAGS MAKELEVEL
    SCRATCH=$(realpath "$BATS_TEST_TMPDIR")
    export SCRATCH TRACE=$SCRATCH/trace
    OUT=$SCRATCH/project/artifacts/r
    # A finding must not pass for xbench's own exit status 1, nor go unseen in a worker.
    export ASAN_OPTIONS=exitcode=99:log_path=$SCRATCH/sanitizer
    export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1:log_path=$SCRATCH/sanitizer
    : >"$TRACE"
    mkdir "$SCRATCH/project"
    cd "$SCRATCH/project" || return
}

project_teardown() {
    chmod -R u+rwX "$SCRATCH"
    compgen -G "$SCRATCH/sanitizer.*" >/dev/null || return 0
    fail "$(cat "$SCRATCH"/sanitizer.*)"
}

# --- Making a project

# write FILE: from standard input, less the indentation of its first line. Makes the folders above it.
write() {
    mkdir -p "$(dirname "$1")"
    awk 'NR == 1 { match($0, /^ */); indent = "^" substr($0, 1, RLENGTH) } { sub(indent, ""); print }' >"$1"
}

# Writes r.yaml from standard input.
recipe() {
    write r.yaml
}

# tool FILE [BODY]: a bash program that notes TARGET:FIRST-ARGUMENT in the trace, then runs BODY.
tool() {
    printf '%s\n' '#!/bin/bash' 'echo "$XBENCH_TARGET:${1-}" >>"$TRACE"' "${2-}" | write "$1"
    chmod +x "$1"
}

# copy_source PATH...: writable copies of parts of the source tree, in the current folder.
copy_source() {
    local path
    for path; do
        cp -R "$SOURCE/$path" .
        chmod -R u+w "${path##*/}"
    done
}

# Makes the project a repository, without the settings of whoever runs the tests.
git_setup() {
    export GIT_CONFIG_GLOBAL=$SCRATCH/gitconfig GIT_CONFIG_NOSYSTEM=1
    printf '[user]\nname = t\nemail = t@example.org\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n' \
        >"$GIT_CONFIG_GLOBAL"
    git init -q
}

# --- Running

# term ARGUMENT...: tmux, with a server of the test's own.
term() {
    tmux -u -f /dev/null -S "$SCRATCH/tmux" "$@" 3>&-
}

# without_bats COMMAND...: bats waits for all that hold its descriptor 3, so a stray process would hang it.
without_bats() {
    "$@" 3>&-
}

# xbench [-STATUS] ARGUMENT...: empties the trace, runs xbench, and insists on that exit status (default 0).
# Sets output and lines to its standard output, and stderr to its messages.
xbench() {
    local expected=0
    if [[ ${1-} =~ ^-[0-9]+$ ]]; then
        expected=${1#-}
        shift
    fi
    : >"$TRACE"
    run --separate-stderr without_bats "$XBENCH" "$@"
    [ "$status" = "$expected" ] || fail "xbench $* exited $status, not $expected" "$output" "$stderr"
}

# sweep [-STATUS] ARGUMENT...: the same, for a run of r.yaml.
sweep() {
    if [[ ${1-} =~ ^-[0-9]+$ ]]; then
        xbench "$1" r.yaml "${@:2}"
    else
        xbench r.yaml "$@"
    fi
}

# traced_sweep CALL,... ARGUMENT...: runs r.yaml, with those system calls of all its processes in $SCRATCH/calls.
traced_sweep() {
    strace -o /dev/null true || skip 'strace cannot run here'
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -fy -o "$SCRATCH/calls" -e trace="$1" "$XBENCH" r.yaml "${@:2}"
}

# python_with MODULE,... ARGUMENT...: Debian's Python if it has the modules, or else the one on the PATH.
python_with() {
    local python modules
    IFS=, read -ra modules <<<"$1"
    for python in /usr/bin/python3 python3; do
        if "$python" -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' \
            "${modules[@]}" 2>/dev/null; then
            without_bats "$python" -B "${@:2}"
            return
        fi
    done
    skip "Python lacks $1"
}

# wait_until COMMAND...: fails if it has not succeeded within 20 seconds.
wait_until() {
    local deadline=$((SECONDS + 20))
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "waited in vain for: $*" || return
        sleep 0.02
    done
}

# --- Asserting

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [ "$1" = "$2" ] || fail "expected: $2" "  actual: $1"
}

# assert_contains TEXT PART...
assert_contains() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || fail "'$part' is not in:" "$1" || return
    done
}

# refute_contains TEXT PART
refute_contains() {
    [[ $1 != *"$2"* ]] || fail "'$2' is in:" "$1"
}

# assert_lines TEXT [LINE...]: the text has just these lines, in any order.
assert_lines() {
    assert_equal "$(sort <<<"$1" | paste -sd ' ')" "$(printf '%s\n' "${@:2}" | sort | paste -sd ' ')"
}

# assert_ran [TARGET:ARGUMENT...]: the last xbench started just these tools, in any order. None: nothing ran.
assert_ran() {
    assert_lines "$(<"$TRACE")" "$@"
}

# assert_refused PART...: r.yaml is refused with these words, and nothing runs.
assert_refused() {
    sweep -2 && assert_lines "$(<"$TRACE")" && assert_contains "$stderr" "$@"
}

# ask SQL [ARGUMENT...]: prints r.yaml's answer, with commas between values and spaces between rows.
ask() {
    "$XBENCH" query r.yaml --format csv "$@" 2>/dev/null | join_rows
}

# query_rows SQL [ARGUMENT...]: the same in $output, from a query that must succeed.
query_rows() {
    xbench query r.yaml --format csv "$@" && output=$(join_rows <<<"$output")
}

join_rows() {
    tail -n +2 | tr -d '\r' | paste -sd ' '
}

# report_column NAME [FILE]: a column of a JSON report in $OUT (default results.json), joined by spaces.
report_column() {
    jq -r --arg name "$1" 'map(if has($name) then .[$name] | tostring else error("no column " + $name) end) | join(" ")' \
        "$OUT/${2:-results.json}"
}

# assert_column NAME 'VALUE...' [FILE]
assert_column() {
    local actual
    actual=$(report_column "$1" "${3-}") && assert_equal "$actual" "$2"
}
