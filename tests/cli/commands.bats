# The command line, and the commands that tell about results.

load helpers

# make copies a cell's source; time reads what it made.
pipeline() {
    tool mk 'cp "src/$1" "$XBENCH_DIR/made"'
    tool time 'echo "ms=$(cat "$2")"'
    echo 1 | write src/a
    echo 2 | write src/b
    recipe <<'EOF'
        description: Two steps.
        axes: {k: [a, b]}
        cell: $k
        targets:
          make: {run: ./mk $k, inputs: [src/$k], outputs: [made], description: copy the source}
          time:
            run: ./time $k ${make.dir}/made
            extract: {ms: 'ms=(\d+)'}
EOF
}

settable() {
    tool t
    recipe <<'EOF'
        params:
          word: {default: w, help: any word}
          skip_cpu: false
          format: plain
        axes:
          n: {values: [1], flag: ns}
        targets: {go: {run: ./t $n/$word/$skip_cpu}}
EOF
}

many_failures() {
    tool t 'seq 100; echo "wrong $1"; exit 1'
    recipe <<<'{axes: {n: 1..30}, targets: {go: {run: ./t $n}}}'
}

@test "--version and --help need no recipe, and each command has its own help" {
    xbench --version
    [[ $output =~ ^xbench\ [0-9]+\.[0-9]+ ]]
    xbench --help
    assert_contains "$output" status --jobs --retry-failed
    local command
    for command in run status log query report accept graph check clean; do
        xbench "$command" --help
        assert_contains "$output" "Usage: xbench $command "
    done
    refute_contains "$output" --jobs
}

