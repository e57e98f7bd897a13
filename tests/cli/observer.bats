#!/usr/bin/env bats
# The preloaded library: that it sees what strace sees, and changes nothing for the programs that it is in.

load helpers

setup_file() {
    cc -D_GNU_SOURCE -O1 -pthread -o "$BATS_FILE_TMPDIR/calls" "$SOURCE/tests/cli/observer_calls.c"
}

needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# beside_strace CLEAN-UP COMMAND FILE...
beside_strace() {
    strace -o /dev/null true || skip 'strace cannot run here'
    without_bats python3 -B "$SOURCE/tests/cli/beside_strace.py" "$XBENCH" "$@"
}

c_project() {
    mkdir -p src include
    echo '#define N 1' >include/n.h
    printf '%s\n' '#include <stdio.h>' '#include "n.h"' 'int main(void) { printf("%d\n", N); }' >src/a.c
}

# assert_harmless all|partly COMMAND: the shell command passes, and prints the same with and without observation.
assert_harmless() {
    echo "$2" >script
    recipe <<<'targets: {plain: {run: bash script, observe: false}, go: {run: bash script}}'
    sweep -B
    assert_equal "$(<"$OUT/go/run.log")" "$(<"$OUT/plain/run.log")"
    assert_equal "$(jq -r .observed "$OUT/go/job.json")" "$1"
}

assert_inputs() {
    xbench log r.yaml --inputs go
    local file
    for file; do
        grep -qxF "$file" <<<"$output" || fail "$file is not among:" "$output" || return
    done
}

calls_project() {
    cp "$BATS_FILE_TMPDIR/calls" program
    mkdir many
    echo one >many/1
    touch many/{0..399} in-handler after-vfork
}

@test "gcc under make reads what strace shows" {
    c_project
    printf 'a: src/a.c\n\tgcc -Iinclude -o $@ $<\n' >Makefile
    beside_strace 'rm -f a' 'make && ./a' Makefile src/a.c include/n.h
}

@test "clang reads what strace shows" {
    needs clang
    c_project
    beside_strace 'rm -f a' 'cd src && clang -I../include -o ../a a.c' src/a.c include/n.h
}

@test "CMake and ninja read what strace shows" {
    needs cmake
    needs ninja
    c_project
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(a C)' 'include_directories(include)' \
        'add_executable(a src/a.c)' >CMakeLists.txt
    beside_strace 'rm -rf build' 'cmake -G Ninja -B build -DCMAKE_C_COMPILER_WORKS=1 && ninja -C build' \
        CMakeLists.txt src/a.c include/n.h
}

@test "bash and git read what strace shows" {
    git_setup
    echo 'n=1' >settings.sh
    git add . && git commit -qm one
    beside_strace true '. ./settings.sh; [ -e more.sh ] || git show main:settings.sh | sort' settings.sh .git/refs/heads/main
}

@test "Python with numpy reads what strace shows" {
    /usr/bin/python3 -c 'import numpy' || skip 'Python lacks numpy'
    write bench/__main__.py <<<'import numpy; from . import kernel; print(numpy.loadtxt("data.txt").sum())'
    touch bench/kernel.py
    seq 3 >data.txt
    beside_strace true '/usr/bin/python3 -m bench' bench/kernel.py data.txt
}

@test "node reads what strace shows" {
    needs node
    write main.js <<<'require("lib"); require("fs").promises.readFile("data.txt").then(console.log)'
    write node_modules/lib/index.js <<<''
    seq 3 >data.txt
    beside_strace true 'node main.js' node_modules/lib/index.js data.txt
}

@test "each way into the C library is seen" {
    calls_project
    local calls=(calls/{openat,fopen,freopen,fstatat,lstat,statx,access,realpath,syscall,system,popen,posix_spawn,execle})
    mkdir calls globbed
    touch "${calls[@]}" globbed/a.txt
    assert_harmless all './program entries'
    assert_inputs "${calls[@]}"
    touch globbed/b.txt
    xbench -1 status r.yaml
    assert_contains "$output" 'globbed/b.txt is new'
}

@test "threads, fork in a signal handler and vfork are unharmed, and seen" {
    calls_project
    assert_harmless all './program threads && ./program signals && ./program vfork'
    assert_inputs many/{0,99,100,399} in-handler after-vfork
}

@test "descriptors, errno and dlerror are as without it" {
    calls_project
    assert_harmless all './program descriptors && ./program errors'
    assert_inputs many/2 many/3
}

@test "a process that is killed while it writes the log loses nothing that was noted" {
    calls_project
    assert_harmless all 'cat many/1; for delay in 02 03 04 05; do timeout -s KILL 0.$delay ./program forever; done 2>/dev/null; cat after-vfork'
    assert_inputs many/1 after-vfork
}

@test "past 100,000 paths a job is partly observed, and says so" {
    calls_project
    assert_harmless partly 'cat many/1; ./program too-many'
    assert_contains "$stderr" 'too many paths' inputs
    assert_inputs many/1
}

