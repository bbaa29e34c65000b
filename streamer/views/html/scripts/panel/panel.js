// The panel beside the timeline: the selected finding, lane or moment. Its head stays in sight as its body scrolls.

import { keepingPlace } from "../common/anchor.js";
import { byId, element } from "../common/dom.js";
import { patchChildren } from "../common/patch.js";
import { selectedFinding, selectedLane, state } from "../state.js";
import { aboutFinding } from "./finding.js";
import { aboutLane } from "./lane.js";
import { aboutMoment } from "./moment.js";
import { choice, quietly } from "./parts.js";

const inspected = { subject: "", mark: "" };

export function paintPanel() {
  const [panel, body] = [byId("inspector"), byId("inspector-body")];
  const hadFocus = panel.contains(document.activeElement);
  const [subject, mark] = [`${state.finding} ${state.lane}`, `${state.at} ${state.mark}`];
  const about = inspection();
  panel.hidden = !about;
  if (subject !== inspected.subject) body.replaceChildren();
  patchChildren(byId("inspector-title"), element("div", {}, wayBack(), element("h2", {}, about?.title)));
  keepingPlace(body, () => patchChildren(body, element("div", {}, about?.body)));
  const chosen = body.querySelector("[aria-current=true]");
  if (chosen && (subject !== inspected.subject || mark !== inspected.mark)) revealEntry(chosen.parentElement, body);
  if (hadFocus && !panel.contains(document.activeElement)) (chosen ?? byId("lanes")).focus({ preventScroll: true });
  Object.assign(inspected, { subject, mark });
}

function inspection() {
  const [finding, lane] = [selectedFinding(), selectedLane()];
  if (lane) return lane.finding ? aboutFinding(lane.finding) : aboutLane(lane);
  if (state.lane) return noLongerThere(state.lane);
  if (state.at !== null) return aboutMoment(state.at);
  return finding ? aboutFinding(finding) : state.finding && noLongerThere(`Finding ${state.finding}`);
}

function noLongerThere(title) {
  return { title, body: quietly("It is no longer in the report.") };
}

function wayBack() {
  const finding = selectedFinding();
  const away = finding && (state.lane || state.at !== null);
  return away && choice({ "data-key": "back", "data-finding": finding.id }, `‹ ${finding.rule}`);
}

// Its start is what must be seen, and as much of the rest as fits.
function revealEntry(entry, body) {
  const [box, frame] = [entry.getBoundingClientRect(), body.getBoundingClientRect()];
  body.scrollTop += Math.min(box.top - frame.top - 8, Math.max(0, box.bottom - frame.bottom + 8));
}
