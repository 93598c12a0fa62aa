// The buttons and keys for undo and redo.

import { step } from "./actions.js";
import { byId } from "./dom.js";
import { on, state } from "./state.js";

function showButtons() {
  // Not `disabled`, which would drop the keyboard's focus.
  byId("undo").setAttribute("aria-disabled", !state.keeper?.done.length);
  byId("redo").setAttribute("aria-disabled", !state.keeper?.undone.length);
}

export function startUndo() {
  byId("undo").onclick = () => step(true);
  byId("redo").onclick = () => step(false);
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    if (event.target.matches("textarea, input:not([type=checkbox]), dialog, dialog *")) return;
    event.preventDefault();
    step(key === "z" && !event.shiftKey);
  });
  on("saving", showButtons);
  showButtons();
}
