#!/usr/bin/env xbench
description: Check and time each IPU kernel with its own test program.
jobs: 2

params:
  sdk: {required: true, type: text, help: the Poplar SDK's folder}
  # Each program takes this lock itself once it has compiled.
  device_lock: {default: /tmp/ipu-stack-device.lock, keyed: false}
  timeout: {default: null, help: 'a limit for each case, such as 10m'}

axes:
  case:
    flag: cases
    defaults: {tool: copy_check, options: []}
    cases:
      elementwise:         {tool: elementwise_check}
      residual:            {tool: elementwise_check, options: [--residual]}
      elementwise-fp8:     {tool: elementwise_check, options: [--fp8]}
      bias-gelu-fp8:       {tool: elementwise_check, options: [--fp8, --bias-gelu]}
      cast:                {tool: cast_check}
      cast-inplace:        {tool: cast_check, options: [--in-place-only]}
      unpack:              {tool: unpack_check}
      pack:                {tool: pack_check, options: [--specialized]}
      pack-fp16:           {tool: pack_check, options: [--specialized, --fp16]}
      softmax:             {tool: softmax_check}
      softmax-interleaved: {tool: softmax_check, options: [--interleaved-output]}
      softmax-split:       {tool: softmax_check, options: [--split-rows]}
      softmax-fp8:         {tool: softmax_check, options: [--fp8-output]}
      gelu-reduce:         {tool: ipu-kernel-equivalence, options: [--reference, device, --exact]}
      bias-gelu:           {tool: ipu-kernel-equivalence,
                            options: [--reference, device, --bias-gelu, --bias-rows, 3, --exact]}
      # A case with a word size gets a file of copy tasks.
      copy-2-dense:        {word: 2, options: [--contiguous]}
      copy-4-dense:        {word: 4, options: [--contiguous]}
      copy-4-strided:      {word: 4}
      copy-8-dense:        {word: 8, options: [--contiguous]}
      fill:                {word: 8, options: [--fill, --contiguous]}
      copy-8-strided:      {word: 8}
      fill-strided:        {word: 8, options: [--fill]}
      fill-shared:         {word: 8, options: [--fill, --fill-shared]}
cell: $case

let:
  copy_options: {if: word, then: [$dir/tasks.json, --word-bytes, $word]}
  copy_tasks:
    for:
      rows: {if: "'--contiguous' in options", then: [1], else: [1, 2, 3, 4, 5, 6, 7, 12, 32, 73]}
      words: [1, 2, 6, 7, 32, 64, 192, 448]
    let:
      stride: ${(words + 2) * word}
      size: ${4 * ceil(rows * stride / 4)}
    where: size <= 65536
    yield:
      bytes: $size
      tasks: [{source: 0, destination: 0, row_bytes: '${words * word}', rows: $rows,
               source_stride: $stride, destination_stride: $stride}]

targets:
  fixture:
    run: target/release/$tool --sdk $sdk --device-lock $device_lock --output $dir $copy_options $options
    files:
      tasks.json: {if: word, then: $copy_tasks}
    inputs: device    # the kernels' sources, which the programs read as they run
    timeout: $timeout
    publish:
      - '*'
      - {if: "matches(case, '^copy-')", then: {file: tasks.json, as: $case.json}}

reports:
  results: {file: results.json, where: status != 'pending', columns: [case, returncode]}
  overview: {columns: [case, status, seconds, reason], show: true}

# Beside kernel_fixtures.py, which this replaces:
# - The inputs are each case's program, its task file, device/ and the SDK's path. After changing the SDK's files, use -B.
# - --output is optional, and may exist. --cases runs in the order given. --device-lock and --timeout are new.
# - A command names tasks.json in its own folder, with the same tasks as the script's shared file. Only the copy-*.json of the
#   cases that were picked are written.
# - A missing program gives its cases a null `returncode`, and the others run.
