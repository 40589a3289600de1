// Finds the style rules of one kind, once for each sheet.

export type Root = Document | ShadowRoot;

/** `pick` gives the selector to keep for a rule, if any. The result gives those of all of a root's sheets. */
export function selectorSurvey(
  pick: (selector: string, style: CSSStyleDeclaration) => string[],
): (root: Root) => string[] {
  const bySheet = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();
  const inRules = (rules: CSSRuleList): string[] =>
    [...rules].flatMap((rule) => {
      const { selectorText, style, cssRules, styleSheet } = rule as Partial<CSSStyleRule & CSSImportRule>;
      if (styleSheet) return inSheet(styleSheet);
      if (selectorText === undefined || !style) return cssRules ? inRules(cssRules) : [];
      return pick(selectorText, style);
    });
  const inSheet = (sheet: CSSStyleSheet): string[] => {
    try {
      let known = bySheet.get(sheet);
      if (known?.rules !== sheet.cssRules.length) {
        known = { rules: sheet.cssRules.length, selectors: inRules(sheet.cssRules) };
        bySheet.set(sheet, known);
      }
      return known.selectors;
    } catch {
      return []; // Another origin's sheet cannot be read.
    }
  };
  return (root) => [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(inSheet);
}

export function addMatches(root: Root, selectors: string[], into: Set<Element>): void {
  for (const selector of selectors) {
    try {
      for (const element of root.querySelectorAll(selector)) into.add(element);
    } catch {
      // Some selectors mean something only in a sheet.
    }
  }
}
