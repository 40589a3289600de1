// Whether a person could see an element by scrolling, and if not, which technique hides it.
import { ALL, type Area, FAR, intersect, overlaps } from "../dom/area";
import { renderedParent, styleOf } from "../dom/elements";
import { isScrolledByScript } from "../dom/scrollers";
import { clipHides, clipPathHides } from "./clips";
import { canvasColour, isTransparent } from "./colour";
import { scrollsOnHover } from "./hover";
import { Layout } from "./layout";
import { Styled, Styling } from "./style-survey";
import type { Tag } from "./tags";

const NEVER_CLIPS = new Set(["inline", "table-row", "table-row-group"]);
const FAINT = 0.05;
const MIN_PANEL_PX = 40;
export const STRANDED_PX = 3000;

/** The layout above a document's root element. `screen` is the part of its viewport that shows. */
export function documentLayout(owner: Document, screen: Area = ALL): Layout {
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
  const layout = new Layout(element, null, bounds);
  layout.takeDisplay("block");
  layout.position = "static";
  layout.takeBox(viewport);
  layout.forFixed = { ...bounds, reach: viewport };
  layout.backdrop = canvasColour(owner);
  layout.scale = 1;
  layout.styling = stylingOf(owner);
  return layout;
}

/** The layout of any element, worked out from its ancestors. */
export function layoutOf(element: Element): Layout {
  let layout = layouts.get(element);
  if (!layout) {
    const above = renderedParent(element);
    const parent = above ? layoutOf(above) : documentLayout(element.ownerDocument);
    layout = computeLayout(element, parent);
    layout.gone ??= parent.gone;
    if (isCaching) layouts.set(element, layout);
  }
  return layout;
}

const layouts = new Map<Element, Layout>();
const stylings = new Map<Document, Styling | undefined>();
let isCaching = false;

/** A survey holds only while the page cannot change, and pays only where much of the page is looked at. */
function stylingOf(owner: Document): Styling | undefined {
  if (isCaching && !stylings.has(owner)) stylings.set(owner, Styling.survey(owner));
  return stylings.get(owner);
}

/** Runs work during which the page cannot change, so that labels can share their ancestors' layouts. */
export function withLayoutCache<T>(work: () => T): T {
  isCaching = true;
  try {
    return work();
  } finally {
    isCaching = false;
    layouts.clear();
    stylings.clear();
  }
}

export function computeLayout(element: Element, parent: Layout, previous?: Layout, traits?: Tag): Layout {
  const layout = new Layout(element, parent, parent.inside, previous, traits);
  const { display, position } = layout;
  if (display === "none" || display === "") {
    layout.gone = "display-none";
    return layout;
  }
  if (display !== "contents") {
    if (layout.mayHave(Styled.Effects)) layout.gone = whatRemoves(layout);
    if (layout.mayHave(Styled.Overflow) && !NEVER_CLIPS.has(display)) applyOverflow(layout);
    if (position !== "static") layout.forAbsolute = layout.inside;
  }
  layout.isVisible = layout.mayHave(Styled.Visibility) ? layout.style.visibility === "visible" : parent.isVisible;
  layout.unseen = layout.isVisible ? whatDisplaces(layout) : "visibility";
  return layout;
}

