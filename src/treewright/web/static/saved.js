// Saying whether the work is saved. It is called so only once the browser or the server has said.

import { queue } from "./actions.js";
import { byId } from "./dom.js";
import { documentId, file, isWritten } from "./file.js";
import { keepers } from "./keeper.js";
import { typing } from "./source.js";
import { on, state } from "./state.js";

const hasRefusedWork = () => [...keepers.values()].some((each) => each.failure && each.hasUnstoredWork);

/** A state, its words, and for a failure the cause and the remedy. */
function status() {
  const { keeper, doc } = state;
  if (queue.outage) return ["failed", "Not saved", `${queue.outage.message} What you asked for is done as soon as it answers.`];
  if (!keeper) return queue.waiting ? ["saving", "Opening…"] : ["failed", "Nothing is open"];
  if (typing.failure) return ["failed", "Not saved", `What you typed is not in the document yet. ${typing.failure.message}`];
  const isServed = doc.id === documentId();
  if (isServed && file.failure) {
    const kept = keeper.isStored ? "Your work is kept in this browser until then." : "Download your trees before you leave.";
    return ["failed", isWritten(doc) ? "No connection" : `Not saved to ${doc.name}`, `${file.failure.message} ${kept}`];
  }
  if (hasRefusedWork()) {
    const full = "The browser's storage is full or blocked";
    if (isServed && isWritten(doc)) return ["failed", `Trees saved to ${doc.name}`, `${full}, so which of them are checked is not kept.`];
    return ["failed", "Not saved", `${full}. Download your trees before you leave, or delete a document to make room.`];
  }
  if (queue.waiting || typing.isPending || keeper.hasUnstoredWork || (isServed && !isWritten(doc))) return ["saving", "Saving…"];
  if (isServed) return ["saved", `Saved to ${doc.name}`];
  if (doc.disk) return ["saved", "Saved in this browser", `This is not being saved to ${doc.name}. For that, serve that file, and open the address that is printed.`];
  return ["saved", keeper.isStored ? "Saved in this browser" : ""];
}

function show() {
  const [kind, words, cause = ""] = status();
  byId("saved").dataset.state = kind;
  // Only on a change, or a screen reader would say it again.
  for (const [id, text] of Object.entries({ saved: words, unsaved: cause })) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
}

export function startSaved() {
  for (const event of ["saving", "opened", "document"]) on(event, show);
  addEventListener("beforeunload", (event) => {
    const isInFile = (keeper) => keeper.doc.id === documentId() && isWritten(keeper.doc);
    const isUnstored = [...keepers.values()].some((each) => each.hasUnstoredWork && !isInFile(each));
    if (state.keeper && (queue.waiting || typing.isPending || isUnstored)) event.preventDefault();
  });
}
