load helpers

# Six cells. b at n=2 is out of memory, b at n=10 measures nan, and the others n * 1.25 (b) or n * 1.5 (a).
# The recipe's `reports` come from standard input.
six_cells() {
    tool t '[ "$1$2" != b2 ] || { echo full; exit 1; }; [ "$1$2" != b10 ] || set -- b 0 nan; echo "us=$3"'
    recipe <<'EOF'
        params: {limit: 2, label: first}
        axes: {f: [b, a], n: [1, 2, 10]}
        let: {twice: '${us * 2}'}
        failures: {oom: {match: full, expected: true}}
        targets:
          go:
            run: ./t $f $n ${n * 1.5 if f == 'a' else n * 1.25}
            extract: {us: {match: 'us=(\S+)', unit: µs, better: lower}}
EOF
    write reports.yaml
    [ ! -s reports.yaml ] || { echo reports: && sed 's/^/  /' reports.yaml; } >>r.yaml
}

assert_file() {
    assert_equal "$(paste -sd ' ' "$OUT/$1")" "$2"
}

# on_terminal COLUMNS ARGUMENT...: sets output to what a terminal of that width gets as standard output.
on_terminal() {
    local command
    printf -v command '%q ' "$XBENCH" "${@:2}"
    output=$(without_bats script -qec "stty cols $1 rows 50; TERM=xterm $command 2>/dev/null" /dev/null </dev/null | tr -d '\r')
}

@test "without reports, cells is written twice and shown" {
    six_cells </dev/null
    sweep
    assert_equal "$(jq -c '.[0] | keys_unsorted' "$OUT/results.json")" \
        '["cell","f","n","status","reason","returncode","seconds","us"]'
    assert_equal "$(jq 'map(.us) == [1.25, null, null, 1.5, 3, 15]' "$OUT/results.json")" true
    assert_equal "$(wc -l <"$OUT/results.csv")" 7
    assert_contains "${lines[0]}" 'us (µs)'
    assert_contains "$output" '1.25 *' oom nan '* best'
    refute_contains "${lines[0]}" cell
    run ! grep -E '"seconds": [0-9]+\.[0-9]{7}' "$OUT/results.json"
}

@test "the steps apply in order: where, sort, limit, columns, format" {
    six_cells <<'EOF'
        top:
          where: us > 1.3
          sort: -us
          limit: $limit
          columns: [f, {time: us}, label, twice]
          format: {time: .3f, twice: 03d}
          file: [top.csv, top.tsv, top.jsonl, top.md]
EOF
    sweep
    assert_file top.csv 'f,time,label,twice a,15.000,first,030 a,3.000,first,006'
    assert_file top.tsv $'f\ttime\tlabel\ttwice a\t15.000\tfirst\t030 a\t3.000\tfirst\t006'
    assert_contains "$(<"$OUT/top.jsonl")" '"time": 15.000'
    assert_contains "$(<"$OUT/top.md")" '| a '
    sweep limit=1 label=second
    assert_ran
    assert_file top.csv 'f,time,label,twice a,15.000,second,030'
}

@test "nan and null sort last in both directions, and equal rows keep cell order" {
    six_cells <<'EOF'
        up: {sort: us, file: up.json}
        down: {sort: -us, file: down.json}
        plain: {sort: -n, file: plain.json}
EOF
    sweep
    assert_column cell 'f-b_n-1 f-a_n-1 f-a_n-2 f-a_n-10 f-b_n-10 f-b_n-2' up.json
    assert_column cell 'f-a_n-10 f-a_n-2 f-a_n-1 f-b_n-1 f-b_n-10 f-b_n-2' down.json
    assert_column f 'b a b a b a' plain.json
}

@test "a crash is never the best, by its time or by a value read on failure" {
    tool t 'echo "ms=$1"; [ "$1" != 1 ] && sleep 0.05'
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets: {go: {run: ./t $n, extract: {ms: {match: 'ms=(.*)', on_failure: true, better: lower}}}}
        reports:
          quick: {best: {min: seconds}, file: quick.json}
          least: {best: {min: ms}, file: least.json}
          each: {best: {max: ms, by: n}, file: each.json}
          ranked: {sort: ms, columns: [n, ms], file: ranked.json, show: true}
EOF
    sweep -1
    assert_column n 2 quick.json
    assert_column n 2 least.json
    assert_column n 2 each.json
    assert_column ms '2 1' ranked.json
    assert_contains "$output" '1 failed'
}