function whatRemoves(layout: Layout): string | undefined {
  const { style, box, element } = layout;
  const opacity = style.opacity;
  if (opacity !== "1") {
    const combined = layout.opacity * Number(opacity);
    if (combined > FAINT) layout.opacity = combined;
    else if (!fadesIn(layout)) return "opacity";
  }
  const filter = style.filter;
  if (filter !== "none") {
    for (const amount of amountsOf("opacity", filter)) layout.opacity *= amount;
    if (layout.opacity <= FAINT || filterHides(filter, style)) return "filter";
    // The root's filter changes the page's own background with it.
    if (/brightness|invert|contrast/.test(filter) && !/^(html|body)$/.test(element.localName)) layout.filtered = layout;
  }
  const mask = style.maskImage;
  if (mask && mask !== "none" && isTransparent(mask)) return "clipped";
  if (style.backfaceVisibility === "hidden" && facesAway(layout)) return "transform";
  const clipPath = style.clipPath;
  if (clipPath !== "none" && clipPathHides(clipPath, box.right - box.left, box.bottom - box.top)) return "clipped";
  if (
    (layout.position === "absolute" || layout.position === "fixed") &&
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
function fadesIn({ element, style, box, own, position }: Layout): boolean {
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
function facesAway(start: Layout): boolean {
  let matrix = new DOMMatrix();
  for (let layout: Layout | null = start; layout; layout = layout.parent) {
    const { transform, transformStyle, rotate } = layout.style;
    if (layout !== start && transformStyle !== "preserve-3d") break;
    const [, axis, angle] = /^([xy]) (\S+)$/.exec(rotate) ?? [];
    matrix = new DOMMatrix(axis ? `rotate${axis}(${angle})` : "none")
      .multiply(new DOMMatrix(transform))
      .multiply(matrix);
  }
  return matrix.m33 < 0;
}

function applyOverflow(layout: Layout): void {
  const { element, style, box, own } = layout;
  const declared = style.overflow;
  const overflow = declared === "visible" && /paint|strict|content/.test(style.contain) ? "clip" : declared;
  if (overflow === "visible" || element.localName === "html") return;
  const [x = "visible", y = x] = overflow.split(" ");
  const scrollable = (value: string): boolean => value === "auto" || value === "scroll";
  // The body's overflow belongs to the viewport, unless the root has its own.
  if (element.localName === "body" && (layout.parent?.style.overflow === "visible" || !scrollable(y))) return;
  const flat = box.right - box.left <= 1 || box.bottom - box.top <= 1;
  const clipBox = {
    left: x === "visible" ? -FAR : box.left,
    right: x === "visible" ? FAR : box.right,
    top: y === "visible" ? -FAR : box.top,
    bottom: y === "visible" ? FAR : box.bottom,
  };
  const reach = intersect(own.reach, clipBox);
  const shows = overlaps(reach, ALL, 1);
  if (shows && scrollable(x) && element.scrollWidth > element.clientWidth + 1) {
    reach.left = style.direction === "rtl" ? box.left - element.scrollWidth : box.left - element.scrollLeft;
    reach.right = box.right + element.scrollWidth;
  }
  const mayBePanel = y === "hidden" && box.bottom - box.top >= MIN_PANEL_PX;
  const overflows = shows && (scrollable(y) || mayBePanel) && element.scrollHeight > element.clientHeight + 1;
  if (overflows && (scrollable(y) || isScrolledByScript(element) || scrollsOnHover(element))) {
    // A reversed column, as in a chat, scrolls upwards from its start.
    const mayLieAbove = style.flexDirection === "column-reverse" || mayBePanel;
    reach.top = box.top - (mayLieAbove ? element.scrollHeight : element.scrollTop);
    reach.bottom = box.bottom + element.scrollHeight;
    layout.scrolls = element.scrollHeight > element.clientHeight + 16;
  }
  const technique = flat ? "zero-size" : shows ? "clipped" : own.technique;
  layout.inside = { reach, technique, screen: intersect(own.screen, clipBox) };
}

function whatDisplaces(layout: Layout): string | undefined {
  const { extent: box, own, inside, position, parent } = layout;
  // It lies where its parent does, and that shows.
  if (
    parent?.parent &&
    !parent.unseen &&
    box === parent.extent &&
    inside === own &&
    own === parent.own &&
    box.left <= own.screen.right
  )
    return undefined;
  if (inside !== own && !overlaps(inside.reach, ALL, 1)) return inside.technique;
  // Padded, because text overflows a box that has no size of its own.
  const { left, top } = box;
  const padded = { left, top, right: Math.max(box.right, left + 2), bottom: Math.max(box.bottom, top + 2) };
  if (!overlaps(padded, own.reach, 1)) return box.right < -200 || box.bottom < -5000 ? "off-screen" : own.technique;
  // Nobody scrolls thousands of empty pixels sideways to find a stray box.
  const stranded = own.reach.right === FAR && box.left > own.screen.right + STRANDED_PX;
  if (!stranded) return undefined;
  const { transform, translate, marginLeft } = layout.style;
  const isMoved = position !== "static" || transform !== "none" || translate !== "none";
  const isPushed = Number.parseFloat(marginLeft) > STRANDED_PX || isIndentedAway(parent?.style ?? layout.style);
  return isMoved || isPushed || parent?.unseen ? "off-screen" : undefined;
}

export function isIndentedAway({ textIndent, paddingLeft }: CSSStyleDeclaration): boolean {
  return Number.parseFloat(textIndent) > STRANDED_PX || Number.parseFloat(paddingLeft) > STRANDED_PX;
}
