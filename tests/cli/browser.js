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

// What can be read of each element, without what a style hides.
const seen = (selector) =>
  all(selector)
    .filter((node) => node.getClientRects().length)
    .map((node) => node.innerText ?? node.textContent);

// The texts that do not fit their element, or reach past their card.
function cutOff(selector) {
  const sticksOut = (node) => {
    const [box, card] = [node, node.closest(".card")].map((each) => each.getBoundingClientRect());
    const overflows = node instanceof HTMLElement && node.clientWidth && node.scrollWidth > node.clientWidth + 1;
    return box.width && (overflows || box.left < card.left || box.right > card.right);
  };
  return all(selector)
    .filter(sticksOut)
    .map((node) => node.textContent);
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

// Firefox does not report this by itself.
addEventListener("securitypolicyviolation", (event) => console.error(`the policy stopped ${event.blockedURI}`));

// The script hands each request to browser.py, and at last its outcome.
let tell, answer;
const untilNews = (go) => new Promise((done) => go((tell = done))).then(JSON.stringify);
const ask = (...request) => new Promise((done) => tell({ request }, (answer = done)));
window.resumeTest = (value) => untilNews(() => answer(value));

function start(script) {
  const failed = (error) => tell({ error: `${error}\n${error.stack}` });
  return untilNews(() => script().then((value) => tell({ value }), failed));
}

// Real keys, which the browser acts on too.
async function press(...keys) {
  for (const key of keys) await ask("press", key);
  await settle();
}

async function resize(width, height = 800) {
  const resized = new Promise((done) => addEventListener("resize", done));
  await ask("resize", width, height);
  await resized;
}

// The text on paper. With a path, the PDF is kept.
const printed = (path = "") => ask("printed", path);
const screenshot = (path) => ask("screenshot", path);
