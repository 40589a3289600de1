// Code editors, which draw their lines themselves and keep their own selection.

import { focusedElement } from "../dom/elements";
import { askCode } from "../dom/hook-client";

/** What takes the keys, in CodeMirror 5 and 6, Monaco and Ace. */
const FIELDS = [
  ".CodeMirror > div > textarea",
  ".CodeMirror-code[contenteditable]",
  ".cm-content",
  ".monaco-editor .inputarea",
  ".monaco-editor .native-edit-context",
  ".ace_text-input",
].join();
const EDITORS = ".CodeMirror,.cm-editor,.monaco-editor,.ace_editor";
const LINES = ".CodeMirror-line,.view-line,.ace_line,.cm-line";

export interface Code {
  text: string;
  /** False if it is only what is drawn, and more lies off the screen. */
  isWhole: boolean;
}

/** Text that an editor copied, for as long as it draws the same. */
const copies = new WeakMap<Element, { text: string; look: string }>();

/** The editor of which this is the field. */
export function codeEditorOf(element: Element): Element | null {
  const mayBe =
    element.localName === "textarea" || element.hasAttribute("role") || element.hasAttribute("contenteditable");
  return mayBe && element.matches(FIELDS) ? element.closest(EDITORS) : null;
}

function drawnText(editor: Element): string {
  // Monaco reuses its lines' elements in any order.
  const top = (line: HTMLElement): number => Number.parseFloat(line.style.top) || 0;
  const lines = [...editor.querySelectorAll<HTMLElement>(LINES)].sort((a, b) => top(a) - top(b));
  return lines.map((line) => line.textContent.replaceAll("\u200b", "").replaceAll("\u00a0", " ")).join("\n");
}

function wholeHeight(editor: Element): number {
  return editor.querySelector(".cm-content,.CodeMirror-sizer,.view-lines,.ace_scrollbar-inner")?.clientHeight ?? 0;
}

function drawsOnlyPart(editor: Element): boolean {
  const drawn = [...editor.querySelectorAll(LINES)].reduce((sum, line) => sum + line.clientHeight, 0);
  // An editor may leave a screen's room after its last line.
  return drawn >= editor.clientHeight - 40 && wholeHeight(editor) > drawn + 20;
}

function lookOf(editor: Element): string {
  return `${wholeHeight(editor)} ${drawnText(editor)}`;
}

/** Changes nothing on the page. */
export function codeIn(field: Element, editor: Element): Code {
  const copy = copies.get(editor);
  const text = askCode(field, false) ?? (copy?.look === lookOf(editor) ? copy.text : undefined);
  return text === undefined ? { text: drawnText(editor), isWhole: !drawsOnlyPart(editor) } : { text, isWhole: true };
}

/** Lends the editor the focus, if that is the only way to its whole text. */
export function exactCodeIn(field: HTMLElement, editor: Element): Code {
  const modelled = askCode(field, false);
  if (modelled !== undefined) return { text: modelled, isWhole: true };
  // With nothing selected, an editor would copy a line break.
  if (drawnText(editor) === "") return { text: "", isWhole: true };
  const holder = focusedElement() as HTMLElement | null;
  field.focus({ preventScroll: true });
  const text = askCode(field, true);
  if (holder !== field) {
    field.blur();
    holder?.focus({ preventScroll: true });
  }
  if (text === undefined) return { text: drawnText(editor), isWhole: false };
  copies.set(editor, { text, look: lookOf(editor) });
  return { text, isWhole: true };
}
