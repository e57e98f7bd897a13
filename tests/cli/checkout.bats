# `checkout`, commit() and commits(), on repositories that the tests make.

load helpers

setup() {
    project_setup
    git_setup
    tool t 'cat "${2:-speed}"'
    echo ms=10 >speed
    commit first
}

commit() {
    git add -A -- . ':!artifacts' ':!r.yaml'
    git commit -q --allow-empty -m "$1"
}

# over REVISIONS [KEYS]
over() {
    recipe <<EOF
axes: {rev: $1}
targets:
  go: {checkout: \$rev, run: ./t \$rev, extract: {ms: 'ms=(\S+)'}, ${2-}}
EOF
}

repository_state() {
    find .git -type f -printf '%p %s %T@\n' | sort
}

@test "a job depends on the content of its revision, and the repository stays as it was" {
    over '[main, .]'
    echo ms=15 >speed
    git config core.splitIndex true
    for hook in post-checkout post-index-change reference-transaction; do
        printf '#!/bin/sh\ntouch "%s/hooked"\n' "$SCRATCH" >.git/hooks/$hook
        chmod +x .git/hooks/$hook
    done
    before=$(repository_state)
    sweep -j8
    assert_column ms '10 15'
    assert_equal "$(repository_state)" "$before"
    [ ! -e "$SCRATCH/hooked" ]
    commit second
    xbench -1 status r.yaml
    assert_contains "$output" 'the revision main has other files'
    sweep
    assert_ran go:main
    git commit -q --amend -m reworded
    echo '# a comment' >>r.yaml
    sweep
    assert_ran
    git reset -q --soft HEAD~
    sweep
    assert_ran
    assert_column ms '10 15'
}

@test "the working tree has tracked and untracked files, their modes and links, and nothing ignored" {
    over '[.]' 'ignore: notes'
    echo '*.o' >.gitignore
    mkdir notes
    touch a.o notes/today 'new file'
    ln -s nowhere link
    sweep
    assert_lines "$(ls -A "$OUT"/rev-./go/tree)" .gitignore link 'new file' speed t
    assert_equal "$(readlink "$OUT"/rev-./go/tree/link)" nowhere
    echo x | tee a.o >notes/today
    sweep --output elsewhere
    sweep
    assert_ran
    for edit in 'chmod +x speed' 'ln -sfn other link' 'touch another' 'rm another link'; do
        $edit
        sweep
        assert_ran go:.
    done
    echo ms=11 >speed
    xbench -1 status r.yaml
    assert_contains "$output" 'speed changed'
}

edit_once() {
    tool t 'cat speed; [ -e "$SCRATCH/edited" ] || { touch "$SCRATCH/edited"; echo ms=20 >"$SCRATCH/project/speed"; }'
}

@test "a table that a report writes into the working tree is no part of it" {
    over '[.]'
    echo 'reports: {all: {file: $root/results.md}}' >>r.yaml
    sweep
    sweep
    assert_ran
    assert_contains "$(<results.md)" pass
}

@test "the file that xbench prints to is no part of the working tree" {
    recipe <<<'targets: {build: {checkout: ., run: test ! -e said.txt}}'
    "$XBENCH" r.yaml >said.txt 2>&1
    "$XBENCH" r.yaml >said.txt 2>&1
    assert_contains "$(<said.txt)" '0 ran, 1 fresh'
}

@test "a job that takes a source from the working tree, where its checkout has another, is warned of" {
    echo 'echo ms=1' >lib.js
    tool u '. "$FROM/lib.js"'
    commit second
    echo 'echo ms=2' >lib.js
    local pair
    for pair in '$root|read lib.js from your working tree' '${src.dir}/tree|2 pass'; do
        recipe <<<"targets: {src: {checkout: HEAD}, go: {run: ./u, needs: src, env: {FROM: '${pair%|*}'}}}"
        sweep
        assert_contains "$stderr" "${pair#*|}"
    done
    refute_contains "$stderr" 'working tree'
}

@test "--all puts the commits of earlier runs before those that came from them" {
    local n
    for n in 11 12 13 14 15; do
        echo ms=$n >speed
        commit $n
        over "'\${commits(\"HEAD^\", \"HEAD\")}'"
        sweep
    done
    xbench query r.yaml --all --format csv 'SELECT ms FROM cells'
    assert_equal "${lines[*]:1}" '10 11 12 13 14 15'
}

@test "an edit of the working tree while a job runs leaves its result stale, until it is undone" {
    edit_once
    over '[.]'
    sweep -1
    assert_column status pending
    echo ms=10 >speed
    sweep
    assert_ran
    assert_column ms 10
}

