// @ts-check
// Choosing and ordering the rows of a table. Each distinct value is looked at once, however many rows have it.

/** @type {Record<string, (order: number) => boolean>} */
const RELATIONS = {
  "=": (order) => order === 0,
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};
const WORD = String.raw`(?:"[^"]*"?|'[^']*'|[^\s"=<>!])+`;
const TERM = new RegExp(
  String.raw`(${WORD})\s*(==?|!=|<=?|>=?)\s*((?:"[^"]*"?|'[^']*'|[^\s"])*)|(?:"[^"]*"?|[^\s"])+`,
  "g",
);

/** @param {List} list @param {(entry: Entry) => boolean} fits @returns {(row: number) => boolean} */
function rowTest(list, fits) {
  const fitting = list.distinct.map(fits);
  return (row) => fitting[list.codes[row]];
}

/**
 * As a reader would copy it from the page: perhaps with commas, and with the column's unit.
 * @param {Column} column @param {string} text
 */
function typedNumber(column, text) {
  const unit = column.unit?.toLowerCase();
  const bare = unit && text.endsWith(unit) ? text.slice(0, -unit.length) : text;
  return bare.trim() ? Number(bare.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "")) : NaN;
}

/** @param {Column} column @param {string} relation @param {string} wanted @returns {(entry: Entry) => boolean} */
function entryTest(column, relation, wanted) {
  const number = typedNumber(column, wanted);
  const order = (/** @type {Entry} */ entry) => {
    if (entry === null) return NaN;
    if (column.versions) return compareTexts(entryText(entry), wanted);
    const shown = shownEntry(column, entry).toLowerCase();
    const looksSame = shown === wanted || (typeof entry === "number" && typedNumber(column, shown) === number);
    return looksSame ? 0 : entryNumber(entry) - number;
  };
  return (entry) => RELATIONS[relation](order(entry));
}

/**
 * Text is found as it is shown, and as it is in full.
 * @param {Sheet} sheet @param {string} text
 */
function textTest(sheet, text) {
  const ungrouped = /^[\d,.]+$/.test(text) ? text.replace(/,(?=\d{3}(?!\d))/g, "") : text;
  const tests = sheet.columns.map((column) =>
    rowTest(column, (entry) => {
      const whole = entryText(entry).toLowerCase();
      return whole.includes(text) || whole.includes(ungrouped) || shownEntry(column, entry).includes(text);
    }),
  );
  if (sheet.logHas) tests.push(sheet.logHas(text));
  return (/** @type {number} */ row) => tests.some((test) => test(row));
}

/**
 * The rows that fit every term. A term is a column's name, a relation and a value, or else text to find. One that lacks
 * its value is still being typed.
 * @param {Sheet} sheet @param {string} query
 */
function filterRows(sheet, query) {
  const unquote = (/** @type {string} */ text) => text.replace(/"/g, "").replace(/^'(.*)'$/, "$1");
  const tests = [...query.toLowerCase().matchAll(TERM)].flatMap(([term, name, relation, wanted]) => {
    const named = name && sheet.columns.find((column) => column.name.toLowerCase() === unquote(name));
    if (!named) return [textTest(sheet, unquote(term))];
    return wanted ? [rowTest(named, entryTest(named, relation, unquote(wanted)))] : [];
  });
  return sheet.rows.filter((row) => tests.every((test) => test(row)));
}

/**
 * For each distinct entry, its place in rising order.
 * @param {Column} column
 */
function rankEntries(column) {
  const numbers = column.distinct.map(entryNumber);
  const texts = column.distinct.map(entryText);
  const isText = (/** @type {number} */ code) => Number(Number.isNaN(numbers[code]));
  const order = [...numbers.keys()].sort(
    (a, b) => isText(a) - isText(b) || numbers[a] - numbers[b] || compareTexts(texts[a], texts[b]),
  );
  const ranks = new Uint32Array(order.length);
  order.forEach((code, place) => (ranks[code] = place));
  return ranks;
}

/**
 * In either direction, current values come before stale, failed and absent ones.
 * @param {Column} column @param {number} row
 */
function standing(column, row) {
  if (entryAt(column, row) === null) return 4;
  if (!isMeasured(column)) return 0;
  if (column.numeric && Number.isNaN(numberAt(column, row))) return 3;
  return column.states[row] % STALE !== PASSED ? 2 : Number(column.states[row] >= STALE);
}

/** @param {number[]} rows @param {Column} column @param {number} direction  1 or -1 */
function sortRows(rows, column, direction) {
  const ranks = rankEntries(column);
  const keys = Float64Array.from(
    column.codes,
    (code, row) => standing(column, row) * 2 ** 33 + direction * ranks[code],
  );
  return [...rows].sort((a, b) => keys[a] - keys[b]);
}
