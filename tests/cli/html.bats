# What the web pages show, in headless Chromium. Each test opens one page, since starting the browser is slow.
load helpers

# browse [PAGE]: runs the script from standard input in a page of $OUT; browser.py says what else makes it fail.
browse() {
    without_bats python3 "$SOURCE/tests/cli/browser.py" "$OUT/${1:-report.html}"
}

# Twelve cells: us is size * 3 for `fast` and size * 5 for `slow`, which at 16 is out of memory and at 32 crashes.
twelve_cells() {
    tool t 'case $1$2 in slow16) echo full; exit 1 ;; slow32) seq 100; echo boom; exit 7 ;; esac; echo "us=$3"'
    recipe <<'EOF'
        description: Two kernels.
        axes: {kernel: [fast, slow], size: [1, 2, 4, 8, 16, 32]}
        cell: $kernel-$size
        failures: {oom: {match: full, expected: true}}
        targets:
          go:
            run: ./t $kernel $size ${size * (3 if kernel == 'fast' else 5)}
            extract: {us: {match: 'us=(\S+)', unit: µs, better: lower}}
        reports:
          curve: {plot: {x: size, y: us, series: kernel}, where: size < 8, file: curve.html}
          bytes: {sql: 'SELECT size * 262144 AS bytes, us FROM cells', plot: {x: bytes, y: us}}
          bars: {pivot: {rows: kernel, columns: size, value: us}, plot: {x: kernel, y: ['1', '2']}}
          scatter: {plot: {x: us, y: us, series: kernel}}
          grid: {pivot: {rows: size, columns: kernel, value: us}, show: true}
EOF
}

@test "the page has the statuses, plots, failures and jobs, and its tables sort and filter" {
    twelve_cells
    git init -q . && git add t r.yaml && git -c user.name=t -c user.email=t@example.org commit -qm first
    sweep -1
    xbench report r.yaml
    browse <<EOF
        const [commit, host] = ["$(git rev-parse HEAD)", "$(uname -n)"];
        same(texts(".headline"), ["✕1 of 12 cells failed"]);
        same(texts("#status .tile"), [...Array(10).fill("✓"), "▲oom", "✕failed"]);
        same(texts("#failures summary b"), ["slow-32/go", "slow-16/go"]);
        same(one("#failures .log").textContent.split("\n").slice(-3), ["99", "100", "boom"]);
        one("#failures .facts", "exit status7");

        same(texts("#plots .chart .title"), ["size, log scale", "us (µs)"]);
        same(all("#plots .chart .point").map((path) => path.getAttribute("d").split("M").length - 1), [6, 4]);
        same(texts("#plots .tile").slice(5), ["96", "5", "10", "20", "40", "▲oom", "✕failed"]);
        point(one("#plots .tile", "20"));
        one(".tooltip", "kernelslowsize4us20 µs");
        choose("Along", "kernel");
        same(texts("#plots .chart .x"), ["fast", "slow"]);
        same(texts("#reports .chart .x").slice(0, 11).join(" "), "1 2 4 256Ki 512Ki 1Mi 2Mi 4Mi 8Mi fast slow");
        same(texts("#reports .chart .title").slice(4), ["kernel", "us (µs)", "us (µs), log scale", "us (µs), log scale"]);
        same(texts("#reports .labels text").join(" "), "1 2 4 8 16 32 1 2 4 8");
        same(all("#reports .bar").length, 2);
        same(column("#reports", "slow"), ["5", "10", "20", "40", "▲oom", "✕failed"]);

        const sort = () => one("#tables th button", "us (µs)").click();
        sort();
        same(column("#tables", "us"), ["★3", "5", "6", "10", "12", "20", "24", "40", "48", "96", "", ""]);
        sort();
        same(column("#tables", "us").slice(0, 3), ["96", "48", "40"]);
        same(column("#tables", "us").slice(-3), ["★3", "", ""]);
        type("#tables input", "SLOW size>=4 status=pass");
        same(column("#tables", "cell"), ["slow-8", "slow-4"]);
        same(texts("#tables .count"), ["2 of 12 rows"]);

        one("#tables tbody tr").click();
        for (const fact of ["./t slow 8 40", host, commit]) one("dialog .facts", fact);

        const background = () => getComputedStyle(document.body).backgroundColor;
        same(background(), "rgb(246, 247, 249)");
        one("nav button").click();
        same(background(), "rgb(16, 19, 24)");
EOF
}

