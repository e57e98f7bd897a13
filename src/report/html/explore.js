// @ts-check
// The plots that need no recipe: each value along one axis, with a series for each value of another. The remaining axes
// are each held at one value or left free, since a median over different cells would mean nothing.

/** @typedef {{x: Column, series: ?Column, held: Map<Column, number>, heat: Column}} Choice  `held` gives codes. */

const MOST_HELD_OPTIONS = 2000;
/** In place of a code: the axis is not held. */
const ANY = -1;

/**
 * The extracted numbers, or else the time.
 * @param {Sheet} cells
 */
function plottedValues(cells) {
  const has = (/** @type {Column} */ column) => column.numeric && cells.rows.some((row) => isSound(column, row));
  const values = columnsOf(cells, "value").filter(has);
  const varying = values.filter((column) => column.distinct.filter((entry) => entry !== null).length > 1);
  return [varying, values].find((columns) => columns.length) ?? columnsOf(cells, "cost").filter(has);
}

/**
 * Along the longest axis of numbers, through the best cell. Where cells are sparse, as after a search, no axis is held.
 * @param {Sheet} cells @param {Column[]} axes @param {Column} value @returns {Choice}
 */
function firstChoice(cells, axes, value) {
  const ordered = (/** @type {Column} */ axis) => Number(axis.numeric || axis.versions);
  const ranked = [...axes].sort((a, b) => ordered(b) - ordered(a) || b.distinct.length - a.distinct.length);
  const others = ranked.slice(1);
  const series = others.find((axis) => axis.distinct.length <= MOST_SERIES) ?? others[others.length - 1] ?? null;
  const [row = cells.rows.find((each) => isSound(value, each)) ?? 0] = value.best;
  const choice = { x: ranked[0], series, held: new Map(axes.map((axis) => [axis, axis.codes[row]])), heat: value };
  const room = choice.x.distinct.length * (series?.distinct.length ?? 1);
  const isSparse = heldRows(cells, choice).length < Math.min(4, room / 2);
  return isSparse ? { ...choice, held: new Map(axes.map((axis) => [axis, ANY])) } : choice;
}

/** @param {Choice} choice */
function heldAxes({ x, series, held }) {
  return [...held].filter(([axis]) => axis !== x && axis !== series);
}

/** @param {Column} axis @param {Choice} choice @param {() => void} redraw */
function heldChooser(axis, choice, redraw) {
  const held = choice.held.get(axis) ?? 0;
  const some = evenlyChosen([...axis.distinct.keys()], MOST_HELD_OPTIONS);
  const codes = [ANY, ...[...new Set([...some, Math.max(0, held)])].sort(codeOrder(axis))];
  const labels = codes.map((code) => (code === ANY ? "(any)" : entryText(axis.distinct[code]) || "none"));
  return chooser(`${axis.name} =`, labels, codes.indexOf(held), (i) => {
    choice.held.set(axis, codes[i]);
    redraw();
  });
}

/** @param {Column[]} axes @param {Choice} choice @param {() => void} redraw */
function alongChooser(axes, choice, redraw) {
  const names = axes.map((axis) => axis.name);
  return chooser("Along", names, axes.indexOf(choice.x), (i) => {
    if (choice.series === axes[i]) choice.series = choice.x;
    choice.x = axes[i];
    redraw();
  });
}

/** @param {Column[]} axes @param {Choice} choice @param {() => void} redraw */
function seriesChoosers(axes, choice, redraw) {
  const others = [...axes.filter((axis) => axis !== choice.x), null];
  const names = others.map((axis) => axis?.name ?? "none");
  const series = chooser("Series", names, others.indexOf(choice.series), (i) => {
    choice.series = others[i];
    redraw();
  });
  return [series, ...heldAxes(choice).map(([axis]) => heldChooser(axis, choice, redraw))];
}

/** @param {Sheet} sheet @param {Choice} choice */
function heldRows(sheet, choice) {
  const held = heldAxes(choice).filter(([, code]) => code !== ANY);
  return sheet.rows.filter((row) => held.every(([axis, code]) => axis.codes[row] === code));
}

