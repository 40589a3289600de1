// Whether the text of an element that shows can be read: its size, place and colour.
import { FAR, overlaps } from "./area";
import { type Backdrop, backdropOf, isCamouflaged, standsOutPlainly, type Tint } from "./colour";
import type { Sight } from "./sight";
import { Styled } from "./styling";
import { isIndentedAway, STRANDED_PX } from "./visibility";

const MIN_FONT_PX = 4;

/** How much transforms and zoom, its ancestors' too, have shrunk an element. */
function shrinkage({ element, box, display }: Sight): number {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const { offsetWidth, offsetHeight } = element as HTMLElement;
  if (offsetWidth === undefined) return display !== "contents" && height > 0 && height < MIN_FONT_PX ? 0 : 1;
  return offsetWidth > 1 && offsetHeight > 1 ? Math.sqrt((width * height) / (offsetWidth * offsetHeight)) : 1;
}

/** Slower than measuring, but an inline element around a block also measures as if it were shrunk. */
function declaredScale(sight: Sight): number {
  sight.scale ??=
    (sight.mayHave(Styled.Scale) ? ownScale(sight) : 1) * (sight.parent ? declaredScale(sight.parent) : 1);
  return sight.scale;
}

function ownScale({ tag, style }: Sight): number {
  if (tag === "svg" || /^[xy]|\d \d/.test(style.rotate)) return 0;
  const { a, b, c, d } = new DOMMatrix(style.transform);
  const [x = 1, y = x] = style.scale === "none" ? [] : style.scale.split(" ").map(Number);
  return Math.sqrt(Math.abs((a * d - b * c) * x * y)) * (Number(style.zoom) || 1);
}

function isShrunk(sight: Sight, size: number): boolean {
  // Without a transform of its own, its ancestors' is known already.
  if (!sight.mayHave(Styled.Scale) && size * declaredScale(sight) >= MIN_FONT_PX) return false;
  return size * shrinkage(sight) < MIN_FONT_PX && size * declaredScale(sight) < MIN_FONT_PX;
}

function tintOf(sight: Sight): Tint | undefined {
  const { filtered } = sight;
  if (!filtered?.parent) return undefined;
  return { filter: filtered.style.filter, coversBackdrop: backdrop(sight) !== backdrop(filtered.parent) };
}

function backdrop(sight: Sight): Backdrop {
  sight.backdrop ??= sight.mayHave(Styled.Background) ? ownBackdrop(sight) : behind(sight);
  return sight.backdrop;
}

function ownBackdrop(sight: Sight): Backdrop {
  return backdropOf(sight.style, () => behind(sight));
}

function behind({ parent }: Sight): Backdrop {
  return parent ? backdrop(parent) : "picture";
}

/** The technique that hides text directly inside this element, if any. `text` is a node that holds only that. */
export function whatHidesText(sight: Sight, text: Node, mayBeUnrendered: boolean): string | undefined {
  if (sight.unseen) return sight.unseen;
  const { element, extent: box, inside, own } = sight;
  const { size, spacing, isIndented } = sight.type;
  if (size < MIN_FONT_PX || spacing < -0.4 * size) return "tiny-font";
  if (isShrunk(sight, size)) return "transform";
  const mayStray = box.right > own.screen.right + STRANDED_PX || isIndented;
  if (mayStray && inside.reach.right === FAR && isIndentedAway(sight.style)) return "off-screen";
  if (mayBeUnrendered || inside !== own || box.left < own.reach.left || box.top < own.reach.top || mayStray) {
    const range = element.ownerDocument.createRange();
    range.selectNodeContents(text);
    const drawn = range.getBoundingClientRect();
    if (drawn.width === 0 && drawn.height === 0) return "display-none";
    if (!overlaps(drawn, inside.reach, 1)) return drawn.right < 0 ? "off-screen" : inside.technique;
  }
  if (sight.opacity === 1 && !sight.filtered && standsOutPlainly(sight.ink, backdrop(sight))) return undefined;
  return isCamouflaged(element, sight.style, backdrop(sight), sight.opacity, tintOf(sight)) ? "same-colour" : undefined;
}

/** Generated text has no box to measure, so it is read only where it is drawn in the plainest way. */
export function showsPseudo(sight: Sight, style: CSSStyleDeclaration): boolean {
  const effects = [style.filter, style.clipPath, style.transform, style.scale, style.translate, style.maskImage];
  const isPlain =
    style.display === "inline" && style.position === "static" && effects.every((value) => value === "none");
  const isLegible =
    style.visibility === "visible" &&
    style.opacity === "1" &&
    Number.parseFloat(style.fontSize) * shrinkage(sight) >= MIN_FONT_PX;
  const isInPlace = !sight.unseen && !sight.type.isIndented && Math.abs(Number.parseFloat(style.marginLeft)) < 50;
  return (
    isPlain &&
    isLegible &&
    isInPlace &&
    !isCamouflaged(sight.element, style, backdrop(sight), sight.opacity, tintOf(sight))
  );
}
