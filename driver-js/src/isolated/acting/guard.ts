// Checks input at the instant that it arrives. The page may have redrawn since the element was found,
// and input that would reach another element, or another row's content, is swallowed instead.

import { windows } from "../dom/changes";
import { closestRendered, elementAt, findElement, isWithin } from "../dom/elements";
import { isControl } from "../semantics/roles";
import { Walk } from "../snapshot/walk";
import { reaches } from "./aim";

export interface Expectation {
  /** The element that holds the target's row. */
  row: number | null;
  /** Words and ids that the row shows. */
  tokens: string[];
}

const POINTER_EVENTS = [
  "pointerdown",
  "touchstart",
  "touchend",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
const HOVER_EVENTS = ["over", "enter", "move", "out", "leave"].flatMap((name) => [`pointer${name}`, `mouse${name}`]);
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];
const MAX_ROW_ELEMENTS = 400;
const LIFE_MS = 10_000;

/** Time enough to find a target again after a miss. */
const RETRY_MS = 2000;

interface Hover {
  element: Element;
  keep(event: Event): void;
  hasMoved(): boolean;
  hasSlidAway(event: Event): boolean;
}

let current: { outcome?: "landed" | "missed"; stop: AbortController; hover: Hover } | undefined;
/** The hover of a target that slid away from a click, kept until the next try. */
let kept: { hover: Hover; stop: AbortController; signal: AbortSignal } | undefined;

function listen(names: string[], listener: (event: Event) => void, signal: AbortSignal): void {
  for (const view of windows())
    for (const name of names) view.addEventListener(name, listener, { capture: true, passive: false, signal });
}

function words(text: string): string[] {
  return text.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
}

/** Whether the element's row still shows what it was known by. */
export function showsRow(element: Element, { row, tokens }: Expectation): boolean {
  const holder = row === null ? element : findElement(row);
  if (!holder || !element.isConnected || !isWithin(element, holder)) return false;
  if (tokens.length === 0 || holder.getElementsByTagName("*").length > MAX_ROW_ELEMENTS) return true;
  const shown = new Set(words(Walk.allWords(holder)));
  return tokens.flatMap(words).every((word) => shown.has(word));
}

export function guard(element: Element, expectation: Expectation, input: "pointer" | "hover" | "keys"): void {
  release();
  const hover = kept?.hover.element === element && !kept.signal.aborted ? kept.hover : watchHover(element);
  kept?.stop.abort();
  const label = (): string => (input === "keys" ? "" : (element.textContent ?? "").replace(/[\d\s]+/g, ""));
  const name = label();
  // A style sheet may swap a row's cells as the pointer arrives, which changes none of its content.
  const holder = expectation.row === null ? element : findElement(expectation.row);
  const content =
    holder && holder.getElementsByTagName("*").length <= MAX_ROW_ELEMENTS ? holder.textContent : undefined;
  const isOnlyHovered = (): boolean =>
    holder?.matches(":hover") === true && holder.textContent === content && isWithin(element, holder);
  const isSameRow = (): boolean => showsRow(element, expectation) || isOnlyHovered();
  const state: NonNullable<typeof current> = { stop: new AbortController(), hover };
  const check = (event: Event): void => {
    if (!event.isTrusted) return;
    const target = event.composedPath()[0] as Element;
    const reached = reaches(target, element);
    if (!state.outcome) {
      state.outcome = reached && !hover.hasSlidAway(event) && label() === name && isSameRow() ? "landed" : "missed";
    } else if (event.type === "click" && state.outcome === "landed") {
      // The page redrew between the press and the release.
      const isLost =
        closestRendered(target, isControl) !== null || element.matches("form :is(button,input)[type=submit]");
      if (reached ? !isSameRow() : isLost && element.isConnected) state.outcome = "missed";
      else state.stop.abort();
    }
    if (state.outcome === "landed" && input === "keys") state.stop.abort();
    if (state.outcome === "missed") {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  const signal = AbortSignal.any([state.stop.signal, AbortSignal.timeout(LIFE_MS)]);
  if (input !== "hover") listen(input === "pointer" ? POINTER_EVENTS : KEY_EVENTS, check, signal);
  if (input !== "keys") listen(HOVER_EVENTS, hover.keep, signal);
  current = state;
}

/**
 * A menu may scroll the item that the pointer enters. If the neighbour that slides under the pointer were entered too,
 * the menu would scroll again, and never rest. So the page hears of no hover elsewhere until the pointer has followed.
 */
function watchHover(element: Element): Hover {
  const place = (): string => JSON.stringify(element.getBoundingClientRect());
  let entered: string | undefined;
  const hasMoved = (): boolean => entered !== undefined && entered !== place();
  return {
    element,
    hasMoved,
    keep(event) {
      if (!event.isTrusted) return;
      const under = /out|leave/.test(event.type) ? (event as MouseEvent).relatedTarget : event.composedPath()[0];
      if (reaches(under as Element | null, element)) entered ??= place();
      else if (hasMoved()) {
        const entersAncestor = event.type.endsWith("enter") && isWithin(element, under as Element);
        if (!entersAncestor) event.stopImmediatePropagation();
      }
    },
    // A browser may choose the target of a press before the hover that comes with it has moved that target.
    hasSlidAway(event) {
      const { clientX, clientY } = event as MouseEvent;
      return hasMoved() && !reaches(elementAt(element.ownerDocument, clientX, clientY), element);
    },
  };
}

/** Ends the guard, and says whether it swallowed the input. */
export function release(): boolean {
  const missed = current?.outcome === "missed";
  current?.stop.abort();
  if (missed && current?.hover.hasMoved()) {
    const stop = new AbortController();
    kept = { hover: current.hover, stop, signal: AbortSignal.any([stop.signal, AbortSignal.timeout(RETRY_MS)]) };
    listen(HOVER_EVENTS, kept.hover.keep, kept.signal);
  }
  current = undefined;
  return missed;
}
