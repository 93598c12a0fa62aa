// A tree's drawing, in a frame that zooms and scrolls.

export const DOUBTFUL = 0.6;
const SCALES = [0.25, 0.35, 0.5, 0.75, 1, 1.25, 1.5, 2];
const SMALLEST_READABLE = 0.75;
const PADDING = 16;
const EDGE = 60; // A root any nearer to the side of its frame has most of its children out of sight.

/** Where a node is, in a way that holds with function tags and traces and without. */
export const placeOf = ({ start, end, is_word: isWord, rank }) => [start, end, isWord, rank];

export class Picture {
  /** Indexed by `data-node`. Those that are drawn have a `group`. */
  nodes = [];
  /** The user's choice. Until there is one, the tree fits the frame as far as it stays readable. */
  #scale = null;
  #svg = null;

  constructor(frame) {
    this.frame = frame;
    new ResizeObserver(() => requestAnimationFrame(() => this.#resize())).observe(frame);
  }

  get drawnNodes() {
    return this.nodes.filter((node) => node.group);
  }

  /** The frame must be in the page, or nothing can be measured. */
  show({ svg, nodes }, required) {
    const wasAtRoot = !this.#svg || this.#isRootInView;
    const { scrollLeft, scrollTop } = this.frame;
    this.#svg = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    this.#svg.setAttribute("aria-hidden", true); // The tip speaks each label that the keys reach.
    this.frame.replaceChildren(this.#svg);
    this.frame.style.minHeight = "";
    this.nodes = nodes;
    const groups = Array.from(this.#svg.querySelectorAll("[data-node]"));
    const bounds = groups.map((group) => group.getBBox());
    groups.forEach((group, i) => {
      const node = Object.assign(nodes[group.dataset.node], { group });
      const here = required.filter(([, start, end]) => start === node.start && end === node.end);
      node.isRequired = !node.is_word && here.some(([label]) => ["", node.label, node.category].includes(label));
      group.prepend(this.#plate(bounds[i]));
      group.classList.toggle("required", node.isRequired);
      group.classList.toggle("doubtful", !node.isRequired && (node.confidence ?? 1) < DOUBTFUL);
      if (node.is_word && node.start < node.end) group.querySelector(".word").dataset.word = node.start;
    });
    this.#resize();
    this.frame.scrollTo(scrollLeft, scrollTop);
    if (wasAtRoot && !this.#isRootInView) this.showRoot();
  }

  get #isRootInView() {
    const [root, frame] = [this.drawnNodes[0].group, this.frame].map((each) => each.getBoundingClientRect());
    return frame.left + EDGE <= root.left && root.right <= frame.right - EDGE && frame.top <= root.top;
  }

  clear() {
    [this.nodes, this.#svg] = [[], null];
    this.frame.replaceChildren();
  }

  /** Clear it until the next tree comes, without moving what is below. */
  blank() {
    if (this.#svg) this.frame.style.minHeight = `${this.frame.offsetHeight}px`;
    this.clear();
  }

  #plate({ x, y, width, height }) {
    const plate = document.createElementNS(this.#svg.namespaceURI, "rect");
    const shape = { class: "plate", x: x - 5, y: y - 2, width: width + 10, height: height + 4, rx: 4 };
    for (const [name, value] of Object.entries(shape)) plate.setAttribute(name, value);
    return plate;
  }

  nodeAt(target) {
    return this.frame.contains(target) ? this.nodes[target.closest("[data-node]")?.dataset.node] : undefined;
  }

  /** The node that is drawn at a place; or if that one is hidden, the lowest phrase around it. */
  standIn(place) {
    const [start, end] = place;
    const around = this.drawnNodes.filter((node) => !node.is_word && node.start <= start && end <= node.end);
    const own = this.drawnNodes.find((node) => String(placeOf(node)) === String(place));
    return own ?? (place[3] < 0 ? null : around.at(-1)) ?? this.drawnNodes[0];
  }

  subtree(top) {
    return this.nodes.slice(this.nodes.indexOf(top), top.last + 1).filter((node) => node.group);
  }

  branchesFrom(node) {
    return this.#svg.querySelectorAll(`[data-from="${node.group.dataset.node}"]`);
  }

  get #fittingScale() {
    return Math.min(1, (this.frame.clientWidth - PADDING) / this.#svg.viewBox.baseVal.width);
  }

  get #currentScale() {
    return this.#scale ?? Math.max(this.#fittingScale, SMALLEST_READABLE);
  }

  #resize() {
    if (!this.#svg || !this.frame.isConnected) return;
    this.#svg.style.width = `${Math.floor(this.#svg.viewBox.baseVal.width * this.#currentScale)}px`;
  }

  /** One step in (1) or out (-1), or to the frame's width (0), around the middle of the view. */
  zoom(direction) {
    if (!this.#svg) return;
    const now = this.#currentScale;
    const next = (direction > 0 ? SCALES : SCALES.toReversed()).find((each) => (each - now) * direction > 0.01);
    const middle = (this.frame.scrollLeft + this.frame.clientWidth / 2) / this.frame.scrollWidth;
    this.#scale = direction ? (next ?? now) : this.#fittingScale;
    this.#resize();
    this.frame.scrollLeft = middle * this.frame.scrollWidth - this.frame.clientWidth / 2;
  }

  showRoot() {
    if (this.#svg) this.showPhrase(this.drawnNodes[0]);
  }

  /** Scroll the frame, but not the page, to all of a phrase or else to its top. */
  showPhrase(top) {
    const boxes = this.subtree(top).map((node) => node.group.getBoundingClientRect());
    const [label] = boxes;
    const left = Math.min(...boxes.map((box) => box.left));
    const right = Math.max(...boxes.map((box) => box.right));
    const height = Math.max(...boxes.map((box) => box.bottom)) - label.top;
    const { clientWidth, clientHeight } = this.frame;
    const frame = this.frame.getBoundingClientRect();
    const middle = right - left < clientWidth ? (left + right) / 2 : (label.left + label.right) / 2;
    const above = Math.max(PADDING, (clientHeight - height) / 2);
    this.frame.scrollBy(middle - frame.left - clientWidth / 2, label.top - frame.top - above);
  }
}
