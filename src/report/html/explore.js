// @ts-check
// The plots that need no recipe: each value along one axis, with a series for each value of another. The remaining axes
// are each held at one value, since a median over different cells would mean nothing.

/** @typedef {{x: Column, series: ?Column, held: Map<Column, number>, heat: Column}} Choice  `held` gives codes. */

const MOST_HELD_OPTIONS = 2000;

/**
 * The extracted numbers, or else the time.
 * @param {Sheet} cells
 */
function plottedValues(cells) {
  const has = (/** @type {Column} */ column) => column.numeric && cells.rows.some((row) => isSound(column, row));
  const values = columnsOf(cells, "value").filter(has);
  const varying = values.filter((column) => column.distinct.filter((entry) => entry !== null).length > 1);
  return varying.length ? varying : values.length ? values : columnsOf(cells, "cost").filter(has);
}

/**
 * Along the longest axis of numbers, through the best cell.
 * @param {Sheet} cells @param {Column[]} axes @param {Column} value @returns {Choice}
 */
function firstChoice(cells, axes, value) {
  const ranked = [...axes].sort(
    (a, b) => Number(b.numeric) - Number(a.numeric) || b.distinct.length - a.distinct.length,
  );
  const others = ranked.slice(1);
  const series = others.find((axis) => axis.distinct.length <= MOST_SERIES) ?? others[others.length - 1] ?? null;
  const [row = cells.rows.find((each) => isSound(value, each)) ?? 0] = value.best;
  return { x: ranked[0], series, held: new Map(axes.map((axis) => [axis, axis.codes[row]])), heat: value };
}

/** @param {Choice} choice */
function heldAxes({ x, series, held }) {
  return [...held].filter(([axis]) => axis !== x && axis !== series);
}

/** @param {Column} axis @param {Choice} choice @param {() => void} redraw */
function heldChooser(axis, choice, redraw) {
  const held = choice.held.get(axis) ?? 0;
  const codes = [...new Set([...evenlyChosen([...axis.distinct.keys()], MOST_HELD_OPTIONS), held])].sort(
    (a, b) => a - b,
  );
  const labels = codes.map((code) => entryText(axis.distinct[code]) || "none");
  return chooser(`${axis.name} =`, labels, codes.indexOf(held), (i) => {
    choice.held.set(axis, codes[i]);
    redraw();
  });
}

/** @param {Column[]} axes @param {Choice} choice @param {() => void} redraw */
function axisChoosers(axes, choice, redraw) {
  const others = [...axes.filter((axis) => axis !== choice.x), null];
  const along = chooser(
    "Along",
    axes.map((axis) => axis.name),
    axes.indexOf(choice.x),
    (i) => {
      if (choice.series === axes[i]) choice.series = choice.x;
      choice.x = axes[i];
      redraw();
    },
  );
  const series = chooser(
    "Series",
    others.map((axis) => axis?.name ?? "none"),
    others.indexOf(choice.series),
    (i) => {
      choice.series = others[i];
      redraw();
    },
  );
  return el("div", "tools", along, series, ...heldAxes(choice).map(([axis]) => heldChooser(axis, choice, redraw)));
}

/** @param {Column} value */
function betterNote(value) {
  return value.better && `${value.better} is better`;
}

/**
 * @param {Sheet} cells @param {number[]} rows @param {Column[]} values @param {Choice} choice
 * @param {(row: number) => void} open
 */
function heatCard(cells, rows, values, choice, open) {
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
    fill(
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
    const { x, series } = choice;
    const held = heldAxes(choice);
    const rows = cells.rows.filter((row) => held.every(([axis, code]) => axis.codes[row] === code));
    const charts = values.map((y, i) => {
      const wide = values.length % 2 === 1 && i === 0;
      const figure = chart({ sheet: cells, rows, x, ys: [y], series, open }, wide && innerWidth > 760);
      return el("div", wide ? "whole" : "", card(`${y.name} by ${x.name}`, betterNote(y), figure));
    });
    const cards = el("div", "cards", ...charts, series && heatCard(cells, rows, values, choice, open));
    fill(holder, axes.length > 1 && axisChoosers(axes, choice, redraw), cards);
  };
  redraw();
  return holder;
}
