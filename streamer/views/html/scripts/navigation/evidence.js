// From a piece of evidence to the change or Event that it speaks of.

import { SECOND } from "../common/time.js";
import { model } from "../model.js";
import { selectLane, selectMark, state } from "../state.js";

const SAME_MOMENT = 2 * SECOND; // clusters round their times to seconds, and a watch delivers a little later
const SAME_WORDS = 0.7; // the share of its words that an entry from another moment must have

export function selectEvidence({ object, at, fact }) {
  const lane = model.lanes.get(object);
  if (!lane) return;
  const mark = markFor(lane, at, fact);
  if (!mark) return selectLane(object, at);
  Object.assign(state, { query: "", filters: { ...state.filters, [mark.sort]: true } });
  selectMark(lane, mark);
}

// Several entries often share a second, so their words decide, and then their times.
function markFor(lane, at, fact) {
  const words = significantWords(fact);
  const shareIn = (text) => {
    const said = new Set(significantWords(text));
    return words.filter((word) => said.has(word)).length / Math.max(words.length, 1);
  };
  const scored = lane.marks.map((mark) => {
    const distance = Math.abs(mark.at - (at ?? model.end));
    const share = Math.max(shareIn(mark.text), shareIn(`${mark.text} ${mark.fields.flat().join(" ")}`) * 0.9);
    const near = at !== null && distance <= SAME_MOMENT;
    return { mark, distance, score: near ? share + SAME_WORDS : share };
  });
  scored.sort((one, other) => other.score - one.score || one.distance - other.distance);
  return scored.find(({ score }) => score >= SAME_WORDS)?.mark;
}

function significantWords(text) {
  return text.toLowerCase().match(/[\p{L}\d][\p{L}\d.-]+[\p{L}\d]/gu) ?? [];
}
