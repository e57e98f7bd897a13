#!/usr/bin/env bats
# What counts of the files that a job is seen to use. A missed file and a needless rerun are both faults.

load helpers

# go SCRIPT [KEYS]: a recipe of one job that runs the script, run once.
go() {
    tool t "$1"
    recipe <<<"targets: {go: {run: ./t x, extract: {v: {match: 'v=(\\S+)', optional: true}}, ${2-}}}"
    sweep
    assert_ran go:x
}

# reruns COMMAND CAUSE: after the command, status gives that cause, and a run repeats the job once.
reruns() {
    eval "$1"
    xbench -1 status r.yaml
    assert_contains "$output" "$2"
    sweep
    assert_ran go:x
    xbench status r.yaml
}

keeps() {
    eval "$1"
    sweep
    assert_ran
}

PYTHON=/usr/bin/python3

@test "a file that a script reads counts by its content, and an undone edit restores" {
    echo v=1 >in
    go 'cat in'
    keeps 'touch in; echo 1 >other'
    reruns 'echo v=2 >in' 'in changed'
    sweep -B
    keeps 'echo v=1 >in'
    assert_column v 1
    rm in
    xbench -1 status r.yaml
    assert_contains "$output" 'in was deleted'
}

@test "a file that was looked for in the root counts by its absence, and one elsewhere does not" {
    go 'cat local.conf "$SCRATCH/away.conf"; test -d plugins; true'
    keeps 'touch ../away.conf'
    reruns 'touch local.conf' 'local.conf is new'
    reruns 'mkdir plugins' 'plugins is new'
}

@test "a listing counts for the extensions of which every file was used" {
    mkdir -p data sets/a empty
    touch data/{a.csv,a.txt,b.txt} sets/a/in
    go 'cat data/*.csv data/a.txt sets/*/in; ls empty; touch data/made.csv'
    keeps 'touch data/{c.txt,c.json,.b.csv}; mkdir data/folder.csv'
    reruns 'touch data/b.csv' 'data/b.csv is new'
    reruns 'cp -r sets/a sets/b' 'sets/b is new'
    reruns 'touch empty/first' 'empty/first is new'
}

@test "any new file counts in a folder whose several sorts of data were all used, but not among sources" {
    mkdir corpus src
    touch corpus/{a.txt,b.xml} src/{a.c,a.h}
    go 'cat corpus/* src/*.[ch]'
    keeps 'touch src/README corpus/.hidden'
    reruns 'touch corpus/c.bin' 'corpus/c.bin is new'
}

@test "a listed folder's first subfolder counts if the job used nothing there, and else is warned of" {
    mkdir -p cases data src tree/docs
    touch cases/README data/a.csv tree/docs/{a,b}.md
    echo 'all: ; true' >src/Makefile
    go 'cat cases/*/in data/*.csv; make -C src; find tree'
    keeps 'mkdir src/tests tree/docs/images'
    refute_contains "$stderr" 'is new'
    reruns 'mkdir cases/one' 'cases/one is new'
    keeps 'mkdir data/old'
    assert_contains "$stderr" 'data/old is new in a folder that go listed'
    keeps "sed -i 's|run:|ignore: data/old, &|' r.yaml"
    refute_contains "$stderr" 'is new'
}

@test "a Makefile or a file that the command names is no sign of a wildcard" {
    mkdir src
    touch src/a.c
    echo 'all: $(wildcard *.c)' >src/Makefile
    go 'make -C src; ls'
    keeps 'touch src/{README,tags} another-script'
    reruns 'touch src/b.c' 'src/b.c is new'
}

@test "of the files that a job only looks at in a listed folder, just the sources count" {
    mkdir src other
    touch src/{a.c,notes.md} other/size.bin
    go 'ls -l src; stat other/size.bin'
    keeps 'echo 1 >src/notes.md'
    reruns 'echo 1 >src/a.c' 'src/a.c changed'
    reruns 'echo 1 >other/size.bin' 'other/size.bin changed'
}

@test "a large file counts by its size and time" {
    truncate -s 300M read
    truncate -s 2M looked
    go 'head -c1 read; stat looked'
    keeps 'chmod go-r read looked'
    reruns 'touch -d yesterday read' 'read changed'
    reruns 'touch -d yesterday looked' 'looked changed'
}

