// What a text field or an editor holds, for reading back what was written.

import type { FieldContent } from "../../shared/bindings";
import { chipsBefore } from "../controls/chips";
import { codeEditorOf, codeIn, exactCodeIn } from "../controls/code-editors";
import { codeFields } from "../controls/secret-fields";
import { requireElement, styleOf } from "../dom/elements";
import { isEditingHost } from "../semantics/roles";
import { forgetSnapshot } from "../snapshot/snapshot";

const MAX_HOSTS = 2000;
const FORMATS = { heading: "h1,h2,h3,h4,h5,h6", list: "li", link: "a[href]", bold: "b,strong" };

/** A line for each block. Placeholders and list markers are no part of the text. */
function richText(node: Node): string {
  if (node.nodeType === Node.TEXT_NODE) return (node as Text).data;
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  const element = node as HTMLElement;
  if (element.localName === "br") return "\n";
  const { display, pointerEvents } = styleOf(element);
  if (display === "none" || (pointerEvents === "none" && element.contentEditable === "false")) return "";
  const text = [...element.childNodes].map(richText).join("");
  return display.startsWith("inline") || display === "contents" ? text : `\n${text}\n`;
}

/** A name for each part that has a format. */
function formatsIn(hosts: Element[], areBlocks: boolean): string[] {
  const isBold = (part: Element): boolean => Number(styleOf(part).fontWeight) >= 600;
  const parts = (format: string, selector: string, host: Element): Element[] => [
    ...host.querySelectorAll(selector),
    // A block editor's host may be the heading itself, or lie in the list's item.
    ...(areBlocks && host.matches(`${selector},:is(${selector}) > *`) ? [host] : []),
    ...(format === "bold" ? [...host.querySelectorAll("span[style],span[class]")].filter(isBold) : []),
  ];
  return Object.entries(FORMATS).flatMap(([format, selector]) =>
    hosts.flatMap((host) => parts(format, selector, host)).map(() => format),
  );
}

function ofHosts(hosts: Element[], areBlocks: boolean): FieldContent {
  const text = hosts
    .map(richText)
    .join("\n")
    .replace(/[\u200b\ufeff]/g, "");
  return { text: text.toWellFormed(), isExact: true, endsInCompletion: false, formats: formatsIn(hosts, areBlocks) };
}

export function fieldContent({ id }: { id: number }): FieldContent {
  const field = requireElement(id) as HTMLInputElement;
  const editor = codeEditorOf(field);
  if (editor) {
    if (!codeIn(field, editor).isWhole) forgetSnapshot();
    const { text, isWhole } = exactCodeIn(field, editor);
    return { text: text.toWellFormed(), isExact: isWhole, endsInCompletion: false, formats: [] };
  }
  if (field.isContentEditable || typeof field.value !== "string") return ofHosts([field], false);
  const { value, selectionStart, selectionEnd } = field;
  const endsInCompletion = Boolean(selectionStart) && selectionStart !== selectionEnd && selectionEnd === value.length;
  return { text: value.toWellFormed(), isExact: true, endsInCompletion, formats: [] };
}

export function markSecret({ id }: { id: number }): void {
  codeFields.add(requireElement(id));
  forgetSnapshot();
}

export function chips({ id }: { id: number }): string[] {
  return chipsBefore(requireElement(id));
}

export function editorMarkup({ id }: { id: number }): string {
  return requireElement(id).innerHTML.toWellFormed();
}

/** All the editable text of the element's document: a block editor spreads one paste over many hosts. */
export function editorsContent({ id }: { id: number }): FieldContent {
  const root = requireElement(id).getRootNode() as Document | ShadowRoot;
  return ofHosts([...root.querySelectorAll("[contenteditable]")].filter(isEditingHost).slice(0, MAX_HOSTS), true);
}
