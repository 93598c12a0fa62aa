// The actions on one sentence. Each is asked for of a tree that was seen, and may run a while later.

import { act } from "./actions.js";
import { equal, isOpenToParser, spliced } from "./document.js";
import { byId, Failure } from "./dom.js";
import { ask } from "./server.js";

const NAMES = {
  phrase: "a new phrase in",
  relabel: "a label in",
  wrap: "a new phrase in",
  remove: "removing a node of",
  before: "an empty element in",
  after: "an empty element in",
  element: "an empty element in",
  reword: "the tokens of",
  split: "splitting",
  join: "joining the next to",
  reset: "starting again on",
  replace: "another reading of",
};
const PREDICTABLE = ["relabel", "before", "after", "element", "replace"];

/** For a tree that an edit here made without the parser's help, the one that it was made from. */
const madeFrom = new WeakMap();

function find(doc, { id }) {
  const place = doc.sentences.findIndex((each) => each.id === id);
  if (place < 0) throw new Failure("That sentence has gone from the text, so nothing was done.");
  return [doc.sentences[place], place];
}

/** Where some words are now, if an action just before has changed others of the sentence. */
function followed(start, end, seen, now) {
  const shift = now.length - seen.length;
  if (equal(seen.slice(0, end), now.slice(0, end))) return [start, end];
  if (start + shift >= 0 && equal(seen.slice(start), now.slice(start + shift))) return [start + shift, end + shift];
  if (!shift) return [start, end];
  if (!start && end === seen.length) return [0, now.length];
  throw new Failure("Those words had just been changed, so nothing was done. Select them again.");
}

/** `target` has the `start` and `end` of some words, and perhaps a `node` over them. */
export const edit = (seen, action, { node, start = 0, end = 0, ...fields } = {}) => act(async (doc) => {
  const [sentence, place] = find(doc, seen);
  const following = action === "join" ? doc.sentences[place + 1] : undefined;
  if (action === "join" && !following) return;
  const span = followed(start, end, seen.words, sentence.words);
  const reparse = byId("reparse").checked;
  const sentences = await ask("edit", {
    ...fields, action, sentence, following, reparse,
    start: span[0], end: span[1],
    node: node && [...span, node.is_word, node.rank], category: node?.category,
    form: doc.form, dialect: doc.dialect ?? undefined, annotated: Boolean(doc.annotated),
  });
  const isPredictable = PREDICTABLE.includes(action) || !reparse || !isOpenToParser(sentence);
  if (isPredictable && sentences[0].analysis && sentence.analysis) madeFrom.set(sentences[0].analysis, sentence.analysis);
  return { name: `${NAMES[action]} sentence ${place + 1}`, doc: spliced(doc, place, following ? 2 : 1, sentences) };
});

/** Only a tree that was seen is checked, or one that follows from it by the user's own edits. */
export const check = (seen, checked) => act((doc) => {
  const [sentence, place] = find(doc, seen);
  let { analysis } = sentence;
  while (analysis && analysis.tree !== seen.analysis.tree) analysis = madeFrom.get(analysis);
  if (checked && !analysis) throw new Failure(`Sentence ${place + 1} has a new tree. Look at it, then check it.`);
  const name = `${checked ? "checking" : "unchecking"} sentence ${place + 1}`;
  if (checked === Boolean(sentence.checked)) return { name: "", doc };
  return { name, doc: spliced(doc, place, 1, [{ ...sentence, checked }]) };
});

export const checkAll = (checked) => act((doc) => ({
  name: `${checked ? "checking" : "unchecking"} every tree`,
  doc: { ...doc, sentences: doc.sentences.map((s) => (s.analysis && checked !== Boolean(s.checked) ? { ...s, checked } : s)) },
}));
