// Draw the timeline. Only the rows in sight exist, so thousands of lanes cost no more than thirty.

import { drawArrows } from "./arrows.js";
import { byId, element, placed } from "./dom.js";
import { drawRow } from "./lane.js";
import { model } from "./model.js";
import { layOut, layout, ROW_HEIGHT } from "./rows.js";
import { currentScale } from "./scale.js";
import { selectedFinding, selectedLane, state } from "./state.js";
import { clockOf, dateOf, ticksBetween } from "./time.js";

const TICK_SPACING = 90;
const OVERSCAN = 8 * ROW_HEIGHT;

export function paintTimeline() {
  layOut();
  byId("sheet").style.height = `${layout.height + 8}px`;
  const scale = currentScale();
  const ticks = model.lanes.size ? ticksBetween(scale.from, scale.to, scale.width / TICK_SPACING) : [];
  byId("date").textContent = model.lanes.size ? `${dateOf(Math.max(scale.from, model.start))}, UTC` : "";
  byId("axis").replaceChildren(
    ...ticks
      .filter(({ at }) => scale.x(at) > 24 && scale.x(at) < scale.width - 24)
      .map(({ at, label }) => placed(element("span", { class: "tick" }, label), scale.x(at))),
    ...(state.at === null ? [] : [placed(element("span", { class: "moment" }, clockOf(state.at)), scale.x(state.at))]),
  );
  byId("backdrop").replaceChildren(...drawBackdrop(scale, ticks).filter(Boolean));
  byId("arrows").replaceChildren(...drawArrows(scale));
  byId("lanes-notice").textContent = lanesNotice();
  revealSelection();
  paintRows();
}

export function paintRows() {
  const lanes = byId("lanes");
  const [top, bottom] = [lanes.scrollTop - OVERSCAN, lanes.scrollTop + lanes.clientHeight + OVERSCAN];
  const chosen = layout.rowOf.get(selectedLane());
  const scale = currentScale();
  const inSight = layout.rows.filter((row) => (row.top >= top && row.top <= bottom) || row === chosen);
  byId("rows").replaceChildren(...inSight.map((row) => drawRow(row, scale)));
  if (chosen) lanes.setAttribute("aria-activedescendant", `row-${chosen.index}`);
  else lanes.removeAttribute("aria-activedescendant");
  paintLanesBelow();
}

// Scrollbars are often hidden, and the lane at fault can be the fortieth.
function paintLanesBelow() {
  const [lanes, button] = [byId("lanes"), byId("lanes-below")];
  const below = layout.rows.filter((row) => row.top + row.height / 2 > lanes.scrollTop + lanes.clientHeight);
  const faulty = below.filter((row) => row.lane.faults.length);
  const among = faulty.length ? `, among them ${faulty[0].lane.name}, which is part of a fault` : "";
  button.hidden = layout.height <= lanes.clientHeight;
  button.textContent = below.length ? `↓ ${below.length} more below${among}` : "↑ Back to the first lane";
  button.onclick = () => lanes.scrollTo({ top: ((faulty[0] ?? below[0])?.top ?? 0) - ROW_HEIGHT });
}

function drawBackdrop(scale, ticks) {
  function band(classes, since, until, words) {
    const [left, right] = [Math.max(scale.x(since), -2), Math.min(scale.x(until), scale.width + 2)];
    const node = element("div", { class: classes }, right - left > 200 && words && element("span", {}, words));
    return right >= left && placed(node, left, Math.max(right - left, 2));
  }
  const finding = selectedFinding();
  return [
    ...ticks.map(({ at }) => placed(element("div", { class: "gridline" }), scale.x(at))),
    band("unwatched", scale.from, model.evidence[0]),
    finding && finding.from !== null && band("harm", finding.from, finding.to ?? model.end),
    ...model.gaps.map((gap) => band("gap", gap.since, gap.until ?? model.end, `gap: ${gap.reason}`)),
    state.at !== null && placed(element("div", { class: "cursor" }), scale.x(state.at)),
  ];
}

function revealSelection() {
  const row = layout.rowOf.get(selectedLane());
  const lanes = byId("lanes");
  if (row && state.reveal) {
    lanes.scrollTop = Math.min(Math.max(lanes.scrollTop, row.top + row.height - lanes.clientHeight), row.top);
  }
  state.reveal = false;
}

function lanesNotice() {
  if (!model.lanes.size) return "The evidence has nothing to put on a timeline.";
  if (!layout.rows.length) return "No lane matches.";
  return model.omitted ? `${model.omitted.toLocaleString("en")} more objects did not fit in this page.` : "";
}
