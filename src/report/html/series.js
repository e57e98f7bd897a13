// @ts-check
// What a chart shows: the rows of a sheet as series of points, and the scales that hold them.

/**
 * @typedef {object} Point
 * @property {number} row
 * @property {Column} column
 * @property {number} x
 * @property {number} y
 * @property {number} order  Its place along its line.
 * @property {Spread} [spread]
 * @property {boolean} stale
 *
 * @typedef {{label: string, points: Point[], gaps: {row: number, order: number}[]}} Series  Gaps are missing values.
 *
 * @typedef {object} Front  Rows that stand out from the others, which are faint.
 * @property {Set<number>} rows
 * @property {?("HV" | "VH")} steps  How a line gets from one to the next: across and then up, or the reverse.
 * @property {boolean} isShared  One line runs through all series.
 * @property {boolean} [ownScales]  Its facets are groups that do not compete.
 * @property {string} note
 *
 * @typedef {object} Plot
 * @property {Sheet} sheet
 * @property {number[]} rows
 * @property {Column} x
 * @property {Column[]} ys
 * @property {?Column} series
 * @property {?Column} [facet]
 * @property {Front} [front]
 * @property {boolean} [isMixed]  The rows of a series differ in more than x, so no line joins them.
 * @property {Column[]} [about]  More for a tooltip to tell.
 * @property {(row: number) => void} [open]
 */

/** The series at one name stand side by side in this much of its room. */
const SHARE_OF_A_NAME = 0.7;
const MOST_SERIES = 8;

/**
 * Whether a column gives places along a line, and not names.
 * @param {Column} column
 */
function isContinuous(column) {
  return column.numeric && !column.inPivot;
}

/**
 * Numbers and versions rise, and names keep the order of the rows.
 * @param {Column} column @returns {(a: number, b: number) => number} For codes.
 */
function codeOrder({ distinct, numeric, versions }) {
  if (versions) return (a, b) => compareTexts(entryText(distinct[a]), entryText(distinct[b]));
  const size = (/** @type {number} */ code) => (distinct[code] === null ? -Infinity : entryNumber(distinct[code]));
  return (a, b) => (numeric && size(a) - size(b)) || a - b;
}

/**
 * The codes of the values that these rows have.
 * @param {Column} column @param {number[]} rows
 */
function codesIn(column, rows) {
  return [...new Set(rows.map((row) => column.codes[row]))].sort(codeOrder(column));
}

/** @param {Column} column @param {number[]} rows */
function valuesIn(column, rows) {
  return codesIn(column, rows).map((code) => column.distinct[code]);
}

/**
 * The rows that agree in these columns, in the order of their values.
 * @param {number[]} rows @param {Column[]} columns
 */
function groupsOf(rows, columns) {
  const orders = columns.map(codeOrder);
  const groups = [...groupBy(rows, (row) => columns.map((column) => column.codes[row]).join()).values()];
  return groups.sort(([a], [b]) => columns.reduce((order, { codes }, i) => order || orders[i](codes[a], codes[b]), 0));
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
 * Where x is a measurement, the axes that tell the points of a series apart.
 * @param {Plot} plot
 */
function scatterKeys({ sheet, x, series, facet }) {
  return isMeasured(x) && isContinuous(x) ? varyingAxes(sheet).filter((axis) => axis !== series && axis !== facet) : [];
}

/**
 * A line follows x. Between two measurements it follows the one axis of numbers that is left, as from a light load to a
 * heavy one; with other axes there is no line.
 * @param {Plot} plot @returns {(row: number) => number}
 */
function orderAlongLine(plot) {
  const keys = scatterKeys(plot);
  if (plot.isMixed) return () => 0;
  if (!keys.length || plot.front) return placeAlongX(plot);
  return (row) => (keys.length === 1 && keys[0].numeric ? numberAt(keys[0], row) : 0);
}

/**
 * What a query computed from one cell is as unsound as that cell's measurements.
 * @param {Plot} plot @param {Column} y @param {number} row
 */
function isPlottable({ sheet }, y, row) {
  return isSound(y, row) && (!sheet.cells[row] || y.states[row] % STALE === PASSED);
}

/**
 * One for each y and each value of the series column.
 * @param {Plot} plot @returns {Series[]}
 */
function allSeries(plot) {
  const { series, ys } = plot;
  const [place, orderOf] = [placeAlongX(plot), orderAlongLine(plot)];
  const groups = groupsOf(plot.rows, series ? [series] : []);
  const make = (/** @type {Column} */ column, /** @type {number[]} */ rows) => {
    const ordered = rows.map((row) => ({ row, order: orderOf(row) })).filter(({ order }) => Number.isFinite(order));
    const has = (/** @type {{row: number}} */ { row }) => isPlottable(plot, column, row) && Number.isFinite(place(row));
    ordered.sort((a, b) => a.order - b.order);
    const points = ordered.filter(has).map(({ row, order }) => ({
      row,
      order,
      column,
      x: place(row),
      y: numberAt(column, row),
      spread: column.spreads.get(row),
      stale: column.states[row] >= STALE,
    }));
    const parts = [ys.length > 1 ? column.name : "", series ? textAt(series, rows[0]) || "none" : ""];
    return { label: parts.filter(Boolean).join(", "), points, gaps: ordered.filter((each) => !has(each)) };
  };
  return ys.flatMap((y) => groups.map((rows) => make(y, rows)));
}

/** @param {Series[]} all */
function pointsOf(all) {
  return all.flatMap((series) => series.points);
}

/** @param {Series} series @param {(row: number) => boolean} keeps @returns {Series} */
function partOf({ label, points, gaps }, keeps) {
  return { label, points: points.filter(({ row }) => keeps(row)), gaps: gaps.filter(({ row }) => keeps(row)) };
}

/** @param {Plot} plot @param {Point[]} points @returns {Scale} */
function scaleAlongX({ x, rows, front }, points) {
  if (!isContinuous(x)) return bandScale(valuesIn(x, rows).map(entryText));
  const within = isMeasured(x) ? points.map((point) => point.row) : rows;
  const numbers = valuesIn(x, within).filter((entry) => Number.isFinite(entryNumber(entry)));
  // Whole numbers that recur, or double, were chosen by a program and not measured: its sizes or steps.
  const regular = (!front && numbers.length * 2 <= points.length) || isGeometric(numbers.map(entryNumber));
  if (!isMeasured(x) || (numbers.every(Number.isInteger) && regular)) return axisScale(numbers);
  return scatterScale(points.map((point) => point.x));
}

/** @param {Point[]} points @param {boolean} withSamples */
function valuesOf(points, withSamples) {
  return points.flatMap(({ y, spread }) =>
    spread ? [y, spread.low, spread.high, ...(withSamples ? spread.samples : [])] : [y],
  );
}

/**
 * The stretches of a series that a line may join: none across a missing value, or through several in one place.
 * @param {Series} series
 */
function stretchesOf({ points, gaps }) {
  if (points.some((point, i) => i && point.order === points[i - 1].order)) return [];
  let passed = 0;
  const gapsBefore = (/** @type {Point} */ point) => {
    while (gaps[passed]?.order < point.order) passed++;
    return passed;
  };
  return [...groupBy(points, gapsBefore).values()];
}
