#!/usr/bin/env bats
# `xbench time`.

load helpers

setup() {
    project_setup
    export TMPDIR=$SCRATCH/tmp
    mkdir "$TMPDIR"
}

field() {
    jq -r "map(.$1 | tostring) | join(\" \")" <<<"$output"
}

@test "commands run in turns, after a warm-up and each after --prepare, and leave nothing" {
    tool t
    for _ in 1 2; do
        xbench time './t a' './t b' -r 3 -w0 -p './t p'
        assert_equal "$(cut -d: -f2 "$TRACE" | tr -d '\n')" papbpbpapapb
    done
    xbench time './t a' './t b' --runs 3
    assert_ran timed:{a,b}{,,,}
    assert_contains "$output" './t a' 'median' 'range' 'CPU' 'memory' '3 runs each' 'a verdict needs 6'
    assert_equal "$(find . "$TMPDIR" -mindepth 1)" ./t
}

@test "rows for programs have the ratio to the first command in each cell" {
    xbench time 'true $k' 'sleep 0.0$k' k=1,2 --runs 6 --warmup 0 --format json
    assert_equal "$(jq -r '.[0] | keys_unsorted | join(" ")' <<<"$output")" 'command k n median ratio low high verdict'
    assert_equal "$(field command)" 'true $k sleep 0.0$k true $k sleep 0.0$k'
    assert_equal "$(field k) $(field n)" '1 1 2 2 6 6 6 6'
    jq -e '.[3] | .median > 0.02 and .low <= .ratio and .ratio <= .high and .ratio > 1' <<<"$output"
    assert_equal "$(jq -c '.[2] | [.ratio, .low, .high, .verdict]' <<<"$output")" '[null,null,null,null]'
}

@test "without --runs it repeats until the result is good enough" {
    tool t '[ "$(wc -l <"$TRACE")" -gt 2 ] || sleep 0.3; sleep 0.02'
    xbench time ./t --within 99% --warmup 0 --format json
    jq -e '.[0].n > 6 and .[0].n < 100' <<<"$output"
    assert_equal "$(field n)" "$(wc -l <"$TRACE")"
}

@test "only axes are substituted, and output is thrown away" {
    export WORD=outer
    xbench time --shell 'echo "$WORD ${WORD} $n ${n}0 $nn" $$ | sed "s/ [0-9]*$//" >>seen; [ /dev/stdout -ef /dev/null ]' \
        'n=a;b,$c' --runs 1 --warmup 0
    assert_equal "$(<seen)" $'outer outer a;b a;b0 \nouter outer $c $c0 '
    tool t
    xbench time './t $WORD' --runs 1 --warmup 0
    assert_ran 'timed:$WORD'
    assert_contains "$stderr" 'without --shell, the $ in'
    xbench time "./t '*' \\* a~ \$n" n=1 --runs 1
    assert_equal "$stderr" ''
}

@test "an axis's value may have a space, and a script may set a variable" {
    tool t
    xbench time './t $f' 'f=my file,other' --runs 1 --warmup 0
    assert_ran 'timed:my file' timed:other
    xbench time --shell 'for f in a; do ./t $f; done' 'f=b; ./t $f' --runs 1 --warmup 0
    assert_ran timed:a timed:b
}

@test "--prepare is a script, and the fastest of three commands is named" {
    xbench time 'sh -c "mkdir a.d; sleep 0.03"' 'mkdir b.d' 'sleep 0.03' --runs 2 --prepare 'rm -rf *.d; true'
    assert_contains "$output" "' is the fastest"
}

@test "a failure ends it with the end of the errors" {
    tool t 'seq 30 >&2; [ "$1" != 2 ] || exit 7'
    xbench -1 time './t $n' n=1,2,3 --runs 50
    assert_contains "$stderr" "'./t \$n' failed with n=2: exit status 7" '| 30'
    [ "$(wc -l <"$TRACE")" -le 4 ]
    xbench -1 time true 'nothing-like-this' --runs 2
    assert_contains "$stderr" "'nothing-like-this' cannot run"
    xbench -1 time 'grep absent /dev/null'
    assert_contains "$stderr" '|| true'
    xbench -1 time true --prepare false --runs 2
    assert_contains "$stderr" 'prepare failed'
    assert_equal "$output$(ls -A "$TMPDIR")" ''
}

