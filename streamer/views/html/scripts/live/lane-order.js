// The server sorts lanes by when they rolled. On a live page they stay where the reader first saw them.

import { model } from "../model.js";
import { state } from "../state.js";
import { layout } from "../timeline/rows.js";

export function keepingLaneOrder(load) {
  const { lanes: before, roots } = model;
  state.held = new Set(layout.rows.map((row) => row.lane.id));
  load();
  for (const id of state.held) keepParent(model.lanes.get(id), model.lanes.get(before.get(id).parent?.id));
  model.roots = inEarlierOrder(model.roots, roots);
  for (const lane of model.lanes.values()) {
    lane.children = inEarlierOrder(lane.children, before.get(lane.id)?.children ?? []);
  }
}

function keepParent(lane, parent) {
  if (!lane || lane.parent === parent) return;
  const siblings = lane.parent?.children ?? model.roots;
  siblings.splice(siblings.indexOf(lane), 1);
  (parent?.children ?? model.roots).push(lane);
  lane.parent = parent;
}

// A new lane follows the one that the server puts before it.
function inEarlierOrder(lanes, earlier) {
  if (lanes.length < 2) return lanes;
  const places = new Map(earlier.map((lane, index) => [lane.id, index]));
  let place = -1;
  const ranked = lanes.map((lane) => {
    place = places.get(lane.id) ?? Math.floor(place) + 0.5;
    return [place, lane];
  });
  return ranked.sort(([one], [other]) => one - other).map(([, lane]) => lane);
}
