// The checked trees, as a file to train on and to open again.

import { byId, download, Failure, notify, onFile, plural } from "./dom.js";
import { forgetEarlierDrafts } from "./drafts.js";
import { change, checkedTrees, forgetRecords } from "./records.js";
import { ask } from "./server.js";
import { openDraft, readFile } from "./source.js";
import { emit, on } from "./state.js";

const asText = () => checkedTrees().map((tree) => `${tree}\n`).join("");

function showCount() {
  const count = checkedTrees().length;
  byId("checked-count").textContent = plural(count, "checked tree");
  for (const id of ["save-checked", "show-checked"]) byId(id).disabled = !count;
}

async function addFile(file) {
  const { text, form, is_whole: isWhole } = await readFile(file);
  if (form !== "trees") throw new Failure(`${file.name} holds no trees. To parse it, use Open, above the text.`);
  if (!isWhole) throw new Failure(`${file.name} is too large for the page. Start another file; train takes several.`);
  const { sentences } = await ask("read", { text, form });
  const unfit = sentences.find((sentence) => sentence.problem);
  if (unfit) throw new Failure(`Nothing was added. Tree ${sentences.indexOf(unfit) + 1}: ${unfit.problem}`);
  let time = Date.now() - sentences.length; // So that they keep the file's order.
  change(`adding ${file.name}`, sentences, (_, old) => ({ checked: old?.checked || time++ }));
  notify(`Added ${plural(sentences.length, "checked tree")} from ${file.name}.`);
}

function forget() {
  if (!confirm("Forget all checked trees, corrections and earlier texts in this browser?")) return;
  forgetRecords();
  forgetEarlierDrafts();
  emit("forgotten");
}

export function startTreebank() {
  byId("save-checked").onclick = () => download("treebank.mrg", asText(), "application/octet-stream");
  byId("show-checked").onclick = () => openDraft({ text: asText(), form: "trees" });
  byId("forget").onclick = forget;
  onFile(byId("add-checked"), addFile);
  on("trees", showCount);
  showCount();
}
