// The diagrams: the overview, and the chain of the selected finding, with the selection outlined.

import { byId, wordsIn } from "../common/dom.js";
import { model } from "../model.js";
import { selectedFinding, selectFinding, selectLane, state } from "../state.js";

const PARTS = "figure .box, figure .arrow";

export function paintDiagram() {
  const objects = [state.lane, ...(selectedFinding()?.lanes ?? [])];
  for (const figure of byId("chains").children) {
    figure.toggleAttribute("data-chosen", wordsIn(figure, "for").includes(state.finding));
  }
  for (const part of document.querySelectorAll(PARTS)) {
    const named = wordsIn(part, "objects").some((id) => objects.includes(id));
    part.toggleAttribute("data-chosen", named || wordsIn(part, "findings").includes(state.finding));
  }
}

// Whether the click was on something that the timeline can show.
export function chooseInDiagram(target) {
  const part = target.closest(PARTS);
  if (!part) return false;
  const lane = wordsIn(part, "objects").find((id) => model.lanes.has(id));
  const finding = wordsIn(part, "findings").find((id) => model.findings.has(id));
  if (lane) selectLane(lane);
  else if (finding) selectFinding(finding);
  return Boolean(lane ?? finding);
}
