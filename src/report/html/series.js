// @ts-check
// What a chart shows: the rows of a sheet as series of points, and the scales that hold them.

/** @typedef {{row: number, column: Column, x: number, y: number, spread?: Spread, stale: boolean}} Point */
/** @typedef {{label: string, points: Point[], gaps: number[]}} Series  Gaps are each x at which a value is missing. */
/**
 * @typedef {object} Plot
 * @property {Sheet} sheet
 * @property {number[]} rows
 * @property {Column} x
 * @property {Column[]} ys
 * @property {?Column} series
 * @property {(row: number) => void} [open]
 */

const MOST_SERIES = 8;

/**
 * Whether a column gives places along a line, and not names.
 * @param {Column} column
 */
function isContinuous(column) {
  return column.numeric && !column.inPivot;
}

/**
 * The codes of the values that these rows have, in the order of the rows.
 * @param {Column} column @param {number[]} rows
 */
function codesIn(column, rows) {
  return [...new Set(rows.map((row) => column.codes[row]))];
}

/**
 * So many, evenly spaced, with the first and the last.
 * @template Item
 * @param {Item[]} items @param {number} most
 */
function evenlyChosen(items, most) {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))]);
}

/** @param {Plot} plot @returns {(row: number) => number} */
function placeAlongX({ x, rows }) {
  if (isContinuous(x)) return (row) => (isSound(x, row) ? numberAt(x, row) : NaN);
  const places = new Map(codesIn(x, rows).map((code, place) => [code, place]));
  return (row) => places.get(x.codes[row]) ?? NaN;
}

/**
 * @param {string} label @param {number[]} rows @param {Column} column @param {(row: number) => number} place
 * @returns {Series}
 */
function makeSeries(label, rows, column, place) {
  const placed = rows.filter((row) => Number.isFinite(place(row)));
  const points = placed
    .filter((row) => isSound(column, row))
    .map((row) => ({
      row,
      column,
      x: place(row),
      y: numberAt(column, row),
      spread: column.spreads.get(row),
      stale: column.states[row] >= STALE,
    }));
  const gaps = placed.filter((row) => !isSound(column, row)).map(place);
  return { label, points: points.sort((a, b) => a.x - b.x), gaps: gaps.sort((a, b) => a - b) };
}

/**
 * One for each y and each value of the series column.
 * @param {Plot} plot
 */
function allSeries(plot) {
  const { series, ys } = plot;
  const place = placeAlongX(plot);
  const groups = [...groupBy(plot.rows, (row) => series?.codes[row]).values()];
  return ys.flatMap((y) =>
    groups.map((rows) => {
      const parts = [ys.length > 1 ? y.name : "", series ? textAt(series, rows[0]) || "none" : ""];
      return makeSeries(parts.filter(Boolean).join(", "), rows, y, place);
    }),
  );
}

/** @param {Plot} plot @param {Point[]} points @returns {Scale} */
function scaleAlongX({ x, rows }, points) {
  const entries = codesIn(x, rows).map((code) => x.distinct[code]);
  if (!isContinuous(x)) return bandScale(entries.map(entryText));
  if (!isMeasured(x) || entries.every(Number.isInteger))
    return axisScale(entries.filter((entry) => Number.isFinite(entryNumber(entry))));
  return scatterScale(points.map((point) => point.x));
}

/** @param {Point[]} points @param {boolean} withSamples */
function valuesOf(points, withSamples) {
  return points.flatMap(({ y, spread }) =>
    spread ? [y, spread.low, spread.high, ...(withSamples ? spread.samples : [])] : [y],
  );
}

/**
 * The stretches of a series that a line may join: none across a missing value, or through several at one x.
 * @param {Series} series
 */
function stretchesOf({ points, gaps }) {
  if (points.some((point, i) => i && point.x === points[i - 1].x)) return [];
  let passed = 0;
  const gapsBefore = (/** @type {Point} */ point) => {
    while (gaps[passed] < point.x) passed++;
    return passed;
  };
  return [...groupBy(points, gapsBefore).values()];
}
