// The reader's side of the conversation with the hooks in `page/hooks`.
import type { Poll } from "../../shared/bindings";
import * as signal from "../../shared/signals";

export const clickListeners = new WeakSet<Element>();
export const wheelListeners = new WeakSet<Element>();
export const closedHosts = new WeakSet<Element>();
/** Fields that have been password fields, whatever their type is now. */
export const passwordFields = new WeakSet<Element>();

function ask(view: Window, question: string, answers: Record<string, (event: Event) => void>): void {
  const listeners = Object.entries(answers);
  for (const [name, listener] of listeners) view.addEventListener(name, listener, true);
  view.dispatchEvent(new Event(question));
  for (const [name, listener] of listeners) view.removeEventListener(name, listener, true);
}

export function collectMarks(view: Window): void {
  const into = (set: WeakSet<Element>) => (event: Event) => set.add(event.composedPath()[0] as Element);
  ask(view, signal.ASK_MARKS, {
    [signal.MARK_CLICKABLE]: into(clickListeners),
    [signal.MARK_CLOSED_ROOT]: into(closedHosts),
    [signal.MARK_WHEEL]: into(wheelListeners),
    [signal.MARK_PASSWORD]: into(passwordFields),
  });
}

export function hookStatus(view: Window): Record<"timers" | "changes" | "writes" | "windows", number> {
  let detail = "";
  ask(view, signal.ASK_STATUS, {
    [signal.STATUS]: (event) => {
      detail = String((event as CustomEvent).detail);
    },
  });
  const [timers, changes, writes, windows] = detail.split(" ").map(Number);
  return { timers: timers || 0, changes: changes || 0, writes: writes || 0, windows: windows || 0 };
}

export function hookPending(
  view: Window,
): Record<"loadTimers" | "sockets" | "overdue" | "held" | "saves" | "workers", number> & { polls: Poll[] } {
  let detail = "";
  ask(view, signal.ASK_PENDING, {
    [signal.PENDING]: (event) => {
      detail = String((event as CustomEvent).detail).slice(0, 50_000);
    },
  });
  const count = (text = ""): number => Math.min(Math.abs(Math.trunc(Number(text))), 1e6) || 0;
  const [first = [], ...rest] = detail.split("\n").map((line) => line.toWellFormed().split(" "));
  const polls = rest.map(([own, address = ""]) => ({ address, own: count(own) }));
  const [loadTimers = 0, sockets = 0, overdue = 0, held = 0, saves = 0, workers = 0] = first.map((it) => count(it));
  return { loadTimers, sockets, overdue, held, saves, workers, polls };
}

export function announceLeaving(view: Window): void {
  ask(view, signal.MUTE_DIALOGS, {});
}

export function announceAction(view: Window): void {
  ask(view, signal.START_ACTION, {});
}

/** A code editor's whole text, if the hooks can reach it. */
export function askCode(field: Element, mayCopy: boolean): string | undefined {
  let code: string | undefined;
  const note = (event: Event): void => {
    code = String((event as CustomEvent).detail);
  };
  const view = field.ownerDocument.defaultView;
  view?.addEventListener(signal.CODE, note, true);
  field.dispatchEvent(new CustomEvent(signal.ASK_CODE, { composed: true, detail: mayCopy ? "copy" : "" }));
  view?.removeEventListener(signal.CODE, note, true);
  return code;
}

export function askBlob(view: Window, url: string): Blob | undefined {
  let blob: Blob | undefined;
  const note = (event: Event): void => {
    blob = (event as CustomEvent).detail;
  };
  view.addEventListener(signal.BLOB, note, true);
  view.dispatchEvent(new CustomEvent(signal.ASK_BLOB, { detail: url }));
  view.removeEventListener(signal.BLOB, note, true);
  return blob;
}

/** Whether the page took the paste for its own. */
export function offerPaste(target: Element, text: string, html: string): boolean {
  const detail = JSON.stringify({ text, html });
  return !target.dispatchEvent(new CustomEvent(signal.PASTE, { composed: true, cancelable: true, detail }));
}
