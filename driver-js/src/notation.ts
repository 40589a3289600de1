// Meaning that lies in how text is drawn, not in its characters: powers, fractions, strike-outs and generated text.
import { styleOf } from "./elements";
import { Flag, Kind, type PageNode, textOf } from "./nodes";
import { tidy } from "./text";
import { isOnScreen, type Sight, showsPseudo } from "./visibility";

const MATH_SIGNS: Record<string, string> = { mfrac: "/", msup: "^", msub: "_" };

export function addNotation(sight: Sight, children: PageNode[]): void {
  const { element } = sight;
  const tag = element.localName;
  const text = (n: string): PageNode => ({ k: Kind.Text, n, f: isOnScreen(sight) ? Flag.OnScreen : undefined });
  const only = children.length === 1 && children[0]?.k === Kind.Text ? children[0] : undefined;
  if (!element.hasChildNodes()) {
    // Asking every element for its generated text would double the cost of a walk; an empty one has no other use.
    const generated = tidy(generatedText(sight, "::before") + generatedText(sight, "::after"), 200);
    if (/[\p{L}\p{N}\p{So}]/u.test(generated)) children.push(text(generated));
  } else if (tag === "sup" && only && /^[-−+]?\d+$/.test(only.n ?? "")) {
    only.n = `^${only.n}`;
  } else if ((tag === "del" || tag === "s" || tag === "strike") && textOf(children).trim()) {
    children.unshift(text("~~"));
    children.push(text("~~"));
  } else if (only && element.childElementCount === 2 && MATH_SIGNS[tag]) {
    const parts = [...element.children].map((part) => tidy(part.textContent));
    const isAllShown = parts.join("") === only.n?.replace(/\s/g, "");
    if (isAllShown) only.n = parts.map((part) => (part.length > 1 ? `(${part})` : part)).join(MATH_SIGNS[tag]);
  }
}

function generatedText(sight: Sight, pseudo: string): string {
  const style = styleOf(sight.element, pseudo);
  const content = /^"([^"]*)"/.exec(style.content)?.[1];
  return content && showsPseudo(sight, style) ? content : "";
}
