// What a style sheet changes while the pointer is over an element's row, menu or panel.

import { addMatches, type Root, selectorSurvey } from "./sheets";

const HOVER = /(?<!\\):hover/g;

const matchesByRoot: Map<Root, Set<Element>>[] = [];

/** A test of whether an element has a rule for hovering that `applies`. */
function onHover(applies: (style: CSSStyleDeclaration) => boolean): (element: Element) => boolean {
  const survey = selectorSurvey((selector, style) =>
    selector.includes(":hover") && applies(style) ? [selector.replace(HOVER, ":is(*)")] : [],
  );
  const matches = new Map<Root, Set<Element>>();
  matchesByRoot.push(matches);
  return (element) => {
    const root = element.getRootNode() as Root;
    let elements = matches.get(root);
    if (!elements) {
      elements = new Set();
      addMatches(root, survey(root), elements);
      matches.set(root, elements);
    }
    return elements.has(element);
  };
}

export function forgetHoverRules(): void {
  for (const matches of matchesByRoot) matches.clear();
}

export const showsOnHover = onHover(
  ({ opacity, visibility, display }) => Number(opacity) > 0.3 || visibility === "visible" || !/^(none|)$/.test(display),
);

export const scrollsOnHover = onHover(({ overflowY }) => /auto|scroll/.test(overflowY));
