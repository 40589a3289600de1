// Whether text has the colour of what lies behind it.
import { closestRendered, renderedParent, styleOf } from "../dom/elements";

type Colour = readonly [red: number, green: number, blue: number, alpha: number];

/** What is painted behind an element; "picture" when no single colour describes it. */
export type Backdrop = Colour | "picture";

/** A filter over some text, and whether the text's background is under it too. */
export interface Tint {
  filter: string;
  coversBackdrop: boolean;
}

const COLOURS = /(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^)]*\)/g;
const MIN_CONTRAST = 1.12;
const MEDIA = new Set(["img", "video", "canvas", "svg", "picture", "iframe", "object"]);
const parsed = new Map<string, Colour>();

function parse(css: string): Colour {
  let colour = parsed.get(css);
  if (!colour) {
    const [red = 0, green = 0, blue = 0, alpha = 1] = css.startsWith("rgb") ? numbersIn(css) : paint(css);
    colour = [red, green, blue, alpha];
    if (parsed.size < 10_000) parsed.set(css, colour);
  }
  return colour;
}

function numbersIn(css: string): number[] {
  return css.match(/[\d.]+/g)?.map(Number) ?? [];
}

/** Lets the browser convert oklch(), lab() and the like. */
function paint(css: string, filter = "none"): number[] {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) return [];
  pen.fillStyle = css;
  pen.filter = filter;
  pen.fillRect(0, 0, 1, 1);
  return Array.from(pen.getImageData(0, 0, 1, 1).data, (value, index) => (index === 3 ? value / 255 : value));
}

function tinted(colour: Colour, filter: string): Colour {
  const css = `rgba(${colour.join()})`;
  // Blurs and shadows would wash out the one pixel that is painted.
  const recolouring = filter.match(/(brightness|invert|contrast)\([^)]*\)/g)?.join(" ");
  const key = `${css} ${recolouring}`;
  const result = parsed.get(key) ?? (paint(css, recolouring) as unknown as Colour);
  if (parsed.size < 10_000) parsed.set(key, result);
  return result.length === 4 ? result : colour;
}

function coloursIn(css: string): Colour[] {
  return (css.match(COLOURS) ?? []).map(parse);
}

/** The one colour of a gradient that has no other. */
function flatColour(image: string): Colour | undefined {
  const [first, ...others] = image.includes("url(") ? [] : coloursIn(image);
  const isSame = (other: Colour): boolean =>
    other.every((value, index) => Math.abs(value - (first?.[index] ?? 0)) < (index === 3 ? 0.05 : 6));
  return others.every(isSame) ? first : undefined;
}

export function opacityOf(colour: string): number {
  return parse(colour)[3];
}

export function asHex(colour: string): string {
  const digits = (value: number): string => Math.round(value).toString(16).padStart(2, "0");
  return `#${parse(colour).slice(0, 3).map(digits).join("")}`;
}

export function isTransparent(image: string): boolean {
  return (flatColour(image)?.[3] ?? 1) <= 0.05;
}

function over(top: Colour, bottom: Colour): Colour {
  const mix = (channel: 0 | 1 | 2): number => top[channel] * top[3] + bottom[channel] * (1 - top[3]);
  return [mix(0), mix(1), mix(2), 1];
}

function luminance([red, green, blue]: Colour): number {
  const linear = (value: number): number => (value / 255) ** 2.2;
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05;
}

function standsOut(textColour: Colour, background: Colour): boolean {
  const seen = over(textColour, background);
  const difference =
    Math.abs(seen[0] - background[0]) + Math.abs(seen[1] - background[1]) + Math.abs(seen[2] - background[2]);
  if (difference > 120) return true;
  const ratio = luminance(seen) / luminance(background);
  return Math.max(ratio, 1 / ratio) >= MIN_CONTRAST;
}

