// What the modules share, and the events by which they tell each other that it has changed.

export const state = {
  /** The reply of /api/model. Event: "model". */
  model: null,
  /**
   * From /api/page/read: `words` and the `gaps` between them, then either a `problem` or an
   * `analysis`, and `given` if the tree was pasted. Event: "sentences", or "trees" for corrections.
   */
  sentences: [],
  /** How the text was read: "text", "lines", "tokens" or "trees". */
  form: "text",
  /** False from when the text changes (event: "stale") until it has been read. */
  isCurrent: false,
};

const listeners = new Map();

export function on(event, listener) {
  listeners.set(event, [...(listeners.get(event) ?? []), listener]);
}

export function emit(event, detail) {
  for (const listener of listeners.get(event) ?? []) listener(detail);
}

/** Whether the parser can add function tags or traces. Pasted trees are shown as they are. */
export function canAnnotate() {
  return state.form !== "trees" && ["function_tags", "traces"].some((each) => state.model?.abilities.includes(each));
}

export function textOf({ words, gaps }, start = 0, end = words.length) {
  return words.slice(start, end).map((word, i) => (i ? gaps[start + i - 1] : "") + word).join("");
}
