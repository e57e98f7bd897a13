// @ts-check
// A search's progress: the best so far, against the cells tried.

/** @param {Entry[]} entries @returns {Pack} */
function packList(entries) {
  const distinct = [...new Set(entries)];
  const codes = new Map(distinct.map((entry, code) => [entry, code]));
  return { distinct, codes: entries.map((entry) => codes.get(entry) ?? 0) };
}

/**
 * Null until a cell has a current result.
 * @param {NonNullable<RawPage["search"]>} raw @param {Opener} opener
 */
function searchCard(raw, opener) {
  const sheet = readSheet(raw.sheet);
  const goal = sheet.columns[sheet.columns.length - 1];
  if (!goal.numeric) return null;
  const keys = sheet.columns.slice(0, raw.groupAxes).filter((axis) => axis.distinct.length > 1);
  const groups = sheet.rows.map((row) => keys.map((key) => textAt(key, row)).join(" · "));
  const sign = goal.better === "higher" ? -1 : 1;
  const [records, tried] = [new Set(), Array(sheet.rows.length)];
  for (const rows of groupBy(sheet.rows, (row) => groups[row]).values()) {
    let least = Infinity;
    rows.forEach((row, i) => {
      tried[row] = i + 1;
      if (!isSound(goal, row) || sign * numberAt(goal, row) >= least) return;
      least = sign * numberAt(goal, row);
      records.add(row);
    });
  }
  const note = "The line is the best so far, and faint points did not beat it.";
  const figure = chart({
    sheet,
    rows: sheet.rows,
    x: addedColumn(sheet, "cells tried", packList(tried)),
    ys: [goal],
    series: keys.length ? addedColumn(sheet, keys.map((key) => key.name).join(" · "), packList(groups)) : null,
    front: { rows: records, steps: "HV", isShared: false, note },
    open: opener(sheet),
  });
  return card(`${goal.name} as the search went on`, betterNote(goal), figure);
}
