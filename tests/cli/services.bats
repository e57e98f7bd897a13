#!/usr/bin/env bats
# Services, $port and grace.

load helpers
load services

# in_background ARGUMENT...: a run of r.yaml, as process $RUN.
in_background() {
    : >"$TRACE"
    env --default-signal=INT "$XBENCH" r.yaml "$@" >/dev/null 2>"$SCRATCH/said" 3>&- &
    RUN=$!
}

status_says() {
    "$XBENCH" status r.yaml --json | jq -e --arg state "$1" 'any(.jobs[]; .service == $state)' >/dev/null
}

# A port that is free now.
free_port() {
    python3 -S -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

@test "an instance starts once, stops before the next, and starts again only for a client that must run" {
    served 'a, b' '1, 2' "serve: {ready: {match: listening}}, extract: {layers: 'with (\d+)', served: {match: served, optional: true}}" 'repeat: 2'
    sweep
    assert_trace 'up:a go:1 go:2 go:1 go:2 down:a up:b go:1 go:2 go:1 go:2 down:b'
    assert_column v 'a1 b1 a1 b1'
    assert_column layers '7 7 7 7'
    assert_equal "$(<"$OUT/load-2_model-a/go/server.log")" 'served 2'
    xbench -n r.yaml load=1,3 model=b
    assert_contains "$output" 'server.py b ' 'a service' '${server.port}'
    xbench -1 status r.yaml load=1,3 model=b
    assert_contains "$output" 'to start'
    sweep load=1,3 model=b
    assert_trace 'up:b go:3 go:3 down:b'
    assert_contains "$stderr" '3 ran, 2 fresh'
    # Its rules read again only what it printed until it was ready.
    sed -i 's/layers:/depth:/' r.yaml
    sweep load=1,2 model=a,b
    assert_ran
    assert_column depth '7 7 7 7'
    assert_column served 'null null null null'
    rm -r "$OUT"/model-?
    sweep
    assert_ran
    xbench status r.yaml
    xbench clean
    [ ! -e "$OUT" ]
}

@test "a client is stale when its service's command, reset or inputs change, and comes back with them" {
    tool hook
    served a '1, 2' 'serve: {reset: ./hook reset, stop: ./hook stop}'
    sweep
    assert_trace 'up:a go:1 server:reset go:2 server:stop down:a'
    local file
    for file in server.py hook; do
        cp "$file" "$SCRATCH/before"
        echo '# more' >>"$file"
        xbench -1 status r.yaml
        assert_contains "$output" "$file changed" 'the service server changed'
        sweep
        assert_ran up:a go:1 server:reset go:2 server:stop down:a
        cp "$SCRATCH/before" "$file"
        sweep
        assert_ran
    done
    echo '# harmless' >>server.py
    xbench accept r.yaml
    sed -i 's/hook stop/hook halt/; s/serve: {/grace: 1s, &ready: {match: listening}, /' r.yaml
    sweep
    assert_ran
    sed -i 's/hook reset/hook wipe/' r.yaml
    sweep
    assert_ran up:a go:1 server:wipe go:2 server:halt down:a
}

@test "setup runs after each start, counts for the clients, and blocks the service if it fails" {
    tool hook
    served a '1, 2' 'serve: {setup: sh fill}'
    echo '. ./rows; ./hook "$rows"' >fill
    echo rows=few >rows
    sweep
    assert_trace 'up:a server:few go:1 go:2 down:a'
    sweep load=1..3
    assert_trace 'up:a server:few go:3 down:a'
    echo rows=many >rows
    sweep
    assert_trace 'up:a server:many go:1 go:2 down:a'
    sed -i 's/sh fill/sh -e fill/' r.yaml
    xbench -1 status r.yaml
    assert_contains "$output" '`setup` changed'
    sweep
    assert_trace 'up:a server:many go:1 go:2 down:a'
    echo 'echo no such table; false' >rows
    sweep -1
    assert_trace 'up:a down:a'
    assert_contains "$stderr" 'its `setup` failed' 'no such table'
    echo rows=few >rows
    sed -i 's/sh -e fill/sh fill/' r.yaml
    sweep
    assert_ran
}

@test "the time that a service takes to start is not in the seconds of its client's cell" {
    served a 1
    sed -i 's/^axes:.*/axes: {model: [a]}\nlet: {load: 1}/' r.yaml
    sweep
    xbench query r.yaml --format csv 'SELECT cells.seconds = go.seconds FROM cells JOIN go USING (cell)'
    assert_equal "${lines[*]:1}" 1
}

@test "a client that needs another gets a warning, unless the service says what state they find" {
    recipe <<'END'
targets:
  server: {run: sleep $port, serve: true}
  fill: {run: 'echo ${server.port}'}
  go: {run: 'echo ${server.port}', needs: fill}
END
    xbench check r.yaml
    assert_contains "$stderr" "'server' may start again between 'fill' and 'go'" setup
    sed -i 's/serve: true/serve: {reset: echo}/' r.yaml
    xbench check r.yaml
    assert_equal "$stderr" ''
}

@test "what a service was seen to read counts for its clients, by the service's own keys" {
    mkdir lib
    tool lib/helper
    served a '1, 2' 'env: {PATH: "$root/lib:${env.PATH}"}' 'observe: false'
    sed -i 's|run: /usr/bin/env|shell: helper; exec|' r.yaml
    sweep
    echo 2 >model.txt
    xbench -1 status r.yaml
    assert_contains "$output" 'model.txt changed'
    sweep
    assert_column v 'a2 a2'
    echo 1 >model.txt
    sweep
    assert_ran
    assert_column v 'a1 a1'
    echo 3 >model.txt
    xbench accept r.yaml
    xbench clean r.yaml --old
    sweep
    assert_ran
    echo 4 >model.txt
    sed -i 's/env: {PATH/ignore: model.txt, &/' r.yaml
    sweep
    assert_ran
    BEFORE='[ "$1" != 2 ] || echo 5 >>"$SCRATCH/project/model.txt"' served a '1, 2, 3' '' 'observe: false'
    sweep -1
    assert_trace 'up:a go:1 go:2 down:a up:a go:3 down:a'
    assert_column status 'pending pending pass'
}

@test "a service runs from a build in the source tree, and may keep a file there" {
    served 'a, b' 1
    tool build 'echo "$1" >model.txt'
    tool start '[ ! -e saved.db ] || cat saved.db; python3 -S server.py "$@" & trap "echo $$ >saved.db" TERM; wait; wait'
    sed -i 's|run: /usr/bin/env python3 -S server.py|needs: build, run: ./start|' r.yaml
    echo '  build: {axes: [model], run: ./build $model}' >>r.yaml
    sweep
    assert_column v 'aa bb'
    sweep
    assert_ran
    sweep load=1,2
    assert_column v 'aa bb aa bb'
    sweep load=1,2
    assert_ran
}

@test "a client does not count if two builds wrote its service's program at once" {
    served 'a, b' 1
    tool build 'until [ "$1" = b ] || [ -e "$SCRATCH/b" ]; do sleep 0.02; done
        printf "#!/bin/sh\nexec python3 -S server.py $1 \$1\n" >next$1 && chmod +x next$1 && mv next$1 start
        touch "$SCRATCH/$1"
        until [ -e "$SCRATCH/a" ] && { [ "$1" = b ] || grep -q down "$TRACE"; }; do sleep 0.02; done'
    sed -i 's|run: /usr/bin/env python3 -S server.py $model|needs: build, run: ./start|' r.yaml
    echo '  build: {axes: [model], run: ./build $model}' >>r.yaml
    sweep -1 -j2
    assert_contains "$(<"$TRACE")" up:a go:1
    xbench query r.yaml --format csv "SELECT count(*) AS n FROM jobs WHERE target = 'go' AND status = 'pass'"
    assert_equal "${lines[1]}" 0
    tool build 'printf "#!/bin/sh\nexec python3 -S server.py $1 \$1\n" >start'
    sweep -j1
    assert_column v 'a1 b1'
}

@test "a file that a service changed at one start stays its own, though later starts only read it" {
    served a 1
    echo 1 >table.db
    tool start 'cat table.db; python3 -S server.py "$@" & trap "[ ! -e $SCRATCH/vacuum ] || echo >>table.db" TERM; wait; wait'
    sed -i 's|run: /usr/bin/env python3 -S server.py|run: ./start|' r.yaml
    touch "$SCRATCH/vacuum"
    sweep
    assert_contains "$stderr" 'table.db does not count as an input of server'
    rm "$SCRATCH/vacuum"
    sweep load=1,2
    sweep load=1,2
    assert_ran
}

@test "a bisection keeps its server up across the rounds" {
    BEFORE='echo "ms=$1"' served 'a, b' 1 '' '' 'search: {over: load, last: ms <= 5}'
    sed -i "s/load: \[1\]/load: 1..15/; s/extract: {/&ms: 'ms=([0-9]+)', /" r.yaml
    sweep
    assert_trace 'up:a go:8 go:4 go:6 go:5 down:a up:b go:8 go:4 go:6 go:5 down:b'
    sweep
    assert_ran
}

@test "a service is started again after a failed reset, and after an edit while it is up" {
    served a '1, 2' 'serve: {reset: "false"}'
    sweep
    assert_trace 'up:a go:1 down:a up:a go:2 down:a'
    assert_contains "$stderr" '`reset` failed'
    BEFORE='[ "$1" != 2 ] || [ -e "$SCRATCH/edited" ] || { touch "$SCRATCH/edited"; echo "#" >>server.py; }' served a '1, 2, 3'
    sweep -1
    assert_trace 'up:a go:1 go:2 down:a up:a go:3 down:a'
    assert_column status 'pending pending pass'
}

@test "clients share an instance as far as 'clients' allows, and a slow start holds up no other job" {
    BEFORE='touch "$SCRATCH/in$1"; until [ -e "$SCRATCH/in1" ] && [ -e "$SCRATCH/in2" ]; do sleep 0.02; done' \
        served slow '1, 2' 'serve: {clients: 2}' 'timeout: 20s'
    echo '  other: {axes: [], shell: touch $$SCRATCH/loaded}' >>r.yaml
    sweep -j2
    assert_column v 'slow1 slow1'
    BEFORE='mkdir "$SCRATCH/busy" || exit; sleep 0.1; rmdir "$SCRATCH/busy"' served a '1, 2, 3'
    sweep -j3
}

@test "pairs over a service's axis are back to back: side by side, or in turns for one device or one port" {
    local pairs='repeat: 2, paired: model, exclusive: true'
    served 'a, b' 1 '' "$pairs"
    sweep
    assert_ran up:a up:b go:1 go:1 go:1 go:1 down:a down:b
    served 'a, b' 1 'uses: gpu' "$pairs" 'resources: {gpu: 1}'
    sweep -B
    assert_trace 'up:a go:1 down:a up:b go:1 go:1 down:b up:a go:1 down:a'
    served 'a, b' 1 '' "$pairs, warmup: 1" "params: {port: $(free_port)}"
    sweep -j4
    assert_trace 'up:a go:1 go:1 down:a up:b go:1 go:1 go:1 down:b up:a go:1 go:1 down:a'
    served 'a, huge' 1 "uses: gpu, $OOM" "$pairs" 'resources: {gpu: 1}'
    sweep
    assert_column status 'pass oom'
    sweep
    assert_ran
}

@test "an idle instance gives way to a job that needs its resource, or the machine" {
    served a 1 'uses: gpu' '' 'resources: {gpu: 1}'
    tool other
    write more <<'EOF'
        between: {axes: [], needs: go, run: ./other, uses: gpu}
        again: {needs: between, run: './t 2 ${server.port}'}
        alone: {axes: [], needs: again, run: ./other, exclusive: true}
        plain: {axes: [], needs: alone, run: ./other}
        last: {needs: plain, run: './t 3 ${server.port}'}
EOF
    sed 's/^/  /' more >>r.yaml
    sweep -j4
    assert_trace 'up:a go:1 down:a between: up:a again:2 down:a alone: plain: up:a last:3 down:a'
}

@test "a service may need a build and another service, and a client all instances of one" {
    served 'a, b' 1
    tool build 'echo made >"$XBENCH_DIR/made"'
    tool each 'for port in ${1//,/ }; do ./t x "$port"; done'
    recipe <<'EOF'
        axes: {model: [a, b]}
        targets:
          build: {axes: [], run: ./build}
          back: {run: python3 -S server.py $model $port, needs: build, serve: true}
          front:
            axes: []
            shell: ./each ${join(back.port, ',')} && exec python3 -S server.py front 0
            extract: {port: 'listening on (\d+)'}
            serve: {ready: {match: listening}}
          go: {axes: [], run: './t 1 ${front.port}', expect: v=front1, files: {c.json: {port: '${front.port}'}}}
EOF
    sweep
    assert_equal "$(grep -v '^front:' "$TRACE" | tr -d '\n' | sed 's/:[ab]\(up\|down\|$\)/:x\1/g')" \
        build:up:xup:xup:frontgo:1down:frontdown:xdown:x
    jq -e '.port | type == "number" and . < 65536' "$OUT/go/c.json"
    [ -e "$OUT/go/front.log" ] && [ -e "$OUT/go/back.model-a.log" ]
    sed -i 's/run: .\/build/run: "false"/' r.yaml
    sweep -1
    assert_ran
    assert_contains "$stderr" '1 failed' '4 skipped'
}

@test "a start that fails is a result, which skips only the clients that have none" {
    served 'huge, done, slow, a' 1 "timeout: '\${2 if model == \"slow\" else 20}', $OOM"
    sweep -1 -j4
    assert_column status 'oom failed timeout pass'
    assert_contains "$(report_column reason)" 'left no process running' 'not ready after 2s (its port accepts no'
    touch "$SCRATCH/loaded"
    sweep -1
    assert_ran
    sed -i 's/serve: true/serve: {ready: {match: listening}}/' r.yaml
    sweep -1
    assert_trace 'up:slow go:1 down:slow'
    touch "$SCRATCH/full"
    sweep load=1,2 model=a
    assert_column status 'pass oom'
    rm "$SCRATCH/full"
    sweep load=1,2 model=a --retry-failed=oom
    assert_trace 'up:a go:2 down:a'
}

@test "a service whose 'ready' cannot be started is not waited for, and is stopped" {
    served a 1 'serve: {ready: {run: no-such-curl}, stop: touch stopped}'
    sweep -1
    assert_column status blocked
    assert_contains "$stderr" 'its `ready` failed (cannot start no-such-curl'
    [ -e stopped ]
}

@test "a start that is called off, since the client's other service failed, does not fail the run" {
    recipe <<EOF
$OOM
targets:
  slow: {run: sleep 60, serve: {ready: {match: up}}}
  huge: {shell: 'echo out of memory; false', serve: {ready: {match: up}}}
  go: {run: 'true', needs: [slow, huge]}
EOF
    sweep
    assert_contains "$stderr" '1 oom, 2 skipped'
}

@test "a service that dies fails its client by the service's rules, and is given up if it keeps dying" {
    served 'a, daemon' 'deadly1, 2, deadly3, deadly4, 5'
    sweep -1
    assert_column status 'failed failed pass pass failed failed failed failed blocked blocked'
    assert_contains "$(report_column reason)" 'the service model-daemon/server died: exit status 1' 'went down twice'
    served 'a, daemon' 'deadly1, 2, deadly3, deadly4, 5' "$OOM"
    sweep
    assert_ran up:a go:5 down:a up:daemon go:5 down:daemon
    assert_column status 'oom oom pass pass oom oom oom oom pass pass'
    served a 'wedge, 2' 'failures: {oom: {match: out of memory, expected: true, kill: true}}'
    sweep
    assert_column status 'oom pass'
}

@test "a port on which something else listens blocks the service, until that has gone" {
    local port
    port=$(free_port)
    served a 1 '' '' "params: {port: $port}"
    python3 -S server.py other "$port" >"$SCRATCH/other" 3>&- &
    wait_until grep -q listening "$SCRATCH/other"
    sweep -1
    kill $! && wait $!
    assert_ran down:other
    assert_contains "$stderr" "something else listens on its port, $port"
    sweep
}

@test "after Ctrl-C or a kill the service is stopped, its lock is held until then, and the next run goes on" {
    tool hook 'flock -n "$SCRATCH/lock" true || touch "$SCRATCH/held"; until [ -e "$SCRATCH/end" ]; do sleep 0.02; done'
    BEFORE='[ "$1" != 2 ] || [ -e "$SCRATCH/quick" ] || sleep 600' \
        served slow '1, 2' 'uses: gpu, serve: {stop: ./hook stop}' '' "resources: {gpu: {lock: $SCRATCH/lock}}"
    local signal
    for signal in INT KILL; do
        rm -f "$SCRATCH"/{loaded,end,held}
        in_background
        wait_until status_says starting
        touch "$SCRATCH/loaded"
        wait_until grep -q go:2 "$TRACE"
        status_says up
        kill -"$signal" "$RUN"
        wait_until test -e "$SCRATCH/held"
        status_says stopping
        touch "$SCRATCH/end"
        wait "$RUN" || true
        flock -w 20 "$SCRATCH/lock" true
        servers_are_gone
    done
    touch "$SCRATCH/quick"
    sweep
    assert_trace 'up:slow go:2 server:stop down:slow'
}

@test "a service's guard is asked before it starts, and it gets a device beside its client's" {
    tool guard '[ -e "$SCRATCH/asked" ] || { touch "$SCRATCH/asked"; echo busy; }'
    BEFORE='echo "card=$CARD"' served a 1 'uses: gpu' 'uses: gpu, expect: card=' \
        'resources: {gpu: {devices: [0, 1], env: CARD, guard: {run: ./guard, wait: 20s}}}'
    sweep
    xbench query r.yaml --format csv 'SELECT count(DISTINCT device) AS n FROM jobs'
    assert_equal "${lines[1]}" 2
}

@test "what could not work is refused before anything starts" {
    served a 1 'uses: gpu' 'uses: gpu' 'resources: {gpu: 1}'
    assert_refused "and its services use 2 of 'gpu', which has only 1"
    served a 1 'uses: gpu' 'uses: gpu' 'resources: {gpu: {count: 2, lock: gpu.lock}}'
    assert_refused 'cannot all hold the lock'
    served a 1
    xbench -2 r.yaml server
    assert_contains "$stderr" 'only for its clients'
    served a 1 'repeat: 2'
    assert_refused "a service cannot have 'repeat'"
    served a 1 'serve: {ready: listening}'
    assert_refused '{match: PATTERN}'
    served a 1 '' 'env: {LOG: "${server.log}"}'
    assert_refused 'as server.log'
    served a 1 '' 'env: {NEXT: "${server.port + 1}"}'
    assert_refused 'only be substituted'
    served a 1 '' '' 'params: {port: http}'
    assert_refused 'from 1 to 65535'
    recipe <<<'targets: {server: {run: sleep 9, serve: true}, go: {run: "true", needs: server}}'
    assert_refused "nothing says when the service 'server' is ready"
    recipe <<<'targets: {server: {run: sleep $port}, go: {run: "echo ${server.port}"}}'
    assert_refused "give it 'serve: true'"
    recipe <<<'targets: {server: {run: sleep $port, serve: true}, go: {run: echo $port, needs: server}}'
    xbench check r.yaml
    assert_contains "$stderr" "the service's is \${server.port}"
    recipe <<<'targets: {server: {run: sleep $port, serve: true}, go: {run: "echo $port ${server.port}"}}'
    xbench check r.yaml
    assert_equal "$stderr" ''
    served 'a, b' 1 '' 'paired: model' 'executor: slurm'
    xbench -2 -n r.yaml
    assert_contains "$stderr" 'a Slurm job runs only one'
}

@test "any job has a port of its own, which is in no key, and a grace; processes that it leaves are told of once" {
    tool t 'sleep 600 & until [ "$(wc -l <"$TRACE")" = 3 ]; do sleep 0.02; done'
    recipe <<<'{axes: {n: 1..3}, targets: {go: {shell: ./t $port $n}}}'
    sweep -j3
    assert_equal "$(sort -u "$TRACE" | grep -c '^go:2[0-9][0-9][0-9][0-9]$')" 3
    assert_equal "$(grep -c 'left processes running.*`serve`' <<<"$stderr")" 1
    sweep
    assert_ran
    tool t 'trap "" TERM; sleep 0.2 &'
    sweep -j3
    refute_contains "$stderr" 'left processes'
    : >"$TRACE"
    tool t 'trap "" TERM; echo hung; sleep 600'
    recipe <<<'{let: {port: 80}, failures: {hung: {match: hung, kill: true}}, targets: {go: {run: "./t ${port + 1}", grace: 0}}}'
    traced_sweep kill,pidfd_send_signal || true
    assert_contains "$(<"$SCRATCH/calls")" SIGKILL
    refute_contains "$(<"$SCRATCH/calls")" SIGTERM
    assert_ran go:81
}

@test "serve-redis starts each real server once" {
    command -v redis-server >/dev/null || skip "redis-server is not installed"
    xbench init serve-redis
    xbench serve-redis.yaml requests=500 repeats=2 clients=1,8
    assert_equal "$(grep -c 'starting the service' <<<"$stderr")" 2
    OUT=artifacts/serve-redis
    assert_column status 'pass pass pass pass'
    jq -e 'all(.throughput > 0 and .p99 >= .p50)' "$OUT/results.json"
    xbench status serve-redis.yaml
}

@test "a server that is still exiting fails its client, also behind a fork or a shell" {
    # Its many sockets put time between the end of the connection and that of the listener.
    cc -w -x c -o slow-death - <<'EOF'
#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
    int listener = socket(AF_INET, SOCK_STREAM, 0), client;
    struct sockaddr_in address = {AF_INET, htons(atoi(words[1])), {htonl(INADDR_LOOPBACK)}};
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (void *)&address, sizeof address) || listen(listener, 8) || (*words[2] == 'f' && fork()))
        return 0;
    while (read(client = accept(listener, 0, 0), &(char){0}, 1) < 1)
        close(client);
    for (int i = 0; i < 900; i++)
        socket(AF_INET, SOCK_STREAM, 0);
    dup(client);
    _exit(1);
}
EOF
    recipe <<'EOF'
axes: {how: [fork, shell], n: 1..6}
targets:
  server: {shell: './slow-death $port $how; exit', serve: true}
  go: {shell: 'exec 4<>/dev/tcp/127.0.0.1/${server.port}; echo >&4; cat <&4'}
EOF
    sweep -1
    assert_equal "$(report_column status | tr ' ' '\n' | sort -u)" failed
}
