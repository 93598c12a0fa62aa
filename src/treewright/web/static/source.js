// The text box, which shows the document's text and edits it, and the menu of models.

import { act, commit, inTurn } from "./actions.js";
import { equal, isTouched, spellingOf, wholeText } from "./document.js";
import { byId, Failure, notify, plural, report } from "./dom.js";
import { setAside } from "./keeper.js";
import { reread, withPlainLineEnds } from "./reading.js";
import { loadModel, Outage, parserId } from "./server.js";
import { emit, on, state } from "./state.js";
import { ofThisTab } from "./storage.js";

export const PAUSE_MS = 250;
/** A browser is slow to edit more, so the box then holds only the trees of the page. */
const MOST_CHARACTERS = 200_000;
const WINDOW = 20;

const [box, menu] = ["text", "form"].map(byId);
/** What the box was filled from: a `doc`, and its sentences `from` one place `to` another. */
let shown = null;
let firstOnPage = 0;
let timer = null;
let control = new AbortController();

export const typing = {
  /** Whether the box holds something that the document does not yet. */
  isPending: false,
  /** Why that could not be read. */
  failure: null,
};

function setPending(isPending) {
  Object.assign(typing, { isPending, failure: null });
  const { from, to } = shown;
  ofThisTab.set("typed", isPending ? { id: state.doc.id, text: box.value, menu: menu.value, from, to } : null);
  byId("trees").classList.toggle("stale", isPending);
  if (!isPending) byId("results").classList.remove("unread");
  emit("saving");
}

function fill() {
  const { doc } = state;
  if (typing.isPending) return;
  const count = doc.sentences.length;
  let [from, to] = [0, count];
  if (doc.form === "trees" && doc.sentences.reduce((sum, each) => sum + each.source.length, 0) > MOST_CHARACTERS) {
    const stays = document.activeElement === box && shown?.doc.sentences === doc.sentences;
    from = stays ? shown.from : Math.min(firstOnPage, count - 1);
    to = stays ? shown.to : Math.min(from + WINDOW, count);
  }
  const text = withPlainLineEnds(doc.sentences.slice(from, to).map(spellingOf).join("") + (to === count ? doc.tail : ""));
  if (text !== box.value) {
    const { selectionStart, selectionEnd, scrollTop } = box;
    box.value = text;
    if (shown?.doc.id === doc.id && shown.from === from) Object.assign(box, { selectionStart, selectionEnd, scrollTop });
  }
  shown = { doc, from, to };
  menu.value = doc.menu;
  menu.disabled = to - from < count || Boolean(doc.disk && doc.menu === "trees");
  box.classList.toggle("brackets", doc.form === "trees");
  const tokens = doc.sentences.reduce((sum, each) => sum + each.words.length, 0);
  const counts = `${plural(count, doc.form === "trees" ? "tree" : "sentence")}, ${plural(tokens, "token")}`;
  const part = to - from < count ? `; ${from + 1} to ${to} above` : "";
  report("text-status", count ? counts + part : "Trees appear as you type.");
}

function onTyping(delay) {
  control.abort();
  setPending(true);
  report("text-status", "Parsing…");
  clearTimeout(timer);
  timer = setTimeout(readSoon, delay);
}

function readSoon() {
  if (timer === null) return;
  clearTimeout(timer);
  timer = null;
  inTurn(read);
}

async function read() {
  if (!typing.isPending) return;
  const { signal } = (control = new AbortController());
  // A correction that has come in meanwhile, and has changed no text, is built on.
  const isLater = shown.doc.form !== "trees" && wholeText(shown.doc) === wholeText(state.doc);
  const { doc: before, from, to } = isLater ? { doc: state.doc, from: 0, to: state.doc.sentences.length } : shown;
  let found;
  try {
    found = await reread(before, box.value, { menu: menu.value, from, to, signal });
  } catch (error) {
    if (signal.aborted) return; // More has been typed, and is to be read in its turn.
    if (!(error instanceof Failure)) throw error;
    report("text-status", error.message + (error instanceof Outage ? " Trying again…" : ""), true);
    if (error instanceof Outage) throw error;
    typing.failure = error;
    byId("results").classList.add("unread");
    return;
  }
  const doc = await withLossesKept(before, found.doc);
  await commit("typing", before, doc);
  shown = { doc, from, to: from + found.count };
  if (!signal.aborted) setPending(false);
  fill();
}

/** Undo does not outlast the page, so a document that is mostly typed over is first set aside. */
async function withLossesKept(before, after) {
  const now = new Map(after.sentences.map((each) => [each.id, each]));
  const touched = before.sentences.filter(isTouched);
  const lost = touched.filter(({ id }) => !now.has(id) || !isTouched(now.get(id))).length;
  const staying = before.sentences.filter((each) => equal(now.get(each.id)?.words, each.words)).length;
  const isReplaced = before.sentences.length > 1 && 2 * staying < before.sentences.length;
  if (2 * lost > touched.length || (isReplaced && before.disk)) {
    await setAside(before, "typed over");
  } else if (lost) notify(`${plural(lost, "corrected or checked sentence")} went with that. Undo brings them back.`);
  return isReplaced && !staying && !before.disk && before.menu === after.menu ? { ...after, name: "", extension: "", warnings: [] } : after;
}

/** Parse again the sentences that nobody has touched, if their trees are another model's. */
async function parsedAgain(doc) {
  if (doc.form === "trees" || doc.parsedBy === parserId()) return doc;
  return (await reread(doc, wholeText(doc), { fresh: true })).doc;
}

/** Bring the document in line with the server's model. A file changes only when the user says. */
export async function catchUp() {
  const before = state.doc;
  if (before.disk) return;
  const { keeper } = state;
  const wasUnchanged = keeper.unchanged === before && !keeper.isStored;
  const doc = await parsedAgain(before);
  if (wasUnchanged) keeper.unchanged = doc;
  if (doc !== before) await commit("", before, doc);
}

function chooseModel(model) {
  return act(async (doc) => {
    await loadModel(model);
    return { name: "choosing a model", doc: { ...(await parsedAgain(doc)), model } };
  });
}

function showModel() {
  const { name, offered, language } = state.model;
  byId("model").replaceChildren(...offered.map((each) => new Option(each, each, false, each === name)));
  byId("model").disabled = offered.length === 1;
  box.lang = language;
}

/** Undo or another tab may have changed the document's model. */
function followModel() {
  const wanted = () => (state.model.offered.includes(state.doc.model) ? state.doc.model : state.model.offered[0]);
  if (wanted() !== state.model.name) inTurn(() => wanted() === state.model.name || loadModel(wanted()));
}

function onOpened() {
  const typed = ofThisTab.get("typed");
  [typing.isPending, shown, firstOnPage] = [false, null, 0];
  box.disabled = false;
  fill();
  setPending(false);
  if (typed?.id !== state.doc.id) return;
  [box.value, menu.value] = [typed.text, typed.menu];
  if (shown.to - shown.from < state.doc.sentences.length) Object.assign(shown, { from: typed.from, to: typed.to });
  onTyping(0);
}

export function startSource() {
  box.oninput = () => onTyping(PAUSE_MS);
  box.onblur = () => state.doc && fill();
  menu.onchange = () => onTyping(0);
  byId("model").onchange = () => chooseModel(byId("model").value);
  on("acting", readSoon);
  on("opened", onOpened);
  on("document", fill);
  on("document", followModel);
  on("model", showModel);
  on("restart", () => state.doc && inTurn(catchUp));
  on("page", (first) => {
    firstOnPage = first;
    if (shown && shown.to - shown.from < shown.doc.sentences.length) fill();
  });
}
