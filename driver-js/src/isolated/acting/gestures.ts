// What Firefox's automation leaves out: it completes no drag and no double click, and inserts no text as a person does.

import { windows } from "../dom/changes";
import { closestRendered, elementAt, focusedElement } from "../dom/elements";

interface Point {
  x: number;
  y: number;
}

let lifted: { source: Element; data: DataTransfer; stop: AbortController } | undefined;

/** Returns whether the page prevented the event's default. */
function send(target: Element, type: string, data: DataTransfer, { x, y }: Point): boolean {
  const init = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, dataTransfer: data };
  return !target.dispatchEvent(new DragEvent(type, init));
}

/** Begins a drag if what was pressed is draggable. */
export function liftDrag(at: Point): void {
  lifted?.stop.abort();
  lifted = undefined;
  const source = closestRendered(elementAt(document, at.x, at.y), (it) => (it as HTMLElement).draggable);
  const data = new DataTransfer();
  if (!source || send(source, "dragstart", data, at)) return;
  lifted = { source, data, stop: new AbortController() };
  const suppress = (event: Event): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const signal = AbortSignal.any([lifted.stop.signal, AbortSignal.timeout(30_000)]);
  source.ownerDocument.defaultView?.addEventListener("dragstart", suppress, { capture: true, signal });
}

/** Drops what was lifted, if the element at this point accepts it. */
export function dropDrag(at: Point): void {
  if (!lifted) return;
  const { source, data, stop } = lifted;
  lifted = undefined;
  stop.abort();
  send(source, "drag", data, at);
  const target = elementAt(document, at.x, at.y);
  if (target) {
    send(target, "dragenter", data, at);
    send(target, send(target, "dragover", data, at) ? "drop" : "dragleave", data, at);
  }
  send(source, "dragend", data, at);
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
