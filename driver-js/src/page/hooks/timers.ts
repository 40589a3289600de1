// Counts the timers that an action started and that have yet to fire.

import * as signal from "../../shared/signals";
import { ACTION_WINDOW_MS, action, MAX_OWED_MS, now, runAs } from "./causes";
import { type Callable, observed } from "./intercept";
import { listen } from "./listeners";
import { resumedLoop } from "./polls";
import { fireTimer, forgetTimer, noteTimer } from "./saves";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { Proxy: NativeProxy } = window;

const RENEWAL_MS = 50;
const INPUT_EVENT = /^(click|dblclick|pointer|mouse|key|input|change|submit)/;

export function watchTimers(): () => number {
  /** Until when each timer that the action started is waited for. */
  let owed: Record<string, number> = {};
  /** The running timer's pace, and when the first timer of its line was set. */
  let running: { pace: string; start: number } | undefined;
  const lastFired: Record<string, { at: number; start: number; repeats: boolean }> = {};
  const lineOf = (pace: string): { start: number; renews: boolean } => {
    if (!running && INPUT_EVENT.test(window.event?.type ?? "")) return { start: now(), renews: false };
    const loop = resumedLoop(pace);
    if (running) return { start: running.start, renews: running.pace === pace };
    // A loop may set its next timer from a promise or a render, just after the last one fired.
    const last = lastFired[pace];
    // One that fired only once, before this action, was the last action's own.
    const isRenewal = last !== undefined && now() - last.at < RENEWAL_MS && (last.repeats || last.at >= action.start);
    const start = isRenewal ? last.start : loop;
    return { start: start ?? now(), renews: start !== undefined };
  };
  const wrap = (original: Callable, kind: "timer" | "interval" | "frame"): Callable =>
    new NativeProxy(original, {
      apply(target, self, parameters) {
        const callback = parameters[0];
        if (typeof callback !== "function") return apply(target, self, parameters);
        const delay = kind === "frame" ? 0 : Number(parameters[1]) || 0;
        const pace = `${kind}${Math.min(Math.round(delay), MAX_OWED_MS + 1)}`;
        const { start, renews } = lineOf(pace);
        const repeats = renews || kind === "interval";
        parameters[0] = function (this: unknown, ...passed: unknown[]): unknown {
          if (kind !== "interval") delete owed[key];
          running = { pace, start };
          try {
            const run = (): unknown => apply(callback, this, passed);
            // A loop of frames draws whatever an action changed, and may send it too.
            return kind === "frame" ? run() : runAs({ pace, start, repeats }, () => fireTimer(key, run));
          } finally {
            running = undefined;
            lastFired[pace] = { at: now(), start, repeats };
          }
        };
        const handle = apply(target, self, parameters);
        const key = `${kind === "frame"}${handle}`;
        if (kind === "timer") noteTimer(key, delay);
        // What repeats is waited for only during its first second: it may be a clock.
        const isSoon = delay <= MAX_OWED_MS && now() + (repeats ? delay : 0) - start < MAX_OWED_MS;
        const isOwn = start >= action.start && start - action.start < ACTION_WINDOW_MS;
        if (isOwn && isSoon && !(action.isLoad && (repeats || kind === "frame"))) {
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
    timers[clear] = observed(timers[clear] as Callable, (_, [handle]) => {
      const key = `${kind === "frame"}${handle}`;
      delete owed[key];
      forgetTimer(key);
    });
  }
  listen(signal.START_ACTION, () => {
    owed = {};
  });
  const { values } = Object;
  return () => values(owed).filter((until) => until > now()).length;
}
