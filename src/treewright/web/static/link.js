// Links that hold all that is seen in their fragment, which browsers send to no server.

import { afterTyping } from "./actions.js";
import { isTouched, spellingOf, textOf, wholeText } from "./document.js";
import { byId, notify, reporting } from "./dom.js";
import { currentView } from "./list.js";
import { copy } from "./sharing.js";
import { state } from "./state.js";
import { ofThisBrowser } from "./storage.js";

const LONG_LINK = 8000;
const FORMS = ["text", "lines", "tokens", "trees"];

/** A text's touched sentences, each with how far it is from the last in place of that text. */
function workOn(doc) {
  const work = [];
  let passed = 0;
  for (const sentence of doc.sentences) {
    const { id, guess, ...fields } = sentence;
    if (isTouched(sentence)) work.push({ ...fields, lead: passed + sentence.lead.length });
    passed = isTouched(sentence) ? 0 : passed + spellingOf(sentence).length;
  }
  return work;
}

function address() {
  const { doc } = state;
  const isTrees = doc.form === "trees";
  const { at, triangles } = currentView();
  const listed = (list) => list.length && JSON.stringify(list);
  const fields = {
    text: wholeText(doc),
    form: doc.form,
    extension: doc.extension,
    pattern: byId("pattern").value,
    model: state.model.name,
    annotations: isTrees ? doc.bare && "off" : doc.annotated && "on",
    matching: byId("only-matching").checked && "only",
    work: !isTrees && listed(workOn(doc)),
    checked: isTrees && listed(doc.sentences.flatMap((each, place) => (each.checked ? [place] : []))),
    warnings: listed(doc.warnings ?? []),
    triangles: listed(triangles),
    at: at && at + 1,
  };
  const link = new URL(location);
  link.hash = new URLSearchParams(Object.entries(fields).filter(([key, value]) => value || key === "text"));
  return link.href;
}

async function copyLink() {
  const link = afterTyping(address);
  await copy("the link", "link.txt", "text/plain", link);
  if ((await link).length > LONG_LINK) notify("This link is very long, and mail or chat programs may cut it.", true);
}

/**
 * What the address asks for, or null: a new document's `fields` and `text`, a function to `finish`
 * it and its `view`; or, without those, the server's file.
 */
export function takeLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("text") && !given.has("token")) return null;
  // Or a reload would open it anew, and the token would be copied with the address.
  history.replaceState(null, "", location.pathname + location.search);
  if (given.has("token")) ofThisBrowser.set("token", given.get("token"));
  if (!given.has("text")) return {};
  const text = given.get("text");
  const list = (key, isFit) => {
    try {
      return JSON.parse(given.get(key) ?? "[]").filter(isFit);
    } catch {
      notify("This link has been cut short, so part of what it held is missing.", true);
      return [];
    }
  };
  let end = 0;
  const sentences = list("work", (each) => Array.isArray(each.words) && Array.isArray(each.gaps)).map((each) => {
    const lead = text.slice(end, end + each.lead);
    end += lead.length + textOf(each).length;
    return { ...each, id: `link-${end}`, lead };
  });
  const fields = {
    menu: FORMS.includes(given.get("form")) ? given.get("form") : "text",
    extension: given.get("extension") ?? "",
    pattern: given.get("pattern"),
    model: given.get("model"),
    annotated: given.get("annotations") === "on",
    bare: given.get("annotations") === "off",
    matching: given.has("matching"),
    warnings: list("warnings", (each) => typeof each === "string"),
    sentences,
    tail: sentences.length ? text.slice(end) : "",
  };
  const checked = new Set(list("checked", Number.isInteger));
  const finish = (doc) => ({ ...doc, sentences: doc.sentences.map((s, i) => (checked.has(i) && s.analysis ? { ...s, checked: true } : s)) });
  const view = { at: Math.max(0, parseInt(given.get("at")) - 1 || 0), triangles: list("triangles", Array.isArray) };
  return { fields, text, finish, view };
}

export function startLinks() {
  byId("link").onclick = reporting(copyLink);
}