@test "the manual names every command and option that --help does" {
    local manual command word
    manual=$(<"$SOURCE/docs/reference/commands.md")
    xbench --help
    mapfile -t commands < <(sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$output")
    for command in "${commands[@]}"; do
        assert_contains "$manual" "\`$command"
        for word in $("$XBENCH" "$command" --help | grep -oE '^  (-., |    )--[a-z-]+' | grep -oE -- '--.*'); do
            assert_contains "$manual" "$word"
        done
    done
    [ -n "$word" ]
}

@test "a recipe's help lists its options and targets, though a required one is unset" {
    recipe <<'EOF'
        description: Times things.
        params: {sdk: {required: true, help: where the SDK is}, jobs: 2}
        axes: {batch: {values: 1..4, flag: batches}}
        targets: {go: {run: echo $sdk $jobs, description: the only step}}
EOF
    sweep --help
    assert_contains "$output" 'Times things.' '--sdk VALUE' 'where the SDK is (required)' '--batches VALUE...' \
        'jobs=VALUE' 'the only step'
}

@test "options stand anywhere, in every usual spelling" {
    pipeline
    cd ..
    xbench -j2 r.yaml make -C project --where="k == 'a'"
    assert_ran make:a
    xbench -C . --jobs 2 run -Cproject r.yaml -kBj auto -- make
    assert_ran make:a make:b
}

@test "a recipe's options take one value, many or none" {
    settable
    sweep --ns 2 -3 --word -O3 --skip-cpu go
    assert_ran go:2/-O3/true go:-3/-O3/true
    sweep --ns 4 word=-n --skip-cpu=false
    assert_ran go:4/-n/false
    sweep --word=-j --ns=5 go
    assert_ran go:5/-j/false
    sweep --word a=b.yaml
    assert_ran go:1/a=b.yaml/false
    sweep -2 --word --skip-cpu
    assert_contains "$stderr" '--word needs a value'
}

@test "mistakes on the command line are refused, with the nearest valid word" {
    settable
    local line
    while IFS='|' read -r line hint; do
        read -ra words <<<"$line"
        xbench -2 "${words[@]}"
        assert_contains "$stderr" "$hint"
        assert_ran
    done <<'EOF'
stauts r.yaml|'status'
stauts|'status'
r.yaml --forse|--force
--forse r.yaml|--force
r.yaml --wrod x|--word
r.yaml og|'go'
r.yaml --retry-failed=timeot|'timeout'
r.yaml --color=alwys|'always'
r.yaml -j0|--jobs
r.yaml -j|needs a value
r.yaml --force=1|takes no value
r.yaml --format csv|query
status r.yaml -j2|'status' does not take --jobs
r.yaml -n --json|together
r.yaml --where m==1|'m'
r.yaml --where n==7|no cell fits
-C nowhere r.yaml|nowhere
absent.yaml|absent.yaml
status|xbench.yaml
query r.yaml|SELECT
log r.yaml|n-1/go
log r.yaml n-1/og|'n-1/go'
EOF
    [ ! -e artifacts ]
    [ ! -e .xbench ]
}

@test "the default recipe's target may be named like a file" {
    tool t
    echo 'targets: {t: {run: ./t x}, other: {run: ./t y}}' >xbench.yaml
    xbench t
    assert_ran t:x
}

@test "a recipe with a #! line is a program, and takes commands" {
    tool t
    printf '%s\n' '#!/usr/bin/env xbench' 'params: {n: 1}' 'targets: {go: {run: ./t $n}, check: {run: ./t c}}' >bench
    chmod +x bench
    mkdir "$SCRATCH/bin"
    ln -s "$XBENCH" "$SCRATCH/bin/xbench"
    PATH=$SCRATCH/bin:$PATH
    run -0 without_bats ./bench go --n 2
    run -0 without_bats ./bench check --n 2
    assert_ran go:2 check:c
    run -0 without_bats ./bench status
    assert_contains "$output" '2 fresh'
}

@test "other commands use the last run's settings and say so; run and check do not" {
    settable
    sweep --ns 7 8 word=x -o elsewhere
    sweep -n n=9
    sweep -2 n=9 -o .
    xbench status r.yaml
    assert_contains "$stderr" "last run's settings: --ns 7 8 word=x --output elsewhere"
    assert_contains "$output" '2 fresh'
    xbench -1 status r.yaml n=7
    refute_contains "$stderr" 'last run'
    xbench check r.yaml
    assert_contains "$output" '1 job in'
    sweep
    assert_ran go:1/w/false
    xbench status r.yaml
    refute_contains "$stderr" 'last run'
}

@test "the last run's relative paths keep their meaning in another folder" {
    tool t
    mkdir sub
    echo 1 >sub/data
    recipe <<<'{root: ., params: {file: {type: path, required: true}}, targets: {go: {run: ./t $file}}}'
    xbench -C sub ../r.yaml file=data -o out
    xbench status r.yaml
    assert_contains "$output" '1 fresh'
}

@test "a setting that the recipe has lost is passed over" {
    tool t
    recipe <<<'{params: {old: 1}, targets: {go: {run: ./t x}}}'
    sweep old=2
    recipe <<<'targets: {go: {run: ./t x}}'
    xbench status r.yaml
    assert_contains "$stderr" "'old'"
}

@test "the root's notes are rewritten only when they change, and may be damaged or unwritable" {
    settable
    sweep n=2
    local before note
    before=$(stat -c '%n %i %y' .xbench/*/*)
    sweep n=2
    assert_equal "$(stat -c '%n %i %y' .xbench/*/*)" "$before"
    for note in .xbench/*/*; do
        truncate -s 30 "$note"
    done
    xbench -1 status r.yaml
    rm -r .xbench
    touch .xbench
    sweep n=3
    assert_ran go:3/w/false
    assert_contains "$stderr" .xbench
}

@test "a run prints a line for each job that ran, and ends with the counts" {
    pipeline
    sweep
    assert_contains "$stderr" '[1/4] a/make: pass in ' '[4/4] b/time: pass in '
    assert_contains "${stderr_lines[-1]}" '4 ran, 0 fresh, 0 restored; 4 pass'
    refute_contains "$stderr$output" $'\e'
    sweep
    assert_equal "${#stderr_lines[@]}" 1
    assert_contains "$stderr" '0 ran, 4 fresh'
    sweep -B time -v
    assert_contains "$stderr" '$ ./time a '
    sweep -B --quiet
    assert_equal "$stderr" ''
    assert_contains "$output" ms
    sweep --color always
    assert_contains "$stderr" $'\e[32mpass'
}

@test "a failure shows its reason and the end of its log, again in every run" {
    tool t 'seq 100; printf "\033]0;title\a\033[2Jlast\n"; exit 3'
    recipe <<<'{failure_exit: 7, targets: {go: {run: ./t x}}}'
    for _ in ran kept; do
        sweep -7
        assert_contains "$stderr" 'go: failed' '| 77' '| last' 'artifacts/r/go/run.log' '1 failed'
        refute_contains "$stderr" '| 76'
        refute_contains "$stderr" $'\e'
    done
    assert_ran
}

@test "a failure's redirected output is shown too" {
    recipe <<<'targets: {go: {shell: echo oops >&2; false, stderr: errors.txt}}'
    sweep -1
    assert_contains "$stderr" '| oops' go/errors.txt
}

@test "many failures show few logs, but all are counted and log --failed has them all" {
    many_failures
    sweep -1
    assert_equal "$(grep -c '| wrong' <<<"$stderr")" 2
    sweep -1
    assert_equal "$(grep -c '| wrong' <<<"$stderr")" 2
    assert_contains "$stderr" 'and 27 more' '30 failed' 'xbench log r.yaml --failed'
    xbench log r.yaml --failed
    assert_equal "$(grep -c '| wrong' <<<"$output")" 30
}

@test "one missing program is reported once" {
    recipe <<<'{axes: {n: 1..30}, targets: {go: {run: ./absent $n}, next: {run: echo, needs: [go]}}}'
    sweep -1
    assert_equal "$(grep -c absent <<<"$stderr")" 1
    assert_contains "$stderr" '30 blocked' '30 skipped'
}

@test "--json prints a cell as soon as it is settled" {
    tool t '[ "$1" = 1 ] || until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'
    recipe <<<'{axes: {n: 1..2}, targets: {go: {run: ./t $n, timeout: 30s}}}'
    "$XBENCH" r.yaml --json >"$SCRATCH/rows" 3>&- &
    wait_until test -s "$SCRATCH/rows"
    assert_equal "$(jq -c '[.n, .status]' "$SCRATCH/rows")" '[1,"pass"]'
    touch "$SCRATCH/go"
    wait $!
    sweep --json --where 'n == 2'
    assert_equal "$(jq -c '[.n, .status]' <<<"$output")" '[2,"pass"]'
}

@test "a full or closed standard output costs no result" {
    pipeline
    run -3 bash -c '"$0" r.yaml --json >/dev/full 3>&-' "$XBENCH"
    assert_contains "$output" 'standard output'
    assert_column ms '1 2'
    run -0 bash -c '"$0" r.yaml -B <&- >&- 2>&- 3>&-' "$XBENCH"
    sweep
    assert_ran
    assert_column ms '1 2'
}

@test "-n prints commands that a shell runs as xbench would, and changes nothing" {
    mkdir 'sub dir'
    echo input >'my in'
    recipe <<'EOF'
        targets:
          go:
            shell: echo "$$A $${HOME-unset} $${PWD##*/} $(cat)"
            cwd: sub dir
            env: {A: "it's; $$(id)", HOME: null}
            stdin: my in
            stdout: out
EOF
    sweep -n
    [ ! -e artifacts ]
    [ ! -e .xbench ]
    mkdir -p "$OUT/go"
    bash -c "$output"
    assert_equal "$(<"$OUT/go/out")" "it's; \$(id) unset sub dir input"
}

