#!/usr/bin/env xbench
description: Compile and profile repeated SigLIP blocks on the IPU, for each family and batch size.
jobs: 8

params:
  binary: target/release/ipu-e2e-test
  cli: target/release/ipu-stack
  configuration: c600-init.ipucfg
  # The binary takes this lock itself once it has compiled, so jobs overlap until then.
  device_lock: {default: artifacts/layout-sweep/device.lock, keyed: false}
  threads: {default: 6, min: 1, keyed: false, help: the compiler's threads in each job}
  timeout: {default: null, help: 'a limit for each cell, such as 2h'}

axes:
  batch: {values: 1..8, min: 1, flag: batches}
  family: {values: &families [flash, materialized, mlp], choices: *families, flag: families}
  blocks: {values: 3, min: 1}
cell: $family-b$batch-n$blocks

let:
  profile: ${package.dir}/execution.ipuprofile
  workload:
    if: family == 'mlp'
    then: [siglip-mlp-benchmark, --mlp-batch, $batch, --mlp-blocks, $blocks]
    else: [siglip-attention-benchmark, --attention-strategy, $family,
           --attention-batch, $batch, --attention-blocks, $blocks]

targets:
  package:
    description: compile the model, run it on the device and profile it
    run: $binary $configuration --device-lock $device_lock --package $dir/model.ipuexe
         --profile-output $dir/execution.ipuprofile --workload $workload
    env:
      RAYON_NUM_THREADS: $threads
      POPLAR_SDK_ENABLED: ${env.POPLAR_SDK_ENABLED}    # another SDK makes the results stale
    inputs: device    # the kernels' sources, which the binary reads as it runs
    timeout: $timeout
    expect: hardwareTest=PASS
    failures:
      # A model that does not fit is a finding. Any other error stays `failed`.
      oom: {match: '(?i:out of memory)|OutOfMemory|no candidate within tile SRAM', expected: true}
    outputs: [model.ipuexe, execution.ipuprofile]
    publish: [command.json, run.log, model.ipuexe, execution.ipuprofile]

  summary:
    description: read the cycle count from the profile
    run: $cli profile-query $profile --json
    stdout: summary.json
    extract:
      cycles: {file: summary.json, json: profileSpanCycles, better: lower}
    publish: summary.json

  render:
    description: draw the profile
    run: $cli profile-render $profile --output $dir/profile.html
    outputs: profile.html
    publish: profile.html

reports:
  results:
    file: results.json
    sparse: true
    sql: SELECT c.family, c.batch, c.blocks, c.status, c.returncode, round(p.seconds, 1) AS seconds, c.cycles
         FROM cells c JOIN package p USING (cell) WHERE c.status != 'pending'
    sort: [family, batch, blocks]
  grid: {pivot: {rows: batch, columns: family, value: cycles}, show: true}

# Beside repeat_sweep.py, which this replaces:
# - The inputs are both programs, the configuration, device/ and POPLAR_SDK_ENABLED. A new ipu-stack reruns only the query and
#   the rendering. The lock's folder must exist, as for the script.
# - The default --output is artifacts/ipu-repeat-sweep. --blocks takes several values. --timeout is new, and covers the wait
#   for the lock.
# - A `failed` cell gives exit status 1, not 0. So does a failed query or rendering, or a pass without its package or profile.
# - A cell's result.json is `pending` until the cell ends. It also has `cell`, `reason`, and a null `cycles` on failure, and its
#   `seconds` is unrounded and covers all three commands. Lines of JSON are printed only with --json.
