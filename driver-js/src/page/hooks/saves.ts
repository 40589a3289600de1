// Counts the timers that typing set, since one of them may be a save that the page has put off.

import { now } from "./causes";
import { listen } from "./listeners";

/** A framework sets its timer in an effect, a moment after the input. */
const REACTION_MS = 250;
const SHORTEST_MS = 100;
const LONGEST_MS = 10_000;

let typedAt = Number.NEGATIVE_INFINITY;
const pending = new Set<string>();
let isFiring = false;

listen("input", () => (typedAt = now()), true);

export function noteTimer(key: string, delay: number): void {
  // A debounce sets itself again for the time that is left.
  const follows = now() - typedAt < REACTION_MS ? delay >= SHORTEST_MS : isFiring;
  if (follows && now() + delay - typedAt <= LONGEST_MS + REACTION_MS) pending.add(key);
}

export function forgetTimer(key: string): void {
  pending.delete(key);
}

export function fireTimer<T>(key: string, callback: () => T): T {
  isFiring = pending.delete(key);
  try {
    return callback();
  } finally {
    isFiring = false;
  }
}

export function pendingSaves(): number {
  return pending.size;
}