@test "a pivot keeps cell order, shows statuses, and marks the best of each row" {
    six_cells <<'EOF'
        grid: {pivot: {rows: n, columns: f, value: us}, show: true, file: grid.csv}
        sorted: {pivot: {rows: n, columns: f, value: us}, sort: -b, format: {us: .1f}, file: sorted.csv}
        later: {from: grid, where: b < a, file: later.json}
        unnamed: {pivot: {columns: f, value: status}, file: unnamed.csv}
EOF
    sweep
    assert_file grid.csv 'n,b,a 1,1.25,1.5 2,oom,3.0 10,nan,15.0'
    assert_file sorted.csv 'n,b,a 1,1.2,1.5 10,nan,15.0 2,oom,3.0'
    assert_column n 1 later.json
    assert_file unnamed.csv 'n,b,a 1,pass,pass 2,oom,pass 10,pass,pass'
    assert_equal "$output" "$(printf '%s\n' 'grid: us (µs) by n and f' ' n     b        a' ' 1  1.25 *   1.50' \
        ' 2   oom     3.00' '10   nan    15.00' '* best in its row')"
}

@test "a check names the rows that fail it, passes over nulls, and the file is still written" {
    six_cells <<'EOF'
        slow: {where: n < 10, check: us < limit, file: slow.json}
        worded: {where: f == 'a', check: {that: us < 2 * limit + 10, message: $us is too slow}}
        summary: {file: s.json, value: {passed: '${run.passed}', error: '${run.error}', rows: '${len(slow)}'}}
EOF
    sweep -1
    assert_contains "$stderr" "report 'slow': check failed for f-a_n-2: us < limit, with us=3" '15.0 is too slow'
    refute_contains "$stderr" 'check failed for f-b'
    assert_column n '1 2 1 2' slow.json
    assert_equal "$(jq -c '[.passed, .rows, (.error | test("f-a_n-2"))]' "$OUT/s.json")" '[false,4,true]'
    sweep -1
    sweep limit=4
    assert_equal "$(jq -c . "$OUT/s.json")" '{"passed":true,"error":null,"rows":4}'
}

@test "a value sees tables, targets, lets and earlier values; text is shown as it is" {
    tool t 'echo "v=$1"; echo made >"$XBENCH_DIR/out"'
    recipe <<'EOF'
        axes: {n: [3, 4]}
        let: {made: "${glob(once.dir + '/out')}"}
        targets:
          once: {axes: [], run: ./t 9, extract: {base: 'v=(.*)'}}
          go: {run: ./t $n, extract: {v: 'v=(.*)'}}
        reports:
          facts:
            file: facts.json
            value: {base: '${once.base}', all: '${go.v}', files: '${[basename(f) for f in made]}', first: '${jobs[0].command}'}
          listed: {value: {for: {c: $cells}, yield: {n: '${c.n}', sum: '${c.v + c.base}'}}, file: listed.csv}
          counted: {sql: SELECT max(sum) AS most FROM listed, file: counted.csv}
          words: {value: "base ${facts.base}\nsecond\e[31m line", show: true}
EOF
    sweep
    assert_equal "$(jq -c . "$OUT/facts.json")" '{"base":9,"all":[3,4],"files":["out"],"first":["./t","9"]}'
    assert_file listed.csv 'n,sum 3,12 4,13'
    assert_file counted.csv 'most 13'
    assert_equal "$output" $'base 9\nsecond\\x1b[31m line'
}

