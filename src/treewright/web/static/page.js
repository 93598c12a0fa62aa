// Starts the page. `document.js` says what is edited, and `state.js` what the modules share.

import { startDocuments } from "./documents.js";
import { deselect, startEditor } from "./editor.js";
import { startFile } from "./file.js";
import { startSingleClicks } from "./gestures.js";
import { startHelp } from "./help.js";
import { startLinks } from "./link.js";
import { startList } from "./list.js";
import { startSaved } from "./saved.js";
import { startSearch } from "./search.js";
import { startSource } from "./source.js";
import { stopPointing } from "./tip.js";
import { startTreebank } from "./treebank.js";
import { startUndo } from "./undo.js";

startUndo();
startEditor();
startSingleClicks();
startSource();
startSearch();
startList();
startTreebank();
startHelp();
startLinks();
startFile();
startSaved();
startDocuments();

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  stopPointing();
  deselect();
});
document.addEventListener("pointerdown", (event) => event.target.closest("[data-node]") || stopPointing());
