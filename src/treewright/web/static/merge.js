// Bringing together two documents that were each made from a third. Undoing is such a merge too.

import { equal } from "./document.js";

const alike = (a, b) => a === b || equal({ ...a, id: null }, { ...b, id: null });

/** Each run of the base, `from` one place `to` another, for which a side has other `sentences`. */
function changes(base, sentences, isSame) {
  const places = new Map(base.map((each, place) => [each.id, place]));
  const found = [];
  const start = (from, to, ...own) => found[found.push({ from, to, sentences: own }) - 1];
  let [next, open] = [0, null];
  for (const sentence of sentences) {
    const place = places.get(sentence.id) ?? -1;
    if (place < next) {
      (open ??= start(next, next)).sentences.push(sentence);
      continue;
    }
    if (place > next) (open ?? start(next, next)).to = place;
    next = place + 1;
    open = isSame(base[place], sentence) ? null : start(place, next, sentence);
  }
  if (next < base.length) (open ?? start(next, next)).to = base.length;
  return found;
}

/** The changes of both sides, in groups that touch the same sentences. */
function groups(all) {
  const found = [];
  for (const change of all.sort((a, b) => a.from - b.from || a.to - b.to)) {
    const last = found.at(-1);
    if (last && (change.from < last.to || change.to === last.from)) {
      last.to = Math.max(last.to, change.to);
      last.changes.push(change);
    } else found.push({ from: change.from, to: change.to, changes: [change] });
  }
  return found;
}

function mergeSentences(base, sides, choice, isSame) {
  const byId = Object.fromEntries(Object.entries(sides).map(([side, own]) => [side, new Map(own.map((s) => [s.id, s]))]));
  const kept = (side, from, to) => base.slice(from, to).map(({ id }) => byId[side].get(id));
  const all = Object.keys(sides).flatMap((side) => changes(base, sides[side], isSame).map((each) => ({ ...each, side })));
  const [runs, conflicts] = [[], []];
  let done = 0;
  for (const group of groups(all)) {
    const version = (side) => {
      const own = group.changes.filter((each) => each.side === side);
      const parts = own.flatMap((each, i) => [kept(side, own[i - 1]?.to ?? group.from, each.from), each.sentences]);
      return own.length ? [...parts, kept(side, own.at(-1).to, group.to)].flat() : null;
    };
    const [mine, theirs] = [version("mine"), version("theirs")];
    runs.push(kept("mine", done, group.from));
    done = group.to;
    if (!mine || !theirs) runs.push(mine ?? theirs);
    else if (mine.length === theirs.length && mine.every((each, i) => isSame(each, theirs[i]))) runs.push(mine);
    else if (group.from === group.to) runs.push(theirs, mine);
    else {
      conflicts.push({ place: runs.flat().length, mine, theirs });
      runs.push(choice === "theirs" ? theirs : mine);
    }
  }
  return { sentences: [...runs, kept("mine", done)].flat(), conflicts };
}

/** The `doc` with the changes of both. Where those clash, it has `conflicts`, and follows `choice`. */
export function merge(base, mine, theirs, { choice = "mine", isSame = alike } = {}) {
  if (base === theirs || base === mine) return { doc: base === mine ? theirs : mine, conflicts: [] };
  const doc = {};
  for (const key of Object.keys({ ...base, ...mine, ...theirs })) {
    if (key !== "sentences") doc[key] = equal(base[key], mine[key]) ? theirs[key] : mine[key];
  }
  if (base.sentences === mine.sentences || base.sentences === theirs.sentences) {
    return { doc: { ...doc, sentences: (base.sentences === mine.sentences ? theirs : mine).sentences }, conflicts: [] };
  }
  if ((mine.form === "trees") !== (theirs.form === "trees")) {
    // A text's sentences and a treebank's do not mix.
    const sides = [mine, theirs].filter((side) => changes(base.sentences, side.sentences, isSame).length);
    const { menu, form, dialect, sentences, tail } = sides.length === 1 ? sides[0] : { mine, theirs }[choice];
    const conflicts = sides.length > 1 ? [{ place: 0, mine: mine.sentences, theirs: theirs.sentences }] : [];
    return { doc: { ...doc, menu, form, dialect, sentences, tail }, conflicts };
  }
  const sides = { mine: mine.sentences, theirs: theirs.sentences };
  const { sentences, conflicts } = mergeSentences(base.sentences, sides, choice, isSame);
  return { doc: { ...doc, sentences }, conflicts };
}
