// What the panel's three views share. navigation/controls.js acts on an entry's `data-` attributes.

import { element } from "../common/dom.js";
import { clockOf, dateOf, stampOf } from "../common/time.js";
import { model } from "../model.js";

// Not a <button>, in which Firefox selects no text.
export function choice(attributes, ...content) {
  return element("div", { class: "choice", role: "button", tabindex: 0, ...attributes }, content);
}

export function titled(title, content, key = title) {
  const parts = content.flat().filter(Boolean);
  return parts.length > 0 && element("section", { "data-key": key }, element("h3", {}, title), parts);
}

export function findingChoice(finding) {
  const words = element("span", {}, severityBadge(finding), ` ${finding.summary}`);
  return choice({ "data-key": finding.id, "data-finding": finding.id }, words);
}

export function severityBadge({ severity }) {
  const sign = element("span", { class: `sign ${severity}` });
  return element("span", { class: `badge ${severity}` }, sign, ` ${severity}`);
}

export function timeLabel(at) {
  return at !== null && element("span", { class: "when", title: stampOf(at) }, whenOf(at));
}

export function whenOf(at) {
  return dateOf(at) === dateOf(model.end) ? clockOf(at) : `${dateOf(at)} ${clockOf(at)}`;
}

export function quietly(...content) {
  return element("p", { class: "quiet" }, content);
}
