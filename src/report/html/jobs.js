// @ts-check
// Jobs: what each one ran and where, and why it failed.

/**
 * @typedef {object} Jobs
 * @property {Sheet} sheet
 * @property {List} names
 * @property {List} commands
 * @property {List} hosts
 * @property {List} cpus
 * @property {List} commits
 * @property {List} logs
 * @property {RawJobs} raw
 */

const JOBS_ON_A_PAGE = 10;

/** @param {RawJobs} raw @returns {Jobs} */
function readJobs(raw) {
  const sheet = readSheet(raw.sheet);
  const [names, commit] = Object.entries({ job: raw.names, commit: raw.commits }).map(([name, entries]) =>
    readColumn({ name, entries, role: "other", unit: null, better: null, scale: 0 }, sheet.states),
  );
  const short = commit.distinct.map((entry) => entry && shortCommit(entryText(entry)));
  sheet.columns = [names, ...sheet.columns, { ...commit, distinct: short }];
  const [commands, hosts, cpus, logs] = [raw.commands, raw.hosts, raw.cpus, raw.logs].map(unpackList);
  return { sheet, names, commands, hosts, cpus, commits: commit, logs, raw };
}

/** @param {string} commit */
function shortCommit(commit) {
  return commit.slice(0, 10) + (commit.endsWith("+") ? "+" : "");
}

/** @param {string} commit */
function describeCommit(commit) {
  return commit.replace(/\+$/, " with uncommitted changes");
}

/** @param {Jobs} jobs @param {number} row */
function jobCommand(jobs, row) {
  const cell = textAt(jobs.names, row).split("/")[0];
  return textAt(jobs.commands, row).split("\t").join(`${jobs.raw.output}/${cell}/`);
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
  const command = jobCommand(jobs, row);
  const measures = sheet.columns.filter((column) => isMeasured(column) && entryAt(column, row) !== null);
  const started = sheet.columns.find((column) => column.name === "started" && column.role === "other");
  const facts = factList([
    ["reason", textOfRole(sheet, "reason", row)],
    ["command", command && el("code", "", command)],
    ["exit status", textOfRole(sheet, "returncode", row)],
    ["measured", measures.map((column) => `${column.name} ${shownWithUnit(column, row)}`).join(" · ")],
    ["started", started && textAt(started, row)],
    ["host", [textAt(jobs.hosts, row), textAt(jobs.cpus, row)].filter(Boolean).join(" · ")],
    ["commit", describeCommit(textAt(jobs.commits, row))],
  ]);
  return el("div", "job", jobLog(jobs, row), facts);
}

/** @param {Jobs} jobs @param {number} row @param {boolean} open */
function jobItem(jobs, row, open) {
  const state = jobs.sheet.states[row];
  const summary = [
    stateBadge(state, textOfRole(jobs.sheet, "status", row)),
    staleBadge(state),
    el("b", "", textAt(jobs.names, row)),
    el("span", "note", textOfRole(jobs.sheet, "reason", row)),
  ];
  return disclosure(summary, () => jobDetails(jobs, row), open);
}

/** @param {Jobs} jobs @param {number[]} rows @param {boolean} openFirst */
function jobList(jobs, rows, openFirst) {
  const holder = el("div", "job-list");
  const turn = (/** @type {number} */ page) => {
    const shown = rows.slice(page * JOBS_ON_A_PAGE, (page + 1) * JOBS_ON_A_PAGE);
    fill(
      holder,
      ...shown.map((row, i) => jobItem(jobs, row, openFirst && i === 0)),
      pager(rows.length, JOBS_ON_A_PAGE, page, turn),
    );
  };
  turn(0);
  return holder;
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
  return el("div", "card", rows.length > JOBS_ON_A_PAGE && el("div", "tools", filterBox(jobs.sheet, filter)), list);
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
      showDialog(title, jobList(jobs, byUrgency(jobs, own), true));
    };
  };
}

/** @param {Jobs} jobs */
function jobTable(jobs) {
  const open = (/** @type {number} */ row) => showDialog(textAt(jobs.names, row), jobList(jobs, [row], true));
  return dataTable(withValuesFirst(jobs.sheet), open);
}
