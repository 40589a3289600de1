// The `activity` command: whether the page is still working on what an action started.

import type { PageActivity } from "../../shared/bindings";
import { finiteAnimations, mutationCount, windows } from "../dom/changes";
import { announceAction, announceLeaving, hookPending, hookStatus } from "../dom/hook-client";
import { Walk } from "../snapshot/walk";

/** Longer animations are decoration, not a view on its way in. */
const MAX_ANIMATION_MS = 1000;
const MAX_SHELL_ELEMENTS = 300;
const MAX_SHELL_TEXT = 40;

let frames = 0;
let frameRequested = false;

export function startAction(): void {
  for (const view of windows()) announceAction(view);
}

export function muteDialogs(): void {
  for (const view of windows()) announceLeaving(view);
}

/** Whether a new document may have its view still to draw. Others are not held up by the timers of their load. */
function isShell(): boolean {
  if (/^#[/!]/.test(location.hash)) return true;
  const view = document.querySelector<HTMLElement>("main,[role=main]") ?? document.body;
  if (!view || view.getElementsByTagName("*").length > MAX_SHELL_ELEMENTS) return false;
  return !view.querySelector("a,button,input,textarea,select") && Walk.visibleText(view).length < MAX_SHELL_TEXT;
}

/** Goes up by one if a frame is drawn between two calls. */
export function frameCount(): number {
  if (!frameRequested) {
    frameRequested = true;
    requestAnimationFrame(() => {
      frames++;
      frameRequested = false;
    });
  }
  return frames;
}

export function activity(): PageActivity {
  const changesView = (animation: Animation): boolean => {
    const { effect } = animation;
    // A script that starts an animation may be waiting for its end; a style sheet's hover colour is only a colour.
    const isScripted = !("transitionProperty" in animation || "animationName" in animation);
    const properties = (effect as KeyframeEffect | null)?.getKeyframes().flatMap(Object.keys) ?? [];
    const brief = Number(effect?.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
    return (
      brief &&
      (isScripted ||
        properties.some(
          (name) =>
            /opacity|visibility|transform|height|width|left|right|top|bottom/i.test(name) && !name.startsWith("border"),
        ))
    );
  };
  const statuses = windows().map(hookStatus);
  const total = (key: "timers" | "writes" | "windows"): number =>
    statuses.reduce((sum, status) => sum + Math.min(Math.abs(Math.trunc(status[key])), 1e6), 0);
  const pending = windows().map(hookPending);
  const loadTimers = pending[0]?.loadTimers ?? 0;
  return {
    frames: frameCount(),
    mutations: mutationCount(),
    timers:
      total("timers") +
      pending.reduce((sum, { held }) => sum + held, 0) +
      (loadTimers > 0 && isShell() ? loadTimers : 0),
    sockets: pending.reduce((sum, { sockets }) => sum + sockets, 0),
    streaming: pending.some(({ overdue }) => overdue > 0),
    polls: pending.flatMap(({ polls }) => polls),
    saves: pending.reduce((sum, { saves }) => sum + saves, 0),
    workers: pending.some(({ workers }) => workers > 0),
    writes: total("writes"),
    windows: total("windows"),
    animating: finiteAnimations().some(changesView),
    loading: document.readyState === "loading",
    hidden: document.hidden,
  };
}
