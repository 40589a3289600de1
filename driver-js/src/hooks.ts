// Runs in the page's own world before its scripts, and notes what an isolated world cannot see: click listeners,
// closed shadow roots, former password fields, and the timers that an action starts.
// A page can lie to these hooks, so nothing that grants an action depends on them.
import { watchSecrets } from "./keeping";
import * as signal from "./signals";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { Event: NativeEvent, CustomEvent: NativeCustomEvent, WeakRef: NativeWeakRef, Proxy: NativeProxy } = window;
const now = performance.now.bind(performance);

const MAX_MARKS = 50_000;
/** Longer timers dismiss toasts and poll servers; they do not draw an action's result. */
const MAX_OWED_DELAY_MS = 1000;
const MAX_OWED_CHAIN = 2;
const ACTION_WINDOW_MS = 10_000;

let unseenChanges = 0;

function marker(eventName: string): (element: Element) => void {
  const seen = new WeakSet<Element>();
  let marks: WeakRef<Element>[] = [];
  apply(listen, window, [
    signal.ASK_MARKS,
    () => {
      const live: WeakRef<Element>[] = [];
      for (let index = 0; index < marks.length; index++) {
        const mark = marks[index];
        const element = mark?.deref();
        if (!mark || !element) continue;
        live[live.length] = mark;
        if (element.isConnected) apply(dispatch, element, [new NativeEvent(eventName, { composed: true })]);
      }
      marks = live;
    },
  ]);
  const has = seen.has.bind(seen);
  const add = seen.add.bind(seen);
  return (element) => {
    if (has(element) || marks.length >= MAX_MARKS) return;
    add(element);
    marks[marks.length] = new NativeWeakRef(element);
    unseenChanges++;
  };
}

type Callable = (...parameters: unknown[]) => unknown;
type Observer = (self: unknown, parameters: unknown[]) => void;

function observed(original: Callable, before: Observer): Callable {
  return new NativeProxy(original, {
    apply(target, self, parameters) {
      try {
        before(self, parameters);
      } catch {
        // A note that fails must not break the page's own call.
      }
      return apply(target, self, parameters);
    },
  });
}

function observe(owner: object, name: string, before: Observer): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (descriptor?.set) descriptor.set = observed(descriptor.set as Callable, before);
  else if (descriptor) descriptor.value = observed(descriptor.value, before);
  if (descriptor) Object.defineProperty(owner, name, descriptor);
}

function watchElements(): void {
  const markClickable = marker(signal.MARK_CLICKABLE);
  const markClosed = marker(signal.MARK_CLOSED_ROOT);
  const markPassword = marker(signal.MARK_PASSWORD);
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

function watchTimers(): () => number {
  let actionStart = Number.NEGATIVE_INFINITY;
  let owed: Record<number, boolean> = {};
  let owedCount = 0;
  /** How many timers deep the running code is; infinite inside a timer that the action did not start. */
  let chain = 0;
  const settle = (handle: unknown): void => {
    if (!owed[handle as number]) return;
    delete owed[handle as number];
    owedCount--;
  };
  const wrap = (original: Callable, repeats: boolean): Callable =>
    new NativeProxy(original, {
      apply(target, self, parameters) {
        const callback = parameters[0];
        if (typeof callback !== "function") return apply(target, self, parameters);
        const depth = chain + 1;
        const inAction = !repeats && now() - actionStart < ACTION_WINDOW_MS && depth <= MAX_OWED_CHAIN;
        parameters[0] = function (this: unknown, ...passed: unknown[]): unknown {
          chain = owed[handle] ? depth : Number.POSITIVE_INFINITY;
          settle(handle);
          try {
            return apply(callback, this, passed);
          } finally {
            chain = 0;
          }
        };
        const handle = apply(target, self, parameters) as number;
        if (inAction && !((parameters[1] as number) > MAX_OWED_DELAY_MS)) {
          owed[handle] = true;
          owedCount++;
        }
        return handle;
      },
    });
  const timers = window as unknown as Record<"setTimeout" | "setInterval" | "clearTimeout", Callable>;
  timers.setTimeout = wrap(timers.setTimeout, false);
  timers.setInterval = wrap(timers.setInterval, true);
  timers.clearTimeout = observed(timers.clearTimeout, (_, parameters) => settle(parameters[0]));
  apply(listen, window, [
    signal.START_ACTION,
    () => {
      actionStart = now();
      owed = {};
      owedCount = 0;
    },
  ]);
  return () => owedCount;
}

const owedTimers = watchTimers();
apply(listen, window, [
  signal.ASK_STATUS,
  () => apply(dispatch, window, [new NativeCustomEvent(signal.STATUS, { detail: `${owedTimers()} ${unseenChanges}` })]),
]);
watchElements();
watchSecrets();
