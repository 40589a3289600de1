// Which box scrolls, and how far it has.
import type { ScrollPosition } from "../../shared/bindings";
import { closestRendered, elementAt, frameDocument, isFrame, styleOf } from "./elements";

function isScroller(element: Element): boolean {
  if (element === element.ownerDocument.scrollingElement) return false;
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(styleOf(element).overflowY);
}

function pageScroller(owner: Document): Element | null {
  return owner.scrollingElement ?? owner.documentElement;
}

/** The page, or where an application keeps the page still, the pane in the middle of the screen. */
export function mainScroller(): Element | null {
  const page = pageScroller(document);
  if (!page || page.scrollHeight > innerHeight + 1) return page;
  return closestRendered(elementAt(document, innerWidth / 2, innerHeight / 2), isScroller) ?? page;
}

export function scrollerFor(element: Element): Element | null {
  const inner = isFrame(element) ? frameDocument(element) : null;
  if (inner) return pageScroller(inner);
  if (isScroller(element)) return element;
  const within = [...element.querySelectorAll(":scope > *, :scope > * > *")].slice(0, 50).find(isScroller);
  return within ?? closestRendered(element, isScroller) ?? pageScroller(element.ownerDocument);
}

export function scrollPosition(scroller: Element | null): ScrollPosition {
  const element = scroller ?? pageScroller(document);
  if (!element) return { above: 0, below: 0, height: 0 };
  const above = Math.round(Math.abs(element.scrollTop));
  const below = element.scrollHeight - element.clientHeight - above;
  return { above, below: below > 1 ? below : 0, height: element.clientHeight };
}
