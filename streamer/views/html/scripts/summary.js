// The pages of `compare` and `fleet`, which are drawn without a script.

import { byId } from "./common/dom.js";
import { switchTheme } from "./common/theme.js";

byId("theme").addEventListener("click", switchTheme);
