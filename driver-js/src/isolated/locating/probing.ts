// Keeps a selector from spelling out a secret: where it could test one, it runs on a masked copy of the page.

import type { Tested } from "../../shared/bindings";
import { steadyName } from "../controls/naming";
import { isSecretField } from "../controls/secret-fields";
import { roots } from "../dom/changes";
import { attribute } from "../semantics/names";

export interface Selector {
  css?: string;
  xpath?: string;
  testid?: string;
  /** Those of the launch setting. */
  testIdAttributes?: string[];
  /** The innermost elements that hold them, so that a click lands on them and not beside them. */
  words?: string;
}

export type Root = Document | ShadowRoot;

/** A root to search in, and the way between its nodes and the page's. */
export interface View {
  root: Document | DocumentFragment;
  copyOf(node: Node): Node | undefined;
  originalOf(node: Node): Node | undefined;
}

export const USUAL_TEST_IDS = ["data-testid", "data-test-id", "data-test"];
const MASK = "[redacted]";

/** Each string's place in the last answer of `tested`. */
let attributePlaces = new Map<string, number>();
let textPlaces = new Map<Node, [place: number, data: string]>();

export const testIdsOf = ({ testIdAttributes: own }: Selector): string[] => (own?.length ? own : USUAL_TEST_IDS);

const keyOf = ({ name, value }: Attr): string => `${name} ${value}`;

/** What no read shows, whether or not the vault knows it. */
function isWithheld(element: Element, name: string): boolean {
  if (element.localName === "meta") return name === "content";
  if (element.localName !== "input" || name !== "value") return name === "nonce" || name === "srcdoc";
  const label = steadyName(element);
  const called = label || attribute(element, "title") || attribute(element, "placeholder");
  return (element as HTMLInputElement).type === "hidden" || isSecretField(element, called);
}

export function shownAttribute(element: Element, name: string): string | null {
  const value = element.getAttribute(name);
  return value && isWithheld(element, name.toLowerCase()) ? MASK : (value?.toWellFormed() ?? null);
}

/** It errs towards more, so that nothing depends on parsing the selector as the browser does. */
function* testable(root: Root, selector: Selector): Generator<Attr | Text> {
  const { css, xpath, words } = selector;
  const written = (xpath ?? css ?? testIdsOf(selector).join()).toLowerCase();
  const mayNameAny = xpath === undefined ? written.includes("\\") : /@\s*(\*|node)|attribute|:\*/.test(written);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ALL);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if ((xpath ?? words) !== undefined && "data" in node) yield node as Text;
    } else if ((node as Element).hasAttributes()) {
      for (const own of (node as Element).attributes) {
        if (mayNameAny || written.includes(own.localName.toLowerCase())) yield own;
      }
    }
  }
}

function isSecretItself(node: Attr | Text): boolean {
  if ("ownerElement" in node) return node.value !== "" && isWithheld(node.ownerElement as Element, node.name);
  return node.nodeType !== Node.TEXT_NODE || /^(script|noscript)$/.test(node.parentElement?.localName ?? "");
}

/** The strings that a selector could test, for the server to say which of them are secret. */
export function tested(selector: Selector): Tested {
  const answer: Tested = { attributes: [], texts: [] };
  attributePlaces = new Map();
  textPlaces = new Map();
  for (const node of roots.flatMap((root) => [...testable(root, selector)])) {
    if (isSecretItself(node)) continue;
    if (!("ownerElement" in node)) textPlaces.set(node, [answer.texts.push(node.data.toWellFormed()) - 1, node.data]);
    else if (!attributePlaces.has(keyOf(node)))
      attributePlaces.set(keyOf(node), answer.attributes.push([node.name, node.value.toWellFormed()]) - 1);
  }
  return answer;
}

/** `masks` has the new text for some places of `tested`. What has changed since then is masked whole. */
export function viewOf(root: Root, selector: Selector, masks: Record<number, string> | undefined): View {
  const masked = new Map<Node, string>();
  for (const node of masks ? testable(root, selector) : []) {
    const [place, data] = textPlaces.get(node) ?? [];
    const textPlace = place !== undefined && data === node.nodeValue ? attributePlaces.size + place : undefined;
    const known = "ownerElement" in node ? attributePlaces.get(keyOf(node)) : textPlace;
    const mask = known === undefined || isSecretItself(node) ? MASK : masks?.[known];
    if (mask !== undefined) masked.set(node, mask);
  }
  return masked.size > 0 ? copy(root, masked) : { root, copyOf: (node) => node, originalOf: (node) => node };
}

/** In a document without a window, where nothing loads or runs. */
function copy(root: Root, masked: Map<Node, string>): View {
  const inert = document.implementation.createHTMLDocument("");
  inert.replaceChildren();
  const top = root.nodeType === Node.DOCUMENT_NODE ? inert : inert.createDocumentFragment();
  const copies = new Map<Node, Node>([[root, top]]);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ALL);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    copies.set(node, copies.get(node.parentNode as Node)?.appendChild(inert.importNode(node, false)) as Node);
  }
  for (const [node, mask] of masked) {
    const { ownerElement, name } = node as Attr;
    const twin = copies.get(ownerElement ?? node) as Element;
    if (!ownerElement) twin.nodeValue = mask;
    // A page's Trusted Types policy may forbid setting these.
    else if (/^(on|srcdoc)/.test(name) || /^(script|embed|object)$/.test(twin.localName)) twin.removeAttribute(name);
    else (twin.getAttributeNode(name) as Attr).value = mask;
  }
  const originals = new Map([...copies].map(([node, twin]) => [twin, node]));
  return { root: top, copyOf: (node) => copies.get(node), originalOf: (node) => originals.get(node) };
}
