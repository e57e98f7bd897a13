// @ts-check
// From values to places along one side of a chart.

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} share  From 0 at its start to 1 at its end.
 * @property {{value: number, label: string}[]} ticks
 * @property {boolean} [isLog]
 * @property {boolean} [byName]
 */

const LEAST_SPAN_FOR_LOG = 100;

/**
 * Labels with one suffix, and as many digits as tell them apart.
 * @param {number[]} values
 */
function labelTicks(values, isLog = false) {
  const most = extent(values.map(Math.abs))[1];
  return values.map((value) => {
    const size = isLog ? value : most;
    const power = size >= 1e4 && size < 1e15 ? Math.floor(Math.log10(size) / 3) : 0;
    const short = Number((value / 1000 ** power).toPrecision(12));
    const plain = !short || (Math.abs(short) >= 1e-4 && size < 1e15);
    const digits = plain ? groupDigits(String(short)) : short.toExponential();
    return { value, label: digits + (value ? ["", "k", "M", "G", "T"][power] : "") };
  });
}

/** @param {number} low @param {number} high @returns {Scale} */
function linearScale(low, high) {
  const span = high - low > Math.abs(high) * 1e-9 ? high - low : Math.abs(high) || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 6));
  const step = unit * ([1, 2, 5].find((times) => span / (unit * times) <= 6) ?? 10);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(first + 1, Math.ceil(high / step - 1e-9));
  const ticks = labelTicks(Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step));
  return { share: (value) => (value / step - first) / (last - first), ticks };
}

/** @param {number} low @param {number} high @param {Scale["ticks"]} ticks @returns {Scale} */
function logScale(low, high, ticks) {
  const [from, to] = [Math.log(low), Math.log(high)];
  return { share: (value) => (Math.log(value) - from) / (to - from), ticks, isLog: true };
}

/**
 * Between powers of ten, or of a hundred and so on if there would be too many.
 * @param {number} low @param {number} high
 */
function decadeScale(low, high) {
  const first = Math.floor(Math.log10(low));
  const step = Math.ceil((Math.log10(high) - first) / 7);
  const count = Math.ceil((Math.log10(high) - first) / step) + 1;
  const values = Array.from({ length: count }, (_, i) => Number(`1e${Math.min(308, first + i * step)}`));
  return logScale(values[0], values[count - 1], labelTicks(values, true));
}

/**
 * Whether rising numbers double, or grow by some other factor.
 * @param {number[]} sorted
 */
function isGeometric(sorted) {
  if (sorted.length < 3 || sorted[0] <= 0) return false;
  const factors = sorted.slice(1).map((value, i) => value / sorted[i]);
  const steps = sorted.slice(1).map((value, i) => value - sorted[i]);
  return factors.every((factor) => factor >= 1.4) && steps[steps.length - 1] > steps[0] * 1.5;
}

/**
 * For measurements. It starts at 0 unless that would hide the differences.
 * @param {number[]} values
 */
function valueScale(values, mayBeLog = false) {
  const [low, high] = extent(values);
  if (low > 0 && high / low >= LEAST_SPAN_FOR_LOG * (mayBeLog ? 1 : 10)) return decadeScale(low, high);
  return linearScale(low > 0 && (low < high * 0.6 || low === high) ? 0 : low, high);
}

/**
 * For one measurement against another, where the points should fill the chart.
 * @param {number[]} values
 */
function scatterScale(values) {
  const [low, high] = extent(values);
  if (low <= 0 || high / low < 10) return linearScale(low, high);
  if (high / low > 1e3) return decadeScale(low, high);
  const unit = 10 ** Math.floor(Math.log10(low));
  const round = [1, 10, 100, 1e3, 1e4].flatMap((power) => [1, 2, 5].map((times) => times * power * unit));
  const within = round.filter((value) => value >= low / 1.1 && value <= high * 1.1);
  return logScale(low / 1.1, high * 1.1, labelTicks(within, true));
}

/**
 * Sizes such as 268435456 are easier to read as 256Mi. Null unless they reach millions, and all are such.
 * @param {Scale["ticks"]} ticks
 */
function withBinaryLabels(ticks) {
  const short = ticks.map(({ value }) => {
    const power = Math.min(4, Math.floor(Math.log2(value) / 10));
    return { value, label: value / 1024 ** power + ["", "Ki", "Mi", "Gi", "Ti"][power] };
  });
  return ticks.some(({ value }) => value > 1e6) && short.every(({ label }) => /^\d{1,4}(.i)?$/.test(label))
    ? short
    : null;
}

/**
 * For an axis of numbers, with ticks at its own values where those can be told apart.
 * @param {Entry[]} entries
 */
function axisScale(entries) {
  const ticks = entries.map((entry) => ({ value: entryNumber(entry), label: entryText(entry) }));
  const values = ticks.sort((a, b) => a.value - b.value).map((tick) => tick.value);
  const [low, high] = extent(values);
  if (isGeometric(values)) return logScale(low, high, withBinaryLabels(ticks) ?? ticks);
  if (low > 0 && high / low >= LEAST_SPAN_FOR_LOG && values[values.length >> 1] < high / 8)
    return decadeScale(low, high);
  if (values.length > 16) return linearScale(low, high);
  return { share: (/** @type {number} */ value) => (high > low ? (value - low) / (high - low) : 0.5), ticks };
}

/**
 * For names, at 0, 1, 2 ...
 * @param {string[]} labels @returns {Scale}
 */
function bandScale(labels) {
  const ticks = labels.map((label, value) => ({ value, label }));
  return { share: (value) => (value + 0.5) / labels.length, ticks, byName: true };
}

/**
 * The ticks whose labels do not run into each other.
 * @param {Scale} scale @param {number} width  In pixels.
 */
function spacedTicks(scale, width) {
  const some = evenlyChosen(scale.ticks, Math.max(2, Math.floor(width / 10)));
  const whole = some.map((tick) => tick.label);
  const labels = scale.byName ? shortenApart(whole, Math.max(100, width / some.length)) : whole;
  let free = -Infinity;
  return some.flatMap(({ value }, i) => {
    const [at, half] = [scale.share(value) * width, textWidth(labels[i]) / 2];
    if (at - half < free) return [];
    free = at + half + 5;
    return [{ value, label: labels[i] }];
  });
}
