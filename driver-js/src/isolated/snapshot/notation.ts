// Meaning that lies in how text is drawn, not in its characters: powers, fractions, strike-outs and generated text.

import { Flag, Kind } from "../../shared/bindings";
import { textBoxOf } from "../dom/area";
import { isBlank, tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { isStruckOut } from "../layout/legibility";
import { generatedText } from "../layout/pseudo-content";
import { Styled } from "../layout/style-survey";
import { newNode, type PageNode, textOf } from "../semantics/nodes";

const MATH_SIGNS = new Map(Object.entries({ mfrac: "/", msup: "^", msub: "_" }));

/** `before` holds the nodes that come before the element in its parent. */
export function addNotation(layout: Layout, children: PageNode[], before: PageNode[]): void {
  const { element, tag } = layout;
  const only = children.length === 1 && children[0]?.k === Kind.Text ? children[0] : undefined;
  if (tag === "sup" && only && /^[-−+]?\d+$/.test(only.n ?? "")) {
    only.n = `^${only.n}`;
  } else if (only?.n && areRaisedCents(layout, only.n, before)) {
    only.n = `^${only.n.trimStart()}`;
  } else if (isStruckOut(layout, only?.n) && textOf(children).trim()) {
    children.unshift(textNode(layout, "~~"));
    children.push(textNode(layout, "~~"));
  } else if (only && MATH_SIGNS.has(tag) && element.childElementCount === 2) {
    const parts = [...element.children].map((part) => tidy(part.textContent));
    const isAllShown = parts.join("") === only.n?.replace(/\s/g, "");
    if (isAllShown) only.n = parts.map((part) => (part.length > 1 ? `(${part})` : part)).join(MATH_SIGNS.get(tag));
  }
}

/** Two digits that follow a number closely, and are drawn smaller or higher: the cents of "43⁹⁵". */
function areRaisedCents(layout: Layout, text: string, before: PageNode[]): boolean {
  if (text.length > 4 || !/^ ?\d\d ?$/.test(text) || layout.display === "table-cell") return false;
  if (!layout.mayHave(Styled.Typography | Styled.Offset | Styled.Position)) return false;
  let whole = layout.element.previousSibling;
  while (whole && (whole.nodeType === Node.COMMENT_NODE || isBlank(whole.textContent ?? "")))
    whole = whole.previousSibling;
  if (!whole || !/\d\s*$/.test(textOf(before.slice(-2)))) return false;
  const [large, small] = [textBoxOf(whole), textBoxOf(layout.element)];
  const height = large.bottom - large.top;
  const isBeside =
    Math.abs(small.left - large.right) < height / 3 && small.top < large.bottom && large.top < small.bottom;
  return isBeside && (small.bottom - small.top < height * 0.85 || small.bottom < large.bottom - height / 5);
}

export function addGeneratedText(layout: Layout, children: PageNode[], isControl: boolean): void {
  // A control without text is named by `nameFromContent`.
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
