// Times are milliseconds since 1970, and are shown in UTC, as the cluster's own logs are.

export const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const TICK_STEPS = [
  [1, [10, 20, 50, 100, 200, 500]],
  [SECOND, [1, 2, 5, 10, 15, 30]],
  [MINUTE, [1, 2, 5, 10, 15, 30]],
  [HOUR, [1, 2, 3, 6, 12]],
  [DAY, [1, 2, 7, 14, 30, 90, 365]],
].flatMap(([unit, counts]) => counts.map((count) => count * unit));

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|([-+ ]\d\d:?\d\d))?)?$/i;

// Without a zone, a browser would read local time. In an address, a "+" turns into a space.
export function parseTime(text) {
  const [, date, clock = "00:00", offset = "Z"] = TIME.exec(text ?? "") ?? [];
  const at = date ? Date.parse(`${date}T${clock}${offset.replace(" ", "+")}`) : Number.NaN;
  return Number.isNaN(at) ? null : at;
}

export function isoTime(at) {
  return new Date(at).toISOString();
}

export function dateOf(at) {
  return isoTime(at).slice(0, 10);
}

export function clockOf(at) {
  return isoTime(at).slice(11, 19);
}

export function stampOf(at) {
  return `${isoTime(at).slice(0, -1).replace("T", " ").replace(".000", "")} UTC`;
}

export function spellDuration(length) {
  if (length < 9950) return `${Number((length / SECOND).toFixed(1))} s`;
  const whole = Math.round(length / SECOND) * SECOND;
  for (const [size, unit, smaller, smallUnit] of [
    [DAY, "d", HOUR, "h"],
    [HOUR, "h", MINUTE, "min"],
    [MINUTE, "min", SECOND, "s"],
  ]) {
    const rest = Math.floor((whole % size) / smaller);
    if (whole >= size) return `${Math.floor(whole / size)} ${unit}${rest ? ` ${rest} ${smallUnit}` : ""}`;
  }
  return `${whole / SECOND} s`;
}

export function ticksBetween(from, to, most) {
  const least = (to - from) / Math.max(most, 1);
  const step = TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at <= to; at += step) ticks.push({ at, label: tickLabel(at, step) });
  return ticks;
}

function tickLabel(at, step) {
  if (at % DAY === 0) return dateOf(at);
  return isoTime(at).slice(11, step < SECOND ? 22 : step < MINUTE ? 19 : 16);
}
