// @ts-check
// Puts the page together.

/** @typedef {[string, ?Node]} Part  A section's title, and its content if it has any. */

function themeButton() {
  const root = document.documentElement;
  return button("Light / dark", () => {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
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
  const results = [
    ["Reports", prominentReports(reports, opener)],
    ["Plots", explorer(cells, open)],
  ];
  if (!reports.some((report) => report.plot || report.compares || problemsOf(report).length)) results.reverse();
  const jobsFold = disclosure(
    [el("b", "", "jobs"), el("span", "note", "each job, with its command, host and commit")],
    () => jobTable(jobs),
  );
  const tables = [
    card("cells", "choose a row to see its jobs", dataTable(withValuesFirst(cells), open)),
    el("div", "card", jobsFold),
    ...foldedReports(reports, opener),
  ];
  const first = urgent ? trouble.concat(results) : results.concat(trouble);
  return [...first, ["Tables", el("div", "stack", ...tables)], ["Setup", setupCards(page, cells, jobs)]];
}

/** @param {string} title @param {?string} description @param {Child[]} more */
function pageHeader(title, description, ...more) {
  document.title = `${title} · xbench`;
  return el("header", "", el("h1", "", title), description && el("p", "description", description), ...more);
}

/** @param {RawPage} page @returns {Child[]} */
function pageContent(page) {
  const reports = page.reports.map(readReport);
  const title = page.recipe.replace(/\.ya?ml$/, "");
  const footer = el("footer", "note", `Made by xbench ${page.version}`);
  if (!page.cells || !page.jobs)
    return [
      el(
        "main",
        "",
        pageHeader(title, page.description),
        reportCard(reports[0], () => undefined),
        footer,
      ),
    ];
  const [cells, jobs] = [readSheet(page.cells), readJobs(page.jobs)];
  const [nav, parts] = sections(sweepParts(page, cells, jobs, reports));
  const summary = el("div", "summary", outcomeCard(cells, jobs, reports), findings(cells, reports));
  return [
    nav,
    el(
      "main",
      "",
      pageHeader(title, page.description, runFacts(cells, jobs)),
      staleNotice(jobs),
      summary,
      ...parts,
      footer,
    ),
  ];
}

fill(document.body, ...pageContent(JSON.parse(document.getElementById("data")?.textContent ?? "")));
