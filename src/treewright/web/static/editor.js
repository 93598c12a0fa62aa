// The selection, which is some words or one node, and the bar of corrections that apply to it.

import { textOf } from "./document.js";
import { byId, shortened, unmark } from "./dom.js";
import { edit } from "./edits.js";
import { meaningOf } from "./glossary.js";
import { placeOf } from "./picture.js";
import { state } from "./state.js";

const bar = byId("editor"); // These move from card to card, and out of the document with one.
const [field, summary, choices] = ["label", "selected", "labels"].map(byId);
const buttons = Object.fromEntries(Array.from(bar.querySelectorAll("button"), (each) => [each.name, each]));
const EMPTIES = ["NP *T*-1", "NP *", "NP-SBJ *PRO*", "WHNP 0", "0", "*U*"];

/**
 * `card`, `start` and `end`; and `node`, or for words the `anchor` and the end that moves, `focus`.
 * `mode` is what the field is for: a "label", the "words", or a new "empty" element.
 */
export let selection = null;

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
  selection = { ...chosen, mode: "label" };
  showBar();
}

/** A new picture keeps the selection, and whatever is being typed for it. */
export function reselect(card, node = selection?.node) {
  if (selection?.card !== card) return;
  const same = (each) => String(placeOf(each)) === String(placeOf(node));
  selection.node = node && card.picture.drawnNodes.find(same);
  if (node && !selection.node) deselect();
  else showBar(document.activeElement === field);
}

function showBar(keepsField = false) {
  const { card, node, start, end, mode } = selection;
  unmark(card.element, "selected");
  card.mark("selected", node ?? selection);
  const words = shortened(textOf(card.sentence, start, end) || (node?.word ?? ""), 60);
  summary.textContent = node ? `${node.label} ${meaningOf(node)}: ${words}` : words;
  const isNode = Boolean(node) && node.rank >= 0; // ROOT is not to be changed.
  const [isEmpty, isPhrase] = [isNode && start === end, isNode && !node.is_word];
  const offered = {
    label: {
      phrase: !node && Boolean(card.sentence.analysis),
      relabel: isNode && (isPhrase || !isEmpty),
      wrap: isNode,
      remove: isPhrase || isEmpty,
      triangle: isPhrase,
      retype: !node || node.is_word,
      join: !node && end - start > 1,
      split: !node && start > 0,
      empty: isNode,
    },
    words: { reword: true },
    empty: { before: true, after: true },
  }[mode];
  for (const [name, each] of Object.entries(buttons)) each.hidden = !offered[name] && name !== "close";
  buttons.relabel.textContent = node?.is_word ? "Change tag" : "Change label";
  buttons.triangle.setAttribute("aria-pressed", isPhrase && card.hasTriangle(node));
  field.hidden = mode === "label" && !offered.phrase && !isNode;
  if (!keepsField) showField();
  if (bar.parentElement !== card.element) card.picture.frame.after(bar);
  bar.hidden = false;
}

function showField() {
  const { card, node, start, end, mode } = selection;
  const { tags, phrase_labels: phrases, constraint_labels: known } = state.model;
  const labels = node?.is_word ? Object.keys(tags) : known.length ? known : Object.keys(phrases);
  const option = (each) => new Option(meaningOf({ is_word: node?.is_word, label: each }), each);
  const [name, placeholder, value, options] = {
    label: ["Label", "Any label", node?.is_word && start === end ? "" : (node?.label ?? ""), labels.map(option)],
    words: ["Tokens, with spaces between", "", card.sentence.words.slice(start, end).join(" ") || node?.word, []],
    empty: ["Empty element, after its labels", "NP *T*-1", "", EMPTIES.map((each) => new Option("", each))],
  }[mode];
  Object.assign(field, { placeholder, value, className: mode, autocapitalize: mode === "words" ? "off" : "characters" });
  field.setAttribute("aria-label", name);
  choices.replaceChildren(...options);
}

/** Whatever the button of this name does, if the selection has that button. */
export function press(name) {
  if (selection && !buttons[name].hidden) buttons[name].click();
}

export function typeIn(mode = selection.mode) {
  if (mode !== selection.mode) {
    selection.mode = mode;
    showBar();
  }
  field.focus();
  field.select();
}

/** The keys go back to the tree at once, so that the next correction need not wait for this one. */
async function correct(action, typed = "") {
  const chosen = selection;
  const { card, node, start, end } = chosen;
  if (card.element.contains(document.activeElement)) card.focus();
  if (["remove", "split"].includes(action)) deselect();
  if (!(await edit(card.sentence, action, { node, start, end, typed }))) return;
  await card.refresh();
  if (["remove", "split"].includes(action) || (selection && selection !== chosen) || !card.element.isConnected) return;
  const result = resultOf(card, action, chosen, typed);
  if (!result) return deselect();
  if (document.activeElement === field) reselect(card, result);
  else selectNode(card, result);
}

function resultOf(card, action, { node, start, end }, typed) {
  const at = (from, to, isWord) => card.picture.drawnNodes.filter((n) => n.start === from && n.end === to && n.is_word === isWord && n.rank >= 0);
  if (action === "reword") return at(start, start + 1, true)[0];
  if (["before", "after"].includes(action)) {
    const edge = action === "before" ? start : end;
    return at(edge, edge, true).find((each) => each.word === typed.split(/\s+/).at(-1));
  }
  const here = at(start, end, action !== "wrap" && Boolean(node?.is_word));
  if (action === "relabel" || action === "element") return here[node.rank];
  return here.find((each) => each.label === typed) ?? here[0];
}

/** "np" means NP, unless the scheme has an "np" of its own. A treebank may be of any scheme. */
function typedLabel() {
  const typed = field.value.trim();
  const { tags, phrase_labels: phrases, constraint_labels: known } = state.model;
  const all = [...known, ...Object.keys(phrases), ...Object.keys(tags)];
  if (all.includes(typed) || selection.card.sentence.source) return typed;
  const [category] = typed.split(/(?<=.)[-=]/);
  const spelt = (text) => all.find((each) => each.toLowerCase() === text.toLowerCase());
  return spelt(typed) ?? (all.includes(category) || !spelt(category) ? typed : spelt(category) + typed.slice(category.length).toUpperCase());
}

export function startEditor() {
  const actions = {
    phrase: () => correct("phrase", typedLabel()),
    relabel: () => correct("relabel", typedLabel()),
    wrap: () => correct("wrap", typedLabel()),
    remove: () => correct("remove"),
    split: () => correct("split"),
    join: () => correct("reword", selection.card.sentence.words.slice(selection.start, selection.end).join("")),
    reword: () => correct(selection.start === selection.end ? "element" : "reword", field.value.trim()),
    before: () => correct("before", field.value.trim()),
    after: () => correct("after", field.value.trim()),
    retype: () => typeIn("words"),
    empty: () => typeIn("empty"),
    triangle: () => selection.card.toggleTriangle(selection.node),
    close: () => deselect(),
  };
  for (const [name, action] of Object.entries(actions)) buttons[name].addEventListener("click", action);
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    const { mode, node } = selection;
    const onLabel = node ? (event.shiftKey || buttons.relabel.hidden ? "wrap" : "relabel") : "phrase";
    press({ label: onLabel, words: "reword", empty: event.shiftKey ? "after" : "before" }[mode]);
  };
}
