// @ts-check
"use strict";
// The data as src/report/html*.c writes it, and the reading of its packed lists.

/** @typedef {(number | [number, number])[]} Runs  [count, step] continues from the number before it. */
/** @typedef {{text: string, number: number | null}} Spelled  A number that is shown as it was written. */
/** @typedef {null | number | string | Spelled} Entry */
/** @typedef {{distinct: (Entry | [number, string])[], codes: Runs}} Pack */
/** @typedef {{distinct: Entry[], codes: Uint32Array}} List */

/**
 * @typedef {object} RawColumn
 * @property {string} name
 * @property {string} role
 * @property {?string} unit
 * @property {?string} better
 * @property {number} scale  Columns with the same one, other than 0, are read side by side.
 * @property {Pack} entries
 * @property {boolean} [versions]  3.10 follows 3.9.
 * @property {Runs} [states]  Only in the body of a pivot.
 * @property {number[][]} [spreads]  [row, count, low, high, sample...]
 * @property {Runs} [best]  Rows.
 * @property {string} [lead]  Whether the repetitions bear the best value out.
 */

/** @typedef {{caption: ?string, states: Runs, cells: Runs, columns: RawColumn[]}} RawSheet */

/**
 * @typedef {object} RawJobs
 * @property {RawSheet} sheet
 * @property {Pack} names
 * @property {Pack} commands  A tab stands for the folder of the job's cell.
 * @property {Pack} settings  Likewise: a line for each variable, and for the folder and the redirections.
 * @property {Pack} needs  The names in `groups` of the jobs of other cells that it waits for.
 * @property {Record<string, Runs>} groups  Rows.
 * @property {Pack} hosts
 * @property {Pack} cpus
 * @property {Pack} commits  With a + if files differed from it.
 * @property {Pack} logs
 * @property {string} output
 * @property {?number} first  In seconds since 1970.
 * @property {?number} last
 * @property {number} seconds
 */

/**
 * @typedef {object} RawReport
 * @property {string} name
 * @property {?string} description
 * @property {boolean} show
 * @property {string[]} [words]  For each row of a comparison, such as "9.3x faster".
 * @property {boolean} checked
 * @property {string[]} failures
 * @property {string[]} remarks
 * @property {boolean} stale  It was made from stale results.
 * @property {{sheet: RawSheet, rows: Runs, by: string[], goals: {name: string, max: boolean}[], ownScales: boolean}} [front]
 * @property {{x: string, y: string[], series: ?string, facet: ?string}} [plot]
 * @property {string} [error]
 * @property {string} [value]
 * @property {RawSheet} [sheet]
 */

/**
 * @typedef {object} RawPage
 * @property {string} version
 * @property {string} recipe
 * @property {string} title
 * @property {?string} description
 * @property {[string, string][]} params
 * @property {string[]} revisions  A sentence for each.
 * @property {RawReport[]} reports
 * @property {RawSheet} [cells]  The page of a single report has neither these nor jobs.
 * @property {RawJobs} [jobs]
 * @property {{groupAxes: number, sheet: RawSheet}} [search]  As found_trail in results/found.h.
 * @property {RawSheet} [history]  The cells of each run, after the columns run, label, started and commit.
 */

/** @param {Runs} runs */
function unpackRuns(runs) {
  /** @type {number[]} */
  const numbers = [];
  for (const run of runs) {
    if (typeof run === "number") numbers.push(run);
    else for (let i = 0; i < run[0]; i++) numbers.push(numbers[numbers.length - 1] + run[1]);
  }
  return Uint32Array.from(numbers);
}

/** @param {Pack} pack @returns {List} */
function unpackList(pack) {
  let lastText = "";
  const distinct = pack.distinct.map((item) => {
    const entry = Array.isArray(item) ? lastText.slice(0, item[0]) + item[1] : item;
    if (typeof entry === "string") lastText = entry;
    return entry;
  });
  return { distinct, codes: unpackRuns(pack.codes) };
}

/** @param {List} list @param {number} row */
function entryAt(list, row) {
  return list.distinct[list.codes[row]];
}

/**
 * NaN for what is no number.
 * @param {Entry} entry
 */
function entryNumber(entry) {
  if (entry === null || typeof entry === "string") return NaN;
  return typeof entry === "number" ? entry : (entry.number ?? NaN);
}

/**
 * In full, with no rounding.
 * @param {Entry} entry
 */
function entryText(entry) {
  if (entry === null) return "";
  return typeof entry === "object" ? entry.text : String(entry);
}

/** @param {List} list @param {number} row */
function numberAt(list, row) {
  return entryNumber(entryAt(list, row));
}

/** @param {List} list @param {number} row */
function textAt(list, row) {
  return entryText(entryAt(list, row));
}