@test "-n leaves out what is fresh, and shows a value that is not known yet" {
    pipeline
    echo '  use: {run: "echo ${time.ms}"}' >>r.yaml
    sweep
    echo 5 >src/b
    sweep -n
    assert_ran
    assert_equal "${#lines[@]}" 3
    assert_contains "$output" './mk b  # b/make' '# b/time, unless' '${time.ms}'
}

@test "status counts the jobs, and groups the stale ones by cause" {
    pipeline
    xbench -1 status r.yaml
    assert_contains "$output" '4 jobs: 2 new, 2 waiting'
    [ ! -e artifacts ]
    sweep
    xbench status r.yaml
    assert_contains "$output" '4 fresh' '4 pass'
    echo '# edited' >>mk
    echo 3 >src/b
    xbench -1 status r.yaml
    assert_equal "$(grep -c 'mk changed' <<<"$output")" 1
    assert_contains "$output" '2 stale' 'a/make, b/make' 'src/b changed'
    assert_contains "$stderr" --stale
    xbench -1 status r.yaml --json --where "k == 'a'"
    assert_equal "$(jq -c '[.current, .counts.stale, (.jobs[] | .job, .state, (.causes | length))]' <<<"$output")" \
        '[false,1,"a/make","stale",1,"a/time","waiting",0]'
}

