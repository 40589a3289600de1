// Frames of other origins. Each has a reader of its own, and the server carries points and focus between them.

import type { Point, Prepared } from "../../shared/bindings";
import { windows } from "../dom/changes";
import {
  elementAt,
  focusedElement,
  frameOrigin,
  hitAt,
  idFloor,
  idOf,
  numberFrom,
  renderedParent,
  requireElement,
  usedIds,
} from "../dom/elements";
import { isScroller } from "../dom/scrollers";
import { forgetSnapshot } from "../snapshot/snapshot";
import { startAction } from "./activity";
import { coveredBy, toTop } from "./aim";

const SHIELDED = {
  pointer: ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"],
  keys: ["keydown", "keypress", "beforeinput", "keyup"],
};
const SHIELD_LIFE_MS = 60_000;

let shielding: { hasSwallowed: boolean; stop: AbortController } | undefined;

/** Keeps the ids that the server knows, or else numbers this document's elements from `fresh` on. */
function enterFrame({ known, fresh, room }: Record<"known" | "fresh" | "room", number>): [number, string] {
  if (idFloor === 0 || idFloor !== known || usedIds() > room / 2) {
    numberFrom(fresh);
    forgetSnapshot();
  }
  return [idFloor, location.href];
}

function scaleOf(frame: Element): number {
  return frame.getBoundingClientRect().width / (frame as HTMLElement).offsetWidth || 1;
}

/** A point of a frame's viewport, in the viewport that holds the frame. */
function outside(frame: Element, { x, y }: Point): Point {
  const [origin, scale] = [frameOrigin(frame), scaleOf(frame)];
  return { x: origin.x + x * scale, y: origin.y + y * scale };
}

function frameAround(element: Element): Element | null {
  return element.ownerDocument.defaultView?.frameElement ?? null;
}

/** A point of a frame's viewport in this reader's, whatever lies there. */
function outOfFrame({ id, point }: { id: number; point: Point }): Point {
  let at = point;
  for (let frame: Element | null = requireElement(id); frame; frame = frameAround(frame)) at = outside(frame, at);
  return at;
}

/** What lies at a point, and that point in its own viewport if it is a frame. */
function intoFrame({ point }: { point: Point }): [number, Point] | undefined {
  const found = hitAt(point.x, point.y);
  if (!found) return undefined;
  const [origin, scale] = [frameOrigin(found.hit), scaleOf(found.hit)];
  return [idOf(found.hit), { x: (found.x - origin.x) / scale, y: (found.y - origin.y) / scale }];
}

/** Scrolls all that holds the frame, until the point in it is as near the middle as it can come. */
function centre(frame: Element, point: Point): void {
  const view = frame.ownerDocument.defaultView ?? window;
  const move = (box: Element | Window, { left, top, width, height }: DOMRect): void => {
    const { x, y } = outside(frame, point);
    const isBeside = x < left || x >= left + width;
    box.scrollBy({ left: isBeside ? x - left - width / 2 : 0, top: y - top - height / 2, behavior: "instant" });
  };
  for (let box = renderedParent(frame); box; box = renderedParent(box))
    if (isScroller(box, "y") || isScroller(box, "x")) move(box, box.getBoundingClientRect());
  move(view, new DOMRect(0, 0, view.innerWidth, view.innerHeight));
  if (view.frameElement) centre(view.frameElement, outside(frame, point));
}

/** Brings a point of a frame within reach, or says what covers it. */
function aimThroughFrame({ id, point }: { id: number; point: Point }): Partial<Prepared> {
  const frame = requireElement(id);
  const look = (): Point | Element | null => {
    const { x, y } = outside(frame, point);
    const hit = elementAt(frame.ownerDocument, x, y);
    return hit === frame ? toTop(frame.ownerDocument.defaultView ?? window, x, y) : hit;
  };
  let found = look();
  if (!found || "nodeType" in found) {
    centre(frame, point);
    found = look();
  }
  if (!found) return { problem: "unreachable" };
  return "nodeType" in found ? (coveredBy(found, frame) as Partial<Prepared>) : { point: found };
}

/** Swallows input from its first press on, since it is meant for another frame. A page may take the focus back. */
function shield({ input }: { input: keyof typeof SHIELDED }): void {
  lowerShield();
  const state = { hasSwallowed: false, stop: new AbortController() };
  const swallow = (event: Event): void => {
    if (!event.isTrusted) return;
    state.hasSwallowed ||= event.type === SHIELDED[input][0];
    if (!state.hasSwallowed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const signal = AbortSignal.any([state.stop.signal, AbortSignal.timeout(SHIELD_LIFE_MS)]);
  for (const view of windows())
    for (const name of SHIELDED[input]) view.addEventListener(name, swallow, { capture: true, signal });
  shielding = state;
}

/** Whether it swallowed anything. */
function lowerShield(): boolean {
  const hasSwallowed = shielding?.hasSwallowed ?? false;
  shielding?.stop.abort();
  shielding = undefined;
  return hasSwallowed;
}

export const frameCommands = {
  aimThroughFrame,
  enterFrame,
  frameElement: ({ id }: { id: number }) => requireElement(id),
  focusHolder: () => idOf(focusedElement() ?? document),
  intoFrame,
  lowerShield,
  outOfFrame,
  shield,
  startActionInFrames: (): void => {
    lowerShield();
    startAction();
  },
};
