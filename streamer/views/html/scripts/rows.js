// Which lanes are shown, and where.

import { isFault, isTrouble, lineage, model, NODES_LANE } from "./model.js";
import { selectedFinding, selectedLane, state } from "./state.js";

export const ROW_HEIGHT = 26;
const TIER_HEIGHT = 16;
const MOST_RACES = 8;
const MOST_NODES_UNASKED = 12;

export const layout = { rows: [], rowOf: new Map(), height: 0 };

export function layOut() {
  const only = narrowedTo();
  const pinned = new Set([...(only ?? unasked()), selectedLane()].flatMap(lineage));
  Object.assign(layout, { rows: [], rowOf: new Map(), height: 0 });

  function add(lane, depth) {
    const chosen = state.opened.get(lane.id);
    const children = chosen === undefined ? lane.children.filter((each) => pinned.has(each)) : lane.children;
    const shown = chosen === false ? [] : children;
    const height = ROW_HEIGHT + (lane.under.length ? TIER_HEIGHT : 0);
    const row = { lane, depth, height, top: layout.height, index: layout.rows.length, shown: shown.length };
    layout.rows.push(row);
    layout.rowOf.set(lane, row);
    layout.height += height;
    for (const child of shown) add(child, depth + 1);
  }

  for (const lane of model.roots) if (!only || pinned.has(lane)) add(lane, 0);
}

export function isOpen(row) {
  return row.shown > 0 && row.shown === row.lane.children.length;
}

// A lane that is folded away is stood in for by the nearest one above it.
export function nearestRow(id) {
  return lineage(model.lanes.get(id))
    .map((lane) => layout.rowOf.get(lane))
    .find(Boolean);
}

export function racesShown() {
  const findings = selectedFinding() ? [selectedFinding()] : [...model.findings.values()].filter(isFault);
  return findings.filter((each) => each.race).slice(0, MOST_RACES);
}

export function marksShown(lane) {
  const marks = lane.marks.filter((mark) => state.filters[mark.sort]);
  const words = wordsSought(lane);
  return words.length ? marks.filter((mark) => holdsAll(mark.text, words)) : marks;
}

function narrowedTo() {
  const finding = selectedFinding();
  const lanes = [...model.lanes.values()];
  const tests = [state.query.trim() && matchesQuery, state.filters.trouble && hasTrouble].filter(Boolean);
  if (tests.length) return lanes.filter((lane) => tests.every((test) => test(lane)));
  if (!finding || !state.narrowed) return null;
  return relatives(finding)
    .flatMap((each) => [`finding ${each.id}`, ...(each === finding ? each.lanes : [each.subject])])
    .map((id) => model.lanes.get(id));
}

function relatives(finding) {
  const related = (each) => finding.caused_by.includes(each.id) || each.caused_by.includes(finding.id);
  return [finding, ...[...model.findings.values()].filter(related)];
}

// The lanes that show although nobody opened the one above them.
function unasked() {
  const updated = (lane) => [...lane.bars, ...lane.under].some((bar) => bar.look === "working");
  const nodes = model.lanes.get(NODES_LANE)?.children.filter((lane) => updated(lane) || hasTrouble(lane)) ?? [];
  const ids = [...racesShown().flatMap((each) => each.race.ends), ...(selectedFinding()?.lanes ?? [])];
  return [
    ...(nodes.length <= MOST_NODES_UNASKED ? nodes : []),
    ...[...ids, `finding ${state.finding}`].map((id) => model.lanes.get(id)),
  ];
}

function hasTrouble(lane) {
  return lane.faults.length > 0 || lane.bars.some(isTrouble) || lane.under.some(isTrouble);
}

function matchesQuery(lane) {
  const words = wordsSought(lane);
  if (!words.length || marksShown(lane).length) return true;
  return [...lane.bars, ...lane.under].some((bar) => holdsAll(`${bar.label} ${bar.why}`, words));
}

// The words of the query that the lane's own name does not answer.
function wordsSought(lane) {
  const name = `${lane.id} ${lane.name}`.toLowerCase();
  return state.query
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => !name.includes(word));
}

function holdsAll(text, words) {
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}
