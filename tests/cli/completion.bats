# Completion: what the program offers, and what a press of Tab then does in real shells, each in a tmux of its own.

load helpers

setup() {
    project_setup
    write xbench.yaml <<<'targets: {plain: {run: "true"}}'
    write 'my sweeps/far.yaml' <<<'targets: {distant: {run: "true"}}'
    touch sweep.txt
    write sweep.yaml <<'EOF'
params:
  skip_cpu: {default: false, help: "leave out\tthe CPU\n\e[2J"}
  model: {required: true, type: path}
  mode: {default: fast, choices: [fast, 'very slow', 'a:b', '$(touch ran)', "two\nlines"]}
axes:
  family: {values: [flash], choices: [flash, mlp], flag: families}
targets:
  package: {description: 'compile: quickly', run: 'true', stamps: {version: touch ran}}
  profile: {run: 'true'}
EOF
}

teardown() {
    [ ! -S "$SCRATCH/tmux" ] || term capture-pane -p -S - \; kill-server
    project_teardown
}

# offers 'KIND WORD...' TYPED...: the kind of paths, and the words.
offers() {
    xbench --internal-complete "${@:2}"
    assert_equal "$(cut -f 1 <<<"$output" | paste -sd ' ')$stderr" "$1"
}

@test "commands, targets, settings and options are offered where they can stand" {
    offers 'recipes check clean' c
    offers 'recipes plain' pl
    offers 'none package profile' sweep.yaml p
    offers 'none package profile' status sweep.yaml p
    offers 'none model= mode=' sweep.yaml mo
    offers 'none --force --fail-fast --families' sweep.yaml --f
    offers 'none --follow --failed --families' log sweep.yaml --f
    offers 'none distant' -C 'my sweeps' far.yaml ''
    offers 'none compare-builds compare-revisions compression' init comp
    offers 'none --within --warmup' time --w
    offers files time ./
    offers none schema ''
    offers none query sweep.yaml p
    [ ! -e ran ] && [ ! -e artifacts ]
}

@test "values are offered after an option, an equals sign and a comma" {
    offers 'none json jsonl' query --format j
    offers 'none --color=never' --color=n
    offers folders -C ''
    offers none -j ''
    offers 'none flash mlp' sweep.yaml --families ''
    offers 'none mlp' sweep.yaml --families flash m
    offers 'none family=flash,mlp' sweep.yaml family=flash,m
    offers 'none skip_cpu=true' sweep.yaml skip_cpu=t
    offers 'none package' sweep.yaml --skip-cpu pa
    offers files sweep.yaml model=
}

@test "a broken recipe is passed over in silence, and a recipe's text cannot break a line" {
    echo 'targets: [' >broken.yaml
    offers 'none --watch' broken.yaml --wa
    offers none missing.yaml ''
    offers none -C missing ''
    offers none sweep.yaml mode=two
    offers 'none --skip-cpu' sweep.yaml --sk
    refute_contains "$output" $'\e'
}

@test "every option that a command's help lists is offered, and no other" {
    local command
    rm xbench.yaml
    for command in $("$XBENCH" --internal-complete '' | sed 1d | cut -f 1); do
        xbench "$command" --help
        # shellcheck disable=SC2046
        assert_lines "$(sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$output")" \
            $("$XBENCH" --internal-complete "$command" -- | sed 1d | cut -f 1)
    done
    assert_equal "$command" schema
}

shows() {
    term capture-pane -p | grep -q -- "$1"
}

# start SHELL...: it must load the completion, and prompt with "ready".
start() {
    local program
    for program in tmux "$1"; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
    write "$SCRATCH/bin/words" <<'EOF'
#!/bin/sh
shift
printf '[%s]' "$@" >"$SCRATCH/partial" && mv "$SCRATCH/partial" "$SCRATCH/words"
EOF
    chmod +x "$SCRATCH/bin/words"
    ln -s "$XBENCH" "$SCRATCH/bin/xbench"
    ln -s "$PWD" "$SCRATCH/home"
    unset TMUX INPUTRC ZDOTDIR "${!XDG_@}"
    term new-session -d -x 120 -y 50 env PATH="$SCRATCH/bin:$PATH" HOME="$SCRATCH" "$@"
    wait_until shows ready
}

# tab TYPED WORDS: after TYPED, Tab and an X, the shell would pass these words.
tab() {
    rm -f "$SCRATCH/words"
    term send-keys -l "xbench $1" \; send-keys Tab X C-a \; send-keys -l 'words ' \; send-keys Enter
    wait_until test -e "$SCRATCH/words"
    assert_equal "$(<"$SCRATCH/words")" "$2"
}

assert_tabs() {
    tab sta '[status][X]'
    tab swe '[sweep.yaml][X]'
    tab 'init repe' '[init][repeat-sweep][X]'
    tab 'sweep.yaml pa' '[sweep.yaml][package][X]'
    tab 'sweep.yaml --sk' '[sweep.yaml][--skip-cpu][X]'
    tab 'sweep.yaml fam' '[sweep.yaml][family=X]'
    tab 'sweep.yaml family=flash,m' '[sweep.yaml][family=flash,mlp][X]'
    tab 'sweep.yaml mode=fast --families m' '[sweep.yaml][mode=fast][--families][mlp][X]'
    tab 'sweep.yaml model=sweep.t' '[sweep.yaml][model=sweep.txt][X]'
    tab 'sweep.yaml mode=v' '[sweep.yaml][mode=very slow][X]'
    tab 'sweep.yaml mode=a:' '[sweep.yaml][mode=a:b][X]'
    tab 'sweep.yaml mode=\$' '[sweep.yaml][mode=$(touch ran)][X]'
    tab '-C my' '[-C][my sweeps/X]'
    tab 'my\ sweeps/f' '[my sweeps/far.yaml][X]'
    tab "'my sweeps/far.yaml' d" '[my sweeps/far.yaml][distant][X]'
    # shellcheck disable=SC2088
    tab '~/home/sweep.yaml pr' "[$SCRATCH/home/sweep.yaml][profile][X]"
    [ ! -e ran ]
}

assert_describes() {
    term send-keys -l 'xbench sweep.yaml p' \; send-keys Tab
    wait_until shows 'compile: quickly'
}

@test "Tab in bash" {
    echo "PS1='ready> '; . '$SOURCE/src/cli/completions/xbench.bash'" >"$SCRATCH/rc"
    start bash --rcfile "$SCRATCH/rc" -i
    assert_tabs
}

@test "Tab in zsh" {
    write "$SCRATCH/.zshrc" <<EOF
fpath+=('$SOURCE/src/cli/completions')
autoload -U compinit && compinit -u -D
bindkey -e
PS1='ready> '
EOF
    start zsh -d -i
    assert_tabs
    assert_describes
}

@test "Tab in fish" {
    # Without this folder, fish starts to read every man page in the background.
    mkdir -p "$SCRATCH"/{.local/share,.cache}/fish/generated_completions
    write "$SCRATCH/.config/fish/config.fish" <<EOF
set -p fish_complete_path '$SOURCE/src/cli/completions'
set fish_autosuggestion_enabled 0
function fish_prompt; echo 'ready> '; end
EOF
    start fish -i
    assert_tabs
    assert_describes
}
