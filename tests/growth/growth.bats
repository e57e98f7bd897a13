# Work grows no faster than the sweep. It is counted in instructions, which unlike times do not depend on the load.
# `make check-growth` runs these. They are no part of `make check`, since valgrind cannot run a sanitized program.

load ../cli/helpers

# count ARGUMENT...: notes the instructions of a command that starts no job, since a worker cannot start under valgrind.
count() {
    run -0 valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file="$SCRATCH/details" "$XBENCH" "$@"
    echo "$1 $(sed -n 's/.* I *refs: *//p' <<<"$output" | tr -d ,)" >>counts
}

# assert_linear FUNCTION: the function makes a project of the size that it is given, and counts commands in it. Eight
# times the size may take nine times the instructions, which leaves room for sorting.
assert_linear() {
    local size
    for size in 400 3200; do
        mkdir "$SCRATCH/$size"
        cd "$SCRATCH/$size" || return
        "$1" "$size"
    done
    paste ../400/counts counts | awk '{ print } !($2 > 0 && $4 < 9 * $2) { wrong = 1 } END { exit wrong || !NR }'
}

read_a_sweep() {
    run -0 "$XBENCH" -j2 --quiet
    count run
    count report
    count query 'SELECT count(*) FROM t1'
}

chain_of_targets() {
    seq "$1" | awk 'BEGIN { print "targets:\n  t0: {extract: {ms: {value: 0}}}" }
        { printf "  t%d: {needs: [t%d], extract: {ms: {value: 1}}}\n", $1, $1 - 1 }' >xbench.yaml
    read_a_sweep
}

row_of_cells() {
    echo "{axes: {n: [$(seq -s , "$1")]}, targets: {t1: {extract: {ms: {value: '\$n'}}}}}" >xbench.yaml
    read_a_sweep
}

files_in_and_out() {
    mkdir in
    seq -f in/%.0f "$1" | xargs touch
    echo "targets: {t1: {run: 'cp -r in \$dir/out', inputs: in, publish: out}}" >xbench.yaml
    read_a_sweep
    count clean
}

@test "work grows with the number of targets" {
    assert_linear chain_of_targets
}

@test "work grows with the number of cells" {
    assert_linear row_of_cells
}

@test "work grows with the number of files" {
    assert_linear files_in_and_out
}
