// Between times and pixels.

import { byId } from "./dom.js";
import { currentView } from "./state.js";

export function currentScale() {
  const [from, to] = currentView();
  const { left, width } = byId("backdrop").getBoundingClientRect();
  return {
    from,
    to,
    left,
    width,
    x: (at) => ((at - from) / (to - from)) * width,
    timeAt: (clientX) => Math.round(from + ((clientX - left) / width) * (to - from)),
  };
}
