// Reads code editors' own models, and pastes. Events are made here, since Firefox hides an isolated world's clipboard
// data from the page.

import * as signal from "../../shared/signals";
import { listen } from "./listeners";

// Taken now, because the page may replace it later.
const after = setTimeout.bind(window);
const PASTE_MS = 3000;

interface Model {
  getValue(): string;
}
interface View {
  state: { doc: object };
}
/** What each editor leaves on its elements. */
interface EditorElement extends Element {
  CodeMirror?: Model;
  env?: { editor?: Model };
  cmView?: { view?: View };
  cmTile?: { view?: View };
}
interface MonacoGlobal {
  monaco?: { editor?: { getEditors?(): (Model & { getDomNode(): Element | null })[] } };
}

function modelText(field: EditorElement): string | undefined {
  const view = (field.cmTile ?? field.cmView)?.view;
  if (view) return String(view.state.doc);
  const editor = field.closest<EditorElement>(".CodeMirror,.ace_editor,.monaco-editor");
  const monacos = (window as MonacoGlobal).monaco?.editor?.getEditors?.();
  const model = editor?.CodeMirror ?? editor?.env?.editor ?? monacos?.find((it) => it.getDomNode() === editor);
  return model?.getValue();
}

/** Whether the page prevented the event's default. */
function send(target: Element, event: Event, extra: object = {}): boolean {
  // Some editors work on a copy of the event.
  for (const [name, value] of Object.entries(extra)) Object.defineProperty(event, name, { value, enumerable: true });
  return !target.dispatchEvent(event);
}

const CANCELABLE = { bubbles: true, cancelable: true, composed: true };

function shortcut(field: Element, letter: string): boolean {
  const held = /Mac/.test(navigator.userAgent) ? { metaKey: true } : { ctrlKey: true };
  const key = { key: letter.toLowerCase(), code: `Key${letter}`, keyCode: letter.charCodeAt(0) };
  return send(field, new KeyboardEvent("keydown", { ...CANCELABLE, ...held, ...key }));
}

/** A bundled Monaco shows its model to nobody, but it copies what is selected. The clipboard is not touched. */
function copiedText(field: Element): string | undefined {
  if (!shortcut(field, "A")) return undefined;
  const clipboardData = new DataTransfer();
  send(field, new ClipboardEvent("copy", CANCELABLE), { clipboardData });
  // This takes the selection back.
  if (!shortcut(field, "U"))
    send(field, new KeyboardEvent("keydown", { ...CANCELABLE, key: "ArrowRight", keyCode: 39 }));
  // With nothing to select, it copies its empty line.
  if (clipboardData.getData("vscode-editor-data").includes('"isFromEmptySelection":true')) return "";
  return clipboardData.types.includes("text/plain") ? clipboardData.getData("text/plain") : undefined;
}

/** An editor that also asks the system's clipboard must not get the person's, nor wait for Firefox's prompt. */
function hideClipboard(): void {
  const { clipboard } = navigator;
  if (!clipboard || Object.hasOwn(clipboard, "read")) return;
  const value = (): Promise<never> => Promise.reject(new DOMException("Read permission denied.", "NotAllowedError"));
  Object.defineProperty(clipboard, "read", { value, configurable: true });
  after(() => Reflect.deleteProperty(clipboard, "read"), PASTE_MS);
}

/** The two events by which a browser offers a paste to the page. */
function paste(target: Element, { text, html }: { text: string; html: string }): boolean {
  hideClipboard();
  const data = new DataTransfer();
  data.setData("text/plain", text);
  // An editor may take bare paragraphs for plain text, and join them. Parsing drops the empty head.
  if (html) data.setData("text/html", `<head></head>${html}`);
  if (send(target, new ClipboardEvent("paste", CANCELABLE), { clipboardData: data })) return true;
  const input = new InputEvent("beforeinput", { ...CANCELABLE, inputType: "insertFromPaste" });
  return (target as HTMLElement).isContentEditable && send(target, input, { dataTransfer: data });
}

export function serveEditors(): void {
  const answer = (event: Event): void => {
    const field = event.composedPath()[0] as Element;
    const detail = modelText(field) ?? ((event as CustomEvent).detail === "copy" ? copiedText(field) : undefined);
    if (typeof detail === "string") dispatchEvent(new CustomEvent(signal.CODE, { detail }));
  };
  const offer = (event: Event): void => {
    if (paste(event.composedPath()[0] as Element, JSON.parse((event as CustomEvent).detail))) event.preventDefault();
  };
  listen(signal.ASK_CODE, answer, true);
  listen(signal.PASTE, offer, true);
}
