// @ts-check
// Cells laid out in two dimensions: the status grid and the heat map. A small one is a table, a large one a canvas.

/**
 * @typedef {{axes: Column[], rows: number[]}} Side  With a row of the sheet for each of its places.
 *
 * @typedef {object} Matrix
 * @property {Side} across
 * @property {Side} down
 * @property {Map<number, number>} rowAt  From a place, counted along the lines, to a row of the sheet.
 *
 * @typedef {object} Painter
 * @property {(row: number) => HTMLElement} tile
 * @property {(row: number) => string} colour
 * @property {(row: number) => boolean} standsOut  It is drawn large enough to see among any number.
 * @property {(row: number) => Node} describe
 * @property {(row: number) => void} open
 */

const MOST_TILES_ACROSS = 24;
const MOST_TILES_DOWN = 40;
const CANVAS_WIDTH = 1000;

/** It darkens evenly, and so reads without colour vision, and in grey. */
const RAMP = [
  [226, 244, 232],
  [140, 208, 204],
  [62, 156, 196],
  [36, 96, 168],
  [26, 44, 108],
];
const CANVAS_COLOURS = ["#8fc1e3", "#e69f00", "#d1341f", "#9aa1ab"];

/** @param {number} share */
function rampColour(share) {
  const at = share * (RAMP.length - 1);
  const stop = Math.min(RAMP.length - 2, Math.floor(at));
  return `rgb(${RAMP[stop].map((from, i) => Math.round(from + (RAMP[stop + 1][i] - from) * (at - stop)))})`;
}

/** @param {number[]} rows @param {Column[]} across @param {Column[]} down @returns {Matrix} */
function makeMatrix(rows, across, down) {
  const [columns, lines] = [groupsOf(rows, across), groupsOf(rows, down)];
  const places = new Map(columns.flatMap((group, i) => group.map((row) => /** @type {const} */ ([row, i]))));
  return {
    across: { axes: across, rows: columns.map((group) => group[0]) },
    down: { axes: down, rows: lines.map((group) => group[0]) },
    rowAt: new Map(
      lines.flatMap((group, i) =>
        group.map((row) => /** @type {const} */ ([i * columns.length + (places.get(row) ?? 0), row])),
      ),
    ),
  };
}

/**
 * Rows in their order, wrapped like text.
 * @param {number[]} rows @returns {Matrix}
 */
function wrappedMatrix(rows) {
  const width = Math.max(50, Math.ceil(Math.sqrt(rows.length * 3)));
  const [across, down] = [width, Math.ceil(rows.length / width)].map((count) => ({
    axes: [],
    rows: rows.slice(0, count),
  }));
  return { across, down, rowAt: new Map(rows.entries()) };
}

/** @param {Side} side */
function sideName(side) {
  return side.axes.map((axis) => axis.name).join(" · ");
}

/** @param {Matrix} matrix */
function fitsTiles({ across, down }) {
  return across.rows.length <= MOST_TILES_ACROSS && down.rows.length <= MOST_TILES_DOWN;
}

/**
 * For each line, the row of the sheet at each place.
 * @param {Matrix} matrix
 */
function matrixLines({ across, down, rowAt }) {
  return down.rows.map((_, i) => across.rows.map((_, j) => rowAt.get(i * across.rows.length + j)));
}

/**
 * Columns that have no room go on in a further table below.
 * @param {Matrix} matrix @param {HTMLElement[][]} tiles @param {number} width
 */
function tileParts({ across, down }, tiles, width) {
  const headings = (/** @type {Side} */ { axes, rows }, /** @type {number} */ room) =>
    labelRows(axes, rows, room).map((label, i) => ({ label, title: describeRow(axes, rows[i]) }));
  const heading = (/** @type {{label: string, title: string}} */ { label, title }) =>
    Object.assign(el("th", "", label), { title });
  const [above, beside] = [
    headings(across, Math.max(140, width / across.rows.length)),
    headings(down, Math.max(240, width * 0.36)),
  ];
  const need = (/** @type {string[]} */ texts) => widest(texts) * 1.15 + 16;
  const margin = Math.min(width * 0.42, need([sideName(down), ...beside.map(({ label }) => label)]));
  const least = Math.max(
    need(tiles.flat().map((tile) => tile.textContent ?? "")),
    Math.min(90, need(above.map(({ label }) => label))),
  );
  const parts = Math.ceil(above.length / Math.max(1, Math.floor((width - margin) / least)));
  const size = Math.ceil(above.length / parts);
  return Array.from({ length: Math.ceil(above.length / size) }, (_, part) => {
    const [from, to] = [part * size, Math.min(above.length, (part + 1) * size)];
    const corner = el("th");
    corner.style.width = `${(100 * margin) / width}%`;
    const head = el(
      "thead",
      "",
      el("tr", "", corner, Object.assign(el("th", "note", sideName(across)), { colSpan: to - from })),
      el("tr", "", el("th", "note", sideName(down)), ...above.slice(from, to).map(heading)),
    );
    const lines = tiles.map((line, i) => el("tr", "", heading(beside[i]), ...line.slice(from, to)));
    return el("table", "matrix", head, el("tbody", "", ...lines));
  });
}

