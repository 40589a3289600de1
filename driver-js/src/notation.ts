// Meaning that lies in how text is drawn, not in its characters: powers, fractions, strike-outs and generated text.
import { styleOf } from "./elements";
import { showsPseudo } from "./legibility";
import { Flag, Kind, type PageNode, textOf } from "./nodes";
import type { Sight } from "./sight";
import { Styled } from "./styling";
import { tidy } from "./text";

const MATH_SIGNS: Record<string, string> = { mfrac: "/", msup: "^", msub: "_" };

export function addNotation(sight: Sight, children: PageNode[]): void {
  const { element, tag } = sight;
  const text = (n: string): PageNode => ({ k: Kind.Text, n, f: sight.isOnScreen ? Flag.OnScreen : undefined });
  const only = children.length === 1 && children[0]?.k === Kind.Text ? children[0] : undefined;
  if (children.length === 0 && !element.hasChildNodes()) {
    // Asking every element for its generated text would double the cost of a walk; an empty one has no other use.
    const generated = tidy(generatedText(sight, "::before") + generatedText(sight, "::after"), 200);
    if (/[\p{L}\p{N}\p{So}]/u.test(generated)) children.push(text(generated));
  } else if (tag === "sup" && only && /^[-−+]?\d+$/.test(only.n ?? "")) {
    only.n = `^${only.n}`;
  } else if (isStruckOut(sight, only?.n) && textOf(children).trim()) {
    children.unshift(text("~~"));
    children.push(text("~~"));
  } else if (only && MATH_SIGNS[tag] && element.childElementCount === 2) {
    const parts = [...element.children].map((part) => tidy(part.textContent));
    const isAllShown = parts.join("") === only.n?.replace(/\s/g, "");
    if (isAllShown) only.n = parts.map((part) => (part.length > 1 ? `(${part})` : part)).join(MATH_SIGNS[tag]);
  }
}

/** Shops strike out a former price by style alone. Asking that of all text would slow the walk. */
function isStruckOut(sight: Sight, text = ""): boolean {
  if (sight.tag === "del" || sight.tag === "s" || sight.tag === "strike") return true;
  const mayBePrice = sight.mayHave(Styled.Decoration) && text.length < 40 && /\d/.test(text);
  return mayBePrice && sight.style.textDecorationLine.includes("line-through");
}

function generatedText(sight: Sight, pseudo: string): string {
  const style = styleOf(sight.element, pseudo);
  const content = /^"([^"]*)"/.exec(style.content)?.[1];
  return content && showsPseudo(sight, style) ? content : "";
}
