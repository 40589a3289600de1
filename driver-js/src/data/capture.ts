// Prepares a page for a picture or a copy: measures it, and covers its secrets until the capture is over.
import { frameDocument, frameOrigin, isFrame, requireElement } from "../elements";
import { isSecretField } from "../fields";

const CARD_FRAME = /card|\bcv[cv]\b|payment/i;
const DRAWN_ATTRIBUTES = ["alt", "placeholder", "label"];
const SHORTEST_SECRET = 6;

let candidates: Node[] = [];
let undo: (() => void)[] = [];

/** Every element and text node, through open shadow roots and same-origin frames, shown or not. */
export function* everyNode(root: Document | ShadowRoot): Generator<Node> {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    yield node;
    const element = node as Element;
    const inner = element.shadowRoot ?? (isFrame(element) ? frameDocument(element) : null);
    if (inner) yield* everyNode(inner);
  }
}

function isSecret(input: HTMLInputElement): boolean {
  const root = input.getRootNode() as Document;
  const named = (input.getAttribute("aria-labelledby") ?? "").split(" ").map((id) => root.getElementById(id));
  const labels = [...(input.labels ?? []), ...named].map((label) => label?.textContent);
  return isSecretField(input, [...labels, input.ariaLabel, input.placeholder, input.title].join(" "));
}

/** The texts that could show a secret, for the vault to judge. */
export function veilable(): string[] {
  unveil();
  const texts: string[] = [];
  candidates = [];
  const offer = (node: Node | null, text = node?.nodeValue ?? ""): void => {
    if (!node || text.trim().length < SHORTEST_SECRET) return;
    candidates.push(node);
    texts.push(text.toWellFormed());
  };
  for (const node of everyNode(document)) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (!/^(script|style)$/.test(node.parentElement?.localName ?? "")) offer(node);
      continue;
    }
    const element = node as HTMLInputElement & HTMLAnchorElement;
    if (element.localName === "input" || element.localName === "textarea") offer(element, element.value);
    // A PDF keeps each link's whole address.
    if (/^(a|area)$/.test(element.localName) && typeof element.href === "string")
      offer(element.getAttributeNode("href"), element.href);
    for (const name of DRAWN_ATTRIBUTES) offer(element.getAttributeNode(name));
  }
  return texts;
}

function restyle(element: HTMLElement, declarations: string): void {
  const [had, before] = [element.hasAttribute("style"), element.style.cssText];
  element.style.cssText += `;${declarations}`;
  undo.push(() => {
    element.style.cssText = before;
    if (!had && element.hasAttribute("style")) element.removeAttribute("style");
  });
}

/** `masked` pairs an index into `veilable`'s texts with what to show instead. Returns how many places it covered. */
export function veil({ masked, cover }: { masked: [number, string][]; cover: string }): number {
  const fields = new Set<HTMLElement>();
  let covered = 0;
  for (const [index, replacement] of masked) {
    const node = candidates[index];
    if (node && node.nodeType !== Node.ELEMENT_NODE) {
      const before = node.nodeValue;
      node.nodeValue = replacement;
      undo.push(() => {
        if (node.nodeValue === replacement) node.nodeValue = before;
      });
      covered++;
    } else if (node) fields.add(node as HTMLElement);
  }
  candidates = [];
  for (const node of everyNode(document)) {
    const input = node as HTMLInputElement;
    if (isFrame(input) && !frameDocument(input) && CARD_FRAME.test(`${input.title} ${input.name}`)) {
      restyle(input, "visibility:hidden!important");
      covered++;
    }
    if (input.localName !== "input" || !isSecret(input)) continue;
    fields.add(input);
    const written = input.getAttribute("value");
    if (!written) continue;
    input.removeAttribute("value");
    undo.push(() => input.setAttribute("value", written));
  }
  // A PDF of a page without a title is named after its whole address.
  if (!document.title && document.head) {
    const title = Object.assign(document.createElement("title"), { textContent: location.host });
    document.head.prepend(title);
    undo.push(() => title.remove());
  }
  for (const field of fields) restyle(field, cover);
  return covered + fields.size;
}

export function unveil(): void {
  for (const step of undo.reverse()) step();
  undo = [];
}

/** In CSS pixels from the top left of the page: what is on screen, the whole page, and one element. */
export function area({ id }: { id?: number | null }): object {
  const root = document.scrollingElement ?? document.documentElement;
  const screen = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  const [width, height] = [Math.max(root.scrollWidth, innerWidth), Math.max(root.scrollHeight, innerHeight)];
  const page = { x: 0, y: 0, width, height };
  if (!id) return { screen, page };
  const target = requireElement(id);
  const box = target.getBoundingClientRect();
  const element = { x: box.x + scrollX, y: box.y + scrollY, width: box.width, height: box.height };
  let frame = target.ownerDocument.defaultView?.frameElement;
  for (; frame; frame = frame.ownerDocument.defaultView?.frameElement) {
    const { x, y } = frameOrigin(frame);
    element.x += x;
    element.y += y;
  }
  return { screen, page, element };
}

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
