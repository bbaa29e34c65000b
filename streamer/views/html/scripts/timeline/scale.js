// Between times and pixels.

import { byId } from "../common/dom.js";
import { currentView } from "../state.js";

export function currentScale() {
  const { left, width } = byId("backdrop").getBoundingClientRect();
  return scaleOf(width, left);
}

export function scaleOf(width, left = 0) {
  const [from, to] = currentView();
  return {
    from,
    to,
    left,
    width,
    x: (at) => ((at - from) / (to - from)) * width,
    timeAt: (clientX) => Math.round(from + ((clientX - left) / width) * (to - from)),
  };
}
