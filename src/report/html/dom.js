// @ts-check
// Making elements. Text only ever becomes a text node, so nothing that a user wrote is parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {Element} parent @param {Child[]} children */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/**
 * As `fill`. If the focus was within, it goes to what has the same place and kind among the new content.
 * @param {Element} parent @param {Child[]} children
 */
function refill(parent, ...children) {
  const focused = document.activeElement;
  const alike = () => [...parent.querySelectorAll(focused?.localName ?? "")];
  const place = focused && parent.contains(focused) ? alike().indexOf(focused) : -1;
  fill(parent, ...children);
  if (place < 0) return;
  const heir = /** @type {HTMLElement | undefined} */ (alike()[place]);
  if (heir) Object.assign(heir, { tabIndex: 0 }).focus({ preventScroll: true });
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
  for (const option of shortenApart(options, Math.min(400, innerWidth / 2))) select.append(el("option", "", option));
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

const tooltip = el("div", "tooltip");
tooltip.setAttribute("role", "status");

/** @param {Node} content @param {number} x  A place in the window. @param {number} y */
function showTooltip(content, x, y) {
  const place = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
    at + 14 + size < room ? at + 14 : Math.max(0, at - 14 - size);
  if (!tooltip.isConnected) document.body.append(tooltip);
  tooltip.style.left = "0";
  fill(tooltip, content);
  tooltip.style.left = `${scrollX + place(x, tooltip.offsetWidth, document.documentElement.clientWidth)}px`;
  tooltip.style.top = `${scrollY + place(y, tooltip.offsetHeight, Math.max(innerHeight, y))}px`;
}

function hideTooltip() {
  tooltip.remove();
  ring.remove();
}

/** @param {HTMLElement} node @param {() => Node} describe */
function addTooltip(node, describe) {
  node.addEventListener("pointermove", (event) => showTooltip(describe(), event.clientX, event.clientY));
  node.addEventListener("focus", () => {
    const { left, bottom } = node.getBoundingClientRect();
    if (node.matches(":focus-visible")) showTooltip(describe(), left, bottom - 10);
  });
  node.addEventListener("pointerleave", hideTooltip);
  node.addEventListener("blur", hideTooltip);
}

/**
 * When it closes, the browser gives the focus back.
 * @param {string} title @param {Child[]} children
 */
function showDialog(title, ...children) {
  const dialog = el("dialog");
  const close = button("Close", () => dialog.close());
  dialog.append(el("div", "dialog-body", el("header", "", el("h2", "", title), close), ...children));
  dialog.setAttribute("aria-label", title);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  hideTooltip();
  document.body.append(dialog);
  dialog.showModal();
}
