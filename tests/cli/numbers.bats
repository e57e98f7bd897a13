# Units, and the ways in which a number could be wrong without a word.
load helpers

@test "lines that wrk, perf, time, cargo and go printed are read in the units asked for" {
    write tools.txt <<'EOF'
             99%  950.00us
             1,234,567      cycles
        0.00user 0.00system 1:02.50elapsed 0%CPU (0avgtext+0avgdata 1636maxresident)k
        real	1m2.500s
        test sort ... bench:     231,909.79 ns/iter (+/- 283,702.57) = 344 MB/s
        BenchmarkSort-2   	     262	    137766 ns/op	  58.07 MB/s	    8216 B/op
EOF
    recipe <<'EOF'
        targets:
          go:
            run: cat tools.txt
            extract:
              wrk: {match: '99%\s+(\S+)', unit: ms}
              perf: {match: '(\S+)\s+cycles', decimal: '.'}
              gnu: {match: '(\S+)elapsed', unit: s}
              bash: {match: 'real\s+(\S+)', unit: s}
              cargo: {match: 'bench: +(\S+ ns)', decimal: '.', unit: us}
            rows: {match: '(?<time>\S+ ns/op)\s+(?<rate>\S+ MB/s)', units: {time: us/op, rate: GB/s}}
        reports: {all: {from: go, show: true}}
EOF
    sweep
    assert_contains "$output" 'time (us/op)' 'rate (GB/s)'
    query_rows 'SELECT wrk, perf, gnu, bash, cargo, time, rate FROM cells, go'
    assert_equal "$output" 0.95,1234567,62.5,62.5,231.90979,137.766,0.05807
}

@test "a column's unit comes from its cells, its name or the row below the header" {
    printf 'gpu, memory.used [MiB]\na, 512 MiB\nb, [N/A]\n' >cells.csv
    printf 'gpu, memory.used [MiB]\na, 512\nb, NA\n' >name.csv
    printf 'gpu;memory.used\n;MiB\na;512,0\nb;\n' >row.csv
    recipe <<'EOF'
        axes: {f: [cells, name, row]}
        targets:
          go: {rows: {file: '$root/$f.csv', units: {memory.used: GiB}}}
          nested: {rows: {read: {t: {file: '$root/$f.csv', units: {memory.used: KiB}}}, sql: 'SELECT sum("memory.used") AS m FROM t'}}
EOF
    sweep
    query_rows 'SELECT "memory.used" FROM go'
    assert_equal "$output" '0.5 "" 0.5 "" 0.5 ""'
    query_rows 'SELECT count(*) FROM nested WHERE m = 524288'
    assert_equal "$output" 3
    sed -i 's/GiB/W/' r.yaml
    sweep -1
    assert_contains "$stderr" "'512 MiB' cannot be converted from MiB to W" "'512' cannot be converted from MiB to W"
    sed -i 's/memory.used: W/memory.usd: GiB/' r.yaml
    sweep -1
    assert_contains "$stderr" "'units' names the column 'memory.usd', which the table lacks"
}

