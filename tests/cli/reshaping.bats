# Results follow a recipe whose targets and axes get other names.

load helpers

setup() {
    project_setup
    # Unlike the other tools, it does not mention the variable that has its target's name.
    printf '#!/bin/bash\necho "$1" >>"$TRACE"; [ -z "$2" ] || echo "$1" >"$2"; echo "said=$1"\n' >t
    chmod +x t
}

# shape AXES TARGETS [MORE]
shape() {
    printf 'axes: {%s}\ntargets: {%s}\n%s\n' "$1" "$2" "${3-}" >r.yaml
}

SAID="extract: {said: 'said=(\S+)'}"

# pipeline AXIS VALUES BUILD MEASURE
pipeline() {
    recipe <<EOF
axes: {$1: $2}
targets:
  $3: {run: ./t b\$$1 \$dir/out, publish: out}
  $4:
    shell: |
      ./t m\$$1
      echo x: \${$3.dir}/out >\$dir/d
    depfile: d
    outputs: []
    repeat: 2
    $SAID
  last: {needs: $4, run: ./t l\$$1}
EOF
}

@test "results follow a target's name, an axis's name, a new axis, the axes' order and the cells' names" {
    shape 'n: [1, 2]' "go: {run: ./t \$n-4, $SAID}"
    sweep
    shape 'n: [1, 2]' "measure: {run: ./t \$n-4, $SAID}"
    sweep
    assert_ran
    assert_contains "$stderr" '2 restored'
    shape 'size: [1, 2], k: [4, 8]' "measure: {run: ./t \$size-\$k, $SAID}"
    sweep
    assert_ran 1-8 2-8
    shape 'k: [4, 8], size: [1, 2]' "measure: {run: ./t \$size-\$k, $SAID}"
    sweep
    assert_ran
    shape 'k: [4, 8], size: [1, 2]' "measure: {run: ./t \$size-\$k, $SAID}" 'cell: c$k$size'
    sweep
    assert_ran
    assert_column said '1-4 2-4 1-8 2-8'
    assert_lines "$(ls "$OUT")" c41 c42 c81 c82 results.csv results.json
}

@test "the jobs after a renamed one follow it, and commands that only read say the same" {
    pipeline n '[1, 2]' build measure
    sweep
    for change in "n compile measure" "size compile time" "n build measure"; do
        read -r axis build measure <<<"$change"
        pipeline "$axis" '[1, 2]' "$build" "$measure"
        xbench query r.yaml --format json "SELECT said FROM cells WHERE status = 'pass'"
        assert_equal "$(jq -c 'map(.said)' <<<"$output")" '["m1","m2"]'
        sweep
        assert_ran
        assert_equal "$(<"$OUT/$axis-2/out")" b2
        rm "$OUT/.xbench/index"
        sweep
        assert_ran
    done
}

@test "a needed file may be named like its target" {
    for names in 'app go' 'app measure' 'build measure'; do
        shape 'n: [1]' "${names% *}: {axes: [], run: ./t made \$dir/app}, ${names#* }: {run: './t \$n \"\" \${${names% *}.dir}/app'}"
        sweep
        if [ "$names" = 'app go' ]; then assert_ran made 1; else assert_ran; fi
    done
}

@test "a result is taken only if it is fresh, once, and not by a job whose own was deleted or forced" {
    shape 'trial: [a, b, c, d]' 'go: {run: ./t x}'
    sweep
    shape 'k: [1]' 'go: {run: ./t x}'
    sweep
    assert_ran
    rm -r "$OUT/k-1"
    sweep
    assert_ran x
    sweep -B k=2
    assert_ran x
    sweep k=3,4,5,6
    assert_ran x
    shape 'j: [1]' 'go: {run: ./t x}'
    echo '#' >>t
    sweep
    assert_ran x
}

@test "another value of an axis takes no result" {
    shape 'trial: [a]' 'go: {run: ./t x}'
    sweep
    shape 'trial: [a]' 'again: {run: ./t x}'
    sweep
    sweep trial=b
    assert_ran x
}

@test "the order of the folders in a command counts" {
    shape 'n: [1]' "a: {run: ./t a \$dir/o}, b: {run: ./t b \$dir/o}, both: {run: './t both \"\" \${a.dir} \${b.dir}'}"
    sweep
    shape 'm: [1]' "a: {run: ./t a \$dir/o}, b: {run: ./t b \$dir/o}, both: {run: './t both \"\" \${b.dir} \${a.dir}'}"
    sweep
    assert_ran both
}

@test "other resources, or a program that reads its job's name, mean a new run" {
    shape 'n: [1]' 'go: {run: ./t x, uses: {cpu: 2}}' 'resources: {cpu: 4}'
    sweep
    started=$(jq .started "$OUT/n-1/go/job.json")
    shape 'n: [1], cpus: [1, 2]' 'go: {run: ./t x, uses: {cpu: $cpus}}' 'resources: {cpu: 4}'
    sweep
    assert_ran x
    assert_equal "$(jq .started "$OUT/n-1_cpus-2/go/job.json")" "$started"
    tool knows
    for name in fast slow; do
        shape 'n: [1]' "$name: {run: ./knows x}"
        sweep
        assert_ran "$name:x"
    done
}

@test "a pair is taken whole or not at all" {
    shape 'side: [a, b]' 'go: {run: ./t same, paired: side, repeat: 2}'
    sweep
    shape 'build: [a, b]' 'go: {run: ./t same, paired: build, repeat: 2}'
    rm -r "$OUT/side-a/go.2"
    sweep
    assert_ran same same
}

