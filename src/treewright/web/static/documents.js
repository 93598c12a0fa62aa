// Which document is open: the menu of them, and making, opening and deleting one.

import { afterTyping, inTurn } from "./actions.js";
import { counterparts, newDocument, titleOf, treeKey } from "./document.js";
import { byId, element, Failure, notify, onFile, sentenceCase, shortened } from "./dom.js";
import { documentId, file, fileDocument, sync } from "./file.js";
import { Keeper, keepers } from "./keeper.js";
import { takeLink } from "./link.js";
import { migrate, withOldCorrections } from "./migration.js";
import { reread } from "./reading.js";
import { ask, askAboutFile, loadModel, Outage } from "./server.js";
import { catchUp, typing } from "./source.js";
import { emit, on, state } from "./state.js";
import { heads, load, ofThisTab, remove } from "./storage.js";

const EXAMPLES = {
  en: "The otters that we watched ate clams on a flat rock. Nothing was left for the gulls.",
  es: "La vecina que conocimos ayer vende pescado en el mercado. ¿Quieres probarlo?",
  fr: "L’histoire que nous avons lue se passe au bord de la mer. Qu’en pense-t-elle ?",
  id: "Nelayan yang kami temui menjual ikan di pasar.",
  is: "Báturinn sem við sáum kemur í höfn 3. maí kl. 14. Þá selja sjómennirnir aflann.",
  ja: "昨日会った漁師が市場で魚を売っている。猫はそれを静かに見ていた。",
  nl: "De visser die we gisteren ontmoetten, heeft zijn vangst op de markt verkocht.",
};

const storedHeads = () => heads().catch(() => []);

async function show(keeper) {
  const last = state.keeper;
  await last?.flush();
  if (last && last !== keeper && !last.hasUnstoredWork && last.doc.id !== documentId()) keepers.delete(last.doc.id);
  await loadModel(keeper.doc.model);
  state.keeper = keeper;
  ofThisTab.set("document", keeper.doc.id);
  emit("opened");
  emit("document");
  emit("documents");
  keeper.flush();
}

/** Open a new document. Unless it `isKept`, it is stored only once it is changed. */
async function create(fields, text, { isKept = true, finish = (doc) => doc } = {}) {
  await loadModel(fields.model);
  const empty = newDocument({ ...fields, model: state.model.name });
  const keeper = new Keeper(finish((await reread(empty, text, { fresh: true })).doc));
  if (isKept) keeper.unchanged = null;
  await show(keeper);
}

async function open(id) {
  let keeper = keepers.get(id);
  if (!keeper && id === documentId()) {
    const { doc, revision, replaces } = await fileDocument();
    keeper = new Keeper(doc, revision ? { doc, revision } : replaces);
    if (!revision) keeper.unchanged = null;
  }
  if (!keeper) {
    const stored = await load(id).catch(() => null);
    if (!stored) return false;
    keeper = new Keeper(stored.doc, stored);
  }
  if (keeper.doc.unread) {
    await loadModel(keeper.doc.model);
    try {
      keeper.set(await withOldCorrections((await reread(keeper.doc, keeper.doc.unread.text)).doc));
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof Outage) throw error;
      ofThisTab.set("typed", { id, text: keeper.doc.unread.text, menu: keeper.doc.menu }); // The box says why.
    }
  }
  await show(keeper);
  if (!keeper.doc.unread) await catchUp();
  return true;
}

async function openFile(chosen) {
  notify(`Opening ${chosen.name}…`);
  const { text, form, warnings } = await ask("open", chosen, { query: { name: chosen.name } });
  const earlier = (await storedHeads()).find(({ fields }) => fields.name === chosen.name);
  const old = form === "trees" && earlier && (await load(earlier.fields.id))?.doc;
  const extension = form === "trees" ? (chosen.name.toLowerCase().replace(/\.(gz|bz2|xz|zip)$/, "").match(/\.\w+$/)?.[0] ?? "") : "";
  // In a revised file, the trees that are as they were stay checked.
  const finish = (doc) => {
    const was = counterparts(old?.sentences ?? [], doc.sentences, treeKey);
    const checked = (each, i) => (was[i]?.checked && treeKey(was[i]) === treeKey(each) ? { ...each, checked: true } : each);
    return { ...doc, sentences: doc.sentences.map(checked) };
  };
  await create({ name: chosen.name, menu: form, extension, warnings, model: state.model.name }, text, { finish });
  notify(warnings.length ? "" : `Opened ${chosen.name}.`);
}

