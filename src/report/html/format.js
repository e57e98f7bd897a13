// @ts-check
// Numbers, times and names for people. The page reads the same in every locale.

const SIGNIFICANT = 4;

/** @param {string} digits */
function groupDigits(digits) {
  return digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** @param {number} count */
function formatCount(count) {
  return groupDigits(String(count));
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} number @param {?number} decimals  Those of its column, if that has one number of them. */
function formatNumber(number, decimals = null) {
  const size = Math.abs(number);
  if (!Number.isFinite(number)) return String(number);
  if (decimals !== null) return groupDigits(number.toFixed(decimals));
  if (size >= 1e15 || (size && size < 1e-4)) return Number(number.toPrecision(SIGNIFICANT)).toExponential();
  return groupDigits(String(size >= 1000 ? Math.round(number) : Number(number.toPrecision(SIGNIFICANT))));
}

/**
 * One number of decimals for a column, so that its points line up; null if none would suit all.
 * @param {Entry[]} all
 */
function chooseDecimals(all) {
  const sizes = all.flatMap((entry) => (typeof entry === "number" && entry ? [Math.abs(entry)] : []));
  const [least, most] = extent(sizes);
  if (most >= 1e15) return null;
  if (sizes.every(Number.isInteger)) return 0;
  if (least < 1e-5 || most / least > 1e6) return null;
  const enough = Math.max(
    0,
    SIGNIFICANT - 2 - Math.floor(Math.log10(least)),
    SIGNIFICANT - 1 - Math.floor(Math.log10(most)),
  );
  let decimals = 1;
  while (decimals < enough && !sizes.every((size) => Number(size.toFixed(decimals)) === size)) decimals++;
  return Math.min(decimals, enough);
}

/** @param {number[]} numbers @returns {[number, number]} */
function extent(numbers) {
  return [numbers.reduce((a, b) => Math.min(a, b), Infinity), numbers.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/** @param {number} number @param {number} least @param {number} most */
function clamp(number, least, most) {
  return Math.max(least, Math.min(most, number));
}

/** @param {number} seconds */
function formatDuration(seconds) {
  const whole = Math.round(seconds);
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (whole < 60) return `${seconds.toFixed(1)} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${formatCount(Math.floor(whole / 3600))} h ${Math.floor((whole % 3600) / 60)} min`;
}

/**
 * From one moment to another, in seconds since 1970.
 * @param {number} first @param {number} last
 */
function formatPeriod(first, last) {
  const [from, to] = [first, last].map((at) => new Date(at * 1000).toISOString().slice(0, 16).replace("T", " "));
  if (from === to) return `${from} UTC`;
  return `${from} to ${from.slice(0, 10) === to.slice(0, 10) ? to.slice(11) : to} UTC`;
}

/** @param {string} text @param {number} most */
function shorten(text, most) {
  const characters = text.length > most ? [...text] : [];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/**
 * "a, b, c and 12 more".
 * @param {string[]} items @param {number} most
 */
function formatSome(items, most) {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${formatCount(rest)} more` : "");
}
