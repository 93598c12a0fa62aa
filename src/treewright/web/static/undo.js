// Undo and redo, of corrections and of changes that the page makes to the text.

import { byId, notify } from "./dom.js";

const done = [];
const undone = [];

/** `restore(from, to)` must return false, and do nothing, unless things still stand as `from`. */
export function remember(name, before, after, restore) {
  done.push({ name, before, after, restore });
  undone.length = 0;
  showButtons();
}

function step(isUndo) {
  const [from, to] = isUndo ? [done, undone] : [undone, done];
  if (!from.length) return;
  const { name, before, after, restore } = from.at(-1);
  if (isUndo ? restore(after, before) : restore(before, after)) {
    to.push(from.pop());
    notify(`${isUndo ? "Undone" : "Redone"}: ${name}.`);
  } else {
    from.pop();
    notify(`Left as it is, since it has been changed again: ${name}.`, true);
  }
  showButtons();
}

function showButtons() {
  // Not `disabled`, which would drop the keyboard's focus.
  byId("undo").setAttribute("aria-disabled", !done.length);
  byId("redo").setAttribute("aria-disabled", !undone.length);
}

export function startUndo() {
  byId("undo").onclick = () => step(true);
  byId("redo").onclick = () => step(false);
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    if (event.target.matches("textarea, input:not([type=checkbox])")) return; // They have their own.
    event.preventDefault();
    step(key === "z" && !event.shiftKey);
  });
  showButtons();
}
