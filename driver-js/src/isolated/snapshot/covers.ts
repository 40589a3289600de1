// Finds text that lies under something opaque. Dialogs, menus and tooltips are no such thing: they go away again.

import { type Area, boxOf, intersect, overlaps, textBoxOf } from "../dom/area";
import { styleOf } from "../dom/elements";
import { isScroller } from "../dom/scrollers";
import { isBlank } from "../dom/text";
import { opacityOf } from "../layout/colour";
import type { Layout } from "../layout/layout";
import { Styled } from "../layout/style-survey";
import { layoutOf } from "../layout/visibility";
import { floats } from "./overlays";

const MAX_MEASURES = 2000;
const MIN_LID_PX = 8;
const PASSING = "dialog,[popover],[role$=dialog],[role=menu],[role=listbox],[role=tooltip],[role=alert],[role=status]";
const OPERABLE = "a[href],button,input,select,textarea,[role],[tabindex]";
/** Where boxes that are not positioned are painted: above a negative `z-index`, and below all others. */
const IN_FLOW = -0.5;

/** A quick first test, for each element of the walk. */
export function mayCoverOrSink(layout: Layout): boolean {
  const { position } = layout;
  const mayOverlap =
    position === "absolute" || position === "relative" || (position === "static" && layout.parent?.display === "grid");
  if (!mayOverlap || layout.unseen) return false;
  return isFilled(layout) || (position === "absolute" && isSunk(layout));
}

function isFilled(layout: Layout): boolean {
  return layout.tag === "img" || (layout.mayHave(Styled.Background) && opacityOf(layout.style.backgroundColor) === 1);
}

function isSunk({ style }: Layout): boolean {
  return Number(style.zIndex) < 0;
}

/** The elements whose own text is wholly covered. */
export function findCovered(suspects: Layout[]): Set<Element> {
  const found = new Set<Element>();
  let measuresLeft = MAX_MEASURES;
  const search = (element: Element | null, lid: Layout, area: Area): void => {
    if (!element || element === lid.element || measuresLeft-- <= 0) return;
    const box = boxOf(element);
    if ((box.bottom > box.top && !overlaps(box, area, 2)) || isBlank(element.textContent)) return;
    // What scrolls can be brought out from under it.
    if (isScroller(element, "y") || isScroller(element, "x")) return;
    const texts = [...element.childNodes].filter((it) => it.nodeType === Node.TEXT_NODE && !isBlank((it as Text).data));
    const isUnder = texts.length > 0 && texts.every((text) => holds(area, textBoxOf(text)));
    if (isUnder && isPaintedOver(lid.element, element) && hidesForGood(lid)) found.add(element);
    for (const child of element.children) search(child, lid, area);
  };
  const searchUnder = (lid: Layout, places: (Element | null)[]): void => {
    const area = intersect(lid.box, lid.own.reach);
    if (overlaps(area, area, MIN_LID_PX)) for (const place of places) search(place, lid, area);
  };
  for (const layout of suspects) {
    const { element, position } = layout;
    const neighbours = [element.previousElementSibling, element.nextElementSibling];
    if (isFilled(layout)) {
      const block = position === "absolute" ? (element as HTMLElement).offsetParent : null;
      searchUnder(layout, block && block.localName !== "body" ? [block] : neighbours);
    }
    if (position !== "absolute" || !isSunk(layout)) continue;
    const above = [...neighbours, element.parentElement, element.parentElement?.parentElement];
    for (const other of above) {
      const lid = other && !other.matches("html,body") && layoutOf(other);
      if (lid && !lid.gone && !lid.unseen && isFilled(lid)) searchUnder(lid, [element]);
    }
  }
  return found;
}

function holds(outer: Area, inner: Area): boolean {
  const slack = (inner.bottom - inner.top) / 10 + 1;
  const isAcross = inner.left >= outer.left - 1 && inner.right <= outer.right + 1 && inner.right > inner.left;
  return isAcross && inner.top >= outer.top - Math.min(slack, 4) && inner.bottom <= outer.bottom + Math.min(slack, 4);
}

function hidesForGood(lid: Layout): boolean {
  const { element, style, parent } = lid;
  const effects = [style.boxShadow, style.clipPath, style.maskImage, style.filter, style.rotate];
  if (lid.opacity < 1 || style.mixBlendMode !== "normal" || effects.some((value) => value !== "none")) return false;
  if (style.backgroundClip !== "border-box" || floats(lid) || element.getAnimations().length > 0) return false;
  // A script may move it along as its box scrolls, like the head of a virtual list.
  if (parent?.scrolls || parent?.parent?.scrolls || element.closest(PASSING) || element.querySelector(OPERABLE))
    return false;
  return opacityOf(style.backgroundColor) === 1 || isOpaquePicture(element as HTMLImageElement);
}

function isOpaquePicture(image: HTMLImageElement): boolean {
  const pen = new OffscreenCanvas(8, 8).getContext("2d");
  if (!pen || !image.naturalWidth || !/fill|cover/.test(styleOf(image).objectFit)) return false;
  try {
    pen.drawImage(image, 0, 0, 8, 8);
    return pen.getImageData(0, 0, 8, 8).data.every((value, index) => index % 4 !== 3 || value > 250);
  } catch {
    // Another origin's picture cannot be looked at.
    return /\.jpe?g($|\?)/i.test(image.currentSrc);
  }
}

function isPaintedOver(lid: Element, text: Element): boolean {
  let shared: Element | null = lid;
  while (shared && !shared.contains(text)) shared = shared.parentElement;
  const [upper, lower] = [levelOf(lid, shared), levelOf(text, shared)];
  // The background of an element that stacks its content lies under all of it.
  if (shared === lid) return lower < IN_FLOW && ownLevel(lid) === undefined;
  const isLater = (text.compareDocumentPosition(lid) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
  // In the flow all backgrounds lie under all text, but a grid paints each of its items whole.
  const isInOrder = upper !== IN_FLOW || (shared !== null && styleOf(shared).display === "grid");
  return upper > lower || (upper === lower && isInOrder && isLater);
}

/** The layer that an element is painted in, among the content of one of its ancestors. */
function levelOf(start: Element, ancestor: Element | null): number {
  let level = IN_FLOW;
  for (let element: Element | null = start; element && element !== ancestor; element = element.parentElement) {
    const isPositioned = level === IN_FLOW && styleOf(element).position !== "static";
    level = ownLevel(element) ?? (isPositioned ? 0 : level);
  }
  return level;
}

/** Only for an element that makes a stacking context. */
function ownLevel(element: Element): number | undefined {
  const { position, zIndex, opacity, transform, filter, isolation, willChange, contain } = styleOf(element);
  const isItem = (): boolean => /flex|grid/.test(styleOf(element.parentElement ?? element).display);
  if (zIndex !== "auto" && (position !== "static" || isItem())) return Number(zIndex);
  const isPlain =
    `${opacity} ${transform} ${filter} ${isolation} ${willChange} ${contain}` === "1 none none auto auto none";
  return isPlain && position !== "fixed" && position !== "sticky" ? undefined : 0;
}
