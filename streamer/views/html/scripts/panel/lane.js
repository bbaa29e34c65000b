// The panel for a lane: its state, and its changes and Events within the period in view.

import { element } from "../common/dom.js";
import { longText } from "../common/long-text.js";
import { stampOf } from "../common/time.js";
import { barsAt, model } from "../model.js";
import { currentView, momentInView, selectedMark, state } from "../state.js";
import { lengthOf } from "../timeline/lane.js";
import { highlighted, marksInView, marksShown } from "../timeline/search.js";
import { drawFields } from "./difference.js";
import { choice, findingChoice, quietly, timeLabel, titled, whenOf } from "./parts.js";

export function aboutLane(lane) {
  const at = Math.min(momentInView() ?? Math.round(currentView()[1]), model.end);
  const [chosen, marks] = [selectedMark(), marksInView(lane)];
  const entries = marks.map((mark) => aboutMark(lane, mark, mark === chosen));
  return {
    title: laneTitle(lane),
    body: [
      lane.note && element("p", {}, lane.note),
      titled(`At ${stampOf(at - (at % 1000))}`, barsAt(lane, at).map(aboutBar), "state"),
      titled("Findings", lane.faults.map(findingChoice)),
      titled(
        `Changes and Events${state.view ? " in view" : ""}`,
        [outOfView(marksShown(lane).length - marks.length), entries],
        "entries",
      ),
      lane.omitted && quietly(`${lane.omitted} more did not fit in this page.`),
    ],
  };
}

function laneTitle({ id, kind, name }) {
  const isObject = id.startsWith(`${kind}/`);
  const prefix = isObject ? id.slice(0, id.lastIndexOf("/") + 1) : kind && `${kind} `;
  return [element("span", { class: "quiet" }, prefix), isObject ? id.slice(prefix.length) : name];
}

function aboutBar(bar) {
  const words = `${bar.label} from ${whenOf(bar.since)}, for ${lengthOf(bar)}`;
  return element("p", { class: "said" }, element("strong", {}, words), bar.why && [": ", longText(bar.why)]);
}

function outOfView(count) {
  const button = element("button", { type: "button", id: "zoom-lane", class: "link" }, "Zoom out to all");
  return count > 0 && quietly(`${count} more outside this period. `, button);
}

// An entry shows three lines until it is selected.
function aboutMark(lane, mark, chosen) {
  const entry = choice(
    { "data-lane": lane.id, "data-at": mark.at, "data-mark": mark.turn, "aria-current": chosen },
    element("i", { class: `mark ${mark.sort}`, role: "img", "aria-label": mark.sort }),
    timeLabel(mark.at),
    element("span", { class: "said" }, highlighted(mark.text)),
  );
  return element(
    "div",
    { class: "entry", "data-key": `${mark.at} ${mark.turn}` },
    entry,
    chosen && drawFields(mark.fields),
  );
}
