// Says what an element that another tool selected is, in any frame, and how the top frame's reader can find it.

import type { Identity } from "../../shared/bindings";
import { facts, labelOf } from "../acting/facts";
import { frameDocument } from "../dom/elements";
import { controlHint } from "../semantics/names";
import { roleOf } from "../semantics/roles";

/** An index among the parent's children, or a step into a shadow root or a frame. */
export type Path = (number | "shadow" | "frame")[];

/** Whether this frame, and each one above it, has the top frame's origin. */
export function sharesOrigin(view: Window = window): boolean {
  return view === view.parent || (view.frameElement !== null && sharesOrigin(view.parent));
}

function pathTo(element: Element): Path | null {
  const path: Path = [];
  let node: Node | null = element;
  while (node && node !== window.top?.document) {
    const parent: ParentNode | null = node.parentNode;
    const host: Element | undefined = (node as ShadowRoot).host;
    path.unshift(parent ? [...parent.children].indexOf(node as Element) : host ? "shadow" : "frame");
    node = parent ?? host ?? (node as Document).defaultView?.frameElement ?? null;
  }
  return node && path;
}

export function atPath(path: Path): Element[] {
  let node: ParentNode | null | undefined = document;
  for (const step of path) {
    if (!node) return [];
    if (step === "shadow") node = (node as Element).shadowRoot;
    else node = step === "frame" ? frameDocument(node as Element) : node.children[step];
  }
  return node ? [node as Element] : [];
}

export function identity(element: Element, byKey: boolean): Identity {
  const control = (element.closest("label")?.control ?? element) as HTMLInputElement;
  return {
    path: sharesOrigin() ? pathTo(element) : null,
    role: roleOf(control),
    name: labelOf(control) || controlHint(control),
    password: control.type === "password" || (element as HTMLInputElement).type === "password",
    facts: facts(element, byKey),
  };
}
