// Keeping the document and the file of `serve FILE` the same. A change is stored in the browser
// first, so it outlasts a server that stops, and is then written to the file.
//
// The document's `disk` tells what the file held when the two last agreed: its `version`, the
// `hash` of its text, its `tail`, and `prints` of its trees. Against that, a change that is made
// outside can be told from one made here. `pending` is the same for a write that has had no reply.

import { resolve } from "./conflict.js";
import { asTreebank, counterparts, hash, isTouched, newDocument, treeKey, wholeText, withMarks } from "./document.js";
import { Failure, notify } from "./dom.js";
import { keepers, setAside } from "./keeper.js";
import { merge } from "./merge.js";
import { reread, revived } from "./reading.js";
import { ask, askAboutFile, Clash, RETRY_MS } from "./server.js";
import { emit, on, state } from "./state.js";
import { load } from "./storage.js";

const NO_FILE = { version: null, hash: null, tail: "", prints: [] };

export const file = {
  /** The server's `id`, `name`, `extension` and `notices` of it, if it has one. */
  served: null,
  failure: null,
};
let syncing = null;
let isDue = false;
/** The document that the file was last found to hold. */
let written = null;

const printOf = (s) => s.print ?? `${hash(treeKey(s))} ${hash(`${s.lead}\0${s.source}\0${s.trail ?? ""}`)}`;
export const documentId = () => file.served && `file:${file.served.id}`;

export function isWritten(doc) {
  return ["sentences", "tail", "annotated"].every((key) => doc[key] === written?.[key]);
}

function recordOf(doc) {
  const treebank = asTreebank(doc);
  const prints = treebank.sentences.map((each) => [each.id, printOf(each)]);
  return { hash: hash(wholeText(treebank)), tail: treebank.tail, prints };
}

/** The file's document as this browser has it, or else as the server does. */
export async function fileDocument() {
  const { id, name, extension } = file.served;
  const stored = await load(documentId()).catch(() => null);
  const { version, text, start } = await askAboutFile("file/content", { id });
  if (stored && !(start && stored.doc.disk.hash !== null && stored.doc.sentences.length)) return stored;
  // The treebank was deleted, so as to start again.
  if (stored) await setAside(stored.doc, "deleted");
  const warnings = start?.warnings ?? [];
  const empty = newDocument({ id: documentId(), name, extension, menu: start?.form ?? "trees", warnings });
  const { doc } = await reread(empty, start?.text ?? text);
  return { doc: { ...doc, disk: start ? { ...NO_FILE, version } : { ...recordOf(doc), version } }, replaces: stored };
}

async function takeInOutsideChange(keeper) {
  const { id, name, extension } = file.served;
  const known = keeper.doc.disk;
  const { version, text } = await askAboutFile("file/content", { id });
  if (version === null) return keeper.note({ disk: NO_FILE });
  // Another tab, or a write whose reply was lost, may have left just what is expected.
  await keeper.flush();
  if (keeper.doc.disk.version !== known.version) return;
  const print = hash(text);
  const same = [keeper.doc.disk.pending, known, recordOf(keeper.doc)].find((each) => each?.hash === print);
  if (same) return keeper.note({ disk: { ...same, version, pending: null } });

  const read = await ask("read", { text, form: "trees", extension });
  const base = { form: "trees", tail: known.tail, sentences: known.prints.map(([id, print]) => ({ id, print })) };
  const earlier = counterparts(base.sentences, read.sentences, (each) => printOf(each).split(" ")[0]);
  const sentences = read.sentences.map((each, i) => ({ ...each, id: earlier[i]?.id ?? each.id }));
  const theirs = { form: "trees", tail: read.tail, sentences };
  const isSame = (a, b) => printOf(a) === printOf(b);
  const attempt = (choice) => merge(base, asTreebank(keeper.doc), theirs, { choice, isSame });
  await resolve(`in ${name}`, attempt, (merged) => {
    const mine = new Map(asTreebank(keeper.doc).sentences.map((each) => [each.id, each]));
    const marked = merged.sentences.map((each) => (each === mine.get(each.id) ? each : withMarks(each, mine.get(each.id))));
    if (keeper.doc.form !== "trees") keeper.done.length = keeper.undone.length = 0;
    const before = keeper.doc;
    // A program that empties the file before it writes it again must not take the checks away.
    const sentences = revived(before, [...mine.values()], marked);
    keeper.set({ ...merged, sentences, dialect: read.dialect, disk: { ...recordOf(theirs), version } });
    notify(`${name} was changed outside this page, which now shows that change.`);
    const trees = new Set(sentences.map(treeKey));
    if ([...mine.values()].some((each) => isTouched(each) && !trees.has(treeKey(each)))) setAside(before, "changed outside");
  });
}

async function syncOnce(keeper) {
  const { id } = file.served;
  const served = await askAboutFile("file", { id });
  if (!served) throw new Failure("The server now has no file. Start it again with this one.");
  if (served.version !== keeper.doc.disk.version) {
    [written, isDue] = [null, true];
    return takeInOutsideChange(keeper);
  }
  if (isWritten(keeper.doc)) return;
  const { doc } = keeper;
  const record = recordOf(doc);
  if (record.hash !== doc.disk.hash) {
    keeper.note({ disk: { ...doc.disk, pending: record } });
    await keeper.flush();
    const body = wholeText(asTreebank(doc));
    const { version } = await askAboutFile("file/content", { id, version: doc.disk.version ?? "" }, body);
    keeper.note({ disk: { ...record, version } });
  }
  written = doc;
}

async function syncWhileDue() {
  while (isDue) {
    isDue = false;
    try {
      const keeper = keepers.get(documentId());
      if (keeper) await syncOnce(keeper);
      file.failure = null;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      isDue = error instanceof Clash;
      if (!isDue) file.failure = error;
    }
  }
}

export function sync() {
  isDue = true;
  syncing ??= syncWhileDue().finally(() => {
    syncing = null;
    emit("saving");
    if (isDue) sync();
  });
}

export function startFile() {
  const isOpen = () => file.served && state.doc?.id === documentId();
  for (const event of ["opened", "document"]) on(event, () => isOpen() && !isWritten(state.doc) && sync());
  const look = () => file.served && (!document.hidden || file.failure) && sync();
  setInterval(look, RETRY_MS);
  document.addEventListener("visibilitychange", look);
}