@test "a report that reads a file or a variable is made again though no result changed" {
    recipe <<'EOF'
        params: {who: '${env.WHO}'}
        targets: {go: {run: 'true'}}
        reports:
          file: {value: "${load('in.json')}", file: file.json}
          second: {from: file, file: second.json}
          variable: {where: env.WHO == 'b', file: variable.json}
          parameter: {columns: who, file: parameter.json}
EOF
    echo '[{"x": 1}]' >in.json
    WHO=a sweep
    echo '[{"x": 2}]' >in.json
    WHO=b sweep
    assert_column x 2 file.json
    assert_column x 2 second.json
    assert_column status pass variable.json
    assert_column who b parameter.json
}

@test "a report that cannot be made fails the run and leaves no old file" {
    recipe <<'EOF'
        targets: {go: {run: 'true'}}
        reports:
          sum: {value: "${sha256('in')}", file: sum.json}
          other: {file: other.json}
EOF
    touch in
    sweep
    [ -e "$OUT/sum.json" ]
    rm in "$OUT/other.json"
    sweep -1
    assert_contains "$stderr" "r.yaml:3:" "report 'sum'"
    [ ! -e "$OUT/sum.json" ]
    assert_column status pass other.json
}

@test "an unchanged report is left alone, and an edited one is put right" {
    six_cells </dev/null
    sweep
    before=$(stat -c '%i %y' "$OUT/results.json")
    echo edited >"$OUT/results.csv"
    sweep
    assert_equal "$(stat -c '%i %y' "$OUT/results.json")" "$before"
    assert_equal "$(wc -l <"$OUT/results.csv")" 7
}

@test "cells joins narrower targets, and tells apart values of one name" {
    tool t 'echo "v=$1"'
    recipe <<'EOF'
        axes: {a: [1, 2], b: [x]}
        targets:
          build: {axes: [a], run: ./t 1$a, extract: {size: 'v=(.*)', ms: 'v=(.*)'}}
          bench: {needs: build, run: ./t 2$a, extract: {ms: 'v=(.*)', A: 'v=(.*)', host: 'v=(.*)'}}
          alone: {axes: [], cell: alone, run: ./t 7, extract: {size: 'v=(.*)'}}
EOF
    sweep
    query_rows 'SELECT cell, a, size, build_ms, bench_ms, bench_A FROM cells'
    assert_equal "$output" 'alone,,7,,, a-1_b-x,1,11,11,21,21 a-2_b-x,2,12,12,22,22'
    query_rows "SELECT host, rep, max_rss_kb > 0, dir FROM jobs WHERE target = 'bench' AND a = 2"
    assert_equal "$output" "22,1,1,$OUT/a-2_b-x/bench"
    query_rows 'SELECT cell, a, rep, ms FROM build'
    assert_equal "$output" 'a-1,1,1,11 a-2,2,1,12'
    assert_equal "$(jq .size "$OUT/a-2/result.json")" 12
}

@test "a skipped cell has the status of its cause, and one without a name has null" {
    recipe <<'EOF'
        axes: {a: [1]}
        targets: {build: {axes: [], shell: exit 7}, go: {needs: build, run: 'true'}}
EOF
    sweep -1
    assert_equal "$(jq -c '.[] | [.status, .returncode, .seconds]' "$OUT/results.json")" '["failed",7,null]'
    query_rows 'SELECT cell IS NULL, status, returncode, command IS NULL FROM jobs'
    assert_equal "$output" '1,failed,7,0 0,skipped,,1'
}

@test "an axis keeps its spelling, and holds text where two values are one number" {
    recipe <<'EOF'
        axes: {python: [3.1, 3.10], rate: [1e-4]}
        targets: {go: {run: 'true'}}
        reports: {r: {columns: [python, rate], file: r.jsonl}}
EOF
    sweep
    assert_file r.jsonl '{"python": "3.1", "rate": 1e-4} {"python": "3.10", "rate": 1e-4}'
}

@test "a case's field can be a column and a condition" {
    recipe <<'EOF'
        axes: {case: {cases: {x: {size: 2}, y: {size: 5}}}}
        targets: {go: {run: 'true'}}
        reports: {r: {where: size > 3, columns: [case, size], file: r.csv}}
EOF
    sweep
    assert_file r.csv 'case,size y,5'
}

