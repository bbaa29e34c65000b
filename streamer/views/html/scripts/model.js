// The page's data, linked up: lanes as a tree, and findings with their times.

import { parseTime } from "./common/time.js";

const MOST_FINDINGS_UNFOLDED = 6;
const SEVERITY_LOOKS = { error: "broken", warning: "impaired", info: "silent" };

export const model = {};

export function loadModel(json) {
  const data = JSON.parse(json);
  const findings = data.findings.map(findingOf);
  const lanes = [...findingLanes(findings, data), ...data.lanes].map((each) => laneOf(each, data.values));
  Object.assign(model, data, {
    findings: new Map(findings.map((each) => [each.id, each])),
    lanes: new Map(lanes.map((each) => [each.id, each])),
    roots: [],
    end: data.evidence[1],
    start: lanes.reduce(
      (first, lane) => Math.min(first, lane.bars[0]?.since ?? first, lane.marks[0]?.at ?? first),
      data.home[0],
    ),
  });
  for (const lane of lanes) {
    lane.parent = model.lanes.get(lane.parent);
    (lane.parent?.children ?? model.roots).push(lane);
  }
  for (const finding of findings.filter(isFault)) {
    for (const id of finding.lanes) model.lanes.get(id)?.faults.push(finding);
  }
}

export function isFault(finding) {
  return finding.severity !== "info";
}

export function lineage(lane) {
  return lane ? [lane, ...lineage(lane.parent)] : [];
}

export function barsAt(lane, at) {
  return [...lane.bars, ...lane.under].filter((bar) => bar.since <= at && at < (bar.until ?? model.end + 1));
}

export function hasTrouble(lane) {
  return lane.faults.length > 0 || lane.bars.some(isTrouble) || lane.under.some(isTrouble);
}

export function isTrouble(bar) {
  return bar.look === "broken" || bar.look === "impaired";
}

function findingOf({ finding, ...words }) {
  const race = finding.race;
  return {
    ...finding,
    ...words,
    from: parseTime(finding.from),
    to: parseTime(finding.to),
    evidence: finding.evidence.map((each, index) => ({ ...each, at: parseTime(each.at), number: index + 1 })),
    trigger: finding.trigger && { ...finding.trigger, at: parseTime(finding.trigger.at) },
    race: race && { ends: [race.first, race.then], times: [parseTime(race.first_at), parseTime(race.then_at)] },
  };
}

// The first few faults have lanes at the top. The rest, and the notes, are folded into one.
function findingLanes(findings, data) {
  const foremost = findings.filter(isFault).slice(0, MOST_FINDINGS_UNFOLDED);
  const lanes = findings.map((finding) => ({
    id: `finding ${finding.id}`,
    kind: "",
    name: `${finding.caused_by.length ? "↳ " : ""}${finding.rule}`,
    parent: foremost.includes(finding) ? "" : "findings",
    finding,
    bars: [
      [
        finding.from ?? data.home[0],
        finding.to,
        SEVERITY_LOOKS[finding.severity],
        finding.subject.split("/").at(-1),
        finding.summary,
      ],
    ],
  }));
  const name = findings.filter(isFault).length > foremost.length ? "More findings" : "Notes";
  return findings.length > foremost.length ? [...lanes, { id: "findings", kind: "", name }] : lanes;
}

function laneOf({ bars = [], under = [], marks = [], ...lane }, values) {
  return {
    ...lane,
    children: [],
    faults: [],
    bars: bars.map(barOf),
    under: under.map(barOf),
    marks: marksOf(marks, values),
  };
}

// A mark is known by its time and its turn among those of that time, which holds when a live page is updated.
function marksOf(marks, values) {
  let turn = 0;
  return marks.map(([at, sort, text, fields], index) => {
    turn = marks[index - 1]?.[0] === at ? turn + 1 : 0;
    return { at, turn, sort, text, fields: fields.map((field) => field.map((each) => values[each] ?? null)) };
  });
}

function barOf([since, until, look, label, why]) {
  return { since, until, look, label, why };
}