@test "a new unit reads the log again, and a record from before units only if it failed for one" {
    tool t 'echo t=$1'
    recipe <<'EOF'
        axes: {said: [2, 950us]}
        targets: {go: {run: ./t $said, extract: {t: {match: 't=(\S+)', better: lower}}}}
EOF
    sweep -1
    sed -i 's/better: lower/unit: ms/' r.yaml
    sweep
    assert_ran ''
    assert_column t '2 0.95'
    sed -i 's/unit: ms/unit: us/' r.yaml
    xbench -1 status r.yaml
    sweep
    assert_ran ''
    assert_column t '2 950'

    for record in "$OUT"/*/go/job.json; do
        jq --arg why "cannot read 't': '950us' is not a number" \
            'del(.units_key) | if .values.t == 950 then .status = "failed" | .reason = $why else . end' "$record" >old
        mv old "$record"
    done
    rm "$OUT/.xbench/index"
    xbench -1 status r.yaml
    assert_contains "$output" '1 fresh' '1 to read again'
    sweep
    assert_ran ''
    assert_column t '2 950'
}

@test "texts with units or marks sort by size, and best refuses them" {
    printf 'n 71.24W\nn 1,250W\nn idle\nn 99\nn 250.3W\n' >n.txt
    recipe <<'EOF'
        targets: {go: {run: cat n.txt, rows: {match: '^n (?<n>\S+)'}}}
        reports: {top: {from: go, sort: -n, columns: [n], file: results.json}}
EOF
    sweep
    assert_column n '1,250W 250.3W 99 71.24W idle'
    sed -i 's/sort: -n/best: {max: n}/' r.yaml
    sweep -1
    assert_contains "$stderr" "only numbers can be ranked" "'units'"
}

@test "expressions order results by size, and the recipe's own texts as Python does" {
    recipe <<'EOF'
        let: {sizes: "${sorted(['9', '10', '2k'])}", top: '${max(go.power)}'}
        axes: {w: ['71', '120']}
        targets:
          go: {run: echo $w W, extract: {power: '(.+)'}}
          all:
            axes: []
            run: echo $sizes ${min('9', '10')}
            extract: {said: '(.+)', most: {value: '${max(go.power)}'}, same: {value: $top}}
        reports: {r: {from: cells, where: "power and power > '100 W'", file: results.json}}
EOF
    sweep
    assert_column power '120 W'
    assert_equal "$(jq -r '.values | join(",")' "$OUT/all/job.json")" '10 2k 9 10,120 W,120 W'
}

@test "a gate fails when a side, or both, no longer print a benchmark" {
    recipe <<'EOF'
        params: {mute: nothing}
        axes: {side: [old, new], n: [1, 2]}
        targets:
          go:
            where: side == 'old' or n == 1
            shell: printf '%s\n' "$side small 1" "$side large 2" | grep -v -e $mute || true
            repeat: 6
            paired: side
            rows: {match: ' (?<name>\w+) (?<ms>\d+)'}
        reports:
          gate: {from: go, compare: {value: ms, across: side, baseline: old, by: name}, check: verdict != 'worse', file: ci.xml}
EOF
    sweep
    sweep -1 'mute=new large'
    assert_contains "$stderr" 'check failed for side=new n=1 name=large: a verdict needs 6 pairs'
    refute_contains "$stderr" name=small n=2:
    assert_contains "$(<"$OUT/ci.xml")" 'and there are 0</failure>'
    sweep -1 mute=new
    assert_contains "$stderr" name=small name=large
    sweep -1 mute=l
    assert_contains "$stderr" 'there are no samples to compare'
}

@test "a check says which nulls it passed over, and fails if it met nothing else" {
    recipe <<'EOF'
        axes: {said: [t=1, none]}
        targets:
          build: {axes: [], run: 'true'}
          go: {needs: build, run: echo $said, extract: {t: {match: 't=(\d+)', optional: true}}}
        reports:
          each: {from: jobs, check: t < 2}
          most: {sql: SELECT max(t) AS t FROM cells, check: t < 2}
          allowed: {check: t is null or t < 2}
EOF
    sweep build
    refute_contains "$stderr" report
    sweep
    assert_contains "$stderr" "report 'each': the check t < 2 passed over a null in 1 of the rows"
    sweep -1 said=none
    assert_contains "$stderr" "report 'each': check failed: t < 2 has only nulls" "report 'most': check failed"
    refute_contains "$stderr" allowed
}

@test "a check of the winner fails if no row can win" {
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets:
          go: {run: 'true', extract: {t: {match: '(\d+)', optional: true}}}
        reports:
          top: {best: {min: t}, check: t < 2}
          front: {pareto: {min: [t, n]}}
          later: {from: front, check: t < 2}
          none: {where: n > 2, best: {min: t}, check: t < 2}
EOF
    sweep --where 'n == 1'
    sweep -1
    assert_contains "$stderr" "'top': check failed: there is no winner" "'later': check failed"
    refute_contains "$stderr" "'none': check failed"
}

@test "a check without rows passes, and says so unless it lists offenders and had its data" {
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets:
          build: {axes: [], run: 'true'}
          go: {needs: build, run: echo 1, extract: {t: {match: 't=(\d+)', optional: true}, u: '(\d+)'}}
          lines: {run: 'true', rows: {match: 't=(?<t>\d+)'}}
        reports:
          empty: {from: lines, check: t < 2}
          query: {sql: SELECT * FROM lines WHERE t > 5, check: false}
          slow: {where: t > 5}
          later: {from: slow, check: false}
          filtered: {where: u > 5, check: n < 2}
          offenders: {from: jobs, where: u > 5, check: false}
EOF
    sweep build
    refute_contains "$stderr" report
    sweep
    assert_contains "$stderr" "'empty': nothing was checked: the table 'lines' has no rows" \
        "'query': nothing was checked" "'later': nothing was checked: 'where' dropped rows for a null" \
        "'filtered': nothing was checked: there are no rows"
    refute_contains "$stderr" offenders "'slow'"
}

@test "what would mislead is warned of before any job starts" {
    recipe <<'EOF'
        axes: {side: [a, b], v: [3.1, 3.10], n: [4]}
        failures: {oom: 'Traceback:[\r\n]+MemoryError'}
        targets:
          go: {run: 'true', repeat: 2, reject: ['bad\n', '(worse\R|x\n+)y', 'fine\n?', 'ok[^\n]*z', 'p\n|q', 'r(?!\n)']}
        reports:
          typo: {where: side == 'c' or n == '4' or v == '3.10' or side != 'd' or n == 4.0}
          lucky: {from: go, best: {min: seconds}}
          each: {from: go, best: {min: seconds, by: rep}}
          loose: {compare: {value: seconds, across: side, baseline: a}}
EOF
    xbench check r.yaml
    assert_contains "$stderr" "'bad\\n' needs a line end" "'(worse\\R|x\\n+)y' needs" 'MemoryError' \
        "report 'typo': the axis 'side' is never the text 'c'" "the axis 'n' is never the text '4'" \
        "report 'lucky': this ranks single repetitions" "report 'loose': the samples are not taken in pairs"
    assert_equal "$(wc -l <<<"$stderr")" 7
    sed -i 's/repeat: 2/&, paired: side/' r.yaml
    sweep --quiet
    assert_equal "$(wc -l <<<"$stderr")" 6
}

@test "no repetition is measured before a warm-up has ended" {
    tool t '[ -e $SCRATCH/warm ]; echo cold=$?; sleep 0.1; touch $SCRATCH/warm'
    recipe <<'EOF'
        targets: {go: {run: ./t, repeat: 3, warmup: 1, observe: false, extract: {cold: 'cold=(\d)'}}}
EOF
    sweep -j2
    query_rows 'SELECT cold FROM jobs'
    assert_equal "$output" '0 0 0'
}

@test "values come back from a record as they were, and JSON's floats read as numbers in YAML" {
    echo '{"@number": "7"}' >d.json
    recipe <<'EOF'
        targets:
          go:
            run: echo ${5 / 1000000} 12e4567
            extract:
              tag: {file: $root/d.json, json: .}
              word: {match: '^\S+', type: text}
              commit: '\S+$'
              tiny: {value: '${5 / 1000000}'}
EOF
    sweep
    rm "$OUT/.xbench/index" "$OUT/results.json"
    sweep
    assert_contains "$(<"$OUT/results.json")" '"tag": {"@number": "7"}, "word": "5e-06", "commit": "12e4567", "tiny": 5.0e-06'
}

@test "a column that a query scales loses its unit, and one that it aggregates keeps it" {
    recipe <<'END'
targets: {go: {run: echo 1500us, extract: {t: {match: '.+', unit: us}, u: {match: '.+', unit: us}}}}
reports:
  converted: {sql: "SELECT convert(t, 'us', 'ms') AS t, median(u) AS u FROM cells", show: true}
  divided: {sql: 'SELECT t / 1000.0 AS "t", count(*) AS n, u FROM cells', show: true}
END
    sweep
    refute_contains "$output" 't (us)'
    assert_equal "$(grep -c 'u (us)' <<<"$output")" 2
}

@test "bare numbers are not given a unit that their row contradicts" {
    printf '%s\n' name,t,time_unit a,950,ns 'b,[Not Supported],ns' >times.csv
    recipe <<<'targets: {go: {rows: {file: $root/times.csv, units: {t: us}}}}'
    sweep -1
    assert_contains "$stderr" "convert(t, time_unit, 'us')"
    sed -i 's/t: us/t: ns/' r.yaml
    sweep
    xbench query r.yaml --format json 'SELECT t FROM go'
    assert_equal "$(jq -c 'map(.t)' <<<"$output")" '[950,null]'
}
