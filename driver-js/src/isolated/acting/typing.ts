// Keeps typed keys in their field, and pastes.

import { windows } from "../dom/changes";
import { focusedElement, isWithin, requireElement } from "../dom/elements";
import { offerPaste } from "../dom/hook-client";

const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];
const MAX_TYPED_LINES = 100;
const LIFE_MS = 60_000;

let watch: { landed: number; stop: AbortController } | undefined;

/**
 * Counts the keys that reach the field. From the first that would reach anything else, all are swallowed: a page takes
 * stray letters for shortcuts. Returns whether the field has the focus.
 */
export function watchKeys({ id }: { id: number }): boolean {
  landedKeys();
  const field = requireElement(id);
  if (!isWithin(focusedElement(), field)) return false;
  const state = { landed: 0, stop: new AbortController() };
  let strayed = false;
  const check = (event: Event): void => {
    if (!event.isTrusted) return;
    // The rest of a key goes wherever the page then put the focus.
    if (event.type === "keydown" && (event as KeyboardEvent).key !== "Shift") {
      strayed ||= !isWithin(event.composedPath()[0] as Element, field);
      if (!strayed) state.landed++;
    }
    if (!strayed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const signal = AbortSignal.any([state.stop.signal, AbortSignal.timeout(LIFE_MS)]);
  for (const view of windows()) {
    for (const name of KEY_EVENTS) view.addEventListener(name, check, { capture: true, signal });
  }
  watch = state;
  return true;
}

/** Ends the watch. Null if it began in another document. */
export function landedKeys(): number | null {
  const landed = watch?.landed ?? null;
  watch?.stop.abort();
  watch = undefined;
  return landed;
}

/** Pastes into the field if it has the focus, without the system's clipboard. */
export function paste({
  id,
  text,
  html,
  formatted,
}: {
  id: number;
  text: string;
  html: string;
  formatted: boolean;
}): boolean {
  const [field, focused] = [requireElement(id), focusedElement()];
  if (!focused || !isWithin(focused, field)) return false;
  if (offerPaste(focused, text, html)) return true;
  // An editor may have moved the focus to a box of its own, to catch what the browser then inserts.
  const owner = field.ownerDocument;
  const asHtml =
    html !== "" && (formatted || focusedElement() !== focused || text.split("\n").length > MAX_TYPED_LINES);
  owner.execCommand(asHtml ? "insertHTML" : "insertText", false, asHtml ? html : text);
  return true;
}

/** Turns the emptied editor's last block into a paragraph, as the browser's own editing does. */
export function resetBlock({ id }: { id: number }): void {
  requireElement(id).ownerDocument.execCommand("formatBlock", false, "p");
}

/** For many lines, each of which costs Chromium's own editing a layout. False if it is no text area. */
export function insertLines({ id, text }: { id: number; text: string }): boolean {
  const area = requireElement(id) as HTMLTextAreaElement;
  if (area.localName !== "textarea") return false;
  const { selectionStart: start, selectionEnd: end, maxLength, value } = area;
  const data = maxLength < 0 ? text : text.slice(0, Math.max(0, maxLength - value.length + end - start));
  const init = { bubbles: true, composed: true, inputType: "insertFromPaste", data };
  if (!area.dispatchEvent(new InputEvent("beforeinput", { ...init, cancelable: true }))) return true;
  area.setRangeText(data, start, end, "end");
  area.dispatchEvent(new InputEvent("input", init));
  return true;
}
