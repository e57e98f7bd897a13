# What a real terminal shows. Each test has a tmux server of its own, with one window that runs bash.

load helpers

setup() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    project_setup
    tool t 'printf "\033]2;taken\a\033[2Jworking on %s\n" "$1"; until [ -e "$SCRATCH/go-$1" ]; do sleep 0.02; done'
    recipe <<<'{axes: {n: 1..3}, cell: c$n, targets: {go: {run: ./t $n, timeout: 60s}}}'
    mkdir "$SCRATCH/bin"
    ln -s "$XBENCH" "$SCRATCH/bin/xbench"
    unset NO_COLOR TMUX
    term new-session -d -x 100 -y 20 env PATH="$SCRATCH/bin:$PATH" PS1='ready> ' HISTFILE=/dev/null bash --norc -i
    wait_until shows 'ready>'
}

teardown() {
    [ -n "${SCRATCH-}" ] || return 0
    screen
    touch "$SCRATCH"/go-{1,2,3}
    term kill-server
    # A run that the hangup has ended may still be writing its reports.
    [ ! -e "$OUT/.xbench/lock" ] || flock -w 20 "$OUT/.xbench/lock" true
    project_teardown
}

# With what has scrolled off.
screen() {
    term capture-pane -p -S - "$@"
}

shows() {
    screen | grep -qE -- "$1"
}

# enter COMMAND: afterwards the shell prints status=N.
enter() {
    term send-keys -l "$1; echo status=\$?"
    term send-keys Enter
}

# The totals and the lines of running jobs.
display_lines() {
    screen | grep -E '^(\[[= ]+\] )?[0-9]+/3|^ +[0-9]+s  c' || true
}

assert_display_gone() {
    assert_equal "$(display_lines)" ''
}

finish_all() {
    touch "$SCRATCH"/go-{1,2,3}
    wait_until shows 'fresh, 0 restored; 3 pass'
}

@test "the display shows counts, time left, ages and last lines, and then goes" {
    enter 'xbench r.yaml'
    wait_until shows '^ +[1-9][0-9]*s  c1/go  working on 1$'
    shows '\] 0/3$'
    touch "$SCRATCH/go-1"
    wait_until shows '\] 1/3  1 pass  about [0-9]+s left$'
    wait_until shows 'c2/go  working on 2'
    assert_equal "$(display_lines | wc -l)" 2
    finish_all
    wait_until shows status=0
    assert_display_gone
    shows 'ready> xbench r.yaml'
    refute_contains "$(term display-message -p '#{pane_title}')" taken
}

