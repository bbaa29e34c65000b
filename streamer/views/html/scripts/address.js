// The address's fragment holds the selection and the view, so that a link leads to a finding or a moment.

import { model } from "./model.js";
import { bounded, DEFAULT_FILTERS, state, update, viewHolding, viewOf } from "./state.js";
import { isoTime, parseTime } from "./time.js";

// Browsers limit how often the address may change, and a drag changes the view many times a second.
const ADDRESS_DELAY = 150;

let addressTimer;

export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [at, from, to] = ["at", "from", "to"].map((name) => parseTime(fields.get(name)));
  const finding = model.findings.get(fields.get("finding"));
  const flipped = fields.getAll("flip").filter((name) => Object.hasOwn(DEFAULT_FILTERS, name));
  state.view = finding ? viewOf(finding) : null;
  update({
    finding: finding?.id ?? null,
    lane: model.lanes.has(fields.get("lane")) ? fields.get("lane") : null,
    at,
    mark: fields.has("change") ? Number(fields.get("change")) : null,
    query: fields.get("q") ?? "",
    filters: { ...DEFAULT_FILTERS, ...Object.fromEntries(flipped.map((name) => [name, !DEFAULT_FILTERS[name]])) },
    view: from !== null && to > from ? bounded([from, to]) : viewHolding(at),
    reveal: true,
  });
}

export function scheduleAddress() {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY);
}

export function writeAddress() {
  const fields = [
    ["finding", state.finding],
    ["lane", state.lane],
    ["at", state.at === null ? null : isoTime(state.at)],
    ["change", state.mark],
    ["from", state.view && isoTime(state.view[0])],
    ["to", state.view && isoTime(state.view[1])],
    ["q", state.query || null],
    ...Object.keys(DEFAULT_FILTERS).map((name) => [
      "flip",
      state.filters[name] === DEFAULT_FILTERS[name] ? null : name,
    ]),
  ];
  const address = new URL(location.href);
  address.hash = `${new URLSearchParams(fields.filter(([, value]) => value !== null))}`
    .replaceAll("%3A", ":")
    .replaceAll("%2F", "/");
  history.replaceState(null, "", address);
}
