#!/usr/bin/env bats
# How a result is read: patterns, rules, values, rows and checks, through the whole program.
# shellcheck disable=SC2016,SC2154

load helpers

@test "each way to fail has its status and reason, and no values" {
    tool t 'echo ms=1; case $1 in
        good) echo done;; silent) ;; nan) echo "loss is NaN"; echo done;; exit) exit 3;;
        crash) kill -SEGV $$;; full) echo "Error: Out Of Memory" >&2; exit 1;; esac'
    recipe <<'EOF'
        axes: {c: [good, silent, nan, exit, crash, full]}
        failures: {oom: {match: (?i)out of memory, expected: true}}
        targets: {go: {run: ./t $c, expect: ^done$, reject: NaN, extract: {ms: 'ms=(\d+)'}}}
EOF
    sweep -1
    assert_column status 'pass failed failed failed failed oom'
    assert_column ms '1 null null null null null'
    assert_contains "$(report_column reason)" 'pattern ^done$ rejected output: loss is NaN' \
        'exit status 3 killed by SIGSEGV Error: Out Of Memory'
    sweep c=good,full
    assert_ran
}

@test "a new pattern, rule or bound reads the kept log again" {
    tool t 'printf "10%%\r\033[1mms=\033[0m3.10\r\nms=7\n"'
    recipe <<<'targets: {go: {run: ./t x, expect: absent}}'
    sweep -1
    recipe <<'EOF'
        params: {most: 5}
        failures: {slow: {match: ms=7, expected: true}}
        targets: {go: {run: ./t x, extract: {ms: '^ms=(\S+)$'}, check: ms < most}}
EOF
    sweep
    assert_ran
    assert_contains "$(<"$OUT/results.csv")" pass 3.10
    sweep most=2
    assert_ran
    assert_column status slow
}

@test "values use axes, lets, earlier targets and each other" {
    tool t 'echo "{\"ms\": $1}"'
    recipe <<'EOF'
        axes: {n: [2, 4]}
        let: {work: '${n * 100}', per_ms: '${work / ms}'}
        targets:
          base: {axes: [], run: ./t 8, extract: {before: '\d+'}}
          go:
            run: ./t $n
            stdout: out.json
            extract:
              rate: {value: $per_ms, better: higher}
              gain: {value: '${base.before // ms}'}
              ms: {file: out.json, json: ms}
            check: {that: per_ms == 100, message: rate $rate}
EOF
    sweep
    assert_column gain '4 2'
    assert_equal "$(jq -c 'map(.rate == 100)' "$OUT/results.json")" '[true,true]'
}

@test "a file that the log names is copied once, and read from the copy" {
    tool t 'echo "{\"a\": $1, \"b\": 9}" >latest.json; echo "wrote latest.json"'
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets:
          go:
            run: ./t $n
            extract:
              v: {file: raw.json, json: a}
              raw: {match: wrote (\S+), type: file}
EOF
    sweep
    assert_column v '1 2'
    rm latest.json
    sed -i 's/json: a/json: b/' r.yaml
    sweep
    assert_ran
    assert_column v '9 9'
}

@test "rows are gathered and joined in SQL" {
    tool t 'echo "op add $1"; echo "op mul $(($1 * 10))"'
    printf 'name;weight\nadd;0,5\nmul;2\n' >weights.csv
    recipe <<'EOF'
        params: {least: 1}
        axes: {n: [1, 3]}
        targets:
          go: {run: ./t $n, rows: {match: '^op (?<name>\w+) (?<us>\d+)'}, check: len(rows) == 2}
          total:
            axes: []
            rows:
              read: {ops: '${go.rows}', w: $root/weights.csv}
              sql: SELECT name, sum(us * weight) + 0.5 AS cost FROM ops JOIN w USING (name) WHERE n >= :least GROUP BY 1
        reports: {costs: {from: total, file: results.json}}
EOF
    sweep
    assert_column cost '2.5 80.5'
    sweep least=2
    assert_ran
    assert_equal "$(jq '.[1].cost' "$OUT/results.json")" 60.5
}

@test "a line of totals is refused until the recipe says what it is, which runs nothing again" {
    tool t 'printf "phase,ms\\nload,1\\nsolve,2\\nTotal,3\\n"'
    recipe <<'EOF'
        targets: {go: {run: ./t, stdout: t.csv, rows: {file: t.csv, totals: null}}}
        reports: {phases: {from: go, file: results.json}}
EOF
    sweep -1
    assert_contains "$stderr" 't.csv:4: this seems to be a line of totals' "set totals to 'skip'"
    sed -i s/null/skip/ r.yaml
    sweep
    assert_column ms '1 2'
    sed -i s/skip/keep/ r.yaml
    sweep
    assert_ran
    assert_column ms '1 2 3'
    sed -i s/keep/drop/ r.yaml
    assert_refused "'totals' must be 'skip' or 'keep'"
}

