// Users' text only ever enters the page as text nodes, or inside the server's escaped SVG.

const PAUSE_MS = 250;
const CARDS_AT_ONCE = 20;
const DOUBTFUL = 0.6;
const SMALLEST_SCALE = 0.55;
const TIP_CHARACTERS = 160;
const EXAMPLES = {
  en: "The otters that we watched ate clams on a flat rock. Nothing was left for the gulls.",
  id: "Nelayan yang kami temui menjual ikan di pasar.",
};

const byId = (id) => document.getElementById(id);
const plural = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

let model;
let shown = { text: "", sentences: [] };
let cards = [];
let matches = [];
let pointed = null;
const underway = new Map();

function element(tag, ...contents) {
  const made = document.createElement(tag);
  made.append(...contents);
  return made;
}

function button(action, ...contents) {
  return Object.assign(element("button", ...contents), { type: "button", onclick: action });
}

function report(id, message, failed = false) {
  byId(id).textContent = message;
  byId(id).classList.toggle("error", failed);
}

/** The reply, or null if it failed (which is reported) or a newer request has replaced it. */
async function ask(route, statusId, request) {
  underway.get(route)?.abort();
  const control = new AbortController();
  underway.set(route, control);
  const body = request && JSON.stringify(request);
  // A server that refuses an upload midway may drop the connection before its reason is read.
  if (body && new Blob([body]).size > model.request_bytes) {
    const limit = model.request_bytes.toLocaleString("en");
    report(statusId, `The text is over the limit of ${limit} bytes. Use a shorter one.`, true);
    return null;
  }
  try {
    const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const response = await fetch(`api/${route}`, { ...options, signal: control.signal });
    if (response.status >= 500) {
      report(statusId, "The server failed on this request. Its log says why.", true);
      return null;
    }
    const reply = await response.json();
    if (control.signal.aborted) return null;
    if (response.ok) return reply;
    report(statusId, reply.detail[0].toUpperCase() + reply.detail.slice(1), true);
  } catch {
    if (!control.signal.aborted) report(statusId, "No answer. Is the server still running?", true);
  }
  return null;
}

/** One sentence: its words, its tree, and what the user points at in them. */
class Card {
  constructor(sentence) {
    this.sentence = sentence;
    this.element = byId("card").content.firstElementChild.cloneNode(true);
    this.picture = this.element.querySelector(".picture");
    this.element.querySelector("code").textContent = sentence.tree;
    this.element.querySelector(".download").onclick = () => this.download();
    this.zoom = this.element.querySelector(".zoom");
    this.zoom.onclick = () => this.fit(!this.picture.classList.contains("full"));
    this.writeWords();
    byId("trees").append(this.element);
    this.drawTree();
  }

  /** Each word and each gap is a span, so that a phrase is a run of them. */
  writeWords() {
    const { text, tokens } = this.sentence;
    const characters = Array.from(text); // Offsets count code points.
    const edges = tokens.flatMap((t) => [t.start_char, t.end_char].map((n) => n - tokens[0].start_char));
    this.pieces = edges.slice(1).map((end, i) => element("span", characters.slice(edges[i], end).join("")));
    this.element.querySelector("h2").append(...this.pieces);
  }

  piecesOf({ start, end }) {
    return this.pieces.slice(2 * start, 2 * end - 1);
  }

  drawTree() {
    const { tokens, phrases, svg } = this.sentence;
    this.svg = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    this.picture.append(this.svg);
    let word = 0;
    let phrase = 0;
    this.nodes = Array.from(this.svg.querySelectorAll("[data-node]"), (group) => {
      const number = Number(group.dataset.node);
      const drawn = { group, number, bounds: group.getBBox() };
      if (group.classList.contains("leaf")) {
        return { ...drawn, isWord: true, label: tokens[word].tag, start: word, end: ++word };
      }
      return { ...drawn, ...(number ? phrases[phrase++] : { label: "ROOT", start: 0, end: tokens.length }) };
    });
    for (const node of this.nodes) {
      const { x, y, width, height } = node.bounds;
      const plate = document.createElementNS(this.svg.namespaceURI, "rect");
      const shape = { class: "plate", x: x - 5, y: y - 1, width: width + 10, height: height + 2, rx: 4 };
      for (const [name, value] of Object.entries(shape)) plate.setAttribute(name, value);
      node.group.prepend(plate);
      node.group.classList.toggle("doubtful", node.confidence < DOUBTFUL);
      node.group.onpointerenter = node.group.onclick = () => point(this, node);
      node.group.onpointerleave = (event) => event.pointerType === "mouse" && point(null);
    }
    this.picture.onkeydown = (event) => this.step(event);
    this.picture.onblur = () => pointed?.card === this && point(null);
    this.picture.onscroll = () => pointed?.card === this && placeTip(pointed.node);
    this.fit(this.scale() < SMALLEST_SCALE);
    new ResizeObserver(() => (this.zoom.hidden = this.scale() >= 1)).observe(this.picture);
  }

  scale() {
    return (this.picture.clientWidth - 16) / this.svg.width.baseVal.value;
  }

  fit(full) {
    this.picture.classList.toggle("full", full);
    this.zoom.textContent = full ? "Fit to width" : "Full size";
  }

  step(event) {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const at = pointed?.card === this ? this.nodes.indexOf(pointed.node) + by : 0;
    this.reveal(this.nodes.at(at % this.nodes.length));
  }

  reveal(node) {
    node.group.scrollIntoView({ block: "nearest", inline: "center" });
    point(this, node);
  }

  /** A ROOT over one child is not drawn, so the child stands for it. */
  node(number) {
    return this.nodes[Math.max(number - this.nodes[0].number, 0)];
  }

