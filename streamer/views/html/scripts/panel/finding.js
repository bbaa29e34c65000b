// The panel for a finding.

import { element } from "../common/dom.js";
import { longText } from "../common/long-text.js";
import { model } from "../model.js";
import { drawFields } from "./difference.js";
import { choice, findingChoice, quietly, severityBadge, timeLabel, titled } from "./parts.js";

export function aboutFinding(finding) {
  const symptoms = [...model.findings.values()].filter((each) => each.caused_by.includes(finding.id));
  const causes = finding.caused_by.map((id) => model.findings.get(id)).filter(Boolean);
  const victims = finding.victims > 1 && `${finding.victims.toLocaleString("en")} victims`;
  const facts = [finding.outcome, finding.certainty, finding.period, victims, finding.silenced];
  const commands = finding.check.map((command) => element("pre", { class: "command" }, command));
  return {
    title: [severityBadge(finding), ` ${finding.rule}`],
    body: [
      element("p", {}, finding.summary),
      quietly(`${finding.title}. `, element("br"), facts.filter(Boolean).join(" · ")),
      titled("Set off by", finding.trigger ? aboutTrigger(finding) : []),
      titled(
        "Evidence",
        finding.evidence.map((each) => aboutEvidence(finding, each)),
      ),
      titled("Caused by", causes.map(findingChoice)),
      titled("It led to", symptoms.map(findingChoice)),
      titled("What to do", [finding.remedy && element("p", {}, finding.remedy)]),
      titled("To confirm it", commands),
    ],
  };
}

function aboutTrigger({ id, trigger }) {
  const words = element("span", {}, timeLabel(trigger.at), " ", trigger.summary);
  return [
    choice({ "data-finding": id, "data-evidence": "trigger" }, words),
    drawFields(trigger.fields.map((each) => [each.field, each.old, each.new])),
  ];
}

function aboutEvidence({ id }, { number, at, object, fact, count }) {
  const heading = choice(
    { "data-finding": id, "data-evidence": number },
    element("span", { class: "pin" }, `${number}`),
    element("span", {}, timeLabel(at), " ", element("code", {}, object), count > 1 && ` ×${count}`),
  );
  return element("div", { "data-key": `${at} ${object}` }, heading, element("p", { class: "fact" }, longText(fact)));
}
