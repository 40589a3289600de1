// File inputs, which pages usually hide.

import type { FileInput } from "../../shared/bindings";
import { isDisabled } from "../controls/states";
import { everyNode, findElement, requireElement } from "../dom/elements";
import { tidy } from "../dom/text";

let described: HTMLInputElement | undefined;

function isFileInput(node: Node | null): node is HTMLInputElement {
  return (node as Element | null)?.localName === "input" && (node as HTMLInputElement).type === "file";
}

/** The one file input that an element is, labels or holds; without an element, the page's only one. */
export function describeFileInput({ id }: { id?: number | null }): FileInput | null {
  const element = id ? findElement(id) : undefined;
  const near = element && [element, (element as HTMLLabelElement).control, ...element.querySelectorAll("input")];
  const inputs = [...new Set<Node | null>(id ? near : everyNode(document))].filter(isFileInput);
  described = inputs.length === 1 ? inputs[0] : undefined;
  if (!described) return null;
  return { multiple: described.multiple, disabled: isDisabled(described), accept: tidy(described.accept, 200) };
}

export function dropZone({ id }: { id: number }): Element {
  return requireElement(id);
}

/** The input that was last described, for the driver to fill. */
export function fileInput(): Element {
  if (!described?.isConnected) throw new Error("the file input has left the page");
  return described;
}
