// The `activity` command: whether the page is still working on what an action started.

import type { PageActivity } from "../../shared/bindings";
import { finiteAnimations, mutationCount, windows } from "../dom/changes";
import { announceAction, hookStatus } from "../dom/hook-client";

/** Longer animations are decoration, not a view on its way in. */
const MAX_ANIMATION_MS = 1000;

let frames = 0;
let frameRequested = false;

export function startAction(): void {
  for (const view of windows()) announceAction(view);
}

export function activity(): PageActivity {
  if (!frameRequested) {
    frameRequested = true;
    requestAnimationFrame(() => {
      frames++;
      frameRequested = false;
    });
  }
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
  return {
    frames,
    mutations: mutationCount(),
    timers: total("timers"),
    writes: total("writes"),
    windows: total("windows"),
    animating: finiteAnimations().some(changesView),
    loading: document.readyState === "loading",
    hidden: document.hidden,
  };
}
