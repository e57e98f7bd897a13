// @ts-check
// Making elements. Text only ever becomes a text node, so nothing that a user wrote is parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {Element} parent @param {Child[]} children */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
function el(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  fill(node, ...children);
  return node;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  fill(node, ...children);
  return node;
}

/** @param {string} label @param {() => void} act */
function button(label, act, className = "") {
  const node = el("button", className, label);
  node.addEventListener("click", act);
  return node;
}

/** @param {string} label @param {string[]} options @param {number} chosen @param {(index: number) => void} choose */
function chooser(label, options, chosen, choose) {
  const select = el("select");
  for (const option of options) select.append(el("option", "", shorten(option, 60)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return el("label", "chooser", el("span", "", label), select);
}

/**
 * Its content is made when it is first opened.
 * @param {Child[]} summary @param {() => Node} make
 */
function disclosure(summary, make, open = false) {
  const node = el("details", "", el("summary", "", ...summary));
  const complete = () => node.open && node.children.length === 1 && node.append(make());
  node.addEventListener("toggle", complete);
  node.open = open;
  complete();
  return node;
}

/**
 * Leaves out those with no value.
 * @param {[string, Child][]} facts
 */
function factList(facts) {
  const list = el("dl", "facts");
  for (const [name, value] of facts) if (value) list.append(el("dt", "", name), el("dd", "", value));
  return list;
}

/** @param {string} title @param {Child} note @param {Child[]} children */
function card(title, note, ...children) {
  return el("div", "card", el("h3", "", title, note && el("span", "note", note)), ...children);
}

/**
 * Lets the pointer, or Enter, choose an element.
 * @param {HTMLElement} node @param {() => void} act
 */
function makeChoosable(node, act) {
  node.tabIndex = 0;
  node.classList.add("choosable");
  node.addEventListener("click", () => String(getSelection()) || act());
  node.addEventListener("keyup", (event) => event.key === "Enter" && event.target === node && act());
}

const tooltip = el("div", "tooltip");

/** @param {Element} node @param {(event: MouseEvent) => ?Node} describe  What is under the pointer. */
function addTooltip(node, describe) {
  node.addEventListener("pointerleave", () => tooltip.remove());
  node.addEventListener("pointermove", (event) => {
    const pointer = /** @type {MouseEvent} */ (event);
    const content = describe(pointer);
    if (!content) return tooltip.remove();
    fill(tooltip, content);
    document.body.append(tooltip);
    const place = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
      `${at + 14 + size < room ? at + 14 : Math.max(0, at - 14 - size)}px`;
    tooltip.style.left = place(pointer.clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
    tooltip.style.top = place(pointer.clientY, tooltip.offsetHeight, innerHeight);
  });
}

/** @param {string} title @param {Child[]} children */
function showDialog(title, ...children) {
  const dialog = el("dialog");
  const close = button("Close", () => dialog.close());
  dialog.append(el("div", "dialog-body", el("header", "", el("h2", "", title), close), ...children));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  tooltip.remove();
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Buttons that turn the pages of a list; empty if there is only one page.
 * @param {number} total @param {number} size @param {number} page @param {(page: number) => void} turn
 */
function pager(total, size, page, turn) {
  const last = Math.ceil(total / size) - 1;
  const step = (/** @type {string} */ label, /** @type {number} */ to) =>
    Object.assign(
      button(label, () => turn(to)),
      { disabled: to === page || to < 0 || to > last },
    );
  const place = `${formatCount(page * size + 1)}–${formatCount(Math.min(total, (page + 1) * size))}`;
  if (last < 1) return el("div", "pager");
  const steps = [step("First", 0), step("Previous", page - 1), step("Next", page + 1), step("Last", last)];
  return el("div", "pager", el("span", "", `${place} of ${formatCount(total)}`), ...steps);
}
