// The document's trees, as a file to train on and to open again.

import { afterTyping, queue } from "./actions.js";
import { asTreebank, checkedText, wholeText } from "./document.js";
import { byId, download, plural } from "./dom.js";
import { checkAll } from "./edits.js";
import { on, state } from "./state.js";

function showCounts() {
  const { sentences, form } = state.doc;
  const count = (isCounted) => sentences.reduce((sum, each) => sum + Boolean(isCounted(each)), 0);
  const [all, checked] = [count((each) => each.analysis), count((each) => each.checked)];
  const [unchecked, lacking] = [count((each) => each.edited && each.analysis && !each.checked), sentences.length - all];
  byId("counts").textContent = `${plural(all, "tree")}, ${checked.toLocaleString("en")} checked`;
  Object.assign(byId("save-all"), { textContent: `Download all (${all.toLocaleString("en")})`, disabled: !sentences.length });
  Object.assign(byId("save-checked"), { textContent: `Download checked (${checked.toLocaleString("en")})`, disabled: !checked });
  Object.assign(byId("check-all"), { textContent: all && checked === all ? "Uncheck all" : "Check all", disabled: !all });
  const fate = form === "trees" ? "saved as it stands" : "not saved";
  byId("left-out").textContent = [
    unchecked && `Corrected but not checked: ${plural(unchecked, "tree")}, which only “Download all” saves.`,
    lacking && `Without a tree, and so ${fate}: ${plural(lacking, "sentence")}.`,
  ].filter(Boolean).join(" ");
}

/** A treebank's own name if it has one that suits brackets, since that may say its dialect. */
function fileName({ name, form }, mark) {
  const [, stem, extension = ""] = name.replace(/\.(gz|bz2|xz|zip)$/i, "").match(/^(.*?)(\.\w+)?$/s);
  const isKept = form === "trees" && extension && !/^\.(xml|export|jsonl?|ndjson|discbracket|dbr)$/i.test(extension);
  return `${extension ? stem : "treebank"}${mark}${isKept ? extension : ".mrg"}`;
}

/** After the actions that are under way, but never waiting for a server that has gone. */
function save(mark, textOf) {
  let isDone = false;
  const once = () => {
    if (!isDone) download(fileName(state.doc, mark), textOf(state.doc), "application/octet-stream");
    isDone = true;
  };
  afterTyping(once);
  if (queue.outage) once();
}

export function startTreebank() {
  byId("save-all").onclick = () => save("", (doc) => wholeText(asTreebank(doc)));
  byId("save-checked").onclick = () => save("-checked", checkedText);
  byId("check-all").onclick = () => checkAll(state.doc.sentences.some((each) => each.analysis && !each.checked));
  on("document", showCounts);
}
