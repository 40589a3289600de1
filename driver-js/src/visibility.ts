// Whether a person could see an element by scrolling, and if not, which technique hides it.
import { clipHides, clipPathHides } from "./clips";
import { type Backdrop, backdropOf, canvasColour, isCamouflaged, isTransparent, type Tint } from "./colour";
import { renderedParent, styleOf } from "./elements";

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Where content can be seen, in its own document's viewport coordinates. */
interface Bounds {
  /** By scrolling. */
  reach: Area;
  /** What to call content outside `reach`. */
  technique: string;
  /** Right now. */
  screen: Area;
}

/** What an element's place in the page means for itself and its children. */
export interface Sight {
  element: Element;
  style: CSSStyleDeclaration;
  parent: Sight | null;
  display: string;
  position: string;
  box: Area;
  opacity: number;
  /** The nearest element, from this one upwards, whose filter changes colours. */
  filtered?: Sight;
  own: Bounds;
  inside: Bounds;
  /** Positioned children escape the clipping of static ancestors. */
  forAbsolute: Bounds;
  forFixed: Bounds;
  scrolls: boolean;
  /** Hides the element and everything in it. */
  gone?: string;
  /** Hides the element's own content; a child may still show. */
  unseen?: string;
  backdrop?: Backdrop;
}

const NEVER_CLIPS = new Set(["inline", "table-row", "table-row-group"]);
const FAINT = 0.05;
const MIN_FONT_PX = 4;
const STRANDED_PX = 3000;
const FAR = 1e9;
const ALL: Area = { left: -FAR, top: -FAR, right: FAR, bottom: FAR };

export function intersect(a: Area, b: Area): Area {
  const { max, min } = Math;
  return {
    left: max(a.left, b.left),
    top: max(a.top, b.top),
    right: min(a.right, b.right),
    bottom: min(a.bottom, b.bottom),
  };
}

function overlaps(a: Area, b: Area, least: number): boolean {
  const { max, min } = Math;
  return min(a.right, b.right) - max(a.left, b.left) > least && min(a.bottom, b.bottom) - max(a.top, b.top) > least;
}

export function isOnScreen(sight: Sight): boolean {
  return overlaps(sight.box, sight.own.screen, 0);
}

/** The sight above a document's root element. `screen` is the part of its viewport that shows. */
export function documentSight(owner: Document, screen: Area = ALL): Sight {
  const element = owner.documentElement;
  const view = owner.defaultView ?? window;
  const style = styleOf(element);
  const viewport = { left: 0, top: 0, right: view.innerWidth, bottom: view.innerHeight };
  const bodyStyle = styleOf(owner.body ?? element);
  const width = (owner.scrollingElement ?? element).scrollWidth;
  const left = bodyStyle.direction === "rtl" || bodyStyle.writingMode.endsWith("rl") ? -width : -view.scrollX;
  // Vertical overflow is not trusted: pages lock scrolling for as long as a dialog is open.
  const cutsSideways = [style, bodyStyle].some(({ overflowX }) => overflowX === "hidden" || overflowX === "clip");
  const reach = { left, top: -view.scrollY, right: cutsSideways ? viewport.right : FAR, bottom: FAR };
  const bounds = { reach, technique: "off-screen", screen: intersect(viewport, screen) };
  return {
    element,
    style,
    parent: null,
    display: "block",
    position: "static",
    box: viewport,
    opacity: 1,
    own: bounds,
    inside: bounds,
    forAbsolute: bounds,
    forFixed: { ...bounds, reach: viewport },
    scrolls: false,
    backdrop: canvasColour(owner),
  };
}

/** The sight of any element, worked out from its ancestors. */
export function sightOf(element: Element): Sight {
  let sight = sights.get(element);
  if (!sight) {
    const above = renderedParent(element);
    const parent = above ? sightOf(above) : documentSight(element.ownerDocument);
    sight = look(element, parent);
    sight.gone ??= parent.gone;
    if (isStill) sights.set(element, sight);
  }
  return sight;
}

