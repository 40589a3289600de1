// Text that style sheets put before and after an element.

import { styleOf } from "../dom/elements";
import { tidy } from "../dom/text";
import type { Layout } from "./layout";
import { showsPseudo } from "./legibility";
import { addMatches, type Root, selectorSurvey } from "./sheets";

export type Side = "::before" | "::after";

/** Punctuation is decoration, and a single letter may be an icon font's picture. */
const SAYS_SOMETHING = /\p{L}{2}|[\p{N}\p{Sc}%]/u;
const DIFF_SIGN = /^\s*[-+−]\s*$/;
const DESCRIPTION = /^(?:"(?:[^"\\]|\\.)*"|[^"/])+\/ (".*)$/;
const PSEUDO = /::(before|after)/g;

/** Asking every element would double the cost of a walk, so the sheets say which ones to ask. */
const withPseudoContent = new Set<Element>();
const generating = selectorSurvey((selector, style) => {
  const owners = selector.replace(PSEUDO, "");
  const content = owners === selector ? "" : style.content;
  const text = stringsIn(content);
  return /attr\(|var\(| \/ "/.test(content) || SAYS_SOMETHING.test(text) || DIFF_SIGN.test(text) ? [owners] : [];
});

/** Counts the descriptions that were met, which stand for generated content in a name. */
export const described = { count: 0 };

export function forgetPseudoContent(): void {
  withPseudoContent.clear();
}

export function findPseudoContent(root: Root): void {
  addMatches(root, generating(root), withPseudoContent);
}

/** The strings of a `content` value, without the description that may follow a slash. */
function stringsIn(content: string): string {
  const strings = /^(?:"(?:[^"\\]|\\.)*" ?)+/.exec(content)?.[0] ?? "";
  return strings.replace(/\\(?:[\da-f]{1,6} ?|(.))|" "|^"|" ?$/g, (_, escaped) => escaped ?? "");
}

/** Firefox leaves `attr()` as it is written. */
function contentOf(element: Element, style: CSSStyleDeclaration): string {
  const quoted = (_: string, name: string): string => JSON.stringify(tidy(element.getAttribute(name), 200));
  return style.content.replace(/attr\(([\w-]+)\)/g, quoted);
}

export function mayGenerateText(element: Element): boolean {
  return withPseudoContent.has(element);
}

/** What is generated, seen or not, and the description that its author gave it. */
export function generatedContent(element: Element, side: Side): { text: string; description?: string } {
  const content = contentOf(element, styleOf(element, side));
  const description = DESCRIPTION.exec(content)?.[1];
  return { text: stringsIn(content), description: description && stringsIn(description) };
}

/** An empty element has no other use, so any rule may give it content, and even a symbol in it counts. */
export function generatedText(layout: Layout, side: Side, isEmpty: boolean): string {
  if (isEmpty ? !layout.mayGenerate : !withPseudoContent.has(layout.element)) return "";
  const style = styleOf(layout.element, side);
  const content = contentOf(layout.element, style);
  if (content === "none") return "";
  if (DESCRIPTION.test(content)) described.count++;
  const text = stringsIn(content);
  const isMeant = (isEmpty ? /[\p{L}\p{N}\p{So}\p{Sc}]/u : SAYS_SOMETHING).test(text);
  const isSign = (): boolean =>
    DIFF_SIGN.test(text) && (layout.typography.keepsSpace || /mono|courier/i.test(style.fontFamily));
  if (!(isMeant || isSign()) || !showsPseudo(layout, style)) return "";
  const isApart = (edge: "Left" | "Right"): boolean =>
    Number.parseFloat(style[`margin${edge}`]) + Number.parseFloat(style[`padding${edge}`]) >= 2;
  const gap = (spaced: RegExp, edge: "Left" | "Right"): string => (spaced.test(text) || isApart(edge) ? " " : "");
  return `${gap(/^\s/, "Left")}${tidy(text, 200)}${gap(/\s$/, "Right")}`;
}
