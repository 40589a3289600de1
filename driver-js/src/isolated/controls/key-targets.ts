// What takes keys and shows them only as it likes: a canvas, a terminal, a game.

import { focusedElement } from "../dom/elements";

const MAX_WRAPPERS = 3;

export function drawsItsInput(element: Element): boolean {
  return element.localName === "canvas" || element.getAttribute("role") === "application" || Boolean(screenOf(element));
}

/** The box for which an unseen text area collects keys. No form sends such an area, so it has no name. */
export function screenOf(element: Element): Element | undefined {
  if (element.localName !== "textarea" || element.hasAttribute("name") || !element.checkVisibility()) return undefined;
  const isSeen = element.clientHeight > 2 && element.checkVisibility({ opacityProperty: true });
  if (isSeen || !(element.matches(".xterm *") || element === focusedElement())) return undefined;
  let outer = element.parentElement;
  for (let level = 0; outer && outer.localName !== "body" && level < MAX_WRAPPERS; level++) {
    if (outer.clientHeight > 30) return outer;
    outer = outer.parentElement;
  }
  return undefined;
}
