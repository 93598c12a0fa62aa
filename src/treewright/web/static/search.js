// Finding phrases. The server is sent the document's trees whole, whatever is shown of them.

import { button, byId, download, element, fillGroup, plural, report, reporting, sentenceCase } from "./dom.js";
import { ask, askForBlob, Latest, Outage, RETRY_MS } from "./server.js";
import { PAUSE_MS } from "./source.js";
import { emit, on, state } from "./state.js";

const searching = new Latest();
let timer;
/** The sentences and the model that the last search was for. */
let searched = null;

/** The places of each sentence's matches, by its id; null without a pattern. Event: "matches". */
export let matches = null;

const wholeTree = (sentence) => sentence.guess ?? sentence.analysis?.tree ?? null;

function request() {
  const { sentences, form } = state.doc;
  const spelling = ({ words, gaps }) => (gaps.every((gap) => gap === " ") && form === "trees" ? null : { words, gaps });
  const trees = sentences.map((each) => [wholeTree(each), spelling(each)]);
  return { trees, pattern: byId("pattern").value, is_parsed: form !== "trees" };
}

/** Which sentences are listed changes only with the reply, to keep the reader's place. */
function searchAfter(delay) {
  searching.cancel();
  clearTimeout(timer);
  searched = { sentences: state.doc.sentences, model: state.model };
  byId("csv").disabled = true;
  const hasPattern = Boolean(byId("pattern").value.trim());
  byId("match-tools").hidden = !hasPattern;
  report("pattern-status", hasPattern ? "Searching…" : "");
  report("pattern-advice", "");
  if (hasPattern) timer = setTimeout(search, delay);
  else clear();
}

function clear() {
  byId("matches").replaceChildren();
  if (matches === null) return;
  matches = null;
  emit("matches");
}

function search() {
  const { sentences } = state.doc;
  searching.run((signal) => ask("match", request(), { signal }), (found) => showMatches(sentences, found), (failure) => {
    report("pattern-status", failure.message, true);
    clear();
    if (failure instanceof Outage) timer = setTimeout(search, RETRY_MS);
  });
}

function showMatches(sentences, { count, listed, places, warnings }) {
  matches = new Map(Object.entries(places).map(([place, own]) => [sentences[place].id, { places: own, tree: wholeTree(sentences[place]) }]));
  const items = listed.map(({ sentence, place, label, text }) => {
    const go = () => emit("visit", { id: sentences[sentence].id, place });
    return element("li", button(go, element("small", sentence + 1), element("b", label), text));
  });
  fillGroup(byId("matches"), items);
  byId("csv").disabled = !count;
  const part = count > listed.length ? `; the first ${listed.length.toLocaleString("en")} are listed` : "";
  report("pattern-status", plural(count, "match", "matches") + part);
  report("pattern-advice", warnings.map((each) => sentenceCase(each).replace(/[^?]$/, "$&.")).join(" "));
  emit("matches");
}

/** None for a tree that has changed since it was searched. */
export function matchesIn(sentence) {
  const found = matches?.get(sentence.id);
  return found?.tree === wholeTree(sentence) ? found.places : [];
}

function usePattern(pattern, delay) {
  if (byId("pattern").value !== pattern) byId("pattern").value = pattern;
  if (!state.doc) return;
  searchAfter(delay);
  state.keeper.note({ pattern });
}

/** Checking a tree, for one, changes nothing that a search sees. */
function searchIfChanged() {
  if (!state.doc) return;
  const [now, was] = [state.doc.sentences, searched?.sentences];
  const isSame = (each, i) => each.id === was[i].id && each.analysis === was[i].analysis && each.guess === was[i].guess && each.gaps === was[i].gaps;
  if (searched?.model !== state.model || now.length !== was.length || !now.every(isSame)) searchAfter(0);
}

async function downloadMatches() {
  download("matches.csv", await askForBlob("match/csv", request()), "text/csv");
}

export function startSearch() {
  byId("pattern").oninput = () => usePattern(byId("pattern").value, PAUSE_MS);
  byId("pattern").onfocus = () => byId("suggestions").classList.add("wanted");
  byId("csv").onclick = reporting(downloadMatches);
  on("opened", () => {
    byId("pattern").value = state.doc.pattern ?? "";
    byId("pattern").disabled = false;
    [searched, matches] = [null, null];
    byId("matches").replaceChildren();
  });
  on("document", searchIfChanged);
  on("model", () => {
    const named = state.model.patterns.map((name) => button(() => usePattern(`{${name}}`, 0), name.replaceAll("-", " ")));
    fillGroup(byId("suggestions"), named);
    searchIfChanged();
  });
}
