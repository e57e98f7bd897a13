#!/usr/bin/env xbench
description: Test each speech model's accuracy and throughput, alone on an idle GPU.
output: evidence/gpu-validation

params:
  rounds: {default: 2, help: how often each throughput test repeats}
  skip_cpu: {default: false, help: leave out the run on the CPU}
  python: python3
  sources: {default: [scripts/*.py], help: 'what the results depend on: files, folders and globs'}
  timeout: {default: null, help: 'a limit for each run, such as 30m'}

axes:
  engine: {values: {if: skip_cpu, then: [cuda], else: [cuda, cpu]}, choices: [cuda, cpu]}
  model: {values: [small, medium, large-v3], flag: models}
  precision: {values: [float16, int8_float16], flag: precisions}
  beam: {values: 5, min: 1, flag: beams}
  workers: {values: [1, 2, 4], min: 1}

resources:
  gpu:
    guard: {run: 'nvidia-smi --query-compute-apps=pid --format=csv,noheader', busy: \S, message: GPU occupied}

defaults:
  uses: gpu
  where: engine == 'cuda'
  env: {CUDA_VISIBLE_DEVICES: '${env.CUDA_VISIBLE_DEVICES}'}    # another GPU makes the results stale
  inputs: $sources
  timeout: $timeout
  # profile_gpu.py found the GPU taken. That says nothing about the model, so the next run tries again.
  failures: {busy: {returncode: 2, transient: true}}
  publish: [{file: run.log, as: $cell.log}, {file: out.json, as: $cell.json}]

targets:
  quality:
    axes: [engine, model, precision, beam]
    cell: $model-$precision-quality-b$beam
    run: $python scripts/quality_gate.py $model --device cuda --compute-type $precision
         --beam-size $beam --output $dir/out.json
  capacity:
    cell: $model-$precision-w$workers-b$beam
    run: $python scripts/profile_gpu.py --model $model --device cuda --compute-type $precision
         --workers $workers --rounds $rounds --beam-size $beam --output $dir/out.json
  cpu:
    axes: [engine]
    where: engine == 'cpu'
    cell: small-cpu-int8-w8-b5
    run: $python scripts/profile_gpu.py --model small --device cpu --compute-type int8
         --workers 8 --threads 2 --rounds 1 --output $dir/out.json

reports:
  matrix:
    file: matrix-status.json
    sparse: true
    show: true
    sql: SELECT cell AS name, iif(status = 'blocked', 125, returncode) AS exit_code,
                round(coalesce(seconds, 0), 3) AS wall_seconds, iif(status = 'blocked', reason, NULL) AS error
         FROM cells WHERE status != 'pending'

# Beside gpu_matrix.py, which this replaces:
# - The inputs are --python, the script that it runs, CUDA_VISIBLE_DEVICES and --sources. Packages, weights and audio count only
#   if --sources names them.
# - A busy GPU, or a failing nvidia-smi, gives that run a row with exit_code 125, and xbench exits with 125. The same command
#   later goes on from that row. nvidia-smi is asked only before a run.
# - A run that exits with 2, as profile_gpu.py does on a busy GPU, is tried again next time.
# - A missing Python or scripts/ gives rows with 125, and exit status 1. --beams or --workers below 1 is an error.
# - A model that is named by a path gets a cell with _ for /, and a hash. --engine and --timeout are new.
