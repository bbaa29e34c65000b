// Which lanes are shown, and where.

import { hasTrouble, isFault, lineage, model } from "../model.js";
import { selectedFinding, selectedLane, state } from "../state.js";
import { matchOf, queryWords } from "./search.js";

export const ROW_HEIGHT = 26;
export const STACKED_LABEL_HEIGHT = 20; // on a phone, a lane's name has a line of its own above the bars
const TIER_HEIGHT = 16;
const MOST_RACES = 8;
const RANK_PER_LEVEL = 0.125; // a lane that matches comes before one that only has a match under it

export const layout = { rows: [], rowOf: new Map(), height: 0 };

export function layOut(labelHeight, roots = model.roots) {
  const matches = queryWords().length ? searchLanes() : null;
  const only = narrowedTo(matches);
  const held = [...state.held].map((id) => model.lanes.get(id));
  const pinned = new Set([...(only ?? unasked()), ...held, selectedLane()].flatMap(lineage));
  const ordered = matches ? bestFirst(matches) : (lanes) => lanes;
  Object.assign(layout, { rows: [], rowOf: new Map(), height: 0 });

  function add(lane, depth) {
    const chosen = state.opened.get(lane.id);
    const children = chosen === undefined ? lane.children.filter((each) => pinned.has(each)) : lane.children;
    const shown = chosen === false ? [] : children;
    const match = matches ? (matches.get(lane) ?? null) : undefined;
    const tiers = [lane.under.length, match?.reason].filter(Boolean).length;
    const [top, height] = [layout.height, labelHeight + ROW_HEIGHT + tiers * TIER_HEIGHT];
    const row = { lane, depth, match, top, height, trackTop: top + labelHeight };
    layout.rowOf.set(lane, Object.assign(row, { index: layout.rows.length, shown: shown.length }));
    layout.rows.push(row);
    layout.height += height;
    for (const child of ordered(shown)) add(child, depth + 1);
  }

  for (const lane of ordered(roots.filter((each) => !only || pinned.has(each)))) add(lane, 0);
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

function searchLanes() {
  return new Map([...model.lanes.values()].map((lane) => [lane, matchOf(lane)]).filter(([, match]) => match));
}

function bestFirst(matches) {
  const ranks = new Map();
  for (const [lane, { rank }] of matches) {
    for (const [level, each] of lineage(lane).entries()) {
      ranks.set(each, Math.min(ranks.get(each) ?? Infinity, rank + level * RANK_PER_LEVEL));
    }
  }
  const rankOf = (lane) => ranks.get(lane) ?? Number.MAX_SAFE_INTEGER;
  return (lanes) => lanes.toSorted((one, other) => rankOf(one) - rankOf(other));
}

function narrowedTo(matches) {
  const finding = selectedFinding();
  const lanes = [...(matches?.keys() ?? model.lanes.values())];
  if (state.filters.trouble) return lanes.filter(hasTrouble);
  if (matches) return lanes;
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
  const ids = [...racesShown().flatMap((each) => each.race.ends), ...(selectedFinding()?.lanes ?? [])];
  return [
    ...[...model.lanes.values()].filter((lane) => lane.prominent),
    ...[...ids, `finding ${state.finding}`].map((id) => model.lanes.get(id)),
  ];
}
