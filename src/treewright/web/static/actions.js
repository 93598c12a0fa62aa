// Actions run one after another, each on the document that the last one left, and can be undone.

import { resolve } from "./conflict.js";
import { Failure, notify } from "./dom.js";
import { merge } from "./merge.js";
import { Outage, RETRY_MS } from "./server.js";
import { emit, state } from "./state.js";

const MOST_STEPS = 500;

export const queue = {
  waiting: 0,
  /** Why the action at its head cannot go on yet. It is tried again until it can. */
  outage: null,
};
let last = Promise.resolve();

/** Run `work` after all that was asked for before. A failure is shown, and gives undefined. */
export function inTurn(work) {
  queue.waiting++;
  emit("saving");
  const turn = last.then(async () => {
    try {
      return await untilAnswered(work);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      notify(error.message, true);
    } finally {
      queue.waiting--;
      queue.outage = null;
      emit("saving");
    }
  });
  last = turn.catch(reportError);
  return turn;
}

async function untilAnswered(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      queue.outage = error;
      emit("saving");
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    }
  }
}

/** As `inTurn`, but after the reading of whatever has just been typed. */
export function afterTyping(work) {
  emit("acting");
  return inTurn(work);
}

/** `work` gets the document, and gives the `name` of what it did and the new `doc`, or nothing. */
export const act = (work) => afterTyping(async () => {
  const before = state.doc;
  const done = await work(before);
  if (done) await commit(done.name, before, done.doc);
  return done;
});

/** Make a change. The document may have moved on from `before`, by another tab or program. */
export function commit(name, before, after) {
  const { keeper } = state;
  return resolve("in another tab or program", (choice) => merge(before, after, keeper.doc, { choice }), (doc) => {
    const previous = keeper.done.at(-1);
    if (name === "typing" && previous?.name === name && previous.after.sentences === keeper.doc.sentences) {
      previous.after = { ...doc, ...unsteppedFields(previous.before) };
    } else if (name) keeper.done.push({ name, before: keeper.doc, after: doc });
    if (name) keeper.undone.length = 0;
    keeper.done.splice(0, keeper.done.length - MOST_STEPS);
    keeper.set(doc);
  });
}

/** These change beside the actions, so undoing must not take them back. */
const unsteppedFields = ({ disk, pattern, matching, bare }) => ({ disk, pattern, matching, bare });

export const step = (isUndo) => afterTyping(() => {
  const { keeper } = state;
  const [from, to] = isUndo ? [keeper.done, keeper.undone] : [keeper.undone, keeper.done];
  if (!from.length) return;
  const { name, before, after } = from.at(-1);
  const { doc, conflicts } = isUndo ? merge(after, before, keeper.doc) : merge(before, after, keeper.doc);
  const taken = from.pop();
  if (conflicts.length) throw new Failure(`Left as it is, since it has been changed elsewhere: ${name}.`);
  to.push(taken);
  keeper.set(doc);
  notify(`${isUndo ? "Undone" : "Redone"}: ${name}.`);
});
