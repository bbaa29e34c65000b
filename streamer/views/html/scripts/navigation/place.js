// Where the reader is on the page: the scroll, and the cards and folds that they opened or closed.

import { windowFrame } from "../common/anchor.js";
import { byId } from "../common/dom.js";

// As a section and the pixels past its top, which holds on a screen of another width.
export function pagePlace() {
  if (scrollY === 0) return ["top", 0];
  const passed = (node) => Math.round(windowFrame().top - node.getBoundingClientRect().top);
  const sections = [...document.querySelectorAll("#verdict, .card, main section[id]")];
  const reached = sections.findLast((node) => node.checkVisibility() && passed(node) >= 0) ?? sections[0];
  return [reached.id, passed(reached)];
}

export function scrollPageTo([id, pixels = 0]) {
  const node = byId(id);
  if (id === "top") scrollTo(0, 0);
  else if (node) scrollBy(0, node.getBoundingClientRect().top - windowFrame().top + pixels);
}

export function showCard(id) {
  const card = byId(`card-${id}`);
  if (!card) return;
  if (card.dataset.fold) byId(card.dataset.fold).open = true;
  card.open = true;
  scrollPageTo([card.id, -8]);
}

export function toggledFolds() {
  return folds()
    .filter((fold) => fold.open !== fold.hasAttribute("data-open"))
    .map((fold) => fold.id);
}

export function toggleFolds(ids) {
  for (const fold of folds()) fold.open = ids.includes(fold.id) !== fold.hasAttribute("data-open");
}

function folds() {
  return [...document.querySelectorAll("details[id]")];
}
