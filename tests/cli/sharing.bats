#!/usr/bin/env bats
# Reports that choose rows, text files, and what people read on a terminal or in a pull request.

load helpers

# points REPORTS: e is the best in both values, and runs out of memory.
points() {
    recipe <<EOF
        axes:
          k: {cases: {a: {l: 1, r: 10, g: x}, b: {l: 2, r: 30, g: x}, c: {l: 3, r: 20, g: x}, d: {l: 4, r: 40, g: y},
                      twin: {l: 2, r: 30, g: x}, e: {l: 0, r: 99, g: z}}}
        failures: {oom: {returncode: 1, expected: true}}
        targets:
          go:
            run: ./t \$k
            extract:
              time: {value: \$l, unit: ms, better: lower, on_failure: true}
              rate: {value: \$r, better: higher, on_failure: true}
        reports: $1
EOF
    [ -e t ] || tool t '[ "$1" != e ]'
}

# html: the Markdown in $output as GitHub's parser reads it.
html() {
    cmark-gfm --unsafe -e table -e strikethrough <<<"$output"
}

@test "top keeps the best rows of each group, and a group without any is named" {
    points '{two: {best: {max: rate, top: 2, by: g}, columns: k, file: two.json, show: true}, all: {best: {min: time, top: 99}, file: all.json}}'
    sweep
    assert_column k 'b twin d' two.json
    assert_column k 'a b twin c d' all.json
    assert_contains "$output" 'no winner' 'g=z'
}

@test "a cell that has not run is not the best by its axis" {
    recipe <<<'{axes: {n: [1, 2, 4]}, targets: {go: {run: "true"}}, reports: {top: {best: {max: n}, file: top.json}}}'
    sweep --where 'n < 4'
    assert_column n 2 top.json
}

@test "the front keeps ties, and leaves out what is beaten or failed" {
    points '{front: {pareto: {min: time, max: rate}, file: front.json}}'
    sweep
    assert_column k 'a b d twin' front.json
}

@test "the front is that of its definition, for two and three columns" {
    recipe <<'EOF'
        axes: {n: 1..300}
        let: {g: '${n % 3}'}
        targets:
          go: {extract: {a: {value: '${n * n * 7 % 23}'}, b: {value: '${n * 31 % 17}'}, c: {value: '${n * n * n % 13}'}}}
        reports:
          all: {columns: [n, g, a, b, c]}
          two: {from: all, pareto: {min: a, max: b, by: g}}
          three: {from: all, pareto: {min: [a, c], max: b}}
EOF
    sweep
    local name beats
    for name in two three; do
        beats='o.g = r.g AND o.a <= r.a AND o.b >= r.b AND (o.a < r.a OR o.b > r.b)'
        [ $name = two ] || beats='o.a <= r.a AND o.b >= r.b AND o.c <= r.c AND (o.a < r.a OR o.b > r.b OR o.c < r.c)'
        xbench query r.yaml --format csv "SELECT n FROM \"all\" r WHERE NOT EXISTS (SELECT 1 FROM \"all\" o WHERE $beats)"
        [ "${#lines[@]}" -gt 3 ]
        assert_equal "$("$XBENCH" query r.yaml --format csv "SELECT n FROM $name")" "$output"
    done
}

@test "mistakes in pareto, top, facet and a text file are refused before the run" {
    points '{r: {pareto: {min: time}}}' && assert_refused 'two columns or more'
    points '{r: {pareto: {min: time, max: time}}}' && assert_refused "'time' twice"
    points '{r: {pareto: {min: time, max: rat}}}' && assert_refused "did you mean 'rate'"
    points '{r: {pareto: {min: time, max: rate}, best: {min: time}}}' && assert_refused "both 'best' and 'pareto'"
    points '{r: {best: {min: [time, rate]}}}' && assert_refused "'pareto' takes several"
    points '{r: {best: {min: time, top: 0}}}' && assert_refused "'top'"
    points '{r: {plot: {x: time, y: rate, facet: kk}}}' && assert_refused "unknown column 'kk'"
    points '{r: {value: {a: 1}, file: a.jsn}}' && assert_refused 'tells no format'
    points '{r: {file: a.h}}' && assert_refused 'tells no format'
}

