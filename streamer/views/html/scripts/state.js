// What the reader has chosen. Whatever changes it calls `update`, and the page is drawn again from it.

import { SECOND } from "./common/time.js";
import { lineage, model } from "./model.js";

const NARROWEST_VIEW = 200;

export const DEFAULT_FILTERS = { trouble: false, change: true, event: true, warning: true };
export const NO_SELECTION = { finding: null, lane: null, at: null, mark: null };

export const state = {
  ...NO_SELECTION,
  view: null, // null: the whole period, which grows with a live page
  query: "",
  filters: DEFAULT_FILTERS,
  narrowed: true, // to the lanes of the selected finding
  opened: new Map(), // by lane: what the reader opened or closed
  held: new Set(), // lanes that were shown before a live page's update, and so stay
  reveal: false, // scroll to the selected lane, once
  gesture: null, // the updates of one gesture, such as a drag, are one step in the browser's history
};

const painters = [];

export function onUpdate(...added) {
  painters.push(...added);
}

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const paint of painters) paint();
}

export function asGesture(gesture, action) {
  state.gesture = gesture;
  action();
  state.gesture = null;
}

// The choice of lanes starts afresh.
export function unopened() {
  return { opened: new Map(), held: new Set() };
}

export function selectedFinding() {
  return model.findings.get(state.finding);
}

export function selectedLane() {
  return model.lanes.get(state.lane);
}

export function currentView() {
  return state.view ?? padded(...model.home, 0.015);
}

export function isInView(at) {
  const [from, to] = currentView();
  return from <= at && at <= to;
}

export function momentInView() {
  return state.at !== null && (!state.view || isInView(state.at)) ? state.at : null;
}

export function padded(from, to, share) {
  const margin = Math.max((to - from) * share, SECOND);
  return [from - margin, to + margin];
}

export function bounded([from, to]) {
  const [earliest, latest] = padded(model.start, model.end, 0.5);
  const length = Math.min(Math.max(to - from, NARROWEST_VIEW), latest - earliest);
  const start = Math.min(Math.max((from + to - length) / 2, earliest), latest - length);
  return [start, start + length].map(Math.round);
}

export function zoom(factor, around) {
  const [from, to] = currentView();
  const anchor = around ?? (state.at !== null && isInView(state.at) ? state.at : (from + to) / 2);
  update({ view: bounded([anchor - (anchor - from) * factor, anchor + (to - anchor) * factor]) });
}

export function pan(share) {
  const [from, to] = currentView();
  update({ view: bounded([from + (to - from) * share, to + (to - from) * share]) });
}

// The whole of a fault, unless that would squeeze its race and most of its evidence into a corner.
export function viewOf(finding) {
  const known = (times) => times.filter((at) => at !== null);
  const extent = (times) => [Math.min(...times), Math.max(...times)];
  const length = ([from, to]) => to - from;
  const events = known([...finding.evidence.map((each) => each.at), ...(finding.race?.times ?? [])]);
  const all = known([finding.from, finding.to ?? model.end, ...events]);
  if (all.length < 2) return null;
  const [early, late] = padded(...extent(known(finding.race?.times ?? [])), 1);
  const near = events.filter((at) => early <= at && at <= late);
  const crux = near.length > events.length / 2 && length(extent(near)) > SECOND ? near : events;
  const squeezed = finding.race && length(extent(crux)) > SECOND && length(extent(crux)) < length(extent(all)) / 4;
  return bounded(padded(...extent(squeezed ? crux : all), 0.15));
}

export function viewHolding(at) {
  const [from, to] = currentView();
  return at === null || isInView(at) ? state.view : bounded([at - (to - from) / 2, at + (to - from) / 2]);
}

export function selectFinding(id) {
  const finding = model.findings.get(id);
  if (!finding) return;
  update({ ...NO_SELECTION, finding: id, view: viewOf(finding), narrowed: true, query: "", ...unopened() });
}

export function clearSelection() {
  update({ ...NO_SELECTION, view: state.finding ? null : state.view });
}

export function selectLane(id, at = null, mark = null) {
  for (const above of lineage(model.lanes.get(id)?.parent)) {
    if (state.opened.get(above.id) === false) state.opened.delete(above.id);
  }
  update({ lane: id, at, mark, view: mark !== null && !state.view ? null : viewHolding(at), reveal: true });
}

export function selectMark(lane, mark) {
  selectLane(lane.id, mark.at, mark.turn);
}

export function selectedMark() {
  return selectedLane()?.marks.find((each) => each.at === state.at && each.turn === state.mark);
}

export function setOpen(lane, open) {
  state.opened.set(lane.id, open);
  update();
}
