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

let carrier: HTMLInputElement | undefined;

/** An input of our own for the driver to fill. Its files stay on the disk, however large they are. */
export function dropCarrier({ id }: { id: number }): Element {
  const owner = requireElement(id).ownerDocument;
  if (carrier?.ownerDocument === owner && carrier.isConnected) return carrier;
  carrier = Object.assign(owner.createElement("input"), { type: "file", multiple: true, hidden: true });
  for (const name of ["input", "change"]) carrier.addEventListener(name, (event) => event.stopPropagation());
  return owner.documentElement.appendChild(carrier);
}

/** Drags the carrier's files onto an element. False if it takes no drop. */
export function dropCarried({ id }: { id: number }): boolean {
  const dataTransfer = new DataTransfer();
  for (const file of carrier?.files ?? []) dataTransfer.items.add(file);
  carrier?.remove();
  carrier = undefined;
  const zone = requireElement(id);
  const { left, top, width, height } = zone.getBoundingClientRect();
  const init = {
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: left + width / 2,
    clientY: top + height / 2,
  };
  const isTaken = (type: string): boolean => !zone.dispatchEvent(new DragEvent(type, { ...init, dataTransfer }));
  isTaken("dragenter");
  const accepts = isTaken("dragover");
  isTaken(accepts ? "drop" : "dragleave");
  return accepts;
}

/** The input that was last described, for the driver to fill. */
export function fileInput(): Element {
  if (!described?.isConnected) throw new Error("the file input has left the page");
  return described;
}
