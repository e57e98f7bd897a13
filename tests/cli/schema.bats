# xbench schema, and the man page. Both are made from the program's own tables.

load helpers

@test "the schema and the loader agree on every key, type and choice" {
    python_with jsonschema "$SOURCE/tests/cli/schema_test.py" "$XBENCH"
}

@test "every table of keys that the loader has is in the schema" {
    local table count=0
    while read -r table; do
        grep -qw "$table" "$SOURCE/src/cli/schema.c" || fail "$table is missing from src/cli/schema.c"
        count=$((count + 1))
    done < <(grep -rhoP --include='*.c' 'struct key_doc \K\w+(?=\[\] =)' "$SOURCE/src")
    xbench schema
    assert_equal "$count" "$(jq '.definitions | length' <<<"$output")"
}

@test "the shipped recipes fit the schema" {
    "$XBENCH" schema >schema.json
    python_with jsonschema,yaml - "$SOURCE/recipes" <<'EOF'
import json, pathlib, sys, jsonschema, yaml
paths = list(pathlib.Path(sys.argv[1]).glob("*.yaml"))
assert len(paths) > 3
for path in paths:
    jsonschema.validate(yaml.safe_load(path.read_text()), json.load(open("schema.json")))
EOF
}

@test "schema takes no recipe" {
    xbench -2 schema r.yaml
    assert_contains "$stderr" 'xbench check'
}

@test "the man page sets without a warning, and has every command, option and variable" {
    command -v groff >/dev/null || skip "groff is not installed"
    local command option variables page
    run --separate-stderr groff -man -ww -Tascii -P-cbou -rLL=200n "${XBENCH%/*}/xbench.1"
    assert_equal "$status$stderr" 0
    page=$output
    refute_contains "$page" @
    assert_contains "$page" "$("$XBENCH" --version)"
    for command in $("$XBENCH" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p'); do
        assert_contains "$page" "xbench $command"
        for option in $("$XBENCH" "$command" --help | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p'); do
            sed -nE "/^(OPTIONS|   $command)$/,/^ {0,3}[^ ]/p" <<<"$page" | grep -qE -- "^ +(-., )?$option\b" ||
                fail "the man page lacks $command $option"
        done
    done
    assert_equal "$command $option" 'schema --version'
    mapfile -t variables < <(grep -rhoP --include='*.c' '"\KXBENCH_[A-Z_]+' "$SOURCE/src")
    assert_contains "$(sed -n '/^ENVIRONMENT/,/^FILES/p' <<<"$page")" XBENCH_DIR "${variables[@]}"
}

@test "the manual mentions every key and option" {
    local word command missing=()
    cat "$SOURCE"/docs/reference/*.md >manual
    for word in $("$XBENCH" schema | jq -r '.properties, .definitions[].properties // {} | keys[]' | sort -u) \
        $(for command in $("$XBENCH" --internal-complete '' | sed 1d | cut -f 1); do
            "$XBENCH" --internal-complete "$command" -- | sed 1d | cut -f 1
        done | sort -u); do
        grep -qE -- "\`([^\`]*[ {])?${word}[]\`:,} []" manual || missing+=("$word")
    done
    assert_equal "${missing[*]}" ''
    [ "$word" = --yes ]
}
