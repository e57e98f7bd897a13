// @ts-check
// Comparisons: each ratio with its interval, against the line at 1.

/** @typedef {{sheet: Sheet, keys: Column[], ratio: Column, low: Column, high: Column, words: string[]}} Comparison */

const RATIO_SCALE = 3;
const MOST_FOREST_ROWS = 30;

/**
 * Null if the report has dropped or renamed a column that is needed.
 * @param {Sheet} sheet @param {string[]} words  What each row amounts to. @returns {?Comparison}
 */
function readComparison(sheet, words) {
  const [ratio, low, high] = ["ratio", "low", "high"].map((name) =>
    sheet.columns.find((column) => column.scale === RATIO_SCALE && column.name.replace(/^(compare_)+/, "") === name),
  );
  const keys = sheet.columns.filter((column) => ["axis", "target", "other"].includes(column.role));
  return ratio && low && high ? { sheet, keys, ratio, low, high, words } : null;
}

/** @param {number} ratio */
function formatRatio(ratio) {
  return Number.isFinite(ratio) ? `${ratio.toFixed(Math.abs(ratio) < 10 ? 3 : 1)}×` : "no ratio";
}

/** @param {Comparison} comparison @param {number} row */
function describeInterval({ sheet, ratio, low, high }, row) {
  const pairs = textOfRole(sheet, "pairs", row);
  const from = pairs && `, from ${counted(Number(pairs), "pair")}`;
  if (entryAt(low, row) === null) return `no interval${from}; it takes ${LEAST_FOR_INTERVAL}`;
  const [ratioText, lowText, highText] = [ratio, low, high].map((column) => formatRatio(numberAt(column, row)));
  return `${ratioText} the baseline; 95% interval ${lowText} to ${highText}${from}`;
}

/**
 * All rows if they fit; else those with a verdict first, the largest changes first.
 * @param {Comparison} comparison
 */
function forestRows({ sheet, ratio }) {
  const rows = sheet.rows.filter((row) => Number.isFinite(numberAt(ratio, row)));
  if (rows.length <= MOST_FOREST_ROWS) return rows;
  const unclear = sheet.rows.map((row) => Number(textOfRole(sheet, "verdict", row) === "unclear"));
  const change = (/** @type {number} */ row) => Math.abs(Math.log(Math.abs(numberAt(ratio, row))));
  return rows.sort((a, b) => unclear[a] - unclear[b] || change(b) - change(a)).slice(0, MOST_FOREST_ROWS);
}

/**
 * Each row's label and words stand beside its mark, or above it where they would leave it too little room.
 * @param {Comparison} comparison @param {number[]} rows @param {number} width
 */
function forestLayout({ sheet, keys, words }, rows, width) {
  const says = rows.map((row) => words[row] + (sheet.states[row] >= STALE ? " (stale)" : ""));
  const telling = keys.filter((key) => rows.length === 1 || codesIn(key, rows).length > 1);
  const labelsIn = (/** @type {number} */ room) => labelRows(telling, rows, room, true);
  const right = width - widest(says) - 24;
  const beside = labelsIn(width * 0.45);
  const left = widest(beside) + 24;
  if (right - left > 300) return { labels: beside, says, left, right, above: false };
  const labels = widest(labelsIn(width)) <= width ? labelsIn(width) : labelRows(telling, rows, width);
  return { labels, says, left: 20, right: width - 20, above: true };
}

/** @param {Comparison} comparison @param {number[]} rows @param {number} width */
function drawForest(comparison, rows, width) {
  const { sheet, ratio, low, high } = comparison;
  const { labels, says, left, right, above } = forestLayout(comparison, rows, width);
  const ends = rows.flatMap((row) => [ratio, low, high].map((column) => numberAt(column, row)));
  const [least, most] = extent([0.98, 1.02, ...ends.filter(Number.isFinite)]);
  const scale = scatterScale([least, most]);
  const [top, band] = [22, above ? 58 : 28];
  const bottom = top + band * rows.length;
  const height = bottom + 44;
  const x = (/** @type {number} */ value) => clamp(left + scale.share(value) * (right - left), left, right);
  const y = (/** @type {number} */ i) => top + band * (i + 1) - 14;
  const ticks = spacedTicks(
    { ...scale, ticks: scale.ticks.map((t) => ({ ...t, label: `${t.label}×` })) },
    right - left,
  );
  const axes = svg(
    "g",
    { class: "axes" },
    svg("path", { class: "grid", d: ticks.map((tick) => `M${x(tick.value)} ${top}V${bottom}`).join("") }),
    svg("path", { class: "unity", d: `M${x(1)} ${top - 4}V${bottom}` }),
    svg("text", { x: clamp(x(1), 28, width - 28), y: 12 }, "baseline"),
    ...ticks.map((tick) => svg("text", { x: x(tick.value), y: bottom + 16 }, tick.label)),
    svg(
      "text",
      { class: "title", x: (left + right) / 2, y: bottom + 37 },
      axisTitle("ratio, with its 95% interval", scale, width),
    ),
  );
  const lines = rows.map((row, i) => {
    const [from, at, to] = [low, ratio, high].map((column) => x(numberAt(column, row)));
    const labelAt = above
      ? { class: "start label", x: 0, y: y(i) - 27 }
      : { class: "end label", x: left - 16, y: y(i) + 4 };
    const saysAt = above ? { x: 0, y: y(i) - 11 } : { x: right + 20, y: y(i) + 4 };
    return svg(
      "g",
      { class: stateClass(verdictState(textOfRole(sheet, "verdict", row))) },
      svg("text", labelAt, labels[i]),
      from <= to && svg("path", { class: "whisker", d: `M${from} ${y(i) - 5}v10m0-5H${to}m0-5v10` }),
      svg("circle", { class: sheet.states[row] >= STALE ? "point is-stale" : "point", cx: at, cy: y(i), r: 5 }),
      svg("text", { class: "start says", ...saysAt }, says[i]),
    );
  });
  const picture = svg("svg", { class: "chart forest", viewBox: `0 0 ${width} ${height}` }, axes, ...lines);
  makeExplorable(picture, "Ratios to the baseline", {
    lines: () => rows.map((_, i) => [i]),
    at: (_, down) => [...rows.keys()][Math.floor((down * height - top) / band)],
    place: (i) => [x(numberAt(ratio, rows[i])) / width, y(i) / height],
    describe: (i) => rowTooltip(sheet, tableColumns(sheet), rows[i]),
    open: () => {},
  });
  return picture;
}

/** @param {Comparison} comparison */
function forestPlot(comparison) {
  const { sheet, low } = comparison;
  const rows = forestRows(comparison);
  if (!rows.length) return null;
  const some =
    rows.length < sheet.rows.length &&
    el("p", "note", `The plot has ${rows.length} of ${counted(sheet.rows.length, "comparison")}; the table has all.`);
  const bare =
    rows.some((row) => entryAt(low, row) === null) &&
    el("p", "note", `A ratio has no interval, and so no verdict, until it has ${LEAST_FOR_INTERVAL} pairs.`);
  const picture = fitted((width) => [drawForest(comparison, rows, width)]);
  return el("figure", "", picture, bare, some);
}