@test "a path counts by what it leads to, also after cd and through a job's own links" {
    mkdir one two
    echo 1 | tee one/in two/in linked copied >/dev/null
    ln -s one current
    go '(cd current && cat in); ln -s "$PWD/linked" "$XBENCH_DIR/l"; cat "$XBENCH_DIR/l"; ln -sf copied own; cat own'
    reruns 'ln -sfn two current' 'current changed'
    reruns 'echo 2 >linked' 'linked changed'
    reruns 'echo 2 >copied' 'copied changed'
}

@test "a source that the job touches is an input, and a file that it changes is none" {
    echo 1 | tee source count >/dev/null
    ln -s log alias
    go 'touch source; cat source count; echo 1 >>count; date >alias; cat log; mkdir new.$$; date >new.$$/a
        rm -rf built; mv new.$$ built; cat built/a'
    keeps 'echo 9 | tee count log built/a'
    reruns 'echo 2 >source' 'source changed'
}

@test "caches, temporary files and xbench's own output do not count, but a program in /tmp does" {
    export HOME=$SCRATCH/project/home
    mkdir -p home/.cache/{tool,env/site-packages} __pycache__
    echo 1 | tee home/.cache/tool/a home/.cache/env/site-packages/a __pycache__/a ../temporary >/dev/null
    tool ../helper
    tool t 'cat ~/.cache/*/a ~/.cache/env/*/a __pycache__/a ../temporary said artifacts/r/results.json; TRACE=/dev/null ../helper'
    recipe <<<'targets: {go: {run: ./t x}}'
    "$XBENCH" r.yaml 2>said
    "$XBENCH" r.yaml -B 2>said
    keeps 'echo 2 | tee home/.cache/tool/a __pycache__/a ../temporary said'
    reruns 'echo 2 >home/.cache/env/site-packages/a' 'site-packages/a changed'
    reruns 'echo >>../helper' 'helper changed'
}

@test "asking git for the commit does not count, and a branch does" {
    git_setup
    git commit -q --allow-empty -m one
    git branch other
    go 'git -C . describe --always --dirty; git log -n 1 --format=%h HEAD; git status --short -- t; git log -1 other
        git rev-list --count HEAD; git show -s --format=%ci; git symbolic-ref HEAD; git diff-index --quiet HEAD --'
    keeps 'echo 1 >a; git add a; git commit -qm two'
    reruns 'git branch -f other main' 'refs/heads/other changed'
    go 'git describe --always; git config --local remote.origin.url || true'
    keeps 'git checkout -qb third'
}

@test "asking git for a file's content counts" {
    git_setup
    for n in 1 2; do echo "$n" >a && git add a && git commit -qm "$n"; done
    go 'git show HEAD~1:a'
    reruns 'git commit -q --allow-empty -m 3' 'refs/heads/main changed'
    git config -f settings bench.size 1
    go 'git config -f settings bench.size'
    reruns 'git config -f settings bench.size 2' 'settings changed'
}

@test "a search of the PATH counts by where it ends" {
    for folder in one two; do tool "$folder/work" "TRACE=; echo v=$folder"; done
    sed -i 2d one/work two/work
    mkdir none
    PATH=$PWD/one:$PATH
    go 'work; "$PWD/one/work"; command -v optional || true'
    keeps 'PATH=$PWD/none:$PATH; touch none/other none/work'
    reruns 'PATH=$PWD/two:$PATH' 'a search path leads to another work'
    reruns 'cp t none/optional' 'optional'
}

@test "another virtual environment counts, though its python3 is the same program" {
    for name in one two; do
        $PYTHON -m venv --without-pip "$SCRATCH/$name" || skip 'Python lacks venv'
        echo "N = '$name'" >"$(echo "$SCRATCH/$name"/lib/*/site-packages)/work.py"
    done
    echo 'import work; print("v=" + work.N)' >b.py
    recipe <<<"targets: {go: {run: python3 b.py, extract: {v: 'v=(\\S+)'}}}"
    for name in one two; do
        PATH=$SCRATCH/$name/bin:$PATH sweep
        assert_column v "$name"
    done
    touch "$(echo "$SCRATCH"/two/lib/*/site-packages)/unrelated.py"
    PATH=$SCRATCH/two/bin:$PATH xbench status r.yaml
}

