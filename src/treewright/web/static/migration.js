// What release 0.2 kept in localStorage: texts, and apart from them the trees that were corrected
// or checked, filed under their words. Each text becomes a document, and all the trees one more.
// An old entry is removed only when what it held is stored anew.

import { hash, newDocument, spliced } from "./document.js";
import { Failure, notify } from "./dom.js";
import { keep } from "./keeper.js";
import { ask, Outage } from "./server.js";
import { heads, ofThisBrowser } from "./storage.js";

const [DRAFTS, TREES, OWN_DRAFT] = ["draft:", "trees:", "draft"].map((each) => `treewright:1:${each}`);
const TREES_NAME = "Trees from release 0.2";
const PARSED = "";

function entries(area, isWanted) {
  const parsed = (key) => {
    try {
      return [[key, JSON.parse(window[area].getItem(key))]];
    } catch {
      return [];
    }
  };
  try {
    return Object.keys(window[area]).filter(isWanted).flatMap(parsed).filter(([, value]) => value);
  } catch {
    return []; // Blocked.
  }
}

const oldTrees = () => entries("localStorage", (key) => key.startsWith(TREES));

/** Gives the id of the document that 0.2 would have shown in this tab, if there was any. */
export async function migrate() {
  const drafts = entries("localStorage", (key) => key.startsWith(DRAFTS)).sort(([, a], [, b]) => a.time - b.time);
  const own = entries("sessionStorage", (key) => key === OWN_DRAFT).map(([key, { draft }]) => [key, draft]);
  const trees = oldTrees();
  const known = new Set((await heads().catch(() => [])).map(({ fields }) => fields.id));
  // Named by what it holds, so that two tabs, or a second attempt, do not add it twice.
  const treesId = `0.2:${hash(JSON.stringify(trees.toSorted(([a], [b]) => (a < b ? -1 : 1))))}`;
  let areTreesKept = !trees.length || known.has(treesId) || ofThisBrowser.get("migrated") === treesId;
  let newest = null;
  if (!areTreesKept) {
    areTreesKept = await keep(await treesDocument(treesId, trees.flatMap(([, records]) => records)));
    notify(`All that you had corrected or checked is in the document “${TREES_NAME}”.`);
    newest = treesId;
  }
  for (const [key, draft] of [...drafts, ...own]) {
    if (!draft?.text?.trim()) continue;
    const { text, form: menu = "text", pattern, model } = draft;
    newest = `0.2:${hash(`${menu} ${text}`)}`;
    if (known.has(newest) || (await keep(newDocument({ id: newest, menu, pattern, model, unread: { text } })))) {
      known.add(newest);
      window[key === OWN_DRAFT ? "sessionStorage" : "localStorage"].removeItem(key);
    }
  }
  if (trees.length && areTreesKept) {
    ofThisBrowser.set("migrated", treesId);
    // A text takes its corrections when it is first opened.
    const isNeeded = await heads().then((all) => all.some(({ fields }) => fields.unread), () => true);
    if (!isNeeded) for (const [key] of trees) localStorage.removeItem(key);
  }
  return newest;
}

/** The checked trees in the order of checking, as 0.2 saved them, and then the others. */
async function treesDocument(id, records) {
  records.sort((a, b) => (a.checked || Infinity) - (b.checked || Infinity) || 0);
  const text = records.map(({ analysis }) => `${analysis.tree}\n`).join("");
  const { sentences, tail } = await ask("read", { text, form: "trees", dialect: "penn" });
  const marked = sentences.map((each, i) => {
    const { analysis, checked } = records[i];
    return { ...each, analysis: each.analysis && analysis, checked: Boolean(checked), edited: !checked };
  });
  return newDocument({ id, name: TREES_NAME, menu: "trees", form: "trees", dialect: "penn", sentences: marked, tail });
}

/** A text that has just been read, with the trees that 0.2 would have laid over it. */
export async function withOldCorrections(read) {
  const byWords = new Map(oldTrees().map(([key, records]) => [key.slice(TREES.length), records]));
  const all = [...byWords.values()].flat();
  const byTree = new Map(all.flatMap((each) => [...each.origins, each.analysis.tree].map((tree) => [tree, each])));
  const recordOf = (sentence) => {
    if (sentence.source) return byTree.get(sentence.analysis.tree);
    const records = byWords.get(sentence.words.join(" ")) ?? [];
    const isParsed = (each) => each.origins.includes(PARSED);
    const checked = records.filter((each) => each.checked);
    return checked.find(isParsed) ?? checked[0] ?? records.find(isParsed);
  };
  let doc = read;
  for (const [place, sentence] of read.sentences.entries()) {
    const record = sentence.analysis && recordOf(sentence);
    if (!record) continue;
    const request = { action: "replace", sentence, analysis: record.analysis, form: doc.form, dialect: doc.dialect ?? undefined };
    try {
      const [corrected] = record.analysis.tree === sentence.analysis.tree ? [sentence] : await ask("edit", request);
      doc = spliced(doc, place, 1, [{ ...corrected, checked: Boolean(record.checked) }]);
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof Outage) throw error;
      notify(`The correction of sentence ${place + 1} is only in the document “${TREES_NAME}”.`, true);
    }
  }
  return doc;
}
