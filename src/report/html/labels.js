// @ts-check
// Shortening labels so that those that differ still do.

const LEAST_SHARED = 10;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

/**
 * In pixels, in the letters of a chart.
 * @param {string} text
 */
function textWidth(text) {
  return ruler.measureText(text).width;
}

/** @param {string[]} texts */
function widest(texts) {
  return extent([0, ...texts.map(textWidth)])[1];
}

/**
 * The whole words that all of some texts start with, if those are long enough to be in the way.
 * @param {string[]} texts
 */
function sharedStart(texts) {
  const [first] = texts;
  if (texts.every((text) => text === first)) return "";
  let length = 0;
  while (texts.every((text) => length + 1 < text.length && text[length] === first[length])) length++;
  const [words = ""] = /^.*([-_/: ]|(?<!\d)\.)/s.exec(first.slice(0, length)) ?? [];
  return words.length >= LEAST_SHARED ? words : "";
}

/** @param {string} text @param {string} start */
function abridge(text, start) {
  return start && text.startsWith(start) ? `…${text.slice(start.length)}` : text;
}

/**
 * For each label its words, and whether each is one at which the label parts from another with the same start.
 * @param {string[]} labels
 */
function tellingWords(labels) {
  /** @typedef {Map<string, Tree>} Tree */
  /** @type {Tree} */
  const root = new Map();
  const paths = labels.map((label) => {
    let node = root;
    return [...(label.match(/[^\p{L}\p{N}]?[\p{L}\p{N}]{1,12}|./gsu) ?? []), ""].map((word) => {
      const parent = node;
      node = parent.get(word) ?? new Map();
      parent.set(word, node);
      return { word, parent };
    });
  });
  return paths.map((path) => path.map(({ word, parent }) => ({ word, kept: parent.size > 1 })));
}

/**
 * The telling words, and as many of their neighbours as have room.
 * @param {{word: string, kept: boolean}[]} words @param {number} room
 */
function elide(words, room) {
  if (!words.some(({ kept }) => kept)) words[0].kept = true;
  const gap = (/** @type {number} */ i) => (words[i - 1]?.kept === false ? "" : "…");
  const text = () => words.map(({ word, kept }, i) => (kept || !word ? word : gap(i))).join("");
  for (let grown = true; grown;) {
    const beside = words.filter(({ kept }, i) => !kept && (words[i - 1]?.kept || words[i + 1]?.kept));
    grown = false;
    for (const each of beside) {
      each.kept = true;
      each.kept = textWidth(text()) <= room;
      grown ||= each.kept;
    }
  }
  return text().replace(/…[-_/.…]+/g, "…");
}

/**
 * A label stays wider than its room if that is what it takes to tell it from another.
 * @param {string[]} labels @param {number} room  In pixels.
 */
function shortenApart(labels, room) {
  if (widest(labels) <= room) return labels;
  const start = sharedStart(labels);
  const rests = labels.map((label) => abridge(label, start));
  const short = tellingWords(rests).map((words, i) => (textWidth(rests[i]) <= room ? rests[i] : elide(words, room)));
  return new Set(short).size < new Set(labels).size ? rests : short;
}

/**
 * For each row its values in some columns, which share the room.
 * @param {Column[]} columns @param {number[]} rows @param {number} room
 */
function labelRows(columns, rows, room, withNames = false) {
  const parts = columns.map((column) => rows.map((row) => textAt(column, row) || "–"));
  const starts = columns.map((column) => (withNames ? `${column.name}=` : ""));
  let left = room - textWidth(starts.join(" · "));
  [...parts.keys()]
    .sort((a, b) => widest(parts[a]) - widest(parts[b]))
    .forEach((i, done) => {
      parts[i] = shortenApart(parts[i], left / (parts.length - done));
      left -= widest(parts[i]);
    });
  return rows.map((_, row) => parts.map((texts, i) => starts[i] + texts[row]).join(" · "));
}
