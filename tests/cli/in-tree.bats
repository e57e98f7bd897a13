#!/usr/bin/env bats
# Files that jobs write outside their folders: in-tree builds, and scratch.

load helpers

# builds BUILD READ [COMMAND [KEYS]]: two cells, each with a build and a job that reads what it built.
builds() {
    tool cc "$1"
    tool t "$2"
    recipe <<EOF
        axes: {n: [1, 2]}
        targets:
          build: {run: ./cc \$n}
          go: {run: ${3:-./t \$n}, needs: build, extract: {v: 'v=(\\d+)'}, ${4-}}
EOF
}

settles() {
    sweep
    assert_ran
    assert_column v "$1"
}

@test "each cell measures its own build, which is put back when only its reader runs" {
    local reader
    for reader in './t $n|' './t $n built|' './t $n|inputs: built' "./t \$n|inputs: 'buil*'"; do
        builds 'echo "v=$1" >built' 'cat built' "${reader%|*}" "${reader#*|}"
        sweep -j1
        settles '1 2'
        sweep go -B --where 'n == 1'
        assert_ran build:1 go:1
        assert_contains "$stderr" '2 ran, 0 fresh'
        settles '1 2'
        xbench clean
    done
}

@test "a file that a depfile lists, or a value loads, counts as made too" {
    local keys
    for keys in "run: './t \$n', depfile: d, extract: {v: '(\\d+)'}" \
        "extract: {v: {value: '\${load(\"built.json\")}'}}"; do
        tool cc 'echo $1 >built.json'
        tool t 'cat built.json; echo "x: built.json" >"$XBENCH_DIR/d"'
        recipe <<EOF
            axes: {n: [1, 2]}
            targets: {build: {run: ./cc \$n}, go: {needs: build, $keys}}
EOF
        sweep -j1
        settles '1 2'
        sweep go -B -j1
        settles '1 2'
        xbench clean
    done
}

@test "a file that another cell's build removed is put back, and a link that it moved is warned of" {
    builds 'rm -rf out; mkdir out; echo "v=$1" >out/$1' 'cat out/*'
    sweep build -j1
    sweep -j1
    settles '1 2'
    refute_contains "$stderr" 'the link'
    builds 'mkdir -p v$1; echo "v=$1" >v$1/built; ln -sfn v$1 current' 'cat v$1/built'
    sweep -j1
    assert_contains "$stderr" 'several jobs set the link current'
}

@test "what a cell's setup leaves is put back: a folder, a large file, one that the reader changes in place" {
    local pair
    for pair in 'rm -rf out; mkdir out; for i in $(seq $1); do echo >out/$i; done|echo v=$(cat out/* | wc -l)' \
        'rm -f large; truncate -s $((300 + $1))M large|: <large; echo v=$(($(stat -c %s large) / 1048576 - 300))' \
        'echo v=$1 >built|{ head -n 1; echo used >&0; } <>built' \
        'echo v=$1 >built; truncate -s 300M built|{ head -n 1; echo used >&0; } <>built'; do
        builds "${pair%%|*}" "${pair#*|}" './t $n' 'repeat: 2'
        sweep -j1
        settles '1 2'
        echo '# an edit' >>t
        sweep -j1
        xbench query r.yaml --format csv 'SELECT v FROM go'
        assert_equal "${lines[*]:1}" '1 1 2 2'
        settles '1 2'
        xbench clean
    done
}

@test "data in /tmp, and a file that builds change in place, get a warning and no second build" {
    builds 'echo v=$1 >"$SCRATCH/built"' 'cat "$SCRATCH/built"'
    sweep -j1
    refute_contains "$stderr" 'several jobs'
    sweep go -B -j1
    assert_ran go:1 go:2
    assert_contains "$stderr" "several jobs write $SCRATCH/built"
    echo v=0 >built
    builds 'echo v=$1 1<>built' 'cat built'
    sweep -j1
    sweep go -B -j1
    assert_ran go:1 go:2
    assert_contains "$stderr" 'built does not count as an input of go' 'If each cell needs its own'
}

@test "a build that found its program in place runs again once another cell's has replaced it" {
    builds 'grep -q v=$1 built || echo v=$1 >built' 'cat built' './t $n built'
    echo v=1 >built
    sweep -1 -j1
    sweep -j1
    assert_ran build:1
    settles '1 2'
    xbench clean
    builds 'grep -q v=$1 built || echo v=$1 >built' 'cat built'
    echo v=1 >built
    sweep -j1
    sweep go -B -j1
    assert_equal "$(paste -sd' ' "$TRACE")" 'build:1 go:1 build:2 go:2'
    settles '1 2'
}

