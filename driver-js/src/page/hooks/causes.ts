// Tells what an action set off from what the page was doing anyway, by the timer that the running code came from.

import * as signal from "../../shared/signals";
import { listen } from "./listeners";

// Taken now, because the page may replace any of them later.
const later = queueMicrotask.bind(window);
export const now = performance.now.bind(performance);

/** Longer timers dismiss toasts and poll servers; they do not draw an action's result. */
export const MAX_OWED_MS = 1000;
export const ACTION_WINDOW_MS = 10_000;
/** Enough for `await sleep(25)` to go on through a few async functions. */
const MICROTASK_ROUNDS = 6;

/** A timer, with those that it descends from. */
export interface Chain {
  /** Its kind and delay. */
  pace: string;
  /** When the first of them was set. */
  start: number;
  repeats: boolean;
}

/** Until the first action, the document's load stands for one. */
export const action = { start: now(), isLoad: true, lastInput: 0 };

let current: Chain | undefined;

export function watchCauses(): void {
  listen(signal.START_ACTION, () => {
    action.start = now();
    action.isLoad = false;
  });
  for (const type of ["keydown", "pointerdown"]) listen(type, () => (action.lastInput = now()), true);
}

/** Runs a timer's callback. It stays the cause of the promises that it resolves, but never of a later task. */
export function runAs<T>(chain: Chain, callback: () => T): T {
  current = chain;
  const end = (rounds: number): void => {
    if (rounds > 0) later(() => end(rounds - 1));
    else if (current === chain) current = undefined;
  };
  try {
    return callback();
  } finally {
    end(MICROTASK_ROUNDS);
  }
}

export function runningTimer(): Chain | undefined {
  return current;
}

/** Whether the running code comes from a timer that is older than the action, or that has become a clock. */
export function isRoutine(): boolean {
  return (
    current !== undefined && (current.start < action.start || (current.repeats && now() - current.start > MAX_OWED_MS))
  );
}
