#!/usr/bin/env xbench
description: Time a candidate GPU module against a control, once both leave the same bytes in memory.
output: $output_dir
failure_exit: 5

params:
  probe: {required: true, type: path, help: the program that replays a fixture}
  hip_root: {required: true, type: path, help: the HIP SDK's folder}
  module: {required: true, type: path, help: the control}
  candidate: {required: true, type: path, help: the module to compare with it}
  fixture_dir: {required: true, type: path, help: the launch to replay}
  output_dir: {required: true, type: path, help: where the logs and summary.json go}
  pairs: {default: 32, min: 1, max: 10000, help: the samples of each module in a timing}
  timeout: {default: 180s, help: the limit for each replay}

axes:
  timing: {values: [events, dispatch], choices: [events, dispatch], flag: timings}
  batch: {values: [1, 64], min: 1, max: 256, flag: batches}
cell: $timing-$batch

let:
  replay: [$probe, --hip-root, $hip_root, --module]
  once: [--fixture-dir, $fixture_dir, --output-dir, $dir, --iterations, 1]
  same_bytes: ${exact[0].status == 'pass'}

failures: {failed: {stop: true}, timeout: {stop: true}, mismatch: {stop: true}}

defaults:
  exclusive: true
  timeout: $timeout
  env: {D4R_DIAG_DIR: $output, PATH: '$hip_root/bin:${env.PATH}'}
  inputs: $fixture_dir    # it may hold private weights: inputs are hashed, never copied
  outputs: alloc-*.bin
  stdout: stdout.log
  stderr: stderr.log
  publish: [alloc-*.bin, {file: stdout.log, as: $cell.stdout.log}, {file: stderr.log, as: $cell.stderr.log}]

targets:
  control: {axes: [], cell: control-reference, run: $replay $module $once}
  exact: {axes: [], cell: candidate-reference, run: $replay $candidate $once, needs: control, same_as: control}
  bench:
    needs: exact
    same_as: control
    run: $replay $module $once --benchmark-module $candidate --benchmark-timing $timing
         --benchmark-batch $batch --iterations $pairs
    rows:
      read:
        side: {match: '^D4R_REPLAY_PROFILE kernel=(?<kernel>\S+) variant=(?<variant>\w+) pair=(?<pair>\d+) gpu_ms=(?<ms>\S+)'}
      sql: SELECT kernel, pair, a.ms AS control_ms, b.ms AS candidate_ms, 1.0 * b.ms / a.ms AS ratio
           FROM side a JOIN side b USING (kernel, pair)
           WHERE a.variant = 'control' AND b.variant = 'candidate' AND ratio > 0 ORDER BY pair
    check: {that: '[r.pair for r in rows] == range(pairs)', message: 'incomplete pairs: ${len(rows)} of $pairs'}
    failures: {invalid: {returncode: 0, match: ^D4R_REPLAY_PROFILE_INVALID, transient: true}}    # noise: try next time

reports:
  medians:
    show: true
    sql: SELECT kernel, timing, batch, count(*) AS n, median(control_ms) AS control_ms,
                median(candidate_ms) AS candidate_ms, median(ratio) AS ratio, ci_low(ratio) AS low, ci_high(ratio) AS high
         FROM bench GROUP BY cell ORDER BY min(rowid)
  summary:
    file: summary.json
    sparse: true
    value:
      passed: ${all(j.status == 'pass' for j in jobs)}
      error: ${run.error}
      numericalExact: $same_bytes
      fixture: $fixture_dir
      module: $module
      candidate: $candidate
      probe: $probe
      pairs: $pairs
      batches: ${[j.batch for j in jobs if j.timing == jobs[-1].timing]}
      timingSources: ${[j.timing for j in jobs if j.batch == jobs[-1].batch]}
      executions:
        for: {j: $jobs}
        where: j.status not in ['pending', 'skipped', 'blocked']
        yield:
          if: j.status == 'timeout'
          then: {name: '${j.cell}', command: '${j.command}', timedOut: true}
          else: {name: '${j.cell}', command: '${j.command}', exitCode: '${j.returncode}'}
      moduleSha256: ${sha256(module) if exists(module) else null}
      candidateSha256: ${sha256(candidate) if exists(candidate) else null}
      probeSha256: ${sha256(probe) if exists(probe) else null}
      allocationSha256: ${dict([[basename(f), sha256(f)] for f in glob(control.dir + '/alloc-*.bin')]) if same_bytes else null}
      profile:
        replayPairs:
          for: {r: $medians}
          yield:
            kernel: ${r.kernel}
            timingSource: ${r.timing}
            launchesPerSample: ${r.batch}
            controlGpuMs: {samples: '${r.n}', median: '${r.control_ms}'}
            candidateGpuMs: {samples: '${r.n}', median: '${r.candidate_ms}'}
            candidateToControl: {samples: '${r.n}', median: '${r.ratio}'}
  verdict:
    show: true
    value:
      if: summary.passed
      then: PASS NATIVE_BENCHMARK exact_allocations=1 timings_valid=1 isolated_replay=1 game_speedup=unmeasured
      else: FAIL NATIVE_BENCHMARK ${run.error or 'some replays have not run'}

# Beside native_ab.py, which this replaces:
# - The inputs are the probe, both modules and the fixture. Of --hip-root only the path counts. Paths keep their symbolic links.
# - --output-dir may hold an earlier run. A new candidate reuses the control's reference replay, and every timing still measures
#   both modules. Files that the probe leaves in D4R_DIAG_DIR stay from run to run.
# - `profile` in the summary has replayPairs alone, and of each spread only `samples` and `median`. After a failure it has the
#   timings that passed.
# - A timing with an invalid sample is measured again by the next run. Any other incomplete pair is refused at once.
# - If the control writes no allocations, the candidate is not replayed. If a module or the probe is missing, replays run up to
#   the one that needs it, and only its own SHA-256 field is left out.
# - A table with the ratio's 95% interval replaces the PAIRED lines. FAIL NATIVE_BENCHMARK goes to standard output.
