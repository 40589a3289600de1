// Where a grid's rows and cells lie in all that can be scrolled through, and which of them stay put.

import type { Pin, Placement } from "../../shared/bindings";
import { boxOf } from "../dom/area";
import { closestRendered, isWithin, renderedParent, styleOf } from "../dom/elements";

const INDEXES = ["aria-rowindex", "aria-posinset", "data-index", "data-item-index"];

type Side = "top" | "bottom" | "left" | "right";

/** The edge that an element sticks to by its style. */
function stuckAt(element: Element | null, start: Side, end: Side): Pin | null {
  const style = element && styleOf(element);
  if (style?.position !== "sticky") return null;
  return style[start] !== "auto" ? "start" : style[end] !== "auto" ? "end" : null;
}

export function rowPlacer(down: Element): (row: Element) => Placement {
  const isPage = down === down.ownerDocument.scrollingElement;
  const frame = isPage ? { left: 0, top: 0, bottom: down.clientHeight } : boxOf(down);
  const origin = frame.top + down.clientTop - down.scrollTop;
  return (row) => {
    const { top, bottom, left } = boxOf(row);
    const index = Number.parseInt(INDEXES.map((name) => row.getAttribute(name)).find(Boolean) ?? "", 10);
    const isOutside = !isPage && !isWithin(row, down);
    // Some lists draw all of their rows in one box that sticks to the top.
    const isInFoot = [renderedParent(row), row.firstElementChild].some((it) => stuckAt(it, "top", "bottom") === "end");
    const pin = isOutside ? (top > frame.top ? "end" : "start") : isInFoot ? "end" : stuckAt(row, "top", "bottom");
    return {
      index: index >= 0 ? index : null,
      start: top - origin,
      end: bottom - origin,
      aside: left - frame.left,
      pin,
    };
  };
}

export function cellPlacer(across: Element): (cell: Element) => Placement {
  const frame = boxOf(across);
  const isReversed = styleOf(across).direction === "rtl";
  const [first, last]: [Side, Side] = isReversed ? ["right", "left"] : ["left", "right"];
  const origin = frame[first] - across.scrollLeft;
  const pinOfHolder = new Map<Element | null, Pin | null>();
  const pinOf = (holder: Element | null): Pin | null => {
    if (!holder || holder === across) return null;
    if (isWithin(holder, across)) return stuckAt(holder, first, last) ?? pinOf(renderedParent(holder));
    // A head that follows the scroller lies above it, and a pinned part beside it.
    const clips = (part: Element): boolean => styleOf(part).overflowX !== "visible";
    const clipper = closestRendered(holder, clips);
    const { left, right } = boxOf(clipper && !isWithin(across, clipper) ? clipper : holder);
    if (right > frame.left + 2 && left < frame.right - 2) return null;
    return left < frame.left !== isReversed ? "start" : "end";
  };
  return (cell) => {
    const box = boxOf(cell);
    const holder = renderedParent(cell);
    if (!pinOfHolder.has(holder)) pinOfHolder.set(holder, pinOf(holder));
    const pin = stuckAt(cell, first, last) ?? pinOfHolder.get(holder) ?? null;
    const start = isReversed ? origin - box.right : box.left - origin;
    return { index: null, start, end: start + box.right - box.left, aside: 0, pin };
  };
}
