// The panel for a moment: what was busy or unwell then.

import { element } from "../common/dom.js";
import { stampOf } from "../common/time.js";
import { barsAt, isTrouble, model } from "../model.js";
import { choice, findingChoice, quietly, titled } from "./parts.js";

export function aboutMoment(at) {
  const notable = (bar) => isTrouble(bar) || ["rolling", "working", "silent"].includes(bar.look);
  const busy = [...model.lanes.values()]
    .filter((lane) => lane.kind && (!lane.parent || lane.prominent))
    .map((lane) => [lane, barsAt(lane, at).filter(notable)])
    .filter(([, bars]) => bars.length)
    .map(([lane, bars]) => {
      const words = `${lane.name}: ${bars.map((bar) => bar.label).join(", ")}`;
      return choice({ "data-key": lane.id, "data-lane": lane.id, "data-at": at }, words);
    });
  const open = [...model.findings.values()].filter((each) => each.from <= at && at <= (each.to ?? model.end));
  const gaps = model.gaps.filter((gap) => gap.since <= at && at <= (gap.until ?? model.end));
  return {
    title: stampOf(at),
    body: [
      gaps.map((gap) => element("p", {}, `A gap in ${gap.kinds.join(", ") || "every kind"}: ${gap.reason}`)),
      titled("Busy or unwell", busy.length ? busy : [quietly("Nothing.")]),
      titled("Findings", open.map(findingChoice)),
    ],
  };
}
