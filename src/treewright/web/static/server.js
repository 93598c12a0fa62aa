// Requests, and noticing that the server has been restarted.

import { Failure, sentenceCase } from "./dom.js";
import { emit, state } from "./state.js";
import { ofThisBrowser } from "./storage.js";

export const RETRY_MS = 2000;
const UPLOAD_BYTES = 25_000_000;
const RUN = "Treewright-Run";

let run = null;
let reconnecting = null;

/** A failure that may pass by itself. */
export class Outage extends Failure {}
/** The file is no longer the version that a change was made to. */
export class Clash extends Failure {}

/** Differs whenever the same words might get another tree. */
export const parserId = () => `${run} ${state.model.name}`;

async function send(route, query, options = {}) {
  try {
    const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, options);
    // Without our header, it is a proxy that answers for the server.
    if (response.headers.has(RUN)) {
      return { run: response.headers.get(RUN), status: response.status, body: await response.blob() };
    }
    if (response.status === 500) throw new Failure("The server failed on this request. Its log says why.");
  } catch (error) {
    if (error instanceof Failure) throw error;
  }
  throw new Outage("No answer. Is the server still running?");
}

const json = async (blob) => JSON.parse(await blob.text());

async function bodyOf(reply) {
  if (reply.status === 200) return reply.body;
  const { detail } = await json(reply.body);
  const message = sentenceCase(detail).replace(/[^?]$/, "$&.");
  throw reply.status === 409 ? new Clash(message) : new Failure(message);
}

/** Use the model of this name, or the server's first if it has no such model. */
export async function loadModel(name) {
  if (!state.model || (name || state.model.offered[0]) !== state.model.name) await fetchModel(name);
}

async function fetchModel(name) {
  const reply = await send("model", {});
  let model = await json(await bodyOf(reply));
  if (model.name !== name && model.offered.includes(name)) {
    model = await json(await bodyOf(await send("model", { model: name })));
  }
  run = reply.run;
  state.model = model;
  emit("model");
}

/** Send a file or an object to one of the page's routes, and get the reply's body. */
export async function askForBlob(route, request, { signal, query } = {}) {
  const body = request instanceof Blob ? request : new Blob([JSON.stringify(request)], { type: "application/json" });
  if (body.size > UPLOAD_BYTES) {
    throw new Failure(`That is over the limit of ${UPLOAD_BYTES.toLocaleString("en")} bytes. Use a shorter one.`);
  }
  if (!state.model) await loadModel();
  const known = run;
  const post = () => send(`page/${route}`, { ...query, model: state.model.name }, { method: "POST", body, signal });
  const reply = await post();
  if (reply.run === known) return bodyOf(reply);
  if (run === known) {
    reconnecting ??= fetchModel(state.model.name).then(() => emit("restart")).finally(() => (reconnecting = null));
  }
  await reconnecting;
  return bodyOf(await post());
}

export const ask = async (...given) => json(await askForBlob(...given));

/** Ask about the file of `serve FILE`, or with a `body` replace its text. */
export async function askAboutFile(route, query, body) {
  const headers = { "Treewright-Token": encodeURIComponent(ofThisBrowser.get("token") ?? "") };
  return json(await bodyOf(await send(`page/${route}`, query, { method: body === undefined ? "GET" : "PUT", headers, body })));
}

/** Requests of which only the newest counts. */
export class Latest {
  #control = new AbortController();

  cancel() {
    this.#control.abort();
    this.#control = new AbortController();
  }

  /** Calls `onReply` or `onFailure`, unless `cancel` or another run comes first. */
  async run(request, onReply, onFailure) {
    this.cancel();
    const { signal } = this.#control;
    try {
      const reply = await request(signal);
      if (!signal.aborted) await onReply(reply);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!signal.aborted) onFailure(error);
    }
  }
}