  markMatches() {
    unmark(this.element, "match");
    for (const match of matches.filter((each) => each.sentence === this.sentence.sentence)) {
      for (const part of [this.node(match.node).group, ...this.piecesOf(match)]) part.classList.add("match");
    }
  }

  markSubtree(top) {
    for (const part of [top.group, ...this.piecesOf(top)]) part.classList.add("current");
    for (const node of this.nodes.slice(this.nodes.indexOf(top))) {
      if (node.start >= top.end) break;
      node.group.classList.add("inside");
      this.svg.querySelector(`[data-from="${node.number}"]`)?.classList.add("inside");
    }
  }

  download() {
    const href = URL.createObjectURL(new Blob([this.sentence.svg], { type: "image/svg+xml" }));
    Object.assign(element("a"), { href, download: `tree-${this.sentence.sentence + 1}.svg` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }
}

function unmark(within, name) {
  for (const part of within.querySelectorAll(`.${name}`)) part.classList.remove(name);
}

function point(card, node) {
  if (pointed) for (const name of ["current", "inside"]) unmark(pointed.card.element, name);
  pointed = card && { card, node };
  byId("tip").hidden = !card;
  if (!card) return;
  card.markSubtree(node);
  const meanings = new Map(Object.entries(node.isWord ? model.tags : model.phrase_labels));
  const words = Array.from(card.piecesOf(node).map((piece) => piece.textContent).join(""));
  if (words.length > TIP_CHARACTERS) words.splice(TIP_CHARACTERS / 2, words.length - TIP_CHARACTERS, " … ");
  byId("tip-label").textContent = node.label;
  byId("tip-meaning").textContent = meanings.get(node.label) ?? meanings.get(node.label.split(/[-=]/)[0]) ?? "";
  byId("tip-words").textContent = words.join("");
  const [meter, caption] = byId("tip-confidence").children;
  byId("tip-confidence").hidden = node.confidence === undefined;
  meter.value = node.confidence ?? 0;
  caption.textContent = `${Math.min(Math.round(100 * meter.value), 99)}% likely to be right`;
  placeTip(node);
}

/** Above the label where there is room, since the phrase itself is below it. */
function placeTip(node) {
  const tip = byId("tip");
  const label = node.group.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
  const left = Math.max(8, Math.min(label.left + (label.width - tip.offsetWidth) / 2, furthest));
  const above = label.top - tip.offsetHeight - 6;
  tip.style.left = `${left + scrollX}px`;
  tip.style.top = `${(above > 0 ? above : label.bottom + 6) + scrollY}px`;
}

function showCards(count) {
  for (const sentence of shown.sentences.slice(cards.length, count)) {
    cards.push(new Card(sentence));
    cards.at(-1).markMatches();
  }
  byId("more").hidden = cards.length === shown.sentences.length;
}

function showMatches(found) {
  matches = found;
  for (const card of cards) card.markMatches();
  const items = matches.map((match) => {
    const visit = () => {
      showCards(match.sentence + 1);
      cards[match.sentence].reveal(cards[match.sentence].node(match.node));
    };
    return element("li", button(visit, element("b", match.label), match.text));
  });
  byId("matches").replaceChildren(...items);
}

async function parse() {
  const text = byId("text").value.toWellFormed?.() ?? byId("text").value;
  const confidence = model.abilities.includes("confidence");
  report("text-status", "Parsing…");
  byId("trees").classList.add("stale");
  const reply = await ask("parse", "text-status", { text, confidence, svg: true });
  if (!reply) return;
  const { sentences } = reply;
  point(null);
  shown = { text, sentences };
  cards = [];
  showMatches([]);
  byId("trees").replaceChildren();
  byId("trees").classList.remove("stale");
  byId("hint").hidden = !sentences.length;
  showCards(CARDS_AT_ONCE);
  const tokens = sentences.reduce((sum, sentence) => sum + sentence.tokens.length, 0);
  const counts = `${plural(sentences.length, "sentence", "sentences")}, ${plural(tokens, "token", "tokens")}`;
  report("text-status", tokens ? counts : "Trees appear as you type.");
  await search();
}

async function search() {
  const pattern = byId("pattern").value;
  underway.get("search")?.abort();
  showMatches([]);
  report("pattern-status", pattern.trim() && "Searching…");
  const reply = pattern.trim() && (await ask("search", "pattern-status", { text: shown.text, pattern }));
  if (!reply) return;
  showMatches(reply.matches);
  const listed = reply.count > matches.length ? `; the first ${matches.length} are marked` : "";
  report("pattern-status", plural(reply.count, "match", "matches") + listed);
}

function afterTyping(field, action) {
  let timer;
  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(action, PAUSE_MS);
  };
}

async function start() {
  model = await ask("model", "text-status");
  if (!model) return;
  afterTyping(byId("text"), parse);
  afterTyping(byId("pattern"), search);
  byId("more").onclick = () => showCards(cards.length + CARDS_AT_ONCE);
  // Listeners, since an `onkeydown` or `onclick` that returns false cancels the key or the click.
  document.addEventListener("keydown", (event) => event.key === "Escape" && point(null));
  document.addEventListener("click", (event) => event.target.closest("[data-node], #matches") || point(null));
  for (const pattern of model.patterns) {
    const choose = () => {
      byId("pattern").value = pattern;
      search();
    };
    byId("suggestions").append(button(choose, pattern.replaceAll("-", " ")));
  }
  if (model.abilities.includes("confidence")) {
    byId("hint").append(` Dotted labels are under ${100 * DOUBTFUL}% likely to be right.`);
  }
  byId("text").lang = model.language;
  byId("text").value ||= EXAMPLES[model.language] ?? "";
  await parse();
}

start();
