// @ts-check
// The top of the page: what was run, how it went, and what it found.

const MOST_FINDINGS = 8;
const MOST_PROBLEMS = 3;

/** @type {Record<string, string>} */
const LEAD_NOTES = {
  unrepeated: "measured once",
  few: "too few runs to tell it from the next",
  unclear: "within noise of the next best",
  clear: "clearly ahead of the next best",
};

/** @param {Sheet} sheet @param {number} state */
function countState(sheet, state) {
  return sheet.states.reduce((count, each) => count + Number(each % STALE === state), 0);
}

/** @param {Sheet} sheet */
function countStale(sheet) {
  return sheet.states.reduce((count, state) => count + Number(state >= STALE), 0);
}

/**
 * @param {Sheet} cells @param {Jobs} jobs @param {RecipeReport[]} reports
 * @returns {[number, string]} A state and its words.
 */
function headline(cells, jobs, reports) {
  const [passed, expected, failed, pending] = STATES.map((_, state) => countState(cells, state));
  const all = counted(cells.rows.length, "cell");
  const broken = reports.filter((report) => problemsOf(report).length).map((report) => report.name);
  const failedJobCount = countState(jobs.sheet, FAILED);
  if (failed) return [FAILED, `${formatCount(failed)} of ${all} failed`];
  if (failedJobCount) return [FAILED, `${counted(failedJobCount, "job")} failed`];
  if (pending)
    return [PENDING, `${formatCount(pending)} of ${all} ${pending === 1 ? "has" : "have"} no current result`];
  if (broken.length) return [FAILED, `The report ${formatSome(broken, 1)} failed`];
  if (expected)
    return [
      passed ? PASSED : EXPECTED,
      `${formatCount(passed)} of ${all} passed, and ${formatCount(expected)} failed as expected`,
    ];
  const checks = reports.some((report) => report.checked) ? ", and every check holds" : "";
  return [PASSED, `${["No cell", "The one cell", "Both cells"][passed] ?? `All ${all}`} passed${checks}`];
}

/** @param {Sheet} cells */
function statusBar(cells) {
  const [status] = columnsOf(cells, "status");
  const kind = (/** @type {number} */ row) => cells.states[row] % STALE;
  const groups = [...groupBy(cells.rows, (row) => status.codes[row] * STALE + kind(row)).values()];
  groups.sort((a, b) => kind(a[0]) - kind(b[0]));
  const parts = groups.map((rows) => {
    const part = el("span", stateClass(kind(rows[0])));
    part.style.flexGrow = String(rows.length);
    return part;
  });
  const keys = groups.map((rows) =>
    stateBadge(kind(rows[0]), `${formatCount(rows.length)} ${textAt(status, rows[0])}`),
  );
  return groups.length > 1 && el("div", "", el("div", "bar-of-states", ...parts), el("div", "legend", ...keys));
}

/** @param {Jobs} jobs */
function staleNotice(jobs) {
  const count = countStale(jobs.sheet);
  const share = `${formatCount(count)} of ${counted(jobs.sheet.rows.length, "job")}`;
  const what = `${share} ${count === 1 ? "has" : "have"} a stale result.`;
  const why =
    " Something changed since they ran, so their numbers may no longer hold. They are marked wherever they appear.";
  return count > 0 && el("p", "stale-notice", el("b", "", what), why);
}

/** @param {Sheet} cells @param {Jobs} jobs @param {RecipeReport[]} reports */
function outcomeCard(cells, jobs, reports) {
  const [state, words] = headline(cells, jobs, reports);
  const stale = countStale(jobs.sheet) > 0;
  const all = reports.flatMap(problemsOf);
  const problems = all.slice(0, MOST_PROBLEMS).map((problem) => el("p", "problem", problem));
  if (all.length > MOST_PROBLEMS) problems.push(el("p", "note", `${all.length - MOST_PROBLEMS} more under Reports`));
  const title = el(
    "p",
    "headline",
    stateBadge(
      stale && state === PASSED ? PENDING : state,
      stale ? `When last run: ${words[0].toLowerCase()}${words.slice(1)}` : words,
    ),
  );
  return el("div", "card outcome", title, ...problems, statusBar(cells));
}

/** @param {string} topic @param {Child[]} figure @param {string} subject @param {string} note */
function finding(topic, figure, subject, note) {
  return el(
    "div",
    "card finding",
    el("p", "note", topic),
    el("p", "figure", ...figure),
    el("p", "subject", subject),
    el("p", "note", note),
  );
}

