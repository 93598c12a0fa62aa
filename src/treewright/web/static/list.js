// The cards, a page at a time, and going from one to another.

import { act } from "./actions.js";
import { Card, triangles } from "./card.js";
import { confidenceOf } from "./document.js";
import { button, byId, notify, plural } from "./dom.js";
import { matches } from "./search.js";
import { canAnnotate, emit, on, state } from "./state.js";

const PAGE = 20;
const PROBLEMS_NAMED = 10;

const container = byId("trees");
let cards = [];
/** The place of the page's first sentence among those listed. */
let first = 0;

function listed() {
  const { sentences } = state.doc;
  return byId("only-matching").checked && matches ? sentences.filter((each) => matches.has(each.id)) : sentences;
}

/** Show the page again, with the card that is being read where it was. */
function showInPlace() {
  const sentences = listed();
  const places = new Map(sentences.map((sentence, place) => [sentence.id, place]));
  const anchor = cards.find((card) => places.has(card.sentence.id) && card.element.getBoundingClientRect().bottom > 0);
  const place = places.get(anchor?.sentence.id);
  if (anchor && (first > 0 || place >= PAGE)) first = Math.max(0, place - cards.indexOf(anchor));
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
  const next = page.map(({ id }) => cards.find((card) => card.sentence.id === id) ?? new Card());
  for (const card of cards.filter((each) => !next.includes(each))) card.discard();
  cards = next;
  cards.forEach((card, place) => {
    card.assign(page[place], state.doc.sentences.indexOf(page[place]));
    if (container.children[place] !== card.element) container.insertBefore(card.element, container.children[place] ?? null);
  });
  byId("pages").hidden = sentences.length <= PAGE;
  byId("page").textContent = `${first + 1} to ${first + page.length} of ${sentences.length.toLocaleString("en")}`;
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= sentences.length;
  byId("hint").hidden = !page.length;
  emit("page", cards[0]?.index ?? 0);
  return Promise.all(cards.map((card) => card.refresh()));
}

/** Go to a sentence, and to the node at this place in it, if one is given. */
async function visit({ id, place: node }) {
  const find = () => listed().findIndex((each) => each.id === id);
  if (find() < 0) byId("only-matching").checked = false;
  const place = find();
  if (place < 0) return;
  if (place < first || place >= first + PAGE) first = place - (place % PAGE);
  await show();
  cards.find((card) => card.sentence.id === id)?.reveal(node);
}

function turnTo(place) {
  first = Math.max(0, Math.min(place, listed().length - 1));
  if (listed().length) visit(listed()[first]);
}

/** Where confidences tie or are lacking, the next sentence after this one comes first. */
function visitMostDoubtful(after) {
  const from = listed().findIndex(({ id }) => id === after?.id) + 1;
  const rows = listed().map((sentence, place) => ({ sentence, isEarlier: place < from }));
  const open = rows.filter(({ sentence }) => sentence.analysis && !sentence.checked);
  for (const row of open) row.confidence = confidenceOf(row.sentence.analysis) ?? 1;
  open.sort((a, b) => a.confidence - b.confidence || a.isEarlier - b.isEarlier);
  if (open.length) visit(open[0].sentence);
  else notify("Every tree here is checked.");
}

function listProblems() {
  const problems = state.doc.sentences.filter((sentence) => sentence.problem);
  const link = (sentence) => button(() => visit(sentence), `Sentence ${state.doc.sentences.indexOf(sentence) + 1}`);
  const links = problems.slice(0, PROBLEMS_NAMED).map(link);
  byId("problems").replaceChildren(`No tree for ${plural(problems.length, "sentence")}: `, ...links);
  byId("problems").hidden = !problems.length;
}

function showSwitches() {
  const { doc, model } = state;
  const isTrees = doc.form === "trees";
  byId("annotations").checked = isTrees ? !doc.bare : Boolean(doc.annotated);
  const hasAny = isTrees ? doc.bare || cards.some((card) => card.view?.has_annotations) : canAnnotate() || doc.annotated;
  byId("annotations").parentElement.hidden = !hasAny;
  byId("reparse").parentElement.hidden = isTrees || !model.constraint_labels.length;
}

/** For a text it changes what is saved, and so is an action. A treebank's are only hidden. */
function switchAnnotations({ target: { checked } }) {
  if (state.doc.form === "trees") state.keeper.note({ bare: !checked });
  else act((doc) => ({ name: "the switch for function tags and traces", doc: { ...doc, annotated: checked } }));
}

/** The place of the first sentence in sight, and each triangle as its sentence's place and its own. */
export function currentView() {
  const top = byId("toolbar").getBoundingClientRect().bottom + 40;
  const seen = cards.find((card) => card.element.getBoundingClientRect().bottom > top);
  const own = ({ id }, place) => Array.from(triangles.get(id)?.values() ?? [], (each) => [place, each]);
  return { at: seen?.index ?? 0, triangles: state.doc.sentences.flatMap(own) };
}

function showView(view) {
  const { sentences } = state.doc;
  for (const [place, node] of view.triangles.filter(([place]) => sentences[place])) {
    const { id } = sentences[place];
    triangles.set(id, (triangles.get(id) ?? new Map()).set(String(node), node));
  }
  if (view.at && sentences[view.at]) visit(sentences[view.at]);
  else show();
}

export function startList() {
  byId("previous").onclick = () => turnTo(first - PAGE);
  byId("next").onclick = () => turnTo(first + PAGE);
  byId("page").onclick = () => {
    const number = parseInt(prompt("Go to sentence number")?.replace(/\D/g, ""));
    const sentence = state.doc.sentences[Math.min(number, state.doc.sentences.length) - 1];
    if (sentence) visit(sentence);
  };
  byId("doubtful").onclick = () => visitMostDoubtful();
  byId("only-matching").onchange = ({ target }) => state.keeper.note({ matching: target.checked });
  byId("annotations").onchange = switchAnnotations;
  // So that nothing is scrolled to a place under the toolbar, however many lines that has.
  new ResizeObserver(() => {
    document.documentElement.style.setProperty("--toolbar", `${byId("toolbar").offsetHeight}px`);
  }).observe(byId("toolbar"));
  on("opened", () => {
    for (const card of cards) card.discard();
    [cards, first] = [[], 0];
    byId("only-matching").checked = Boolean(state.doc.matching);
  });
  on("document", () => {
    listProblems();
    showInPlace();
    showSwitches();
  });
  on("model", () => state.doc && emit("document"));
  on("matches", showInPlace);
  on("drawn", () => state.doc && showSwitches());
  on("visit", visit);
  on("linked", showView);
  on("next-doubtful", visitMostDoubtful);
}