@test "no build runs again for a log that all append to, for a file of another's own, or for one left in /tmp" {
    builds 'echo $1 >>log; echo v=$1 >built$1; mktemp -p "$SCRATCH" >/dev/null' 'cat log built$1'
    sweep -j1
    rm "$SCRATCH"/tmp.*
    sweep go -B -j1
    assert_ran go:1 go:2
}

@test "make clean makes nothing stale, and the program is built again when it is needed" {
    builds 'printf "#!/bin/sh\necho v=$1\n" >program; chmod +x program' '' ./program
    sweep -j1
    rm program
    settles '1 2'
    sweep go -B -j1
    assert_ran build:1 build:2
    settles '1 2'
}

@test "a build that is put back with other bytes makes no reader stale" {
    builds 'echo "v=$1 $RANDOM$RANDOM" | tee built >"$XBENCH_DIR/note"' 'cat built' './t $n built' 'repeat: 3'
    sweep -j1
    assert_ran {build,go}:{1,2}{,,}
    settles '1 2'
    sed -i 's/ built,/,/' r.yaml
    sweep -j1
    settles '1 2'
}

@test "a job that turns out to have read another cell's build runs again after its own" {
    builds 'echo "v=$1" >built' 'cat built'
    sweep build -j1
    sweep -j1
    assert_equal "$(paste -sd' ' "$TRACE")" 'go:1 build:1 go:1 build:2 go:2'
    settles '1 2'
}

@test "a build counts for the jobs that need it through others" {
    builds 'echo "v=$1" >built' 'cat built'
    sed -i 's/needs: build/needs: check/; $a\  check: {run: "true", needs: build}' r.yaml
    sweep -j1
    sweep go -B -j1
    assert_ran {build,go}:{1,2}
    settles '1 2'
}