/** @param {Matrix} matrix @param {Painter} painter */
function tileTable(matrix, painter) {
  const tile = (/** @type {number | undefined} */ row) => {
    if (row === undefined) return el("td");
    const node = painter.tile(row);
    addTooltip(node, () => painter.describe(row));
    makeChoosable(node, () => painter.open(row));
    return node;
  };
  const tiles = matrixLines(matrix).map((line) => line.map(tile));
  const holder = fitted((width) => tileParts(matrix, tiles, width));
  oneStop(holder, () => tiles.map((line) => line.filter((node) => node.matches(".choosable"))))();
  return holder;
}

/**
 * @param {Matrix} matrix @param {Painter} painter @param {number} wide  A tile's size, in whole pixels.
 * @param {number} tall
 */
function paintCanvas(matrix, painter, wide, tall) {
  const count = matrix.across.rows.length;
  const canvas = Object.assign(el("canvas"), { width: count * wide, height: matrix.down.rows.length * tall });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const gap = Number(Math.min(wide, tall) > 5);
  const paint = (/** @type {number} */ row, /** @type {number} */ place, /** @type {number} */ grow) => {
    context.fillStyle = painter.colour(row);
    const [x, y] = [(place % count) * wide, Math.floor(place / count) * tall];
    context.fillRect(x - grow, y - grow, wide - gap + 2 * grow, tall - gap + 2 * grow);
  };
  matrix.rowAt.forEach((row, place) => paint(row, place, 0));
  if (!gap) matrix.rowAt.forEach((row, place) => painter.standsOut(row) && paint(row, place, 1));
  return canvas;
}

/** @param {Matrix} matrix @param {Painter} painter */
function tileCanvas(matrix, painter) {
  const [count, lineCount] = [matrix.across.rows.length, matrix.down.rows.length];
  const wide = Math.max(1, Math.round(CANVAS_WIDTH / count));
  const tall = clamp(Math.round(420 / lineCount), 1, matrix.down.axes.length ? 24 : wide);
  const canvas = paintCanvas(matrix, painter, wide, tall);
  const rowAt = (/** @type {number} */ place) => matrix.rowAt.get(place) ?? 0;
  makeExplorable(canvas, "A map of the cells", {
    lines: () => [...groupBy([...matrix.rowAt.keys()], (place) => Math.floor(place / count)).values()],
    at: (across, down) => {
      const place = Math.floor(down * lineCount) * count + Math.floor(across * count);
      return matrix.rowAt.has(place) ? place : undefined;
    },
    place: (place) => [((place % count) + 0.5) / count, (Math.floor(place / count) + 0.5) / lineCount],
    describe: (place) => painter.describe(rowAt(place)),
    open: (place) => painter.open(rowAt(place)),
  });
  const ends = (/** @type {string} */ className, /** @type {Side} */ side) => {
    const [first, last] = labelRows(side.axes, [side.rows[0], side.rows[side.rows.length - 1]], 100);
    return el("div", `note ${className}`, ...[first, sideName(side), last].map((text) => el("span", "", text)));
  };
  return el("div", "canvas", ends("down", matrix.down), canvas, ends("across", matrix.across));
}

/**
 * The canvas of a browser has a limit, and pixels have a least size.
 * @param {Matrix} matrix
 */
function fitsCanvas(matrix) {
  return matrix.across.rows.length <= 2 * CANVAS_WIDTH && matrix.down.rows.length <= CANVAS_WIDTH;
}

/** @param {Sheet} cells @param {number} row @param {boolean} withText */
function statusTile(cells, row, withText) {
  const state = cells.states[row];
  const text = withText && state % STALE !== PASSED ? textOfRole(cells, "status", row) : "";
  return el("td", `tile ${stateClass(state)}`, stateBadge(state, text));
}