@test "a kill rule sees a prompt that has no line end" {
    tool t 'printf "\033[1mPassword:\033[0m "; sleep 60'
    recipe <<<'targets: {go: {run: ./t x, timeout: 30s, failures: {asks: {match: "^Password: $", kill: true}}}}'
    sweep -1
    assert_column status asks
    assert_column reason Password:
}

@test "a value is found at the end of a very long line" {
    tool t 'head -c 20M /dev/zero; echo " cycles=7"'
    recipe <<<'targets: {go: {run: ./t x, extract: {cycles: {match: "cycles=([0-9]+)", pick: sum}}}}'
    sweep
    assert_column cycles 7
}

@test "a pattern that backtracks badly fails its job" {
    tool t 'printf "a%.0s" {1..60}; echo !'
    recipe <<<'targets: {go: {run: ./t x, reject: (a+)+$}}'
    sweep -1
    assert_contains "$(report_column reason)" '(a+)+$' backtracks
}

@test "mistakes in how a result is read stop the run before any job" {
    tool t
    recipe <<<'targets: {go: {run: ./t x, expect: a(}}'
    assert_refused r.yaml:1:36: 'wrong pattern'
    recipe <<<'targets: {go: {run: ./t x, extract: {v: {match: x, pick: lats}}}}'
    assert_refused lats last
    recipe <<<'targets: {go: {run: ./t x, extract: {speed: x}, check: sped > 1}}'
    assert_refused sped speed
    recipe <<<'targets: {go: {run: ./t x, rows: {read: {t: t.csv}, sql: "SELECT :nowhere FROM t"}}}'
    assert_refused nowhere
    recipe <<<'{let: {twice: "${2 * v}"}, targets: {go: {run: ./t x, extract: {v: {value: $twice}}}}}'
    assert_refused 'v -> twice -> v'
}

@test "a pattern that takes a piece of a number fails its job, unless it means to" {
    cat >cases <<'EOF'
time: ([\d.]+)|time: 1.5e-3s|only 1.5 of the number 1.5e-3
([\d.]+) ms|1.5e-3 ms|only 3 of the number 1.5e-3
(\d+) ms|took 12.5 ms|only 5 of the number 12.5
took (\d+)|took 0.93|only 0 of the number 0.93
([\d.]+) dB|gain=-3.5 dB|only 3.5 of the number -3.5
took.*(\d+)|took about 125|only 5 of the number 125: write .*?
(\d+) cycles|1,234,567 cycles|only 567 of the number 1,234,567
version (\d+)\.|version 3.10|=3.
version (\d+)|version 3.10.2|=3.
\d+(?=\.)|3.10|=3.
(\d+) done|batch-3 done|=3.
(\d{4})|20240101|=2024.
(\d+)$|a,12,345|=345.
sizes (\d+)|sizes 1,2|=1.
id (\d+)|id 12e4ab|=12.
got (\d+)|got 12. Next|=12.
EOF
    local pattern line wanted n=0
    echo 'targets:' >r.yaml
    while IFS='|' read -r pattern line wanted; do
        n=$((n + 1))
        echo "  t$n: {run: [echo, '$line'], extract: {v: '$pattern'}}" >>r.yaml
    done <cases
    cat >>r.yaml <<'EOF'
  last: {run: 'printf "1.5 ms\n7 ms"', extract: {v: {match: '(\d+) ms', pick: last}}}
  sum: {run: 'echo 128,256', extract: {v: {match: '\d+', pick: sum}}}
  text: {run: echo 3.10, extract: {v: {match: '\d+', type: text}}}
  table: {run: echo 1.5 ms, rows: {match: '(?<ms>\d+) ms'}}
EOF
    sweep -1
    n=0
    while IFS='|' read -r pattern line wanted; do
        n=$((n + 1))
        xbench query r.yaml "SELECT coalesce(reason, '=' || v || '.') AS got FROM t$n"
        assert_contains "$output" "$wanted"
    done <cases
    xbench query r.yaml "SELECT last.v || ' ' || sum.v || ' ' || text.v FROM last, sum, text"
    assert_contains "$output" '7 384 3'
    xbench query r.yaml "SELECT reason FROM jobs WHERE target = 'table'"
    assert_contains "$output" 'only 5 of the number 1.5'
}
