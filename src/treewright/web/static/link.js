// Links that hold the text and the pattern in their fragment, which browsers send to no server.

import { byId, notify } from "./dom.js";
import { copy } from "./sharing.js";
import { currentDraft, openDraft } from "./source.js";
import { state } from "./state.js";

const LONG_LINK = 8000;

async function copyLink() {
  const { text, form, pattern } = currentDraft();
  const link = new URL(location);
  link.hash = new URLSearchParams({ text, form, pattern, model: state.model?.name ?? "" });
  await copy("the link", "link.txt", "text/plain", new Blob([link]));
  if (link.href.length > LONG_LINK) notify("This link is very long, and mail or chat programs may cut it.", true);
}

function followLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("text")) return;
  // Or a reload would bring the link's text back, over whatever was typed since.
  history.replaceState(null, "", location.pathname + location.search);
  openDraft({ form: "text", pattern: "", ...Object.fromEntries(fields) });
}

export function startLinks() {
  byId("link").onclick = copyLink;
  addEventListener("hashchange", followLink);
  followLink();
}
