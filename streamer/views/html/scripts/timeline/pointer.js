// The mouse and touch on the timeline.

import { byId, element, placed } from "../common/dom.js";
import { stampOf } from "../common/time.js";
import { model } from "../model.js";
import { selectEvidence } from "../navigation/evidence.js";
import { asGesture, bounded, pan, selectFinding, selectLane, selectMark, setOpen, update, zoom } from "../state.js";
import { drawn, lengthOf } from "./lane.js";
import { isOpen, layout } from "./rows.js";
import { currentScale } from "./scale.js";

const LEAST_DRAG = 4;

export function listenToPointer() {
  const [lanes, axis] = [byId("lanes"), byId("axis")];
  lanes.addEventListener("pointerdown", pressLanes);
  lanes.addEventListener("pointermove", showTip);
  lanes.addEventListener("pointerleave", hideTip);
  axis.addEventListener("pointerdown", pressAxis);
  for (const each of [lanes, axis]) {
    each.addEventListener("wheel", (event) => asGesture("wheel", () => turnWheel(event)), { passive: false });
  }
}

// Rows are redrawn under the pointer, so a click is told from a drag here, not by the browser.
function follow(press, { drag, drop, click }) {
  if (press.button !== 0) return;
  const done = new AbortController();
  const on = (type, listener) => window.addEventListener(type, listener, { signal: done.signal });
  let dragging = false;
  on("pointermove", (event) => {
    dragging ||= Math.abs(event.clientX - press.clientX) >= LEAST_DRAG;
    if (dragging) asGesture(press, () => drag(event));
  });
  on("pointercancel", () => done.abort());
  on("pointerup", (event) => {
    done.abort();
    if (dragging) drop?.(event);
    else click();
  });
}

function pressLanes(press) {
  const { target } = press;
  hideTip();
  // Otherwise a tap ends with a click on whatever is under the finger by then, such as the panel that it opened.
  target.addEventListener("touchend", (event) => event.cancelable && event.preventDefault(), { once: true });
  if (target === byId("lanes")) return; // its scroll bar
  const scale = currentScale();
  const item = drawn.get(target.closest(".mark, .bar, .pin"));
  const lane = model.lanes.get(target.closest(".row")?.dataset.id);
  const race = target.closest(".race");
  follow(press, {
    drag(event) {
      const shift = scale.timeAt(press.clientX) - scale.timeAt(event.clientX);
      update({ view: bounded([scale.from + shift, scale.to + shift]) });
    },
    click() {
      if (race || lane?.finding) selectFinding(race?.dataset.finding ?? lane.finding.id);
      else if (!lane) return;
      else if (target.closest(".twisty, .count") || !lane.kind) setOpen(lane, !isOpen(layout.rowOf.get(lane)));
      else if (item?.mark) selectMark(lane, item.mark);
      else if (item?.evidence) selectEvidence(item.evidence);
      else selectLane(lane.id, target.closest(".track") ? scale.timeAt(press.clientX) : null);
    },
  });
}

function pressAxis(press) {
  const scale = currentScale();
  const brush = element("div", { class: "brush" });
  const ends = (event) => [press.clientX, event.clientX].sort((one, other) => one - other);
  follow(press, {
    drag(event) {
      const [left, right] = ends(event);
      byId("backdrop").append(placed(brush, left - scale.left, right - left));
    },
    drop: (event) => update({ view: bounded(ends(event).map(scale.timeAt)) }),
    click: () => update({ at: scale.timeAt(press.clientX), lane: null, mark: null }),
  });
}

function turnWheel(event) {
  const scale = currentScale();
  const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) zoom(Math.exp(event.deltaY / 300), scale.timeAt(event.clientX));
  else if (sideways) pan((event.deltaX || event.deltaY) / scale.width);
  else return;
  event.preventDefault();
}

function showTip(event) {
  const item = drawn.get(event.target.closest(".mark, .bar, .pin"));
  if (!item || event.buttons || event.pointerType === "touch") return hideTip();
  const [heading, words] = tipWords(item);
  const tip = byId("tip");
  tip.replaceChildren(element("strong", {}, heading), words && element("div", {}, words));
  tip.hidden = false;
  const below = event.clientY + 16 + tip.offsetHeight < window.innerHeight;
  tip.style.top = `${below ? event.clientY + 16 : event.clientY - 12 - tip.offsetHeight}px`;
  placed(tip, Math.max(0, Math.min(event.clientX + 12, window.innerWidth - tip.offsetWidth - 24)));
}

function hideTip() {
  byId("tip").hidden = true;
}

function tipWords({ bar, mark, count, evidence }) {
  if (bar) return [`${bar.label}, from ${stampOf(bar.since)}, for ${lengthOf(bar)}`, bar.why];
  if (mark) return [`${stampOf(mark.at)}${count > 1 ? `, and ${count - 1} more close by` : ""}`, mark.text];
  return [`Evidence ${evidence.number}`, evidence.fact];
}
