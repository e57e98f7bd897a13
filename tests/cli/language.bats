#!/usr/bin/env bats
# The recipe language, from the file to the commands that run.

load helpers

@test "ranges, a let and a where give the cells, in order" {
    tool t
    recipe <<'END'
        axes: {rows: 1..3, width: 4..16x2}
        let: {area: '${rows * width}'}
        where: 8 <= area < 24
        cell: ${rows}x$width
        targets: {go: {run: ./t $cell}}
END
    sweep
    assert_equal "$(paste -sd ' ' "$TRACE")" 'go:1x8 go:1x16 go:2x4 go:2x8 go:3x4'
    assert_column rows '1 1 2 2 3'
}

@test "values reach the command as they are spelled" {
    tool t
    recipe <<'END'
        axes: {v: [3.10, 3.1, 1e-4, off, 007, 9007199254740993]}
        targets: {go: {run: ./t $v}}
END
    sweep
    assert_ran go:3.10 go:3.1 go:1e-4 go:off go:007 go:9007199254740993
    sweep v=3.10,007
    assert_ran
}

@test "settings and options narrow a sweep, and rerun nothing" {
    tool t
    recipe <<'END'
        params: {fast_math: false, label: 1.0x}
        axes:
          batch: {values: 1..3, flag: batches}
          case: {cases: {plain: {opts: []}, both: {opts: [-a, -b]}}}
        targets: {go: {run: './t $batch/$case/${len(opts)}/$fast_math/$label'}}
END
    sweep --batches 1 2 case=both
    assert_ran go:{1,2}/both/2/false/1.0x
    sweep batch=2..3 --case both
    assert_ran go:3/both/2/false/1.0x
    sweep --fast-math --label=x batch=1 case=plain label=010
    assert_ran go:1/plain/0/true/010
}

@test "--help shows the options of a recipe whose parameters are not given" {
    recipe <<'END'
        description: Times the kernels.
        params: {sdk: {required: true, type: path, help: where the SDK is}}
        axes: {batch: {values: 1..8, flag: batches}}
        targets: {go: {run: t $sdk, description: one timing}}
END
    sweep --help
    assert_contains "$output" 'Times the kernels.' --sdk 'where the SDK is' --batches 1..8 'one timing'
}

@test "a path that is given starts from the current directory, and a default from the root" {
    tool work/t 'echo "$PWD $1 $2" >"$XBENCH_DIR/seen"'
    recipe <<'END'
        root: work
        params: {given: {required: true, type: path}, kept: {default: b, type: path}}
        targets: {go: {run: ./t $given $kept}}
END
    sweep given=a
    assert_equal "$(<work/artifacts/r/go/seen)" "$PWD/work $PWD/a $PWD/work/b"
}

@test "a target with fewer axes runs once for many, and one that lacks an axis gathers" {
    tool t 'echo "ms=${2-0}"'
    recipe <<'END'
        axes: {cc: [gcc, clang], size: [1, 8]}
        targets:
          build: {axes: [cc], run: ./t $cc}
          time: {run: './t $cc$size $size ${build.dir}', extract: {ms: 'ms=(.*)'}}
          total: {axes: [cc], run: './t $cc=${sum(time.ms)}'}
END
    sweep
    assert_ran build:{gcc,clang} time:{gcc,clang}{1,8} total:{gcc,clang}=9
    sweep size=1,8,64 cc=gcc
    assert_ran time:gcc64 total:gcc=73
}

@test "a where drops the jobs that need a dropped one" {
    tool t
    recipe <<'END'
        axes: {a: 1..3, b: [x]}
        targets:
          build: {axes: [a], where: a != 2, run: ./t $a}
          go: {needs: build, run: ./t $a$b}
END
    sweep
    assert_ran build:1 build:3 go:1x go:3x
}

@test "a default that names a target needs it until the parameter is set" {
    tool t
    recipe <<'END'
        params: {model: '${build.dir}/model'}
        default: go
        targets:
          build: {run: ./t x}
          go: {run: ./t x $model}
END
    sweep model=mine
    assert_ran go:x
    sweep
    assert_ran build:x go:x
}