@test "after an undone edit, no job gets the other build, though the writing or the reading went unseen" {
    local pair n
    tool cc 'cat source >built.json'
    tool t 'cat built.json'
    for pair in 'observe: false|run: ./t $n' '|run: ./t $n, observe: false' \
        "|run: 'echo \${load(\"built.json\")}'"; do
        recipe <<EOF
            axes: {n: [1]}
            targets:
              build: {axes: [], run: ./cc source, ${pair%|*}}
              go: {needs: build, extract: {v: '(\\d+)'}, ${pair#*|}}
EOF
        for n in 5 6 5; do
            echo $n >source
            sweep
            assert_column v $n
        done
        refute_contains "$(<"$TRACE")" go:
        sweep n=1,2
        assert_column v '5 5'
        xbench clean
    done
}

@test "a job that gets another cell's file from disk is warned of, if it is unobserved or its command loads it" {
    builds 'echo "v=$1" >built' 'cat built' './t $n' 'observe: false'
    sweep -j1
    refute_contains "$stderr" 'several jobs'
    sweep go -B -j1
    assert_contains "$stderr" 'several jobs write built, and go is not observed'
    builds 'echo "v=$1" >built' 'cat built' './t $n' 'observe: false, ignore: built'
    sweep go -B -j1
    refute_contains "$stderr" 'several jobs'
    builds 'echo "v=$1" >built; cp built "$XBENCH_DIR"' 'cat "$1"' "'./t \${build.dir}/built'" 'observe: false'
    sweep -j1
    sweep go -B -j1
    refute_contains "$stderr" 'several jobs'
    builds 'echo $1 >built.json' '' "'echo v=\${load(\"built.json\")}'"
    sweep build -j1
    sweep -j1
    sweep
    assert_contains "$stderr" '0 ran' 'several jobs write built.json, and go loads what is on disk'
}

@test "a report is warned of a file in the tree that is not as the restored result wrote it" {
    local n
    recipe <<<"{targets: {build: {run: cp source built.json}}, reports: {n: {value: '\${load(\"built.json\")}', file: n.json}}}"
    for n in 5 6; do
        echo $n >source
        sweep
        refute_contains "$stderr" 'is not as'
    done
    echo 5 >source
    sweep
    assert_contains "$stderr" '1 restored' 'built.json is not as build wrote it'
    xbench report r.yaml
    assert_contains "$stderr" 'built.json is not as build wrote it'
    sweep -B
    refute_contains "$stderr" 'is not as'
}

@test "a build that does not write its file again leaves the reader pending, and says why" {
    builds '[ -e built ] && [ -z "${FORCE-}" ] || echo "v=$1" >built' 'cat built'
    FORCE=1 sweep -j1
    sweep -1 go -B --where 'n == 1'
    assert_ran build:1
    assert_contains "$stderr" 'built is not as build made it' 'make -B'
    rm built
    sweep go -B --where 'n == 1'
    settles '1 2'
}

@test "a job keeps its own version of a file that the job it needs writes only once, as make does after configure" {
    tool configure '[ -e deps ] || echo dummy >deps'
    tool t 'grep -q real deps || echo real >deps; cat source'
    recipe <<<"{targets: {conf: {run: ./configure}, go: {run: ./t, needs: conf, extract: {v: '(\\d+)'}}}}"
    local n
    for n in 1 2 3; do
        echo $n >source
        : >"$TRACE"
        sweep
        assert_contains "$stderr" "$(sort -u "$TRACE" | wc -l) ran"
        xbench status r.yaml
        settles $n
    done
}

@test "builds that write one file at once give no number, until each has run alone" {
    builds 'touch "$SCRATCH/$1"; until [ -e "$SCRATCH/1" ] && [ -e "$SCRATCH/2" ]; do sleep 0.01; done
        sleep "0.$1"; echo "v=$1" >built; sleep "0.$((4 - $1))"' 'cat built'
    sweep -1 -j2
    assert_contains "$stderr" 'several jobs write built' -j1
    assert_column v 'null null'
    sweep --where 'n == 2'
    sweep --where 'n == 1'
    settles '1 2'
}

@test "builds that wrote one large file at once run again before their readers" {
    builds 'touch "$SCRATCH/$1"; until [ -e "$SCRATCH/1" ] && [ -e "$SCRATCH/2" ]; do sleep 0.01; done
        truncate -s $((300 + $1))M new$1; mv new$1 large' ': <large; echo v=$(($(stat -c %s large) / 1048576 - 300))'
    sweep build -j2
    sweep -j1
    settles '1 2'
}

@test "a reader whose file is overwritten under it is pending" {
    builds '[ "$1" = 1 ] || until [ -e "$SCRATCH/reading" ]; do sleep 0.01; done; echo "v=$1$1" >built' \
        'cat built; touch "$SCRATCH/reading"; until grep -q 22 built; do sleep 0.01; done'
    sweep -1 -j2
    assert_contains "$stderr" 'another job overwrote built'
    xbench query r.yaml --format csv 'SELECT count(*) FROM cells WHERE n = 1 AND v IS NOT NULL'
    assert_equal "${lines[1]}" 0
}

@test "make in the tree: each edit reruns once, and a forced build with nothing to do reruns no reader" {
    mkdir src
    printf 'program: a.o b.o\n\tcat $^ >$@\n%%.o: %%.c\n\tcp $< $@\n' >src/Makefile
    echo v=1 >src/a.c
    seq 200000 >src/b.c # so large that it counts by its size and time
    tool t 'cat src/program'
    recipe <<<"targets: {build: {run: make -C src}, go: {run: ./t x, needs: build, extract: {v: 'v=(\\d+)'}}}"
    sweep
    sweep build -B
    settles 1
    rm src/{*.o,program}
    settles 1
    sleep 0.02
    echo v=2 >src/a.c
    sweep
    assert_ran go:x
    settles 2
    sleep 0.02
    echo 2 >src/b.c
    sweep
    assert_ran go:x
    settles 2
}

@test "a cache that another job changes is scratch, even while its reader runs" {
    echo 0 >cache
    tool t 'cat cache
        case $1 in
        1) touch "$SCRATCH/read"; until grep -q 2 cache; do sleep 0.01; done ;;
        2) until [ -e "$SCRATCH/read" ]; do sleep 0.01; done; echo 2 >>cache; sleep 0.3 ;;
        esac
        echo "v=$1"'
    recipe <<<"{axes: {n: 1..3}, targets: {go: {run: ./t \$n, extract: {v: 'v=(\\d+)'}}}}"
    sweep -j2
    assert_equal "$(grep -c 'cache does not count as an input of go' <<<"$stderr")" 1
    rm "$OUT/.xbench/index"
    settles '1 2 3'
}

@test "a cache stays scratch when the job that filled it runs again and finds it filled" {
    tool t 'cat cache || [ "$1" = 1 ] || echo filled >cache; echo "v=$1"'
    recipe <<<"{axes: {n: 1..2}, targets: {go: {run: ./t \$n, extract: {v: 'v=(\\d+)'}}}}"
    sweep -j1
    sweep -B --where 'n == 2'
    settles '1 2'
}

