# What the web pages show. Each test opens one page, since starting a browser is slow. ENGINE=firefox runs them all in
# Firefox; otherwise only the test of layout, printing and the keyboard runs in both.
load helpers

# browse [PAGE]: runs the script from standard input in a page of $OUT; browser.py says what else makes it fail.
browse() {
    python_with websocket "$SOURCE/tests/cli/browser.py" "$OUT/${1:-report.html}"
}

browse_in_both() {
    cat >"$SCRATCH/script.js"
    ENGINE=chromium browse <"$SCRATCH/script.js"
    ENGINE=firefox browse <"$SCRATCH/script.js"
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
    git_setup && git add t r.yaml && git commit -qm first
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
        await settle();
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
        axes: {build: [old, new, same]}
        targets:
          go:
            run: ./t $build ${50 if build == 'new' else 100} $rep
            repeat: 6
            extract: {ms: 'ms=(\d+)'}
        reports:
          speedup: {compare: {value: ms, across: build, baseline: old}, file: speedup.json}
          gain: {where: build != 'same', compare: {value: ms, across: build, baseline: old}}
EOF
    sweep
    local interval
    interval=$(jq -r '.[0] | "\(.low) \(.high)"' "$OUT/speedup.json" | xargs printf '%.3f× to %.3f×')
    echo '# edited' >>t
    xbench report r.yaml --stale
    browse <<EOF
        one(".stale-notice", "18 of 18 jobs have a stale result");
        one(".headline", "When last run");
        same(texts(".card:first-child .forest .says"), ["1.93x faster (stale)", "no difference (stale)"]);
        one(".finding", "95% interval $interval, from 6 pairs");
        one(".finding .figure", "1.93x faster");
        same(all(".forest .whisker").length, 3);
        same(one("#plots .sample").getAttribute("d").split("M").length - 1, 18);
        one("#plots figure .note", "Median and 95% interval of 6 runs");
        same(all("#plots .point:not(.is-stale)").length, 0);
        same(all("#tables tbody tr").map((row) => row.querySelectorAll(".stale-badge").length), [1, 1, 1]);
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
                  front: {pareto: {min: ["v", "n"], by: "a"}},
                  words: {value: $text, show: true}}}' >r.yaml
    sweep -1
    sweep -1 --label "$TEXT"
    xbench report r.yaml
    browse <<EOF
        const text = $(jq -n 'env.TEXT');
        await unfoldAll();
        same(texts(".description"), [text]);
        same(column("#tables", "word")[0], text);
        one("#reports th", text);
        one("#reports pre", text);
        one("#reports h4", text);
        one("#history .key", "plain");
        one("#history .chart .x", text.slice(0, 15));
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
    # Firefox neither stops nor reports a request for a file from a page that is one.
    ENGINE=chromium run ! browse <<'EOF'
        same(texts(".headline"), ["○12 of 12 cells have no current result"]);
        await unfoldAll();
        await new Promise((done) => Object.assign(new Image(), { src: "curve.html", onerror: done })).then(settle);
EOF
    assert_contains "$output" "the page is in trouble" curve.html
}

