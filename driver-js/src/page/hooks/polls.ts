// Notes the addresses that no action waits for, such as those that the page asks for again and again by itself.

import * as signal from "../../shared/signals";
import { action, isRoutine, now, runningTimer } from "./causes";
import { observe, watchWorkers } from "./intercept";
import { listen } from "./listeners";

const MAX_ADDRESSES = 100;
/** Twice with no input between is a habit, whereas a debounced search follows a key each time. */
const HABIT = 2;
const MAX_ANSWER_MS = 5000;

interface Streak {
  count: number;
  at: number;
}

/** By the pace of the timer that made them: requests after which a loop has yet to set its next timer. */
const loops = new Map<string, Streak & { start: number; isOpen: boolean }>();

function extended(streak: Streak | undefined, goesOn: boolean): Streak {
  const holds = streak && (streak.at > action.lastInput || (goesOn && streak.count >= HABIT));
  return { count: holds ? streak.count + 1 : 1, at: now() };
}

/** When a loop began that waits for its answer before it sets a timer of this pace, if this is that timer. */
export function resumedLoop(pace: string): number | undefined {
  const loop = loops.get(pace);
  if (!loop?.isOpen) return undefined;
  loop.isOpen = false;
  return loop.count >= HABIT && now() - loop.at < MAX_ANSWER_MS ? loop.start : undefined;
}

function addressOf(given: unknown): string {
  const { origin, pathname } = new URL(String((given as Request)?.url ?? given), document.baseURI);
  return origin + pathname;
}

export function watchPolls(): () => string[] {
  const routine = new Map<string, Streak>();
  /** How often the action itself asked for each address. */
  const own = new Map<string, number>();
  const note = (given: unknown): void => {
    const address = addressOf(given);
    const timer = runningTimer();
    if (timer) {
      const streak = extended(loops.get(timer.pace), timer.repeats);
      loops.set(timer.pace, { ...streak, start: timer.start, isOpen: true });
    }
    if (isRoutine()) {
      if (routine.size >= MAX_ADDRESSES) routine.clear();
      routine.set(address, extended(routine.get(address), true));
    } else if (own.size < MAX_ADDRESSES || routine.has(address)) own.set(address, (own.get(address) ?? 0) + 1);
  };
  observe(window, "fetch", (_, [input]) => note(input));
  observe(XMLHttpRequest.prototype, "open", (_, [, address]) => note(address));
  // The browser tells of the request for a shared worker's script, but never of its end.
  watchWorkers("SharedWorker", (_, script) => {
    if (!/^(blob|data):/.test(script)) routine.set(addressOf(script), { count: HABIT, at: now() });
  });
  listen(signal.START_ACTION, () => own.clear());
  return () =>
    [...routine].filter(([, { count }]) => count >= HABIT).map(([address]) => `${own.get(address) ?? 0} ${address}`);
}
