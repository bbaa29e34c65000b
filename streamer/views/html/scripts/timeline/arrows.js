// Races. An arrow runs from what had to come first to what needed it, so one that points left was too late.

import { shape } from "../common/dom.js";
import { spellDuration } from "../common/time.js";
import { model } from "../model.js";
import { nearestRow, racesShown } from "./rows.js";

const BAR_MIDDLE = 16;
const CLEARANCE = 9; // for the evidence's pins
const CHARACTER_WIDTH = 6.6;

export function drawArrows(scale) {
  return racesShown()
    .map((finding) => drawArrow(finding, scale))
    .filter(Boolean);
}

// On the shaft if that has room, else beside it, and clear of the evidence's pins.
function placeLabel(left, right, width, pins) {
  const room = right - left - width;
  const along = room > 24 ? [0.5, 0.2, 0.8].map((share) => left + room * share) : [];
  const places = [...along, left - width - 14, right + 14].filter((x) => x > 0);
  return places.find((x) => pins.every((pin) => pin < x - CLEARANCE || pin > x + width + CLEARANCE)) ?? places[0];
}

function drawArrow(finding, scale) {
  const { ends, times } = finding.race;
  const [tail, head] = ends.map(nearestRow);
  if (!tail || !head || tail === head) return null;
  const headAt = times[1] ?? finding.from ?? model.end;
  const [x1, x2] = [times[0] ?? headAt, headAt].map(scale.x);
  if (Math.max(x1, x2) < 0 || Math.min(x1, x2) > scale.width) return null;
  const down = Math.sign(head.top - tail.top);
  const [y1, y2] = [tail.trackTop + BAR_MIDDLE, head.trackTop + BAR_MIDDLE - down * CLEARANCE];
  const words = times[0] !== null && times[0] > headAt ? `${spellDuration(times[0] - headAt)} late` : finding.rule;
  const width = words.length * CHARACTER_WIDTH + 12;
  const pins = finding.evidence.filter((each) => each.object === ends[0]).map((each) => scale.x(each.at ?? model.end));
  const labelX = placeLabel(Math.max(Math.min(x1, x2), 0), Math.min(Math.max(x1, x2), scale.width), width, pins);
  const shaft = `M${x1} ${y1}H${x2}V${y2 - down * 6}`;
  return shape(
    "g",
    { class: "race", "data-finding": finding.id },
    shape("path", { class: "halo", d: shaft }),
    shape("path", { class: "shaft", d: shaft }),
    shape("circle", { cx: x1, cy: y1, r: 3.5 }),
    shape("path", { d: `M${x2} ${y2}l-5 ${-down * 9}h10z` }),
    shape("rect", { x: labelX, y: y1 - 8, width, height: 16, rx: 8 }),
    shape("text", { x: labelX + width / 2, y: y1 + 4 }, words),
  );
}
