// The text, with its form, pattern and model. Each tab has its own, and a new tab starts from the
// newest. A tab writes only to an entry that it made, so no tab overwrites another's text.

import { ofThisTab, onOtherTab, shared } from "./storage.js";

const DRAFTS = "draft:";
const MOST_DRAFTS = 20;
const MOST_CHARACTERS = 1_500_000;

let { key, draft } = ofThisTab.read("draft") ?? { key: null, draft: earlierDrafts()[0] ?? null };

export const savedDraft = () => draft;

function newestFirst() {
  return shared.entries(DRAFTS).sort(([, a], [, b]) => b.time - a.time);
}

/** The stored texts, newest first, each once. */
export function earlierDrafts() {
  const all = newestFirst().map(([, each]) => each);
  return all.filter((each, i) => each.text.trim() && all.findIndex(({ text }) => text === each.text) === i);
}

/** With `isNew`, the text that was here before stays among the earlier ones. */
export function saveDraft(fields, isNew = false) {
  if (fields.text.length > MOST_CHARACTERS) return; // It cannot be read, and would push out the rest.
  // A tab that was duplicated shares its key with its twin, until one of them finds the other's text.
  if (isNew || !key || shared.read(key)?.text !== draft.text) key = `${DRAFTS}${Date.now()}-${Math.random()}`;
  draft = { ...fields, time: Date.now() };
  let characters = draft.text.length;
  newestFirst().filter(([other]) => other !== key).forEach(([other, { text }], place) => {
    characters += text.length;
    if (place + 1 >= MOST_DRAFTS || characters > MOST_CHARACTERS) shared.write(other, null);
  });
  shared.write(key, draft);
  ofThisTab.write("draft", { key, draft });
}

export function forgetEarlierDrafts() {
  for (const [other] of newestFirst()) if (other !== key) shared.write(other, null);
}

ofThisTab.write("draft", { key, draft });
onOtherTab(DRAFTS, () => {
  const stored = key && shared.read(key);
  if (stored && stored.text !== draft.text) saveDraft(draft);
});
