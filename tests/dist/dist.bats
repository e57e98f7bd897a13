# The ways in which xbench is handed on: the tarball, `make install`, and the static program.
# `make check-dist` runs these. They are no part of `make check`, which `make distcheck` itself runs.

load ../cli/helpers

BUILD=${XBENCH%/*}
INSTALLED=$BATS_FILE_TMPDIR/installed

build() {
    run without_bats make -s -C "$BUILD" -j"$(nproc)" "$@"
    [ "$status" = 0 ] || { output=$(tail -n 60 <<<"$output") && return 1; }
}

release() {
    "$XBENCH" --version | tr ' ' -
}

@test "make distcheck passes" {
    build distcheck KEEP_INSTALLED="$INSTALLED"
    mv "$BUILD/$(release).tar.gz" "$BATS_FILE_TMPDIR/release.tar.gz"
}

@test "the tarball has every file of the repository but those for git and CI" {
    [ -e "$SOURCE/.git" ] || skip "this is no clone"
    tar -tf "$BATS_FILE_TMPDIR/release.tar.gz" | cut -d / -f 2- | sort >packed
    git -C "$SOURCE" ls-files ':!.git*' ':!.ci' | sort >tracked
    [ -s tracked ]
    assert_equal "$(comm -13 packed tracked)" ''
}

@test "installed from the tarball, whose tree is gone, xbench runs init repeat-sweep and the sweep" {
    [ ! -e "$BUILD/$(release)" ]
    XBENCH=$INSTALLED/bin/xbench
    xbench init repeat-sweep
    xbench repeat-sweep.yaml batch=1,8 blocks=1
    OUT=artifacts/repeat-sweep assert_column status 'pass pass pass oom pass pass'
    xbench status repeat-sweep.yaml
}

@test "make install puts all below DESTDIR, where shells and man look, and make uninstall leaves no file" {
    local places=(DESTDIR="$PWD/stage" prefix=/usr) file
    build install "${places[@]}"
    for file in bin/xbench share/{man/man1/xbench.1,xbench/xbench.schema.json,doc/xbench/{README.md,guides/install.md,reference/recipes.md}} \
        share/{bash-completion/completions/xbench,zsh/site-functions/_xbench,fish/vendor_completions.d/xbench.fish}; do
        [ -s "stage/usr/$file" ] || fail "$file is missing"
    done
    build uninstall "${places[@]}"
    assert_equal "$(find stage ! -type d)" ''
}

@test "the static program needs no library, and shares its results with the ordinary one" {
    build dist-static
    mv "$BUILD/$(release)-linux-$(uname -m)" "$SCRATCH/static"
    run readelf --program-headers --dynamic "$SCRATCH/static"
    assert_contains "$output" LOAD
    refute_contains "$output" INTERP
    refute_contains "$output" NEEDED

    XBENCH=$SCRATCH/static xbench init
    XBENCH=$SCRATCH/static xbench -j2
    XBENCH=$SCRATCH/static xbench query --format csv 'SELECT count(size) FROM cells'
    assert_equal "${lines[1]%$'\r'}" 3
    XBENCH=$SCRATCH/static xbench query --format csv 'SELECT DISTINCT observed FROM jobs'
    assert_equal "${lines[*]//$'\r'/}" 'observed all'
    # Without the index, every file is hashed again.
    rm artifacts/xbench/.xbench/index
    xbench
    assert_contains "$stderr" '0 ran, 4 fresh'
}

@test "configure names the option that an SQLite without column metadata lacks" {
    tar -xf "$BATS_FILE_TMPDIR/release.tar.gz" --strip-components=1
    run ./configure --quiet SQLITE_LIBS=-lm SQLITE_CFLAGS=-I.
    [ "$status" != 0 ]
    assert_contains "$output" SQLITE_ENABLE_COLUMN_METADATA
}