@test "a log that gathered jobs append to is an input of the job that gathers them" {
    tool t 'echo "$1" >>log'
    tool sum 'echo "v=$(wc -l <log)"'
    recipe <<<"{axes: {n: 1..3}, targets: {go: {run: ./t \$n}, sum: {axes: [], run: ./sum x, needs: go}}}"
    sweep -j3
    sweep
    assert_ran
    echo 4 >>log
    sweep
    assert_ran sum:x
}

@test "paired jobs that each need their own build of one file are pending, not wrong" {
    builds 'echo "v=$1" >built' 'cat built' './t $n' 'paired: n'
    sweep -1 -j1
    assert_contains "$stderr" 'each needs its own build of built'
    assert_column v 'null null'
}

# own SCRIPT: two cells that each run it, with a `cc` that makes the program k from k.c.
own() {
    tool cc 'grep -q v k.c || exit 1
        printf "#!/bin/sh\necho %s\n" "$(cat k.c)$1" >"new$1"; chmod +x "new$1"; mv "new$1" "$2"'
    echo v=1 >k.c
    recipe <<<"{axes: {n: [1, 2]}, targets: {go: {shell: '$1', timeout: 20, extract: {v: 'v=(\\d+)'}}}}"
}

@test "a file that the command names and the job makes is no input, through an edit, a failure and an undo" {
    own './cc $n k && ./k'
    sweep -j1
    settles '11 12'
    echo v=2 >k.c
    sweep -j1
    rm k
    settles '21 22'
    echo broken >k.c
    sweep -1 -j1
    echo v=1 >k.c
    settles '11 12'
}

@test "a named file that the job reads before it replaces it is an input still" {
    local edit
    for edit in 'sed -i s/v/v/ k.c' 'mv k.c old; cat old >k.c'; do
        own "$edit; cat k.c"
        sweep -1 -j1
        assert_contains "$stderr" 'k.c is an input, and was written while a job ran'
    done
}

@test "jobs that write one file at once and then use it give no number, until each has run alone" {
    local script
    tool meet 'touch "$SCRATCH/$1"; until [ -e "$SCRATCH/1" ] && [ -e "$SCRATCH/2" ]; do sleep 0.01; done'
    for script in './cc $n k; ./meet $n; ./k' 'echo v=1$n >../k; ./meet $n; cat <../k'; do
        own "$script"
        sweep -1 -j2
        assert_contains "$stderr" 'several jobs write' -j1
        assert_column v 'null null'
        sweep -j1
        settles '11 12'
        rm "$SCRATCH"/[12]
    done
}

@test "repetitions that waited for a build start in their order" {
    tool t 'echo "v=$1"'
    recipe <<<'targets: {build: {run: ./t b}, go: {run: ./t $rep, needs: build, repeat: 3, warmup: 1}}'
    sweep -j1
    assert_equal "$(paste -sd' ' "$TRACE")" 'build:b go:1 go:1 go:2 go:3'
}

@test "data that the first cell generates for all makes the others stale when it is generated otherwise" {
    own './t $n'
    tool t '[ -e data ] || ./cc 0 data; sh data'
    sweep -j1
    settles '10 10'
    echo v=2 >k.c
    rm data
    sweep -1 -j1
    assert_column v '20 null'
    sweep -j1
    settles '20 20'
}

@test "a run says that a source which its jobs edit does not count" {
    own './edit $n'
    tool edit 'sed -i "s/[0-9]/$1/" k.c; cat k.c'
    sweep -j1
    settles '1 2'
    assert_contains "$stderr" 'go changes k.c, so your own edits'
}

@test "a listed folder is not new because the job wrote in it, as pip does in an egg-info" {
    mkdir -p src/{code,info}
    own './t $n'
    mv k.c src/code
    tool t 'ls src; cat src/code/k.c; sleep 0.02; mktemp -p src/info'
    sweep -j1
    settles '1 1'
}

# made SCRIPT: two cells that each run it, beside a Makefile whose program prints the flags that it was built with.
made() {
    touch k.c k.h
    tool configure
    printf '%s\n' 'OUT = program' '$(OUT): k.o; cp k.o $@; chmod +x $@' 'run: $(OUT); ./$(OUT) $(SIZE)' \
        'k.o: k.c; cat k.c k.h; echo "echo v=0$(CFLAGS)$(BLOCK)" >$@' >Makefile
    recipe <<<"{axes: {n: [1, 2]}, targets: {go: {shell: '$1', extract: {v: 'v=(\\d+)'}}}}"
}

