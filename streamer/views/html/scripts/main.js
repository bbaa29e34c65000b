import { readAddress, scheduleAddress } from "./address.js";
import { listenToControls, paintControls } from "./controls.js";
import { paintDiagram } from "./diagram.js";
import { byId } from "./dom.js";
import { paintInspector } from "./inspector.js";
import { listenToKeys } from "./keyboard.js";
import { keepRenewing } from "./live.js";
import { loadModel, model } from "./model.js";
import { listenToPointer } from "./pointer.js";
import { onUpdate } from "./state.js";
import { paintRows, paintTimeline } from "./timeline.js";

function openAddress() {
  readAddress();
  if (location.hash) byId("timeline").scrollIntoView();
}

loadModel(byId("data").textContent);
if (model.live) keepRenewing();
// The timeline is drawn in the room that the inspector and the diagram leave.
onUpdate(paintControls, paintInspector, paintDiagram, paintTimeline, scheduleAddress);
listenToControls();
listenToKeys();
listenToPointer();
byId("lanes").addEventListener("scroll", paintRows);
window.addEventListener("resize", paintTimeline);
window.addEventListener("hashchange", openAddress);
openAddress();
