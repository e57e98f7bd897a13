// @ts-check
// Tables of results, stored by column, and what can be said of a value in one.

/** @typedef {{count: number, low: number, high: number, samples: number[]}} Spread */

/**
 * @typedef {object} ColumnFacts
 * @property {string} name
 * @property {string} role
 * @property {?string} unit
 * @property {?string} better
 * @property {number} scale
 * @property {Uint32Array} states
 * @property {boolean} inPivot
 * @property {boolean} numeric
 * @property {string} shared  What all its entries start with, which can be left out where room is short.
 * @property {boolean} versions  Its entries are text, with an order of their own.
 * @property {?number} decimals
 * @property {Map<number, Spread>} spreads
 * @property {boolean} varies  The repetitions of some row differ.
 * @property {Set<number>} best
 * @property {string} [lead]
 * @typedef {List & ColumnFacts} Column
 */

/**
 * @typedef {object} Sheet
 * @property {?string} caption
 * @property {number[]} rows  0, 1, 2 ...
 * @property {Uint32Array} states
 * @property {Uint32Array} cells  For each row an id of its cell, or 0.
 * @property {Column[]} columns
 * @property {(text: string) => (row: number) => boolean} [logHas]  Whether a failure of the row has this in its log.
 */

/** As `enum state` in html_sheet.c. A state is told by its sign as well as by its colour. */
const STATES = [
  { name: "passed", sign: "✓" },
  { name: "expected", sign: "▲" },
  { name: "failed", sign: "✕" },
  { name: "pending", sign: "○" },
];
const [PASSED, EXPECTED, FAILED, PENDING] = STATES.keys();
const STALE = 4;
const LEAST_FOR_INTERVAL = 6;

const { compare: compareTexts } = new Intl.Collator("en", { numeric: true });

/** @param {RawColumn} raw @param {Uint32Array} states  Those of the rows. @returns {Column} */
function readColumn(raw, states) {
  const list = unpackList(raw.entries);
  const { versions = false } = raw;
  if (versions) list.distinct = list.distinct.map((entry) => (entry === null ? null : entryText(entry)));
  const spreads = (raw.spreads ?? []).map(
    ([row, count, low, high, ...samples]) => /** @type {const} */ ([row, { count, low, high, samples }]),
  );
  const numbers = list.distinct.filter((entry) => entry !== null && typeof entry !== "string");
  return {
    ...raw,
    ...list,
    states: raw.states ? unpackRuns(raw.states) : states,
    inPivot: Boolean(raw.states),
    numeric: raw.states ? true : numbers.length > 0 && !list.distinct.some((entry) => typeof entry === "string"),
    decimals: null,
    versions,
    shared: raw.role === "axis" && !versions ? sharedStart(list.distinct.filter(Boolean).map(entryText)) : "",
    spreads: new Map(spreads),
    varies: spreads.some(([, { low, high }]) => low < high),
    best: new Set(unpackRuns(raw.best ?? [])),
  };
}

/** @param {Sheet} sheet @param {string} name @param {Pack} entries */
function addedColumn(sheet, name, entries) {
  return readColumn({ name, entries, role: "other", unit: null, better: null, scale: 0 }, sheet.states);
}

/** @param {RawSheet} raw @returns {Sheet} */
function readSheet(raw) {
  const states = unpackRuns(raw.states);
  const columns = raw.columns.map((column) => readColumn(column, states));
  for (const alike of groupBy(columns, (column) => column.scale || column).values()) {
    const decimals = chooseDecimals(alike.flatMap((column) => column.distinct));
    for (const column of alike) column.decimals = decimals;
  }
  return { caption: raw.caption, rows: [...states.keys()], states, cells: unpackRuns(raw.cells), columns };
}

/**
 * @template Item, Key
 * @param {Item[]} items @param {(item: Item) => Key} keyOf @returns {Map<Key, Item[]>}
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** @param {Sheet} sheet @param {string} role */
function columnsOf(sheet, role) {
  return sheet.columns.filter((column) => column.role === role);
}