@test "status stays short when each job has a cause of its own" {
    recipe <<<'{axes: {n: 1..40}, targets: {go: {run: cat $n}}}'
    seq 40 | while read -r n; do echo old >"$n"; done
    sweep
    seq 40 | while read -r n; do echo new >"$n"; done
    xbench -1 status r.yaml
    [ "${#lines[@]}" -lt 30 ]
    assert_contains "$output" 'and 28 more causes'
    xbench -1 status r.yaml -v
    assert_equal "$(grep -c changed <<<"$output")" 40
}

@test "log shows a job, a cell or a target, and gives a pipe the raw bytes" {
    pipeline
    sweep
    xbench log r.yaml a/time
    assert_contains "$output" 'a/time: pass' '$ ./time a ' ms=1
    refute_contains "$output" a/make:
    xbench log r.yaml b
    assert_contains "$output" 'b/make: pass' ms=2
    xbench log r.yaml time --quiet
    assert_equal "$output" $'ms=1\nms=2'
    xbench log r.yaml artifacts/r/b/make/ --inputs
    assert_contains "$output" mk src/b
    refute_contains "$output" src/a
    echo 3 >src/a
    xbench log r.yaml a/time
    assert_contains "$output" --stale
    tool time 'printf "ms=1\n\033[2J\0\377\r"'
    sweep
    "$XBENCH" log r.yaml a/time --quiet | cmp - "$OUT/a/time/run.log"
}

@test "log -f follows a job to its end, and does not wait when no run is active" {
    tool t 'echo first; until [ -e "$SCRATCH/go" ]; do sleep 0.02; done; echo second'
    recipe <<<'targets: {go: {run: ./t x, timeout: 30s}}'
    xbench log r.yaml go -f
    assert_contains "$output" pending
    "$XBENCH" r.yaml 3>&- &
    local running=$!
    wait_until test -s "$TRACE"
    xbench log r.yaml go
    assert_contains "$output" 'go: running' '$ ./t x'
    "$XBENCH" log r.yaml go -f --quiet >"$SCRATCH/followed" 3>&- &
    wait_until grep -q first "$SCRATCH/followed"
    touch "$SCRATCH/go"
    wait $!
    wait "$running"
    assert_equal "$(<"$SCRATCH/followed")" $'first\nsecond'
}

@test "query answers in each format, and gives stale results only with --stale" {
    pipeline
    sweep
    xbench query r.yaml 'SELECT k, ms FROM cells WHERE ms=2' --format csv
    assert_equal "${output//$'\r'/}" $'k,ms\nb,2'
    xbench query r.yaml 'SELECT sum(ms) AS total FROM cells'
    assert_contains "$output" total 3
    xbench -2 query r.yaml 'SELECT nothing FROM cells'
    echo 9 >src/a
    xbench query r.yaml --format json 'SELECT ms FROM cells'
    assert_equal "$(jq -c 'map(.ms)' <<<"$output")" '[null,2]'
    assert_contains "$stderr" --stale
    xbench query r.yaml --format json --stale 'SELECT ms FROM cells WHERE stale'
    assert_equal "$(jq -c 'map(.ms)' <<<"$output")" '[1]'
    assert_ran
}