@test "text is written as it is, and goes when it can no longer be made" {
    points '{win: {best: {max: rate}}, header: {value: "#define K ${win[0].k}", file: [tuned.h, BEST]}}'
    sweep
    printf '#define K d' | cmp - "$OUT/tuned.h"
    cmp "$OUT/BEST" "$OUT/tuned.h"
    points '{win: {best: {max: rate}}, header: {value: $win, file: tuned.h}}'
    sweep -1
    assert_contains "$stderr" 'tuned.h needs text'
    [ ! -e "$OUT/tuned.h" ]
}

@test "versions sort as versions, and fractions as numbers" {
    local values
    for values in '3.8 3.9 3.10 3.11:' '3.9 3.10:' '3.9 3.11 3.12:' '1.2.9 1.2.10 1.10.0:' '0.5 0.25 0.125:0.125 0.25 0.5' \
        '1.5 1.25:1.25 1.5' '0.5 0.10:0.10 0.5'; do
        local listed=${values%:*} sorted=${values#*:}
        recipe <<<"{axes: {v: [${listed// /, }]}, targets: {go: {run: 'true'}}, reports: {r: {sort: v, columns: v, file: v.csv}}}"
        sweep
        assert_equal "$(tail -n +2 "$OUT/v.csv" | paste -sd ' ')" "${sorted:-$listed}"
    done
}

@test "a query's rows that failed or are stale are not the best" {
    points '{q: {sql: "SELECT k, time FROM cells", show: true}, least: {value: "${min(go.time)} ms", show: true}}'
    sweep
    assert_contains "$(tr -s ' ' <<<"$output")" $'\na 1 *\n' $'\ne 0 oom\n'
    refute_contains "$output" stale
    echo '# edited' >>t
    sweep --where 'k == "c"'
    xbench report r.yaml --stale
    assert_contains "$(tr -s ' ' <<<"$output")" $'\na 1 stale\n' $'\nc 3\n' $'1 ms\nmade from'
}

@test "labels are cut only so far that they still differ" {
    local name=a-rather-long-name-of-a-model values
    for values in "$name-1, $name-2" "1-$name, 2-$name" "$name-1-$name, $name-2-$name" \
        "x-$name-1-$name, x-$name-2-$name, y-$name-1-$name" "模型模型模型模型模型模型模型模型一, 模型模型模型模型模型模型模型模型二"; do
        recipe <<<"{axes: {m: [$values]}, targets: {go: {run: 'true'}}, reports: {r: {columns: [m, status], show: true}}}"
        run script -qec "stty cols 26; '$XBENCH' r.yaml --quiet --color never" /dev/null
        assert_contains "$output" '…'
        assert_equal "$(sort <<<"$output" | uniq -d)" ''
        [[ $values == x-* ]] || [ "$(tr -d '\r' <<<"$output" | LC_ALL=C.UTF-8 wc -L)" -le 26 ]
    done
}

@test "on a terminal, no cell column that repeats the axes pushes the values out" {
    recipe <<<'{axes: {m: [one, two]}, targets: {go: {extract: {v: {value: 7}}}}, reports: {r: {show: true}}}'
    run script -qec "stty cols 40; '$XBENCH' r.yaml --quiet --color never" /dev/null
    assert_equal "$(tr -s ' ' <<<"${lines[1]}")" $'m status reason seconds v\r'
    sweep
    assert_contains "$output" m-one
}

@test "an extreme ratio is neither zero nor a row of digits" {
    recipe <<<"{axes: {v: [1, 1e30]}, targets: {go: {repeat: 6, paired: v, extract: {size: {value: \$v}}}},
        reports: {r: {compare: {value: size, across: v}, show: true}}}"
    sweep
    assert_contains "$output" '1e+30x higher'
}

