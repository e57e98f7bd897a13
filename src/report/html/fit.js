// @ts-check
// Fitting what is shown to the room that it has, on a screen of any width and on paper.

const MOST_PRINTED_ITEMS = 5000;

/**
 * Calls `fit` with an element's width once the element is in the page, and again when the window changes that.
 * @param {HTMLElement} node @param {(width: number) => void} fit
 */
function followWidth(node, fit) {
  let width = 0;
  const measure = () => node.clientWidth && node.clientWidth !== width && fit((width = node.clientWidth));
  node.classList.add("fitted");
  node.addEventListener("refit", measure);
  queueMicrotask(measure);
}

/** @param {(width: number) => Child[]} draw */
function fitted(draw, className = "") {
  const holder = el("div", className);
  followWidth(holder, (width) => refill(holder, ...draw(width)));
  return holder;
}

/** @param {string} selector @param {string} event */
function notifyAll(selector, event) {
  for (const node of document.querySelectorAll(selector)) node.dispatchEvent(new Event(event));
}

addEventListener("resize", () => notifyAll(".fitted", "refit"));
addEventListener("beforeprint", () => notifyAll(".pager", "unroll"));
addEventListener("afterprint", () => notifyAll(".pager", "roll"));

/**
 * Shows a list a page at a time, and all of it on paper.
 * @template Item
 * @param {number} size @param {(items: Item[], onPaper: boolean) => void} show
 * @returns {[HTMLElement, (items: Item[]) => void]} The buttons, and what sets the list.
 */
function pager(size, show) {
  /** @type {Item[]} */
  let items = [];
  let page = 0;
  const node = el("div", "pager");
  const describe = (/** @type {number} */ from, /** @type {number} */ to) =>
    el(
      "span",
      "",
      `${formatCount(from + 1)}–${formatCount(Math.min(to, items.length))} of ${formatCount(items.length)}`,
    );
  const turn = (to = page) => {
    const last = Math.ceil(items.length / size) - 1;
    const step = (/** @type {string} */ label, /** @type {number} */ goal) => {
      const leads = goal !== to && goal >= 0 && goal <= last;
      const control = button(label, () => leads && turn(goal));
      control.setAttribute("aria-disabled", String(!leads));
      return control;
    };
    const steps = [step("First", 0), step("Previous", to - 1), step("Next", to + 1), step("Last", last)];
    page = to;
    show(items.slice(page * size, (page + 1) * size), false);
    refill(node, ...(last > 0 ? [describe(page * size, (page + 1) * size), ...steps] : []));
    keepOneStop(steps[2]);
  };
  const keepOneStop = oneStop(node, () => [[...node.querySelectorAll("button")]]);
  node.addEventListener("unroll", () => {
    show(items.slice(0, MOST_PRINTED_ITEMS), true);
    fill(node, items.length > MOST_PRINTED_ITEMS && describe(0, MOST_PRINTED_ITEMS));
  });
  node.addEventListener("roll", () => turn());
  return [
    node,
    (list) => {
      items = list;
      turn(0);
    },
  ];
}
