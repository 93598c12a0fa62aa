// The parser's other trees for a sentence, each told by how it differs from the one shown.

import { textOf } from "./document.js";
import { button, element, shortened } from "./dom.js";
import { edit } from "./edits.js";
import { ask, Latest } from "./server.js";

const PHRASES_NAMED = 3;

export class Readings {
  #requests = new Latest();

  constructor(card) {
    this.card = card;
    this.panel = card.part(".readings");
    this.panel.ontoggle = () => this.refresh();
  }

  refresh() {
    const { panel, card: { sentence } } = this;
    const show = (...items) => panel.querySelector("ol").replaceChildren(...items.map((item) => element("li", item)));
    this.#requests.cancel();
    if (!panel.open || panel.hidden) return;
    if (panel.contains(document.activeElement)) panel.querySelector("summary").focus({ preventScroll: true });
    show("Parsing…");
    this.#requests.run(
      (signal) => ask("readings", sentence, { signal }),
      (found) => (found.length ? show(...found.map((each) => buttonFor(sentence, each))) : show("There are none.")),
      (failure) => show(failure.message),
    );
  }
}

function buttonFor(sentence, { analysis, gains, loses }) {
  const named = (tag, sign, phrases) => {
    const parts = phrases.slice(0, PHRASES_NAMED).map(([label, start, end]) => {
      return element(tag, `${sign} `, element("b", label), ` ${shortened(textOf(sentence, start, end), 44)}`);
    });
    const rest = phrases.length - PHRASES_NAMED;
    return rest > 0 ? [...parts, element(tag, `${sign} ${rest} more`)] : parts;
  };
  const choose = () => edit(sentence, "replace", { analysis });
  const differences = [...named("ins", "+", gains), ...named("del", "−", loses)];
  return button(choose, ...(differences.length ? differences : ["The same phrases, nested otherwise"]));
}