@test "each run warns of cells whose variables make rebuilt nothing for, also in a tree that was built by hand" {
    local script by_hand
    for script in 'make BLOCK=$n && ./program' 'CFLAGS=$n make run' 'make CFLAGS=$n run OUT=./p$n' \
        './configure CFLAGS=$n && make run'; do
        for by_hand in true make; do
            rm -rf artifacts k.o program p[12]
            made "$script"
            "$by_hand"
            MAKELEVEL=1 sweep
            assert_contains "$stderr" 'for other flags or variables' 'make -B'
        done
        sweep
        assert_contains "$stderr" '0 ran' 'for other flags or variables'
    done
    made 'make -B BLOCK=$n && ./program'
    sweep
    refute_contains "$stderr" 'did not rebuild'
    settles '1 2'
}

@test "a build that leaves some objects as other flags made them is warned of, unless it ignores those" {
    made 'rm -f m.o; make CFLAGS=$n m.o; echo v=1'
    echo 'm.o: k.c k.o; cat k.c; seq $(CFLAGS) >$@' >>Makefile
    sweep
    assert_contains "$stderr" 'go did not rebuild k.o for other flags'
    sed -i 's/extract:/ignore: k.o, &/' r.yaml
    sweep
    assert_contains "$stderr" '0 ran'
    refute_contains "$stderr" 'did not rebuild'
    sed -i 's/ignore: k.o,//; s/CFLAGS=/CFLAGS=1 SIZE=/' r.yaml
    rm -r artifacts k.o
    sweep
    refute_contains "$stderr" 'did not rebuild'
}

@test "flags are not missed on a prebuilt object, nor on one of a language that the build did not compile" {
    made 'rm -f m.o; make CXXFLAGS=$n m.o; echo v=1'
    touch m.cc prebuilt.o
    echo 'm.o: m.cc prebuilt.o k.o; cat m.cc; seq $(CXXFLAGS) >$@' >>Makefile
    sweep
    refute_contains "$stderr" 'did not rebuild'
}

@test "setup.py, which goes by times too, gets the same warning" {
    made 'CFLAGS=$n /usr/bin/python3 setup.py && echo v=1'
    mkdir -p build/lib.any
    echo 'import os; os.path.exists("build/lib.any/k.so") or open("build/lib.any/k.so", "w")' >setup.py
    sweep
    assert_contains "$stderr" 'go did not rebuild build/lib.any/k.so for other flags'
}

@test "a flag that make rebuilds nothing for is found after an edit of the recipe, and between targets" {
    made 'make BLOCK=7 && ./program $n'
    sweep
    sed -i s/=7/=8/ r.yaml
    sweep
    assert_contains "$stderr" 'did not rebuild'
    sed -i s/=8/=7/ r.yaml
    sweep
    refute_contains "$stderr" 'did not rebuild'
    recipe <<<'targets: {a: {run: make -B BLOCK=1}, b: {run: make BLOCK=2, needs: a}}'
    sweep
    assert_contains "$stderr" 'b did not rebuild program for other flags'
}

@test "cells that rightly share what make built get no warning" {
    local script
    for script in 'make CFLAGS=1 && ./program $n' 'make run SIZE=$n' 'make OUT=p$n && ./p$n' 'make LOG=$dir && ./program' \
        '[ -e k.o ] || ./configure CFLAGS=1; make run SIZE=$n'; do
        rm -rf artifacts k.o program
        made "$script"
        sweep
        refute_contains "$stderr" 'did not rebuild'
        sweep -B
        refute_contains "$stderr" 'did not rebuild'
    done
}

@test "each run warns of an edit that make rebuilt nothing for, until it does" {
    local edit
    for edit in 'echo >>k.h' 'echo BLOCK=5 >>Makefile' 'echo >>k.c; touch -d yesterday k.c'; do
        rm -rf artifacts k.o program
        made 'make && ./program $n && cat data'
        touch data
        sweep
        echo >>data
        sweep
        refute_contains "$stderr" 'did not rebuild'
        touch k.c
        sweep -B
        eval "$edit"
        sweep
        assert_contains "$stderr" 'go did not rebuild' 'for an edited source' 'make -B'
        sweep
        assert_contains "$stderr" '0 ran' 'for an edited source'
        echo >>k.c
        sweep
        refute_contains "$stderr" 'did not rebuild'
    done
    rm k.o program
    sweep
    refute_contains "$stderr" 'does not count'
}
