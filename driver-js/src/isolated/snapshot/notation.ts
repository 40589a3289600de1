// Meaning that lies in how text is drawn, not in its characters: powers, fractions, strike-outs and generated text.

import { Flag, Kind } from "../../shared/bindings";
import { tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { Styled } from "../layout/style-survey";
import { newNode, type PageNode, textOf } from "../semantics/nodes";
import { generatedText } from "./pseudo-content";

const MATH_SIGNS = new Map(Object.entries({ mfrac: "/", msup: "^", msub: "_" }));

export function addNotation(layout: Layout, children: PageNode[]): void {
  const { element, tag } = layout;
  const only = children.length === 1 && children[0]?.k === Kind.Text ? children[0] : undefined;
  if (tag === "sup" && only && /^[-−+]?\d+$/.test(only.n ?? "")) {
    only.n = `^${only.n}`;
  } else if (isStruckOut(layout, only?.n) && textOf(children).trim()) {
    children.unshift(textNode(layout, "~~"));
    children.push(textNode(layout, "~~"));
  } else if (only && MATH_SIGNS.has(tag) && element.childElementCount === 2) {
    const parts = [...element.children].map((part) => tidy(part.textContent));
    const isAllShown = parts.join("") === only.n?.replace(/\s/g, "");
    if (isAllShown) only.n = parts.map((part) => (part.length > 1 ? `(${part})` : part)).join(MATH_SIGNS.get(tag));
  }
}

/** Shops strike out a former price by style alone. Asking that of all text would slow the walk. */
function isStruckOut(layout: Layout, text = ""): boolean {
  if (layout.tag === "del" || layout.tag === "s" || layout.tag === "strike") return true;
  const mayBePrice = layout.mayHave(Styled.Decoration) && text.length < 40 && /\d/.test(text);
  return mayBePrice && layout.style.textDecorationLine.includes("line-through");
}

export function addGeneratedText(layout: Layout, children: PageNode[], isControl: boolean): void {
  // A control without text is named by `unseenName`.
  if (isControl && children.length === 0) return;
  const isEmpty = children.length === 0 && !layout.element.hasChildNodes();
  const before = generatedText(layout, "::before", isEmpty);
  const after = generatedText(layout, "::after", isEmpty);
  if (!before && !after) return;
  const [first, last] = [children[0], children[children.length - 1]];
  if (before && first?.k === Kind.Text) first.n = `${before}${first.n}`;
  else if (before) children.unshift(textNode(layout, before));
  if (after && last?.k === Kind.Text) last.n = `${last.n}${after}`;
  else if (after) children.push(textNode(layout, after));
}

function textNode(layout: Layout, n: string): PageNode {
  return newNode(Kind.Text, n, layout.isOnScreen ? Flag.OnScreen : 0);
}
