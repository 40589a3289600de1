// Runs in the page's own world before its scripts, and notes what an isolated world cannot see: click listeners,
// closed shadow roots, former password fields, and the timers that an action starts.
// A page can lie to these hooks, so nothing that grants an action depends on them.
import { watchSecrets } from "./keeping";
import { listen } from "./listening";
import * as signal from "./signals";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { dispatchEvent: dispatch } = EventTarget.prototype;
const { Event: NativeEvent, CustomEvent: NativeCustomEvent, WeakRef: NativeWeakRef, Proxy: NativeProxy } = window;
const now = performance.now.bind(performance);

const MAX_MARKS = 50_000;
/** Longer timers dismiss toasts and poll servers; they do not draw an action's result. */
const MAX_OWED_MS = 1000;
const RENEWAL_MS = 50;
const INPUT_EVENT = /^(click|dblclick|pointer|mouse|key|input|change|submit)/;
const ACTION_WINDOW_MS = 10_000;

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
  let actionStart = Number.POSITIVE_INFINITY;
  /** Until when each timer that the action started is waited for. */
  let owed: Record<string, number> = {};
  /** The running timer's pace, and when the first timer of its line was set. */
  let running: { pace: string; start: number } | undefined;
  const lastFired: Record<string, { at: number; start: number }> = {};
  const lineOf = (pace: string): { start: number; renews: boolean } => {
    if (running) return { start: running.start, renews: running.pace === pace };
    // A loop may set its next timer from a promise or a render, just after the last one fired.
    const last = lastFired[pace];
    const renews = last !== undefined && now() - last.at < RENEWAL_MS && !INPUT_EVENT.test(window.event?.type ?? "");
    return { start: renews ? last.start : now(), renews };
  };
  const wrap = (original: Callable, kind: "timer" | "interval" | "frame"): Callable =>
    new NativeProxy(original, {
      apply(target, self, parameters) {
        const callback = parameters[0];
        if (typeof callback !== "function") return apply(target, self, parameters);
        const delay = kind === "frame" ? 0 : Number(parameters[1]) || 0;
        const pace = `${kind}${Math.min(Math.round(delay), MAX_OWED_MS + 1)}`;
        const { start, renews } = lineOf(pace);
        parameters[0] = function (this: unknown, ...passed: unknown[]): unknown {
          if (kind !== "interval") delete owed[key];
          running = { pace, start };
          try {
            return apply(callback, this, passed);
          } finally {
            running = undefined;
            lastFired[pace] = { at: now(), start };
          }
        };
        const handle = apply(target, self, parameters);
        const key = `${kind === "frame"}${handle}`;
        // What repeats is waited for only during its first second: it may be a clock.
        const repeats = renews || kind === "interval";
        const isSoon = delay <= MAX_OWED_MS && now() + (repeats ? delay : 0) - start < MAX_OWED_MS;
        if (start >= actionStart && start - actionStart < ACTION_WINDOW_MS && isSoon) {
          owed[key] = kind === "interval" ? start + MAX_OWED_MS : now() + delay + MAX_OWED_MS;
        }
        return handle;
      },
    });
  const timers = window as unknown as Record<string, Callable>;
  for (const [set, clear, kind] of [
    ["setTimeout", "clearTimeout", "timer"],
    ["setInterval", "clearInterval", "interval"],
    ["requestAnimationFrame", "cancelAnimationFrame", "frame"],
  ] as const) {
    timers[set] = wrap(timers[set] as Callable, kind);
    timers[clear] = observed(timers[clear] as Callable, (_, [handle]) => delete owed[`${kind === "frame"}${handle}`]);
  }
  listen(signal.START_ACTION, () => {
    actionStart = now();
    owed = {};
  });
  const { values } = Object;
  return () => values(owed).filter((until) => until > now()).length;
}

/** The browser tells of a request or a new window a while after the page asks, and the action must not end before. */
function watchDepartures(): () => string {
  let counts: { writes: number; windows: number; events: Event[] } | undefined;
  const isWrite = (method: unknown): boolean => /^(post|put|patch|delete)$/i.test(String(method));
  const note = (kind: "writes" | "windows", counted: boolean): void => {
    if (counts && counted) counts[kind]++;
  };
  observe(window, "fetch", (_, [input, options]) =>
    note("writes", isWrite((options as RequestInit)?.method ?? (input as Request)?.method)),
  );
  observe(XMLHttpRequest.prototype, "open", (_, [method]) => note("writes", isWrite(method)));
  observe(HTMLFormElement.prototype, "submit", (form) =>
    note("writes", isWrite((form as Element).getAttribute("method"))),
  );
  observe(window, "open", (_, [, target]) => note("windows", !target || target === "_blank"));
  for (const type of ["submit", "click"])
    listen(type, (event: Event) => counts?.events.length !== 100 && counts?.events.push(event), true);
  listen(signal.START_ACTION, () => {
    counts = { writes: 0, windows: 0, events: [] };
  });
  return () => {
    // Only now is it known whether a handler prevented them.
    for (const event of counts?.events.splice(0) ?? []) {
      const target = event.defaultPrevented ? undefined : (event.target as Element);
      const method = (event as SubmitEvent).submitter?.getAttribute("formmethod") ?? target?.getAttribute?.("method");
      if (target && event.type === "submit") note("writes", isWrite(method));
      else note("windows", Boolean(target?.closest?.("a[href][target=_blank]")));
    }
    return `${counts?.writes ?? 0} ${counts?.windows ?? 0}`;
  };
}

const departures = watchDepartures();
const owedTimers = watchTimers();
listen(signal.ASK_STATUS, () =>
  apply(dispatch, window, [
    new NativeCustomEvent(signal.STATUS, { detail: `${owedTimers()} ${unseenChanges} ${departures()}` }),
  ]),
);
watchElements();
watchSecrets();
