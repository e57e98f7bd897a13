// @ts-check
// A table that sorts and filters. Only one page of its rows is ever in the document.

const PAGE_ROWS = 25;
const LEAST_ROWS_TO_FILTER = 9;
const MOST_EVEN_COLUMNS = 6;
const LONGEST_UNBROKEN = 20;

/** @typedef {{query: string, column: ?Column, direction: number}} TableView */

/** Where xbench chose the columns, these come after the measurements, in this order. */
const LESSER_ROLES = ["cost", "returncode", "reason"];

/** @param {Sheet} sheet @returns {Sheet} */
function withValuesFirst(sheet) {
  const columns = [...sheet.columns].sort((a, b) => LESSER_ROLES.indexOf(a.role) - LESSER_ROLES.indexOf(b.role));
  return { ...sheet, columns };
}

/**
 * A stale row has a badge, so the column for that is only there to filter by.
 * @param {Sheet} sheet
 */
function tableColumns(sheet) {
  const says = (/** @type {Column} */ column) =>
    column.role !== "stale" &&
    column.distinct.some((entry) => entry !== null && !(column.role === "returncode" && entry === 0));
  const telling = sheet.columns.filter((column) => says(column) || column.role === "value");
  return telling.length ? telling : sheet.columns;
}

/** @param {string} verdict */
function verdictState(verdict) {
  return { better: PASSED, worse: FAILED }[verdict] ?? PENDING;
}

/** @param {Column} column @param {number} row @returns {Child[]} */
function entryContent(column, row) {
  const [state, text] = [column.states[row], shownAt(column, row)];
  const saysStatus = column.inPivot && state % STALE !== PASSED && Number.isNaN(numberAt(column, row));
  if (column.role === "status" || saysStatus) return [stateBadge(state, text)];
  if (column.role === "reason") return [shorten(text, 400)];
  if (column.role === "verdict") return [stateBadge(verdictState(text), text)];
  if (column.shared && text)
    return [el("span", "shared", el("span", "", column.shared)), text.slice(column.shared.length)];
  const spread = column.spreads.get(row);
  const ends = spread && [spread.low, spread.high].map((end) => formatNumber(end, column.decimals || null));
  const range = spread && column.varies && ends?.join(spread.low < 0 ? " to " : " – ");
  return [column.best.has(row) && el("span", "star", "★"), text, range && el("span", "spread", range)];
}

/** @param {Column} column @param {number} row */
function tableEntry(column, row) {
  const entry = el("td", column.numeric ? "number" : column.role, ...entryContent(column, row));
  entry.classList.toggle(
    "is-long",
    !column.numeric && textAt(column, row).length - column.shared.length > LONGEST_UNBROKEN,
  );
  entry.dataset.title = columnTitle(column);
  entry.classList.toggle("best", column.best.has(row));
  entry.classList.toggle("is-stale", isMeasured(column) && column.states[row] >= STALE);
  entry.title = [textAt(column, row), describeSpread(column, row)].filter(Boolean).join("\n");
  return entry;
}

/** @param {Sheet} sheet @param {Column[]} columns @param {number} row @param {(row: number) => void} [open] */
function tableRow(sheet, columns, row, open) {
  const line = el("tr", "", ...columns.map((column) => tableEntry(column, row)));
  const first = line.querySelector(":scope > :not(.cell)") ?? line.firstElementChild;
  const state = sheet.states[row];
  const untold = state % STALE !== PASSED && !columns.some((column) => column.role === "status" || column.inPivot);
  const words = ["", "failed as expected", "failed", "pending"][state % STALE];
  first?.prepend(staleBadge(state) || "", untold ? stateBadge(state, `${words} `) : "");
  if (open) makeChoosable(line, () => open(row));
  return line;
}

/**
 * Each click sorts up, then down, then not at all.
 * @param {Column} column @param {TableView} view @param {() => void} update
 */
function tableHeading(column, view, update) {
  const sort = button(columnTitle(column), () => {
    view.direction = view.column === column ? -view.direction : 1;
    view.column = view.column === column && view.direction === 1 ? null : column;
    for (const other of heading.parentElement?.children ?? []) other.removeAttribute("aria-sort");
    if (view.column) heading.setAttribute("aria-sort", view.direction === 1 ? "ascending" : "descending");
    update();
  });
  const heading = el("th", column.numeric ? "number" : column.role, sort);
  return heading;
}

