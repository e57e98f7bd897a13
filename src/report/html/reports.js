// @ts-check
// The recipe's own reports.

/** @typedef {Omit<RawReport, "sheet"> & {sheet: ?Sheet, comparison: ?Comparison}} RecipeReport */
/** @typedef {(sheet: Sheet) => ((row: number) => void) | undefined} Opener  What a click on a sheet's row does. */

/** @param {RawReport} raw @returns {RecipeReport} */
function readReport(raw) {
  const sheet = raw.sheet ? readSheet(raw.sheet) : null;
  return { ...raw, sheet, comparison: sheet && raw.compares ? readComparison(sheet) : null };
}

/** @param {RecipeReport} report */
function problemsOf(report) {
  return report.error ? [`The report '${report.name}' could not be made: ${report.error}`] : report.failures;
}

/**
 * Values with different units get a chart each.
 * @param {Sheet} sheet @param {NonNullable<RawReport["plot"]>} keys @param {Opener} opener
 */
function reportCharts(sheet, keys, opener) {
  const named = (/** @type {?string} */ name) => sheet.columns.filter((column) => column.name === name);
  const [[x], [series = null]] = [named(keys.x), named(keys.series)];
  if (!x || !sheet.rows.length) return [];
  const alike = [...groupBy(keys.y.flatMap(named), (y) => y.unit).values()];
  return alike.map((ys) => chart({ sheet, rows: sheet.rows, x, ys, series, open: opener(sheet) }, innerWidth > 760));
}

/** @param {RecipeReport} report @param {Opener} opener @returns {Child[]} */
function reportContent(report, opener) {
  const { sheet, plot, comparison } = report;
  const problems = problemsOf(report).map((problem) => el("p", "problem", stateBadge(FAILED, ""), problem));
  if (!sheet) return [...problems, report.value && el("pre", "", report.value)];
  const charts = plot ? reportCharts(sheet, plot, opener) : [];
  const table = () => dataTable(sheet, opener(sheet));
  const folded = charts.length > 0 && !report.show;
  return [
    ...problems,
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
  return [problemsOf(report).length, report.compares, report.plot, report.show].findIndex(Boolean);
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
