// Places in the text of a field or an editor: selecting them, and aiming the pointer at them.

import { focusedElement, isWithin, requireElement, styleOf } from "../dom/elements";

/** In code units of the field's content. */
export interface Span {
  start: number;
  end: number;
}

type Place = [node: Node, offset: number];

const UNSEEN = /[\u200b\ufeff]/;

/** In order, with a line break around each block. Placeholders and list markers are no part of the text. */
export function piecesOf(node: Node, pieces: (Text | "\n")[] = []): (Text | "\n")[] {
  if (node.nodeType === Node.TEXT_NODE) pieces.push(node as Text);
  if (node.nodeType !== Node.ELEMENT_NODE) return pieces;
  const element = node as HTMLElement;
  const { display, pointerEvents } = styleOf(element);
  if (display === "none" || (pointerEvents === "none" && element.contentEditable === "false")) return pieces;
  const isBlock = !display.startsWith("inline") && display !== "contents";
  if (isBlock || element.localName === "br") pieces.push("\n");
  for (const child of element.childNodes) piecesOf(child, pieces);
  if (isBlock) pieces.push("\n");
  return pieces;
}

export function textOf(pieces: (Text | "\n")[]): string {
  const text = pieces.map((piece) => (piece === "\n" ? piece : piece.data)).join("");
  return text.replace(new RegExp(UNSEEN, "g"), "");
}

/** Where two texts meet, `side` says which of them the place is in, and so whose format it has. */
function placeAt(field: Element, offset: number, side: "before" | "after"): Place | undefined {
  let [passed, last]: [number, Place | undefined] = [0, undefined];
  for (const piece of piecesOf(field)) {
    if (piece === "\n") {
      if (passed++ === offset && last) return last;
      last = undefined;
      continue;
    }
    for (let index = 0; index < piece.length; index++) {
      if (UNSEEN.test(piece.data.charAt(index))) continue;
      if (passed++ === offset) return side === "before" && last ? last : [piece, index];
      last = [piece, index + 1];
    }
  }
  return last;
}

function rangeOf(field: Element, { start, end }: Span, side: "before" | "after"): Range | undefined {
  const from = placeAt(field, start, start === end ? side : "after");
  const to = start === end ? from : placeAt(field, end, "before");
  if (!from || !to) return undefined;
  const range = field.ownerDocument.createRange();
  range.setStart(...from);
  range.setEnd(...to);
  return range;
}

/** False if the field has no such place, or no selection at all. */
export function selectSpan(command: Span & { id: number; side: "before" | "after" }): boolean {
  const field = requireElement(command.id) as HTMLInputElement;
  if (!field.isContentEditable) {
    if (typeof field.selectionStart !== "number") return false;
    field.setSelectionRange(command.start, command.end);
    return true;
  }
  const range = rangeOf(field, command, command.side);
  if (!range) return false;
  const { startContainer, startOffset, endContainer, endOffset } = range;
  field.ownerDocument.getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  return true;
}

/** Null if the field lacks the focus, or does not tell. */
export function selectedSpan({ id }: { id: number }): Span | null {
  const field = requireElement(id) as HTMLInputElement;
  if (!isWithin(focusedElement(), field)) return null;
  if (!field.isContentEditable) {
    const { selectionStart: start, selectionEnd: end } = field;
    return typeof start === "number" && typeof end === "number" ? { start, end } : null;
  }
  const selection = field.ownerDocument.getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  if (!range || !field.contains(range.commonAncestorContainer)) return null;
  const pieces = piecesOf(field);
  const offsetOf = (node: Node, offset: number): number => {
    const point = field.ownerDocument.createRange();
    point.setStart(node, offset);
    const isPast = (piece: Text | "\n"): boolean =>
      piece !== "\n" && piece !== node && point.comparePoint(piece, 0) < 0;
    const own = pieces.indexOf(node as Text);
    if (own < 0) return textOf(pieces.slice(0, pieces.findLastIndex(isPast) + 1)).length;
    return textOf([...pieces.slice(0, own), new Text((node as Text).data.slice(0, offset))]).length;
  };
  return {
    start: offsetOf(range.startContainer, range.startOffset),
    end: offsetOf(range.endContainer, range.endOffset),
  };
}

let aimed: { field: Element; span: Span } | undefined;

/** Until it is called without a span, the pointer goes to those words of the field. */
export function aimAtSpan({ id, span }: { id: number; span: Span | null }): void {
  aimed = span ? { field: requireElement(id), span } : undefined;
}

export function aimedWords(element: Element): Range | undefined {
  return aimed?.field === element ? rangeOf(element, aimed.span, "after") : undefined;
}
