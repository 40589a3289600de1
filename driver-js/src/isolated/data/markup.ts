// The whole document as HTML, for saving.
import { everyNode } from "../dom/elements";

/** The document as it is now, with its open shadow roots, and a base so that its links work from a file. */
export function markup(): string {
  const root = document.documentElement;
  const shadowRoots = [...everyNode(document)].flatMap((node) => (node as Element).shadowRoot ?? []);
  const opening = (root.cloneNode(false) as Element).outerHTML.replace(/<\/[^<]+>$/, "");
  const base = `<base href="${document.baseURI.replaceAll('"', "%22")}">`;
  const inner = root
    .getHTML({ shadowRoots })
    .replace(/<head\b[^>]*>/, (head) => `${head}<meta charset="utf-8">${base}`);
  return `${document.doctype ? "<!doctype html>\n" : ""}${opening}${inner}</${root.localName}>`.toWellFormed();
}
