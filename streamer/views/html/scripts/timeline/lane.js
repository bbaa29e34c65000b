// One row of the timeline.

import { element, placed } from "../common/dom.js";
import { spellDuration } from "../common/time.js";
import { model } from "../model.js";
import { selectedFinding, selectedMark, state } from "../state.js";
import { drawLabel } from "./label.js";
import { isOpen } from "./rows.js";
import { highlighted, marksShown } from "./search.js";

const MARK_WIDTH = 7;
const PIN_WIDTH = 18;
const LETTER_WIDTH = 6.2;
const BOLD_LETTER_WIDTH = 6.9;
const MARK_RANKS = { event: 0, change: 1, warning: 2 };
const RESTING_LOOKS = new Set(["ready", "exists", "waiting", "gone"]);

// What each drawn bar and mark stands for, for clicks and tooltips.
export const drawn = new WeakMap();

export function drawRow(row, scale) {
  const { lane } = row;
  const node = element(
    "div",
    {
      class: lane.kind || lane.finding ? "row" : "row group",
      role: "treeitem",
      "data-id": lane.id,
      "data-context": row.match === null ? "" : undefined,
      "aria-label": `${lane.kind} ${lane.name}, ${[lane.bars.at(-1)?.label, lane.under.at(-1)?.label].join(" ")}`,
      "aria-level": row.depth + 1,
      "aria-expanded": lane.children.length ? isOpen(row) : undefined,
      "aria-selected": lane.id === state.lane,
    },
    drawLabel(row),
    element(
      "div",
      { class: "track" },
      lane.bars.map((bar) => drawBar(bar, scale, "bar")),
      lane.under.map((bar) => drawBar(bar, scale, "bar under")),
      drawAbsence(lane, scale),
      drawMarks(lane, scale),
      drawPins(lane, scale),
      row.match?.reason && element("div", { class: "reason" }, highlighted(row.match.reason)),
    ),
  );
  node.style.top = `${row.top}px`;
  node.style.height = `${row.height}px`;
  return node;
}

export function lengthOf(bar) {
  return `${bar.until === null ? "at least " : ""}${spellDuration(Math.max(0, (bar.until ?? model.end) - bar.since))}`;
}

function drawBar(bar, scale, classes) {
  const left = Math.max(scale.x(bar.since), -4);
  const right = Math.min(scale.x(bar.until ?? model.end), scale.width + 4);
  if (right < 0 || left > scale.width) return null;
  const wordings = RESTING_LOOKS.has(bar.look) ? [bar.label] : [`${bar.label} · ${lengthOf(bar)}`, bar.label];
  const letter = bar.look === "broken" ? BOLD_LETTER_WIDTH : LETTER_WIDTH;
  const label = wordings.find((words) => words.length * letter + 8 <= right - left);
  const node = placed(element("div", { class: `${classes} ${bar.look}` }, label), left, Math.max(right - left, 3));
  drawn.set(node, { bar });
  return node;
}

function drawAbsence(lane, scale) {
  if (!lane.kind || lane.bars.length || lane.under.length || lane.marks.length) return null;
  return placed(element("div", { class: "unseen" }, "no record of it"), 0, scale.width);
}

// Marks that would overlap are drawn as one: the selected one, else the gravest.
function drawMarks(lane, scale) {
  const chosen = selectedMark();
  const rank = (mark) => (mark === chosen ? Infinity : MARK_RANKS[mark.sort]);
  const heaps = new Map();
  for (const mark of marksShown(lane)) {
    if (mark.at < scale.from || mark.at > scale.to) continue;
    const place = Math.round(scale.x(mark.at) / MARK_WIDTH);
    const heap = heaps.get(place) ?? { mark, count: 0 };
    heaps.set(place, { mark: rank(mark) > rank(heap.mark) ? mark : heap.mark, count: heap.count + 1 });
  }
  return [...heaps.values()].map((heap) => {
    const node = element("i", { class: `mark ${heap.mark.sort}${heap.mark === chosen ? " chosen" : ""}` });
    drawn.set(node, heap);
    return placed(node, scale.x(heap.mark.at));
  });
}

function drawPins(lane, scale) {
  let free = -Infinity;
  return (selectedFinding()?.evidence ?? [])
    .filter((each) => each.object === lane.id)
    .map((evidence) => ({ evidence, x: scale.x(evidence.at ?? model.end) }))
    .sort((one, other) => one.x - other.x)
    .map(({ evidence, x }) => {
      const node = placed(element("span", { class: "pin" }, `${evidence.number}`), Math.max(x, free));
      free = Math.max(x, free) + PIN_WIDTH;
      drawn.set(node, { evidence });
      return node;
    });
}
