// @ts-check
// The keyboard. A table, grid or chart is one stop for Tab, and the arrows move within it.

/** @type {Record<string, [number, number]>} Lines down, and places to the right. */
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [-Infinity, -Infinity],
  End: [Infinity, Infinity],
};

/**
 * Where a key leads from an item; null if the key is no move, and is left to the browser.
 * @template Item
 * @param {Item[][]} lines @param {Item} item @param {KeyboardEvent} event
 */
function moveFrom(lines, item, event) {
  const from = lines.findIndex((line) => line.includes(item));
  if (from < 0 || !MOVES[event.key] || event.altKey || event.ctrlKey || event.metaKey) return null;
  event.preventDefault();
  const [down, right] = MOVES[event.key];
  const line = lines[clamp(from + down, 0, lines.length - 1)];
  return line[clamp(lines[from].indexOf(item) + right, 0, line.length - 1)];
}

/**
 * Of an element's items, only the one that last had the focus is a stop.
 * @param {HTMLElement} node @param {() => HTMLElement[][]} linesOf
 * @returns {(first?: HTMLElement) => void} To call whenever the items are new.
 */
function oneStop(node, linesOf) {
  const renew = (/** @type {HTMLElement | undefined} */ first = undefined) => {
    const items = linesOf().flat();
    const stop = items.find((item) => item === document.activeElement) ?? first ?? items[0];
    for (const item of items) item.tabIndex = item === stop ? 0 : -1;
  };
  node.addEventListener("focusin", () => renew());
  node.addEventListener("keydown", (event) =>
    moveFrom(linesOf(), /** @type {HTMLElement} */ (event.target), event)?.focus(),
  );
  return renew;
}

/**
 * On the key's way down: its way up may come after a dialog has closed and given the focus back.
 * @param {HTMLElement | SVGElement} node @param {() => void} act
 */
function onEnter(node, act) {
  node.addEventListener("keydown", (event) => {
    const { key, repeat, target } = /** @type {KeyboardEvent} */ (event);
    if (target !== node || (key !== "Enter" && key !== " ")) return;
    event.preventDefault();
    if (!repeat) act();
  });
}

/**
 * Lets the pointer or the keyboard choose an element.
 * @param {HTMLElement} node @param {() => void} act
 */
function makeChoosable(node, act) {
  node.classList.add("choosable");
  node.addEventListener("click", () => String(getSelection()) || act());
  onEnter(node, act);
}

/**
 * The marks of a picture, which are no elements of their own.
 * @template Mark
 * @typedef {object} Marks
 * @property {() => Mark[][]} lines
 * @property {(across: number, down: number) => Mark | undefined} at  By shares of the picture's width and height.
 * @property {(mark: Mark) => [number, number]} place  The other way round.
 * @property {(mark: Mark) => Node} describe
 * @property {(mark: Mark) => void} open
 */

const ring = el("div", "ring");

/**
 * Rings and describes the mark that the pointer or the arrows are at.
 * @template Mark
 * @param {HTMLElement | SVGElement} node @param {string} label @param {Marks<Mark>} marks
 */
function makeExplorable(node, label, marks) {
  /** @type {Mark | undefined} */
  let current;
  const show = (/** @type {Mark | undefined} */ mark) => {
    if (mark === undefined) return hideTooltip();
    const [box, [across, down]] = [node.getBoundingClientRect(), marks.place((current = mark))];
    const [x, y] = [box.left + across * box.width, box.top + down * box.height];
    showTooltip(marks.describe(mark), x, y);
    Object.assign(ring.style, { left: `${x + scrollX}px`, top: `${y + scrollY}px` });
    document.body.append(ring);
  };
  const under = (/** @type {Event} */ event) => {
    const [box, { clientX, clientY }] = [node.getBoundingClientRect(), /** @type {MouseEvent} */ (event)];
    return marks.at((clientX - box.left) / box.width, (clientY - box.top) / box.height);
  };
  const open = (/** @type {Mark | undefined} */ mark) => mark !== undefined && marks.open(mark);
  node.tabIndex = 0;
  node.setAttribute("role", "application");
  node.setAttribute("aria-label", `${label}. The arrows move between its marks.`);
  node.addEventListener("pointermove", (event) => show(under(event)));
  node.addEventListener("click", (event) => open(under(event)));
  node.addEventListener("focus", () => node.matches(":focus-visible") && show(current ?? marks.lines()[0]?.[0]));
  node.addEventListener("keydown", (event) => {
    const lines = marks.lines();
    const next = moveFrom(lines, current ?? lines[0]?.[0], /** @type {KeyboardEvent} */ (event));
    if (next !== null) show(next);
  });
  node.addEventListener("pointerleave", hideTooltip);
  node.addEventListener("blur", hideTooltip);
  onEnter(node, () => open(current));
}

addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
