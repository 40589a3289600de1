// What a text field or an editor holds, for reading back what was written.

import type { FieldContent } from "../../shared/bindings";
import { chipsBefore } from "../controls/chips";
import { codeEditorOf, codeIn, exactCodeIn } from "../controls/code-editors";
import { codeFields } from "../controls/secret-fields";
import { requireElement, styleOf } from "../dom/elements";
import { isEditingHost } from "../semantics/roles";
import { forgetSnapshot } from "../snapshot/snapshot";
import { piecesOf, textOf } from "./passages";

const MAX_HOSTS = 2000;
const FORMATS = { heading: "h1,h2,h3,h4,h5,h6", list: "li", link: "a[href]", bold: "b,strong" };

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
  const text = hosts.map((host) => textOf(piecesOf(host))).join("\n");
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

/** A bare "en" says nothing of the order, and many sites leave it in place. */
export function putsDayFirst({ id }: { id: number }): boolean | null {
  const language = requireElement(id).closest("[lang]")?.getAttribute("lang")?.replaceAll("_", "-");
  if (!language || language === "en") return null;
  const parts = new Intl.DateTimeFormat(language).formatToParts().map(({ type }) => type);
  return parts.indexOf("day") < parts.indexOf("month");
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