@test "a file that is written between its hashing and its copying spoils the job" {
    edit_once
    over '[.]' 'warmup: 1'
    sweep -1
    assert_contains "$stderr" 'speed is an input, and was written'
    echo ms=10 >speed
    sweep
    assert_column ms 10
}

@test "later jobs depend on the whole tree, or on the outputs; unchanged files are not listed" {
    recipe <<'EOF'
targets:
  source: {checkout: main}
  build: {checkout: main, shell: cp speed bench, outputs: tree/bench}
  all: {run: './t all ${source.dir}/tree/speed'}
  some: {run: './t some ${build.dir}/tree/bench'}
EOF
    sweep
    assert_equal "$(jq -r '.files | keys | join(" ")' "$OUT/build/job.json")" 'run.log tree/bench'
    touch README
    commit words
    sweep
    assert_ran all:all
    git reset -q --hard HEAD~
    xbench query r.yaml --format csv 'SELECT DISTINCT status FROM jobs'
    assert_equal "$(tr -d '\r\n' <<<"$output")" statuspass
    sweep
    assert_ran
    rm -r "$OUT/source/tree"
    sweep
    [ -e "$OUT/source/tree/speed" ]
    sed -i 's|outputs: tree/bench|outputs: [tree/bench, tree/t]|' r.yaml
    sweep
    assert_ran some:some
}

@test "from a subfolder of a linked worktree, the command runs in that folder of the tree, and git finds no repository" {
    mkdir -p sub/bin sub/inner
    tool sub/bin/prog 'echo "$PWD"; ! git rev-parse --git-dir'
    touch sub/inner/file
    commit sub
    git worktree add -q "$SCRATCH/linked"
    cd "$SCRATCH/linked/sub"
    recipe <<'EOF'
axes: {rev: [main, .]}
defaults: {checkout: $rev}
targets:
  top: {run: bin/prog}
  inner: {run: prog, cwd: inner, env: {PATH: '$dir/tree/sub/bin:${env.PATH}'}}
EOF
    GIT_DIR=$SCRATCH/project/.git sweep
    assert_equal "$(head -1 artifacts/r/rev-main/top/run.log)" "$PWD/artifacts/r/rev-main/top/tree/sub"
    assert_equal "$(head -1 artifacts/r/rev-./inner/run.log)" "$PWD/artifacts/r/rev-./inner/tree/sub/inner"
    cd "$SCRATCH"
    git -C project worktree move ../linked ../moved
    cd moved/sub
    sweep
    assert_ran
    sweep -1 rev=main~
    assert_contains "$stderr" 'the revision has no folder sub,' 'cwd: $dir/tree'
}

@test "submodules are there, each at its own commit, or the job says what is missing" {
    git clone -q . "$SCRATCH/library"
    git submodule -q add "$SCRATCH/library" lib
    commit library
    git tag old
    (cd lib && echo ms=7 >speed && commit faster)
    commit newer
    echo ms=6 >lib/speed
    over '[old, main, .]' 'cwd: lib'
    sweep
    assert_column ms '10 7 6'
    git submodule -q deinit -f lib
    sweep -1 -B
    assert_column status 'pass pass blocked'
    rm -rf .git/modules
    sweep -1 -B
    assert_column status 'blocked blocked blocked'
    assert_contains "$(report_column reason)" 'of the submodule lib' 'git submodule update'
}

@test "an unknown revision blocks its jobs, with a remedy for a shallow clone" {
    over '[mian, --output=x, ^main, main]'
    sweep -1
    assert_column status 'blocked blocked blocked pass'
    assert_contains "$stderr" "no revision 'mian'"
    commit second
    git branch topic
    git clone -q --depth 1 --no-single-branch "file://$PWD" "$SCRATCH/shallow"
    cd "$SCRATCH/shallow"
    over '[HEAD, HEAD~1, topic]'
    sweep -1
    assert_ran go:HEAD
    assert_contains "$stderr" 'fetch --unshallow' "did you mean 'origin/topic'"
    rm -rf .git
    GIT_CEILING_DIRECTORIES=$SCRATCH sweep -1
    assert_contains "$stderr" 'not a git repository'
}

@test "another repository, which may be bare, and revisions that are spelled like numbers" {
    for tag in 1.10 1.1 0012345 12e4567; do
        echo "ms=x$tag" >speed
        commit "$tag"
        git tag "$tag"
    done
    git clone -q --bare . "$SCRATCH/bare.git"
    rm -rf .git
    over '[1.10, 1.1, 0012345, 12e4567]'
    sed -i 's|checkout: $rev|checkout: {rev: $rev, repo: ../bare.git}|' r.yaml
    sweep
    assert_column ms 'x1.10 x1.1 x0012345 x12e4567'
    sweep rev=12e4567,1.10
    assert_ran
    sed -i 's/repo:/repository:/' r.yaml
    assert_refused repository
}