@test "the time left is known at once when stale results tell it" {
    recipe <<<'{axes: {n: 1..3}, targets: {go: {run: ./t $n, timeout: 60s}}}'
    touch "$SCRATCH"/go-{1,2,3}
    sweep
    sed -i -E 's/"seconds": [0-9.e-]+/"seconds": 1200.0/' "$OUT"/*/go/job.json
    rm "$OUT/.xbench/index"
    sweep
    rm "$SCRATCH"/go-*
    echo '# edited' >>t
    enter 'xbench r.yaml'
    wait_until shows '0/3  about (1h00m|59m..s) left'
}

@test "a waiting job says what it waits for" {
    recipe <<<'{resources: {ipu: {lock: ipu.lock}}, targets: {go: {run: echo, uses: [ipu]}}}'
    exec 9>ipu.lock
    flock 9
    enter 'xbench r.yaml'
    wait_until shows 's  go  waits for .*ipu.lock'
    flock -u 9
    wait_until shows status=0
}

@test "a failure scrolls by above the display" {
    tool t 'echo "about $1"; [ "$1" != 1 ] || exit 1; until [ -e "$SCRATCH/go-$1" ]; do sleep 0.02; done'
    enter 'xbench r.yaml'
    wait_until shows 'c2/go  about 2'
    shows '^  \| about 1$'
    shows '1/3  1 failed'
    assert_equal "$(display_lines | wc -l)" 2
}

@test "the display survives a narrow window, a short one and a wide one" {
    tool t 'printf "%0200d\n" "$1"; until [ -e "$SCRATCH/go-$1" ]; do sleep 0.02; done'
    # Lines that tmux wraps need room above them, or they leave the screen for the history, where none can be erased.
    enter 'seq 30; xbench r.yaml -j3'
    for n in 1 2 3; do wait_until shows "c$n/go  0{80}"; done
    term resize-window -x 24 -y 20
    wait_until shows '^0/3$'
    assert_equal "$(screen | grep -c 000)" 3
    term resize-window -x 24 -y 4
    wait_until shows 'and 2 more'
    term resize-window -x 100 -y 20
    wait_until shows 'c3/go  0{80}'
    assert_equal "$(display_lines | wc -l)" 4
    finish_all
    assert_display_gone
    refute_contains "$(screen)" 00000
}

@test "Ctrl-Z leaves a clean prompt, nothing is drawn from the background, and fg draws again" {
    enter 'xbench r.yaml'
    wait_until shows 'working on 1'
    term send-keys C-z
    wait_until shows Stopped
    assert_display_gone
    enter bg
    touch "$SCRATCH/go-1"
    wait_until grep -q go:2 "$TRACE"
    sleep 0.5
    assert_display_gone
    enter fg
    wait_until shows 'c2/go  working on 2'
    finish_all
    assert_display_gone
}

@test "Ctrl-C leaves the terminal clean" {
    term send-keys 'xbench r.yaml' Enter
    wait_until shows 'working on 1'
    term send-keys C-c
    wait_until shows '3 pending'
    enter '(exit $?)'
    wait_until shows status=130
    assert_display_gone
    assert_equal "$(term display-message -p '#{cursor_flag} #{wrap_flag}')" '1 1'
}

@test "NO_COLOR drops the colours, and TERM=dumb the display too" {
    touch "$SCRATCH"/go-{1,2,3}
    enter 'NO_COLOR=1 xbench r.yaml'
    wait_until shows status=0
    refute_contains "$(screen)" '[3/3]'
    enter 'TERM=dumb xbench r.yaml -B; (exit 4)'
    wait_until shows status=4
    shows '^\[3/3\] c3/go: pass'
    refute_contains "$(screen -e)" $'\e['
    enter 'xbench r.yaml; (exit 5)'
    wait_until shows status=5
    assert_contains "$(screen -e)" $'\e[32mpass'
}

@test "a streamed log and the log command keep colours, and steer nothing" {
    tool t 'printf "\033]2;taken\a\033[2J\033[H\033[35mpurple %s\n" "$1"'
    recipe <<<'targets: {go: {run: ./t x, stream: true}}'
    enter 'xbench r.yaml && xbench log r.yaml go'
    wait_until shows status=0
    assert_equal "$(screen -e | grep -c $'\e\\[35mpurple x')" 2
    assert_contains "$(term capture-pane -p)" 'ready> xbench r.yaml'
    refute_contains "$(term display-message -p '#{pane_title}')" taken
}

@test "clean asks before it removes long work" {
    touch "$SCRATCH"/go-{1,2,3}
    sweep
    sed -i -E 's/"seconds": [0-9.e-]+/"seconds": 700.0/' "$OUT/c1/go/job.json"
    enter 'xbench clean'
    wait_until shows 'ran for 11m4.s. Go on'
    term send-keys Enter
    wait_until shows status=1
    [ -d "$OUT/c1/go" ]
    enter 'xbench clean r.yaml --where n==2'
    wait_until shows 'removed 1 job'
    enter 'xbench clean'
    wait_until shows 'removes 2 jobs'
    term send-keys y Enter
    wait_until shows 'removed 2 jobs'
    [ ! -e "$OUT" ]
}
