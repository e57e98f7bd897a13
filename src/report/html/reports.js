// @ts-check
// The recipe's own reports.

/** @typedef {Omit<RawReport, "sheet"> & {sheet: ?Sheet, comparison: ?Comparison}} RecipeReport */
/** @typedef {(sheet: Sheet) => ((row: number) => void) | undefined} Opener  What a click on a sheet's row does. */

/** @param {RawReport} raw @returns {RecipeReport} */
function readReport(raw) {
  const sheet = raw.sheet ? readSheet(raw.sheet) : null;
  return { ...raw, sheet, comparison: sheet && raw.words ? readComparison(sheet, raw.words) : null };
}

/** @param {RecipeReport} report */
function problemsOf(report) {
  return report.error ? [`The report '${report.name}' could not be made: ${report.error}`] : report.failures;
}

/**
 * Values with different units get a chart each, and so do those whose labelled curves would tangle. There is none if the
 * sheet lacks a column.
 * @param {Sheet} sheet @param {NonNullable<RawReport["plot"]>} keys @param {Opener} opener @returns {Plot[]}
 */
function plotsOf(sheet, keys, opener) {
  const named = (/** @type {?string} */ name) => sheet.columns.filter((column) => column.name === name);
  const [[x], [series = null], [facet]] = [keys.x, keys.series, keys.facet].map(named);
  if (!x || !sheet.rows.length) return [];
  const alike = [...groupBy(keys.y.flatMap(named), (y) => (series && isMeasured(x) ? y : y.unit)).values()];
  return alike.map((ys) => ({ sheet, rows: sheet.rows, x, ys, series, facet, open: opener(sheet) }));
}

/**
 * Steps would mislead unless the chart has just the two goals, and keeps the groups apart.
 * @param {NonNullable<RawReport["front"]>} raw @param {Plot} plot @returns {Front}
 */
function readFront({ rows, by, goals, ownScales }, { x, ys, series, facet }) {
  const drawn = [x, ...ys].map((column) => goals.find((goal) => goal.name === column.name));
  const apart = by.every((name) => name === series?.name || name === facet?.name);
  const isWhole = goals.length === 2 && drawn.length === 2 && drawn.every(Boolean) && apart;
  const steps = drawn[0]?.max ? "VH" : "HV";
  const note = `Faint points are beaten: another is at least as good in ${goals.map((goal) => goal.name).join(" and ")}.`;
  const isShared = !by.includes(series?.name ?? "");
  return { rows: new Set(unpackRuns(rows)), steps: isWhole ? steps : null, isShared, ownScales, note };
}

/** @param {RecipeReport} report @param {Opener} opener */
function reportCharts({ sheet, plot, front }, opener) {
  if (!sheet || !plot) return [];
  const fronts = front
    ? plotsOf(readSheet(front.sheet), plot, opener).map((each) => ({ ...each, front: readFront(front, each) }))
    : [];
  return (fronts.length ? fronts : plotsOf(sheet, plot, opener)).map(chart);
}

/** @param {RecipeReport} report @param {Opener} opener @returns {Child[]} */
function reportContent(report, opener) {
  const { sheet, comparison } = report;
  const warnings = [
    ...problemsOf(report).map((problem) => el("p", "problem", stateBadge(FAILED, ""), problem)),
    report.stale && el("p", "remark", staleBadge(STALE), "Made from stale results, which may no longer hold."),
    ...report.remarks.map((remark) => el("p", "remark", stateBadge(EXPECTED, ""), remark)),
  ];
  if (!sheet) return [...warnings, report.value && el("pre", "", report.value)];
  const charts = reportCharts(report, opener);
  const table = () => dataTable(sheet, opener(sheet));
  const folded = charts.length > 0 && !report.show;
  return [
    ...warnings,
    comparison && forestPlot(comparison),
    ...charts,
    folded ? disclosure(["The numbers"], table) : table(),
  ];
}

/** @param {RecipeReport} report */
function reportNote(report) {
  return [report.description, report.sheet?.caption].filter(Boolean).join(" · ");
}

/** @param {RecipeReport} report @param {Opener} opener */
function reportCard(report, opener) {
  return card(report.name, reportNote(report), ...reportContent(report, opener));
}

/**
 * The nearer to an answer, the lower; one that is only written to a file has none.
 * @param {RecipeReport} report
 */
function prominence(report) {
  return [problemsOf(report).length, report.words, report.plot, report.show].findIndex(Boolean);
}

/** @param {RecipeReport[]} reports @param {Opener} opener */
function prominentReports(reports, opener) {
  const shown = reports.filter((report) => prominence(report) >= 0).sort((a, b) => prominence(a) - prominence(b));
  return shown.length ? el("div", "stack", ...shown.map((report) => reportCard(report, opener))) : null;
}

/** @param {RecipeReport[]} reports @param {Opener} opener */
function foldedReports(reports, opener) {
  const fold = (/** @type {RecipeReport} */ report) =>
    disclosure([el("b", "", report.name), el("span", "note", reportNote(report) || "a report of the recipe")], () =>
      el("div", "", ...reportContent(report, opener)),
    );
  return reports.filter((report) => prominence(report) < 0).map((report) => el("div", "card", fold(report)));
}