/** @param {Comparison} comparison */
function comparisonFinding(comparison) {
  const { sheet, keys, ratio, words } = comparison;
  const topic = sheet.caption ?? "";
  const verdictOf = (/** @type {number} */ row) => textOfRole(sheet, "verdict", row);
  const says = (/** @type {number} */ row) => stateBadge(verdictState(verdictOf(row)), words[row]);
  const stale = staleBadge(countStale(sheet) && STALE);
  if (sheet.rows.length === 1)
    return finding(topic, [says(0), stale], describeRow(keys, 0), describeInterval(comparison, 0));
  const verdicts = groupBy(sheet.rows, verdictOf);
  const counts = [...verdicts].map(([verdict, rows]) => `${formatCount(rows.length)} ${verdict || "comparisons"}`);
  const change = (/** @type {number} */ row) => Math.abs(Math.log(Math.abs(numberAt(ratio, row)))) || 0;
  const judged = verdicts.get("worse") ?? verdicts.get("better") ?? sheet.rows;
  const row = judged.reduce((a, b) => (change(b) > change(a) ? b : a));
  const which = { worse: "The worst", better: "The best" }[verdictOf(row)];
  const subject = which ? `${which}: ${describeRow(keys, row, true)}` : "";
  return finding(topic, [says(row), stale], subject, counts.sort().join(", "));
}

/**
 * Only current results compete.
 * @param {Sheet} cells @param {Column} value
 */
function bestFinding(cells, value) {
  const [row] = value.best;
  const topic = `${value.better === "lower" ? "Lowest" : "Highest"} ${value.name}`;
  const note =
    value.best.size > 1
      ? `tied with ${counted(value.best.size - 1, "other cell")}`
      : (LEAD_NOTES[value.lead ?? ""] ?? "");
  const figure = [shownAt(value, row), value.unit && el("span", "unit", value.unit)];
  return finding(topic, figure, describeRow(varyingAxes(cells), row, true), note);
}

/** @param {Sheet} cells @param {RecipeReport[]} reports */
function findings(cells, reports) {
  const compared = reports.flatMap(({ comparison }) =>
    comparison?.sheet.rows.length ? [comparisonFinding(comparison)] : [],
  );
  const best = cells.columns.filter((column) => column.best.size).map((value) => bestFinding(cells, value));
  const all = [...compared, ...best];
  const rest = all.slice(MOST_FINDINGS);
  const more = disclosure([counted(rest.length, "more finding")], () => el("div", "findings", ...rest));
  return [el("div", "findings", ...all.slice(0, MOST_FINDINGS)), rest.length > 0 && more];
}

/**
 * The distinct texts of a list.
 * @param {List} list
 */
function textsIn(list) {
  return list.distinct.map(entryText).filter(Boolean);
}

/** @param {Sheet} cells @param {Jobs} jobs */
function runFacts(cells, jobs) {
  const { first, last, seconds } = jobs.raw;
  const [commits, hosts] = [textsIn(jobs.commits), textsIn(jobs.hosts)];
  const facts = [
    varyingAxes(cells)
      .map((axis) => `${axis.name} (${formatCount(textsIn(axis).length)})`)
      .join(" × "),
    counted(jobs.sheet.rows.length, "job") + (seconds ? `, ${formatDuration(seconds)} in all` : ""),
    first !== null && last !== null && formatPeriod(first, last),
    hosts.length > 1 && counted(hosts.length, "host"),
    commits.length > 1
      ? counted(commits.length, "commit")
      : commits.length > 0 && `commit ${describeCommit(shortCommit(commits[0]))}`,
  ];
  return el("p", "run-facts", ...facts.map((fact) => fact && el("span", "", fact)));
}

/** @param {RawPage} page @param {Sheet} cells @param {Jobs} jobs */
function setupCards(page, cells, jobs) {
  /** @type {[string, string][]} */
  const axes = columnsOf(cells, "axis").map((axis) => [
    axis.name,
    formatSome(valuesIn(axis, cells.rows).map(entryText).filter(Boolean), 24),
  ]);
  const settings = [...axes, ...page.params];
  const place = factList([
    ["recipe", page.recipe],
    ["host", formatSome(textsIn(jobs.hosts), 12)],
    ["CPU", formatSome(textsIn(jobs.cpus), 4)],
    ["recipe's commit", formatSome(textsIn(jobs.commits).map(describeCommit), 4)],
  ]);
  return el(
    "div",
    "cards",
    settings.length > 0 && card("Axes and parameters", null, factList(settings)),
    card("Where it ran", null, place),
  );
}
