// A live page fetches itself again, and takes over the parts that changed. The reader's place is kept.

import { byId } from "./dom.js";
import { loadModel } from "./model.js";
import { update } from "./state.js";
import { clockOf, SECOND } from "./time.js";

const POLL_INTERVAL = 3 * SECOND;
const POLL_TIMEOUT = 30 * SECOND;

const servedParts = new Map();
let servedPage = "";
let lastHeard = Date.now();

export function keepRenewing() {
  for (const part of document.querySelectorAll("[data-renewed]")) servedParts.set(part.id, part.outerHTML);
  setTimeout(poll, POLL_INTERVAL);
}

async function poll() {
  try {
    if (!document.hidden) await renew();
  } catch {
    showLiveness(`○ No answer since ${clockOf(lastHeard)} UTC; retrying`, "lost");
  }
  setTimeout(poll, POLL_INTERVAL);
}

async function renew() {
  const response = await fetch(location.href, { cache: "no-cache", signal: AbortSignal.timeout(POLL_TIMEOUT) });
  if (!response.ok) throw new Error(response.statusText);
  const text = await response.text();
  if (text !== servedPage) adopt(new DOMParser().parseFromString(text, "text/html"));
  servedPage = text;
  lastHeard = Date.now();
  showLiveness("● Live", "");
}

function adopt(fresh) {
  loadModel(fresh.getElementById("data").textContent);
  document.title = fresh.title;
  for (const part of fresh.querySelectorAll("[data-renewed]")) {
    if (part.outerHTML === servedParts.get(part.id) || isBeingCopied(byId(part.id))) continue;
    servedParts.set(part.id, part.outerHTML);
    for (const fold of part.querySelectorAll("details")) fold.open = byId(fold.id)?.open ?? fold.open;
    replaceKeepingFocus(byId(part.id), part);
  }
  update();
}

function isBeingCopied(part) {
  const selection = getSelection();
  return !selection.isCollapsed && part.contains(selection.anchorNode);
}

function replaceKeepingFocus(old, fresh) {
  const place = [...old.querySelectorAll("a, summary")].indexOf(document.activeElement);
  old.replaceWith(fresh);
  fresh.querySelectorAll("a, summary")[place]?.focus({ preventScroll: true });
}

function showLiveness(words, className) {
  if (byId("liveness").textContent !== words) Object.assign(byId("liveness"), { textContent: words, className });
}
