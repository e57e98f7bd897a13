description: Tune a blocked matrix product over 19,200 configurations, check each result, and confirm the best three.

params:
  cc: {default: cc, help: the compiler}
  flags: {default: -O2 -march=native, help: its flags}
  size: {default: 768, min: 1, max: 8192, help: the rows of each matrix}
  budget: {default: 120, min: 1, help: how many configurations to try}

axes:
  mr: [1, 2, 3, 4, 6, 8, 12]   # a tile's rows
  nr: [4, 8, 12, 16, 24, 32]   # and columns
  unroll: [1, 2, 4]
  pack_a: [0, 1]
  mc: 24..384x2                # a block's rows,
  kc: 32..512x2                # terms
  nc: 96..768x2                # and columns
where: mr * nr <= 96
jobs: auto

search: {max: gflops, budget: $budget}

defaults:
  timeout: 5m

targets:
  reference:
    description: the checksum of the plain three loops
    axes: []
    shell: $cc -O2 -o $dir/gemm $here/tune-gemm/gemm.c && $dir/gemm $size
    extract: {expected: 'checksum=(\d+)'}

  build:
    description: only for the tiles that the search tries
    axes: [mr, nr, unroll, pack_a]
    run: >-
      $cc ${split(flags)} -DMR=$mr -DNR=$nr -DUNROLL=$unroll -DPACK_A=$pack_a
      -o $dir/gemm $here/tune-gemm/gemm.c
    outputs: gemm

  measure: &measure
    run: ${build.dir}/gemm $size $mc $kc $nc
    exclusive: true
    extract:
      gflops: {match: 'gflops=(\S+)', better: higher}
      checksum: 'checksum=(\d+)'
    check: checksum == reference.expected

  confirm:
    <<: *measure
    description: the best of many single runs is partly luck
    best: {max: measure.gflops, top: 3}
    repeat: {max: 30, within: 2%}

reports:
  results: {file: results.csv}
  finalists:
    where: confirm_gflops != null
    sort: -confirm_gflops
    columns: [mr, nr, unroll, pack_a, mc, kc, nc, measure_gflops, confirm_gflops]
    show: true
  winner:
    from: finalists
    limit: 1
    file: winner.json