@test "a target's table has the rows of its passed jobs, and is empty without any" {
    tool t 'printf "N,ms\n7,$1\n8,$1\n" >"$XBENCH_DIR/t.csv"; [ "$1" != 2 ]'
    recipe <<'EOF'
        axes: {n: [1, 2]}
        failures: {odd: {returncode: 1, expected: true}}
        targets: {go: {run: ./t $n, rows: {file: t.csv}}}
        reports:
          all: {from: go, file: all.csv}
          top: {from: go, where: ms > 0, sort: ms, columns: [ms], format: {ms: .1f}, file: top.csv}
          sum: {sql: 'SELECT count(*) AS n, sum(a.ms) AS s FROM go a JOIN go b USING (ms)', file: sum.csv}
EOF
    sweep
    assert_file all.csv 'cell,n,rep,go_N,ms n-1,1,1,7,1 n-1,1,1,8,1'
    assert_file sum.csv 'n,s 4,4'
    sweep n=2
    assert_file top.csv ms
    assert_file sum.csv 'n,s 0,'
    sed -i 's/sort: ms/sort: mz/' r.yaml
    sweep -1
    assert_contains "$stderr" "unknown column 'mz'"
}

@test "SQL binds parameters as data, and sees earlier reports" {
    six_cells <<'EOF'
        good: {where: us > 0}
        total: {sql: 'SELECT f, count(*) AS c, :label AS l FROM good GROUP BY f LIMIT :limit', sort: -c, file: t.csv}
EOF
    sweep "label=x' OR '1"
    assert_file t.csv "f,c,l a,3,x' OR '1 b,1,x' OR '1"
    query_rows 'SELECT max(c) FROM total'
    assert_equal "$output" 3
}

@test "with --stale every report says which rows are, and a current result beats a stale one" {
    tool t 'echo "v=$(cat "$1")"'
    recipe <<'EOF'
        axes: {k: [a, b]}
        targets: {go: {run: ./t $k, extract: {v: 'v=(.*)'}}}
        reports:
          few: {columns: [k, v], sort: v}
          winner: {best: {min: v}, columns: k}
          grid: {pivot: {columns: k, value: v}}
EOF
    echo 1 >a
    echo 2 >b
    sweep
    echo 3 >a
    query_rows 'SELECT * FROM few'
    assert_equal "$output" 'b,2 a,'
    query_rows 'SELECT * FROM few' --stale
    assert_equal "$output" 'b,2,false a,1,true'
    query_rows 'SELECT * FROM winner' --stale
    assert_equal "$output" b,false
    query_rows 'SELECT * FROM grid' --stale
    assert_equal "$output" 1,2,true
}

@test "raw leaves a formula as it is" {
    recipe <<'EOF'
        axes: {v: ['=1+1'], x: [-2]}
        targets: {go: {run: 'true'}}
        reports:
          safe: {columns: [v, x], format: {x: .1f}, file: safe.csv}
          bare: {columns: [v], raw: true, file: bare.csv}
EOF
    sweep
    assert_file safe.csv "v,x '=1+1,-2.0"
    assert_file bare.csv 'v =1+1'
}

@test "sparse leaves null fields out of JSON, and keeps other empty values" {
    recipe <<'END'
    axes: {n: [0, 1]}
    targets:
      go: {extract: {odd: {value: '${n or null}', optional: true}}}
    reports:
      table: {columns: [n, odd], sparse: true, file: [t.json, t.jsonl, t.csv]}
      nested: {value: {a: null, b: [null, {c: null, d: false, e: ''}]}, sparse: true, file: v.json}
END
    sweep
    assert_equal "$(jq -c . "$OUT/t.json")" '[{"n":0},{"n":1,"odd":1}]'
    assert_equal "$(tr -d ' ' <"$OUT/t.jsonl")" $'{"n":0}\n{"n":1,"odd":1}'
    assert_equal "$(<"$OUT/t.csv")" $'n,odd\n0,\n1,1'
    assert_equal "$(jq -c . "$OUT/v.json")" '{"b":[null,{"d":false,"e":""}]}'
}