async function openLink({ fields, text, finish, view }) {
  await create(fields, text, { finish });
  emit("linked", view);
}

async function openAny() {
  const ids = [documentId(), ...keepers.keys(), ...(await storedHeads()).map(({ fields }) => fields.id)];
  for (const id of ids) if (id && (await open(id))) return;
  await create({}, EXAMPLES[state.model.language] ?? "", { isKept: false });
}

async function deleteOpen() {
  const { doc } = state;
  if (!confirm(`Delete “${titleOf(doc)}” from this browser? This cannot be undone.`)) return;
  await state.keeper.flush();
  state.keeper.isDeleted = true;
  await remove(doc.id).catch(() => {});
  keepers.delete(doc.id);
  await openAny();
  for (const keeper of keepers.values()) keeper.flush(); // There may be room for them now.
}

async function listDocuments() {
  const all = await storedHeads();
  if (!state.doc) return;
  const when = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const isTwin = (head) => all.some((other) => other !== head && other.title === head.title);
  const titles = new Map(all.map((head) => [head.fields.id, isTwin(head) ? `${head.title}, ${when(head.time)}` : head.title]));
  if (file.served) titles.set(documentId(), file.served.name);
  for (const { doc, isStored } of keepers.values()) if (!isStored || !titles.has(doc.id)) titles.set(doc.id, titleOf(doc));
  const options = Array.from(titles, ([id, title]) => new Option(shortened(title, 90), id, false, id === state.doc.id));
  const list = byId("documents");
  const spelt = (each) => Array.from(each, ({ text, value, selected }) => [text, value, selected]).join();
  if (spelt(list.options) !== spelt(options)) list.replaceChildren(...options);
}

function showWarnings() {
  const { doc } = state;
  const notices = doc.id === documentId() ? file.served.notices : [];
  const lines = [...(doc.warnings ?? []), ...(doc.advice ?? []), ...notices].map((each) => `${sentenceCase(each)}.`);
  const list = byId("warnings");
  if (list.textContent !== lines.join("")) list.replaceChildren(...lines.map((each) => element("li", each)));
  byId("delete").disabled = doc.id === documentId();
}

/** Text that could not be read is in no document, and would go with the box. */
const leaving = (work) => afterTyping(() => {
  if (!typing.failure || confirm("What you typed could not be read, and will be lost. Go on?")) return work();
  emit("documents");
});

async function findFile() {
  try {
    file.served = await askAboutFile("file", {});
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof Outage) throw error;
    notify(`This server has a file to edit. ${error.message}`, true);
  }
}

function followAddress() {
  const link = takeLink();
  if (link?.text !== undefined) leaving(() => openLink(link));
  else if (link) leaving(async () => (await findFile(), file.served && (await open(documentId())), sync()));
}

async function openFirst(link) {
  await loadModel();
  await findFile();
  const migrated = await migrate();
  if (link?.text !== undefined) {
    try {
      return await openLink(link);
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof Outage) throw error;
      notify(error.message, true);
    }
  }
  const own = link ? documentId() : (ofThisTab.get("document") ?? documentId() ?? migrated);
  if (own && (await open(own))) return;
  const typed = ofThisTab.get("typed");
  if (typed?.id === own && own) return create({ id: own }, "");
  await openAny();
}

export function startDocuments() {
  byId("documents").onchange = ({ target: { value } }) => leaving(() => open(value));
  byId("new").onclick = () => leaving(async () => {
    await create({ model: state.model.name }, "", { isKept: false });
    byId("text").focus();
  });
  byId("delete").onclick = () => afterTyping(deleteOpen);
  onFile(byId("open"), (chosen) => leaving(() => openFile(chosen)));
  addEventListener("hashchange", followAddress);
  on("documents", listDocuments);
  on("document", showWarnings);
  let title;
  on("saving", () => {
    if (!state.keeper?.isStored || title === titleOf(state.doc)) return;
    title = titleOf(state.doc);
    listDocuments();
  });
  const link = takeLink();
  inTurn(() => openFirst(link).catch((error) => {
    // With nothing open, a notice that fades would leave an empty page.
    if (error instanceof Failure && !(error instanceof Outage)) byId("warnings").replaceChildren(element("li", error.message));
    throw error;
  }));
}
