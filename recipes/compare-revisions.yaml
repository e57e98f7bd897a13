description: Build two git revisions, time a command in each in pairs, and fail if the second is slower.

params:
  build: {default: make, type: text, help: "the command that builds a revision; build=true if there is none"}
  bench: {required: true, type: text, help: "the command to time, as in bench='./app --size 100'"}
  base: {default: main, type: text, help: the revision to compare against}
  head: {default: ., type: text, help: the revision on trial; . is the working tree as it is}
  pairs: {default: 15, min: 1, help: how often each revision is timed; a verdict needs 6}
  allowed: {default: 1.02, min: 1, help: the run fails if head is surely slower and its ratio is above this}

axes:
  side: [base, head]
cell: $side

let:
  revision: {if: side == 'base', then: $base, else: $head}

# Both commands are for bash, and run at the top of a copy of the revision, wherever in the repository this recipe is.
targets:
  compile:
    checkout: $revision
    cwd: $dir/tree
    run: [bash, -e, -c, $build]

  measure:
    cwd: ${compile.dir}/tree
    run: [bash, -e, -c, $bench]
    repeat: $pairs
    warmup: 1
    paired: side       # back to back, in the order AB, BA, AB ...
    exclusive: true
    extract:
      time: {value: '${round(seconds * 1000, 3)}', unit: ms, better: lower}

reports:
  revisions:
    columns: [side, revision, status, time]
    file: results.json
    show: true
  verdict:
    compare: {value: time, across: side}
    check:
      that: not (verdict == 'worse' and ratio > allowed)
      message: $head takes ${format(ratio, '.2f')} times as long as $base
    file: [verdict.md, verdict.json, verdict.xml]
    show: true
