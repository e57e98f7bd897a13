// @ts-check
// Charts in SVG: lines along numbers, and bars or dots along names.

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
const MOST_FACETS = 24;
const LEAST_FACET_WIDTH = 250;

/**
 * One path for all the marks, in which those that would coincide come once.
 * @param {string} className @param {string[]} parts
 */
function marks(className, parts) {
  return parts.length > 0 && svg("path", { class: className, d: [...new Set(parts)].join("") });
}

/**
 * Stale marks are hollow.
 * @param {string} className @param {Point[]} points @param {(point: Point) => string} draw
 */
function pointMarks(className, points, draw) {
  return [
    marks(className, points.filter((point) => !point.stale).map(draw)),
    marks(`${className} is-stale`, points.filter((point) => point.stale).map(draw)),
  ];
}

/** @param {Frame} frame @param {Point[]} points @param {string} shape */
function drawPoints({ x, y }, points, shape) {
  const at = (/** @type {Point} */ point) => `M${x(point.x)} ${y(point.y)}`;
  const whisker = (/** @type {Point} */ { x: value, spread }) =>
    spread ? [`M${x(value) - 4} ${y(spread.low)}h8m-4 0V${y(spread.high)}m-4 0h8`] : [];
  const current = points.length > MOST_SHAPED_POINTS ? SPECK : shape;
  return [
    marks("whisker", points.flatMap(whisker)),
    ...pointMarks("point", points, (point) => at(point) + (point.stale ? shape : current)),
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
  return pointMarks("bar", points, bar);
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
 * The staircase that no point gets past.
 * @param {Frame} frame @param {Point[]} all @param {Front} front
 */
function drawFront({ x, y }, all, { steps, rows }) {
  const points = all.filter(({ row }) => rows.has(row)).sort((a, b) => a.x - b.x);
  if (!steps || !points.length) return false;
  const [first, last] = extent(all.map((point) => point.x)).map(x);
  const step = (/** @type {Point} */ to) => (steps === "HV" ? `H${x(to.x)}V${y(to.y)}` : `V${y(to.y)}H${x(to.x)}`);
  const path = `${y(points[0].y)}${points.map(step).join("")}`;
  const className = points.some((point) => point.stale) ? "line is-stale" : "line";
  return marks(className, [steps === "HV" ? `M${x(points[0].x)} ${path}H${last}` : `M${first} ${path}`]);
}

/**
 * Places along the lines and whiskers of a picture, close enough together that no label fits between two.
 * @param {SVGElement} picture
 */
function inkOf(picture) {
  const paths = /** @type {NodeListOf<SVGPathElement>} */ (picture.querySelectorAll(".line, .whisker"));
  return [...paths].flatMap((path) =>
    Array.from({ length: path.getTotalLength() / 8 }, (_, i) => path.getPointAtLength(i * 8)),
  );
}

/**
 * Each label goes where it crosses the fewest lines. One that has no room among the points and labels is left out.
 * @param {Frame} frame @param {Plot} plot @param {Series[]} shown @param {SVGElement} picture
 */
function drawLabels({ x, y, width, bottom }, plot, shown, picture) {
  const points = labelledPoints(plot, shown);
  if (!points.length) return [];
  const taken = points.map((point) => ({ x: x(point.x), y: y(point.y), half: 4 }));
  const ink = inkOf(picture);
  const rows = points.map((point) => point.row);
  const texts = labelRows(scatterKeys(plot), rows, Math.min(170, width / 3));
  return points.flatMap((point, i) => {
    const half = textWidth(texts[i]) / 2;
    const crossings = (/** @type {{x: number, y: number}} */ a) =>
      ink.filter((b) => Math.abs(a.x - b.x) < half + 3 && Math.abs(a.y - b.y) < 8).length;
    const [place] = [-13, 13, 0]
      .flatMap((down) =>
        [0, half + 10, -half - 10].map((right) => ({ x: x(point.x) + right, y: y(point.y) + down, half })),
      )
      .filter((a) => a.x - half > 50 && a.x + half < width && a.y < bottom)
      .filter((a) => taken.every((b) => Math.abs(a.x - b.x) > a.half + b.half + 5 || Math.abs(a.y - b.y) > 11))
      .sort((a, b) => crossings(a) - crossings(b));
    if (!place) return [];
    taken.push(place);
    const series = shown.findIndex((each) => each.points.includes(point));
    return svg("text", { class: `series-${series}`, x: place.x, y: place.y + 4 }, texts[i]);
  });
}

/** @param {Plot} plot @param {Series[]} shown @param {number} total @param {boolean} sideways */
function chartLegend(plot, shown, total, sideways) {
  const key = (/** @type {Series} */ series, /** @type {number} */ i) => {
    const shape = svg("path", { class: "point", d: `M0 0${SHAPES[i]}`, ...(sideways && { transform: MIRROR }) });
    return el("span", "key", svg("svg", { class: `series-${i}`, viewBox: "-6 -6 12 12" }, shape), series.label);
  };
  const some = total > shown.length && el("span", "note", `${shown.length} of ${formatCount(total)} shown`);
  return (
    shown[0].label && el("div", "legend", plot.series && el("span", "note", plot.series.name), ...shown.map(key), some)
  );
}

/** @param {Plot} plot @param {Point[]} points @param {(string | false | undefined)[]} more */
function chartNote(plot, points, ...more) {
  const counts = points.flatMap((point) => point.spread?.count ?? []);
  const [fewest, most] = extent(counts);
  const missing = plot.rows.filter(
    (row) => (!isSound(plot.x, row) && isContinuous(plot.x)) || !plot.ys.some((y) => isPlottable(plot, y, row)),
  );
  const intervals = [most >= LEAST_FOR_INTERVAL && "95% interval", fewest < LEAST_FOR_INTERVAL && "range"];
  const runs = fewest < most ? `${fewest} to ${most}` : most;
  const notes = [
    plot.front?.note,
    counts.length && `Median and ${intervals.filter(Boolean).join(" or ")} of ${runs} runs.`,
    ...more,
    points.some((point) => point.stale) && "Hollow marks are stale.",
    missing.length && `Left out: ${counted(missing.length, "row")} with no result.`,
  ].filter(Boolean);
  return notes.length > 0 && el("p", "note", notes.join(" "));
}

/**
 * Left and right follow a series, and up and down go to another; the other way round in a sideways frame.
 * @param {Frame} frame @param {Plot} plot @param {Series[]} shown @returns {Marks<Point>}
 */
function chartMarks(frame, plot, shown) {
  const points = pointsOf(shown);
  /** @type {(point: Point) => [number, number]} */
  const pixels = ({ x, y }) => (frame.sideways ? [frame.y(y), frame.x(x)] : [frame.x(x), frame.y(y)]);
  const told = [plot.facet, plot.series, plot.x, ...(plot.about ?? [])].flatMap((column) => column ?? []);
  return {
    lines: () =>
      frame.sideways
        ? [...points].sort((a, b) => a.x - b.x).map((point) => [point])
        : shown.map((series) => series.points).filter((line) => line.length),
    at: (across, down) => {
      const distances = points
        .map(pixels)
        .map(([x, y]) => Math.hypot(x - across * frame.width, y - down * frame.height));
      const least = extent(distances)[0];
      return least < REACH ? points[distances.indexOf(least)] : undefined;
    },
    place: (point) => [pixels(point)[0] / frame.width, pixels(point)[1] / frame.height],
    describe: (point) => rowTooltip(plot.sheet, [...told, point.column], point.row),
    open: (point) => plot.open?.(point.row),
  };
}

/** @typedef {"line" | "bars" | "samples"} Look */

/** @param {Frame} frame @param {Plot} plot @param {Look} look @param {Series} series @param {string} shape */
function drawSeries(frame, { front }, look, series, shape) {
  const { points } = series;
  if (front) {
    const [ahead, behind] = [true, false].map((side) => points.filter(({ row }) => front.rows.has(row) === side));
    return [
      svg("g", { class: "behind" }, ...drawPoints(frame, behind, shape)),
      !front.isShared && drawFront(frame, points, front),
      ...drawPoints(frame, ahead, shape),
    ];
  }
  const under = {
    line: () => drawLine(frame, series),
    bars: () => drawBars(frame, points, Math.min(64, frame.slot * 0.46)),
    samples: () => drawSamples(frame, points, Math.min(28, frame.slot * 0.46)),
  };
  return [...under[look](), ...drawPoints(frame, points, shape)];
}

/**
 * The points that get a label.
 * @param {Plot} plot @param {Series[]} shown
 */
function labelledPoints(plot, shown) {
  const points = pointsOf(shown).filter(({ row }) => plot.front?.rows.has(row) ?? true);
  return scatterKeys(plot).length && points.length <= MOST_SHAPED_POINTS ? points : [];
}

/** @param {Frame} frame @param {Plot} plot @param {Look} look @param {Series[]} shown @param {string} label */
function drawPanel(frame, plot, look, shown, label) {
  const groups = shown.map((series, i) =>
    svg("g", { class: `series-${i}` }, ...drawSeries(frame, plot, look, series, SHAPES[i])),
  );
  const picture = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${frame.width} ${frame.height}` },
    frame.axes,
    plot.front?.isShared && drawFront(frame, pointsOf(shown), plot.front),
    svg("g", frame.sideways ? { transform: MIRROR } : {}, ...groups),
  );
  picture.append(svg("g", { class: "labels" }, ...drawLabels(frame, plot, shown, picture)));
  makeExplorable(picture, label, chartMarks(frame, plot, shown));
  return picture;
}

/**
 * One for each value of the facet, or else one without a title.
 * @param {Plot} plot @param {Series[]} shown
 */
function panelsOf({ facet, rows }, shown) {
  if (!facet) return { total: 1, panels: [{ title: "", shown }] };
  const codes = codesIn(facet, rows);
  const panels = evenlyChosen(codes, MOST_FACETS).map((code) => ({
    title: `${facet.name} = ${entryText(facet.distinct[code]) || "none"}`,
    shown: shown.map((series) => partOf(series, (row) => facet.codes[row] === code)),
  }));
  return { total: codes.length, panels };
}

/** @param {Plot} plot @param {Series[]} parts @returns {Look} */
function chooseLook(plot, parts) {
  if (isContinuous(plot.x)) return "line";
  const repeated = parts.some((series) => series.points.some((point) => point.spread?.samples.length));
  const crowded = parts.some((series) => series.points.length && !stretchesOf(series).length);
  if (repeated || crowded) return "samples";
  return plot.x.versions ? "line" : "bars";
}

/** @param {Plot} plot @param {Look} look @param {Point[]} points @param {number} seriesCount @returns {Scales} */
function chooseScales(plot, look, points, seriesCount) {
  const across = scaleAlongX(plot, points);
  const values = valuesOf(points, look === "samples").concat(look === "bars" ? [0] : []);
  const up = scatterKeys(plot).length || plot.front ? scatterScale(values) : valueScale(values, across.isLog);
  const ofPivot = plot.ys.every((y) => y.inPivot) && plot.sheet.caption?.split(" by ")[0];
  return {
    across,
    up,
    xTitle: columnTitle(plot.x),
    yTitle: ofPivot || columnTitle({ ...plot.ys[0], name: plot.ys.map((y) => y.name).join(", ") }),
    seriesCount,
  };
}

/** @param {Plot} plot */
function chart(plot) {
  const all = allSeries(plot);
  const shown = evenlyChosen(all, MOST_SERIES);
  const points = pointsOf(shown);
  if (!points.length) return el("p", "note", "There is no number to plot.");
  const { total, panels } = panelsOf(plot, shown);
  const look = chooseLook(
    plot,
    panels.flatMap((panel) => panel.shown),
  );
  if (look !== "line")
    shown.forEach((series, i) => {
      for (const point of series.points) point.x += ((i + 0.5) / shown.length - 0.5) * SHARE_OF_A_NAME;
    });
  const scales = chooseScales(plot, look, points, shown.length);
  const scalesOf = (/** @type {Series[]} */ own) =>
    plot.front?.ownScales && pointsOf(own).length ? chooseScales(plot, look, pointsOf(own), shown.length) : scales;
  const labelled = panels.some((panel) => labelledPoints(plot, panel.shown).length);
  const keyNames = scatterKeys(plot).map((key) => key.name);
  const draw = (/** @type {number} */ width) => {
    const lines = Math.ceil(panels.length / Math.max(1, Math.floor(width / LEAST_FACET_WIDTH)));
    const abreast = Math.ceil(panels.length / lines);
    const frames = panels.map((panel) =>
      makeFrame(scalesOf(panel.shown), Math.floor(width / abreast) - (abreast > 1 ? 12 : 0)),
    );
    const pictures = panels.map(({ title, shown: own }, i) => {
      const picture = drawPanel(frames[i], plot, look, own, `${scales.yTitle} by ${plot.x.name} ${title}`.trim());
      return el("div", "", title && el("h4", "", title), picture);
    });
    const grid = el("div", "panels", ...pictures);
    grid.style.setProperty("--columns", String(abreast));
    const note = chartNote(
      plot,
      points,
      labelled && `Points are labelled with their ${keyNames.join(" · ")}.`,
      look === "samples" && points.some((point) => point.spread?.samples.length) && "Each faint dot is one run.",
      frames[0].lacksNames && `Not every ${plot.x.name} has room for a label.`,
      plot.front?.ownScales && total > 1 && "Each chart has its own scales.",
      total > panels.length && `${panels.length} of ${formatCount(total)} values of ${plot.facet?.name} are shown.`,
    );
    return [chartLegend(plot, shown, all.length, frames[0].sideways), grid, note];
  };
  return el("figure", "", fitted(draw));
}