@test "JUnit XML has a case for each row, with failures, checks and expected failures" {
    tool t 'echo "ms=${#1}"; [ "$1" != bad ] && { [ "$1" != full ] || exit 9; }'
    recipe <<'EOF'
        axes: {k: [ok, bad, full, "<a href=\"x\">&\e\uFFFF"]}
        failures: {oom: {returncode: 9, expected: true}}
        targets: {go: {run: ./t $k, extract: {ms: 'ms=(.*)'}}}
        reports: {ci: {columns: [k, ms], check: ms < 5, file: ci.xml}}
EOF
    sweep -1
    found=$(python3 - "$OUT/ci.xml" <<'EOF'
import sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.argv[1]).find("testsuite")
print(*(suite.get(key) for key in ("name", "tests", "failures", "skipped")),
      *(case[0].get("type", case[0].tag) for case in suite), suite[1].get("name"), suite[3][1].text[:16])
EOF
    )
    assert_equal "$found" 'ci 4 2 1 system-out failed skipped check k-bad k: <a href="x">&'
}

@test "wide characters line up, and text cannot steer the terminal" {
    recipe <<'EOF'
        axes: {name: [日本語, "a\e[2J"]}
        targets: {go: {run: 'true', extract: {third: {value: '${len(name) / 3}'}}}}
        reports: {r: {columns: [name, third], show: true}}
EOF
    sweep
    assert_equal "$output" "$(printf '%s\n' r 'name      third' '日本語    1.000' 'a\x1b[2J  1.667')"
}

@test "on a terminal long text is cut, and a huge default table is not dumped" {
    recipe <<'EOF'
        axes: {n: 1..120, text: ['a sentence that goes on for much longer than any narrow window is wide']}
        targets: {go: {extract: {v: {value: '${(n - 77) ** 2}', better: lower}}}}
EOF
    on_terminal 50 r.yaml --color never
    assert_contains "$output" '…' ' 0 *' '... 46 more' 'all 120 rows'
    assert_equal "$(LC_ALL=C.UTF-8 wc -L <<<"$output")" 50
    [ "$(wc -l <<<"$output")" -lt 40 ]
    sweep
    assert_equal "${#lines[@]}" 122
}

@test "on a terminal a column that SQL named cell may hold a number" {
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets: {go: {run: 'true'}}
        reports: {a: {sql: 'SELECT n, 70 + n AS cell FROM cells'}, b: {from: a, show: true}}
EOF
    on_terminal 80 r.yaml --color never
    assert_contains "$output" 71 72
}

# refuses REPORT WORD...: a report with these keys is refused before anything runs, with its line.
refuses() {
    recipe <<EOF
        axes: {k: [a, b.csv]}
        cell: \$k
        targets: {once: {axes: [], run: ./t}, go: {run: ./t, extract: {ms: x}, rows: {match: '(?<us>.)'}}}
        reports:
          first: {file: first.json}
          second: {$1}
          third: {}
EOF
    assert_refused r.yaml:6: "${@:2}"
}

@test "wrong keys are refused before the run" {
    tool t
    refuses 'colums: [k]' "did you mean 'columns'"
    refuses 'best: {min: ms, max: ms}' "either 'min' or 'max'"
    refuses 'best: {min: ms}, pivot: {columns: k, value: ms}' "both 'best' and 'pivot'"
    refuses 'value: 1, sort: ms' "both 'value' and 'sort'"
    refuses 'pivot: {rows: k, value: ms}' "needs 'columns'"
    refuses 'plot: {x: k}' "needs 'y'"
    refuses 'limit: -1' limit
    refuses 'columns: [k, k]' twice
    refuses 'format: {ms: .2q}' .2q
}

