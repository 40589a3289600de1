// Accessible names. Hidden text names a control only when nothing visible does, and then only briefly.

import { styleOf } from "../dom/elements";
import { isBlank, tidy } from "../dom/text";
import { whatHidesText } from "../layout/legibility";
import { layoutOf } from "../layout/visibility";

/** Reads the text that a person sees in an element; the walker supplies it. */
export type VisibleText = (element: Element) => string;

const MAX_UNSEEN_LABEL = 80;
const MAX_ATTRIBUTE = 300;
const DEFAULT_BUTTON_LABELS: Record<string, string> = { submit: "Submit", reset: "Reset", image: "Submit" };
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

function labelText(label: Element, visibleText: VisibleText): string {
  return attribute(label, "aria-label") || visibleText(label) || tidy(rawText(label, 1000), MAX_UNSEEN_LABEL);
}

/** The name that the author gave by ARIA. */
export function ariaName(element: Element, visibleText: VisibleText): string {
  const references = element.getAttribute("aria-labelledby");
  if (references) {
    const root = element.getRootNode() as Document | ShadowRoot;
    // A select that lists itself would be renamed by each choice.
    const isValue = (label: Element): boolean => label === element && element.getAttribute("role") === "combobox";
    const labels = references
      .split(/\s+/)
      .flatMap((id) => root.getElementById(id) ?? [])
      .filter((it) => !isValue(it));
    const hasOwnWords = (): boolean =>
      !/box$|slider|spinbutton/.test(element.getAttribute("role") ?? "") && /\p{L}{2}/u.test(rawText(element, 200));
    const read = (label: Element): string => visibleText(label) || (hasOwnWords() ? "" : labelText(label, visibleText));
    const name = tidy([...new Set(labels.map((label) => attribute(label, "aria-label") || read(label)))].join(" "));
    if (name) return name;
  }
  return attribute(element, "aria-label");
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

/** The name that HTML gives a control: its labels, or an input button's value. */
export function nativeName(element: Element, visibleText: VisibleText): string {
  if (!("labels" in element) && !element.localName.includes("-"))
    return element.localName === "area" ? attribute(element, "alt") : "";
  const { type, localName } = element as HTMLInputElement;
  if (localName === "input" && /^(button|submit|reset|image)$/.test(type)) {
    const own = (type === "image" && attribute(element, "alt")) || attribute(element, "value");
    if (own) return own;
  }
  const labelled = tidy(
    labelsOf(element)
      .map((label) => labelText(label, visibleText))
      .join(" "),
  );
  if (labelled || localName !== "input") return labelled;
  return type === "file" ? "Choose File" : (DEFAULT_BUTTON_LABELS[type] ?? "");
}

/** Labels for screen readers are clipped or moved away. Text that is merely made invisible labels only an icon. */
function isLabel(text: Text, control: Element): boolean {
  if (isBlank(text.data) || !text.parentElement) return true;
  const layout = layoutOf(text.parentElement);
  const technique = layout.gone ?? whatHidesText(layout, text, false) ?? "";
  if (!/same-colour|tiny-font|opacity|filter|transform/.test(technique)) return true;
  const draws = (element: Element): boolean =>
    /^(svg|img|canvas)$/.test(element.localName) ||
    styleOf(element).backgroundImage !== "none" ||
    ["::before", "::after"].some((pseudo) => styleOf(element, pseudo).content !== "none");
  return [control, ...control.querySelectorAll("*")].slice(0, 20).some(draws);
}

/** For a control that shows no text: its generated content, or a label meant for screen readers. */
export function unseenName(element: Element): string {
  const generated = (pseudo: string): string => /^"(.*)"$/.exec(styleOf(element, pseudo).content)?.[1] ?? "";
  const forReaders = (node: Node): string => {
    if (node.nodeType === Node.TEXT_NODE) return isLabel(node as Text, element) ? (node as Text).data : "";
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const child = node as Element;
    const { display, visibility } = styleOf(child);
    if (display === "none" || visibility !== "visible" || child.getAttribute("aria-hidden") === "true") return "";
    return (
      child.getAttribute("aria-label") ?? child.getAttribute("alt") ?? [...child.childNodes].map(forReaders).join("")
    );
  };
  return (
    tidy([...element.childNodes].map(forReaders).join(""), MAX_UNSEEN_LABEL) ||
    tidy(generated("::before") + generated("::after"), 40)
  );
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
