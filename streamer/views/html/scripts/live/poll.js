// A live page fetches itself again, and takes over what changed. The reader's place is kept.

import { keepingPlace } from "../common/anchor.js";
import { byId } from "../common/dom.js";
import { patch } from "../common/patch.js";
import { SECOND, stampOf } from "../common/time.js";
import { loadModel } from "../model.js";
import { openWaitingAddress } from "../navigation/address.js";
import { update } from "../state.js";
import { lanesPlace, scrollLanesTo } from "../timeline/timeline.js";
import { keepingLaneOrder } from "./lane-order.js";

const POLL_INTERVAL = 3 * SECOND;
const HIDDEN_INTERVAL = 15 * SECOND; // a tab in the background still has a title to keep true
const POLL_TIMEOUT = 10 * SECOND;

const served = { page: "", title: "", at: 0 };
let pollTimer = null;

export function keepRenewing() {
  Object.assign(served, { title: document.title, at: Date.now() });
  document.addEventListener("visibilitychange", () => pollTimer && !document.hidden && poll());
  pollTimer = setTimeout(poll, POLL_INTERVAL);
}

async function poll() {
  clearTimeout(pollTimer);
  pollTimer = null;
  const page = await fetchPage().catch(() => null);
  pollTimer = setTimeout(poll, document.hidden ? HIDDEN_INTERVAL : POLL_INTERVAL);
  keepingPlace(document.documentElement, () => {
    const answered = page !== null && (page === served.page || adopt(page));
    if (answered) Object.assign(served, { page, at: Date.now() });
    showAnswered(answered);
  });
  openWaitingAddress();
}

async function fetchPage() {
  const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(POLL_TIMEOUT) });
  return response.ok ? response.text() : null;
}

// False if something else answered, such as a proxy's sign-in page.
function adopt(page) {
  const fresh = new DOMParser().parseFromString(page, "text/html");
  const data = fresh.querySelector("script#data");
  if (!data) return false;
  const place = lanesPlace();
  served.title = fresh.title;
  keepingLaneOrder(() => loadModel(data.textContent));
  for (const part of fresh.querySelectorAll("[data-renewed]")) patch(byId(part.id), part);
  update();
  scrollLanesTo(place);
  return true;
}

// The server says so itself when it is the cluster that does not answer.
function showAnswered(answered) {
  const since = `Stale since ${stampOf(served.at - (served.at % SECOND))}`;
  const title = answered || !byId("stale").hidden ? served.title : `${since} · ${served.title}`;
  if (document.title !== title) document.title = title;
  if (byId("lost").hidden === answered) return;
  byId("lost").hidden = answered;
  byId("lost").textContent = answered ? "" : `${since}: rolltrace does not answer. This page keeps trying.`;
}
