// The panel beside the timeline: the selected finding, lane or moment.

import { byId, element } from "./dom.js";
import { lengthOf } from "./lane.js";
import { barsAt, isTrouble, model } from "./model.js";
import { selectEvidence } from "./pointer.js";
import { marksShown } from "./rows.js";
import {
  clearSelection,
  selectedFinding,
  selectedLane,
  selectedMark,
  selectFinding,
  selectLane,
  selectMark,
  state,
} from "./state.js";
import { clockOf, dateOf, stampOf } from "./time.js";

let inspected = { choice: "", lanes: null };

export function paintInspector() {
  // Zooming must not rebuild the panel under someone who is reading it.
  const choice = JSON.stringify([state.finding, state.lane, state.at, state.mark, state.query, state.filters]);
  if (choice === inspected.choice && model.lanes === inspected.lanes) return;
  const renewed = choice === inspected.choice;
  inspected = { choice, lanes: model.lanes };

  const panel = byId("inspector");
  const { scrollTop } = panel;
  const hadFocus = panel.contains(document.activeElement);
  const content = inspection();
  const close = element(
    "button",
    { type: "button", class: "close", "aria-label": "Close", click: clearSelection },
    "×",
  );
  panel.hidden = !content;
  panel.replaceChildren(element("div", {}, close, content));
  const chosen = panel.querySelector("[aria-current=true]");
  panel.scrollTop = renewed ? scrollTop : (chosen?.offsetTop ?? 0) - panel.clientHeight / 3;
  if (hadFocus) (chosen ?? byId("lanes")).focus({ preventScroll: true });
}

function inspection() {
  const [finding, lane] = [selectedFinding(), selectedLane()];
  const back = finding && choiceButton(() => selectFinding(finding.id), `‹ ${finding.rule}`);
  if (lane?.finding) return aboutFinding(lane.finding);
  if (lane) return [back, ...aboutLane(lane)];
  if (state.at !== null) return [back, ...aboutMoment(state.at)];
  return finding && aboutFinding(finding);
}

function aboutFinding(finding) {
  const symptoms = [...model.findings.values()].filter((each) => each.caused_by.includes(finding.id));
  const causes = finding.caused_by.map((id) => model.findings.get(id)).filter(Boolean);
  const facts = [finding.outcome, finding.certainty, finding.period, finding.silenced];
  return [
    element("h2", {}, severityBadge(finding), ` ${finding.rule}`),
    element("p", {}, finding.summary),
    element("p", { class: "quiet" }, `${finding.title}. `, element("br"), facts.filter(Boolean).join(" · ")),
    titled("Evidence", finding.evidence.map(evidenceButton)),
    titled("Caused by", causes.map(findingButton)),
    titled("It led to", symptoms.map(findingButton)),
    titled("What to do", finding.remedy ? [element("p", {}, finding.remedy)] : []),
    titled(
      "To confirm it",
      finding.check.map((command) => element("pre", { class: "command" }, command)),
    ),
  ];
}

function aboutLane(lane) {
  const at = Math.min(state.at ?? model.end, model.end);
  const chosen = selectedMark();
  const marks = marksShown(lane);
  return [
    element("h2", {}, lane.kind ? lane.id : lane.name),
    lane.note && element("p", {}, lane.note),
    titled(`At ${stampOf(at)}`, barsAt(lane, at).map(aboutBar)),
    titled("Findings", chosen ? [] : lane.faults.map(findingButton)),
    titled(
      "Changes and Events",
      marks.flatMap((mark) => [markButton(lane, mark, mark === chosen), mark === chosen && aboutChange(mark)]),
    ),
    lane.omitted && element("p", { class: "quiet" }, `${lane.omitted} more did not fit in this page.`),
  ];
}

function aboutMoment(at) {
  const notable = (bar) => isTrouble(bar) || ["rolling", "working", "silent"].includes(bar.look);
  const busy = model.roots
    .filter((lane) => lane.kind)
    .map((lane) => [lane, barsAt(lane, at).filter(notable)])
    .filter(([, bars]) => bars.length)
    .map(([lane, bars]) =>
      choiceButton(() => selectLane(lane.id, at), `${lane.name}: ${bars.map((bar) => bar.label).join(", ")}`),
    );
  const open = [...model.findings.values()].filter((each) => each.from <= at && at <= (each.to ?? model.end));
  const gaps = model.gaps.filter((gap) => gap.since <= at && at <= (gap.until ?? model.end));
  return [
    element("h2", {}, stampOf(at)),
    gaps.map((gap) => element("p", {}, `A gap in ${gap.kinds.join(", ") || "every kind"}: ${gap.reason}`)),
    titled("Busy or unwell", busy.length ? busy : [element("p", { class: "quiet" }, "No operator.")]),
    titled("Findings", open.map(findingButton)),
  ];
}

function aboutBar(bar) {
  const words = `${bar.label} from ${whenOf(bar.since)}, for ${lengthOf(bar)}`;
  return element("p", {}, element("strong", {}, words), bar.why && `: ${bar.why}`);
}

function aboutChange(mark) {
  if (!mark.fields.length) return null;
  const fields = mark.fields.map(([path, before, after]) => [
    element("dt", {}, path),
    before !== null && element("dd", {}, element("del", {}, before)),
    after !== null && element("dd", {}, element("ins", {}, after)),
  ]);
  return element("dl", { class: "changed", "aria-label": "What changed" }, fields);
}

function markButton(lane, mark, chosen) {
  const button = choiceButton(
    () => selectMark(lane, mark),
    element("i", { class: `mark ${mark.sort}`, role: "img", "aria-label": mark.sort }),
    element("span", { class: "when", title: stampOf(mark.at) }, whenOf(mark.at)),
    element("span", {}, mark.text),
  );
  button.setAttribute("aria-current", chosen);
  return button;
}

function evidenceButton(evidence) {
  return choiceButton(
    () => selectEvidence(evidence),
    element("span", { class: "pin" }, `${evidence.number}`),
    element(
      "span",
      {},
      evidence.at !== null && element("span", { class: "when" }, `${whenOf(evidence.at)} `),
      element("code", {}, evidence.object),
      ` ${evidence.fact}`,
    ),
  );
}

function findingButton(finding) {
  const words = element("span", {}, severityBadge(finding), ` ${finding.summary}`);
  return choiceButton(() => selectFinding(finding.id), words);
}

function whenOf(at) {
  return dateOf(at) === dateOf(model.end) ? clockOf(at) : `${dateOf(at)} ${clockOf(at)}`;
}

function severityBadge({ severity }) {
  return element(
    "span",
    { class: `badge ${severity}` },
    element("span", { class: `sign ${severity}` }),
    ` ${severity}`,
  );
}

function choiceButton(click, ...content) {
  return element("button", { type: "button", class: "choice", click }, content);
}

function titled(title, content) {
  return content.length > 0 && element("section", {}, element("h3", {}, title), content);
}
