// Marks elements with click or wheel listeners, closed shadow roots or a past as password fields, and counts the changes that
// no mutation observer sees.

import * as signal from "../../shared/signals";
import { observe } from "./intercept";
import { listen } from "./listeners";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { dispatchEvent: dispatch } = EventTarget.prototype;
const { Event: NativeEvent, WeakRef: NativeWeakRef } = window;

const MAX_MARKS = 50_000;

let unseenChanges = 0;

function marker(eventName: string): (element: Element) => void {
  const seen = new WeakSet<Element>();
  let marks: WeakRef<Element>[] = [];
  listen(signal.ASK_MARKS, () => {
    const live: WeakRef<Element>[] = [];
    for (let index = 0; index < marks.length; index++) {
      const mark = marks[index];
      const element = mark?.deref();
      if (!mark || !element) continue;
      live[live.length] = mark;
      if (element.isConnected) apply(dispatch, element, [new NativeEvent(eventName, { composed: true })]);
    }
    marks = live;
  });
  const has = seen.has.bind(seen);
  const add = seen.add.bind(seen);
  return (element) => {
    if (has(element) || marks.length >= MAX_MARKS) return;
    add(element);
    marks[marks.length] = new NativeWeakRef(element);
    unseenChanges++;
  };
}

export function unseenChangeCount(): number {
  return unseenChanges;
}

export function watchElements(): void {
  const markClickable = marker(signal.MARK_CLICKABLE);
  const markClosed = marker(signal.MARK_CLOSED_ROOT);
  const markPassword = marker(signal.MARK_PASSWORD);
  const markWheel = marker(signal.MARK_WHEEL);
  const noteListener = (target: unknown): void => {
    const element = target as Element | undefined;
    if (element?.nodeType === 1 && element.localName !== "button") markClickable(element);
  };
  const noteTypeChange = (target: unknown): void => {
    if ((target as HTMLInputElement).type === "password") markPassword(target as Element);
  };
  observe(EventTarget.prototype, "addEventListener", (target, parameters) => {
    const type = parameters[0];
    if (type === "click" || type === "mousedown" || type === "pointerdown" || type === "dblclick") noteListener(target);
    else if (type === "wheel" && (target as Element | undefined)?.nodeType === 1) markWheel(target as Element);
  });
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const name of ["onclick", "onmousedown", "onpointerdown", "ondblclick"])
      observe(prototype, name, noteListener);
  }
  observe(Element.prototype, "attachShadow", (host, parameters) => {
    unseenChanges++;
    if ((parameters[0] as ShadowRootInit).mode === "closed") markClosed(host as Element);
  });
  observe(HTMLInputElement.prototype, "type", noteTypeChange);
  observe(Element.prototype, "setAttribute", (target, parameters) => {
    if (parameters[0] === "type") noteTypeChange(target);
  });
  for (const method of ["insertRule", "deleteRule", "replace", "replaceSync"]) {
    observe(CSSStyleSheet.prototype, method, () => unseenChanges++);
  }
}
