// Which hidden elements a style sheet shows while the pointer is over their row or menu.

import { addMatches, type Root, selectorSurvey } from "../layout/sheets";

const HOVER = /(?<!\\):hover/g;

const revealing = selectorSurvey((selector, style) => {
  if (!selector.includes(":hover")) return [];
  const shows = Number(style.opacity) > 0.3 || style.visibility === "visible" || !/^(none|)$/.test(style.display);
  return shows ? [selector.replace(HOVER, ":is(*)")] : [];
});
const revealed = new Map<Root, Set<Element>>();

export function forgetHoverRules(): void {
  revealed.clear();
}

export function showsOnHover(element: Element): boolean {
  const root = element.getRootNode() as Root;
  let elements = revealed.get(root);
  if (!elements) {
    elements = new Set();
    addMatches(root, revealing(root), elements);
    revealed.set(root, elements);
  }
  return elements.has(element);
}