export function canvasColour(owner: Document): Colour {
  const meta = owner.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "";
  const scheme = `${styleOf(owner.documentElement).colorScheme} ${meta}`;
  const prefersDark = owner.defaultView?.matchMedia("(prefers-color-scheme: dark)").matches;
  return scheme.includes("dark") && (prefersDark || !scheme.includes("light")) ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

export function backdropOf(style: CSSStyleDeclaration, behind: () => Backdrop): Backdrop {
  let own = parse(style.backgroundColor);
  if (style.backgroundImage !== "none") {
    const fills = style.backgroundSize.startsWith("auto") && !style.backgroundClip.includes("text");
    const flat = flatColour(style.backgroundImage);
    if (!flat || (flat[3] > 0 && (flat[3] < 1 || !fills))) return "picture";
    if (flat[3] === 1) own = flat;
  }
  if (own[3] === 1) return own;
  const below = behind();
  return own[3] === 0 || below === "picture" ? below : over(own, below);
}

function isSvgText(element: Element): boolean {
  return /^(text|tspan|textPath)$/.test(element.localName);
}

/** The fill of an element's text; nothing for a drawing's, which has an opacity of its own. */
export function textColourOf(element: Element, style: CSSStyleDeclaration): string {
  return isSvgText(element) ? "" : style.webkitTextFillColor || style.color;
}

/** The common case, which needs no further look. */
export function standsOutPlainly(textColour: string, backdrop: Backdrop): boolean {
  if (!textColour.startsWith("rgb(")) return false;
  return backdrop === "picture" || standsOut(parse(textColour), backdrop);
}

export function isCamouflaged(
  element: Element,
  style: CSSStyleDeclaration,
  backdrop: Backdrop,
  opacity: number,
  tint?: Tint,
): boolean {
  const inSvg = isSvgText(element);
  const css = inSvg ? style.fill : textColourOf(element, style);
  if (css.startsWith("url")) return false;
  const background = tint?.coversBackdrop && backdrop !== "picture" ? tinted(backdrop, tint.filter) : backdrop;
  const asDrawn = (colour: Colour, strength = 1): Colour => {
    const [red, green, blue, alpha] = tint ? tinted(colour, tint.filter) : colour;
    return [red, green, blue, alpha * strength * opacity];
  };
  const shows = (colour: Colour): boolean =>
    colour[3] > 0.05 && (background === "picture" || standsOut(colour, background));
  const textColour = asDrawn(parse(css === "none" ? "rgba(0, 0, 0, 0)" : css), inSvg ? Number(style.fillOpacity) : 1);
  if (shows(textColour)) return false;
  const stroke = inSvg
    ? style.stroke
    : Number.parseFloat(style.webkitTextStrokeWidth) > 0 && style.webkitTextStrokeColor;
  if (coloursIn(`${style.textShadow} ${stroke}`).some((edge) => shows(asDrawn(edge)))) return false;
  return textColour[3] <= 0.05
    ? !isPaintedThroughText(element)
    : !hasLayerBehind(element, textColour) && !isBlended(element, textColour);
}

/** White text that is subtracted from a white background is black. */
function isBlended(element: Element, textColour: Colour): boolean {
  const inverts = (above: Element): boolean => /difference|exclusion/.test(styleOf(above).mixBlendMode);
  return textColour[0] + textColour[1] + textColour[2] > 120 && closestRendered(element, inverts) !== null;
}

function isPaintedThroughText(start: Element): boolean {
  const paints = (element: Element): boolean => {
    const { backgroundClip, backgroundImage, backgroundColor } = styleOf(element);
    const hasPicture = backgroundImage !== "none" && !isTransparent(backgroundImage);
    return backgroundClip.includes("text") && (hasPicture || parse(backgroundColor)[3] > 0.05);
  };
  return closestRendered(start, paints) !== null;
}

/** A hero's picture is often a sibling or a pseudo-element, not an ancestor's background. */
function hasLayerBehind(start: Element, textColour: Colour): boolean {
  const box = start.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  let checksLeft = 150;
  const paints = (style: CSSStyleDeclaration): boolean => {
    const colour = parse(style.backgroundColor);
    return style.backgroundImage !== "none" || (colour[3] > 0.2 && standsOut(textColour, colour));
  };
  const paintsAtPoint = (element: Element): boolean => {
    if (checksLeft-- <= 0) return false;
    const { left, right, top, bottom, height } = element.getBoundingClientRect();
    const covers = left <= x && x <= right && top <= y && y <= bottom;
    if (covers && (MEDIA.has(element.localName) || paints(styleOf(element)))) return true;
    return (covers || height === 0 || element.localName === "picture") && [...element.children].some(paintsAtPoint);
  };
  let inner: Element | null = null;
  for (let element: Element | null = start; element; inner = element, element = renderedParent(element)) {
    for (const pseudo of ["::before", "::after"]) {
      const style = styleOf(element, pseudo);
      if (style.content !== "none" && style.position !== "static" && paints(style)) return true;
    }
    for (let other = element.firstElementChild; other && checksLeft > 0; other = other.nextElementSibling) {
      if (inner && other !== inner && paintsAtPoint(other)) return true;
    }
    if (parse(styleOf(element).backgroundColor)[3] === 1) break;
  }
  return false;
}
