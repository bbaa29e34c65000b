// The timeline on paper: the whole period with every operator, then the reader's own view if that differs.

import { byId, element, shape } from "../common/dom.js";
import { hasTrouble, model } from "../model.js";
import { DEFAULT_FILTERS, NO_SELECTION, state, unopened } from "../state.js";
import { drawArrows } from "./arrows.js";
import { dateLabel, drawAxis, drawBackdrop } from "./axis.js";
import { drawRow } from "./lane.js";
import { layOut, layout } from "./rows.js";
import { scaleOf } from "./scale.js";

const PRINTED_TRACK_WIDTH = 580; // as in styles/print.css
const BLOCK_HEIGHT = 380; // a block has its own axis, and no page break falls inside it
const MOST_PRINTED = 400; // lanes

export function listenToPrinting() {
  window.addEventListener("beforeprint", paintForPrint);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && paintForPrint());
}

function paintForPrint() {
  const [reading, onScreen] = [{ ...state }, { ...layout }];
  const differs = state.view || state.finding || state.query || state.opened.size || state.filters.trouble;
  const detail = differs ? [element("h3", {}, "The view that was selected"), ...printedLanes()] : [];
  Object.assign(state, NO_SELECTION, unopened(), { view: null, query: "", filters: DEFAULT_FILTERS });
  byId("printed").replaceChildren(...printedLanes(), ...detail);
  Object.assign(state, reading);
  Object.assign(layout, onScreen);
}

function printedLanes() {
  layOut(0);
  const wanted = layout.rows.length;
  if (wanted > MOST_PRINTED) layOut(0, model.roots.filter(isWorthPaper));
  const rows = layout.rows.slice(0, MOST_PRINTED);
  const scale = scaleOf(PRINTED_TRACK_WIDTH);
  const blocks = Map.groupBy(rows, (row) => Math.floor(row.top / BLOCK_HEIGHT)).values();
  const left = wanted - rows.length;
  const note = left
    ? [element("p", { class: "quiet" }, `${left.toLocaleString("en")} more lanes are not printed.`)]
    : [];
  return [...[...blocks].map((block) => drawBlock(block, scale)), ...note];
}

function isWorthPaper(lane) {
  return !lane.kind || hasTrouble(lane) || lane.marks.length > 0 || lane.children.some(isWorthPaper);
}

function drawBlock(rows, scale) {
  const [top, last] = [rows[0].top, rows.at(-1)];
  const sheet = element(
    "div",
    { class: "sheet" },
    element("div", { class: "backdrop" }, drawBackdrop(scale)),
    rows.map((row) => drawRow({ ...row, top: row.top - top }, scale)),
    shape("svg", { class: "arrows" }, shape("g", { transform: `translate(0 ${-top})` }, drawArrows(scale))),
  );
  sheet.style.height = `${last.top + last.height - top}px`;
  const date = element("span", { class: "date" }, dateLabel(scale));
  const ruler = element("div", { class: "ruler" }, date, element("div", { class: "axis" }, drawAxis(scale)));
  return element("div", { class: "block" }, ruler, sheet);
}
