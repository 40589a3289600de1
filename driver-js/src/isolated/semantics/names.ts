// The raw stuff of names: attributes, text whether shown or not, labels, and what markup hints at.

import { isBlank, tidy } from "../dom/text";

const MAX_ATTRIBUTE = 300;
const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|ti|ri|ph|lucide|glyphicon|octicon|(?:[a-z]+-)?icon|ico|i)[-_]+([a-z][\w-]*)|([a-z]{3,})[-_]icon(?![\w-])/gi;
const ICON_MODIFIER = /^(solid|regular|light|brands|fw|lg|sm|xs|small|large|\dx|button|btn|only|wrapper|container)$/;

export function attribute(element: Element, name: string): string {
  return tidy(element.getAttribute(name), MAX_ATTRIBUTE);
}

/** All text under a node, shown or not, without scripts or fields' contents. */
export function rawText(root: Node, limit: number): string {
  if (root.nodeType === Node.TEXT_NODE) return (root as Text).data;
  if (/^(script|style|noscript|template|select|textarea)$/.test((root as Element).localName ?? "")) return "";
  let text = "";
  const parent = (root as Element).shadowRoot ?? root;
  for (let child = parent.firstChild; child && text.length < limit; child = child.nextSibling) {
    const part = rawText(child, limit - text.length);
    if (!isBlank(part)) text += `${part} `;
  }
  return text;
}

const labelIndexes = new Map<Node, Map<Element, HTMLLabelElement[]>>();

export function forgetLabels(): void {
  labelIndexes.clear();
}

/** `element.labels` searches the whole document each time, which is quadratic on a long form. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  let index = labelIndexes.get(root);
  if (!index) {
    index = new Map();
    for (const label of root.querySelectorAll("label")) {
      if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
    }
    labelIndexes.set(root, index);
  }
  return index.get(element) ?? [];
}

/** What an icon's classes, sprite or file name suggest, such as "trash". */
export function iconHint(element: Element): string {
  for (const [, prefixed, suffixed] of (element.getAttribute("class") ?? "").matchAll(ICON_CLASS)) {
    const word = prefixed ?? suffixed ?? "";
    if (!ICON_MODIFIER.test(word) && word === word.toLowerCase()) return tidy(word, 30);
  }
  const tested = /^([A-Z]\w+)Icon$/.exec(element.getAttribute("data-testid") ?? "")?.[1];
  if (tested) return tidy(tested.replace(/\B[A-Z]/g, " $&").toLowerCase(), 30);
  const source = element.getAttribute("src") ?? element.querySelector("use")?.getAttribute("href") ?? "";
  const file = source.startsWith("data:") ? undefined : /([\w-]{2,30})(\.\w+)?(\?.*)?$/.exec(source.slice(-200))?.[1];
  return tidy(element.getAttribute("data-icon") ?? file, 30);
}

export function controlHint(element: Element): string {
  // A framework numbers its ids afresh at each redraw.
  const id = /\d{3}|\d\W\d|^[:«_]/.test(element.id) ? "" : element.id;
  const own = iconHint(element) || attribute(element, "name") || attribute(element, "data-testid") || id;
  // Generated and framework class names say nothing.
  const isWord = (name: string): boolean =>
    /^[a-z]+([-_]+[a-z]+)*$/.test(name) && !/^(btn|button|css|sc|form)\b/.test(name);
  return tidy(own || [...element.classList].find(isWord), 30);
}

const ACTION_ATTRIBUTES = "tooltip tooltip-content tip title original-title bs-original-title action command cmd".split(
  " ",
);

/** What a tooltip or a script's hook calls a control that is only an icon. */
export function actionHint(element: Element): string {
  const said = ACTION_ATTRIBUTES.map((name) => attribute(element, `data-${name}`)).find((text) =>
    /\p{L}{2}/u.test(text),
  );
  // Stimulus writes `click->list#remove`.
  if (said) return tidy(said.replace(/^.*->.*#/, ""), 40);
  const drawing = element.querySelector("svg,i");
  const sprite = drawing?.querySelector("use")?.getAttribute("xlink:href")?.split("#")[1];
  const named = /\b(?:feather|tabler|svg)-([a-z][a-z-]+)/.exec(drawing?.getAttribute("class") ?? "")?.[1];
  return tidy(sprite ?? (named === "icon" || named?.startsWith("inline") ? "" : named), 40);
}
