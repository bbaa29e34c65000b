// The buttons, the search box, the filters and the links into the timeline.

import { writeAddress } from "./address.js";
import { chooseInDiagram } from "./diagram.js";
import { byId } from "./dom.js";
import { selectFinding, selectLane, state, update, zoom } from "./state.js";

export const ZOOM_STEP = 2;

export function listenToControls() {
  const clicks = {
    "zoom-in": () => zoom(1 / ZOOM_STEP),
    "zoom-out": () => zoom(ZOOM_STEP),
    "zoom-home": () => update({ view: null }),
    "all-lanes": () => update({ narrowed: !state.narrowed }),
    "show-keys": () => byId("keys").showModal(),
    "close-keys": () => byId("keys").close(),
    "copy-link": copyLink,
    theme: switchTheme,
  };
  for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
  byId("search").addEventListener("input", ({ target }) => update({ query: target.value, opened: new Map() }));
  for (const box of document.querySelectorAll("[data-filter]")) {
    box.addEventListener("change", () => update({ filters: { ...state.filters, [box.dataset.filter]: box.checked } }));
  }
  document.addEventListener("click", followLink);
}

export function paintControls() {
  if (byId("search").value !== state.query) byId("search").value = state.query;
  for (const box of document.querySelectorAll("[data-filter]")) box.checked = state.filters[box.dataset.filter];
  byId("all-lanes").hidden = !state.finding;
  byId("all-lanes").textContent = state.narrowed ? "Show all lanes" : "Only this finding's lanes";
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

export function goToTimeline() {
  byId("timeline").scrollIntoView();
  byId("lanes").focus({ preventScroll: true });
}

function followLink(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a[data-finding], a[data-lane]");
  if (link?.dataset.finding) selectFinding(link.dataset.finding);
  else if (link) selectLane(link.dataset.lane);
  else if (!chooseInDiagram(event.target)) return;
  event.preventDefault();
  goToTimeline();
}

async function copyLink({ target }) {
  writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from a page that is served over plain HTTP.
    target.textContent = "Copy it from the address bar";
  }
  setTimeout(() => target.replaceChildren("Copy link"), 2500);
}