@test "a report's own page has just that report, and follows the system's dark colours" {
    twelve_cells
    sweep -1
    SCHEME=dark VIEW=400x800 browse curve.html <<'EOF'
        same(texts("h3"), ["curve"]);
        same(texts(".legend .key"), ["fast", "slow"]);
        await unfoldAll();
        same(column("main", "us"), ["★3", "6", "12", "5", "10", "20"]);
        same(getComputedStyle(document.body).backgroundColor, "rgb(16, 19, 24)");
        same(document.documentElement.scrollWidth, 400);
EOF
}

@test "a comparison and repeated values have their intervals, and stale results are marked" {
    tool t 'echo "ms=$(($2 + $3))"'
    recipe <<'EOF'
        axes: {build: [old, new]}
        targets:
          go:
            run: ./t $build ${100 if build == 'old' else 50} $rep
            repeat: 6
            extract: {ms: 'ms=(\d+)'}
        reports:
          speedup: {compare: {value: ms, across: build, baseline: old}, file: speedup.json}
EOF
    sweep
    local interval
    interval=$(jq -r '.[0] | "\(.low) \(.high)"' "$OUT/speedup.json" | xargs printf '%.3f× to %.3f×')
    echo '# edited' >>t
    xbench report r.yaml --stale
    browse <<EOF
        one(".stale-notice", "12 of 12 jobs have a stale result");
        one(".headline", "When last run");
        one(".finding", "95% interval $interval, from 6 pairs");
        one(".forest", "better (stale)");
        same(all(".forest .whisker").length, 1);
        same(one("#plots .sample").getAttribute("d").split("M").length - 1, 12);
        one("#plots figure .note", "Median and 95% interval of 6 runs");
        same(all("#plots .point:not(.is-stale)").length, 0);
        same(all("#tables tbody tr").map((row) => row.querySelectorAll(".stale-badge").length), [1, 1]);
        same(all(".star").length, 0);
EOF
}

@test "users' text stays text" {
    export TEXT='</script><img src=x onerror=alert(1)><!--&amp;"'\''`'
    tool t 'echo "v=1 word=$1"; [ "$2" = 1 ] || { printf "%s \e[31m\xff\n" "$TEXT"; exit 1; }'
    jq -n --arg text "$TEXT" '{
        description: $text, params: {p: {default: $text}}, axes: {a: [$text, "plain"], n: [1, 2]},
        targets: {go: {run: "./t $a $n", env: {TEXT: $text},
                       extract: {v: {match: "v=(\\d)", unit: $text, better: "lower"}, word: "word=(.*)"}}},
        reports: {curve: {description: $text, plot: {x: "a", y: "v", series: "n"}, show: true},
                  grid: {pivot: {rows: "n", columns: "a", value: "v"}, show: true},
                  words: {value: $text, show: true}}}' >r.yaml
    sweep -1
    xbench report r.yaml
    browse <<EOF
        const text = $(jq -n 'env.TEXT');
        await unfoldAll();
        same(texts(".description"), [text]);
        same(column("#tables", "word")[0], text);
        one("#reports th", text);
        one("#reports pre", text);
        one("#failures .log", "\n" + text + " ");
        same(/[\x1b\ufffd]/.test(one("#failures .log").textContent), false);
        one("#setup", "p" + text);
        point(one("#status .tile"));
        one(".tooltip", text);
        one("#tables tbody tr").click();
        one("dialog h2", "a=" + text);
        same(all("img, body script").length, 0);
EOF
}

@test "a large sweep is drawn on a canvas, and its tables have pages" {
    recipe <<'EOF'
        axes: {x: 1..40, y: 1..30}
        targets:
          product: {extract: {v: {value: '${x * y}', better: higher}}}
EOF
    sweep --where 'x > 1'
    xbench report r.yaml
    browse <<'EOF'
        same(texts(".headline"), ["○30 of 1,200 cells have no current result"]);
        same(texts(".run-facts span"), ["x (40) × y (30)", "1,200 jobs"]);
        one("#plots .legend", "8 of 30 shown");
        point(one("#plots canvas"), 0.999, 0.001);
        one(".tooltip", "x40y1v40");
        point(one("#status canvas"), 0.001, 0.001);
        one(".tooltip", "pendingx1y1");
        one("#tables .pager button", "Last").click();
        one("#tables .pager", "1,176–1,200 of 1,200");
        type("#tables input", "v>1160");
        same(column("#tables", "v"), ["1,170", "★1,200"]);
EOF
}

@test "a sweep with no result has a page, and a request from a page would be noticed" {
    twelve_cells
    sweep --where 'size == 1'
    xbench clean r.yaml --where 'size == 1'
    xbench report r.yaml
    run ! browse <<'EOF'
        same(texts(".headline"), ["○12 of 12 cells have no current result"]);
        await unfoldAll();
        await fetch("curve.html").catch(settle);
EOF
    assert_contains "$output" "the page is in trouble" curve.html
}
