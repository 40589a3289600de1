// Whether the text of an element that shows can be read: its size, place and colour.

import { FAR, overlaps, textBoxOf } from "../dom/area";
import { type Backdrop, backdropOf, isCamouflaged, standsOutPlainly, type Tint } from "./colour";
import type { Layout } from "./layout";
import { Styled } from "./style-survey";
import { isIndentedAway, STRANDED_PX } from "./visibility";

const MIN_FONT_PX = 4;

/** Elements whose own text lay under something opaque at the last snapshot. */
export const covered = new Set<Element>();

/** How much transforms and zoom, its ancestors' too, have shrunk an element. */
function shrinkage({ element, box, display }: Layout): number {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const { offsetWidth, offsetHeight } = element as HTMLElement;
  if (offsetWidth === undefined) return display !== "contents" && height > 0 && height < MIN_FONT_PX ? 0 : 1;
  return offsetWidth > 1 && offsetHeight > 1 ? Math.sqrt((width * height) / (offsetWidth * offsetHeight)) : 1;
}

/** Slower than measuring, but an inline element around a block also measures as if it were shrunk. */
function declaredScale(layout: Layout): number {
  layout.scale ??=
    (layout.mayHave(Styled.Scale) ? ownScale(layout) : 1) * (layout.parent ? declaredScale(layout.parent) : 1);
  return layout.scale;
}

function ownScale({ tag, style }: Layout): number {
  if (tag === "svg" || /^[xy]|\d \d/.test(style.rotate)) return 0;
  const { a, b, c, d } = new DOMMatrix(style.transform);
  const [x = 1, y = x] = style.scale === "none" ? [] : style.scale.split(" ").map(Number);
  return Math.sqrt(Math.abs((a * d - b * c) * x * y)) * (Number(style.zoom) || 1);
}

function isShrunk(layout: Layout, size: number): boolean {
  // Without a transform of its own, its ancestors' is known already.
  if (!layout.mayHave(Styled.Scale) && size * declaredScale(layout) >= MIN_FONT_PX) return false;
  return size * shrinkage(layout) < MIN_FONT_PX && size * declaredScale(layout) < MIN_FONT_PX;
}

function tintOf(layout: Layout): Tint | undefined {
  const { filtered } = layout;
  if (!filtered?.parent) return undefined;
  return { filter: filtered.style.filter, coversBackdrop: backdrop(layout) !== backdrop(filtered.parent) };
}

function backdrop(layout: Layout): Backdrop {
  layout.backdrop ??= layout.mayHave(Styled.Background) ? ownBackdrop(layout) : behind(layout);
  return layout.backdrop;
}

function ownBackdrop(layout: Layout): Backdrop {
  return backdropOf(layout.style, () => behind(layout));
}

function behind({ parent }: Layout): Backdrop {
  return parent ? backdrop(parent) : "picture";
}

/** The technique that hides text directly inside this element, if any. `text` is a node that holds only that. */
export function whatHidesText(layout: Layout, text: Node, mayBeUnrendered: boolean): string | undefined {
  if (layout.unseen) return layout.unseen;
  const { element, extent: box, inside, own } = layout;
  if (covered.size > 0 && covered.has(element)) return "covered";
  const { size, spacing, isIndented } = layout.typography;
  if (size < MIN_FONT_PX || spacing < -0.4 * size) return "tiny-font";
  if (isShrunk(layout, size)) return "transform";
  const mayStray = box.right > own.screen.right + STRANDED_PX || isIndented;
  if (mayStray && inside.reach.right === FAR && isIndentedAway(layout.style)) return "off-screen";
  if (mayBeUnrendered || inside !== own || box.left < own.reach.left || box.top < own.reach.top || mayStray) {
    const drawn = textBoxOf(text);
    if (drawn.left === drawn.right && drawn.top === drawn.bottom) return "display-none";
    if (!overlaps(drawn, inside.reach, 1)) return drawn.right < 0 ? "off-screen" : inside.technique;
  }
  if (layout.opacity === 1 && !layout.filtered && standsOutPlainly(layout.textColour, backdrop(layout)))
    return undefined;
  return isCamouflaged(element, layout.style, backdrop(layout), layout.opacity, tintOf(layout))
    ? "same-colour"
    : undefined;
}

/** Shops strike out a former price by style alone. Asking that of all text would slow the walk. */
export function isStruckOut(layout: Layout, text = ""): boolean {
  if (layout.tag === "del" || layout.tag === "s" || layout.tag === "strike") return true;
  const mayBePrice = layout.mayHave(Styled.Decoration) && text.length < 40 && /\d/.test(text);
  return mayBePrice && layout.style.textDecorationLine.includes("line-through");
}

/** Generated text has no box to measure, so it is read only where it is drawn in the plainest way. */
export function showsPseudo(layout: Layout, style: CSSStyleDeclaration): boolean {
  const effects = [style.filter, style.clipPath, style.transform, style.scale, style.translate, style.maskImage];
  const isPlain =
    style.display === "inline" && style.position === "static" && effects.every((value) => value === "none");
  const isLegible =
    style.visibility === "visible" &&
    style.opacity === "1" &&
    Number.parseFloat(style.fontSize) * shrinkage(layout) >= MIN_FONT_PX;
  const isInPlace =
    !layout.unseen && !layout.typography.isIndented && Math.abs(Number.parseFloat(style.marginLeft)) < 50;
  return (
    isPlain &&
    isLegible &&
    isInPlace &&
    !isCamouflaged(layout.element, style, backdrop(layout), layout.opacity, tintOf(layout))
  );
}
