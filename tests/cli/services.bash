# A stand-in server and its clients. The trace has up:NAME and down:NAME for the server, and go:LOAD for a client.
#
# shellcheck shell=bash

# served MODELS LOADS [SERVER-KEYS [CLIENT-KEYS [TOP-KEYS]]]: writes r.yaml. A client runs $BEFORE first.
served() {
    cp "$SOURCE/tests/doubles/server.py" .
    [ -e model.txt ] || echo 1 >model.txt
    tool t "${BEFORE-}"'
        exec 4<>"/dev/tcp/127.0.0.1/$2" && echo "$1" >&4 && read -r answer <&4
        echo "v=${answer:-none}"'
    local serve='serve: true,'
    [[ ${3-} != *serve:* ]] || serve=
    recipe <<EOF
        axes: {load: [$2], model: [$1]}
        ${5-}
        targets:
          server: {axes: [model], run: /usr/bin/env python3 -S server.py \$model \$port, $serve ${3-}}
          go: {run: './t \$load \${server.port}', extract: {v: 'v=(\S+)'}, ${4-}}
EOF
}

# assert_trace 'LINE...': in this order.
assert_trace() {
    assert_equal "$(paste -sd ' ' "$TRACE")" "$1"
}

servers_are_gone() {
    local pid
    while read -r pid; do
        ! grep -qs '^State:.[^Z]' "/proc/$pid/status" || return
    done <"$SCRATCH/servers"
}

# shellcheck disable=SC2034
OOM='failures: {oom: {match: out of memory, expected: true}}'
