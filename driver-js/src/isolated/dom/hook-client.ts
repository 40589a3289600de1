// The reader's side of the conversation with the hooks in `page/hooks`.
import * as signal from "../../shared/signals";

export const clickListeners = new WeakSet<Element>();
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

export function announceAction(view: Window): void {
  ask(view, signal.START_ACTION, {});
}