@test "commits() follows first parents, and commit() describes one" {
    git tag v1
    git switch -qc side
    touch side
    commit aside
    git switch -q main
    echo ms=20 >speed
    commit slow
    git merge -q --no-ff -m merged side
    recipe <<'EOF'
params: {path: .}
axes: {rev: '${commits("v1", ".", path)}'}
let: {subject: '${commit(rev).subject}'}
targets:
  go: {extract: {s: {value: $subject}}}
EOF
    sweep
    assert_column s 'first slow merged the working tree'
    assert_contains "$(report_column rev)" "$(git rev-parse --short=12 main) ."
    sweep path=speed
    assert_column s 'first slow the working tree'
    sweep 'path=sp*'
    assert_column s 'first slow the working tree'
    sweep -2 path=sped
    assert_contains "$stderr" "r.yaml:2:" "the path 'sped' is neither"
    sed -i 's/"v1", "."/"main", "v1"/' r.yaml
    assert_refused "'main' is no ancestor of 'v1'"
}

@test "a result cannot keep what commit() says of a name that moves" {
    recipe <<'EOF'
targets:
  go: {extract: {s: {value: '${commit("main").subject}'}}}
EOF
    sweep -1
    assert_contains "$stderr" "may move"
}

has_run() {
    [ "$(grep -cx "go:$1" "$TRACE")" = "$2" ] && tail -1 "$SCRATCH/out" | grep -q watching
}

@test "--watch follows the refs, and new files of the working tree" {
    over '[main, .]'
    mkdir -p empty/deep objects
    touch objects/a.o
    echo '*.o' >.gitignore
    timeout 60 "$XBENCH" r.yaml --watch >"$SCRATCH/out" 2>&1 3>&- &
    runs=1
    wait_until has_run . $runs
    for folder in new empty/deep objects; do
        mkdir -p $folder
        touch $folder/file
        wait_until has_run . $((++runs))
    done
    commit second
    wait_until has_run main 2
    kill $!
}

@test "compare-revisions fails for a slower working tree" {
    mkdir bench
    echo 0 >pause
    commit pause
    echo 0.1 >pause
    cd bench
    xbench init compare-revisions
    xbench -1 compare-revisions.yaml 'build=cp pause built' 'bench=sleep $(<built)' pairs=9
    assert_contains "$stderr" 'times as long as main'
}

@test "a run, log and the reports name the commits, but not beside stale results" {
    over '[main, .]'
    sweep
    id=$(git rev-parse --short=12 main)
    assert_contains "$stderr" "revision main is $id (first)" "revision . is the working tree, on $id (first)"
    xbench report r.yaml --format md
    assert_contains "$output" "Revisions: main is $id (first); . is the working tree, on $id (first)."
    git commit -q --amend -m '<b>reworded'
    id=$(git rev-parse --short=12 main)
    sweep
    assert_ran
    grep -qF "main is $id (\\u003cb>reworded)" artifacts/r/report.html
    xbench log r.yaml rev-main
    assert_contains "$output" "revision main is $id"
    echo ms=20 >speed
    commit slower
    xbench log r.yaml rev-main
    refute_contains "$output" 'revision main'
    xbench report r.yaml --stale --format md
    refute_contains "$output" Revisions
}

@test "a commit is not named as measured if its results were only accepted" {
    over '[main]'
    sweep
    xbench report r.yaml
    echo ms=20 >speed
    commit slower
    xbench accept r.yaml
    line="main is $(git rev-parse --short=12 main) (slower), with results accepted from other files"
    grep -qF "$line" artifacts/r/report.html
    sweep
    assert_contains "$stderr" "$line"
    xbench log r.yaml rev-main
    assert_contains "$output" "$line"
    sweep -B
    refute_contains "$stderr" accepted
}

@test "the usual first mistakes with revisions are given their remedies" {
    over '[main]' 'outputs: speed'
    xbench -1 r.yaml
    assert_contains "$stderr" 'so write tree/speed'
    over 'HEAD..main'
    xbench -1 r.yaml
    assert_contains "$stderr" "\${commits('FIRST', 'LAST')}"
    recipe <<<'{axes: {rev: [main, .]}, targets: {a: {checkout: $rev}, b: {axes: [], run: "${a.dir}/tree/t"}}}'
    xbench -1 r.yaml
    assert_contains "$stderr" 'an axis that this one lacks'
}