const sights = new Map<Element, Sight>();
let isStill = false;

/** Runs work during which the page cannot change, so that labels can share their ancestors' sights. */
export function whileStill<T>(work: () => T): T {
  isStill = true;
  try {
    return work();
  } finally {
    isStill = false;
    sights.clear();
  }
}

/** Copied, because each read of a DOMRect is a call into the browser. */
function boxOf(element: Element): Area {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return { left, top, right, bottom };
}

export function look(element: Element, parent: Sight): Sight {
  const style = styleOf(element);
  const display = style.display;
  const boxless = display === "none" || display === "" || display === "contents";
  const position = boxless ? "static" : style.position;
  const own = position === "fixed" ? parent.forFixed : position === "absolute" ? parent.forAbsolute : parent.inside;
  const sight: Sight = {
    element,
    style,
    parent,
    display,
    position,
    box: boxless ? parent.box : boxOf(element),
    opacity: parent.opacity,
    filtered: parent.filtered,
    own,
    inside: own,
    forAbsolute: parent.forAbsolute,
    forFixed: parent.forFixed,
    scrolls: false,
    gone: undefined,
    unseen: undefined,
    backdrop: undefined,
  };
  if (boxless && display !== "contents") {
    sight.gone = "display-none";
    return sight;
  }
  if (!boxless) {
    sight.gone = whatRemoves(sight);
    if (!NEVER_CLIPS.has(display)) applyOverflow(sight);
    if (position !== "static") sight.forAbsolute = sight.inside;
  }
  sight.unseen = style.visibility === "visible" ? whatDisplaces(sight) : "visibility";
  return sight;
}

function whatRemoves(sight: Sight): string | undefined {
  const { style, box, element } = sight;
  const opacity = style.opacity;
  if (opacity !== "1") {
    const combined = sight.opacity * Number(opacity);
    if (combined > FAINT) sight.opacity = combined;
    else if (!fadesIn(sight)) return "opacity";
  }
  const filter = style.filter;
  if (filter !== "none") {
    for (const amount of amountsOf("opacity", filter)) sight.opacity *= amount;
    if (sight.opacity <= FAINT || filterHides(filter, style)) return "filter";
    // The root's filter changes the page's own background with it.
    if (/brightness|invert|contrast/.test(filter) && !/^(html|body)$/.test(element.localName)) sight.filtered = sight;
  }
  const mask = style.maskImage;
  if (mask && mask !== "none" && isTransparent(mask)) return "clipped";
  if (style.backfaceVisibility === "hidden" && facesAway(sight)) return "transform";
  const clipPath = style.clipPath;
  if (clipPath !== "none" && clipPathHides(clipPath, box.right - box.left, box.bottom - box.top)) return "clipped";
  if (
    (sight.position === "absolute" || sight.position === "fixed") &&
    clipHides(style.clip, box.right - box.left, box.bottom - box.top)
  )
    return "clipped";
  if (style.contentVisibility === "hidden") return "display-none";
  const height = box.bottom - box.top;
  if (
    (height < 6 || box.right - box.left < 2) &&
    `${style.transform}${style.scale}${style.rotate}` !== "nonenonenone"
  ) {
    const { offsetWidth, offsetHeight } = element as HTMLElement;
    if (height < offsetHeight / 4 || box.right - box.left < offsetWidth / 4) return "transform";
  }
  return undefined;
}

/** Content that is fading in now, or that waits in the flow below the fold to do so. */
function fadesIn({ element, style, box, own, position }: Sight): boolean {
  const endsOpaque = (animation: Animation): boolean => {
    const last = (animation.effect as KeyframeEffect | null)?.getKeyframes().at(-1);
    return animation.playState === "running" && Number(last?.opacity) > FAINT;
  };
  if (element.getAnimations().some(endsOpaque)) return true;
  const belowFold = box.top > own.screen.bottom - 120;
  if (!belowFold || position === "absolute" || position === "fixed" || style.pointerEvents === "none") return false;
  const transitions = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
  const waits = style.animationName !== "none" && style.animationPlayState === "paused";
  const inline = (element as HTMLElement).style;
  const scripted = inline?.opacity === "0" && inline.transform.includes("translate");
  return transitions || waits || scripted || style.willChange.includes("opacity");
}

