#!/usr/bin/env xbench
description: Find the fastest M, K and N block sizes of the ff2 matmul. Run it in the root of tt-metal.

params:
  m_lo: {default: 2, help: 'the first M block, in tiles'}
  m_hi: {default: 16, help: 'the last M block, in tiles'}
  packet: {default: 8k, choices: [4k, 8k], help: the size of the fabric's packets}
  out: {default: generated/ff2_block_sweep_results.csv, type: path, help: where the times go}
  python: {default: python_env/bin/python, type: path, help: 'the path of Python, with tt-perf-report beside it'}
  sources:
    default: ${glob('ttnn/cpp') + glob('build/lib/*.so')}
    help: what the times depend on, besides the test
  timeout: {default: null, help: 'a limit for each batch, such as 30m'}

# The profiler cannot hold many operations, so a batch is one M with half of the Ks and half of the Ns.
# N ends at the 13 tiles that a core has: the test's N of 5120, over the tile's width of 32 and the grid's of 12.
axes:
  m: ${range(m_lo, m_hi + 1)}
  k: {values: ['2:9', '10:16'], help: 'the K blocks of each batch, as FIRST:LAST'}
  n: {values: ['2:7', '8:13'], help: 'the N blocks of each batch, as FIRST:LAST'}
cell: m$m-k${split(str(k), ':')[0]}-n${split(str(n), ':')[0]}

let:
  op: MinimalMatmulStridedReduceScatterAsync
  test: tests/nightly/tg/ccl/test_minimal_matmul_strided_reduce_scatter_async.py
  payload: {if: packet == '8k', then: 8kib, else: not 8kib}

resources:
  # Every capture goes through generated/profiler, also those of another xbench.
  profiler: {lock: generated/profiler.lock}

targets:
  profile:
    description: run one batch under tracy, and keep a copy of its capture
    # tracy hands its arguments to a shell, which takes off the inner quotes.
    run: $python -m tracy -r -m pytest $test::test_minimal_matmul_strided_reduce_scatter_block_sweep
         -k "'block_sweep and axis_0 and $payload'"
    env: {SWEEP_M_BLOCKS: $m, SWEEP_K_BLOCKS: $k, SWEEP_N_BLOCKS: $n}
    inputs: [$test, $sources]
    ignore: ['/**/pytest', '/**/tracy']    # modules here, whatever programs of those names the PATH has
    uses: profiler
    stream: true
    timeout: $timeout
    returncodes: any    # only the capture tells whether it worked
    failures:
      # After this message the test never exits, and keeps the device.
      markers: {match: Start and end marker IDs do not match, kill: true}
    extract:
      raw: {match: 'OPs csv generated at:\s*(\S+\.csv)', type: file}

  timings:
    description: merge the devices' times, and match them with the block sizes
    run: ${dirname(python)}/tt-perf-report --ignore-signposts --csv $dir/merged.csv ${profile.raw}
    returncodes: any    # with an old pandas it exits 1 after it has written everything
    outputs: merged.csv
    rows:
      read: {raw: '${profile.raw}', merged: merged.csv}
      # Only the capture has block sizes, and the two files share no key. If they count the same number of
      # operations, they are matched in the order that those ran. If not, each falls back on its slowest device.
      sql: |
        WITH config AS (
          SELECT capture(ATTRIBUTES, 'M_block_size=(\d+)') AS M_block,
                 capture(ATTRIBUTES, 'K_block_size=(\d+)') AS K_block,
                 capture(ATTRIBUTES, 'N_block_size=(\d+)') AS N_block,
                 coalesce(max("DEVICE KERNEL DURATION [ns]"), 0) / 1000.0 AS slowest,
                 row_number() OVER (ORDER BY min(coalesce("GLOBAL CALL COUNT", 0)), min(rowid)) AS place
          FROM raw WHERE instr("OP CODE", :op)
          GROUP BY 1, 2, 3 HAVING M_block + K_block + N_block IS NOT NULL),
        timed AS (
          SELECT "Device Time" AS us, row_number() OVER (ORDER BY ID) AS place
          FROM merged WHERE instr("OP Code", :op) AND "Device Time" IS NOT NULL)
        SELECT coalesce(us, slowest) AS device_time_us, M_block, K_block, N_block,
               iif(us IS NULL, 'slowest device', 'tt-perf-report') AS source, count(*) OVER () AS configs
        FROM config LEFT JOIN timed
          ON timed.place = config.place AND (SELECT count(*) FROM timed) = (SELECT count(*) FROM config)
        ORDER BY 1, 2, 3, 4
    check: {that: len(rows) > 0, message: the capture has no $op with block sizes}

reports:
  results:
    from: timings
    file: $out
    sort: &fields [device_time_us, M_block, K_block, N_block]
    columns: *fields
    format: {device_time_us: .3f}
  # An operation that was not timed has a time of 0, which must not win.
  batch_best:
    <<: &ranking {from: timings, where: device_time_us > 0, format: {device_time_us: .2f}, show: true}
    best: {min: device_time_us, by: cell}
    columns: [cell, device_time_us, M_block, K_block, N_block, configs, source]
  top:
    <<: *ranking
    sort: *fields
    limit: 10
    columns: [device_time_us, M_block, K_block, N_block, source]

# Beside ff2_block_sweep.py, which this replaces:
# - The inputs are the test's file, --python, tt-perf-report and --sources. Narrow --sources if other edits cause many reruns.
# - The root is the current folder. generated/profiler.lock keeps out a second xbench, but not the script.
# - After "Start and end marker IDs do not match", tracy and the test are ended and the batch is `markers`, where the script
#   hangs. The device is not reset.
# - A batch without times gives exit status 1, not 0. --m-lo above --m-hi is an error, not an empty file.
# - tt-perf-report reads CELL/profile/raw.csv and writes CELL/timings/merged.csv.
# - An operation without a time is 0.000 in the CSV file, as before, but is not ranked. The column `source` shows the fallback to
#   the slowest device. The overall best is the first of the top 10. Lines end in LF.
# - tracy exits with 0 when the test fails, so a batch that was cut short passes with the times that it has, which `configs`
#   counts. To capture a batch again, delete its folder. To split one that is too large: --k 2:5 6:9 10:16.
