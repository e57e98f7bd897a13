# A sweep of two stages, for the tests of staleness.

# A build that drops comments, and a job that times what it made.
pipeline() {
    tool build 'grep -v "^#" "$2" >"$XBENCH_DIR/model"'
    tool measure 'echo "v=$(<"$2") luck=$RANDOM$RANDOM"'
    echo 1 >a.txt
    echo 2 >b.txt
    recipe <<'EOF'
        axes: {k: [a, b]}
        cell: $k
        targets:
          build: {run: ./build $k $k.txt, outputs: model, publish: model}
          time:
            run: ./measure $k ${build.dir}/model
            extract: {v: 'v=(\d+)', luck: 'luck=(\d+)'}
EOF
    sweep
    assert_ran build:a build:b time:a time:b
}

# why TEXT...: status says that there is work to do, for these causes.
why() {
    xbench -1 status r.yaml
    assert_contains "$output" "$@"
}
