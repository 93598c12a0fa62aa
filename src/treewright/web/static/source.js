// The text box: where its text comes from, and having it read into sentences.

import { byId, element, notify, onFile, plural, report, shortened } from "./dom.js";
import { earlierDrafts, saveDraft, savedDraft } from "./drafts.js";
import { ask, Latest, loadModel, Outage } from "./server.js";
import { emit, on, state, textOf } from "./state.js";
import { remember } from "./undo.js";

export const PAUSE_MS = 250;
export const RETRY_MS = 2000;
const FIELDS = ["text", "form", "pattern"];
const EXAMPLES = {
  en: "The otters that we watched ate clams on a flat rock. Nothing was left for the gulls.",
  es: "La vecina que conocimos ayer vende pescado en el mercado. ¿Quieres probarlo?",
  fr: "L’histoire que nous avons lue se passe au bord de la mer. Qu’en pense-t-elle ?",
  id: "Nelayan yang kami temui menjual ikan di pasar.",
  is: "Báturinn sem við sáum kemur í höfn 3. maí kl. 14. Þá selja sjómennirnir aflann.",
  ja: "昨日会った漁師が市場で魚を売っている。猫はそれを静かに見ていた。",
  nl: "De visser die we gisteren ontmoetten, heeft zijn vangst op de markt verkocht.",
};

const reading = new Latest();
let timer;
let wantedModel;
let isModelLoaded = false;

export function currentDraft() {
  return { ...Object.fromEntries(FIELDS.map((id) => [id, byId(id).value])), model: wantedModel };
}

function fill(draft) {
  for (const id of FIELDS) byId(id).value = draft[id] ?? byId(id).value;
  byId("form").value ||= "text";
  if (draft.model && draft.model !== wantedModel) [wantedModel, isModelLoaded] = [draft.model, false];
}

/** Put another text in the box. The one that was there stays among the earlier texts. */
export function openDraft(draft) {
  fill(draft);
  saveDraft(currentDraft(), true);
  readAfter(0);
}

function readAfter(delay) {
  reading.cancel();
  state.isCurrent = false;
  emit("stale");
  report("text-status", "Parsing…");
  clearTimeout(timer);
  timer = setTimeout(read, delay);
}

function saveAndRead(delay = 0) {
  saveDraft(currentDraft());
  readAfter(delay);
}

async function request(signal) {
  if (!isModelLoaded) await loadModel(wantedModel);
  isModelLoaded = !signal.aborted; // Or another model may be wanted by now.
  if (!savedDraft()) byId("text").value ||= EXAMPLES[state.model.language] ?? "";
  const { text, form } = currentDraft();
  return ask("read", { text: text.toWellFormed?.() ?? text, form }, { signal });
}

function read() {
  reading.run(request, showSentences, (failure) => {
    const willRetry = failure instanceof Outage;
    report("text-status", failure.message + (willRetry ? " Trying again…" : ""), true);
    emit("unread");
    if (willRetry) timer = setTimeout(read, RETRY_MS);
  });
}

function showSentences({ form, sentences }) {
  const earlier = state.sentences;
  sentences.forEach((sentence, index) => (sentence.index = index));
  Object.assign(state, { form, sentences, isCurrent: true });
  const tokens = sentences.reduce((sum, sentence) => sum + sentence.words.length, 0);
  const counts = `${plural(sentences.length, form === "trees" ? "tree" : "sentence")}, ${plural(tokens, "token")}`;
  report("text-status", tokens ? counts : "Trees appear as you type.");
  emit("sentences", earlier);
}

/** Replace some sentences by others. A line break is the only boundary that a text can state. */
function rewrite(name, index, count, lines) {
  if (!state.isCurrent) return;
  const all = state.sentences.map((sentence) => textOf(sentence));
  all.splice(index, count, ...lines);
  const { text, form } = currentDraft();
  const before = { text, form };
  const after = { text: all.join("\n"), form: form === "text" ? "lines" : form };
  restore(before, after);
  remember(name, before, after, restore);
  if (form === "text") notify("The text now has one sentence a line.");
}

function restore(from, to) {
  if (byId("text").value !== from.text) return false;
  fill(to);
  saveAndRead();
  return true;
}

export function splitBefore(sentence, word) {
  const halves = [textOf(sentence, 0, word), textOf(sentence, word)];
  rewrite(`splitting sentence ${sentence.index + 1}`, sentence.index, 1, halves);
}

export function joinWithNext({ index }) {
  const joined = state.sentences.slice(index, index + 2).map((sentence) => textOf(sentence)).join(" ");
  rewrite(`joining sentences ${index + 1} and ${index + 2}`, index, 2, [joined]);
}

/** A file's text and form, and whether that is the whole of it. */
export const readFile = (file) => ask("open", file, { query: { name: file.name } });

async function openFile(file) {
  notify(`Opening ${file.name}…`);
  const opened = await readFile(file);
  openDraft(opened);
  if (opened.is_whole) notify(`Opened ${file.name}.`);
  else notify(`Only the start of ${file.name} fits in the page. For all of it, use treewright parse.`, true);
}

function listEarlier() {
  const drafts = earlierDrafts().filter(({ text }) => text !== byId("text").value);
  const options = drafts.map(({ text }) => element("option", shortened(text.slice(0, 200).trim(), 60)));
  byId("earlier").replaceChildren(element("option", "Earlier texts"), ...options);
  byId("earlier").hidden = !drafts.length;
  byId("earlier").onchange = () => {
    const chosen = drafts[byId("earlier").selectedIndex - 1];
    if (chosen) openDraft(chosen);
  };
}

function showModel() {
  const { name, offered, language } = state.model;
  byId("model").replaceChildren(...offered.map((each) => new Option(each, each, false, each === name)));
  byId("model").disabled = offered.length === 1;
  byId("text").lang = language;
}

export function startSource() {
  fill(savedDraft() ?? {});
  byId("text").oninput = () => saveAndRead(PAUSE_MS);
  byId("form").onchange = () => saveAndRead();
  byId("model").onchange = () => {
    fill({ model: byId("model").value });
    saveAndRead();
  };
  onFile(byId("open"), openFile);
  on("model", showModel);
  on("restart", () => readAfter(0));
  for (const event of ["sentences", "unread", "forgotten"]) on(event, listEarlier);
  readAfter(0);
}
