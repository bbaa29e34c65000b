// A change's fields, before and after. Of a long value, the part that differs is shown, and the whole on request.

import { element } from "../common/dom.js";
import { leftOut, longText, withWholeButton } from "../common/long-text.js";
import { commonEnds } from "../common/patch.js";

const SHORT_VALUE = 80;
const CONTEXT = 40; // characters that stay on each side of a difference
const MOST_COMPARISONS = 1_000_000;

export function drawFields(fields) {
  if (!fields.length) return null;
  const rows = fields.map(([path, before, after]) => [element("dt", {}, path), drawValues(before, after)]);
  return element("dl", { class: "changed", "aria-label": "What changed" }, rows);
}

function drawValues(before, after) {
  const line = (tag, content) => content !== null && element(tag, {}, content);
  if (before === null || after === null || Math.max(before.length, after.length) <= SHORT_VALUE) {
    return element("dd", {}, line("del", before && longText(before)), line("ins", after && longText(after)));
  }
  const [old, now] = compareWords(before, after).map(drawRuns);
  const lines = [line("del", old), line("ins", now)];
  return lines.some((each) => each.querySelector(".rest")) ? withWholeButton("dd", lines) : element("dd", {}, lines);
}

function drawRuns(runs) {
  return runs.map(({ text, shared }, index) => {
    if (!shared) return element("mark", {}, text);
    const [start, end] = [index > 0 ? CONTEXT : 0, text.length - (index < runs.length - 1 ? CONTEXT : 0)];
    return end - start < CONTEXT ? text : [text.slice(0, start), leftOut(text.slice(start, end)), text.slice(end)];
  });
}

// Each side as runs of words that the other side has too, or lacks.
function compareWords(before, after) {
  const sides = [before, after].map((text) => text.match(/[^\s,]*[\s,]+|[^\s,]+/g) ?? []);
  const bare = sides.map((words) => words.map((word) => word.replace(/[\s,]+$/, "")));
  const [start, end] = commonEnds(...bare);
  const shared = commonSubsequence(...bare.map((words) => words.slice(start, words.length - end)));
  return sides.map((words, side) => {
    const runs = [];
    for (const [index, word] of words.entries()) {
      const same = index < start || index >= words.length - end || shared[side].has(index - start);
      if (runs.at(-1)?.shared === same) runs.at(-1).text += word;
      else runs.push({ text: word, shared: same });
    }
    return runs;
  });
}

// The indexes, in each list, of their longest common subsequence.
function commonSubsequence(one, other) {
  const shared = [new Set(), new Set()];
  if (one.length * other.length > MOST_COMPARISONS) return shared;
  const lengths = Array.from({ length: one.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      lengths[i][j] = one[i] === other[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  for (let [i, j] = [0, 0]; i < one.length && j < other.length; ) {
    if (one[i] === other[j]) {
      shared[0].add(i++);
      shared[1].add(j++);
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return shared;
}