@test "an included recipe keeps its own folder, and null removes from it" {
    tool lib/t 'echo "$A$B" >"$XBENCH_DIR/env"'
    write lib/base.yaml <<'END'
        axes: {n: [1, 2]}
        defaults: {env: {A: a, B: b}}
        targets: {go: {run: $here/t $n}, plot: {run: $here/t $n}}
END
    recipe <<'END'
        include: lib/base.yaml
        axes: {n: [7]}
        targets: {plot: null, go: {env: {B: mine}}}
END
    sweep
    assert_ran go:7
    assert_equal "$(<"$OUT/n-7/go/env")" amine
}

@test "files, stdin and both redirections" {
    echo from-stdin >in
    recipe <<'END'
        targets:
          go:
            shell: cat - $dir/sub/plan.json $dir/note; echo warning >&2
            stdin: in
            files: {sub/plan.json: {sizes: [1, 2.50]}, note: "text\n", absent: null}
            stdout: all.txt
            stderr: all.txt
END
    sweep
    assert_equal "$(<"$OUT/go/all.txt")" $'from-stdin\n{"sizes": [1, 2.50]}\ntext\nwarning'
    [ ! -e "$OUT/go/absent" ]
}

@test "any value is one word and one folder" {
    tool t 'printf %s "$2" >"$XBENCH_DIR/word"'
    recipe <<'END'
        axes: {v: [a b, "it's", ../up, $$(id), '*', a/b, a_b]}
        cell: $v
        targets: {direct: {run: ./t x $v}, script: {shell: ./t x $v}}
END
    sweep
    local cell value
    while IFS=$'\t' read -r cell value; do
        assert_equal "$(<"$OUT/$cell/direct/word")" "$value"
        assert_equal "$(<"$OUT/$cell/script/word")" "$value"
    done < <(jq -r '.[] | [.cell, .v] | @tsv' "$OUT/results.json")
    assert_column v "a b it's ../up \$(id) * a/b a_b"
}

@test "an unkeyed parameter, an inherited PATH and a move rerun nothing" {
    tool t
    recipe <<'END'
        params: {threads: {default: 2, keyed: false}, size: 1}
        let: {flags: [$size, -j, $threads]}
        defaults: {env: {PATH: '$root/bin:${env.PATH}'}, files: {plan.json: {out: $dir}}}
        targets:
          direct: {run: ./t $flags $dir}
          script: {shell: {if: size > 0, then: './t $flags $dir $(($threads * 2))'}}
END
    sweep
    assert_ran direct:1 script:1
    mv "$PWD" "$SCRATCH/it's \"moved\""
    cd "$SCRATCH/it's \"moved\""
    PATH=$PATH:/nowhere sweep threads=9
    assert_ran
    sweep size=2
    assert_ran direct:2 script:2
}

@test "a dry run shows a value that is not known yet by its name" {
    recipe <<'END'
        let: {flags: [--size, '${probe.size}']}
        targets:
          probe: {run: echo 4, extract: {size: '\d+'}}
          direct: {run: echo $flags}
          script: {shell: 'echo $((${probe.size} * 2))'}
END
    sweep -n
    assert_contains "$output" --size '${probe.size}' '$((${probe.size} * 2))'
    sweep
    assert_equal "$(<"$OUT/script/run.log")" 8
}

@test "a template may read a file that an earlier job makes" {
    tool make 'echo "{\"size\": 4, \"limit\": 60}" >made.json'
    tool t 'echo size=$1'
    recipe <<'END'
        let: {made: "${load('made.json')}", first: "${glob('*.json')[0]}"}
        targets:
          make: {run: ./make x, outputs: $root/made.json}
          go:
            needs: make
            run: ./t ${made.size} $first
            inputs: $first
            timeout: ${made.limit}
            extract: {size: 'size=(.*)'}
            check: size == made.size
END
    sweep -n
    assert_contains "$output" '${made.size}'
    sweep
    assert_ran make:x go:4
    sweep
    assert_ran
}
