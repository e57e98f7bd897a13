// @ts-check
// Comparisons: each ratio with its interval, against the line at 1.

/** @typedef {{sheet: Sheet, keys: Column[], ratio: Column, low: Column, high: Column}} Comparison */

const RATIO_SCALE = 3;
const MOST_FOREST_ROWS = 30;

/**
 * Null if the report has dropped or renamed a column that is needed.
 * @param {Sheet} sheet @returns {?Comparison}
 */
function readComparison(sheet) {
  const [ratio, low, high] = ["ratio", "low", "high"].map((name) =>
    sheet.columns.find((column) => column.scale === RATIO_SCALE && column.name.replace(/^(compare_)+/, "") === name),
  );
  const keys = sheet.columns.filter((column) => column.role === "axis" || column.role === "other");
  return ratio && low && high ? { sheet, keys, ratio, low, high } : null;
}

/** @param {number} ratio */
function formatRatio(ratio) {
  return Number.isFinite(ratio) ? `${ratio.toFixed(Math.abs(ratio) < 10 ? 3 : 1)}×` : "no ratio";
}

/** @param {Comparison} comparison @param {number} row */
function describeInterval({ sheet, low, high }, row) {
  const pairs = textOfRole(sheet, "pairs", row);
  const from = pairs && `, from ${counted(Number(pairs), "pair")}`;
  if (entryAt(low, row) === null) return `no interval${from}; it takes ${LEAST_FOR_INTERVAL}`;
  return `95% interval ${formatRatio(numberAt(low, row))} to ${formatRatio(numberAt(high, row))}${from}`;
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
 * @param {Comparison} comparison @param {number} row @param {(value: number) => number} x @param {number} y
 * @param {Box} box
 */
function forestLine(comparison, row, x, y, box) {
  const { sheet, keys, ratio, low, high } = comparison;
  const verdict = textOfRole(sheet, "verdict", row);
  const stale = sheet.states[row] >= STALE;
  const [from, to] = [low, high].map((end) => Math.min(box.right, Math.max(box.left, x(numberAt(end, row)))));
  const line = svg(
    "g",
    { class: verdict === "better" ? "passed" : verdict === "worse" ? "failed" : "pending" },
    svg("rect", { class: "reach", x: 0, y: y - 14, width: box.width, height: 28 }),
    svg("text", { class: "end label", x: box.left - 16, y: y + 4 }, shorten(describeRow(keys, row), 44)),
    from <= to && svg("path", { class: "whisker", d: `M${from} ${y - 5}v10m0-5H${to}m0-5v10` }),
    svg("circle", { class: stale ? "point is-stale" : "point", cx: x(numberAt(ratio, row)), cy: y, r: 5 }),
    svg(
      "text",
      { class: "start label", x: box.right + 20, y: y + 4 },
      `${formatRatio(numberAt(ratio, row))} ${verdict}${stale ? " (stale)" : ""}`,
    ),
  );
  addTooltip(line, () => rowTooltip(sheet, tableColumns(sheet), row));
  return line;
}

/** @param {Comparison} comparison */
function forestPlot(comparison) {
  const { sheet, keys, ratio, low, high } = comparison;
  const rows = forestRows(comparison);
  if (!rows.length) return null;
  const ends = rows.flatMap((row) => [ratio, low, high].map((column) => numberAt(column, row)));
  const scale = linearScale(...extent([0.98, 1.02, ...ends.filter(Number.isFinite)]));
  const left = 30 + 7 * Math.min(44, extent(rows.map((row) => describeRow(keys, row).length))[1]);
  const bottom = 30 + 28 * rows.length;
  const box = { width: 1040, height: bottom + 44, left, right: 860, top: 18, bottom };
  const x = (/** @type {number} */ value) => left + scale.share(value) * (box.right - left);
  const axes = svg(
    "g",
    { class: "axes" },
    svg("path", { class: "grid", d: scale.ticks.map((tick) => `M${x(tick.value)} ${box.top}V${bottom}`).join("") }),
    svg("path", { class: "unity", d: `M${x(1)} ${box.top}V${bottom}` }),
    svg("text", { x: x(1), y: 12 }, "baseline"),
    ...scale.ticks.map((tick) => svg("text", { x: x(tick.value), y: bottom + 16 }, `${tick.label}×`)),
    svg(
      "text",
      { class: "title", x: (left + box.right) / 2, y: bottom + 37 },
      "ratio to the baseline, with its 95% interval",
    ),
  );
  const lines = rows.map((row, i) => forestLine(comparison, row, x, 38 + 28 * i, box));
  const picture = svg(
    "svg",
    {
      class: "chart forest",
      viewBox: `0 0 ${box.width} ${box.height}`,
      role: "img",
      "aria-label": "Ratios to the baseline",
    },
    axes,
    ...lines,
  );
  const some =
    rows.length < sheet.rows.length &&
    el("p", "note", `The plot has ${rows.length} of ${counted(sheet.rows.length, "comparison")}; the table has all.`);
  const bare =
    rows.some((row) => entryAt(low, row) === null) &&
    el("p", "note", `A ratio has no interval, and so no verdict, until it has ${LEAST_FOR_INTERVAL} pairs.`);
  return el("figure", "", el("div", "scroll", picture), bare, some);
}
