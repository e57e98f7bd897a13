# When report.html is written, rewritten and removed. html.bats looks at what it shows.
load helpers

# Two cells, whose value is their n times the number in the file `factor`. More of the recipe comes from standard input.
two_cells() {
    echo 100 >factor
    tool t '[ ! -e "$SCRATCH/hold" ] || read -r <"$SCRATCH/hold"; echo "v=$(($1 * $(<"$2")))"'
    write more.yaml
    recipe <<'EOF'
        axes: {n: [1, 2]}
        targets:
          go: {run: ./t $n factor, extract: {v: 'v=(\d+)'}}
EOF
    cat more.yaml >>r.yaml
}

# page_data FILTER: asks jq about the data of report.html.
page_data() {
    sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' "$OUT/report.html" | jq -cr "$1"
}

page_has_values() {
    [ "$(page_data '.cells.columns[] | select(.name == "v") | .entries.distinct')" = "$1" ]
}

@test "only report writes the page; then runs keep it current, and clean removes it" {
    two_cells </dev/null
    sweep
    [ ! -e "$OUT/report.html" ]
    xbench report r.yaml
    assert_contains "$stderr" "wrote artifacts/r/report.html"
    page_has_values '[100,200]'

    echo 7 >factor
    sweep --where 'n == 1'
    page_has_values '[7,null]'
    sweep
    page_has_values '[7,14]'
    xbench clean r.yaml --where 'n == 1'
    page_has_values '[null,14]'
    xbench clean
    [ ! -e "$OUT" ]
}

@test "the page drops stale results while their jobs still run" {
    two_cells </dev/null
    sweep
    xbench report r.yaml
    echo 7 >factor
    mkfifo "$SCRATCH/hold"
    "$XBENCH" r.yaml >/dev/null 2>&1 3>&- &
    local pid=$! dropped=0
    wait_until page_has_values '[null]' || dropped=$?
    kill "$pid"
    wait "$pid" || true
    assert_equal "$dropped" 0
}

@test "stale results reach the page only with --stale, and leave it with the next run" {
    two_cells </dev/null
    sweep
    echo 7 >factor
    xbench -1 report r.yaml
    [ ! -e "$OUT/report.html" ]
    xbench report r.yaml --stale
    page_has_values '[100,200]'
    assert_equal "$(page_data .cells.states)" '[4,4]'
    echo 100 >factor
    sweep
    assert_ran
    assert_equal "$(page_data .cells.states)" '[0,0]'
}

@test "a run that changes nothing does not make the page again, even if a report reads the environment" {
    recipe <<'EOF'
        targets:
          go: {shell: echo first; exit 1}
        reports:
          who: {value: '${env.WHO}'}
EOF
    WHO=me sweep -1
    WHO=me xbench report r.yaml
    echo second >"$OUT/go/run.log"
    WHO=me sweep -1
    assert_equal "$(page_data '.jobs.logs.distinct[0]')" first
    WHO=you sweep -1
    assert_equal "$(page_data '[.reports[0].value, .jobs.logs.distinct[0]]')" '["you","second"]'
}

@test "a run reads only the records that the page lacks, and what it keeps of the others is only a shortcut" {
    recipe <<'EOF'
        axes: {n: 1..3}
        targets:
          go: {run: cat in$n, env: {N: $n, WHERE: $root}, extract: {v: '\d+'}}
EOF
    tee in1 in2 in3 <<<5
    sweep
    xbench report r.yaml
    echo 6 >in2
    traced_sweep openat
    assert_equal "$(grep -o 'n-[0-9]/go/job.json", O_RDONLY' "$SCRATCH/calls" | cut -d/ -f1 | sort -u)" n-2
    page_has_values '[5,6]'

    cp "$OUT/report.html" "$SCRATCH/page"
    for size in 150 0; do
        truncate -s "$size" "$OUT/.xbench/page"
        xbench report r.yaml
        cmp "$OUT/report.html" "$SCRATCH/page"
    done
    mv "$PWD" "$SCRATCH/moved"
    cd "$SCRATCH/moved"
    OUT=$PWD/artifacts/r
    xbench report r.yaml
    assert_contains "$(page_data '.jobs.settings.distinct[0]')" "WHERE=$(pwd -P)"
}

@test "the page is kept current when another report cannot be written" {
    two_cells </dev/null
    sweep
    xbench report r.yaml
    rm "$OUT/results.json"
    mkdir "$OUT/results.json"
    echo 7 >factor
    sweep -3
    page_has_values '[7,14]'
}

@test "a report named report.html has each run write the whole page" {
    two_cells <<'EOF'
        reports:
          page: {file: ../r/report.html}
EOF
    sweep
    page_has_values '[100,200]'
}

@test "a cell or a folder named report.html is refused" {
    two_cells <<<'reports: {x: {file: report.html/x.json}}'
    assert_refused "report.html cannot be a folder"
    two_cells <<<'cell: report.${"html" if n == 1 else "txt"}'
    assert_refused "a cell is called 'report.html'"
}

@test "another file named report.html is never replaced" {
    two_cells </dev/null
    sweep
    echo mine >"$OUT/report.html"
    echo 7 >factor
    sweep
    xbench -2 report r.yaml
    assert_contains "$stderr" "will not replace" report.html
    assert_equal "$(<"$OUT/report.html")" mine
}
