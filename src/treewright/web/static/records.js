// Corrected and checked trees. They are stored by their words, apart from any text, so they outlast
// edits to it, and two tabs write to the same entry only when they work on the same sentence.
//
// An entry is a list, since pasted trees may give the same words several readings. A record has an
// `analysis`, the time when it was `checked` (or 0), and the `origins` that it replaces: pasted
// trees, or PARSED for whatever the parser gives.

import { emit } from "./state.js";
import { onOtherTab, shared } from "./storage.js";
import { remember } from "./undo.js";

const TREES = "trees:";
const PARSED = "";

const keyOf = (sentence) => TREES + sentence.words.join(" ");

function pick(records, { given }) {
  if (given) return records.find((each) => each.origins.includes(given) || each.analysis.tree === given);
  const isParsed = (each) => each.origins.includes(PARSED);
  const checked = records.filter((each) => each.checked);
  return checked.find(isParsed) ?? checked[0] ?? records.find(isParsed);
}

export const recordOf = (sentence) => pick(shared.read(keyOf(sentence)) ?? [], sentence);
export const analysisOf = (sentence) => sentence.analysis && (recordOf(sentence) ?? sentence).analysis;
export const isChecked = (sentence) => Boolean(recordOf(sentence)?.checked);

/** Whether the tree is the parser's to redo: one that was pasted or checked is the user's own. */
export function isOpenToParser(sentence) {
  const record = recordOf(sentence);
  return !sentence.given && !record?.checked && (record?.origins ?? []).every((origin) => origin === PARSED);
}

/** Mean confidence, as in `parse --least-confident`, with the user's phrases as certain. */
export function confidenceOf({ confidences = [] }) {
  if (confidences.every((each) => each === null)) return null;
  return confidences.reduce((sum, each) => sum + (each ?? 1), 0) / confidences.length;
}

/** In the order in which they were checked. */
export function checkedTrees() {
  const checked = shared.entries(TREES).flatMap(([, records]) => records.filter((each) => each.checked));
  return checked.sort((a, b) => a.checked - b.checked).map((each) => each.analysis.tree);
}

/** Set fields of each sentence's record, as one step to undo. Null for the fields drops it. */
export function change(name, sentences, fieldsOf) {
  const entries = new Map();
  for (const sentence of sentences) {
    const key = keyOf(sentence);
    const records = entries.get(key) ?? shared.read(key) ?? [];
    const old = pick(records, sentence);
    const kept = records.filter((each) => each !== old);
    const fields = fieldsOf(sentence, old);
    const origins = [...new Set([...(old?.origins ?? []), sentence.given ?? PARSED])];
    if (fields) kept.unshift({ analysis: sentence.analysis, checked: 0, ...old, ...fields, origins });
    entries.set(key, kept.length ? kept : null);
  }
  commit(name, [...entries]);
}

export function forgetRecords() {
  commit("forgetting all corrections", shared.entries(TREES).map(([key]) => [key, null]));
}

function commit(name, after) {
  const before = after.map(([key]) => [key, shared.read(key)]);
  replace(before, after);
  remember(name, before, after, replace);
}

function replace(from, to) {
  if (from.some(([key, records]) => JSON.stringify(shared.read(key)) !== JSON.stringify(records))) return false;
  for (const [key, records] of to) shared.write(key, records);
  emit("trees");
  return true;
}

onOtherTab(TREES, () => emit("trees"));
