// @ts-check
// Cells laid out in two dimensions: the status grid and the heat map. A small one is a table, a large one a canvas.

/**
 * @typedef {object} Matrix
 * @property {string} acrossName
 * @property {string} downName
 * @property {string[]} across  Labels.
 * @property {string[]} down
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
  const [columns, lines] = [across, down].map((axes) => [
    ...groupBy(rows, (row) => axes.map((axis) => axis.codes[row]).join()).values(),
  ]);
  const places = new Map(columns.flatMap((group, i) => group.map((row) => /** @type {const} */ ([row, i]))));
  const label = (/** @type {Column[]} */ axes, /** @type {number[]} */ [row]) =>
    axes.map((axis) => textAt(axis, row) || "–").join(" · ");
  return {
    acrossName: across.map((axis) => axis.name).join(" · "),
    downName: down.map((axis) => axis.name).join(" · "),
    across: columns.map((group) => label(across, group)),
    down: lines.map((group) => label(down, group)),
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
  const [across, down] = [width, Math.ceil(rows.length / width)].map((count) => Array(count).fill(""));
  return { acrossName: "", downName: "", across, down, rowAt: new Map(rows.entries()) };
}

/** @param {Matrix} matrix */
function fitsTiles(matrix) {
  return matrix.across.length <= MOST_TILES_ACROSS && matrix.down.length <= MOST_TILES_DOWN;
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
  const heading = (/** @type {string} */ label) => Object.assign(el("th", "", shorten(label, 32)), { title: label });
  const lines = matrix.down.map((label, i) =>
    el("tr", "", heading(label), ...matrix.across.map((_, j) => tile(matrix.rowAt.get(i * matrix.across.length + j)))),
  );
  const name = Object.assign(el("th", "note", matrix.acrossName), { colSpan: matrix.across.length });
  const head = el(
    "thead",
    "",
    el("tr", "", el("th"), name),
    el("tr", "", el("th", "note", matrix.downName), ...matrix.across.map(heading)),
  );
  const table = el("table", "matrix", head, el("tbody", "", ...lines));
  table.style.setProperty("--columns", String(matrix.across.length));
  return el("div", "scroll", table);
}

/**
 * @param {Matrix} matrix @param {Painter} painter @param {number} wide  A tile's size, in whole pixels.
 * @param {number} tall
 */
function paintCanvas(matrix, painter, wide, tall) {
  const count = matrix.across.length;
  const canvas = Object.assign(el("canvas"), { width: count * wide, height: matrix.down.length * tall });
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
  const wide = Math.max(1, Math.round(CANVAS_WIDTH / matrix.across.length));
  const tall = Math.max(1, Math.min(matrix.downName ? 24 : wide, Math.round(420 / matrix.down.length)));
  const canvas = paintCanvas(matrix, painter, wide, tall);
  const rowUnder = (/** @type {MouseEvent} */ event) => {
    const bounds = canvas.getBoundingClientRect();
    const line = Math.floor(((event.clientY - bounds.top) / bounds.height) * matrix.down.length);
    const column = Math.floor(((event.clientX - bounds.left) / bounds.width) * matrix.across.length);
    return matrix.rowAt.get(line * matrix.across.length + column);
  };
  addTooltip(canvas, (event) => {
    const row = rowUnder(event);
    return row === undefined ? null : painter.describe(row);
  });
  canvas.addEventListener("click", (event) => {
    const row = rowUnder(event);
    if (row !== undefined) painter.open(row);
  });
  const side = (/** @type {string} */ className, /** @type {string} */ name, /** @type {string[]} */ labels) =>
    el(
      "div",
      `note ${className}`,
      ...[labels[0], name, labels[labels.length - 1]].map((text) => el("span", "", shorten(text, 16))),
    );
  return el(
    "div",
    "canvas",
    side("down", matrix.downName, matrix.down),
    canvas,
    side("across", matrix.acrossName, matrix.across),
  );
}

/**
 * The canvas of a browser has a limit, and pixels have a least size.
 * @param {Matrix} matrix
 */
function fitsCanvas(matrix) {
  return matrix.across.length <= 2 * CANVAS_WIDTH && matrix.down.length <= CANVAS_WIDTH;
}

/** @param {Sheet} cells @param {number} row @param {boolean} withText */
function statusTile(cells, row, withText) {
  const state = cells.states[row];
  const text = withText && state % STALE !== PASSED ? shorten(textOfRole(cells, "status", row), 12) : "";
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
  const small = cells.rows.length <= MOST_TILES_ACROSS * MOST_TILES_DOWN;
  const matrix = small
    ? makeMatrix(
        cells.rows,
        across,
        axes.filter((axis) => axis !== across[0]),
      )
    : null;
  /** @type {Painter} */
  const painter = {
    tile: (row) => statusTile(cells, row, (across[0]?.distinct.length ?? 0) <= 12),
    colour: (row) => CANVAS_COLOURS[cells.states[row] % STALE] + (cells.states[row] >= STALE ? "55" : ""),
    standsOut: (row) => cells.states[row] === FAILED,
    describe: (row) => rowTooltip(cells, columnsOf(cells, "value"), row),
    open,
  };
  if (matrix && fitsTiles(matrix) && matrix.rowAt.size === cells.rows.length) return tileTable(matrix, painter);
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
