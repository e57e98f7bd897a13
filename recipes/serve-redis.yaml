description: Start redis-server once for each setting, and measure latency against throughput as the clients grow.

params:
  requests: {default: 50000, min: 1, help: how many requests one measurement makes}
  repeats: {default: 3, min: 1, help: how often each cell is measured}

axes:
  persistence:
    cases:
      memory: {options: [--appendonly, 'no']}
      journal: {options: [--appendonly, 'yes', --appendfsync, everysec]}
  clients: 1..64x2

targets:
  server:
    axes: [persistence]
    run: redis-server --bind 127.0.0.1 --port $port --dir $dir --save '' $options
    serve:
      ready: {match: Ready to accept connections}
      reset: redis-cli -e -h 127.0.0.1 -p $port flushall

  load:
    run: redis-benchmark -h 127.0.0.1 -p ${server.port} -t set -r 100000 -c $clients -n $requests --csv
    stdout: set.csv
    repeat: $repeats
    exclusive: true
    rows: {file: set.csv}
    extract:
      throughput: {value: '${rows[0].rps}', unit: req/s, better: higher}
      p50: {value: '${rows[0].p50_latency_ms}', unit: ms, better: lower}
      p99: {value: '${rows[0].p99_latency_ms}', unit: ms, better: lower}

reports:
  latency:
    columns: [persistence, clients, status, throughput, p50, p99]
    plot: {x: throughput, y: [p50, p99], series: persistence}
    file: results.json
    show: true
