// What the search box and the filters let through, how well it matches, and why.

import { element } from "../common/dom.js";
import { isInView, state } from "../state.js";

const [WHOLE_NAME, PART_OF_NAME, NAMESPACE, MESSAGE] = [0, 1, 2, 3];
const LEAD = 24; // characters of a message before the word that matched
const LONGEST_REASON = 240;

export function queryWords() {
  return state.query.toLowerCase().split(/\s+/).filter(Boolean);
}

export function marksShown(lane) {
  const marks = lane.marks.filter((mark) => state.filters[mark.sort]);
  const words = wordsNotIn(`${lane.id} ${lane.name}`);
  return words.length ? marks.filter((mark) => holdsAll(mark.text, words)) : marks;
}

// Until the reader zooms, that includes what the objects recall from before the timeline begins.
export function marksInView(lane) {
  return marksShown(lane).filter((mark) => !state.view || isInView(mark.at));
}

// A lower rank is better. A lane whose own name does not show why it matches gets a reason.
export function matchOf(lane) {
  const query = queryWords().join(" ");
  if ([lane.name, lane.id].some((each) => each.toLowerCase() === query)) return { rank: WHOLE_NAME };
  if (!wordsNotIn(`${lane.kind} ${lane.name}`).length) return { rank: PART_OF_NAME };
  const words = wordsNotIn(`${lane.id} ${lane.name}`);
  if (!words.length) return { rank: NAMESPACE, reason: whereIs(lane) };
  const said = [...lane.bars, ...lane.under].map((bar) => `${bar.label}${bar.why && `: ${bar.why}`}`);
  const text = marksShown(lane).at(-1)?.text ?? said.findLast((each) => holdsAll(each, words));
  return text ? { rank: MESSAGE, reason: around(text, words[0]) } : null;
}

export function highlighted(text) {
  const lower = text.toLowerCase();
  const word = queryWords().find((each) => lower.includes(each));
  if (!word) return text;
  const start = lower.indexOf(word);
  const end = start + word.length;
  return [text.slice(0, start), element("mark", {}, text.slice(start, end)), text.slice(end)];
}

function whereIs({ id }) {
  const [, namespace, name] = id.split("/");
  return name && !wordsNotIn(namespace).length ? `in the namespace ${namespace}` : id;
}

function around(text, word) {
  const start = Math.max(0, text.toLowerCase().indexOf(word) - LEAD);
  return `${start ? "…" : ""}${text.slice(start, start + LONGEST_REASON)}`;
}

function wordsNotIn(name) {
  return queryWords().filter((word) => !name.toLowerCase().includes(word));
}

function holdsAll(text, words) {
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}
