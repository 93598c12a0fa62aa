// What the modules share, and the events by which they tell each other that it has changed.

export const state = {
  /** The reply of /api/model. Event: "model". */
  model: null,
  /** The open document's `Keeper`. Event: "opened". */
  keeper: null,
  /** The open document, which `document.js` describes. Event: "document". */
  get doc() {
    return this.keeper?.doc;
  },
};

const listeners = new Map();

export function on(event, listener) {
  listeners.set(event, [...(listeners.get(event) ?? []), listener]);
}

export function emit(event, detail) {
  for (const listener of listeners.get(event) ?? []) listener(detail);
}

/** Whether the parser adds function tags or traces. A treebank's trees have only their own. */
export function canAnnotate() {
  return state.doc.form !== "trees" && ["function_tags", "traces"].some((each) => state.model?.abilities.includes(each));
}
