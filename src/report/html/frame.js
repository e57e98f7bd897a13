// @ts-check
// The axes of a chart, and the places of values between them.

/**
 * A frame is drawn at its real size, so that its letters are as large on a phone as on a desk.
 * @typedef {object} Frame
 * @property {number} width
 * @property {number} height
 * @property {number} bottom  Where the marks end, and the ticks' labels begin.
 * @property {(value: number) => number} x
 * @property {(value: number) => number} y
 * @property {number} slot  The pixels along x that one series has at one name.
 * @property {boolean} sideways  x runs down and y across. Marks are drawn as ever, and then mirrored.
 * @property {SVGElement} axes
 * @property {boolean} [lacksNames]
 */

/** @typedef {{across: Scale, up: Scale, xTitle: string, yTitle: string, seriesCount: number}} Scales */

const MOST_NAMES_SIDEWAYS = 60;
const MIRROR = "matrix(0 1 1 0 0 0)";

/** @param {number} pixels */
function tenth(pixels) {
  return Math.round(pixels * 10) / 10;
}

/** @param {string} title @param {Scale} scale @param {number} room */
function axisTitle(title, scale, room) {
  const more = scale.isLog ? ", log scale" : "";
  return shortenApart([title], room / 1.1 - textWidth(more))[0] + more;
}

/** @param {Scales} scales @param {number} width @returns {Frame} */
function uprightFrame({ across, up, xTitle, yTitle, seriesCount }, width) {
  const height = Math.round(clamp(width * 0.58, 230, 330));
  const [left, right, top, bottom] = [32 + widest(up.ticks.map((tick) => tick.label)), width - 6, 10, height - 44];
  const ends = [across.ticks[0], across.ticks[across.ticks.length - 1]].map((tick) => tick?.label ?? "");
  const inset = across.byName ? 0 : clamp(widest(ends) / 2, 20, width / 4);
  const x = (/** @type {number} */ value) => tenth(left + inset + across.share(value) * (right - left - 2 * inset));
  const y = (/** @type {number} */ value) => tenth(bottom - up.share(value) * (bottom - top));
  const ticks = spacedTicks(across, right - left - 2 * inset);
  const turned = `translate(12 ${(top + bottom) / 2})rotate(-90)`;
  const axes = svg(
    "g",
    { class: "axes" },
    svg("path", { class: "grid", d: up.ticks.map((tick) => `M${left} ${y(tick.value)}H${right}`).join("") }),
    svg("path", { d: `M${left} ${bottom}H${right}` + ticks.map((tick) => `M${x(tick.value)} ${bottom}v4`).join("") }),
    ...ticks.map((tick) => svg("text", { class: "x", x: x(tick.value), y: bottom + 18 }, tick.label)),
    ...up.ticks.map((tick) => svg("text", { class: "end", x: left - 8, y: y(tick.value) + 4 }, tick.label)),
    svg("text", { class: "title", x: (left + right) / 2, y: bottom + 38 }, axisTitle(xTitle, across, right - left)),
    svg("text", { class: "title", transform: turned }, axisTitle(yTitle, up, bottom)),
  );
  const slot = ((right - left) / across.ticks.length / seriesCount) * SHARE_OF_A_NAME;
  const lacksNames = across.byName && ticks.length < across.ticks.length;
  return { width, height, bottom, x, y, slot, sideways: false, axes, lacksNames };
}

/**
 * Each name has a line of its own, above its marks.
 * @param {Scales} scales @param {number} width @returns {Frame}
 */
function sidewaysFrame({ across, up, xTitle, yTitle, seriesCount }, width) {
  const slot = seriesCount > 2 ? 11 : 16;
  const [left, right, top, band] = [10, width - 24, 20, 24 + slot * seriesCount];
  const bottom = top + band * across.ticks.length;
  const x = (/** @type {number} */ value) => {
    const name = Math.round(value);
    return tenth(top + name * band + 19 + ((value - name) / SHARE_OF_A_NAME + 0.5) * slot * seriesCount);
  };
  const y = (/** @type {number} */ value) => tenth(left + up.share(value) * (right - left));
  const names = shortenApart(
    across.ticks.map((tick) => tick.label),
    width - left,
  );
  const axes = svg(
    "g",
    { class: "axes" },
    svg("path", { class: "grid", d: up.ticks.map((tick) => `M${y(tick.value)} ${top}V${bottom}`).join("") }),
    ...names.map((name, i) => svg("text", { class: "x start", x: left, y: top + i * band + 14 }, name)),
    ...spacedTicks(up, right - left).map((tick) => svg("text", { x: y(tick.value), y: bottom + 16 }, tick.label)),
    svg("text", { class: "title start", x: left, y: 13 }, axisTitle(xTitle, across, width)),
    svg("text", { class: "title", x: width / 2, y: bottom + 36 }, axisTitle(yTitle, up, width)),
  );
  return { width, height: bottom + 42, bottom, x, y, slot, sideways: true, axes };
}

/** @param {Scales} scales @param {number} width */
function makeFrame(scales, width) {
  const { byName, ticks } = scales.across;
  const mayTurn = byName && ticks.length <= MOST_NAMES_SIDEWAYS;
  const turns = mayTurn && (widest(ticks.map((tick) => tick.label)) + 8) * ticks.length > width - 80;
  return (turns ? sidewaysFrame : uprightFrame)(scales, width);
}
