// Draw the timeline. Only the rows in sight exist, so thousands of lanes cost no more than thirty.

import { windowFrame } from "../common/anchor.js";
import { byId } from "../common/dom.js";
import { model } from "../model.js";
import { selectedLane, state } from "../state.js";
import { drawArrows } from "./arrows.js";
import { dateLabel, drawAxis, drawBackdrop } from "./axis.js";
import { drawRow } from "./lane.js";
import { layOut, layout, ROW_HEIGHT, STACKED_LABEL_HEIGHT } from "./rows.js";
import { currentScale } from "./scale.js";

const OVERSCAN = 8 * ROW_HEIGHT;
const PHONE = matchMedia("(max-width: 640px)"); // as in styles/narrow.css

const drawnRows = new Map();

export function paintTimeline() {
  layOut(PHONE.matches ? STACKED_LABEL_HEIGHT : 0);
  byId("sheet").style.height = `${layout.height + 8}px`;
  const scale = currentScale();
  byId("date").textContent = dateLabel(scale);
  byId("axis").replaceChildren(...drawAxis(scale));
  byId("backdrop").replaceChildren(...drawBackdrop(scale));
  byId("arrows").replaceChildren(...drawArrows(scale));
  byId("lanes-notice").textContent = lanesNotice();
  if (state.reveal) revealSelection();
  state.reveal = false;
  for (const node of drawnRows.values()) node.remove();
  drawnRows.clear();
  paintRows();
}

// A scroll leaves the rows that exist alone: one may be under a finger.
export function paintRows() {
  const lanes = byId("lanes");
  const [top, bottom] = [lanes.scrollTop - OVERSCAN, lanes.scrollTop + lanes.clientHeight + OVERSCAN];
  const chosen = layout.rowOf.get(selectedLane());
  const scale = currentScale();
  const inSight = new Set(layout.rows.filter((row) => (row.top >= top && row.top <= bottom) || row === chosen));
  for (const [row, node] of drawnRows) if (!inSight.has(row) && drawnRows.delete(row)) node.remove();
  let next = byId("rows").firstChild;
  for (const row of inSight) {
    if (drawnRows.has(row)) next = drawnRows.get(row).nextSibling;
    else
      drawnRows.set(
        row,
        byId("rows").insertBefore(Object.assign(drawRow(row, scale), { id: `row-${row.index}` }), next),
      );
  }
  if (chosen) lanes.setAttribute("aria-activedescendant", `row-${chosen.index}`);
  else lanes.removeAttribute("aria-activedescendant");
  paintLanesBelow();
}

// How far the lanes are scrolled, as a lane and the pixels past its top. That holds when lanes come and go above it.
export function lanesPlace() {
  const { scrollTop, clientHeight } = byId("lanes");
  const inSight = (row) => row && row.top + row.height > scrollTop && row.top < scrollTop + clientHeight;
  const row = [layout.rowOf.get(selectedLane())].find(inSight) ?? (scrollTop > 0 && layout.rows.find(inSight));
  return row ? [row.lane.id, Math.round(scrollTop - row.top)] : null;
}

export function scrollLanesTo(place) {
  const row = layout.rowOf.get(model.lanes.get(place?.[0]));
  if (place && !row) return;
  byId("lanes").scrollTop = row ? row.top + place[1] : 0;
  paintRows();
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

// On a narrow screen the panel lies over the foot of the page, and must not hide the lane that it is about.
export function revealSelection() {
  const [row, lanes, panel] = [layout.rowOf.get(selectedLane()), byId("lanes"), byId("inspector")];
  if (!row) return;
  lanes.scrollTop = Math.min(Math.max(lanes.scrollTop, row.top + row.height - lanes.clientHeight), row.top);
  const covering = !panel.hidden && getComputedStyle(panel).position === "fixed";
  const floor = covering ? panel.getBoundingClientRect().top : windowFrame().bottom;
  scrollBy(0, Math.max(0, byId("sheet").getBoundingClientRect().top + row.top + row.height - floor));
}

function lanesNotice() {
  if (model.listing) return "The first lists are still coming in.";
  if (!model.lanes.size) return "The evidence has nothing to put on a timeline.";
  if (!layout.rows.length) return "No lane matches.";
  return model.omitted ? `${model.omitted.toLocaleString("en")} more objects did not fit in this page.` : "";
}