@test "long names and many rows can be read on a desk, on a phone and on paper, and the keyboard reaches all" {
    recipe <<'EOF'
        axes:
          model: [meta-llama/Meta-Llama-3.1-8B-Instruct, meta-llama/Meta-Llama-3.1-8B-Instruct-FP8,
                  meta-llama/Meta-Llama-3.1-70B-Instruct]
          attention: [torch.nn.functional.attention.flash_v2, torch.nn.functional.attention.sdpa]
          data: [a_sharegpt_v3_unfiltered_cleaned_split, b_sharegpt_v3_unfiltered_cleaned_split_long,
                 b_sharegpt_v3_unfiltered_cleaned_split_short]
          batch: [1, 2, 4, 8, 16]
        targets:
          go:
            extract:
              tokens: {value: '${7000000 + len(model) * 10000 + len(data) * 1000 + len(attention) + batch}', better: higher}
            check: batch < 16 or 'FP8' not in model
        reports:
          models: {where: "batch == 1 and data[0] == 'a'", plot: {x: model, y: tokens, series: attention}}
          gain: {where: batch == 1, compare: {value: tokens, across: attention, baseline: torch.nn.functional.attention.sdpa}}
EOF
    sweep -1
    xbench report r.yaml
    browse_in_both <<'EOF'
        const differ = (selector, count) => same([selector, new Set(seen(selector)).size], [selector, count]);
        for (const width of [1180, 390]) {
          if (width !== innerWidth) await resize(width);
          same(document.documentElement.scrollWidth <= width, true);
          differ("#reports .chart .x", 3);
          differ("#reports .forest .label", 9);
          differ("#status tbody th", 18);
          differ("#failures summary b", 6);
          same(cutOff(".data td.number, .tile, .chart text, .matrix th, summary b"), []);
          for (const chart of all(".chart"))
            same(Math.abs(chart.getBoundingClientRect().width / chart.viewBox.baseVal.width - 1) < 0.1, true);
        }
        await resize(1180);
        same(seen("#tables tbody tr:first-child td").slice(0, 2), ["8B-Instruct", "flash_v2"]);

        const paper = (await printed()).split("choose a row to see its jobs")[1];
        same(paper.match(/7,\d{3},\d{3}/g).length, 84);
        same(all("#tables tbody tr").length, 25);

        const stops = [];
        one("nav button").focus();
        do {
          await ask("press", "Tab");
          stops.push(document.activeElement.closest("section")?.id);
        } while (!document.activeElement.matches("#tables summary"));
        const stopsIn = (id) => stops.filter((each) => each === id).length;
        same(["status", "failures", "reports", "plots", "tables"].map(stopsIn), [1, 2, 5, 6, 4]);

        one("#status .tile").focus();
        await press("ArrowDown", "ArrowRight", "ArrowRight");
        const tile = document.activeElement;
        same(all("#status .tile").indexOf(tile), 7);
        one(".tooltip", "batch4");
        for (const key of ["Enter", "Escape"]) {
          await press("Enter");
          one("dialog h2", "batch=4");
          await press(key);
          same([all("dialog[open]").length, document.activeElement === tile], [0, true]);
        }

        one("#plots .chart").focus();
        await press("Home", "ArrowRight", "Enter");
        one("dialog[open] h2", "batch=2");
        await press("Escape");
        same(document.activeElement.matches("#plots .chart"), true);

        one("#tables .pager button", "Next").focus();
        await press("Enter", "Enter");
        one("#tables .pager", "51–75 of 90");
        one("#plots select").focus();
        choose("Along", "model");
        same(document.activeElement === one("#plots select"), true);
EOF
}

