// @ts-check
// Choosing and ordering the rows of a table. Each distinct value is looked at once, however many rows have it.

/** @type {Record<string, (a: number, b: number) => boolean>} */
const RELATIONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** @param {Column} column @param {(entry: Entry) => boolean} fits @returns {(row: number) => boolean} */
function rowTest(column, fits) {
  const fitting = column.distinct.map(fits);
  return (row) => fitting[column.codes[row]];
}

/** @param {string} relation @param {string} wanted @returns {(entry: Entry) => boolean} */
function entryTest(relation, wanted) {
  const number = wanted ? Number(wanted) : NaN;
  if (relation in RELATIONS) return (entry) => RELATIONS[relation](entryNumber(entry), number);
  return (entry) => (entryText(entry).toLowerCase() === wanted || entryNumber(entry) === number) === (relation === "=");
}

/**
 * A term is NAME=VALUE, likewise with != < <= > >=, or else text to find.
 * @param {Column[]} columns @param {string} term
 */
function termTest(columns, term) {
  const [, name, relation, wanted] = /^(.+?)(!=|<=|>=|[=<>])(.*)$/.exec(term) ?? [];
  const named = columns.find((column) => column.name.toLowerCase() === name);
  if (named) return rowTest(named, entryTest(relation, wanted));
  const tests = columns.map((column) => rowTest(column, (entry) => entryText(entry).toLowerCase().includes(term)));
  return (/** @type {number} */ row) => tests.some((test) => test(row));
}

/**
 * The rows that fit every term; quotes keep a term with spaces together.
 * @param {Sheet} sheet @param {string} query
 */
function filterRows(sheet, query) {
  const terms = query.toLowerCase().match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
  const tests = terms.map((term) => termTest(sheet.columns, term.replace(/"/g, "")));
  return sheet.rows.filter((row) => tests.every((test) => test(row)));
}

/**
 * For each distinct entry, its place in rising order.
 * @param {Column} column
 */
function rankEntries(column) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const numbers = column.distinct.map(entryNumber);
  const texts = column.distinct.map(entryText);
  const isText = (/** @type {number} */ code) => Number(Number.isNaN(numbers[code]));
  const order = [...numbers.keys()].sort(
    (a, b) => isText(a) - isText(b) || numbers[a] - numbers[b] || compare(texts[a], texts[b]),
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