@test "Python: a module that hides another counts, and other new files beside the script do not" {
    write b.py <<<'import glob, json, package.kernel; [open(name) for name in glob.glob("*.csv")]'
    mkdir package
    touch package/{__init__,kernel}.py a.csv
    go "$PYTHON b.py"
    keeps 'touch plot.py notes.txt json.md package/{other,json}.py; mkdir json; rm -rf package/__pycache__'
    reruns 'touch b.csv' 'b.csv is new'
    reruns 'touch json.py' 'json.py is new'
    reruns 'mkdir package/kernel; touch package/kernel/__init__.py' 'package/kernel is new'
    mkdir ../early
    keeps 'export PYTHONPATH=$SCRATCH/early'
    reruns 'cp "$($PYTHON -c "import fnmatch; print(fnmatch.__file__)")" ../early' fnmatch
}

@test "Python: a job that said it lacks a module runs again once that is there" {
    write b.py <<<'import sys; sys.excepthook = lambda *error: print(error[1]) or sys.exit(0); import helper'
    go "$PYTHON b.py"
    keeps 'touch other.py'
    reruns 'touch helper.py' helper.py
}

@test "Python: reading the only file of a kind beside the script is no wildcard" {
    touch only.txt
    go "$PYTHON -c 'import json; open(\"only.txt\")'"
    keeps 'touch notes.txt'
}

@test "a library counts, and so does another one on LD_LIBRARY_PATH" {
    library() { mkdir -p "$1" && echo "int work(void) { return $2; }" | cc -xc -shared -fPIC -o "$1/libwork.so" -; }
    library one 1
    library two 2
    printf %s 'int work(void); int main(void) { printf("v=%d\n", work()); }' |
        cc -xc -include stdio.h -o program - -Lone -lwork -Wl,--enable-new-dtags,-rpath,"$PWD/one"
    go ./program
    keeps 'export LD_LIBRARY_PATH=$PWD/one'
    reruns 'library one 3' 'one/libwork.so changed'
    reruns 'LD_LIBRARY_PATH=$PWD/two' 'another libwork.so'
    assert_column v 2
}

@test "a variable that moves timings gets a warning with the line that makes it count" {
    export OMP_NUM_THREADS=1
    go true
    keeps 'OMP_NUM_THREADS=2'
    assert_contains "$stderr" 'with OMP_NUM_THREADS=1, and it is 2 now' "env: {OMP_NUM_THREADS: '\${env.OMP_NUM_THREADS}'}"
    go true "env: {OMP_NUM_THREADS: '\${env.OMP_NUM_THREADS}'}"
    keeps 'export CFLAGS=-O3'
    assert_contains "$stderr" 'without CFLAGS'
    refute_contains "$stderr" OMP
}

@test "ignore and observe: false hold for as long as the recipe has them" {
    echo 1 | tee in other >/dev/null
    go 'cat in other' 'ignore: in'
    keeps 'echo 2 >in'
    reruns "sed -i 's/ignore: in//' r.yaml" '`ignore` no longer covers in'
    keeps "sed -i 's/go: {/&observe: false, /' r.yaml; echo 2 >other"
    reruns "sed -i 's/observe: false, //' r.yaml" 'other changed'
}

@test "accept forgives an observed file, which goes on counting" {
    mkdir data
    echo 1 | tee in data/a.csv >/dev/null
    go 'cat in data/*.csv'
    echo 2 | tee in data/b.csv >/dev/null
    xbench accept r.yaml
    keeps true
    reruns 'echo 3 >in' 'in changed'
}

@test "an edit while the job runs spoils it, even one that is undone" {
    echo 1 >in
    tool t 'cat in; touch "$SCRATCH/read"; until [ -e "$SCRATCH/go" ]; do sleep 0.02; done'
    recipe <<<'targets: {go: {run: ./t x}, after: {run: ./t y, needs: go}}'
    without_bats "$XBENCH" r.yaml 2>../said &
    wait_until test -e ../read
    echo 22 >in
    echo 1 >in
    touch ../go
    wait $! || true
    assert_contains "$(<../said)" 'in was written while the job ran'
    assert_ran go:x
    sweep
    assert_ran go:x after:y
}

