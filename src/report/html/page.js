// @ts-check
// Puts the page together.

/** @typedef {[string, ?Node]} Part  A section's title, and its content if it has any. */

function themeButton() {
  const { style } = document.documentElement;
  return button("Light / dark", () => {
    const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
  });
}

/** @param {Part[]} parts @returns {[HTMLElement, HTMLElement[]]} The bar of links, and the sections. */
function sections(parts) {
  const present = parts.filter(([, content]) => content);
  const links = present.map(([title]) => Object.assign(el("a", "", title), { href: `#${title.toLowerCase()}` }));
  return [
    el("nav", "", el("div", "", el("b", "", "xbench"), ...links, themeButton())),
    present.map(([title, content]) =>
      Object.assign(el("section", "", el("h2", "", title), content), { id: title.toLowerCase() }),
    ),
  ];
}

/**
 * Failures that nobody expected come before all else.
 * @param {RawPage} page @param {Sheet} cells @param {Jobs} jobs @param {RecipeReport[]} reports @returns {Part[]}
 */
function sweepParts(page, cells, jobs, reports) {
  const opener = cellOpener(jobs);
  const open = opener(cells) ?? (() => {});
  const failed = failedJobs(jobs);
  const grid = cells.rows.length > 1 ? statusGrid(cells, open) : null;
  const urgent = countState(jobs.sheet, FAILED) > 0;
  /** @type {Part[]} */
  const trouble = [
    ["Status", grid && el("div", "card", grid)],
    ["Failures", failed.length ? failureCard(jobs, failed) : null],
  ];
  /** @type {Part[]} */
  const asked = [
    ["Search", page.search ? searchCard(page.search, opener) : null],
    ["Reports", prominentReports(reports, opener)],
  ];
  /** @type {Part[]} */
  const plots = [["Plots", explorer(cells, open)]];
  const answers = page.search || reports.some((report) => report.plot || report.words || problemsOf(report).length);
  const results = answers ? [...asked, ...plots] : [...plots, ...asked];
  const jobsFold = disclosure(
    [el("b", "", "jobs"), el("span", "note", "each job, with its command, host and commit")],
    () => jobTable(jobs),
  );
  const tables = [
    card("cells", "choose a row to see its jobs", dataTable(withValuesFirst(cells), open)),
    el("div", "card", jobsFold),
    ...foldedReports(reports, opener),
  ];
  return [
    ...(urgent ? [...trouble, ...results] : [...results, ...trouble]),
    ["History", page.history ? historyPlots(readSheet(page.history)) : null],
    ["Tables", el("div", "stack", ...tables)],
    ["Setup", setupCards(page, cells, jobs)],
  ];
}

/** @param {RawPage} page @returns {Child[]} */
function pageContent(page) {
  const reports = page.reports.map(readReport);
  const header = el(
    "header",
    "",
    el("h1", "", page.title),
    page.description && el("p", "description", page.description),
    page.revisions.length > 0 && el("p", "run-facts", `Revisions: ${formatSome(page.revisions, 10)}`),
  );
  const footer = el("footer", "note", `Made by xbench ${page.version}`);
  document.title = `${page.title} · xbench`;
  if (!page.cells || !page.jobs)
    return [
      el(
        "main",
        "",
        header,
        reportCard(reports[0], () => undefined),
        footer,
      ),
    ];
  const [cells, jobs] = [readSheet(page.cells), readJobs(page.jobs)];
  cells.logHas = logSearch(jobs, cells);
  header.append(runFacts(cells, jobs));
  const [nav, parts] = sections(sweepParts(page, cells, jobs, reports));
  const summary = el("div", "summary", outcomeCard(cells, jobs, reports), ...findings(cells, reports));
  return [nav, el("main", "", header, staleNotice(jobs), summary, ...parts, footer)];
}

fill(document.body, ...pageContent(JSON.parse(document.getElementById("data")?.textContent ?? "")));
