description: How does gzip's level change the size of its output, and the time it takes?

# Values that the command line can set: xbench lines=40000
params:
  lines: {default: 20000, min: 1, help: how much data to compress}

# What the sweep varies. There is a cell for each combination of the axes' values.
# Add an axis, or try other values for one run: xbench level=2..5
axes:
  level: [1, 6, 9]

# What to run. A job is one target in one cell, and it runs again only if its command,
# or a file that the command names, has changed. Each job has a folder of its own, $dir.
targets:
  data:
    axes: []             # one job for the whole sweep
    shell: seq $lines | factor
    stdout: numbers.txt

  pack:
    # Your benchmark goes here. `run` starts one program, and `shell` is a script for bash.
    # Naming data.dir makes the job wait for that target.
    shell: gzip -$level <${data.dir}/numbers.txt | wc -c
    exclusive: true      # nothing else runs while it is timed, even with -j
    # repeat: 10         # to measure several times, and see the spread
    timeout: 1m
    # What to keep. Each value becomes a column of the results.
    extract:
      size: {match: '(\d+)', unit: bytes, better: lower}    # from the job's output
      time: {value: '${round(seconds * 1000, 1)}', unit: ms, better: lower}

# Tables to show, and to write into the output folder.
reports:
  results:
    columns: [level, status, size, time]
    file: [results.csv, results.json]
    show: true
