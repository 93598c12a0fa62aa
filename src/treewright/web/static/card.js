// One sentence: its words, its tree and their buttons. When the text is edited, a card passes to
// the sentence that takes its place, and so keeps its zoom and its open panels.

import { byId, element, percent, sentenceCase, unmark } from "./dom.js";
import { deselect, selectNode } from "./editor.js";
import { addGestures } from "./gestures.js";
import { Picture } from "./picture.js";
import { Readings } from "./readings.js";
import { analysisOf, change, confidenceOf, isChecked, isOpenToParser, recordOf } from "./records.js";
import { ask, Latest } from "./server.js";
import { addSharing } from "./sharing.js";
import { joinWithNext } from "./source.js";
import { canAnnotate, emit, state, textOf } from "./state.js";
import { point, stopPointing } from "./tip.js";

const spanOf = ({ label, start, end }) => JSON.stringify([label, start, end]);

export class Card {
  sentence = null;
  /** The request for the tree that is shown, and its reply. */
  drawn = null;
  view = null;
  #pieces = [];
  #triangles = new Set();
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
      join: () => state.form !== "trees" && this.#hasNext && joinWithNext(this.sentence),
      reset: () => this.#reset(),
      checked: () => this.#check(!isChecked(this.sentence)),
      "check-and-go": () => this.#check(true) && emit("next-doubtful", this.sentence),
    };
    // Listeners, since an `onclick` that returns false cancels the click.
    for (const [name, action] of Object.entries(actions)) this.part(`.${name}`).addEventListener("click", action);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  get #hasNext() {
    return this.sentence.index + 1 < state.sentences.length;
  }

  /** False while the picture is still that of an earlier tree, which nothing must be done to. */
  get isUpToDate() {
    return this.view !== null && this.drawn.analysis.tree === analysisOf(this.sentence)?.tree;
  }

  focus() {
    (this.view ? this.picture.frame : this.line).focus({ preventScroll: true });
  }

  assign(sentence) {
    const spelling = (each) => each && JSON.stringify([each.words, each.gaps]);
    const isSame = spelling(sentence) === spelling(this.sentence);
    this.sentence = sentence;
    if (isSame) return;
    this.letGo();
    this.#triangles.clear();
    this.#requested = "";
    // Each word and each gap is a span, so that a phrase is a run of them.
    const texts = sentence.words.flatMap((word, i) => [word, sentence.gaps[i] ?? ""]);
    this.#pieces = texts.map((text) => element("span", text));
    sentence.words.forEach((_, i) => (this.#pieces[2 * i].dataset.word = i));
    this.part("h2").replaceChildren(...this.#pieces);
    this.line.hidden = !textOf(sentence);
  }

  /** Drop the selection and the tip, if they are here. */
  letGo() {
    deselect(this);
    stopPointing(this);
  }

  visibleWords() {
    return this.sentence.words.map((_, i) => i).filter((i) => !this.#pieces[2 * i].hidden);
  }

  /** Bring the card up to date. The promise is kept once the tree is drawn. */
  refresh() {
    const analysis = analysisOf(this.sentence);
    const triangles = Array.from(this.#triangles, (each) => JSON.parse(each));
    const annotations = byId("annotations").checked;
    const request = { analysis, gaps: this.sentence.gaps, annotations, predicts: canAnnotate(), triangles };
    this.#showState(analysis);
    if (!analysis) {
      this.#requests.cancel();
      this.#showProblem(sentenceCase(this.sentence.problem));
    } else if (JSON.stringify([request, state.model.name]) !== this.#requested) {
      this.#requested = JSON.stringify([request, state.model.name]);
      this.#drawing = this.#requests.run(
        (signal) => ask("draw", request, { signal }),
        (view) => this.#showTree(request, view),
        (failure) => this.#showProblem(failure.message),
      );
    }
    return this.#drawing;
  }

  #showState(analysis) {
    const { sentence } = this;
    const checked = isChecked(sentence);
    const isCorrected = Boolean(analysis) && analysis.tree !== sentence.analysis.tree;
    const confidence = analysis && !checked ? confidenceOf(analysis) : null;
    const notes = [isCorrected && "Corrected", confidence !== null && `${percent(confidence)} sure`];
    this.part(".number").textContent = sentence.index + 1;
    this.part(".note").textContent = notes.filter(Boolean).join(", ");
    this.part(".checked").checked = checked;
    this.part(".reset").hidden = !recordOf(sentence) || checked;
    this.part(".join").hidden = state.form === "trees" || !this.#hasNext;
    this.part(".retry").hidden = !analysis;
    this.part(".readings").hidden = !(analysis && state.model.abilities.includes("k_best") && isOpenToParser(sentence));
    this.element.classList.toggle("is-checked", checked);
    this.element.setAttribute("aria-label", `Sentence ${sentence.index + 1}`);
  }

  #showTree(request, view) {
    if (!this.element.isConnected) {
      this.#requested = "";
      return;
    }
    this.letGo();
    [this.drawn, this.view] = [request, view];
    this.element.classList.remove("has-problem");
    this.picture.show(view, request.analysis.required ?? []);
    this.part("code").textContent = view.brackets;
    const words = new Set(view.nodes.filter((node) => node.is_word).map((node) => node.start));
    this.#pieces.forEach((piece, i) => (piece.hidden = !words.has(Math.floor(i / 2))));
    this.markMatches();
    this.readings.refresh();
    emit("drawn");
  }

  #showProblem(message) {
    if (this.view) this.letGo();
    [this.drawn, this.view, this.#requested] = [null, null, ""];
    this.picture.clear();
    this.element.classList.add("has-problem");
    this.part(".problem span").textContent = message;
  }

  /** Give a class to a node and its words, or to the words from `start` to `end`. */
  mark(name, target) {
    const { start, end, group } = target;
    const leaves = this.picture.drawnNodes.filter((node) => node.is_word && start <= node.start && node.end <= end);
    const inTree = group ? [group] : leaves.map((leaf) => leaf.group);
    for (const part of [...inTree, ...this.#pieces.slice(2 * start, Math.max(2 * end - 1, 0))]) part.classList.add(name);
  }

  markMatches() {
    unmark(this.element, "match");
    for (const number of this.sentence.matches ?? []) {
      const node = this.picture.nodes[number];
      if (node) this.mark("match", { ...node, group: this.picture.standIn(node).group });
    }
  }

  /** Scroll to the card and take the focus; then select the node of this number, if any. */
  reveal(number) {
    this.element.scrollIntoView({ block: "start" });
    this.focus();
    if (!this.picture.nodes[number]) return;
    const node = this.picture.standIn(this.picture.nodes[number]);
    selectNode(this, node);
    this.picture.frame.scrollIntoView({ block: "nearest" });
    this.picture.showPhrase(node);
    point(this, node);
  }

  hasTriangle(node) {
    return this.#triangles.has(spanOf(node));
  }

  toggleTriangle(node) {
    if (!this.#triangles.delete(spanOf(node))) this.#triangles.add(spanOf(node));
    return this.refresh();
  }

  /** Only a tree that can be seen can be checked. */
  #check(isOn) {
    if (isOn && !this.isUpToDate) {
      this.part(".checked").checked = isChecked(this.sentence);
      return false;
    }
    const name = `${isOn ? "checking" : "unchecking"} sentence ${this.sentence.index + 1}`;
    change(name, [this.sentence], (_, old) => ({ checked: isOn ? old?.checked || Date.now() : 0 }));
    return true;
  }

  #reset() {
    this.focus();
    change(`starting sentence ${this.sentence.index + 1} again`, [this.sentence], () => null);
  }
}
