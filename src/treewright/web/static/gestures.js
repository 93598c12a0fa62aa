// What the keyboard, the mouse and a finger do on a card.

import { hasModifier } from "./dom.js";
import { deselect, press, selection, selectNode, selectWords, typeIn } from "./editor.js";
import { placeTip, point, stopPointing } from "./tip.js";

let lastPlace = "";

const selectionIn = (card) => (selection?.card === card ? selection : {});
const wordAt = (target) => (target.dataset.word === undefined ? null : Number(target.dataset.word));

/** The second click of a double click on these would land on whatever the first has brought there. */
export function startSingleClicks() {
  let isSingle = false;
  const guard = (event) => {
    if (event.detail === 1) isSingle = Boolean(event.target.closest(".check-and-go, .check, .join, .reset, #editor button, #check-all"));
    if (event.detail < 2 || !isSingle) return;
    event.stopPropagation();
    event.preventDefault();
  };
  for (const type of ["mousedown", "click"]) document.addEventListener(type, guard, { capture: true });
}

export function addGestures(card) {
  const { frame } = card.picture;
  for (const surface of [card.line, frame]) addPointer(card, surface);
  card.line.onkeydown = (event) => handleKey(card, event, stepThroughWords);
  frame.onkeydown = (event) => handleKey(card, event, stepThroughNodes);
  frame.onblur = () => stopPointing(card);
  frame.onscroll = () => placeTip(card);
}

function addPointer(card, surface) {
  let pressedWord = null;
  surface.onpointerdown = (event) => {
    pressedWord = wordAt(event.target);
  };
  surface.onpointermove = (event) => {
    // When a tree scrolls under a resting mouse, browsers report that as a move.
    const place = `${event.screenX} ${event.screenY}`;
    if (event.pointerType !== "mouse" || place === lastPlace) return;
    lastPlace = place;
    const [word, node] = [wordAt(event.target), card.picture.nodeAt(event.target)];
    if (event.buttons === 1 && pressedWord !== null && word !== null && word !== pressedWord) {
      selectWords(card, pressedWord, word);
    } else if (node && !event.buttons) point(card, node);
    else stopPointing();
  };
  surface.onpointerleave = (event) => {
    if (event.pointerType === "mouse" && `${event.screenX} ${event.screenY}` !== lastPlace) stopPointing(card);
  };
  surface.onclick = (event) => {
    const [word, node] = [wordAt(event.target), card.picture.nodeAt(event.target)];
    if (word !== null) clickWord(card, word, event.shiftKey);
    else if (node) selectNode(card, node);
    if (node && word === null) point(card, node);
    else stopPointing();
  };
}

/** The first word, then the last; a third click starts again. */
function clickWord(card, word, isExtending) {
  const { anchor, focus } = selectionIn(card);
  if (anchor === word && focus === word) deselect();
  else selectWords(card, anchor !== undefined && (isExtending || anchor === focus) ? anchor : word, word);
}

function handleKey(card, event, step) {
  if (hasModifier(event)) return;
  const onSelection = {
    Enter: () => typeIn(),
    Delete: () => press("remove"),
    Backspace: () => press("remove"),
    p: () => press("phrase"),
    t: () => press("triangle"),
    s: () => press("split"),
    r: () => press("retype"),
    m: () => press("join"),
    e: () => press("empty"),
  };
  const onCard = {
    c: () => card.part(".check-and-go").click(),
    j: () => card.part(".join").click(),
    "+": () => card.picture.zoom(1),
    "-": () => card.picture.zoom(-1),
  };
  const action = onCard[event.key] ?? (selection?.card === card ? onSelection[event.key] : null);
  if (action && !(event.repeat && "cjs".includes(event.key))) action(); // A key that is held down counts once.
  if (action || step(card, event)) event.preventDefault();
}

function stepThroughWords(card, { key, shiftKey }) {
  const words = card.sentence.words.map((_, i) => i);
  const { anchor, focus } = selectionIn(card);
  const at = words.indexOf(focus);
  const forwards = getComputedStyle(card.part("h2")).direction === "rtl" ? -1 : 1;
  const place = { ArrowRight: at + forwards, ArrowLeft: at - forwards, Home: 0, End: words.length - 1 }[key];
  if (place === undefined) return false;
  const word = words[Math.max(0, Math.min(place, words.length - 1))];
  selectWords(card, shiftKey ? (anchor ?? word) : word, word);
  return true;
}

function stepThroughNodes(card, { key }) {
  const nodes = card.picture.drawnNodes;
  const { node } = selectionIn(card);
  const at = nodes.indexOf(node);
  const next = {
    ArrowRight: nodes[(at + 1) % nodes.length],
    ArrowLeft: nodes.at(Math.max(at, 0) - 1),
    ArrowUp: node && (nodes.slice(0, at).findLast((each) => each.last >= node.last) ?? node),
    ArrowDown: node && (card.picture.subtree(node)[1] ?? node),
  }[key];
  if (!next) return false;
  selectNode(card, next);
  next.group.scrollIntoView({ block: "nearest", inline: "center" });
  point(card, next);
  return true;
}