function amountsOf(name: string, filter: string): number[] {
  return filter.split(`${name}(`).slice(1).map(Number.parseFloat);
}

function filterHides(filter: string, style: CSSStyleDeclaration): boolean {
  const unreadable = Math.min(8, Number.parseFloat(style.fontSize) / 3);
  const isBlurred = Math.hypot(...amountsOf("blur", filter)) >= Math.max(unreadable, 2);
  return isBlurred || amountsOf("contrast", filter).some((amount) => amount <= FAINT);
}

/** Whether the back of a card is towards the reader, counting the turns of the scene that it is in. */
function facesAway(start: Sight): boolean {
  let matrix = new DOMMatrix();
  for (let sight: Sight | null = start; sight; sight = sight.parent) {
    const { transform, transformStyle, rotate } = sight.style;
    if (sight !== start && transformStyle !== "preserve-3d") break;
    const [, axis, angle] = /^([xy]) (\S+)$/.exec(rotate) ?? [];
    matrix = new DOMMatrix(axis ? `rotate${axis}(${angle})` : "none")
      .multiply(new DOMMatrix(transform))
      .multiply(matrix);
  }
  return matrix.m33 < 0;
}

function applyOverflow(sight: Sight): void {
  const { element, style, box, own } = sight;
  const declared = style.overflow;
  const overflow = declared === "visible" && /paint|strict|content/.test(style.contain) ? "clip" : declared;
  if (overflow === "visible" || element.localName === "html") return;
  const [x = "visible", y = x] = overflow.split(" ");
  const scrollable = (value: string): boolean => value === "auto" || value === "scroll";
  // The body's overflow belongs to the viewport, unless the root has its own.
  if (element.localName === "body" && (sight.parent?.style.overflow === "visible" || !scrollable(y))) return;
  const flat = box.right - box.left <= 1 || box.bottom - box.top <= 1;
  const frame = {
    left: x === "visible" ? -FAR : box.left,
    right: x === "visible" ? FAR : box.right,
    top: y === "visible" ? -FAR : box.top,
    bottom: y === "visible" ? FAR : box.bottom,
  };
  const reach = intersect(own.reach, frame);
  const shows = overlaps(reach, ALL, 1);
  if (shows && scrollable(x) && element.scrollWidth > element.clientWidth + 1) {
    reach.left = style.direction === "rtl" ? box.left - element.scrollWidth : box.left - element.scrollLeft;
    reach.right = box.right + element.scrollWidth;
  }
  if (shows && scrollable(y) && element.scrollHeight > element.clientHeight + 1) {
    // A reversed column, as in a chat, scrolls upwards from its start.
    reach.top = box.top - (style.flexDirection === "column-reverse" ? element.scrollHeight : element.scrollTop);
    reach.bottom = box.bottom + element.scrollHeight;
    sight.scrolls = element.scrollHeight > element.clientHeight + 16;
  }
  const technique = flat ? "zero-size" : shows ? "clipped" : own.technique;
  sight.inside = { reach, technique, screen: intersect(own.screen, frame) };
}

function whatDisplaces(sight: Sight): string | undefined {
  const { box, own, inside, position, parent } = sight;
  if (inside !== own && !overlaps(inside.reach, ALL, 1)) return inside.technique;
  // Padded, because text overflows a box that has no size of its own.
  const padded = { left: box.left, top: box.top, right: Math.max(box.right, box.left + 2), bottom: box.bottom };
  padded.bottom = Math.max(box.bottom, box.top + 2);
  if (!overlaps(padded, own.reach, 1)) return box.right < -200 || box.bottom < -5000 ? "off-screen" : own.technique;
  // Nobody scrolls thousands of empty pixels sideways to find a stray box.
  const stranded = own.reach.right === FAR && box.left > own.screen.right + STRANDED_PX;
  if (!stranded) return undefined;
  const { transform, translate, marginLeft } = sight.style;
  const isMoved = position !== "static" || transform !== "none" || translate !== "none";
  const isPushed = Number.parseFloat(marginLeft) > STRANDED_PX || isIndentedAway(parent?.style ?? sight.style);
  return isMoved || isPushed || parent?.unseen ? "off-screen" : undefined;
}

