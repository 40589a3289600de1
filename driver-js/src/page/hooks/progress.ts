// Watches what the page shows while a socket answers: whether anything changed, and whether it says that it is busy.

import { now } from "./causes";

// Taken now, because the page may replace it later.
const { MutationObserver: NativeObserver } = window;

const MAX_MARKS = 50;
const BUSY_STATE = /(^|[^a-z])(busy|running|loading|generating)($|[^a-z])/i;
/** "Working…", "Running query..." */
const BUSY_TEXT = /^\W*\w+ing\b.{0,30}(…|\.\.\.)\s*$/;

export interface Progress {
  changedAt: number;
  /** `done` once every sign of work that appeared has gone again. */
  state(): "unknown" | "busy" | "done";
  stop(): void;
}

function saysBusy(name: string, value: string | null): boolean {
  if (name === "aria-busy") return value === "true";
  return (name === "class" || name.startsWith("data-")) && BUSY_STATE.test(value ?? "");
}

function isBusySign(node: Node): boolean {
  const element = node as Element;
  if (element.matches?.("[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])")) return true;
  return !element.childElementCount && BUSY_TEXT.test(node.textContent ?? "");
}

export function watchProgress(): Progress {
  /** Each tells whether a sign of work that appeared is still there. */
  let marks: (() => boolean)[] = [];
  let wasBusy = false;
  const mark = (node: Node, holds: () => boolean): void => {
    if (marks.length < MAX_MARKS && holds()) marks.push(() => node.isConnected && holds());
  };
  const observer = new NativeObserver((records) => {
    progress.changedAt = now();
    for (const { type, target, attributeName: name, oldValue, addedNodes } of records) {
      if (name && !saysBusy(name, oldValue)) mark(target, () => saysBusy(name, (target as Element).getAttribute(name)));
      for (const node of type === "characterData" ? [target] : addedNodes) mark(node, () => isBusySign(node));
    }
    wasBusy ||= marks.length > 0;
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
  const progress: Progress = {
    changedAt: 0,
    state() {
      marks = marks.filter((holds) => holds());
      return marks.length > 0 ? "busy" : wasBusy ? "done" : "unknown";
    },
    stop: () => observer.disconnect(),
  };
  return progress;
}
