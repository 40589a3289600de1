// The commands for a pointer that goes to a given point, stays on an element, or carries something to one.

import type { DropPoint, InputKind, Point, Prepared } from "../../shared/bindings";
import { isDisabled } from "../controls/states";
import { closestRendered, frameOrigin, hitAt, isWithin, remember, requireElement } from "../dom/elements";
import { isScroller } from "../dom/scrollers";
import { startAction } from "./activity";
import { reaches, search } from "./aim";
import { facts } from "./facts";
import { type Expectation, guard, showsRow } from "./guard";

/** Libraries scroll a box while something is dragged over this much of either end. */
const AUTO_SCROLL_EDGE = 0.22;
const PAST_MIDDLE_PX = 3;

/** Like `prepare`, for a point that the caller chose. Nothing scrolls, or the point would mean something else. */
export function prepareAt(command: Expectation & { id: number; how: InputKind; point: Point }): Partial<Prepared> {
  const { id, how, point } = command;
  const element = requireElement(id);
  const hit = hitAt(point.x, point.y)?.hit;
  if (!hit) return { problem: "unreachable" };
  if (!showsRow(element, command)) return { problem: "changed" };
  if (!reaches(hit, element)) return { problem: "covered", by: [remember(hit)] };
  if (how === "click" && isDisabled(element)) return { problem: "disabled" };
  startAction();
  if (how === "click") guard(element, command, "pointer");
  return { point, facts: facts(hit, false) };
}

/** Until `release`, keeps the hover from passing to a neighbour if the element moves away from under the pointer. */
export function guardHover({ id }: { id: number }): void {
  guard(requireElement(id), { row: null, tokens: [] }, "hover");
}

/**
 * Where to drop on an element. Nothing need be hit there, since a drag lays ghosts and drop zones over the page.
 * `travel` is the way that a drag under way has to go; without it nothing scrolls.
 */
export function dropPoint({ id, travel }: { id: number; travel: Point | null }): DropPoint {
  const element = requireElement(id);
  if (travel && isNearEdge(element))
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // A list puts an item before or after another by the side of its middle, and the very middle may be neither.
  const past = (way: number, size: number): number => (way > size / 2 ? 1 : -1) * Math.min(PAST_MIDDLE_PX, size / 4);
  const { width, height } = element.getBoundingClientRect();
  let { x, y } = middleOf(element);
  if (travel) [x, y] = [x + past(travel.x, width), y + past(travel.y, height)];
  for (let frame = frameOf(element); frame; frame = frameOf(frame)) {
    const origin = frameOrigin(frame);
    [x, y] = [x + origin.x, y + origin.y];
  }
  if (isWithin(hitAt(x, y)?.hit ?? null, element)) return { point: { x, y }, covered: false };
  const found = search(element);
  if ("x" in found) return { point: { x: found.x, y: found.y }, covered: false };
  return { point: { x, y }, covered: found.problem === "covered" };
}

function frameOf(element: Element): Element | null {
  return element.ownerDocument.defaultView?.frameElement ?? null;
}

function middleOf(element: Element): Point {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

function isNearEdge(element: Element): boolean {
  const { x, y } = middleOf(element);
  const view = element.ownerDocument.defaultView ?? window;
  const isOuter = (share: number): boolean => share < AUTO_SCROLL_EDGE || share > 1 - AUTO_SCROLL_EDGE;
  const isOuterIn = ({ left, top, width, height }: DOMRect): boolean =>
    isOuter((x - left) / width) || isOuter((y - top) / height);
  const scrolls = (box: Element): boolean => isScroller(box, "y") || isScroller(box, "x");
  return (
    frameOf(element) !== null ||
    isOuterIn(new DOMRect(0, 0, view.innerWidth, view.innerHeight)) ||
    closestRendered(element, (box) => scrolls(box) && isOuterIn(box.getBoundingClientRect())) !== null
  );
}