/**
 * The text of a row in the first column of a role.
 * @param {Sheet} sheet @param {string} role @param {number} row
 */
function textOfRole(sheet, role, row) {
  const column = sheet.columns.find((each) => each.role === role);
  return column ? textAt(column, row) : "";
}

/** @param {Sheet} sheet */
function varyingAxes(sheet) {
  return columnsOf(sheet, "axis").filter((axis) => axis.distinct.length > 1);
}

/** @param {Column} column */
function isMeasured(column) {
  return column.role === "value" || column.role === "cost";
}

/**
 * Whether a value may be plotted: the time of a crash may not.
 * @param {Column} column @param {number} row
 */
function isSound(column, row) {
  return Number.isFinite(numberAt(column, row)) && (!isMeasured(column) || column.states[row] % STALE === PASSED);
}

/** @param {Column} column */
function columnTitle(column) {
  return column.unit && column.unit !== column.name && !column.inPivot
    ? `${column.name} (${column.unit})`
    : column.name;
}

/**
 * Rounded, unless it names something.
 * @param {Column} column @param {Entry} entry
 */
function shownEntry(column, entry) {
  const rounded = typeof entry === "number" && (isMeasured(column) || !Number.isInteger(entry));
  return rounded ? formatNumber(entry, column.decimals) : entryText(entry);
}

/** @param {Column} column @param {number} row */
function shownAt(column, row) {
  return shownEntry(column, entryAt(column, row));
}

/** @param {Column} column @param {number} row */
function shownWithUnit(column, row) {
  const text = shownAt(column, row);
  return column.unit && !Number.isNaN(numberAt(column, row)) ? `${text} ${column.unit}` : text;
}

/** @param {Column} column @param {number} row */
function describeSpread(column, row) {
  const spread = column.spreads.get(row);
  if (!spread) return "";
  const kind = spread.count < LEAST_FOR_INTERVAL ? "range" : "95% interval";
  const [low, high] = [spread.low, spread.high].map((end) => formatNumber(end));
  return `median of ${spread.count}, ${kind} ${low} to ${high}`;
}

/**
 * "tool=gzip, level=3". Briefly, it leaves out what all values of a column start with.
 * @param {Column[]} keys @param {number} row
 */
function describeRow(keys, row, briefly = false) {
  const given = keys.filter((key) => entryAt(key, row) !== null);
  return given.map((key) => `${key.name}=${abridge(textAt(key, row), briefly ? key.shared : "")}`).join(", ");
}

/** @param {number} state */
function stateClass(state) {
  return STATES[state % STALE].name + (state >= STALE ? " is-stale" : "");
}

/** @param {number} state @param {string} text */
function stateBadge(state, text) {
  const { name, sign } = STATES[state % STALE];
  return el("span", `state ${name}`, el("span", "sign", sign), text);
}

/** @param {number} state */
function staleBadge(state) {
  return state >= STALE && el("span", "stale-badge", "stale");
}

/**
 * What a tooltip says of a row.
 * @param {Sheet} sheet @param {Column[]} columns @param {number} row
 */
function rowTooltip(sheet, columns, row) {
  const status = textOfRole(sheet, "status", row);
  const state = columns.reduce((most, column) => Math.max(most, column.states[row]), sheet.states[row]);
  const shown = [...new Set([...varyingAxes(sheet), ...columns])];
  const notes = [...shown.map((column) => describeSpread(column, row)), textOfRole(sheet, "reason", row)];
  return el(
    "div",
    "",
    status && stateBadge(state, status),
    staleBadge(state),
    factList(shown.map((column) => [column.name, shorten(shownWithUnit(column, row), 400)])),
    ...notes.map((note) => note && el("div", "note", shorten(note, 240))),
  );
}