@test "unknown names are refused before the run" {
    tool t
    refuses 'columns: [mss]' "unknown column 'mss'" "did you mean 'ms'"
    refuses 'from: go, sort: usec' "unknown column 'usec'"
    refuses 'columns: {time: ms}, sort: time' "knows this one as 'ms'"
    refuses 'columns: {time: ms}, format: {ms: d}' "unknown column 'ms'"
    refuses 'where: mz > 1' "unknown name 'mz'"
    refuses 'from: job' "did you mean 'jobs'"
    refuses 'from: third' 'only the reports before it'
    refuses 'sql: SELECT mz FROM first' mz
    refuses 'sql: SELECT :nothing' nothing
    refuses 'sql: SELECT ms AS t FROM cells, plot: {x: t, y: ms}' "unknown column 'ms'"
    refuses 'pivot: {columns: k, value: ms}, sort: c' "unknown column 'c'"
    refuses 'compare: {value: ms, across: k, baseline: c}' "no value of the axis 'k'"
    refuses 'compare: {value: ms, across: k, baseline: a}, check: ration < 1' "did you mean 'ratio'"
    refuses 'from: cells, compare: {value: ms, across: k, baseline: a}' "'rep'"
    refuses "value: '\${run.pased}'" "did you mean 'passed'"
    refuses "value: '\${go.folder}'" "no field 'folder'"
}

@test "a word that a status or verdict never holds is refused, and usual slips get their remedy" {
    tool t
    refuses "where: status == 'passed'" "'status' is never 'passed'" pass,
    refuses "check: \"status not in ['failed', 'oom']\"" "never 'oom'"
    refuses "compare: {value: ms, across: k, baseline: a}, check: \"'slower' != verdict\"" "never 'slower'" worse
    refuses "compare: {value: ms, across: k, baseline: a}, where: ratio > 1" 'a second report'
    refuses 'sort: ms desc' 'write -ms'
    refuses "columns: {half: '\${ms / 2}'}" "under 'let'"
    recipe <<'EOF'
        targets: {go: {run: ./t, failures: {oom: memory}}}
        reports:
          rule: {check: status != 'oom'}
          own: {sql: "SELECT 'fine' AS status", check: status == 'fine'}
EOF
    sweep
}

@test "text among numbers is never passed over for a winner, a ratio or a median" {
    tool t '[ "$1$2" = b2 ] && echo "$ODD" || echo "1$2"'
    recipe <<'EOF'
        params: {odd: 9 ms}
        axes: {k: [a, b]}
        targets: {go: {run: ./t $k $rep, env: {ODD: $odd}, repeat: 3, extract: {ms: .+}}}
        reports:
          all: {file: results.json}
          least: {from: jobs, best: {min: ms}, file: least.json}
          ratios: {compare: {value: ms, across: k, baseline: a}, file: ratios.json}
EOF
    sweep -1
    assert_column ms '12 9 ms'
    assert_contains "$stderr" "report 'least': 'ms' is the text '9 ms' for k-b/go" "report 'ratios': 'ms' is the text"
    sweep odd=OOM
    assert_column ms 11 least.json
    assert_column n 2 ratios.json
}

@test "a file in the way of anything else is refused" {
    tool t
    refuses 'file: out.txt' .jsonl
    refuses 'file: ./x/../first.json' "'first' already writes"
    refuses 'file: [a.csv, b.csv]' "the cell 'b.csv'"
    refuses 'file: a/go/x.json' 'job a/go'
    refuses 'file: once/x.json' 'job once'
    refuses 'file: a/result.json' result.json
    mkdir notes
    refuses 'value: x, file: $root/notes' 'notes is a folder'
    refuses 'value: x, file: ..' 'artifacts is a folder'
    refuses 'file: .xbench/x.json' .xbench
    refuses 'file: $root/.xbench/x.json' .xbench
    recipe <<<"{axes: {k: [results.json]}, cell: \$k, targets: {go: {run: ./t}}}"
    assert_refused r.yaml:1: "'results.json'" "report's file"
}

@test "the compression recipe measures each tool and level" {
    xbench "$SOURCE/recipes/compression.yaml" -o "$OUT" lines=2000 level=1,6
    assert_column tool 'gzip gzip xz xz'
    assert_column status 'pass pass pass pass'
    assert_equal "$(jq '.[0].size' "$OUT/results.json")" "$(gzip -1 <"$OUT/corpus/access.log" | wc -c)"
    jq -e '.[3].size < .[0].size and all(.ratio > 3 and .time > 0)' "$OUT/results.json"
    assert_contains "$output" 'size (bytes)' 'time (ms)'
}
