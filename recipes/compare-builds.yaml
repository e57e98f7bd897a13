description: Build one program with two sets of flags, check that both give the same output, and time them in pairs.

params:
  cc: {default: cc, help: the compiler}
  baseline_flags: {default: -O1, help: the flags to compare against}
  candidate_flags: {default: -O3, help: "the flags on trial, as in candidate_flags='-O3 -march=native'"}
  pairs: {default: 15, min: 1, help: how often each build is timed; a verdict needs 6}
  generations: {default: 400, min: 1, help: how much work one run does}
  allowed: {default: 1.02, min: 1, help: the run fails if the candidate is surely slower and its ratio is above this}

axes:
  build: [baseline, candidate]
cell: $build

let:
  flags: {if: build == 'baseline', then: $baseline_flags, else: $candidate_flags}

targets:
  compile:
    run: $cc -std=c11 ${split(flags)} -o $dir/life $here/compare-builds/life.c
    outputs: life

  reference:
    description: what the baseline prints
    axes: []
    # This job has no axis, so compile.dir is a list with a folder for each build.
    run: ${compile.dir[0]}/life $generations
    stdout: board.txt
    outputs: board.txt

  verify:
    description: a build that prints anything else is never timed
    run: ${compile.dir}/life $generations
    stdout: board.txt
    outputs: board.txt
    same_as: reference

  measure:
    needs: verify
    run: ${compile.dir}/life $generations
    repeat: $pairs
    warmup: 1
    paired: build      # back to back, in the order AB, BA, AB ...
    exclusive: true
    extract:
      time: {value: '${round(seconds * 1000, 3)}', unit: ms, better: lower}

reports:
  builds:
    columns: [build, flags, status, time]
    file: results.json
    show: true
  verdict:
    compare: {value: time, across: build, baseline: baseline}
    check:
      that: not (verdict == 'worse' and ratio > allowed)
      message: it takes ${format(ratio, '.2f')} times as long as the baseline
    file: [verdict.json, verdict.xml]
    show: true
