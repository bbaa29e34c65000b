// The report's page.

import { byId } from "./common/dom.js";
import { listenToWholeButtons } from "./common/long-text.js";
import { keepRenewing } from "./live/poll.js";
import { loadModel, model } from "./model.js";
import { listenToAddress, recordStep } from "./navigation/address.js";
import { listenToControls, paintControls } from "./navigation/controls.js";
import { paintDiagram } from "./navigation/diagram.js";
import { listenToKeys } from "./navigation/keyboard.js";
import { paintPanel } from "./panel/panel.js";
import { onUpdate } from "./state.js";
import { listenToPointer } from "./timeline/pointer.js";
import { listenToPrinting } from "./timeline/print.js";
import { paintRows, paintTimeline } from "./timeline/timeline.js";

loadModel(byId("data").textContent);
listenToControls();
listenToWholeButtons();
onUpdate(recordStep);
if (!model.forecast) {
  // The timeline is drawn in the room that the panel and the diagram leave.
  onUpdate(paintControls, paintPanel, paintDiagram, paintTimeline);
  listenToKeys();
  listenToPointer();
  listenToPrinting();
  byId("lanes").addEventListener("scroll", paintRows);
  window.addEventListener("resize", paintTimeline);
}
listenToAddress();
if (model.live) keepRenewing();
