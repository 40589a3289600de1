// Meaning that lies in how text is drawn, not in its characters: powers, fractions, strike-outs and generated text.
import { generatedText } from "./generated";
import { Flag, Kind, newNode, type PageNode, textOf } from "./nodes";
import type { Sight } from "./sight";
import { Styled } from "./styling";
import { tidy } from "./text";

const MATH_SIGNS = new Map(Object.entries({ mfrac: "/", msup: "^", msub: "_" }));

export function addNotation(sight: Sight, children: PageNode[]): void {
  const { element, tag } = sight;
  const only = children.length === 1 && children[0]?.k === Kind.Text ? children[0] : undefined;
  if (tag === "sup" && only && /^[-−+]?\d+$/.test(only.n ?? "")) {
    only.n = `^${only.n}`;
  } else if (isStruckOut(sight, only?.n) && textOf(children).trim()) {
    children.unshift(textNode(sight, "~~"));
    children.push(textNode(sight, "~~"));
  } else if (only && MATH_SIGNS.has(tag) && element.childElementCount === 2) {
    const parts = [...element.children].map((part) => tidy(part.textContent));
    const isAllShown = parts.join("") === only.n?.replace(/\s/g, "");
    if (isAllShown) only.n = parts.map((part) => (part.length > 1 ? `(${part})` : part)).join(MATH_SIGNS.get(tag));
  }
}

/** Shops strike out a former price by style alone. Asking that of all text would slow the walk. */
function isStruckOut(sight: Sight, text = ""): boolean {
  if (sight.tag === "del" || sight.tag === "s" || sight.tag === "strike") return true;
  const mayBePrice = sight.mayHave(Styled.Decoration) && text.length < 40 && /\d/.test(text);
  return mayBePrice && sight.style.textDecorationLine.includes("line-through");
}

export function addGeneratedText(sight: Sight, children: PageNode[], isControl: boolean): void {
  // A control without text is named by `unseenName`.
  if (isControl && children.length === 0) return;
  const isEmpty = children.length === 0 && !sight.element.hasChildNodes();
  const before = generatedText(sight, "::before", isEmpty);
  const after = generatedText(sight, "::after", isEmpty);
  if (!before && !after) return;
  const [first, last] = [children[0], children[children.length - 1]];
  if (before && first?.k === Kind.Text) first.n = `${before}${first.n}`;
  else if (before) children.unshift(textNode(sight, before));
  if (after && last?.k === Kind.Text) last.n = `${last.n}${after}`;
  else if (after) children.push(textNode(sight, after));
}

function textNode(sight: Sight, n: string): PageNode {
  return newNode(Kind.Text, n, sight.isOnScreen ? Flag.OnScreen : 0);
}
