// Which box scrolls, and how far it has.
import type { ScrollPosition } from "../../shared/bindings";
import { closestRendered, elementAt, frameDocument, isFrame, styleOf } from "./elements";
import { wheelListeners } from "./hook-client";

export type Axis = "x" | "y";

function overflows(element: Element, axis: Axis): boolean {
  return axis === "y" ? element.scrollHeight > element.clientHeight + 1 : element.scrollWidth > element.clientWidth + 1;
}

export function isScroller(element: Element, axis: Axis): boolean {
  if (element === element.ownerDocument.scrollingElement) return false;
  if (!overflows(element, axis)) return false;
  const overflow = styleOf(element)[axis === "y" ? "overflowY" : "overflowX"];
  return /auto|scroll/.test(overflow) || (overflow === "hidden" && axis === "y" && isScrolledByScript(element));
}

/** A panel that hides the browser's scroll bar, and follows the wheel or a bar of its own. */
export function isScrolledByScript(panel: Element): boolean {
  if (panel.localName === "body" || panel.localName === "html") return false;
  return wheelListeners.has(panel) || panel.querySelector(":scope > [class*=scrollbar i]") !== null;
}

function pageScroller(owner: Document): Element | null {
  return owner.scrollingElement ?? owner.documentElement;
}

/** The page, or where an application keeps the page still, the pane in the middle of the screen. */
export function mainScroller(axis: Axis = "y"): Element | null {
  const page = pageScroller(document);
  if (!page || (axis === "y" ? page.scrollHeight > innerHeight + 1 : overflows(page, axis))) return page;
  const middle = closestRendered(elementAt(document, innerWidth / 2, innerHeight / 2), (it) => isScroller(it, axis));
  return middle ?? (axis === "x" ? largestWideBox(page) : undefined) ?? page;
}

/** A wide table or a board is seldom in the middle of the screen. */
function largestWideBox(root: Element): Element | undefined {
  const area = (box: Element): number => {
    const { top, bottom, width } = box.getBoundingClientRect();
    return width * Math.max(1, Math.min(bottom, innerHeight) - Math.max(top, 0));
  };
  const boxes = [...root.querySelectorAll("*")].filter((box) => isScroller(box, "x"));
  return boxes.sort((one, other) => area(other) - area(one))[0];
}

export function scrollerFor(element: Element, axis: Axis = "y"): Element | null {
  const inner = isFrame(element) ? frameDocument(element) : null;
  if (inner) return pageScroller(inner);
  const scrolls = (box: Element): boolean => isScroller(box, axis);
  if (scrolls(element)) return element;
  const within = [...element.querySelectorAll(":scope > *, :scope > * > *")].slice(0, 50).find(scrolls);
  return within ?? closestRendered(element, scrolls) ?? pageScroller(element.ownerDocument);
}

/** As `scrollPosition`, with `above` for what lies to the left, `below` to the right, and `height` for the width. */
export function sidewaysPosition(scroller: Element): ScrollPosition {
  const room = scroller.scrollWidth - scroller.clientWidth;
  // From right to left, the offset runs from zero down.
  const isReversed = scroller.scrollLeft < 0 || styleOf(scroller).direction === "rtl";
  const left = Math.max(0, Math.round(scroller.scrollLeft + (isReversed ? room : 0)));
  return { above: left, below: room - left > 1 ? room - left : 0, height: scroller.clientWidth };
}

export function scrollPosition(scroller: Element | null): ScrollPosition {
  const element = scroller ?? pageScroller(document);
  if (!element) return { above: 0, below: 0, height: 0 };
  const above = Math.round(Math.abs(element.scrollTop));
  const below = element.scrollHeight - element.clientHeight - above;
  return { above, below: below > 1 ? below : 0, height: element.clientHeight };
}
