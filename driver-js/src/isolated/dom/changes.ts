// Tells cheaply whether the page may look different from its last snapshot.
import { focusedElement, idOf } from "./elements";
import { hookStatus } from "./hook-client";

// Each of these can change what is shown without touching the DOM.
const VISUAL_EVENTS = ["scroll", "load", "error", "toggle", "pointerover", "transitionend", "animationend", "input"];

let mutations = 0;
let events = 0;
const observer = new MutationObserver((records) => {
  mutations += records.length;
});

function noteEvent(): void {
  events++;
}

/** The documents and open shadow roots of the last snapshot. */
export let roots: (Document | ShadowRoot)[] = [document];
let fields: Element[] = [];

export function beginWatching(): void {
  roots = [];
  fields = [];
}

export function watchRoot(root: Document | ShadowRoot): void {
  roots.push(root);
  // Both are idempotent, and `document.open()` removes listeners.
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const name of VISUAL_EVENTS) root.addEventListener(name, noteEvent, { capture: true, passive: true });
}

/** A script can set a field's value without any event or mutation. */
export function watchField(field: Element): void {
  fields.push(field);
}

export function mutationCount(): number {
  mutations += observer.takeRecords().length;
  return mutations;
}

export function windows(): Window[] {
  return roots.flatMap((root) => (root as Document).defaultView ?? []);
}

/** Animations that are running and will end. */
export function finiteAnimations(): Animation[] {
  const running = roots.flatMap((root) => root.getAnimations()).filter(({ playState }) => playState === "running");
  return running.filter(({ effect }) => Number.isFinite(effect?.getComputedTiming().endTime));
}

export function fingerprint(): string {
  const parts: unknown[] = [mutationCount(), events, idOf(focusedElement() ?? document)];
  for (const view of windows()) {
    const page = view.document.documentElement;
    parts.push(view.location.href, view.document.readyState, view.scrollX, view.scrollY, view.innerWidth);
    parts.push(view.innerHeight, page?.scrollHeight, page?.scrollWidth, hookStatus(view).changes);
    parts.push(view.matchMedia("(prefers-color-scheme: dark)").matches, view.matchMedia("print").matches);
  }
  for (const animation of finiteAnimations()) parts.push(animation.currentTime);
  for (const field of fields as (HTMLInputElement & HTMLSelectElement)[]) {
    parts.push(field.value, field.checked, field.indeterminate, field.selectedOptions?.length, field.scrollTop);
  }
  return parts.join();
}