/** @param {Sheet} sheet @param {(query: string) => void} filter */
function filterBox(sheet, filter) {
  const example = sheet.columns.find((column) => column.numeric && column.role === "axis");
  const middle = example && entryText(example.distinct[example.distinct.length >> 1]);
  const hint = middle ? `${example.name} >= ${middle}` : "name = value";
  const input = Object.assign(el("input"), { type: "search", placeholder: `Filter by text, or as in ${hint}` });
  input.setAttribute("aria-label", "Filter the rows");
  input.addEventListener("input", () => filter(input.value));
  return input;
}

/** @param {Column[]} columns */
function tableLegend(columns) {
  const notes = [
    columns.some((column) => column.best.size) && "★ marks the best.",
    columns.some((column) => column.spreads.size) && "Beside a median: its 95% interval, or the range of under 6 runs.",
  ];
  return el("span", "note", notes.filter(Boolean).join(" "));
}

/**
 * Whether the other columns tell the rows apart as well as the names of their cells do.
 * @param {Sheet} sheet
 */
function namesAreSpare(sheet) {
  const count = (/** @type {string[]} */ ...roles) => {
    const keys = sheet.columns.filter((column) => roles.includes(column.role));
    return new Set(sheet.rows.slice(0, 1000).map((row) => keys.map((key) => key.codes[row]).join())).size;
  };
  return columnsOf(sheet, "axis").length > 0 && count("axis", "target", "rep") >= count("cell");
}

/**
 * No number is ever cut. A table that is too wide gives up the cells' names, then what all values of an axis start
 * with, and then wraps its text. One that still has no room scrolls on a wide screen, and elsewhere makes each row a
 * paragraph.
 * @param {Sheet} sheet @param {HTMLElement} table
 */
function fitTable(sheet, table) {
  const steps = ["without-names", "abridged", "wrapped", "too-wide"];
  table.classList.remove(...steps);
  for (const step of steps) {
    if (table.offsetWidth <= (table.parentElement?.clientWidth ?? 0) + 1) return;
    if (step !== "without-names" || namesAreSpare(sheet)) table.classList.add(step);
  }
}

/** @param {Sheet} sheet @param {(row: number) => void} [open]  What a click on a row does. */
function dataTable(sheet, open) {
  if (!sheet.rows.length) return el("p", "note", "There are no rows.");
  /** @type {TableView} */
  const view = { query: "", column: null, direction: 1 };
  const columns = tableColumns(sheet);
  const [body, count] = [el("tbody"), el("span", "note count")];
  const [pages, setRows] = pager(PAGE_ROWS, (/** @type {number[]} */ rows) => {
    fill(body, ...rows.map((row) => tableRow(sheet, columns, row, open)));
    if (table.isConnected) fitTable(sheet, table);
    keepOneStop();
  });
  const update = () => {
    const rows = filterRows(sheet, view.query);
    fill(count, view.query && `${formatCount(rows.length)} of `, counted(sheet.rows.length, "row"));
    setRows(view.column ? sortRows(rows, view.column, view.direction) : rows);
  };
  const filter = filterBox(sheet, (query) => {
    view.query = query;
    update();
  });
  const head = el("thead", "", el("tr", "", ...columns.map((column) => tableHeading(column, view, update))));
  const tools = sheet.rows.length >= LEAST_ROWS_TO_FILTER && el("div", "tools", filter, count);
  const table = el("table", columns.length <= MOST_EVEN_COLUMNS ? "data even" : "data", head, body);
  const headings = () =>
    [...head.querySelectorAll("button")].filter((each) => !each.matches(".without-names .cell > *"));
  const keepOneStop = oneStop(table, () => [headings(), ...(open ? [...body.rows].map((row) => [row]) : [])]);
  const holder = Object.assign(el("div", "scroll", table), { tabIndex: -1 });
  table.style.setProperty("--columns", String(columns.length));
  followWidth(holder, () => {
    fitTable(sheet, table);
    keepOneStop();
  });
  update();
  return el("div", "table", tools, holder, el("div", "table-foot", tableLegend(columns), pages));
}
