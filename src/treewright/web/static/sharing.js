// Taking a tree out of the page, as it is shown.

import { download, notify, reporting } from "./dom.js";
import { askForBlob } from "./server.js";

/** Copy a blob or the promise of one. Where the browser forbids that, as over plain HTTP, save it. */
export async function copy(what, fileName, type, content) {
  const blob = Promise.resolve(content).then((each) => new Blob([each], { type }));
  try {
    // Begun before the blob is ready, since Safari allows it only during the click.
    await navigator.clipboard.write([new ClipboardItem({ [type]: blob })]);
    notify(`Copied ${what}.`);
  } catch {
    download(fileName, await blob, type);
    notify(`This browser did not allow copying, so ${what} was saved as ${fileName}.`);
  }
}

export function addSharing(card) {
  const named = (extension) => `tree-${card.index + 1}.${extension}`;
  const drawn = (format) => askForBlob(`draw/${format}`, card.drawn);
  const actions = {
    brackets: () => copy("the tree", named("mrg"), "text/plain", card.view.brackets),
    latex: () => copy("the LaTeX", named("tex"), "text/plain", drawn("forest")),
    png: () => copy("the picture", named("png"), "image/png", drawn("png")),
    svg: () => download(named("svg"), card.view.svg, "image/svg+xml"),
  };
  for (const [name, action] of Object.entries(actions)) card.part(`.${name}`).onclick = reporting(() => card.view && action());
}
