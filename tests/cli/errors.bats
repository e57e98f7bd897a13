#!/usr/bin/env bats
# A wrong recipe or setting is refused before anything runs, with its place and a remedy.

load helpers

setup() {
    project_setup
    tool t
}

@test "an error shows the line, a caret and the nearest name" {
    recipe <<'END'
        axes: {batch: [1]}
        targets:
          go:
            run: ./t $bacth
END
    sweep -2
    assert_contains "$stderr" "r.yaml:4:14: unknown name 'bacth'
      run: ./t \$bacth
               ^
  did you mean 'batch'?"
    assert_equal "$output" ''
    [ ! -e artifacts ]
}

@test "an error in an included recipe names that file" {
    write lib/base.yaml <<<'targets: {go: {run: ./t x, timout: 1}}'
    recipe <<<'include: lib/base.yaml'
    assert_refused lib/base.yaml:1:28: "'timeout'"
}

@test "a mistake in the last cell stops the first from running" {
    recipe <<<'{axes: {a: [2, 1, 0]}, targets: {go: {run: "./t ${4 // a}"}}}'
    assert_refused r.yaml:1: zero a-0/go
}

@test "a mistake in a later target stops the earlier one from running" {
    local key
    for key in 'timeout: 5min' 'stdout: ../x' 'files: {job.json: x}' 'env: {A: [1]}' 'inputs: [{a: b}]' \
        'publish: {file: a, as: /x}' 'uses: nothing' 'expect: (open' 'check: "first.nope"' 'slurm: [a]'; do
        recipe <<<"targets: {first: {run: ./t x}, second: {run: './t \${first.dir}', $key}}"
        assert_refused r.yaml:1:
    done
}

@test "cycles are spelled out" {
    recipe <<<'targets: {a: {run: ./t x, needs: b}, b: {run: "./t ${a.dir}"}}'
    assert_refused 'a -> b -> a'
    recipe <<<'{let: {x: $y, y: $x}, targets: {go: {run: ./t x}}}'
    assert_refused 'x -> y -> x'
}

@test "a wrong setting says what is allowed" {
    recipe <<'END'
        params: {threads: {default: 2, max: 8}, packet: {default: 4k, choices: [4k, 8k]}}
        axes: {case: {cases: {cast: {}, pack: {}}}}
        targets: {go: {run: ./t x}}
END
    local pair
    for pair in 'threads=9|at most 8' 'threads=many|an integer' 'thraeds=1|threads' 'packet=2k|4k, 8k' \
        'case=cost|cast, pack' 'case=cast,cast|twice'; do
        sweep -2 "${pair%|*}"
        assert_contains "$stderr" "${pair#*|}"
        assert_ran
    done
}

@test "every missing parameter is named at once" {
    recipe <<<'{params: {a: {required: true}, b: {required: true, type: path}}, targets: {go: {run: ./t x}}}'
    assert_refused 'a=VALUE b=PATH'
}

@test "two cells with one name are both shown" {
    recipe <<<'{axes: {a: [1, 12], b: [23, 3]}, cell: $a$b, targets: {go: {run: ./t x}}}'
    assert_refused "'123'" 'a=1, b=23' 'a=12, b=3'
}

@test "a lock that the command also takes is refused" {
    recipe <<<'{resources: {card: {lock: card.lock}}, targets: {go: {run: ./t --lock=card.lock, uses: card}}}'
    assert_refused card.lock 'wait for ever'
}

@test "a sweep of ten billion jobs is refused" {
    recipe <<<'{axes: {a: 1..100000, b: 1..100000}, targets: {go: {run: ./t x}}}'
    assert_refused '5 million jobs'
}

@test "a message cannot steer the terminal" {
    recipe <<<'{axes: {"\e[2J": [1]}, targets: {go: {run: ./t x}}}'
    assert_refused 'cannot be the name'
    refute_contains "$stderr" $'\e'
}

@test "what only a shell could do is refused in run: a second line, and a variable before the program" {
    printf '%s\n' 'targets:' '  go:' '    run: |' '      ./t a' '      ./t b' >r.yaml
    assert_refused "r.yaml:5:7: 'run' is one command" "'shell:'"
    printf '%s\n' 'targets:' '  go:' '    run: |' "      ./t \\" '      a' '      --b' '        c' >r.yaml
    sweep
    assert_ran go:a
    recipe <<<'targets: {go: {run: OMP_NUM_THREADS=2 ./t}}'
    assert_refused "'OMP_NUM_THREADS=' needs a shell" 'env: {OMP_NUM_THREADS: VALUE}'
}

@test "a key that only a command can use is refused without one, unless it is a default or was included" {
    recipe <<<'targets: {go: {reject: error}}'
    assert_refused "r.yaml:1:16: 'reject' is for a command"
    recipe <<<'{defaults: {timeout: 5}, targets: {go: {check: 1 < 2}}}'
    sweep
    write base.yaml <<<'targets: {go: {run: ./t, timeout: 5}}'
    recipe <<<'{include: base.yaml, targets: {go: {run: null}}}'
    sweep
}

@test "a name inside a condition's quotes is refused" {
    recipe <<'END'
        axes: {k: [a, $$k]}
        where: k == 'b' or '$k' == 'a'
        targets: {go: {run: ./t $k}}
END
    assert_refused 'r.yaml:2:20: nothing is substituted' "write '\$' + 'k'"
    sed -i "2c where: k == '\$' + 'k'" r.yaml
    sweep
    assert_ran 'go:$k'
}
