#!/usr/bin/env bats
# A job's time and memory are its own: not xbench's, and not those of the job before it.

load helpers

# holds CONDITION: it is true of `jobs`, where each target's row is a table of its name.
holds() {
    xbench query r.yaml --format csv "WITH $(sed -E "s/\w+/job_& AS (SELECT * FROM jobs WHERE target = '&')/g" <<<"$1")
        SELECT $2 AS holds FROM $(sed -E 's/\w+/job_& &/g' <<<"$1")"
    [ "${lines[1]%$'\r'}" = 1 ] ||
        fail "not so: $2" "$("$XBENCH" query r.yaml 'SELECT target, seconds, user_seconds, system_seconds, max_rss_kb FROM jobs')"
}

@test "peak memory is what the job allocates" {
    recipe <<'END'
        targets:
          small: {run: [python3, -c, 'b"x" * (1 << 20)']}
          large: {run: [python3, -c, 'b"x" * (101 << 20)']}
END
    sweep
    holds 'small, large' '(large.max_rss_kb - small.max_rss_kb) / 1024 BETWEEN 90 AND 110'
}

# AddressSanitizer otherwise holds on to what is freed.
free_at_once() {
    export ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=0:allocator_release_to_os_interval_ms=0
}

@test "what the worker holds for a job is not the job's memory" {
    free_at_once
    recipe <<'END'
        let: {text: "${'x' * 1000000}"}
        targets:
          early: {run: 'true'}
          large: {run: 'true', needs: [early], files: {text.json: '${[text for i in range(30)]}'}}
END
    sweep -j1
    [ "$(wc -c <"$OUT/large/text.json")" -gt 30000000 ]
    holds 'early, large' 'large.max_rss_kb < early.max_rss_kb + 15000'
}

@test "reading a huge table is in the memory of neither that job nor the next" {
    free_at_once
    { echo text; printf 'x%0500000d\n' {1..30}; } >huge.csv
    recipe <<'END'
        targets:
          early: {run: 'true'}
          reader: {run: 'true', needs: [early], inputs: huge.csv, rows: {file: $root/huge.csv}}
          late: {run: 'true', needs: [reader]}
END
    sweep -j1
    holds 'early, reader, late' 'max(reader.max_rss_kb, late.max_rss_kb) < early.max_rss_kb + 10000'
}

@test "CPU time is the job's and its children's, and neither waiting nor a stamp's" {
    tool spin 'python3 -c "import time
while time.process_time() < 0.3: pass"; true'
    recipe <<'END'
        targets:
          busy: {run: ./spin}
          idle: {run: sleep 0.2, needs: [busy], stamps: {slow: ./spin}}
END
    sweep -j1
    holds busy 'user_seconds + system_seconds >= 0.3'
    holds idle 'user_seconds + system_seconds < 0.1'
}

@test "a job of one thread uses no more CPU time than wall time" {
    recipe <<<"targets: {go: {run: 'true', repeat: 30}}"
    sweep -j1
    holds go 'max(user_seconds + system_seconds - seconds) < 0.00002 AND min(user_seconds + system_seconds) > 0'
}
