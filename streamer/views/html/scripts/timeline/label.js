// A row's name.

import { element } from "../common/dom.js";
import { state } from "../state.js";
import { isOpen } from "./rows.js";
import { highlighted } from "./search.js";

const INDENT = 14;
const NAME_ENDING = 12;
const SHORT_KINDS = new Map([
  ["ClusterOperator", ""],
  ["ClusterServiceVersion", "CSV"],
  ["CustomResourceDefinition", "CRD"],
  ["MachineConfigPool", "Pool"],
  ["MutatingWebhookConfiguration", "Webhook"],
  ["PersistentVolumeClaim", "PVC"],
  ["PodDisruptionBudget", "PDB"],
  ["ValidatingWebhookConfiguration", "Webhook"],
  ["step", ""],
]);

export function drawLabel(row) {
  const { lane } = row;
  const hidden = lane.children.length - row.shown;
  const faults = lane.faults.filter((each) => each.id === (state.finding ?? each.id));
  const worst = lane.finding ?? faults.find((each) => each.severity === "error") ?? faults[0];
  const kind = SHORT_KINDS.get(lane.kind) ?? lane.kind.split(".")[0];
  const aside = lane.finding ? lane.finding.subject.split("/").at(-1) : lane.namespace;
  const label = element(
    "div",
    { class: "label", title: lane.kind ? lane.id : lane.name },
    element("span", { class: "twisty" }, lane.children.length > 0 && (isOpen(row) ? "▾" : "▸")),
    worst && element("span", { class: `sign ${worst.severity}` }),
    kind && element("span", { class: "kind" }, highlighted(kind)),
    drawName(lane.name),
    aside && element("span", { class: "subject" }, highlighted(aside)),
    hidden > 0 && element("span", { class: "count" }, `+${hidden}`),
    lane.share >= 0.005 && element("span", { class: "share" }, `${Math.round(lane.share * 100)}%`),
  );
  label.style.paddingLeft = `${row.depth * INDENT}px`;
  return label;
}

// Pods and versions differ in how their names end, so a name that does not fit loses its middle.
function drawName(name) {
  const dash = name.indexOf("-", name.length - NAME_ENDING);
  const cut = dash > NAME_ENDING ? dash : name.length;
  const parts = [name.slice(0, cut), name.slice(cut)].map((part) => element("span", {}, highlighted(part)));
  return element("span", { class: "name" }, parts);
}
