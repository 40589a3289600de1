// What Firefox's automation leaves out: it completes no drag and no double click, and inserts no text as a person does.

import type { Point } from "../../shared/bindings";
import { windows } from "../dom/changes";
import { closestRendered, focusedElement, hitAt } from "../dom/elements";

interface Drag {
  source: Element;
  data: DataTransfer;
  stop: AbortController;
  /** What the drag was last over, and whether that would take a drop. */
  over?: { hit: Element; x: number; y: number; accepts: boolean };
}

let lifted: Drag | undefined;

/** Returns whether the page prevented the event's default. */
function send(target: Element, type: string, data: DataTransfer, { x, y }: Point, relatedTarget?: Element): boolean {
  const init = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, relatedTarget };
  return !target.dispatchEvent(new DragEvent(type, { ...init, dataTransfer: data }));
}

/** Begins a drag if what was pressed is draggable. */
export function liftDrag({ x, y }: Point): void {
  lifted?.stop.abort();
  lifted = undefined;
  const at = hitAt(x, y);
  const source = closestRendered(at?.hit ?? null, (it) => (it as HTMLElement).draggable);
  const data = new DataTransfer();
  if (!at || !source || send(source, "dragstart", data, at)) return;
  lifted = { source, data, stop: new AbortController() };
  const suppress = (event: Event): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const signal = AbortSignal.any([lifted.stop.signal, AbortSignal.timeout(30_000)]);
  source.ownerDocument.defaultView?.addEventListener("dragstart", suppress, { capture: true, signal });
}

/** Takes what was lifted over the element at this point. */
export function carryDrag({ x, y }: Point): void {
  const at = hitAt(x, y);
  if (!lifted || !at) return;
  const { source, data, over } = lifted;
  send(source, "drag", data, at);
  if (over?.hit !== at.hit) {
    send(at.hit, "dragenter", data, at, over?.hit);
    if (over) send(over.hit, "dragleave", data, at, at.hit);
  }
  lifted.over = { ...at, accepts: send(at.hit, "dragover", data, at) };
}

/** Drops what was lifted, if the element at this point accepts it. */
export function dropDrag(at: Point): void {
  carryDrag(at);
  if (lifted?.over?.accepts) send(lifted.over.hit, "drop", lifted.data, lifted.over);
  endDrag(lifted?.over?.accepts ?? false);
}

export function cancelDrag(): void {
  endDrag(false);
}

function endDrag(wasDropped: boolean): void {
  if (!lifted) return;
  const { source, data, stop, over } = lifted;
  lifted = undefined;
  stop.abort();
  if (over && !wasDropped) send(over.hit, "dragleave", data, over);
  send(source, "dragend", data, over ?? { x: 0, y: 0 });
}

let counting: AbortController | undefined;

/** Follows the second of the next two clicks with a `dblclick`, unless the browser counted them itself. */
export function expectDoubleClick(): void {
  counting?.abort();
  const stop = new AbortController();
  counting = stop;
  let clicks = 0;
  const count = (event: MouseEvent): void => {
    if (!event.isTrusted || ++clicks < 2) return;
    stop.abort();
    if (event.detail > 1) return;
    const { clientX, clientY, altKey, ctrlKey, metaKey, shiftKey } = event;
    const init = { bubbles: true, cancelable: true, composed: true, detail: 2, clientX, clientY };
    const target = event.composedPath()[0];
    setTimeout(() =>
      target?.dispatchEvent(new MouseEvent("dblclick", { ...init, altKey, ctrlKey, metaKey, shiftKey })),
    );
  };
  const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(5000)]);
  for (const view of windows()) view.addEventListener("click", count, { capture: true, signal });
}

/**
 * Inserts through the browser's editor, which keeps to `maxlength`; the driver would assign the value past it.
 * Returns false if the focus is not in a plain field, or the editor declines.
 */
export function insertText({ text }: { text: string }): boolean {
  const field = focusedElement();
  if (field?.localName !== "input" && field?.localName !== "textarea") return false;
  return field.ownerDocument.execCommand("insertText", false, text);
}