@test "report writes the files again, but not while results are stale" {
    pipeline
    xbench -1 report r.yaml
    [ ! -e artifacts ]
    sweep
    rm "$OUT/results.json"
    xbench report r.yaml
    assert_column ms '1 2'
    echo 9 >src/a
    xbench -1 report r.yaml
    assert_contains "$stderr" '2 results are stale' --stale
    assert_column ms '1 2'
    echo 1 >src/a
    mv mk away
    xbench -1 report r.yaml
    assert_column ms '1 2'
    rm "$OUT/results.csv"
    xbench report r.yaml --stale
    assert_contains "$output" stale
    [ ! -e "$OUT/results.csv" ]
    assert_ran
}

@test "accept brings the reports up to date, and refuses a changed command" {
    pipeline
    sweep
    echo 8 >src/a
    echo 9 >src/b
    sweep --where "k == 'a'"
    assert_column ms '8 null'
    xbench accept r.yaml
    assert_ran
    assert_column ms '8 2'
    assert_equal "$(jq .ms "$OUT/b/result.json")" 2
    sed -i 's/mk $k/mk $k more/' r.yaml
    xbench -1 accept r.yaml
    assert_contains "$stderr" 'cannot accept'
}

@test "check counts the jobs and lists what each target tracks" {
    pipeline
    xbench check r.yaml
    assert_contains "$output" '4 jobs in 2 cells' 'make: 2 jobs' '  src/a' '  src/b' '  time'
    assert_ran
    [ ! -e artifacts ]
    echo '  bad: {run: "echo ${1 // 0}"}' >>r.yaml
    xbench -2 check r.yaml
    assert_contains "$stderr" r.yaml:9:
}

@test "graph prints the named targets and what they need" {
    pipeline
    echo '  total: {axes: [], run: "echo ${time.ms}"}' >>r.yaml
    xbench graph r.yaml
    assert_contains "$output" digraph '"make" -> "time";' '"time" -> "total" [label="gathers"]'
    xbench graph r.yaml time
    assert_contains "$output" '"make" -> "time";'
    refute_contains "$output" total
}

@test "stream copies a job's output as it comes, without its escape sequences" {
    tool t 'printf "\033[2J\033[31mfirst\033[0m\n"; until [ -e "$SCRATCH/go" ]; do sleep 0.02; done; printf last'
    recipe <<<'targets: {go: {run: ./t x, stream: true, timeout: 30s}}'
    "$XBENCH" r.yaml 2>"$SCRATCH/said" 3>&- &
    wait_until grep -qx first "$SCRATCH/said"
    touch "$SCRATCH/go"
    wait $!
    assert_equal "$(head -n 2 "$SCRATCH/said")" $'first\nlast'
}

@test "a record names the commit, and git is not started outside a repository" {
    recipe <<<'targets: {go: {run: echo}}'
    if ! git rev-parse 2>/dev/null; then
        tool bin/git
        PATH=$PWD/bin:$PATH sweep
        assert_ran
    fi
    git_setup
    git add r.yaml
    git commit -qm first
    # A hook of another repository would start xbench like this.
    git init -q "$SCRATCH/other"
    GIT_DIR=$SCRATCH/other/.git sweep -B
    assert_contains "$(<"$OUT/go/job.json")" "$(git rev-parse HEAD)"
    assert_equal "$(jq '[.. | objects | .dirty] | any' "$OUT/go/job.json")" false
    echo '# edited' >>r.yaml
    sweep -B
    assert_equal "$(jq '[.. | objects | .dirty] | any' "$OUT/go/job.json")" true
}