@test "an interrupt leaves nothing" {
    tool t 'sleep 60'
    "$XBENCH" time ./t --runs 2 3>&- &
    wait_until test -s "$TRACE"
    kill -TERM $!
    wait $! || [ $? = 143 ]
    assert_equal "$(ls -A "$TMPDIR")" ''
}

@test "an interrupt shows the runs that had finished" {
    tool t '[ "$(wc -l <"$TRACE")" -le 6 ] || sleep 60'
    "$XBENCH" time './t a' './t b' -w0 --runs 9 --format json >"$SCRATCH/rows" 3>&- &
    wait_until awk 'END { exit NR < 7 }' "$TRACE"
    kill -TERM $!
    wait $! || [ $? = 143 ]
    assert_equal "$(jq -c 'map(.n)' "$SCRATCH/rows")" '[3,3]'
}

@test "the saved recipe runs, ignores what the commands write, and tracks what they read" {
    seq 9 >in
    xbench time 'sort --parallel=$n -o out in' 'sort -r in' n=1..2 --runs 2 --save r.yaml
    grep -qx '    ignore: \["out"\]' r.yaml
    sweep
    xbench status r.yaml
    seq 8 >in
    xbench -1 status r.yaml
    xbench -2 time true --save r.yaml
    assert_contains "$stderr" 'already exists'
}

@test "mistakes are refused, in the words of the command line" {
    refused() {
        xbench -2 time "${@:2}" && assert_contains "$stderr" "$1" && refute_contains "$stderr" .yaml
    }
    refused 'needs a command'
    refused 'is empty' ' '
    refused 'add --shell' 'ls | wc'
    refused 'add --shell' 'A=1 env'
    refused 'in quotes' sort -o out in
    refused 'in quotes' ls -l
    refused 'use --format json' true --export-json=out
    refused 'write n=1..8' -P n 1 8 'sleep {n}'
    refused "'zsh' would be timed" --shell zsh true
    refused 'given twice' -p true -p false true false
    refused 'no command uses $n' 'echo' n=1,2
    refused 'given twice' 'echo $n' n=1 n=2
    refused 'cannot use $n' 'echo $n' n=1 --prepare 'echo $n'
    refused "cannot be called 'wall_time'" 'echo $wall_time' wall_time=1
    refused 'only an integer' --shell 'echo $(($n))' n=a
    refused 'from 1' true --runs 0
    refused 'such as 2%' true --within 0.02
    refused 'together' true --within 2% --runs 3
    refused 'cannot write' true --save no/recipe
    refused 'at most 26' {1..27}
}

@test "a recipe keeps its target 'time' and its options named like those of the command" {
    tool t
    write xbench.yaml <<<'{params: {runs: 1, flags: a}, targets: {time: {run: ./t $runs$flags}, other: {run: ./t x}}}'
    xbench time --runs 5 -j2 && assert_ran time:5a
    xbench time --flags -r && assert_ran time:1-r
    xbench time other 'flags=b c' && assert_ran 'time:1b c' other:x
    cp xbench.yaml r.yaml
    xbench time r.yaml runs=2 && assert_ran time:2a
    xbench r.yaml time --runs 3 && assert_ran time:3a
    xbench time './t y' --runs 1 --warmup 0 && assert_ran timed:y
    xbench time ./t --runs 1 --warmup 0 && assert_ran timed:
    xbench r.yaml --help
    assert_contains "$output" '--runs VALUE'
    echo '{' >>xbench.yaml
    xbench -2 time
    assert_contains "$stderr" xbench.yaml:
    xbench time './t y' --runs 1
}

@test "a target can throw its output away" {
    tool t 'echo out; echo err >&2'
    recipe <<<'targets: {go: {run: ./t, stdout: /dev/null}, both: {run: ./t, stdout: /dev/null, stderr: /dev/null}}'
    sweep
    assert_equal "$(cat "$OUT"/{go,both}/run.log)" err
    sweep && assert_ran
    xbench log r.yaml go
    refute_contains "$stderr" /dev/null
}
