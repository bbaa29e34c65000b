// One row of the timeline.

import { element, placed } from "./dom.js";
import { model } from "./model.js";
import { isOpen, marksShown } from "./rows.js";
import { selectedFinding, selectedMark, state } from "./state.js";
import { spellDuration } from "./time.js";

const MARK_WIDTH = 7;
const PIN_WIDTH = 18;
const LETTER_WIDTH = 6.2;
const NAME_ENDING = 16;
const SHORT_KINDS = new Map([
  ["ClusterServiceVersion", "CSV"],
  ["CustomResourceDefinition", "CRD"],
  ["MachineConfigPool", "Pool"],
  ["MutatingWebhookConfiguration", "Webhook"],
  ["ValidatingWebhookConfiguration", "Webhook"],
]);
const MARK_RANKS = { event: 0, change: 1, warning: 2 };
const RESTING_LOOKS = new Set(["ready", "exists", "waiting"]);

// What each drawn bar and mark stands for, for clicks and tooltips.
export const drawn = new WeakMap();

export function drawRow(row, scale) {
  const { lane } = row;
  const node = element(
    "div",
    {
      id: `row-${row.index}`,
      class: lane.kind || lane.finding ? "row" : "row group",
      role: "treeitem",
      "data-id": lane.id,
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
    ),
  );
  node.style.top = `${row.top}px`;
  node.style.height = `${row.height}px`;
  return node;
}

export function lengthOf(bar) {
  return `${bar.until === null ? "at least " : ""}${spellDuration(Math.max(0, (bar.until ?? model.end) - bar.since))}`;
}

function drawLabel(row) {
  const { lane } = row;
  const hidden = lane.children.length - row.shown;
  const faults = lane.faults.filter((each) => each.id === (state.finding ?? each.id));
  const worst = lane.finding ?? faults.find((each) => each.severity === "error") ?? faults[0];
  const label = element(
    "div",
    { class: "label", title: lane.kind ? lane.id : lane.name },
    element("span", { class: "twisty" }, lane.children.length > 0 && (isOpen(row) ? "▾" : "▸")),
    worst && element("span", { class: `sign ${worst.severity}` }),
    lane.kind !== "ClusterOperator" && lane.kind && element("span", { class: "kind" }, shortKind(lane.kind)),
    drawName(lane.name),
    lane.finding && element("span", { class: "subject" }, lane.finding.subject.split("/").at(-1)),
    hidden > 0 && element("span", { class: "count" }, `+${hidden}`),
    lane.share >= 0.005 && element("span", { class: "share" }, `${Math.round(lane.share * 100)}%`),
  );
  label.style.paddingLeft = `${row.depth * 14}px`;
  return label;
}

function shortKind(kind) {
  return SHORT_KINDS.get(kind) ?? kind.split(".")[0];
}

// Pods and versions differ in how their names end, so it is the middle that gives way.
function drawName(name) {
  const cuts = [name.lastIndexOf("/"), name.lastIndexOf("-")];
  const cut = cuts.find((at) => at > 0 && at >= name.length - NAME_ENDING) ?? Math.max(name.length - NAME_ENDING, 0);
  return element("span", { class: "name" }, element("span", {}, name.slice(0, cut)), name.slice(cut));
}

function drawBar(bar, scale, classes) {
  const left = Math.max(scale.x(bar.since), -4);
  const right = Math.min(scale.x(bar.until ?? model.end), scale.width + 4);
  if (right < 0 || left > scale.width) return null;
  const wordings = RESTING_LOOKS.has(bar.look) ? [bar.label] : [`${bar.label} · ${lengthOf(bar)}`, bar.label];
  const label = wordings.find((words) => words.length * LETTER_WIDTH + 8 <= right - left);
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
