// The browser's storage, as JSON. Nothing is cached, so that every tab sees every other's work.

import { notify } from "./dom.js";

const PREFIX = "treewright:1:"; // The number is the version of what is stored.

class Store {
  #area;
  /** What the browser refused, which then lasts as long as the page. */
  #unsaved = new Map();

  /** `area` is a name, since merely touching a blocked storage throws. */
  constructor(area) {
    this.#area = area;
  }

  read(key) {
    try {
      return JSON.parse(this.#unsaved.get(key) ?? window[this.#area].getItem(PREFIX + key));
    } catch {
      return null;
    }
  }

  /** Null removes the entry. */
  write(key, value) {
    try {
      if (value === null) window[this.#area].removeItem(PREFIX + key);
      else window[this.#area].setItem(PREFIX + key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, JSON.stringify(value));
      notify("The browser's storage is full or blocked. Download your checked trees before you leave.", true);
    }
  }

  /** Each key that starts so, with its value. */
  entries(start) {
    const keys = new Set(this.#unsaved.keys());
    try {
      for (const key of Object.keys(window[this.#area])) if (key.startsWith(PREFIX)) keys.add(key.slice(PREFIX.length));
    } catch {
      // Blocked: only the unsaved entries exist.
    }
    const entries = [...keys].filter((key) => key.startsWith(start)).map((key) => [key, this.read(key)]);
    return entries.filter(([, value]) => value !== null);
  }
}

export const shared = new Store("localStorage");
export const ofThisTab = new Store("sessionStorage");

/** Call `listener` when another tab has changed an entry whose key starts so. */
export function onOtherTab(start, listener) {
  let timer;
  addEventListener("storage", ({ key }) => {
    if (key !== null && !key.startsWith(PREFIX + start)) return;
    clearTimeout(timer); // A treebank that is opened changes thousands at once.
    timer = setTimeout(listener, 50);
  });
  // A page that Back brings out of the browser's cache has heard nothing meanwhile.
  addEventListener("pageshow", ({ persisted }) => persisted && listener());
}
