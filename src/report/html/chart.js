// @ts-check
// Charts in SVG: lines along numbers, and bars or dots along names.

/** @typedef {{width: number, height: number, left: number, right: number, top: number, bottom: number}} Box */
/** @typedef {Box & {x: (value: number) => number, y: (value: number) => number}} Frame */

/** Each series has a shape as well as a colour. They are drawn from a point's centre. */
const SHAPES = [
  "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "m-3.2-3.2h6.4v6.4h-6.4z",
  "m0-4.3l4.2 7.4h-8.4z",
  "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
  "m0 4.3l4.2-7.4h-8.4z",
  "m-1.4-4h2.8v2.6h2.6v2.8h-2.6v2.6h-2.8v-2.6h-2.6v-2.8h2.6z",
  "m4.3 0l-7.4 4.2v-8.4z",
  "m-4.3 0l7.4 4.2v-8.4z",
];
const SPECK = "m-1.2-1.2h2.4v2.4h-2.4z";
const MOST_SHAPED_POINTS = 60;
const REACH = 40;

/**
 * @param {Scale} across @param {Scale} up @param {boolean} wide @param {number} inset  Room at the ends of x.
 * @returns {Frame}
 */
function makeFrame(across, up, wide, inset) {
  const [width, height] = wide ? [1040, 330] : [500, 290];
  const left = 32 + 6.6 * extent(up.ticks.map((tick) => tick.label.length))[1];
  const box = { width, height, left, right: width - 12, top: 10, bottom: height - 44 };
  const tenth = (/** @type {number} */ pixels) => Math.round(pixels * 10) / 10;
  return {
    ...box,
    x: (value) => tenth(left + inset + across.share(value) * (box.right - left - 2 * inset)),
    y: (value) => tenth(box.bottom - up.share(value) * (box.bottom - box.top)),
  };
}

/** @param {Frame} frame @param {Scale} across @param {Scale} up @param {string} xTitle @param {string} yTitle */
function drawAxes(frame, across, up, xTitle, yTitle) {
  const { left, right, top, bottom, x, y } = frame;
  const titled = (/** @type {string} */ title, /** @type {Scale} */ scale) =>
    shorten(title, 30) + (scale.isLog ? ", log scale" : "");
  const ticks = spacedTicks(across, right - left - 30);
  return svg(
    "g",
    { class: "axes" },
    svg("path", { class: "grid", d: up.ticks.map((tick) => `M${left} ${y(tick.value)}H${right}`).join("") }),
    svg("path", { d: `M${left} ${bottom}H${right}` + ticks.map((tick) => `M${x(tick.value)} ${bottom}v4`).join("") }),
    ...ticks.map((tick) => svg("text", { class: "x", x: x(tick.value), y: bottom + 18 }, tick.label)),
    ...up.ticks.map((tick) => svg("text", { class: "end", x: left - 8, y: y(tick.value) + 4 }, tick.label)),
    svg("text", { class: "title", x: (left + right) / 2, y: bottom + 38 }, titled(xTitle, across)),
    svg("text", { class: "title", transform: `translate(12 ${(top + bottom) / 2})rotate(-90)` }, titled(yTitle, up)),
  );
}

/**
 * One path for all the marks, in which those that would coincide come once.
 * @param {string} className @param {string[]} parts
 */
function marks(className, parts) {
  return parts.length > 0 && svg("path", { class: className, d: [...new Set(parts)].join("") });
}

/**
 * Stale points are hollow.
 * @param {Frame} frame @param {Point[]} points @param {string} shape
 */
function drawPoints({ x, y }, points, shape) {
  const at = (/** @type {Point} */ point) => `M${x(point.x)} ${y(point.y)}`;
  const whisker = (/** @type {Point} */ { x: value, spread }) =>
    spread ? [`M${x(value) - 4} ${y(spread.low)}h8m-4 0V${y(spread.high)}m-4 0h8`] : [];
  const current = points.length > MOST_SHAPED_POINTS ? SPECK : shape;
  return [
    marks("whisker", points.flatMap(whisker)),
    marks(
      "point",
      points.filter((point) => !point.stale).map((point) => at(point) + current),
    ),
    marks(
      "point is-stale",
      points.filter((point) => point.stale).map((point) => at(point) + shape),
    ),
  ];
}

