#!/usr/bin/env bats
# The output of real tools in ../shared/data, as xbench reads it and as Python does.

load helpers

DATA=$XBENCH_SHARED/data

setup() {
    project_setup
    [ -d "$DATA" ] || skip 'the files are in ../shared/data, which is not here'
}

# rows_of FILE [KEYS]: writes the file's rows to $OUT/rows.json.
rows_of() {
    recipe <<END
    params: {path: {required: true, type: path}}
    targets: {read: {rows: {file: \$path, ${2-}}}}
    reports: {rows: {from: read, file: rows.json}}
END
    sweep --path "$1"
}

# same_table KIND FILE [KEYS]
same_table() {
    rows_of "${@:2}"
    python3 "$BATS_TEST_DIRNAME/real_data.py" "$1" "$2" "$OUT/rows.json" || fail "in $2"
}

@test "every cell of the tracy captures" {
    for file in "$DATA"/tracy/*; do
        same_table table "$file"
    done
}

@test "every cell of tt-perf-report's files" {
    for file in "$DATA"/tt-perf-report/*; do
        same_table table "$file"
    done
}

@test "every cell of rocprof's file, with its long names, and of ncu's, with its messages and short rows" {
    same_table table "$DATA/other/rocprof_results.stats.csv"
    same_table table "$DATA/other/ncu_cublaslt.log"
}

@test "the table in an NCCL log" {
    same_table nccl "$DATA/other/nccl_allreduce.log" \
        "match: '^ *(?<bytes>\d+) +\d+ +float +sum +(?<us>\S+) +\S+ +(?<busbw>\S+) +(?<error>\S+)'"
}

@test "Google Benchmark's rows" {
    rows_of "$DATA/other/gbench_output.json" 'json: benchmarks'
    python3 - "$DATA/other/gbench_output.json" "$OUT/rows.json" <<'END'
import json, sys
source, got = (json.load(open(path)) for path in sys.argv[1:])
assert [{name: row[name] for name in got[0] if name not in ("cell", "rep")} for row in got] == source["benchmarks"], got
END
}

@test "fio's document, and values under keys with dots and spaces" {
    recipe <<'END'
    params: {path: {required: true, type: path}}
    targets:
      read:
        extract:
          all: {file: $path, json: .}
          p99: {file: $path, json: 'jobs[0].read.clat_ns.percentile["99.000000"]'}
          block: {file: $path, json: 'jobs[0]["job options"].bs'}
END
    sweep --path "$DATA/other/fio_randread-1-1.json"
    python3 - "$DATA/other/fio_randread-1-1.json" "$OUT/results.json" <<'END'
import json, sys
source, (got,) = (json.load(open(path)) for path in sys.argv[1:])
job = source["jobs"][0]
assert got["all"] == source
assert (got["p99"], got["block"]) == (job["read"]["clat_ns"]["percentile"]["99.000000"], job["job options"]["bs"]), got
END
}
