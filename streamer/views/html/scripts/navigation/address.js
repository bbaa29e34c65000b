// The address's fragment holds the view and the reader's place. So a link brings them back, and so does Back.

import { byId } from "../common/dom.js";
import { dateOf, isoTime, parseTime, stampOf } from "../common/time.js";
import { model } from "../model.js";
import { bounded, DEFAULT_FILTERS, state, update, viewHolding, viewOf } from "../state.js";
import { lanesPlace, revealSelection, scrollLanesTo } from "../timeline/timeline.js";
import { pagePlace, scrollPageTo, showCard, toggledFolds, toggleFolds } from "./place.js";

// Browsers limit how often the address may change, and a drag or a scroll changes it many times a second.
const ADDRESS_DELAY = 150;

const entry = { fields: null, gesture: null, timer: undefined }; // the current one of the browser's history

export function listenToAddress() {
  history.scrollRestoration = "manual";
  window.addEventListener("popstate", openAddress);
  for (const type of ["scroll", "toggle"]) document.addEventListener(type, scheduleAddress, { capture: true });
  // A gesture's last view is written at once, so that Back cannot come first.
  for (const type of ["keyup", "pointerup"]) window.addEventListener(type, () => entry.gesture && writeAddress());
  openAddress();
}

// It runs before the page is drawn, so the entry that it leaves still gets the place where the reader was.
export function recordStep() {
  const fields = viewFields();
  if (entry.fields === null || `${fields}` === `${entry.fields}`) return;
  if (!state.gesture || state.gesture !== entry.gesture) {
    writeAddress();
    history.pushState(null, "", addressOf(fields));
  }
  Object.assign(entry, { fields, gesture: state.gesture });
  showMessage("");
  scheduleAddress();
}

export function writeAddress() {
  clearTimeout(entry.timer);
  if (entry.fields === null) return;
  const address = addressOf(entry.fields);
  if (address !== location.href) history.replaceState(null, "", address);
}

export function showMessage(words) {
  byId("message").hidden = !words;
  byId("message").firstElementChild.textContent = words;
}

function scheduleAddress() {
  clearTimeout(entry.timer);
  entry.timer = setTimeout(writeAddress, ADDRESS_DELAY);
}

// While a live page waits for its first lists, a link's lane or finding is not there yet.
export function openWaitingAddress() {
  if (entry.fields === null && !model.listing) openAddress();
}

function openAddress() {
  clearTimeout(entry.timer);
  entry.fields = null;
  if (model.listing && location.hash) return update();
  const fields = new URLSearchParams(location.hash.slice(1));
  const placeIn = (name) => /^(.*),(-?\d+)$/s.exec(fields.get(name))?.slice(1);
  const [page, row] = ["see", "row"].map(placeIn).map((place) => place && [place[0], Number(place[1])]);
  showMessage(problemsIn(fields).join(" "));
  toggleFolds(fields.getAll("fold"));
  update(stateIn(fields));
  Object.assign(entry, { fields: viewFields(), gesture: null });
  scrollLanesTo(row);
  if (page) return scrollPageTo(page);
  if (model.forecast) return showCard(state.finding);
  scrollPageTo([entry.fields.length ? "timeline" : "top"]);
  revealSelection();
}

function stateIn(fields) {
  const [at, from, to] = ["at", "from", "to"].map((name) => timeIn(fields, name));
  const finding = model.findings.get(fields.get("finding"));
  const flipped = fields.getAll("flip").filter((name) => Object.hasOwn(DEFAULT_FILTERS, name));
  const lanesIn = (name, open) => fields.getAll(name).map((id) => [id, open]);
  const zoomed = (from ?? to) !== null && (to ?? model.end) > (from ?? model.start);
  state.view = finding && !fields.has("fit") ? viewOf(finding) : null;
  return {
    finding: finding?.id ?? null,
    lane: model.lanes.has(fields.get("lane")) ? fields.get("lane") : null,
    at,
    mark: fields.has("change") ? Number(fields.get("change")) : null,
    query: fields.get("q") ?? "",
    filters: { ...DEFAULT_FILTERS, ...Object.fromEntries(flipped.map((name) => [name, !DEFAULT_FILTERS[name]])) },
    narrowed: !fields.has("all"),
    opened: new Map([...lanesIn("open", true), ...lanesIn("closed", false)]),
    held: new Set(),
    view: zoomed ? bounded([from ?? model.start, to ?? model.end]) : fields.has("see") ? state.view : viewHolding(at),
  };
}

// A time of day alone is on the evidence's last day.
function timeIn(fields, name) {
  return fields.has(name)
    ? (parseTime(fields.get(name)) ?? parseTime(`${dateOf(model.end)}T${fields.get(name)}`))
    : null;
}

function problemsIn(fields) {
  const unknown = (name, known) =>
    fields.has(name) && !known.has(fields.get(name)) && `This report has no ${name} “${fields.get(name)}”.`;
  const unreadable = (name) =>
    fields.has(name) &&
    timeIn(fields, name) === null &&
    `“${fields.get(name)}” is not a time; write it in UTC, like ${isoTime(model.end).slice(0, 19)}.`;
  const at = timeIn(fields, "at");
  const outside = at !== null && !fields.has("see") && (at < model.start || at > model.end);
  return [
    unknown("finding", model.findings),
    unknown("lane", model.lanes),
    ...["at", "from", "to"].map(unreadable),
    outside && `${stampOf(at)} is outside the evidence, which ends at ${stampOf(model.end)}.`,
  ].filter(Boolean);
}

function viewFields() {
  const flipped = Object.keys(DEFAULT_FILTERS).filter((name) => state.filters[name] !== DEFAULT_FILTERS[name]);
  return [
    ["finding", state.finding],
    ["lane", state.lane],
    ["at", state.at === null ? null : isoTime(state.at)],
    ["change", state.mark],
    ["from", state.view && isoTime(state.view[0])],
    ["to", state.view && isoTime(state.view[1])],
    ["fit", state.finding && !state.view ? 1 : null],
    ["all", state.finding && !state.narrowed ? 1 : null],
    ["q", state.query || null],
    ...flipped.map((name) => ["flip", name]),
    ...[...state.opened].map(([id, open]) => [open ? "open" : "closed", id]),
  ].filter(([, value]) => value !== null);
}

function addressOf(view) {
  const place = toggledFolds().map((id) => ["fold", id]);
  if (byId("lanes").scrollTop > 0) place.push(["row", lanesPlace()]);
  if (view.length || place.length || scrollY > 0) place.push(["see", pagePlace()]);
  const address = new URL(location.href);
  address.hash = `${new URLSearchParams([...view, ...place])}`.replace(/%(3A|2F|2C)/g, decodeURIComponent);
  return address.href;
}
