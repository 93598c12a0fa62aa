// The help dialog, whose glossary is that of the model's scheme.

import { byId, element, percent } from "./dom.js";
import { EMPTY_ELEMENTS, FUNCTION_TAGS, INDICES } from "./glossary.js";
import { DOUBTFUL } from "./picture.js";
import { on, state } from "./state.js";

function showGlossary() {
  const { phrase_labels: phrases, tags, abilities } = state.model;
  const sections = {
    "glossary-phrases": phrases,
    "glossary-tags": tags,
    "glossary-functions": FUNCTION_TAGS,
    "glossary-empties": { ...EMPTY_ELEMENTS, ...INDICES },
  };
  for (const [id, meanings] of Object.entries(sections)) {
    const rows = Object.entries(meanings).map(([label, meaning]) => [element("dt", label), element("dd", meaning)]);
    byId(id).replaceChildren(...rows.flat());
    byId(id).parentElement.hidden = !rows.length;
  }
  const dotted = `Dotted labels are under ${percent(DOUBTFUL)} likely to be right.`;
  byId("dotted").textContent = abilities.includes("confidence") ? dotted : "";
  byId("doubtful").textContent = abilities.includes("confidence") ? "Most doubtful" : "First unchecked";
}

export function startHelp() {
  byId("open-help").onclick = () => byId("help").showModal();
  byId("close-help").onclick = () => byId("help").close();
  on("model", showGlossary);
}