@test "a path longer than PATH_MAX and a folder that has gone do no harm" {
    assert_harmless partly 'cd "$XBENCH_DIR"; n=$(printf %0200d 1); for i in {1..25}; do mkdir $n && cd $n; done
        echo 1 >f; cat f; cd "$XBENCH_DIR"; rm -r $n; mkdir g; cd g; rmdir ../g; ls; ! cat f'
}

@test "asking ldconfig for a library, as Python does, leaves a job wholly observed" {
    needs /sbin/ldconfig
    assert_harmless all '/sbin/ldconfig -p | grep -c libc.so'
}

@test "gdb and ldd show the same" {
    needs gdb
    calls_project
    assert_harmless all 'ldd program | cut -d"(" -f1; gdb -nx -batch -ex "break main" -ex run -ex continue --args ./program vfork |
        grep -c "^Breakpoint 1, \|exited normally\|^one"'
    assert_inputs after-vfork
}

@test "programs under the sanitizers start, also with options of their own" {
    echo 1 >in
    write a.c <<<'
        #include <stdio.h>
        #ifdef OWN
        const char *__asan_default_options(void) { return "detect_leaks=0"; }
        #endif
        int main(void) { FILE *in = fopen("in", "r"); putchar(getc(in)); return fclose(in); }'
    gcc -fsanitize=address,undefined -o plain a.c
    gcc -fsanitize=address -DOWN -o own a.c
    assert_harmless all './plain && ASAN_OPTIONS=verbosity=0 ./own && env -i ./own && unset ASAN_OPTIONS && echo "${ASAN_OPTIONS-unset}"'
    assert_inputs in
}

@test "a program for another C library gets no library, and is named" {
    needs musl-gcc
    echo 'int main(void) { return 0; }' | musl-gcc -xc -o other -
    assert_harmless partly ./other
    assert_contains "$stderr" 'what other reads'
}

@test "a static program is named, and what its children read still counts" {
    echo 1 >in
    echo 'int main(void) { return system("cat in"); }' | cc -xc -include stdlib.h -static -o launcher -
    assert_harmless partly ./launcher
    assert_contains "$stderr" 'what launcher reads' inputs
    assert_inputs in launcher
}

@test "programs that take the environment elsewhere do not get the library" {
    tool bin/srun 'echo "${LD_PRELOAD-unset}"'
    assert_harmless partly 'bin/srun'
    assert_contains "$stderr" 'what srun reads'
}

@test "a job that becomes another user, or enters a namespace, gets no error from the loader" {
    unshare -r true || skip 'this user cannot make a namespace'
    assert_harmless partly 'unshare -r echo inside'
    [ "$(id -u)" != 0 ] || assert_harmless partly 'cd /; setpriv --reuid 65534 --clear-groups id -u'
}

@test "a user who is not root is observed, with an output folder that is noexec" {
    unshare -rm true || skip 'this user cannot make a namespace'
    mkdir artifacts
    tool t 'cat in; id -u'
    echo 1 >in
    recipe <<<'targets: {go: {run: ./t x}}'
    write steps <<'EOF'
        mount -t tmpfs -o noexec none artifacts
        exec unshare --map-user=1000 --map-group=1000 bash -c '"$1" r.yaml; cat artifacts/r/go/run.log; echo 2 >in; "$1" status r.yaml' - "$1"
EOF
    run -1 without_bats unshare -rm bash steps "$XBENCH"
    assert_contains "$output" $'\n1\n1000\n' 'in changed'
}

@test "where the library cannot be set up, jobs run unobserved and the run says so" {
    recipe <<<'targets: {go: {run: echo 1}}'
    run -0 without_bats bash -c 'ulimit -f 1000; "$0" r.yaml' "$XBENCH"
    assert_contains "$output" 'jobs run unobserved'
    xbench query r.yaml --format csv 'SELECT observed FROM jobs'
    assert_equal "${lines[1]}" no
}

@test "the column 'observed' gives way to a let or a field of that name" {
    for names in 'let: {observed: 3}' 'axes: {c: {cases: {a: {observed: 3}}}}'; do
        recipe <<<"{$names, targets: {go: {run: 'true'}}, reports: {r: {from: jobs, columns: [observed]}}}"
        sweep
        assert_equal "$(ask 'SELECT * FROM r')" 3
    done
}

@test "xbench observes its jobs while it is itself observed" {
    write inner/xbench.yaml <<<'targets: {in: {shell: "cat $$(echo data)"}}'
    echo 1 >inner/data
    jq -n --arg x "$XBENCH" '{targets: {go: {run: [$x], cwd: "inner"}}}' >r.yaml
    sweep
    assert_inputs inner/data
    cd inner
    echo 2 >data
    xbench -1 status
    assert_contains "$output" 'data changed'
}