/** @param {Choice} choice */
function isMixed(choice) {
  return heldAxes(choice).some(([, code]) => code === ANY);
}

/** @param {Sheet} sheet @param {Choice} choice @param {Column[]} values @param {Partial<Plot>} more */
function valueCards(sheet, choice, values, more) {
  const plot = { sheet, rows: heldRows(sheet, choice), ...choice, isMixed: isMixed(choice), ...more };
  return values.map((y, i) => {
    const wide = values.length % 2 === 1 && i === 0;
    const figure = chart({ ...plot, ys: [y] });
    return el("div", wide ? "whole" : "", card(`${y.name} by ${plot.x.name}`, betterNote(y), figure));
  });
}

/** @param {Column} value */
function betterNote(value) {
  return value.better && `${value.better} is better`;
}

/** @param {Sheet} cells @param {Column[]} values @param {Choice} choice @param {(row: number) => void} open */
function heatCard(cells, values, choice, open) {
  const rows = heldRows(cells, choice);
  const holder = el("div", "whole");
  const draw = () => {
    const which = chooser(
      "Value",
      values.map((value) => value.name),
      values.indexOf(choice.heat),
      (i) => {
        choice.heat = values[i];
        draw();
      },
    );
    const map = choice.series && heatMap(cells, rows, choice.heat, choice.x, choice.series, open);
    refill(
      holder,
      card(`${columnTitle(choice.heat)} as a heat map`, betterNote(choice.heat), values.length > 1 && which, map),
    );
  };
  draw();
  return holder;
}

/**
 * Null if no axis varies, or there is no number.
 * @param {Sheet} cells @param {(row: number) => void} open
 */
function explorer(cells, open) {
  const [axes, values] = [varyingAxes(cells), plottedValues(cells)];
  if (!axes.length || !values.length) return null;
  const choice = firstChoice(cells, axes, values[0]);
  const holder = el("div");
  const redraw = () => {
    const map = choice.series && !isMixed(choice) && heatCard(cells, values, choice, open);
    const cards = el("div", "cards", ...valueCards(cells, choice, values, { open }), map);
    const tools = el("div", "tools", alongChooser(axes, choice, redraw), ...seriesChoosers(axes, choice, redraw));
    refill(holder, axes.length > 1 && tools, cards);
  };
  redraw();
  return holder;
}

/**
 * A run is called by its number, and by its label or else by its commit, if the runs differ in that.
 * @param {Sheet} history
 */
function runColumn(history) {
  const [run, label, , commit] = history.columns;
  const distinct = run.distinct.map((entry, code) => {
    const row = run.codes.indexOf(code);
    const name = shorten(textAt(label, row), 20) || (commit.distinct.length > 1 && textAt(commit, row).slice(0, 7));
    return { text: [entryText(entry), name].filter(Boolean).join(" · "), number: entryNumber(entry) };
  });
  return { ...run, distinct };
}

/**
 * Each value over the runs: a line for each cell if they are few, else for each value of one axis, through the best cell
 * of the newest run.
 * @param {Sheet} history
 */
function historyPlots(history) {
  const [run, about] = [runColumn(history), history.columns.slice(1, 4)];
  const [axes, values, [names]] = [varyingAxes(history), plottedValues(history), columnsOf(history, "cell")];
  if (!values.length) return null;
  const [value] = values;
  const sound = history.rows.filter((row) => isSound(value, row));
  const newest = sound.filter((row) => run.codes[row] === run.codes[sound[sound.length - 1]]);
  const [best] = sortRows(newest, value, value.better === "higher" ? -1 : 1);
  const few = names?.distinct.length <= MOST_SERIES && axes.length > 1;
  const series = few ? names : (axes.find((axis) => axis.distinct.length <= MOST_SERIES) ?? axes[0] ?? null);
  const held = new Map(few ? [] : axes.map((axis) => [axis, axis.codes[best]]));
  const choice = { x: run, series, held, heat: value };
  const holder = el("div");
  const redraw = () => {
    const tools = held.size > 1 && el("div", "tools", ...seriesChoosers(axes, choice, redraw));
    refill(holder, tools, el("div", "cards", ...valueCards(history, choice, values, { about })));
  };
  redraw();
  return holder;
}
