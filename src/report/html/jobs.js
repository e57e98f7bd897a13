// @ts-check
// Jobs: what each one ran and where, and why it failed.

/**
 * @typedef {object} Jobs
 * @property {Sheet} sheet
 * @property {List} names
 * @property {List} commands
 * @property {List} settings
 * @property {List} needs
 * @property {List} hosts
 * @property {List} cpus
 * @property {List} commits
 * @property {List} logs
 * @property {RawJobs} raw
 */

const JOBS_ON_A_PAGE = 10;
const LEAST_FAILURES_TO_FILTER = 4;

/** @param {RawJobs} raw @returns {Jobs} */
function readJobs(raw) {
  const sheet = readSheet(raw.sheet);
  const [names, commit] = [addedColumn(sheet, "job", raw.names), addedColumn(sheet, "commit", raw.commits)];
  const short = commit.distinct.map((entry) => entry && shortCommit(entryText(entry)));
  sheet.columns = [{ ...names, role: "cell" }, ...sheet.columns, { ...commit, distinct: short }];
  const [commands, settings, needs] = [raw.commands, raw.settings, raw.needs].map(unpackList);
  const [hosts, cpus, logs] = [raw.hosts, raw.cpus, raw.logs].map(unpackList);
  sheet.logHas = (text) => rowTest(logs, (log) => entryText(log).toLowerCase().includes(text));
  return { sheet, names, commands, settings, needs, hosts, cpus, commits: commit, logs, raw };
}

/**
 * For a sheet of cells, whose rows have the logs of their jobs.
 * @param {Jobs} jobs @param {Sheet} sheet @returns {Sheet["logHas"]}
 */
function logSearch(jobs, sheet) {
  return (text) => {
    const found = jobs.sheet.rows.filter(jobs.sheet.logHas?.(text) ?? Boolean);
    const cells = new Set(found.map((job) => jobs.sheet.cells[job]));
    return (row) => cells.has(sheet.cells[row]);
  };
}

/** @param {string} commit */
function shortCommit(commit) {
  return commit.slice(0, 10) + (commit.endsWith("+") ? "+" : "");
}

/** @param {string} commit */
function describeCommit(commit) {
  return commit.replace(/\+$/, " with uncommitted changes");
}

