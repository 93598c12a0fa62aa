// Users' text only ever enters the page as text nodes, or inside the server's escaped SVG.

const NOTICE_MS = 6000;
let noticeTimer;

export const byId = (id) => document.getElementById(id);
export const plural = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
/** A file's name keeps its case. */
export const sentenceCase = (text) => (/^\S*\.\w/.test(text) ? text : text[0].toUpperCase() + text.slice(1));
export const percent = (chance) => `${Math.min(Math.round(100 * chance), 99)}%`;
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

export function element(tag, ...contents) {
  const made = document.createElement(tag);
  made.append(...contents);
  return made;
}

export function button(action, ...contents) {
  return Object.assign(element("button", ...contents), { type: "button", onclick: action });
}

export function shortened(text, most) {
  const characters = Array.from(text);
  if (characters.length > most) characters.splice(most / 2, characters.length - most, " … ");
  return characters.join("");
}

export function unmark(within, name) {
  for (const part of within.querySelectorAll(`.${name}`)) part.classList.remove(name);
}

export function report(id, message, failed = false) {
  byId(id).textContent = message;
  byId(id).classList.toggle("error", failed);
}

/** A message that floats over the page for a while. */
export function notify(message, failed = false) {
  report("notice", message, failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(report, NOTICE_MS * (failed ? 2 : 1), "notice", "");
}

/** The action, with its failure shown as a notice. */
export function reporting(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      notify(error.message, true);
    }
  };
}

/** Something that the user can put right. Any other error is a fault of the page. */
export class Failure extends Error {}

export function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** Have `opener` ask for a file, and give that to `action`. */
export function onFile(opener, action) {
  const input = Object.assign(element("input"), { type: "file", hidden: true });
  opener.after(input);
  opener.onclick = () => input.click();
  input.onchange = reporting(async () => {
    const [file] = input.files;
    input.value = ""; // Or the same file could not be chosen twice.
    if (file) await action(file);
  });
}

/** Fill a group with buttons that take one press of Tab together; the arrow keys go among them. */
export function fillGroup(group, children) {
  group.replaceChildren(...children);
  const buttons = Array.from(group.querySelectorAll("button"));
  const enterAt = (first) => buttons.forEach((each) => (each.tabIndex = each === first ? 0 : -1));
  enterAt(buttons[0]);
  group.onkeydown = (event) => {
    const at = buttons.indexOf(event.target);
    const places = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: -1 };
    if (!(event.key in places) || hasModifier(event)) return;
    event.preventDefault();
    const next = buttons.at(places[event.key] % buttons.length);
    enterAt(next);
    next.focus();
  };
}
