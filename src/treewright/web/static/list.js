// The cards, a page at a time, and going from one to another.

import { Card } from "./card.js";
import { button, byId, notify, plural } from "./dom.js";
import { analysisOf, confidenceOf, isChecked } from "./records.js";
import { canAnnotate, on, state } from "./state.js";

const PAGE = 20;
const PROBLEMS_NAMED = 10;

const container = byId("trees");
let cards = [];
/** The place of the page's first sentence among those listed. */
let first = 0;
/** The switch for function tags and traces: off at first if they would be the parser's guesses. */
const showsAnnotations = { predicted: false, own: true };
const annotationSource = () => (canAnnotate() ? "predicted" : "own");

function listed() {
  return byId("only-matching").checked ? state.sentences.filter((each) => each.isListed ?? true) : state.sentences;
}

/** Give each new sentence the card of the same sentence, or else of the one that it replaces. */
function passCardsOn(earlier) {
  const identity = (sentence) => sentence.given ?? sentence.words.join(" ");
  const waiting = Map.groupBy(earlier, identity);
  const same = state.sentences.map((sentence) => waiting.get(identity(sentence))?.shift());
  const unclaimed = new Set([...waiting.values()].flat());
  if (earlier.length > 1 && !same.some(Boolean)) {
    first = 0; // It is another text altogether.
    return;
  }
  let place = -1;
  state.sentences.forEach((sentence, i) => {
    const old = same[i] ?? (unclaimed.delete(earlier[place + 1]) ? earlier[place + 1] : null);
    if (!old) return;
    place = old.index;
    Object.assign(sentence, { card: old.card, isListed: old.isListed });
  });
}

/** Show the page again, with the card that is being read where it was. */
function showInPlace() {
  const sentences = listed();
  const places = new Map(sentences.map((sentence, place) => [sentence.card, place]));
  const anchor = cards.find((card) => places.has(card) && card.element.getBoundingClientRect().bottom > 0);
  if (anchor && (first > 0 || places.get(anchor) >= PAGE)) {
    first = Math.max(0, places.get(anchor) - cards.indexOf(anchor));
  }
  if (first >= sentences.length || sentences.length <= PAGE) first = 0;
  const isScrolled = anchor && container.getBoundingClientRect().top < 0;
  const top = anchor?.element.getBoundingClientRect().top;
  show();
  if (isScrolled) scrollBy(0, anchor.element.getBoundingClientRect().top - top);
}

/** Cards that stay are not moved, since that would reset their scrolling and focus. */
function show() {
  const sentences = listed();
  const page = sentences.slice(first, first + PAGE);
  for (const sentence of page) (sentence.card ??= new Card()).assign(sentence);
  const next = page.map((sentence) => sentence.card);
  for (const card of cards.filter((each) => !next.includes(each))) {
    card.letGo();
    card.element.remove();
  }
  cards = next;
  cards.forEach((card, place) => {
    if (container.children[place] !== card.element) {
      container.insertBefore(card.element, container.children[place] ?? null);
      card.picture.showRoot();
    }
    card.markMatches();
  });
  byId("pages").hidden = sentences.length <= PAGE;
  byId("page").textContent = `${first + 1} to ${first + page.length} of ${sentences.length.toLocaleString("en")}`;
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= sentences.length;
  byId("hint").hidden = !page.length;
  return Promise.all(cards.map((card) => card.refresh()));
}

/** Go to a sentence, and to the node of this number in it, if one is given. */
export async function visit(sentence, node) {
  if (!listed().includes(sentence)) byId("only-matching").checked = false;
  const place = listed().indexOf(sentence);
  if (place < 0) return;
  if (place < first || place >= first + PAGE) first = place - (place % PAGE);
  await show();
  if (cards.includes(sentence.card)) sentence.card.reveal(node);
}

function turnPage(by) {
  first = Math.max(0, first + by);
  visit(listed()[first]);
}

/** Where confidences tie or are lacking, the next sentence after this one comes first. */
function visitMostDoubtful(after) {
  const from = (after?.index ?? -1) + 1;
  const open = listed().filter((sentence) => sentence.analysis && !isChecked(sentence));
  const rows = open.map((sentence) => ({ sentence, confidence: confidenceOf(analysisOf(sentence)) ?? 1 }));
  rows.sort((a, b) => a.confidence - b.confidence || (a.sentence.index < from) - (b.sentence.index < from));
  if (rows.length) visit(rows[0].sentence);
  else notify("Every tree here is checked.");
}

function listProblems() {
  const problems = state.sentences.filter((sentence) => sentence.problem);
  const link = (sentence) => button(() => visit(sentence), `Sentence ${sentence.index + 1}`);
  const links = problems.slice(0, PROBLEMS_NAMED).map(link);
  byId("problems").replaceChildren(`No tree for ${plural(problems.length, "sentence")}: `, ...links);
  byId("problems").hidden = !problems.length;
}

export function startList() {
  byId("previous").onclick = () => turnPage(-PAGE);
  byId("next").onclick = () => turnPage(PAGE);
  byId("doubtful").onclick = () => visitMostDoubtful();
  byId("only-matching").onchange = showInPlace;
  byId("annotations").addEventListener("change", () => {
    showsAnnotations[annotationSource()] = byId("annotations").checked;
    showInPlace();
  });
  on("next-doubtful", visitMostDoubtful);
  on("trees", showInPlace);
  on("matches", showInPlace);
  on("stale", () => container.classList.add("stale"));
  on("unread", () => byId("results").classList.add("unread"));
  on("sentences", (earlier) => {
    container.classList.remove("stale");
    byId("results").classList.remove("unread");
    byId("annotations").checked = showsAnnotations[annotationSource()];
    passCardsOn(earlier);
    listProblems();
    showInPlace();
  });
  on("drawn", () => {
    const hasAny = canAnnotate() || cards.some((card) => card.view?.has_annotations);
    byId("annotations").parentElement.hidden = !hasAny && byId("annotations").checked;
  });
}