/** @param {Jobs} jobs @param {List} list @param {number} row */
function jobCode(jobs, list, row) {
  const cell = textAt(jobs.names, row).split("/")[0];
  const text = textAt(list, row).split("\t").join(`${jobs.raw.output}/${cell}/`);
  // What is no part of a job's key, such as its device, is recorded as <$name #digest>.
  return text && el("code", "", text.replace(/ #[0-9a-f]{32}>/g, ">"));
}

/**
 * A cell's name that ends in a hash has lost what tells it from the others, so its axes stand in for it.
 * @param {Jobs} jobs @param {number} row
 */
function jobTitle(jobs, row) {
  const name = textAt(jobs.names, row);
  const [, target] = /-[0-9a-f]{12}\/(.*)/.exec(name) ?? [];
  const axes = describeRow(varyingAxes(jobs.sheet), row, true);
  return target && axes ? `${target}: ${axes}` : name;
}

/** @param {Jobs} jobs @param {number} row */
function jobLog(jobs, row) {
  const log = entryAt(jobs.logs, row);
  if (log) return el("pre", "log", entryText(log));
  if (jobs.sheet.states[row] % STALE === PASSED || !textAt(jobs.hosts, row)) return null;
  return el(
    "p",
    "note",
    log === "" ? "Its log is empty." : "This page has no room for more logs; xbench log shows it.",
  );
}

/** @param {Jobs} jobs @param {number} row */
function jobDetails(jobs, row) {
  const { sheet } = jobs;
  const measures = sheet.columns.filter((column) => isMeasured(column) && entryAt(column, row) !== null);
  const fact = (/** @type {string} */ name) => {
    const column = columnsOf(sheet, "other").find((each) => each.name === name);
    return column && textAt(column, row);
  };
  const facts = factList([
    ["reason", textOfRole(sheet, "reason", row)],
    ["command", jobCode(jobs, jobs.commands, row)],
    ["with", jobCode(jobs, jobs.settings, row)],
    ["exit status", textOfRole(sheet, "returncode", row)],
    ["measured", measures.map((column) => `${column.name} ${shownWithUnit(column, row)}`).join(" · ")],
    ["started", fact("started")],
    ["host", [textAt(jobs.hosts, row), textAt(jobs.cpus, row)].filter(Boolean).join(" · ")],
    ["device", fact("device")],
    ["recipe's commit", describeCommit(textAt(jobs.commits, row))],
  ]);
  return el("div", "job", jobLog(jobs, row), facts);
}

/** @param {Jobs} jobs @param {number} row @param {boolean} open */
function jobItem(jobs, row, open) {
  const state = jobs.sheet.states[row];
  const summary = [
    stateBadge(state, textOfRole(jobs.sheet, "status", row)),
    staleBadge(state),
    el("b", "", jobTitle(jobs, row)),
    el("span", "note", textOfRole(jobs.sheet, "reason", row)),
  ];
  return disclosure(summary, () => jobDetails(jobs, row), open);
}

/** @param {Jobs} jobs @param {number[]} rows @param {boolean} openFirst */
function jobList(jobs, rows, openFirst) {
  const list = el("div", "job-list");
  const keepOneStop = oneStop(list, () => [...list.querySelectorAll("summary")].map((summary) => [summary]));
  const [pages, setRows] = pager(JOBS_ON_A_PAGE, (/** @type {number[]} */ shown, onPaper) => {
    const opened = (/** @type {number} */ i) => (onPaper ? i < JOBS_ON_A_PAGE : i === 0);
    fill(list, ...shown.map((row, i) => jobItem(jobs, row, openFirst && opened(i))));
    keepOneStop();
  });
  setRows(rows);
  return el("div", "", list, pages);
}

/**
 * Failures first, and among those the jobs that ran before those that they kept from running.
 * @param {Jobs} jobs @param {number[]} rows
 */
function byUrgency(jobs, rows) {
  const order = [FAILED, EXPECTED, PASSED, PENDING];
  const urgency = (/** @type {number} */ row) =>
    order.indexOf(jobs.sheet.states[row] % STALE) * 2 + Number(!entryAt(jobs.hosts, row));
  return [...rows].sort((a, b) => urgency(a) - urgency(b));
}

/**
 * Leaves out the jobs that were only skipped because of these.
 * @param {Jobs} jobs
 */
function failedJobs(jobs) {
  const { sheet } = jobs;
  const failed = sheet.rows.filter((row) => [FAILED, EXPECTED].includes(sheet.states[row] % STALE));
  return byUrgency(
    jobs,
    failed.filter((row) => textOfRole(sheet, "status", row) !== "skipped"),
  );
}

/** @param {Jobs} jobs @param {number[]} rows */
function failureCard(jobs, rows) {
  const list = el("div");
  const filter = (/** @type {string} */ query) => {
    const fitting = new Set(filterRows(jobs.sheet, query));
    const found = rows.filter((row) => fitting.has(row));
    fill(
      list,
      found.length
        ? jobList(jobs, found, jobs.sheet.states[found[0]] % STALE === FAILED)
        : el("p", "note", "No failure fits."),
    );
  };
  filter("");
  const tools = rows.length >= LEAST_FAILURES_TO_FILTER && el("div", "tools", filterBox(jobs.sheet, filter));
  return el("div", "card", tools, list);
}

/**
 * The jobs of other cells that some jobs need, directly or not: a shared build, say.
 * @param {Jobs} jobs @param {number[]} rows
 */
function neededBy(jobs, rows) {
  const [found, groups] = [new Set(rows), new Set()];
  for (const row of found)
    for (const group of textAt(jobs.needs, row).match(/\d+/g) ?? []) {
      if (!groups.has(group)) for (const needed of unpackRuns(jobs.raw.groups[group])) found.add(needed);
      groups.add(group);
    }
  return [...found].slice(rows.length);
}

/** @param {Jobs} jobs @param {string} title @param {number[]} rows */
function showJobs(jobs, title, rows) {
  const needed = byUrgency(jobs, neededBy(jobs, rows));
  const more = needed.length ? [el("h3", "", "Needed first"), jobList(jobs, needed, true)] : [];
  showDialog(title, jobList(jobs, byUrgency(jobs, rows), true), ...more);
}

/**
 * A click on a row that came from one cell shows that cell's jobs.
 * @param {Jobs} jobs @returns {Opener}
 */
function cellOpener(jobs) {
  return (sheet) => {
    if (!sheet.cells.every(Boolean)) return undefined;
    return (row) => {
      const own = jobs.sheet.rows.filter((job) => jobs.sheet.cells[job] === sheet.cells[row]);
      const title = describeRow(columnsOf(jobs.sheet, "axis"), own[0]) || textAt(jobs.names, own[0]);
      showJobs(jobs, title, own);
    };
  };
}

/** @param {Jobs} jobs */
function jobTable(jobs) {
  const open = (/** @type {number} */ row) => showJobs(jobs, jobTitle(jobs, row), [row]);
  return dataTable(withValuesFirst(jobs.sheet), open);
}
