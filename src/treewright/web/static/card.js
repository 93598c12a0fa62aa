// One sentence: its words, its tree and their buttons. A card stays with its sentence's id, and so
// keeps its zoom and its open panels when the sentence is edited.

import { confidenceOf, equal, isOpenToParser } from "./document.js";
import { byId, element, percent, sentenceCase, unmark } from "./dom.js";
import { deselect, reselect, selectNode } from "./editor.js";
import { check, edit } from "./edits.js";
import { addGestures } from "./gestures.js";
import { Picture, placeOf } from "./picture.js";
import { Readings } from "./readings.js";
import { matchesIn } from "./search.js";
import { ask, Latest, Outage, RETRY_MS } from "./server.js";
import { addSharing } from "./sharing.js";
import { emit, state } from "./state.js";
import { point, stopPointing } from "./tip.js";

/** The places of the phrases that are collapsed, by their sentence's id and then as strings. */
export const triangles = new Map();

export class Card {
  sentence = null;
  index = 0;
  /** The request for the tree that is shown, and its reply. */
  drawn = null;
  view = null;
  #pieces = [];
  #requests = new Latest();
  #requested = "";
  #drawing = null;

  constructor() {
    this.element = byId("card").content.firstElementChild.cloneNode(true);
    this.line = this.part(".line");
    this.picture = new Picture(this.part(".picture"));
    this.readings = new Readings(this);
    addGestures(this);
    addSharing(this);
    const actions = {
      smaller: () => this.picture.zoom(-1),
      larger: () => this.picture.zoom(1),
      fit: () => this.picture.zoom(0),
      retry: () => this.refresh(),
      join: () => this.#hasNext && edit(this.sentence, "join"),
      reset: () => (this.focus(), edit(this.sentence, "reset")),
      checked: ({ target }) => this.#check(target.checked),
      "check-and-go": async () => (await this.#check(true)) && emit("next-doubtful", this.sentence),
    };
    // Listeners, since an `onclick` that returns false cancels the click.
    for (const [name, action] of Object.entries(actions)) this.part(`.${name}`).addEventListener("click", action);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  get #hasNext() {
    return this.index + 1 < state.doc.sentences.length;
  }

  focus() {
    (this.sentence.analysis ? this.picture.frame : this.line).focus({ preventScroll: true });
  }

  assign(sentence, index) {
    const old = this.sentence;
    [this.sentence, this.index] = [sentence, index];
    if (old && equal(old.words, sentence.words) && equal(old.gaps, sentence.gaps)) return;
    if (!equal(old?.words, sentence.words)) {
      // New words never stand over the old tree.
      this.letGo();
      this.picture.blank();
      [this.drawn, this.view, this.#requested] = [null, null, ""];
      this.part("code").textContent = "";
      if (old) triangles.delete(sentence.id);
    }
    // Each word and each gap is a span, so that a phrase is a run of them.
    const texts = sentence.words.flatMap((word, i) => [word, sentence.gaps[i] ?? ""]);
    this.#pieces = texts.map((text) => element("span", text));
    sentence.words.forEach((_, i) => (this.#pieces[2 * i].dataset.word = i));
    this.part("h2").replaceChildren(...this.#pieces);
    this.line.hidden = !sentence.words.length;
  }

  /** Drop the selection and the tip, if they are here. */
  letGo() {
    deselect(this);
    stopPointing(this);
  }

  discard() {
    this.letGo();
    this.#requests.cancel();
    this.element.remove();
  }

  /** Bring the card up to date. The promise is kept once the tree is drawn. */
  refresh() {
    const { doc } = state;
    const { id, words, gaps, analysis, guess, source, problem } = this.sentence;
    const request = {
      sentence: { id, words, gaps, analysis, guess, source: source && "" },
      annotated: doc.form === "trees" ? !doc.bare : Boolean(doc.annotated),
      triangles: [...(triangles.get(id)?.values() ?? [])],
    };
    this.#showState();
    this.markMatches();
    if (!analysis) {
      this.#requests.cancel();
      this.#showProblem(`${sentenceCase(problem)}.`);
    } else if (JSON.stringify([request, state.model.name]) !== this.#requested) {
      this.#requested = JSON.stringify([request, state.model.name]);
      this.element.setAttribute("aria-busy", true);
      this.#drawing = this.#requests.run(
        (signal) => ask("draw", request, { signal }),
        (view) => this.#showTree(request, view),
        (failure) => {
          this.#showProblem(failure.message);
          if (failure instanceof Outage) setTimeout(() => this.element.isConnected && this.refresh(), RETRY_MS);
        },
      );
    }
    return this.#drawing;
  }

  #showState() {
    const { sentence } = this;
    const { analysis, checked = false, edited } = sentence;
    const confidence = analysis && !checked ? confidenceOf(analysis) : null;
    const notes = [edited && "Corrected", confidence !== null && `${percent(confidence)} sure`];
    this.part(".number").textContent = this.index + 1;
    this.part(".note").textContent = notes.filter(Boolean).join(", ");
    this.part(".checked").checked = checked;
    this.part(".reset").hidden = checked || !(sentence.source ? sentence.original : edited);
    this.part(".join").hidden = !this.#hasNext || !sentence.words.length;
    this.part(".retry").hidden = !analysis;
    this.part(".readings").hidden = !(analysis && state.model.abilities.includes("k_best") && isOpenToParser(sentence));
    this.element.classList.toggle("is-checked", checked);
    this.element.setAttribute("aria-label", `Sentence ${this.index + 1}`);
  }

  #showTree(request, view) {
    stopPointing(this);
    [this.drawn, this.view] = [request, view];
    this.element.classList.remove("has-problem");
    this.element.removeAttribute("aria-busy");
    this.picture.show(view, request.sentence.analysis.required ?? []);
    this.part("code").textContent = view.brackets;
    this.markMatches();
    reselect(this);
    this.readings.refresh();
    emit("drawn");
  }

  #showProblem(message) {
    if (this.view) this.letGo();
    [this.drawn, this.view, this.#requested] = [null, null, ""];
    this.picture.clear();
    this.element.classList.add("has-problem");
    this.element.removeAttribute("aria-busy");
    this.part(".problem span").textContent = message;
  }

  /** Give a class to a node and its words, or to the words from `start` to `end`. */
  mark(name, target) {
    const { start, end, group } = target;
    const leaves = this.picture.drawnNodes.filter((n) => n.is_word && start <= n.start && n.start < n.end && n.end <= end);
    const inTree = group ? [group] : leaves.map((leaf) => leaf.group);
    for (const part of [...inTree, ...this.#pieces.slice(2 * start, Math.max(2 * end - 1, 0))]) part.classList.add(name);
  }

  markMatches() {
    unmark(this.element, "match");
    if (this.drawn?.sentence.analysis.tree !== this.sentence.analysis?.tree) return;
    for (const place of matchesIn(this.sentence)) {
      const node = this.picture.standIn(place);
      if (node) this.mark("match", { start: place[0], end: place[1], group: node.group });
    }
  }

  /** Scroll to the card and take the focus; then select the node at this place, if any. */
  reveal(place) {
    this.element.scrollIntoView({ block: "start" });
    this.focus();
    const node = place && this.picture.standIn(place);
    if (!node) return;
    selectNode(this, node);
    this.picture.frame.scrollIntoView({ block: "nearest" });
    this.picture.showPhrase(node);
    point(this, node);
  }

  hasTriangle(node) {
    return Boolean(triangles.get(this.sentence.id)?.has(String(placeOf(node))));
  }

  toggleTriangle(node) {
    const [own, place] = [triangles.get(this.sentence.id) ?? new Map(), placeOf(node)];
    if (!own.delete(String(place))) own.set(String(place), place);
    triangles.set(this.sentence.id, own);
    return this.refresh();
  }

  /** What is checked is the tree in the picture, so without one nothing is. */
  async #check(isOn) {
    const seen = isOn ? this.drawn?.sentence : this.sentence;
    const done = seen && (await check(seen, isOn));
    this.#showState();
    return done;
  }
}
