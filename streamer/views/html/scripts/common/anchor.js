// Keep what is being read at the same place on the screen while the content around it changes.

import { byId } from "./dom.js";

const BLOCKS = "summary, li, p, pre, tr, h2, h3, figure, .choice, .panes";

export function keepingPlace(scroller, change) {
  const anchors = anchorsIn(scroller).map((find) => [find, topOf(find())]);
  change();
  const [find, top] = anchors.find(([each]) => each()?.checkVisibility()) ?? [];
  const shift = find ? topOf(find()) - top : 0;
  if (Math.abs(shift) < 0.5) return;
  // A short page could not scroll that far.
  if (scroller === document.documentElement) document.body.style.minHeight = `${scrollY + shift + innerHeight}px`;
  scroller.scrollTop += shift;
}

function isInSight(node, scroller) {
  if (!node?.checkVisibility()) return false;
  const box = node.getBoundingClientRect();
  const frame = scroller === document.documentElement ? windowFrame() : scroller.getBoundingClientRect();
  return box.bottom > frame.top && box.top < frame.bottom;
}

export function windowFrame() {
  return { top: byId("top").offsetHeight, bottom: innerHeight };
}

// The surest signs of attention come first. Without any, a page that is at its top stays there.
// Each is a function, because the timeline's rows are drawn anew.
function anchorsIn(scroller) {
  const within = (selector) => [...scroller.querySelectorAll(selector)];
  const fixed = (node) => () => node;
  const rowLike = (selector) => {
    const id = within(`#rows ${selector}`).find((row) => isInSight(row, byId("lanes")))?.dataset.id;
    return () => within("#rows .row").find((row) => row.dataset.id === id);
  };
  const selection = getSelection();
  return [
    fixed(!selection.isCollapsed && selection.anchorNode?.parentElement),
    rowLike("[aria-selected=true]"),
    fixed(document.activeElement.closest(`${BLOCKS}, a`)),
    rowLike(".row:hover"),
    fixed(within(`:is(${BLOCKS}):hover`).at(-1)),
    ...(scroller.scrollTop > 0 ? [...within(".card[open] > summary"), ...within(BLOCKS)].map(fixed) : []),
  ].filter((find) => find() && isScrolledBy(scroller, find()) && isInSight(find(), scroller));
}

function isScrolledBy(scroller, node) {
  if (scroller !== document.documentElement) return scroller.contains(node);
  // On a phone the panel is fixed to the screen, as the bar at the top always is.
  return !node.closest("#top, #inspector");
}

function topOf(node) {
  return node.getBoundingClientRect().top;
}
