// The `aim` command: a point at which a click would reach the element, or why there is none.

import { titleLinkOf } from "../controls/affordances";
import { standIn } from "../controls/controls";
import { wrapperOf } from "../controls/drawn-selects";
import { boxOfArea, imageOf } from "../controls/image-maps";
import { isDisabled } from "../controls/states";
import {
  closestRendered,
  elementAt,
  frameOrigin,
  isWithin,
  remember,
  renderedParent,
  requireElement,
} from "../dom/elements";
import { layoutOf } from "../layout/visibility";
import { isControl } from "../semantics/roles";
import { aimedWords } from "./passages";

export type Aim =
  | { x: number; y: number; hit: Element }
  | { problem: "disabled" | "unreachable" }
  | { problem: "covered"; by: number[] };

const SAMPLES = [0.5, 0.25, 0.75, 0.08, 0.92];

/** The element that a person would press: a hidden checkbox's label, or else the element itself. */
export function faceOf(element: Element): Element {
  if (element.localName !== "input") return element;
  const layout = layoutOf(element);
  return layout.gone || layout.unseen ? (standIn(layout)?.element ?? element) : element;
}

export function reaches(hit: Element | null, element: Element): boolean {
  if (hit?.localName === "html" && element === hit.ownerDocument.body) return true;
  const label = closestRendered(hit, ({ localName }) => localName === "label") as HTMLLabelElement | null;
  // A drawn select shows its choice over its input.
  if (element.matches("input[role=combobox]") && isWithin(hit, wrapperOf(element))) return true;
  return isWithin(hit, element) || isWithin(hit, faceOf(element)) || label?.control === element;
}

export function aim(id: number, needsEnabled: boolean): Aim {
  const element = requireElement(id);
  if (needsEnabled && isDisabled(element)) return { problem: "disabled" };
  const line = aimedWords(element)?.startContainer.parentElement;
  const drawn = line || (element.localName === "area" && imageOf(element)) || faceOf(element);
  let found = search(element);
  // Each alignment in turn, because a sticky header or footer may cover the element at one of them.
  for (const block of ["center", "end", "start"] as const) {
    if ("x" in found) break;
    // Centred sideways, a pane that has no scroll bar would hide its own left edge for good.
    drawn.scrollIntoView({ block, inline: block === "start" ? "center" : "nearest", behavior: "instant" });
    const again = search(element);
    if ("x" in again || block === "center") found = again;
  }
  const isUncovered = "problem" in found && (found.problem !== "covered" || found.by.length === 0);
  return isUncovered && element.closest("[inert]") ? { problem: "disabled" } : found;
}

function isOperable(element: Element): boolean {
  return isControl(element) && !element.matches("[role=textbox][aria-readonly=true]");
}

/** Like `aim`, without scrolling. */
export function search(element: Element): Aim {
  const face = faceOf(element);
  const owner = element.ownerDocument;
  const view = owner.defaultView ?? window;
  const image = element.localName === "area" ? imageOf(element) : undefined;
  const words = aimedWords(element);
  const parts = words ? [words] : [titleLinkOf(face) ?? [], face, ...face.children].flat().slice(0, 8);
  const boxes = image
    ? [boxOfArea(element as HTMLAreaElement, image)]
    : parts.flatMap((part) => [...part.getClientRects()].slice(0, 4));
  let cover: Element | undefined;
  let throughInner: Aim | undefined;
  for (const box of boxes) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, view.innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, view.innerHeight)];
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [across, down] of SAMPLES.flatMap((down) => SAMPLES.map((across) => [across, down] as const))) {
      const [x, y] = [left + (right - left) * across, top + (bottom - top) * down];
      const hit = elementAt(owner, x, y);
      const outer = hit && reaches(hit, element) ? toTop(view, x, y) : hit;
      if (!hit || !outer || "nodeType" in outer) {
        cover ??= (outer as Element | null) ?? undefined;
        continue;
      }
      const inner = closestRendered(hit, (part) => part === face || part === element || isOperable(part));
      // A row that is clickable must not be pressed on its Delete button.
      const isForeign =
        inner && (isWithin(inner, face) || (element.localName === "input" && !isWithin(element, inner)));
      if (!isForeign || inner === face || inner === element) return { ...outer, hit };
      throughInner ??= { ...outer, hit };
    }
  }
  if (throughInner && !isControl(element) && face.querySelectorAll("a,button,input,[role]").length === 1)
    return throughInner;
  if (!cover || (isWithin(element, cover) && cover.localName !== "html")) return { problem: "unreachable" };
  return coveredBy(cover, element);
}

export function coveredBy(cover: Element, element: Element): Aim {
  const by: number[] = [];
  for (let part: Element | null = cover; part && !isWithin(element, part); part = renderedParent(part))
    by.push(remember(part));
  return { problem: "covered", by };
}

/** The point in the top viewport, or the element that covers its frame there. */
export function toTop(start: Window, startX: number, startY: number): { x: number; y: number } | Element | null {
  let [x, y] = [startX, startY];
  for (let frame = start.frameElement; frame; frame = frame.ownerDocument.defaultView?.frameElement ?? null) {
    const origin = frameOrigin(frame);
    const scale = frame.getBoundingClientRect().width / (frame as HTMLElement).offsetWidth || 1;
    [x, y] = [x * scale + origin.x, y * scale + origin.y];
    const hit = elementAt(frame.ownerDocument, x, y);
    if (hit !== frame) return hit;
  }
  return { x, y };
}