@test "filters take what a reader would type, versions keep their order, and a dialog has all that a job ran with" {
    tool t 'echo "n=$(($1 * 2500))"; [ "$1" != 8 ] || { echo a zebra crossed; exit 1; }'
    recipe <<'EOF'
        axes: {python: [3.8, 3.9, 3.10, 3.11, 3.12], batch: [1, 4, 8]}
        resources: {gpu: {devices: [left]}}
        targets:
          sources: {axes: [], run: 'true'}
          build: {axes: [python], run: cp t $dir/t, needs: sources}
          go:
            run: ${build.dir}/t $batch
            env: {THREADS: $batch, CACHE: $dir/cache, HUB_TOKEN: hunter2, LANG: null, CARD: $gpu}
            uses: gpu
            stdout: out.txt
            extract: {n: {match: 'n=(\d+)', unit: ms}}
          nothing: {axes: [], check: 'true'}
          never: {axes: [], run: ./missing}
        reports:
          sorted: {sql: 'SELECT python, n FROM cells WHERE batch = 1 ORDER BY 1.0 * python', plot: {x: python, y: n}}
EOF
    sweep -1
    xbench report r.yaml
    refute_contains "$(<"$OUT/report.html")" hunter2
    browse <<EOF
        const versions = ["3.8", "3.9", "3.10", "3.11", "3.12"];
        same(texts("#plots .chart .x"), versions);
        same(texts("#reports .chart .x"), versions);
        one("#tables th button", "python").click();
        same([...new Set(column("#tables", "python"))], versions);

        const found = (query) => (type("#tables input", query), [query, column("#tables", "batch").length]);
        const counts = {
          "batch = 4": 5, "batch >= 4": 10, "batch==4": 5, "batch != 4 python = 3.10": 2, "batch >=": 15, "10,000": 5,
          "n > 2,500": 5, "n <= 2500ms": 5, "python >= 3.10": 9, "python = 3.1": 0, "Zebra": 5, '"a zebra" python-3.9': 1,
          "status = 'failed'": 5, "nothing = 4": 0,
        };
        same(Object.keys(counts).map(found), Object.entries(counts));
        type("#failures input", "zebra python < 3.10");
        same(all("#failures summary").length, 2);

        type("#tables input", "python=3.10 batch=4");
        one("#tables tbody tr").click();
        same(texts("dialog summary b"), ["python-3.10_batch-4/go", "python-3.10/build", "sources"]);
        const lines = ["CACHE=$(realpath "$OUT")/python-3.10_batch-4/go/cache", "HUB_TOKEN=(hidden)", "unset LANG"];
        for (const line of [...lines, "THREADS=4", ">out.txt", "deviceleft", "cp t "]) one("dialog .facts", line);
        one("dialog .facts", "CARD='<\$gpu>'");

        type("#failures input", "missing");
        await unfoldAll();
        same(texts("#failures dt"), ["reason"]);
        same(document.querySelector("main").textContent.includes("1970-"), false);
EOF
}

@test "every finding and failed check is shown or counted" {
    jq -n '{axes: {n: [1, 2]},
            targets: {go: {extract: [range(11) | {key: "v\(.)", value: {value: "$n", better: "lower"}}] | from_entries}},
            reports: [range(5) | {key: "r\(.)", value: {check: "n == 1"}}] | from_entries}' >r.yaml
    mv r.yaml xbench.yaml
    xbench -1
    xbench -1 report
    OUT=artifacts/xbench browse <<'EOF'
        same(texts("h1"), ["project"]);
        one(".outcome", "2 more under Reports");
        same(all(".finding").length, 8);
        one(".summary summary", "3 more findings");
        await unfoldAll();
        same(all(".finding").length, 11);
EOF
}

@test "facets share their scales, a front has steps, and queries and values show what failed or is stale" {
    tool t 'echo "ms=$1 mb=$2"; [ "$1" != 1 ]'
    recipe <<'EOF'
        axes:
          data: [small, large]
          case: {cases: {a: {t: 2, m: 9}, b: {t: 3, m: 4}, c: {t: 5, m: 5}, d: {t: 7, m: 1}, crash: {t: 1, m: 1}}}
        cell: $data-$case
        targets:
          go:
            run: ./t ${t * (1 if data == 'small' else 10)} $m
            extract: {ms: {match: 'ms=(\d+)', better: lower, on_failure: true}, mb: 'mb=(\d+)'}
        reports:
          front: {where: data == 'small', pareto: {min: [ms, mb]}}
          fronts: {pareto: {min: [ms, mb], by: data}}
          apart: {plot: {x: case, y: ms, facet: data}}
          least: {sql: "SELECT cell, ms FROM cells WHERE data = 'small'", show: true}
          count: {value: 'there are ${len(cells)}', show: true}
EOF
    sweep -1
    xbench report r.yaml
    local common='const card = (name) => (one("#reports h3", name).parentElement.id = name, `#${name}`);
        const marks = (selector) => one(selector).getAttribute("d").split("M").length - 1;'
    browse <<EOF
        $common
        same([marks(card("front") + " .series-0 > .point"), marks("#front .behind .point")], [3, 1]);
        same(texts("#front .labels text"), ["a", "b", "d"]);
        same(/^M[\d. ]+(H[\d.]+V[\d.]+)+H[\d.]+$/.test(one("#front .line").getAttribute("d")), true);
        const [line, labels] = [one("#front .line"), all("#front .labels text").map((label) => label.getBBox())];
        const covers = ({ x, y }) => labels.some((box) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height);
        same(Array.from({ length: line.getTotalLength() }, (_, i) => line.getPointAtLength(i)).some(covers), false);
        same(new Set(texts(card("fronts") + " .axes")).size, 2);
        same(texts(card("apart") + " h4"), ["data = small", "data = large"]);
        same(...all("#apart .axes").map((axes) => axes.textContent));
        same(column(card("least"), "ms"), ["★2", "3", "5", "7", "✕failed 1"]);
        same(all(".stale-badge").length, 0);
EOF
    echo '# edited' >>t
    xbench report r.yaml --stale
    browse <<EOF
        $common
        same(all(".star").length, 0);
        same(all(card("least") + " tbody .stale-badge").length, 5);
        one(card("count") + " .remark", "Made from stale results");
EOF
}

