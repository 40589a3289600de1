// HTML drag and drop for Firefox, whose automation moves the mouse but never completes a drag.
import { closestRendered, elementAt } from "./elements";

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
