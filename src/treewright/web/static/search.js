// Finding phrases. The server is sent the very trees that are shown, corrections included.

import { button, byId, download, element, fillGroup, plural, report, reporting } from "./dom.js";
import { saveDraft } from "./drafts.js";
import { visit } from "./list.js";
import { analysisOf } from "./records.js";
import { ask, askForBlob, Latest, Outage } from "./server.js";
import { currentDraft, PAUSE_MS, RETRY_MS } from "./source.js";
import { canAnnotate, emit, on, state } from "./state.js";

const searching = new Latest();
let timer;

function request() {
  const trees = state.sentences.map((sentence) => [analysisOf(sentence)?.tree ?? null, sentence.gaps]);
  return { trees, pattern: byId("pattern").value, annotations: byId("annotations").checked, predicts: canAnnotate() };
}

/** The marks go at once. Which sentences are listed changes only with the reply, to keep the place. */
function searchAfter(delay) {
  searching.cancel();
  clearTimeout(timer);
  for (const sentence of state.sentences) {
    sentence.matches = [];
    if (sentence.card?.sentence === sentence) sentence.card.markMatches();
  }
  byId("matches").replaceChildren();
  byId("csv").disabled = true;
  const hasPattern = Boolean(byId("pattern").value.trim());
  byId("match-tools").hidden = !hasPattern;
  report("pattern-status", hasPattern ? (state.isCurrent ? "Searching…" : "Waiting for the trees.") : "");
  if (state.isCurrent) timer = setTimeout(hasPattern ? search : listAll, delay);
}

function search() {
  searching.run((signal) => ask("match", request(), { signal }), showMatches, (failure) => {
    report("pattern-status", failure.message, true);
    if (failure instanceof Outage) timer = setTimeout(search, RETRY_MS);
  });
}

function listAll() {
  for (const sentence of state.sentences) sentence.isListed = true;
  emit("matches");
}

function showMatches({ count, matches, nodes }) {
  const { sentences } = state;
  sentences.forEach((each, i) => Object.assign(each, { matches: nodes[i], isListed: nodes[i].length > 0 }));
  const items = matches.map(({ sentence, node, label, text }) => {
    const go = () => visit(sentences[sentence], node);
    return element("li", button(go, element("small", sentence + 1), element("b", label), text));
  });
  fillGroup(byId("matches"), items);
  byId("csv").disabled = !count;
  const listed = count > matches.length ? `; the first ${matches.length.toLocaleString("en")} are listed` : "";
  report("pattern-status", plural(count, "match", "matches") + listed);
  emit("matches");
}

function usePattern(pattern, delay) {
  if (byId("pattern").value !== pattern) byId("pattern").value = pattern;
  saveDraft(currentDraft());
  searchAfter(delay);
}

async function downloadMatches() {
  download("matches.csv", await askForBlob("match/csv", request()), "text/csv");
}

export function startSearch() {
  byId("pattern").oninput = () => usePattern(byId("pattern").value, PAUSE_MS);
  byId("annotations").addEventListener("change", () => searchAfter(0));
  byId("csv").onclick = reporting(downloadMatches);
  for (const event of ["stale", "sentences", "trees"]) on(event, () => searchAfter(0));
  on("model", () => {
    const named = state.model.patterns.map((name) => button(() => usePattern(name, 0), name.replaceAll("-", " ")));
    fillGroup(byId("suggestions"), named);
  });
}
