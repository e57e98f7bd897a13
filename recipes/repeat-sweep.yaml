description: Time three transformer kernels at each batch size, on a device with little memory.
jobs: auto

params:
  blocks: {default: 3, min: 1, max: 10000, help: how many times each program applies its layer}
  memory_mib: {default: 32, min: 1, help: the device's memory in MiB}

# A cell is one family at one batch size. Try: --families flash mlp --batches 1 16
axes:
  family: {values: &families [flash, materialized, mlp], choices: *families, flag: families}
  batch: {values: 1..8, min: 1, flag: batches}
cell: $family-b$batch-n$blocks

let:
  sources: $here/repeat-sweep

failures:
  # Running out of memory is a finding: the table shows it, and the run still exits 0.
  oom: {match: '^out of memory: \w+ needs [\d.]+ MiB', expected: true}

targets:
  package:
    description: compile the cell's kernel, with its sizes as constants
    # xbench sees what the compiler reads, so an edit to a header reruns the cells that include it.
    run: cc -std=gnu11 -O3 -DBATCH=$batch -DBLOCKS=$blocks -o $dir/kernel $sources/$family.c -lm
    # Later jobs depend on these bytes alone, so an edit to a comment stops here.
    outputs: kernel

  profile:
    description: run the kernel, check its answers and time each block
    # Naming package.dir makes this job wait for its cell's package.
    run: ${package.dir}/kernel $memory_mib $dir/profile.csv
    exclusive: true    # nothing else runs while it is timed
    expect: ^check passed
    outputs: profile.csv

  summary:
    description: add up the profile
    run: awk -f $sources/summary.awk ${profile.dir}/profile.csv
    extract:
      time: {match: '^total: ([\d.]+) ms', unit: ms, better: lower}

reports:
  results:
    file: results.json
    columns: [family, batch, blocks, status, returncode, seconds, time]
  spreadsheet: {from: results, file: results.csv}
  times:
    pivot: {rows: batch, columns: family, value: time}
    show: true