@test "a job that made nothing passes a change of what it read on to those that need it" {
    echo 1 >firmware
    tool flash 'cat firmware'
    tool t
    recipe <<<'targets: {flash: {run: ./flash x}, go: {run: ./t x, needs: flash}}'
    sweep
    sweep flash -B
    keeps true
    echo 2 >firmware
    sweep
    assert_ran flash:x go:x
}

@test "only the warm-up is observed, unless the command mentions rep" {
    echo 1 >in
    tool t 'cat in; echo "v=${LD_PRELOAD:+observed}."'
    recipe <<<"targets: {go: {run: ./t x, warmup: 1, repeat: 3}, each: {run: ./t \$rep, warmup: 1, repeat: 2}}"
    sweep -j3
    assert_equal "$(cat "$OUT"/{go,go.2,go.3,each,each.2}/run.log | grep v= | paste -sd' ')" 'v=. v=. v=. v=observed. v=observed.'
    echo 2 >in
    sweep go -j3
    assert_ran go:x go:x go:x go:x
}

@test "jobs share their facts, each file is looked at once, and a lost set reruns" {
    mkdir data
    for n in {1..20}; do echo "$n" >"data/$n"; done
    echo 1 >common
    tool t 'cat common "data/$1"'
    recipe <<<'{axes: {n: 1..20}, targets: {go: {run: ./t $n}}}'
    sweep -j1
    local sets=("$OUT"/.xbench/observed/*)
    assert_equal "${#sets[@]}" 2
    sleep 0.05
    sweep
    traced_sweep %%stat
    assert_equal "$(grep -c '"common"' "$SCRATCH/calls")" 1
    echo 0 >data/7
    sweep
    assert_ran go:7
    truncate -s 20 "${sets[@]}"
    xbench -1 status r.yaml
    assert_contains "$output" 'the list of what it read is missing or damaged'
    sweep
    keeps true
}

@test "clean --old removes the sets that no record names" {
    for n in 1 2 3; do
        echo "$n" >in
        go 'cat in'
    done
    xbench clean r.yaml --old
    assert_equal "$(find "$OUT/.xbench/observed" -type f | wc -l)" 1
    keeps true
}

@test "for another host's result, a file outside the root counts only if this host had the same" {
    unshare -ru true || skip 'this user cannot make a namespace'
    for name in same different; do tool "../$name"; done
    echo 1 >in
    tool t 'cat in; export TRACE=/dev/null; ../same; ../different'
    recipe <<<'targets: {go: {run: ./t x}}'
    without_bats unshare -ru bash -c 'hostname elsewhere; "$0" r.yaml' "$XBENCH"
    keeps 'echo >>../different'
    keeps 'echo >>../different; rm artifacts/r/.xbench/index'
    echo >>../same
    xbench -1 status r.yaml
    assert_contains "$output" 'same changed'
}

@test "--watch follows observed files and listings" {
    mkdir data
    echo 1 | tee in data/a.csv >/dev/null
    tool t 'cat in data/*.csv; echo 1 >>scratch'
    recipe <<<'targets: {go: {run: ./t x}}'
    has_watched() { [ "$(grep -c 'watching for changes' ../said)" = "$1" ]; }
    "$XBENCH" r.yaml --watch 2>../said 3>&- &
    local watcher=$! ok=true
    { wait_until has_watched 1 && echo 2 >in && wait_until has_watched 2 && touch data/b.csv && wait_until has_watched 3; } || ok=false
    kill "$watcher"
    wait "$watcher" || true
    $ok || fail "$(<../said)"
    assert_ran go:x go:x go:x
}

@test "a job that uses a file of its recipe's reports is warned of, unless it ignores the file" {
    local keys
    tool t 'cat tuned.h || true'
    for keys in '' 'observe: false, inputs: "*.h"'; do
        rm -rf artifacts tuned.h
        touch other.h
        recipe <<EOF
            targets: {go: {run: ./t, $keys}}
            reports: {header: {value: text, file: \$root/tuned.h}}
EOF
        sweep
        sweep
        assert_contains "$stderr" 'go uses tuned.h, which a report writes'
        sweep -B
        assert_contains "$stderr" 'go uses tuned.h, which a report writes'
        sed -i 's/run: /ignore: tuned.h, &/' r.yaml
        sweep -B
        refute_contains "$stderr" 'which a report writes'
    done
}
