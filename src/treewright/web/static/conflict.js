// Asking which of two changes to the same sentence is to stand.

import { byId, element, plural, shortened } from "./dom.js";
import { spellingOf } from "./document.js";

const CONFLICTS_SHOWN = 3;
const SENTENCES_SHOWN = 4;

let asking = Promise.resolve();

function described(sentences) {
  const line = (each) => (each.checked ? "Checked: " : "") + (each.source ? spellingOf(each).trim() : (each.analysis?.tree ?? spellingOf(each)));
  return sentences.slice(0, SENTENCES_SHOWN).map((each) => shortened(line(each), 2000)).join("\n") || "Deleted";
}

function ask(conflicts, where) {
  const dialog = byId("conflict");
  const which = conflicts.length > 1 ? `${plural(conflicts.length, "sentence")} were` : `Sentence ${conflicts[0].place + 1} was`;
  dialog.querySelector("h2").textContent = `${which} changed both here and ${where}`;
  for (const side of ["mine", "theirs"]) {
    const shown = conflicts.slice(0, CONFLICTS_SHOWN).map((each) => element("code", described(each[side])));
    byId(`conflict-${side}`).replaceChildren(...shown);
  }
  return new Promise((resolve) => {
    dialog.returnValue = "";
    for (const choice of dialog.querySelectorAll("button")) choice.onclick = () => dialog.close(choice.value);
    dialog.onclose = () => (dialog.returnValue ? resolve(dialog.returnValue) : dialog.showModal());
    dialog.showModal();
  });
}

/**
 * Call `attempt(choice)` for a merge, and give its document to `accept` in the same moment, so that
 * nothing can change between them. If there are conflicts, the user chooses first.
 */
export async function resolve(where, attempt, accept) {
  let merged = attempt();
  if (merged.conflicts.length) {
    const { conflicts } = merged;
    merged = attempt(await (asking = asking.then(() => ask(conflicts, where))));
  }
  accept(merged.doc);
}
