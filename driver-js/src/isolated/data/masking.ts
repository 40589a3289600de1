// Covers a page's secrets until a picture or a copy of it has been taken.

import { isSecretField } from "../controls/secret-fields";
import { everyNode, frameDocument, isFrame } from "../dom/elements";

const CARD_FRAME = /card|\bcv[cv]\b|payment/i;
const DRAWN_ATTRIBUTES = ["alt", "placeholder", "label"];
const SHORTEST_SECRET = 6;

let candidates: Node[] = [];
let undo: (() => void)[] = [];

function isSecret(input: HTMLInputElement): boolean {
  const root = input.getRootNode() as Document;
  const named = (input.getAttribute("aria-labelledby") ?? "").split(" ").map((id) => root.getElementById(id));
  const labels = [...(input.labels ?? []), ...named].map((label) => label?.textContent);
  return isSecretField(input, [...labels, input.ariaLabel, input.placeholder, input.title].join(" "));
}

/** The texts that could show a secret, for the vault to judge. */
export function maskableTexts(): string[] {
  unmask();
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

/** `masked` pairs an index into `maskableTexts`'s texts with what to show instead. Returns how many places it covered. */
export function mask({ masked, cover }: { masked: [number, string][]; cover: string }): number {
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

export function unmask(): void {
  for (const step of undo.reverse()) step();
  undo = [];
}