/** @param {Frame} frame @param {Series} series */
function drawLine({ x, y }, series) {
  const join = (/** @type {Point[]} */ points) => `M${points.map((point) => `${x(point.x)} ${y(point.y)}`).join("L")}`;
  return [marks(series.points.some((point) => point.stale) ? "line is-stale" : "line", stretchesOf(series).map(join))];
}

/** @param {Frame} frame @param {Point[]} points @param {number} half  Of a bar's width, in pixels. */
function drawBars({ x, y }, points, half) {
  const bar = (/** @type {Point} */ point) => `M${x(point.x) - half} ${y(0)}V${y(point.y)}h${2 * half}V${y(0)}z`;
  return [
    marks("bar", points.filter((point) => !point.stale).map(bar)),
    marks("bar is-stale", points.filter((point) => point.stale).map(bar)),
  ];
}

/**
 * Each repetition as a dot, fanned out to the sides of its median.
 * @param {Frame} frame @param {Point[]} points @param {number} half
 */
function drawSamples({ x, y }, points, half) {
  const aside = (/** @type {number} */ i) => (i % 2 ? 1 : -1) * half * (0.3 + 0.7 * ((i * 0.618) % 1));
  const dots = points.flatMap((point) =>
    (point.spread?.samples ?? []).map((sample, i) => `M${x(point.x) + aside(i)} ${y(sample)}h0`),
  );
  return [marks("sample", dots)];
}

/**
 * Where x is a measurement, the axes that tell the points of a series apart. No line joins such points.
 * @param {Plot} plot
 */
function scatterKeys({ sheet, x, series }) {
  return isMeasured(x) && isContinuous(x) ? varyingAxes(sheet).filter((axis) => axis !== series) : [];
}

/**
 * A label that has no room is left out.
 * @param {Frame} frame @param {Column[]} keys @param {Point[]} points
 */
function drawLabels({ x, y }, keys, points) {
  if (!keys.length || points.length > MOST_SHAPED_POINTS) return null;
  const taken = points.map((point) => ({ x: x(point.x), y: y(point.y), half: 4 }));
  const labels = points.map((point) => {
    const text = shorten(keys.map((key) => textAt(key, point.row)).join(" · "), 24);
    const half = text.length * 3.5;
    const sides = [
      [0, -13],
      [0, 13],
      [half + 10, 0],
    ];
    const place = sides
      .map(([right, down]) => ({ x: x(point.x) + right, y: y(point.y) + down, half }))
      .find((a) => taken.every((b) => Math.abs(a.x - b.x) > a.half + b.half + 5 || Math.abs(a.y - b.y) > 11));
    if (place) taken.push(place);
    return place && svg("text", { x: place.x, y: place.y + 4 }, text);
  });
  const note = `Points are labelled with their ${keys.map((key) => key.name).join(" · ")}.`;
  return { picture: svg("g", { class: "labels" }, ...labels), note };
}

/** @param {Plot} plot @param {Series[]} shown @param {number} total */
function chartLegend(plot, shown, total) {
  const key = (/** @type {Series} */ series, /** @type {number} */ i) =>
    el(
      "span",
      "key",
      svg(
        "svg",
        { class: `series-${i}`, viewBox: "-6 -6 12 12" },
        svg("path", { class: "point", d: `M0 0${SHAPES[i]}` }),
      ),
      shorten(series.label, 40),
    );
  const some = total > shown.length && el("span", "note", `${shown.length} of ${formatCount(total)} shown`);
  return (
    shown[0].label && el("div", "legend", plot.series && el("span", "note", plot.series.name), ...shown.map(key), some)
  );
}

/** @param {Plot} plot @param {Series[]} shown @param {boolean} withSamples @param {string} [ofLabels] */
function chartNote(plot, shown, withSamples, ofLabels) {
  const points = shown.flatMap((series) => series.points);
  const counts = points.flatMap((point) => point.spread?.count ?? []);
  const [fewest, most] = extent(counts);
  const missing = plot.rows.filter(
    (row) => (!isSound(plot.x, row) && isContinuous(plot.x)) || !plot.ys.some((y) => isSound(y, row)),
  );
  const interval =
    most < LEAST_FOR_INTERVAL ? "range" : fewest < LEAST_FOR_INTERVAL ? "95% interval or range" : "95% interval";
  const notes = [
    ofLabels,
    counts.length && `Median and ${interval} of ${fewest < most ? `${fewest} to ` : ""}${most} runs.`,
    withSamples && "Each faint dot is one run.",
    points.some((point) => point.stale) && "Hollow points are stale.",
    missing.length && `Left out: ${counted(missing.length, "row")} with no result.`,
  ].filter(Boolean);
  return notes.length > 0 && el("p", "note", notes.join(" "));
}

