// Making a document of a text, with the work that was done on the text that it had before.

import { counterparts, isTouched, reusing, spellingOf, spliced, textOf, treeKey, withMarks } from "./document.js";
import { ask, parserId } from "./server.js";

/** Touched sentences that have been removed, by their text, for when they are put back. */
const removed = new Map();

export const withPlainLineEnds = (text) => text.replace(/\r\n?/g, "\n");
const keyOf = (doc, sentence) => `${doc.id} ${withPlainLineEnds(sentence.source ?? textOf(sentence))}`;

/** The document with `text` in place of its sentences `from` one place `to` another, or of all. */
export async function reread(doc, text, { menu = doc.menu, from = 0, to = doc.sentences.length, signal, fresh } = {}) {
  const old = doc.sentences.slice(from, to);
  const [isWhole, wasTrees] = [old.length === doc.sentences.length, doc.form === "trees"];
  // Brackets that were recognised stay brackets while they are half typed.
  const form = wasTrees && menu === doc.menu && (!isWhole || /^\s*[([]/.test(text)) ? "trees" : menu;
  const request = { text: text.toWellFormed?.() ?? text, form, fresh, extension: doc.extension ?? "" };
  if (wasTrees && old[0]?.trail?.endsWith("\r\n")) request.text = request.text.replace(/\r?\n/g, "\r\n");
  if (!isWhole) request.dialect = doc.dialect;
  if (!wasTrees) Object.assign(request, { sentences: old, tail: doc.tail });
  const read = await ask("read", request, { signal });
  const isTrees = read.form === "trees";
  const found = reusing(old, isTrees && wasTrees ? matched(old, read.sentences) : read.sentences);
  const sentences = revived(doc, old, found);
  const next = doc.sentences[to];
  const result = next && read.tail
    ? spliced(doc, from, old.length + 1, [...sentences, { ...next, lead: read.tail + next.lead }])
    : spliced({ ...doc, tail: next ? doc.tail : read.tail }, from, old.length, sentences);
  if (!isTrees && (fresh || wasTrees || !old.length)) result.parsedBy = parserId();
  const fields = { menu, form: read.form, dialect: read.dialect ?? null, advice: read.warnings, unread: null };
  return { doc: { ...result, ...fields }, count: sentences.length };
}

/** A treebank's trees as they were just read, each with the id and the marks of the old one. */
function matched(old, sentences) {
  const earlier = counterparts(old, sentences, treeKey);
  return sentences.map((read, i) => {
    const was = earlier[i];
    if (!was) return read;
    if (!read.problem && withPlainLineEnds(spellingOf(was)) === withPlainLineEnds(spellingOf(read)) && treeKey(was) === treeKey(read)) return was;
    const sentence = { ...read, id: was.id };
    if (treeKey(was) === treeKey(read)) return withMarks(sentence, was);
    return isRetyped(was, read) ? { ...sentence, edited: true, original: was.original ?? was.source } : sentence;
  });
}

function isRetyped(was, read) {
  if (was.problem || read.problem) return Boolean(was.edited || was.checked);
  const words = new Set(was.words);
  return 2 * read.words.filter((word) => words.has(word)).length >= Math.max(was.words.length, read.words.length);
}

/** The sentences, with the work on any that were removed earlier and have come back. */
export function revived(doc, old, sentences) {
  const staying = new Set(old);
  const kept = new Set(sentences.filter(isTouched).map(({ id }) => id));
  const found = sentences.map((sentence) => {
    const was = !isTouched(sentence) && removed.size && removed.get(keyOf(doc, sentence));
    if (!was || staying.has(sentence)) return sentence;
    removed.delete(keyOf(doc, sentence));
    return { ...was, id: sentence.id, lead: sentence.lead, trail: sentence.trail };
  });
  for (const sentence of old) if (isTouched(sentence) && !kept.has(sentence.id)) removed.set(keyOf(doc, sentence), sentence);
  return found;
}
