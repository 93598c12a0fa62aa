// A document is an ordered list of `sentences`, each with an `id`; `page/entries.py` gives their
// fields. Neither is ever changed in place: an action makes a new document of the old one.
//
// Its other fields:
//   id, name     the name is a file's, or empty
//   menu, form   how the user asked for the text to be read, and how it was
//   dialect      of a treebank's brackets
//   tail         the text after the last sentence
//   annotated    whether a text's trees are shown and saved with the parser's function tags and traces
//   bare         whether a treebank's own are hidden
//   model        the one chosen; `parsedBy` is the server's run that made the untouched trees
//   warnings     what the file's reader left out; `advice` is on the text as it now is
//   pattern, matching   the last search
//   unread       a text that is yet to be made into sentences
//   disk         what is known of its file, in `file.js`

export const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (n) => n.toString(36)).join("");

export function newDocument(fields) {
  return { id: newId(), name: "", menu: "text", form: "text", sentences: [], tail: "", ...fields };
}

export function textOf({ words, gaps }, start = 0, end = words.length) {
  return words.slice(start, end).map((word, i) => (i ? gaps[start + i - 1] : "") + word).join("");
}

/** All that a sentence adds to the document's text. */
export const spellingOf = (sentence) => sentence.lead + (sentence.source ?? textOf(sentence)) + (sentence.trail ?? "");
export const wholeText = (doc) => doc.sentences.map(spellingOf).join("") + doc.tail;
export const isTouched = (sentence) => Boolean(sentence.checked || sentence.edited || sentence.shaped);

/** Whether the tree is the parser's to redo: one that was read or checked is the user's own. */
export const isOpenToParser = (sentence) => !sentence.source && !sentence.own && !sentence.checked;

export const treeOf = (doc, sentence) => (doc.annotated && sentence.guess) || sentence.analysis?.tree;

export function titleOf(doc) {
  const [first] = doc.sentences;
  return doc.name || (doc.unread?.text ?? (first ? textOf(first) : "")).trim().slice(0, 60) || "Untitled";
}

/** Mean confidence, as in `parse --least-confident`, with the user's phrases as certain. */
export function confidenceOf({ confidences = [] }) {
  if (confidences.every((each) => each === null)) return null;
  return confidences.reduce((sum, each) => sum + (each ?? 1), 0) / confidences.length;
}

/** The document as the treebank that is saved of it: a text's trees come one a line. */
export function asTreebank(doc) {
  if (doc.form === "trees") return doc;
  const sentences = doc.sentences.filter((each) => each.analysis).map((each) => {
    const tree = treeOf(doc, each);
    const analysis = tree === each.analysis.tree ? each.analysis : { tree, required: each.analysis.required };
    return { ...each, lead: "", source: tree, trail: "\n", analysis, guess: null };
  });
  return { ...doc, menu: "trees", form: "trees", dialect: "penn", sentences, tail: "" };
}

export function checkedText(doc) {
  const spellings = asTreebank(doc).sentences.filter((each) => each.checked).map(spellingOf);
  return spellings.map((each) => (/[\r\n]$/.test(each) ? each : `${each}\n`)).join("");
}

/** With other sentences in place of `count` from this place. */
export const spliced = (doc, place, count, sentences) => ({
  ...doc,
  sentences: [...doc.sentences.slice(0, place), ...sentences, ...doc.sentences.slice(place + count)],
});

/** Deep equality, in which a field that is false or empty equals one that is missing. */
export function equal(a, b) {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return !a && !b;
  if (Array.isArray(a)) return a.length === b.length && a.every((each, i) => equal(each, b[i]));
  return Object.keys({ ...a, ...b }).every((key) => equal(a[key], b[key]));
}

/** The sentences, each as the very object of the old ones if it is unchanged. */
export function reusing(old, sentences) {
  const byId = new Map(old.map((each) => [each.id, each]));
  return sentences.map((each) => (equal(byId.get(each.id), each) ? byId.get(each.id) : each));
}

/** For each new sentence, the old one with its key, or else the one that stood in its place. */
export function counterparts(old, sentences, keyOf) {
  const [oldKeys, keys] = [old.map(keyOf), sentences.map(keyOf)];
  const found = keys.map(() => -1);
  // From both ends first, so that a tree that is repeated keeps to its own place.
  let [head, tail] = [0, 0];
  const most = Math.min(old.length, keys.length);
  for (; head < most && oldKeys[head] === keys[head]; head++) found[head] = head;
  for (; head + tail < most && oldKeys.at(-1 - tail) === keys.at(-1 - tail); tail++) {
    found[keys.length - 1 - tail] = old.length - 1 - tail;
  }
  const free = new Set(Array.from({ length: old.length - head - tail }, (_, i) => head + i));
  const waiting = Map.groupBy(free, (place) => oldKeys[place]);
  const take = (place) => (free.delete(place) ? place : -1);
  // With as many as before, the same tree at the same place is the same sentence.
  if (old.length === keys.length) keys.forEach((key, i) => found[i] < 0 && oldKeys[i] === key && (found[i] = take(i)));
  keys.forEach((key, i) => found[i] < 0 && (found[i] = take(waiting.get(key)?.find((place) => free.has(place)))));
  let next = 0;
  return found.map((place) => {
    const taken = place < 0 ? take(next) : place;
    if (taken >= 0) next = taken + 1;
    return old[taken];
  });
}

export const treeKey = (sentence) => sentence.analysis?.tree ?? sentence.source;

/** A tree that has been read again, with the marks that it had if it is still the same tree. */
export function withMarks(sentence, old) {
  if (!old || treeKey(old) !== treeKey(sentence)) return sentence;
  const { lead, source, trail, problem } = sentence;
  return { ...old, id: sentence.id, lead, source, trail, problem };
}

/** A 52-bit fingerprint. Browsers keep these, so it must not change. */
export function hash(text) {
  let [a, b] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < text.length; i++) {
    a = Math.imul(a ^ text.charCodeAt(i), 0x01000193);
    b = Math.imul((b ^ (b >>> 15)) + text.charCodeAt(i), 0x2c1b3c6d);
  }
  return ((b >>> 12) * 2 ** 32 + (a >>> 0)).toString(36);
}
