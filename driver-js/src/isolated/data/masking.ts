// Covers a page's secrets until a picture or a copy of it has been taken.

import type { Rect } from "../../shared/bindings";
import { isSecretField } from "../controls/secret-fields";
import { rangeIn } from "../dom/area";
import { everyNode, frameDocument, frameOrigin, isFrame } from "../dom/elements";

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

/** From the top left of the screen. */
function boxesOf(node: Node): Rect[] {
  const owner = node.ownerDocument ?? document;
  const range = rangeIn(owner);
  const element = node.nodeType === Node.TEXT_NODE ? null : ((node as Attr).ownerElement ?? (node as Element));
  // An option or the text of a text area has no box of its own.
  const drawn = element ?? node.parentElement?.closest("select, textarea");
  if (!drawn) range.selectNodeContents(node);
  let [left, top] = [0, 0];
  for (let frame = owner.defaultView?.frameElement; frame; frame = frame.ownerDocument.defaultView?.frameElement) {
    const origin = frameOrigin(frame);
    [left, top] = [left + origin.x, top + origin.y];
  }
  return [...(drawn ?? range).getClientRects()].map(({ x, y, width, height }) => ({
    x: x + left,
    y: y + top,
    width,
    height,
  }));
}

/**
 * Where the screen shows what `mask` would cover, for a page that must not be changed. What another origin's frame
 * shows is unknown, so all of it counts. Null if the page is not showing.
 */
export function secretPlaces({ masked }: { masked: [number, string][] }): { screen: Rect; boxes: Rect[] } | null {
  const secrets = masked.flatMap(([index]) => candidates[index] ?? []).filter((node) => node.nodeName !== "href");
  candidates = [];
  if (document.hidden) return null;
  for (const node of everyNode(document)) {
    const input = node as HTMLInputElement;
    if (isFrame(input) ? !frameDocument(input) : input.localName === "input" && isSecret(input)) secrets.push(input);
  }
  const shows = ({ x, y, width, height }: Rect): boolean =>
    width > 0 && height > 0 && x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
  const screen = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  return { screen, boxes: [...new Set(secrets)].flatMap(boxesOf).filter(shows) };
}