/**
 * Rings and describes the point nearest to the pointer.
 * @param {SVGElement} chart @param {Frame} frame @param {Plot} plot @param {Point[]} points
 */
function followPointer(chart, frame, plot, points) {
  const ring = svg("circle", { class: "ring", r: 7 });
  const nearest = (/** @type {MouseEvent} */ event) => {
    const bounds = chart.getBoundingClientRect();
    const [x, y] = [event.clientX - bounds.left, event.clientY - bounds.top].map(
      (at) => (at * frame.width) / bounds.width,
    );
    const distances = points.map((point) => Math.hypot(frame.x(point.x) - x, frame.y(point.y) - y));
    const least = extent(distances)[0];
    return least < REACH ? points[distances.indexOf(least)] : null;
  };
  addTooltip(chart, (event) => {
    const point = nearest(event);
    ring.remove();
    if (!point) return null;
    ring.setAttribute("transform", `translate(${frame.x(point.x)} ${frame.y(point.y)})`);
    chart.append(ring);
    return rowTooltip(plot.sheet, [...(plot.series ? [plot.series] : []), plot.x, point.column], point.row);
  });
  chart.addEventListener("pointerleave", () => ring.remove());
  chart.addEventListener("click", (event) => {
    const point = nearest(event);
    if (point) plot.open?.(point.row);
  });
}

/**
 * Along names, the series stand side by side.
 * @param {Series[]} shown
 */
function spreadOut(shown) {
  shown.forEach((series, i) => series.points.forEach((point) => (point.x += ((i + 0.5) / shown.length - 0.5) * 0.7)));
}

/** @param {Plot} plot @param {boolean} wide */
function chart(plot, wide) {
  const all = allSeries(plot);
  const shown = evenlyChosen(all, MOST_SERIES);
  const points = shown.flatMap((series) => series.points);
  if (!points.length) return el("p", "note", "There is no number to plot.");
  const byName = !isContinuous(plot.x);
  const withSamples = byName && points.some((point) => point.spread?.samples.length);
  const withBars =
    byName && !withSamples && shown.every((series) => stretchesOf(series).length || !series.points.length);
  if (byName) spreadOut(shown);
  const across = scaleAlongX(plot, points);
  const values = valuesOf(points, withSamples);
  const keys = scatterKeys(plot);
  const up = keys.length ? scatterScale(values) : valueScale(withBars ? [0, ...values] : values, across.isLog);
  const frame = makeFrame(across, up, wide, byName ? 0 : 16);
  const half = Math.min(withBars ? 64 : 28, ((frame.right - frame.left) / across.ticks.length / shown.length) * 0.32);
  const under = (/** @type {Series} */ series) => {
    if (byName) return (withBars ? drawBars : drawSamples)(frame, series.points, half);
    return keys.length ? [] : drawLine(frame, series);
  };
  const ofPivot = plot.ys.every((y) => y.inPivot) && plot.sheet.caption?.split(" by ")[0];
  const yTitle = ofPivot || plot.ys.map(columnTitle).join(", ");
  const labels = drawLabels(frame, keys, points);
  const picture = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${frame.width} ${frame.height}`,
      role: "img",
      "aria-label": `${yTitle} by ${plot.x.name}`,
    },
    drawAxes(frame, across, up, columnTitle(plot.x), yTitle),
    ...shown.map((series, i) =>
      svg("g", { class: `series-${i}` }, ...under(series), ...drawPoints(frame, series.points, SHAPES[i])),
    ),
    labels?.picture,
  );
  followPointer(picture, frame, plot, points);
  const note = chartNote(plot, shown, withSamples, labels?.note);
  return el("figure", "", chartLegend(plot, shown, all.length), picture, note);
}
