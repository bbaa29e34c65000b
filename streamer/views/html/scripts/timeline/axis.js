// The time axis, and the lines and bands behind the lanes.

import { element, placed } from "../common/dom.js";
import { clockOf, dateOf, ticksBetween } from "../common/time.js";
import { model } from "../model.js";
import { selectedFinding, state } from "../state.js";

const TICK_SPACING = 90;
const TICK_MARGIN = 26;

export function dateLabel(scale) {
  return model.lanes.size ? `${dateOf(Math.max(scale.from, model.start))}, UTC` : "";
}

export function drawAxis(scale) {
  const ticks = ticksOf(scale)
    .filter(({ at }) => scale.x(at) > TICK_MARGIN && scale.x(at) < scale.width - TICK_MARGIN)
    .map(({ at, label }) => placed(element("span", { class: "tick" }, label), scale.x(at)));
  if (state.at === null) return ticks;
  return [...ticks, placed(element("span", { class: "moment" }, clockOf(state.at)), scale.x(state.at))];
}

export function drawBackdrop(scale) {
  function band(classes, since, until) {
    const [left, right] = [Math.max(scale.x(since), -2), Math.min(scale.x(until), scale.width + 2)];
    const node = element("div", { class: classes });
    return right >= left && placed(node, left, Math.max(right - left, 2));
  }
  const finding = selectedFinding();
  return [
    ...ticksOf(scale).map(({ at }) => placed(element("div", { class: "gridline" }), scale.x(at))),
    band("unwatched", scale.from, model.evidence[0]),
    finding && finding.from !== null && band("harm", finding.from, finding.to ?? model.end),
    ...model.gaps.map((gap) => band("gap", gap.since, gap.until ?? model.end)),
    state.at !== null && placed(element("div", { class: "cursor" }), scale.x(state.at)),
  ].filter(Boolean);
}

function ticksOf(scale) {
  return model.lanes.size ? ticksBetween(scale.from, scale.to, scale.width / TICK_SPACING) : [];
}
