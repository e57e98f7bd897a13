# xbench init. `make distcheck` runs this file too.

load helpers

# The shipped recipes, less those that are only parts of others.
shipped() {
    (cd "$SOURCE/recipes" && grep -rl --include='*.yaml' '^description:' . | sed 's/^\.\///; s/\.yaml$//')
}

@test "init writes a recipe that runs as it is, and says how" {
    xbench -2
    assert_contains "$stderr" "'xbench init'"
    xbench init
    assert_contains "$output" 'Wrote xbench.yaml' $'To run it:        xbench\n'
    assert_equal "$(ls -A)" xbench.yaml
    xbench
    assert_contains "$output" 'size (bytes)'
    OUT=artifacts/xbench assert_column status 'pass pass pass'
    xbench
    assert_contains "$stderr" '0 ran, 4 fresh'
}

@test "what the starter's comments suggest works" {
    local command count=0
    xbench init
    sed -i 's/# repeat: 10/repeat: 2/' xbench.yaml
    while read -ra command; do
        xbench "${command[@]}"
        assert_contains "$output" ±
        count=$((count + 1))
    done < <(sed -n 's/^#.*: xbench //p' xbench.yaml)
    assert_equal "$count" 2
}

@test "an unknown name lists every shipped recipe with its description" {
    xbench -2 init repeat-swep
    assert_contains "$stderr" "did you mean 'repeat-sweep'?" 'Time three transformer kernels'
    # shellcheck disable=SC2046
    assert_lines "$(sed '1,/^The examples are/d' <<<"$stderr" | awk '{print $1}')" $(shipped)
    assert_equal "$(ls -A)" ''
}

@test "each example is copied with all its sources and no other's, and loads" {
    local name file
    for name in $(shipped); do
        mkdir -p "$name"
        xbench -C "$name" init "$name"
        assert_contains "$output" "xbench -C $name $name.yaml"
        cmp "$SOURCE/recipes/$name.yaml" "$name/$name.yaml"
        [ ! -d "$SOURCE/recipes/$name" ] || diff -r -x __pycache__ "$SOURCE/recipes/$name" "$name/$name"
        while read -r file; do
            cmp "$SOURCE/recipes/$file" "$name/$file"
            [ ! -x "$SOURCE/recipes/$file" ] || [ -x "$name/$file" ]
        done < <(find "$name" -type f -printf '%P\n')
        xbench -C "$name" "$name.yaml" --help
        assert_contains "$output" "Targets of $name.yaml"
    done
    assert_lines "$(ls compression)" compression compression.yaml
}

@test "the suggested command has a blank for each required parameter" {
    xbench init kernel-fixtures
    assert_contains "$output" 'xbench kernel-fixtures.yaml sdk=...'
}

@test "a copied example builds from its own sources" {
    xbench init repeat-sweep.yaml
    xbench repeat-sweep.yaml batch=1 family=flash blocks=1
    OUT=artifacts/repeat-sweep assert_column status pass
    xbench log repeat-sweep.yaml package --inputs
    assert_contains "$output" repeat-sweep/harness.h
    refute_contains "$output" "$SOURCE/recipes"
}

@test "a file, a changed source or a dangling link in the way means that nothing is written" {
    echo mine >xbench.yaml
    xbench -2 init
    assert_contains "$stderr" 'xbench.yaml already exists'
    assert_equal "$(<xbench.yaml)" mine

    write repeat-sweep/mlp.c <<<mine
    xbench -2 init repeat-sweep
    assert_contains "$stderr" 'repeat-sweep/mlp.c already exists'

    ln -s elsewhere compression.yaml
    xbench -2 init compression
    assert_lines "$(find . ! -type d)" ./xbench.yaml ./repeat-sweep/mlp.c ./compression.yaml
    assert_equal "$(<repeat-sweep/mlp.c)" mine
}

@test "unchanged sources are not in the way of a new copy of their recipe" {
    xbench init compression
    rm compression.yaml
    xbench init compression --quiet
    assert_equal "$output" ''
    cmp "$SOURCE/recipes/compression.yaml" compression.yaml
}

@test "a failed write leaves no recipe, so init can be tried again" {
    touch compression
    xbench -3 init compression
    assert_contains "$stderr" compression
    [ ! -e compression.yaml ]
    rm compression
    xbench init compression
}

@test "init refuses two names, a path and an option of another command" {
    xbench -2 init compression repeat-sweep
    assert_contains "$stderr" 'one example'
    xbench -2 init ../compression
    xbench -2 init -j2
    xbench -2 init --frobnicate
    assert_contains "$stderr" --frobnicate
    assert_equal "$(ls -A)" ''
}
