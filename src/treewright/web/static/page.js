// Starts the page. `state.js` says what the modules share.

import { deselect, startEditor } from "./editor.js";
import { startHelp } from "./help.js";
import { startLinks } from "./link.js";
import { startList } from "./list.js";
import { startSearch } from "./search.js";
import { startSource } from "./source.js";
import { stopPointing } from "./tip.js";
import { startTreebank } from "./treebank.js";
import { startUndo } from "./undo.js";

startUndo();
startEditor();
startList();
startSearch();
startTreebank();
startHelp();
startSource();
startLinks();

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  stopPointing();
  deselect();
});
document.addEventListener("pointerdown", (event) => event.target.closest("[data-node]") || stopPointing());
