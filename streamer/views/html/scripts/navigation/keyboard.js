// Keys. The list that the reader sees is in templates/report/keys.html.

import { byId } from "../common/dom.js";
import { switchTheme } from "../common/theme.js";
import { model } from "../model.js";
import {
  asGesture,
  clearSelection,
  momentInView,
  pan,
  selectedLane,
  selectedMark,
  selectFinding,
  selectLane,
  selectMark,
  setOpen,
  state,
  update,
  zoom,
} from "../state.js";
import { isOpen, layout } from "../timeline/rows.js";
import { marksInView } from "../timeline/search.js";
import { goToTimeline, ZOOM_STEP } from "./controls.js";

const PAGE_KEYS = new Map([
  ["/", () => byId("search").focus()],
  ["n", () => stepFinding(1)],
  ["p", () => stepFinding(-1)],
  [".", () => stepMark(1)],
  [",", () => stepMark(-1)],
  ["+", () => zoom(1 / ZOOM_STEP)],
  ["=", () => zoom(1 / ZOOM_STEP)],
  ["-", () => zoom(ZOOM_STEP)],
  ["0", () => update({ view: null })],
  ["[", () => pan(-0.25)],
  ["]", () => pan(0.25)],
  ["t", switchTheme],
  ["?", () => byId("keys").showModal()],
  ["Escape", clearSelection],
]);

// These scroll the page, unless the lanes have the focus. Each is given the selected row, if there is one.
const LANE_KEYS = new Map([
  ["ArrowDown", (row) => selectRow(layout.rows[row ? row.index + 1 : 0])],
  ["ArrowUp", (row) => selectRow(layout.rows[row ? row.index - 1 : 0])],
  ["Home", () => selectRow(layout.rows[0])],
  ["End", () => selectRow(layout.rows.at(-1))],
  ["ArrowRight", (row) => row && setOpen(row.lane, true)],
  ["ArrowLeft", (row) => (row?.shown ? setOpen(row.lane, false) : selectRow(layout.rowOf.get(row?.lane.parent)))],
  ["Enter", (row) => (row?.lane.finding ? selectFinding(row.lane.finding.id) : row && setOpen(row.lane, !isOpen(row)))],
]);

export function listenToKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    asGesture(event.repeat && event.key, () => action(layout.rowOf.get(selectedLane())));
  });
}

function actionFor({ key, target }) {
  if (target === byId("search")) return ["Enter", "ArrowDown"].includes(key) && (() => byId("lanes").focus());
  if (target.matches(".choice") && ["Enter", " "].includes(key)) return () => target.click();
  return PAGE_KEYS.get(key) ?? (target === byId("lanes") && LANE_KEYS.get(key));
}

function selectRow(row) {
  if (row) selectLane(row.lane.id, momentInView());
}

function stepFinding(step) {
  const ids = [...model.findings.keys()];
  if (!ids.length) return;
  const index = state.finding ? ids.indexOf(state.finding) + step : Math.min(step, 0);
  selectFinding(ids.at(index % ids.length));
  goToTimeline();
}

function stepMark(step) {
  const lane = selectedLane();
  if (!lane) return;
  const marks = step > 0 ? marksInView(lane) : marksInView(lane).reverse();
  const from = momentInView();
  const index = marks.indexOf(selectedMark());
  const next = index >= 0 ? marks[index + 1] : marks.find((each) => (each.at - (from ?? each.at)) * step >= 0);
  if (next) selectMark(lane, next);
}