@test "a front's measurements get round ticks though they recur, and its labels keep clear of them" {
    recipe <<'EOF'
        axes: {size: [1, 10, 100], n: 1..6}
        targets: {go: {extract: {mb: {value: '${100 + 3 * n * n * n}'}, ms: {value: '${size * (20 - n)}'}}}}
        reports: {front: {pareto: {min: [mb, ms], by: size}, plot: {x: mb, y: ms, series: size}}}
EOF
    sweep
    xbench report r.yaml
    VIEW=390x800 browse <<'EOF'
        same(texts("#reports .axes .x").filter((tick) => tick % 100), []);
        const top = one("#reports .axes .x").getBBox().y;
        same(all("#reports .labels text").filter((label) => label.getAttribute("y") > top).length, 0);
EOF
}

@test "scattered cells get no grid, and stale results make no best so far" {
    tool t 'echo "ms=$1"'
    recipe <<'EOF'
        axes: {x: 1..6, y: 1..6}
        where: x == y
        search: {min: ms, budget: 5}
        targets:
          go: {run: ./t $x, extract: {ms: 'ms=(\d+)'}}
EOF
    sweep
    echo '# edited' >>t
    xbench report r.yaml --stale
    browse <<'EOF'
        same(all("section").map((section) => section.id), ["reports", "plots", "tables", "setup"]);
EOF
}

@test "a search has its best so far, and each value is plotted over the runs" {
    recipe <<'EOF'
        params: {cost: 1}
        axes: {size: [1, 2], tile: 1..9}
        search: {over: tile, min: ms, budget: 4, start: [{tile: 7}, {tile: 9}, {tile: 4}, {tile: 5}]}
        targets:
          go: {extract: {ms: {value: '${cost * size * tile}'}}, check: tile != 5}
EOF
    sweep -1
    sweep -1 cost=3 --label slower
    xbench report r.yaml
    browse <<'EOF'
        same(texts("#search .key"), ["1", "2"]);
        const marks = (selector) => one(selector).getAttribute("d").split("M").length - 1;
        same([marks("#search .chart .series-0 > .point"), marks("#search .series-0 .behind .point")], [2, 1]);
        one("#search .chart").focus();
        await press("Home", "ArrowRight", "ArrowRight");
        one(".tooltip", "size1tile4");
        one(".tooltip", "cells tried3ms12");
        same(texts("#plots .matrix thead tr:last-child th").slice(1), ["4", "5", "7", "9"]);

        same(texts("#history .chart .x"), ["1", "2 · slower"]);
        one("#history .chart").focus();
        await press("Home", "ArrowRight");
        for (const fact of ["labelslower", "ms12"]) one(".tooltip", fact);
EOF
}