/**
 * Null if it would be one large field of one colour.
 * @param {Sheet} cells @param {(row: number) => void} open
 */
function statusGrid(cells, open) {
  const axes = varyingAxes(cells);
  const fitting = axes.filter((axis) => axis.distinct.length <= MOST_TILES_ACROSS);
  const across = fitting.sort((a, b) => a.distinct.length - b.distinct.length).slice(-1);
  const down = axes.filter((axis) => axis !== across[0]);
  const matrix = cells.rows.length <= MOST_TILES_ACROSS * MOST_TILES_DOWN && makeMatrix(cells.rows, across, down);
  const wordsFit = (across[0]?.distinct.length ?? 0) * 75 <= Math.min(innerWidth, 1130) - 190;
  /** @type {Painter} */
  const painter = {
    tile: (row) => statusTile(cells, row, wordsFit),
    colour: (row) => CANVAS_COLOURS[cells.states[row] % STALE] + (cells.states[row] >= STALE ? "55" : ""),
    standsOut: (row) => cells.states[row] === FAILED,
    describe: (row) => rowTooltip(cells, columnsOf(cells, "value"), row),
    open,
  };
  const isDense = matrix && matrix.across.rows.length * matrix.down.rows.length <= 3 * cells.rows.length;
  if (isDense && fitsTiles(matrix) && matrix.rowAt.size === cells.rows.length) return tileTable(matrix, painter);
  if (cells.states.every((state) => state === cells.states[0])) return null;
  const keys = STATES.map(({ name }, state) => el("span", "key", swatch(CANVAS_COLOURS[state]), name));
  const faint = cells.states.some((state) => state >= STALE) ? " Faint ones are stale." : "";
  const legend = el("div", "legend", ...keys, el("span", "note", `The cells in their order, line by line.${faint}`));
  return el("figure", "", legend, tileCanvas(wrappedMatrix(cells.rows), painter));
}

/** @param {string} background */
function swatch(background, className = "") {
  const node = el("span", `swatch ${className}`);
  node.style.background = background;
  return node;
}

/**
 * @param {Sheet} cells @param {Column} value @param {(row: number) => number} share
 * @param {(row: number) => void} open @returns {Painter}
 */
function heatPainter(cells, value, share, open) {
  const tile = (/** @type {number} */ row) => {
    if (!isSound(value, row))
      return cells.states[row] % STALE === PASSED
        ? el("td", "tile", shownAt(value, row))
        : statusTile(cells, row, true);
    const node = el(
      "td",
      `tile heat ${share(row) > 0.57 ? "on-dark" : "on-light"}`,
      shownAt(value, row),
      staleBadge(cells.states[row]),
    );
    node.style.backgroundColor = rampColour(share(row));
    return node;
  };
  const colour = (/** @type {number} */ row) =>
    isSound(value, row)
      ? rampColour(share(row)).replace(")", cells.states[row] >= STALE ? ",0.35)" : ")")
      : "transparent";
  return { tile, colour, standsOut: () => false, describe: (row) => rowTooltip(cells, [value], row), open };
}

/**
 * @param {Sheet} cells @param {number[]} rows @param {Column} value @param {Column} across @param {Column} down
 * @param {(row: number) => void} open
 */
function heatMap(cells, rows, value, across, down, open) {
  const [low, high] = extent(rows.filter((row) => isSound(value, row)).map((row) => numberAt(value, row)));
  if (low > high) return el("p", "note", "There is no number to plot.");
  const isLog = low > 0 && high / low >= LEAST_SPAN_FOR_LOG;
  const scale = isLog
    ? logScale(low, high, []).share
    : (/** @type {number} */ number) => (number - low) / (high - low || 1);
  const painter = heatPainter(cells, value, (row) => scale(numberAt(value, row)), open);
  const matrix = makeMatrix(rows, [across], [down]);
  if (!fitsCanvas(matrix)) return el("p", "note", "These axes have too many values for a heat map.");
  const ramp = swatch(`linear-gradient(to right, ${RAMP.map((_, i) => rampColour(i / (RAMP.length - 1)))})`, "ramp");
  const faint = !fitsTiles(matrix) && rows.some((row) => cells.states[row] >= STALE) && "Faint cells are stale.";
  const legend = el(
    "div",
    "legend",
    el("span", "key", formatNumber(low, value.decimals), ramp, formatNumber(high, value.decimals)),
    isLog && el("span", "note", "log scale"),
    faint,
  );
  return el("figure", "", legend, (fitsTiles(matrix) ? tileTable : tileCanvas)(matrix, painter));
}
