// The diagrams: the overview, and the chain of the selected finding, with the selection outlined.

import { byId } from "./dom.js";
import { model } from "./model.js";
import { selectedFinding, selectFinding, selectLane, state } from "./state.js";

const PARTS = "figure .box, figure .arrow";

export function paintDiagram() {
  const objects = [state.lane, ...(selectedFinding()?.lanes ?? [])];
  for (const figure of byId("chains").children) figure.hidden = !listIn(figure, "for").includes(state.finding);
  for (const part of document.querySelectorAll(PARTS)) {
    const named = listIn(part, "objects").some((id) => objects.includes(id));
    part.classList.toggle("chosen", named || listIn(part, "findings").includes(state.finding));
  }
}

// Whether the click was on something that the timeline can show.
export function chooseInDiagram(target) {
  const part = target.closest(PARTS);
  if (!part) return false;
  const lane = listIn(part, "objects").find((id) => model.lanes.has(id));
  const finding = listIn(part, "findings").find((id) => model.findings.has(id));
  if (lane) selectLane(lane);
  else if (finding) selectFinding(finding);
  return Boolean(lane ?? finding);
}

function listIn(node, name) {
  return (node.dataset[name] ?? "").split(" ").filter(Boolean);
}