@test "earlier results, and results of other settings, follow too" {
    shape 'n: [1]' 'go: {run: ./t $n}'
    sweep n=7
    sweep
    echo '#' >>t
    sweep
    shape 'n: [1]' 'measure: {run: ./t $n}'
    sweep
    assert_ran
    sed -i '$d' t
    sweep n=1,7
    assert_ran
}

@test "what a job was seen to read follows it, and still counts" {
    printf '#!/bin/bash\n. ./lib\nread -r n <"$1/data"\n./t "$n$suffix"\n' >reader
    chmod +x reader
    echo suffix=a >lib
    reading() {
        shape "$1: [1]" "$2: {shell: echo 5 >\$dir/data, outputs: []}, go: {run: './reader \${$2.dir}', $SAID}"
        sweep
    }
    reading n build
    reading size make
    assert_ran
    echo suffix=b >lib
    reading k make
    assert_ran 5b
    echo 6 >"$OUT/k-1/make/data"
    sweep
    assert_ran 6b
}

# serving AXIS BUILD SERVER CLIENT [ARGUMENT]
serving() {
    recipe <<EOF
axes: {$1: [a, b]}
targets:
  $2: {run: ./t b\$$1 \$dir/out}
  $3:
    shell: ./t s\$$1; cat \${$2.dir}/out; echo up ${5-}; exec sleep 60
    env: {PORT: \$port}
    serve: {ready: {match: ^up}}
  $4: {run: './t c\$$1 "" \${$3.port}', $SAID}
EOF
}

@test "a client's result follows its service to other folders, unless the service changes or knows its name" {
    serving m build server go
    sweep
    for change in 'm make server go' 'model make server go' 'k build server ask'; do
        read -ra names <<<"$change"
        serving "${names[@]}"
        xbench status r.yaml
        sweep
        assert_ran
        assert_column said 'ca cb'
    done
    serving j build server ask changed
    sweep
    assert_ran sa ca sb cb
    for axis in one two; do
        serving $axis build server ask '$$XBENCH_CELL'
        sweep
        assert_ran sa ca sb cb
    done
}

@test "a search, and the jobs that results chose, follow other names" {
    choosing() {
        shape "$1: 1..40" "$2: {run: ./t \$$1, repeat: {min: 6, max: 8, within: 5%, of: said}, $SAID},
            $3: {best: {min: $2.said}, run: ./t best\$$1}" "search: {min: $2.said, budget: 3}"
        sweep
    }
    choosing n go again
    choosing size measure confirm
    assert_ran
    assert_contains "$stderr" '19 restored'
}

@test "a job that names a file which it makes in the root keeps its result" {
    shape 'n: [1, 2]' 'go: {run: ./t $n out$n}'
    sweep
    shape 'size: [1, 2]' 'measure: {run: ./t $size out$size}'
    xbench status r.yaml
    for _ in first again; do
        sweep
        assert_ran
    done
    echo >>t
    shape 'n: [1, 2]' 'go: {run: ./t $n out$n}'
    sweep
    assert_ran 1 2
}

@test "a folder that noted no shapes gives its results to a renamed axis" {
    shape 'n: [1]' 'go: {run: ./t $n}'
    sweep
    rm "$OUT/.xbench/shapes"
    shape 'size: [1]' 'go: {run: ./t $size}'
    sweep
    assert_ran
}

@test "a kill at any step of taking results over loses none" {
    strace -o /dev/null true || skip 'strace cannot run here'
    pipeline n '[1]' build measure
    sweep
    cp -a artifacts "$SCRATCH/before"
    pipeline size '[1]' compile time
    for ((step = 1; ; step++)); do
        rm -r artifacts
        cp -a "$SCRATCH/before" artifacts
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 without_bats strace -o /dev/null -e trace=rename \
            -e inject=rename:signal=KILL:when=$step "$XBENCH" r.yaml &>/dev/null && break
        sweep
        assert_ran
        assert_column said m1
    done
    [ "$step" -gt 10 ]
}

@test "clean takes a result that is about to follow the recipe for the new job's" {
    shape 'n: [1, 2]' 'old: {run: ./t $n}'
    sweep
    shape 'n: [1, 2]' 'new: {run: ./t $n}'
    xbench clean r.yaml --old
    xbench clean r.yaml new --where 'n == 2'
    sweep
    assert_ran 2
}

@test "clean --old spares the results that a partial run has left, and those of jobs that wait" {
    built() {
        shape "$1: [1, 2]" "make: {axes: [], run: ./t b \$dir/out, outputs: out, inputs: source},
            go: {run: './t \$$1 \"\" \${make.dir}/out'}"
    }
    touch source
    built n
    sweep
    built size
    sweep --where 'size == 1'
    xbench clean r.yaml --old
    sweep
    assert_ran
    echo comment >source
    built n
    xbench clean r.yaml --old
    sweep
    assert_ran b
    built k
    sweep k=1
    xbench clean r.yaml --old
    assert_contains "$stderr" 'removed 1 job'
}

@test "clean --old waits for an edited search to run, and spares the groups that have not" {
    shape 'g: [a, b], n: 1..40' "go: {run: ./t \$n, $SAID}" 'search: {over: n, min: said, budget: 3}'
    sweep
    shape 'g: [a, b], size: 1..40' "go: {run: ./t \$size, $SAID}" 'search: {over: size, min: said, budget: 3}'
    xbench -2 clean r.yaml --old
    assert_contains "$stderr" 'its search has changed'
    sweep --where 'g == "a"'
    xbench clean r.yaml --old
    sweep
    assert_ran
}
