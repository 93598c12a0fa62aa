// The selection, which is some words or one node, and the bar of corrections that apply to it.

import { byId, reporting, shortened, unmark } from "./dom.js";
import { change, isOpenToParser } from "./records.js";
import { ask } from "./server.js";
import { splitBefore } from "./source.js";
import { on, state, textOf } from "./state.js";
import { meaningOf } from "./tip.js";

const bar = byId("editor"); // These move from card to card, and out of the document with one.
const [label, summary, labels] = ["label", "selected", "labels"].map(byId);
const buttons = Object.fromEntries(Array.from(bar.querySelectorAll("button"), (each) => [each.name, each]));
const NAMES = { phrase: "a new phrase", relabel: "a label", wrap: "a new phrase", remove: "removing a phrase" };

/** `card`, `start` and `end`; and `node`, or for words the `anchor` and the end that moves, `focus`. */
export let selection = null;
let isBusy = false;

export function deselect(card = selection?.card) {
  if (!selection || selection.card !== card) return;
  if (bar.contains(document.activeElement)) card.focus();
  unmark(card.element, "selected");
  selection = null;
  bar.hidden = true;
}

export function selectNode(card, node) {
  select({ card, node, start: node.start, end: node.end });
}

export function selectWords(card, anchor, focus) {
  select({ card, anchor, focus, start: Math.min(anchor, focus), end: Math.max(anchor, focus) + 1 });
}

function select(chosen) {
  deselect();
  const { card, node, start, end } = (selection = chosen);
  card.mark("selected", node ?? chosen);
  const words = shortened(textOf(card.sentence, start, end), 60);
  summary.textContent = node ? `${node.label} ${meaningOf(node)}: ${words}` : words;
  label.value = node?.label ?? "";
  const isNode = Boolean(node?.number); // ROOT is number 0.
  const isPhrase = isNode && !node.is_word;
  const offered = {
    phrase: !node && Boolean(card.view),
    relabel: isNode,
    wrap: isNode,
    remove: isPhrase,
    triangle: isPhrase,
    split: !node && start > 0 && state.form !== "trees",
  };
  for (const [name, isOffered] of Object.entries(offered)) buttons[name].hidden = !isOffered;
  label.hidden = !offered.phrase && !isNode;
  buttons.relabel.textContent = node?.is_word ? "Change tag" : "Change label";
  buttons.triangle.setAttribute("aria-pressed", isPhrase && card.hasTriangle(node));
  const { tags, phrase_labels: phrases, constraint_labels: known } = state.model;
  const choices = node?.is_word ? Object.keys(tags) : known.length ? known : Object.keys(phrases);
  const option = (each) => new Option(meaningOf({ is_word: node?.is_word, label: each }), each);
  labels.replaceChildren(...choices.map(option));
  if (bar.parentElement !== card.element) card.picture.frame.after(bar);
  bar.hidden = false;
}

/** Whatever the button of this name does, if the selection has that button. */
export function press(name) {
  if (selection && !buttons[name].hidden) buttons[name].click();
}

export function typeLabel() {
  label.focus();
  label.select();
}

async function correct(action) {
  const { card, node, start, end } = selection;
  const { sentence } = card;
  if (isBusy || !card.isUpToDate) return;
  const typed = action === "remove" ? "" : knownSpelling(label.value.trim(), sentence);
  const mayReparse = byId("reparse").checked && state.model.constraint_labels.length > 0 && isOpenToParser(sentence);
  const reparse = mayReparse && action !== "relabel";
  isBusy = true;
  try {
    const request = { analysis: card.drawn.analysis, action, label: typed, start, end, node: node?.number, reparse };
    const analysis = await ask("correct", request);
    change(`${NAMES[action]} in sentence ${sentence.index + 1}`, [sentence], () => ({ analysis }));
    await card.refresh();
  } finally {
    isBusy = false;
  }
  const isWord = action === "relabel" && node.is_word;
  const here = card.picture.drawnNodes.filter((n) => n.start === start && n.end === end && n.is_word === isWord);
  const result = here.find((each) => each.label === typed) ?? here.find((each) => each.number);
  if (result && action !== "remove" && (!selection || selection.card === card)) selectNode(card, result);
  if (card.element.contains(document.activeElement)) card.focus();
}

/** "np" means NP, unless the scheme has an "np" of its own. A pasted tree may be of any scheme. */
function knownSpelling(typed, sentence) {
  if (sentence.given) return typed;
  const { tags, phrase_labels: phrases, constraint_labels: known } = state.model;
  const all = [...known, ...Object.keys(phrases), ...Object.keys(tags)];
  return all.includes(typed) ? typed : (all.find((each) => each.toLowerCase() === typed.toLowerCase()) ?? typed);
}

async function toggleTriangle() {
  const { card, node } = selection;
  await card.toggleTriangle(node);
  const same = card.picture.drawnNodes.find((each) => each.number === node.number);
  if (same) selectNode(card, same);
}

export function startEditor() {
  for (const action of Object.keys(NAMES)) buttons[action].onclick = reporting(() => correct(action));
  buttons.triangle.onclick = toggleTriangle;
  buttons.split.onclick = () => splitBefore(selection.card.sentence, selection.start);
  buttons.close.onclick = () => deselect();
  label.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    press(selection.node ? (event.shiftKey ? "wrap" : "relabel") : "phrase");
  };
  on("model", () => (byId("reparse").parentElement.hidden = !state.model.constraint_labels.length));
}