@test "a comparison is put in words, and Markdown starts with the verdict" {
    recipe <<'EOF'
        axes: {side: {cases: {old: {t: 93}, fast: {t: 10}, same: {t: 93}, slow: {t: 111.6}}}}
        targets:
          go: {repeat: 6, paired: side, extract: {time: {value: $t, unit: ms}, size: {value: $t}}}
        reports:
          gate: {compare: {value: time, across: side, baseline: old}, check: verdict != 'worse', show: true}
          sizes: {compare: {value: size, across: side, baseline: old}, show: true}
EOF
    sweep -1
    assert_contains "$output" '9.3x faster' 'no difference' '1.20x slower' '9.3x lower' '1.20x higher'
    xbench -1 report r.yaml --format md
    assert_equal "${lines[0]}" '### Failed: r.yaml'
    assert_contains "${lines[2]}" "report 'gate': check failed"
    assert_equal "${lines[3]}" '- **1.20x slower**: time of side=slow against side=old (gate)'
    assert_contains "$output" 'as far as can be told: 1 of 3 (gate)'
    sed -i 's/111.6/93.002/' r.yaml
    sweep -1
    assert_contains "$output" '1.00002x slower'
}

@test "Markdown has units, the best and the failures, and says when results are stale" {
    points '{all: {columns: [k, status, time], show: true}}'
    tool t '[ "$1" != e ] || { echo "out of memory"; exit 1; }'
    sweep
    xbench report r.yaml --format md
    assert_contains "$(html)" '<h3>Passed: r.yaml' '5 pass, 1 oom as expected' '>time (ms)</th>' '<strong>1</strong> *' \
        '<summary>1 job did not pass' '<code>out of memory'
    echo '# edited' >>t
    xbench -1 report r.yaml --format md
    assert_contains "$output" '### Incomplete' '6 stale and left out'
    xbench report r.yaml --format md --stale
    assert_contains "$output" '### Passed, on stale results'
    xbench -2 report r.yaml --format csv
}

@test "in Markdown, what a recipe or a job wrote stays text" {
    recipe <<'EOF'
        axes: {k: ['<img src=x> | **b** [l](u) `c` ~~s~~ @all', '# h']}
        targets: {go: {run: ./t $k}}
        reports:
          '<i>': {description: "<script>\n# h", columns: [k, {'<u>|': status}], show: true}
          text: {value: "```\n</details><img src=x>\n\n# h", show: true}
EOF
    tool t 'printf "\`\`\`\n</details>\n\n%s\n" "$1"; exit 1'
    sweep -1
    xbench report r.yaml --format md
    assert_equal "$(html | grep -o '<[a-z][a-z0-9]*' | sort -u | tr -d '<' | paste -sd ' ')" \
        'code details h3 h4 p pre strong summary table tbody td th thead tr'
    assert_equal "$(html | grep -c '<td')" 4
    refute_contains "$(grep -v '^    ' <<<"$output")" '@all'
}

@test "Markdown fits a comment, keeps the best row and small reports, and counts what it left out" {
    recipe <<'EOF'
        axes: {n: 1..1500}
        let: {words: a line that is long enough to fill the page soon}
        targets: {go: {extract: {v: {value: '${(n - 1400) ** 2}', better: lower}}}}
        reports:
          big: {columns: [n, words, v], show: true}
          again: {from: big, show: true}
          small: {from: big, limit: 3, show: true}
EOF
    sweep
    xbench report r.yaml --format md
    [ "$(wc -c <<<"$output")" -le 65000 ] && [ "$(wc -c <<<"$output")" -gt 60000 ]
    assert_equal "$(grep -c '^| 1400 .*\*\*0\*\*' <<<"$output")" 2
    assert_equal "$(awk '/^\| [0-9]/ { n++ } /^\*Left out/ { n += $3 } END { print n }' <<<"$output")" 3003
}
