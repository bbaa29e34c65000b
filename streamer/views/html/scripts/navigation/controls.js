// The buttons, the search box, the filters and the links into the timeline.

import { byId } from "../common/dom.js";
import { switchTheme } from "../common/theme.js";
import { model } from "../model.js";
import { asGesture, clearSelection, selectFinding, selectLane, state, unopened, update, zoom } from "../state.js";
import { revealSelection, scrollLanesTo } from "../timeline/timeline.js";
import { showMessage, writeAddress } from "./address.js";
import { chooseInDiagram } from "./diagram.js";
import { selectEvidence } from "./evidence.js";
import { scrollPageTo, showCard } from "./place.js";

export const ZOOM_STEP = 2;

// By the button's id.
const BUTTONS = new Map([
  ["zoom-in", () => zoom(1 / ZOOM_STEP)],
  ["zoom-out", () => zoom(ZOOM_STEP)],
  ["zoom-home", () => update({ view: null })],
  ["zoom-lane", () => update({ view: null })],
  ["all-lanes", () => update({ narrowed: !state.narrowed, held: new Set() })],
  ["close-panel", clearSelection],
  ["show-keys", () => byId("keys").showModal()],
  ["close-keys", () => byId("keys").close()],
  ["close-message", () => showMessage("")],
  ["copy-link", copyLink],
  ["theme", switchTheme],
]);

export function listenToControls() {
  document.addEventListener("click", (event) => BUTTONS.get(event.target.closest("button")?.id)?.());
  document.addEventListener("click", followLink);
  byId("search").addEventListener("input", ({ target }) => {
    asGesture("search", () => update({ query: target.value, ...unopened() }));
    scrollLanesTo(null);
  });
  for (const box of document.querySelectorAll("[data-filter]")) {
    box.addEventListener("change", () => {
      update({ filters: { ...state.filters, [box.dataset.filter]: box.checked }, held: new Set() });
    });
  }
}

export function paintControls() {
  if (byId("search").value !== state.query) byId("search").value = state.query;
  for (const box of document.querySelectorAll("[data-filter]")) box.checked = state.filters[box.dataset.filter];
  const [button, words] = [byId("all-lanes"), state.narrowed ? "Show all lanes" : "Only this finding's lanes"];
  button.hidden = !state.finding;
  if (button.textContent !== words) button.textContent = words;
}

export function goToTimeline() {
  scrollPageTo(["timeline"]);
  revealSelection();
  byId("lanes").focus({ preventScroll: true });
}

function followLink(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.target.closest(".whole")) return;
  const link = event.target.closest("a[href], .choice");
  if (!link) return !model.forecast && chooseInDiagram(event.target) && goToTimeline();
  event.preventDefault();
  // A drag over an entry selects its text.
  if (link.matches(".choice") && link.contains(getSelection().anchorNode) && !getSelection().isCollapsed) return;
  const inPanel = byId("inspector").contains(link);
  if (link.dataset.see) scrollPageTo([link.dataset.see]);
  else if (link.dataset.card) showCard(link.dataset.card);
  else if (select(link.dataset) && !inPanel) goToTimeline();
}

function select({ finding: id, evidence, lane, at, mark }) {
  const finding = model.findings.get(id);
  if (!finding && !model.lanes.has(lane)) return showMessage(`The timeline has no lane for ${lane ?? id}.`);
  asGesture({}, () => {
    if (finding && !(evidence && state.finding === id)) selectFinding(id);
    if (evidence === "trigger") selectEvidence({ ...finding.trigger, fact: finding.trigger.summary });
    else if (evidence) selectEvidence(finding.evidence[evidence - 1]);
    if (lane) selectLane(lane, at ? Number(at) : null, mark ? Number(mark) : null);
  });
  return true;
}

async function copyLink() {
  writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    byId("copy-link").textContent = "Copied";
    setTimeout(() => byId("copy-link").replaceChildren("Copy link"), 2500);
  } catch {
    // Browsers keep the clipboard from a page that is served over plain HTTP.
    showMessage("The browser refused the clipboard. The address bar has the link.");
  }
}
