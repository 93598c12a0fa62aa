// Pointing at a label: its phrase lights up, and a tip says what it means.

import { textOf } from "./document.js";
import { byId, percent, shortened, unmark } from "./dom.js";
import { meaningOf } from "./glossary.js";

const CHARACTERS = 160;

let pointed = null;

export function stopPointing(card = pointed?.card) {
  if (!pointed || pointed.card !== card) return;
  for (const name of ["current", "inside"]) unmark(card.element, name);
  pointed = null;
  byId("tip").hidden = true;
}

export function point(card, node) {
  if (pointed?.node !== node) {
    stopPointing();
    pointed = { card, node };
    card.mark("current", node);
    for (const inner of card.picture.subtree(node)) {
      for (const part of [inner.group, ...card.picture.branchesFrom(inner)]) part.classList.add("inside");
    }
    describe(card, node);
  }
  placeTip(card);
}

function describe(card, node) {
  byId("tip").hidden = false;
  byId("tip-label").textContent = node.label;
  byId("tip-meaning").textContent = meaningOf(node);
  byId("tip-words").textContent = shortened(textOf(card.sentence, node.start, node.end) || (node.word ?? ""), CHARACTERS);
  const [meter, caption] = byId("tip-confidence").children;
  byId("tip-confidence").hidden = node.confidence === null && !node.isRequired;
  meter.hidden = node.isRequired;
  meter.value = node.confidence ?? 0;
  caption.textContent = node.isRequired ? "Your phrase" : `${percent(meter.value)} likely to be right`;
}

/** Above the label where there is room, since the phrase itself is below it. */
export function placeTip(card) {
  if (pointed?.card !== card) return;
  const tip = byId("tip");
  const label = pointed.node.group.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
  const left = Math.max(8, Math.min(label.left + (label.width - tip.offsetWidth) / 2, furthest));
  const above = label.top - tip.offsetHeight - 6;
  tip.style.left = `${left + scrollX}px`;
  tip.style.top = `${(above > byId("toolbar").getBoundingClientRect().bottom ? above : label.bottom + 6) + scrollY}px`;
}
