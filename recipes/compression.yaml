description: How small and how fast are gzip and xz at each level?

params:
  lines: {default: 10000, min: 1, help: the length of the log that is compressed}

axes:
  tool: {values: [gzip, xz], flag: tools}
  level: {values: 1..9, min: 1, max: 9, flag: levels}
cell: $tool-$level

targets:
  corpus:
    description: make the data
    axes: []
    run: awk -v lines=$lines -f $here/compression/access-log.awk
    stdout: access.log

  pack:
    run: $tool -$level
    stdin: ${corpus.dir}/access.log
    stdout: packed
    exclusive: true    # nothing else runs while it is timed
    extract:
      time: {value: '${round(seconds * 1000, 3)}', unit: ms, better: lower}

  verify:
    description: unpack it again, and measure it
    shell: |
      $tool -d <${pack.dir}/packed | cmp - ${corpus.dir}/access.log
      echo "$$(wc -c <${corpus.dir}/access.log) to $$(wc -c <${pack.dir}/packed)"
    extract:
      original: '(\d+) to'
      size: {match: 'to +(\d+)', unit: bytes, better: lower}
      ratio: {value: '${original / size}', better: higher}

reports:
  results:
    columns: [tool, level, status, size, ratio, time]
    file: [results.json, results.csv]
    show: true
  tradeoff:
    description: what each further millisecond buys
    plot: {x: time, y: size, series: tool}
