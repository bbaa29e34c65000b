// A long text shows its start, and the whole on request. The templates write the same elements.

import { element } from "./dom.js";

const LONGEST_UNFOLDED = 280;

export function longText(text) {
  if (text.length <= LONGEST_UNFOLDED * 1.25) return text;
  return withWholeButton("span", text.slice(0, LONGEST_UNFOLDED), leftOut(text.slice(LONGEST_UNFOLDED)));
}

export function leftOut(text) {
  return element("span", { class: "rest" }, element("span", {}, text));
}

export function withWholeButton(tag, ...content) {
  const labels = ["Show all", "Show less"].map((words) => element("span", {}, words));
  return element(tag, { class: "long" }, content, element("button", { type: "button", class: "whole" }, labels));
}

export function listenToWholeButtons() {
  document.addEventListener("click", ({ target }) => {
    target.closest(".whole")?.closest(".long").toggleAttribute("data-whole");
  });
}
