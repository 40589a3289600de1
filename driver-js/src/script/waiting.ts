// The event loop. Requests block, so a script only ever waits here: for a condition, tried again until its time is up.

import { ask, place } from "./host";
import { forgetLook } from "./tree";

/** What an attempt gives when it should be made again. */
export const NOT_YET = Symbol();

interface Waiter {
  line: number | undefined;
  left: number;
  /** Returns whether it is over. */
  turn(isLast: boolean): boolean;
}

const INTERVAL_MS = 40;
/** A longer round held a pause or a prompt, which is not the page's time. */
const MAX_ROUND_MS = 1500;

export const timeouts = { action: 5000, wait: 10_000 };
const waiters = new Set<Waiter>();

/** The last attempt is told that it is, and throws what the wait came to. A timeout of 0 is none. */
export function until<T>(timeout: number, attempt: (isLast: boolean) => T | typeof NOT_YET): Promise<T> {
  return new Promise((resolve, reject) => {
    const turn = (isLast: boolean): boolean => {
      try {
        const value = attempt(isLast);
        if (value === NOT_YET) return false;
        resolve(value);
      } catch (error) {
        reject(error);
      }
      return true;
    };
    if (!turn(false)) waiters.add({ line: place.line, left: timeout || Number.POSITIVE_INFINITY, turn });
  });
}

/** Returns the way to call it off. */
export function after(ms: number, work: () => void): () => void {
  const turn = (isLast: boolean): boolean => {
    if (isLast) Promise.resolve().then(work);
    return isLast;
  };
  const waiter = { line: place.line, left: ms, turn };
  waiters.add(waiter);
  return () => waiters.delete(waiter);
}

export function isWaiting(): boolean {
  return waiters.size > 0;
}

let lastRound = 0;

/** Ends at the first waiter that is over, so that the script goes on before another acts. */
export function runRound(): void {
  const began = Date.now();
  const all = [...waiters];
  const ms = Math.ceil(Math.min(INTERVAL_MS, ...all.map(({ left }) => left - lastRound)));
  place.line = all[0]?.line;
  if (ms > 0) ask({ sleep: { ms } });
  forgetLook();
  const spent = Math.min(lastRound + Math.max(0, Date.now() - began), MAX_ROUND_MS);
  for (const waiter of all) waiter.left -= spent;
  const trying = Date.now();
  const over = all.find((waiter) => {
    place.line = waiter.line;
    return waiter.turn(waiter.left <= 0);
  });
  if (over) waiters.delete(over);
  lastRound = over ? 0 : Math.max(0, Date.now() - trying);
}