function isIndentedAway({ textIndent, paddingLeft }: CSSStyleDeclaration): boolean {
  return Number.parseFloat(textIndent) > STRANDED_PX || Number.parseFloat(paddingLeft) > STRANDED_PX;
}

/** How much transforms and zoom, its ancestors' too, have shrunk an element. */
function shrinkage({ element, box, display }: Sight): number {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const { offsetWidth, offsetHeight } = element as HTMLElement;
  if (offsetWidth === undefined) return display !== "contents" && height > 0 && height < MIN_FONT_PX ? 0 : 1;
  return offsetWidth > 1 && offsetHeight > 1 ? Math.sqrt((width * height) / (offsetWidth * offsetHeight)) : 1;
}

/** Slower than measuring, but an inline element around a block also measures as if it were shrunk. */
function declaredScale({ element, style, parent }: Sight): number {
  if (!parent) return 1;
  if (element.localName === "svg" || /^[xy]|\d \d/.test(style.rotate)) return 0;
  const { a, b, c, d } = new DOMMatrix(style.transform);
  const [x = 1, y = x] = style.scale === "none" ? [] : style.scale.split(" ").map(Number);
  return Math.sqrt(Math.abs((a * d - b * c) * x * y)) * (Number(style.zoom) || 1) * declaredScale(parent);
}

function tintOf(sight: Sight): Tint | undefined {
  const { filtered } = sight;
  if (!filtered?.parent) return undefined;
  return { filter: filtered.style.filter, coversBackdrop: backdrop(sight) !== backdrop(filtered.parent) };
}

function backdrop(sight: Sight): Backdrop {
  sight.backdrop ??= backdropOf(sight.style, () => (sight.parent ? backdrop(sight.parent) : "picture"));
  return sight.backdrop;
}

/** The technique that hides a text node directly inside this element, if any. */
export function whatHidesText(sight: Sight, text: Text, mayBeUnrendered: boolean): string | undefined {
  if (sight.unseen) return sight.unseen;
  const { style, element, box, inside, own } = sight;
  const size = Number.parseFloat(style.fontSize);
  const scale = shrinkage(sight);
  if (size < MIN_FONT_PX || Number.parseFloat(style.letterSpacing) < -0.4 * size) return "tiny-font";
  if (size * scale < MIN_FONT_PX && size * declaredScale(sight) < MIN_FONT_PX) return "transform";
  const mayStray = box.right > own.screen.right + STRANDED_PX || style.textIndent !== "0px";
  if (mayStray && inside.reach.right === FAR && isIndentedAway(style)) return "off-screen";
  if (mayBeUnrendered || inside !== own || box.left < own.reach.left || box.top < own.reach.top || mayStray) {
    const range = element.ownerDocument.createRange();
    range.selectNodeContents(text);
    const drawn = range.getBoundingClientRect();
    if (drawn.width === 0 && drawn.height === 0) return "display-none";
    if (!overlaps(drawn, inside.reach, 1)) return drawn.right < 0 ? "off-screen" : inside.technique;
  }
  return isCamouflaged(element, style, backdrop(sight), sight.opacity, tintOf(sight)) ? "same-colour" : undefined;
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
  const isInPlace =
    !sight.unseen && sight.style.textIndent === "0px" && Math.abs(Number.parseFloat(style.marginLeft)) < 50;
  return (
    isPlain &&
    isLegible &&
    isInPlace &&
    !isCamouflaged(sight.element, style, backdrop(sight), sight.opacity, tintOf(sight))
  );
}
