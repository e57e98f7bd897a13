// What the scripts that browser.py runs in a page share.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const settle = () => new Promise((done) => setTimeout(done, 20));

function same(actual, expected) {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value));
  if (a !== b) throw new Error(`expected: ${b}\n  actual: ${a}`);
}

// The first element that fits, and has this text in it.
function one(selector, text = "") {
  const found = all(selector).find((node) => node.textContent.includes(text));
  if (!found)
    throw new Error(`no ${selector} has '${text}'; there are: ${JSON.stringify(texts(selector)).slice(0, 1000)}`);
  return found;
}

// The entries under a heading, less its unit, of the first table within an element.
function column(within, heading) {
  const [headings, ...rows] = [...one(`${within} table.data`).rows].map((row) =>
    [...row.cells].map((entry) => entry.textContent),
  );
  const place = headings.findIndex((text) => text.split(" (")[0] === heading);
  return rows.map((row) => row[place]);
}

function type(selector, text) {
  Object.assign(one(selector), { value: text }).dispatchEvent(new Event("input"));
}

function choose(label, option) {
  const select = one(".chooser", label).querySelector("select");
  Object.assign(select, { value: option }).dispatchEvent(new Event("change"));
}

// Moves the pointer to a place in an element, given as shares of its width and height.
function point(node, across = 0.5, down = 0.5) {
  const box = node.getBoundingClientRect();
  const place = { clientX: box.left + across * box.width, clientY: box.top + down * box.height, bubbles: true };
  node.dispatchEvent(new PointerEvent("pointermove", place));
}

async function unfoldAll() {
  for (const details of all("details")) details.open = true;
  await settle();
}
