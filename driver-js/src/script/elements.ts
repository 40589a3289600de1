// A read-only likeness of the DOM, for the functions that scripts give to `evaluate`. They run here, not in the page.

import { Flag } from "../shared/bindings";
import { Trait } from "../shared/traits";
import { askPage } from "./host";
import { offered } from "./members";
import { css } from "./selectors";
import { look, type PageElement } from "./tree";

const ADVICE = "evaluate only reads text, attributes and structure here; act through locators, as in locator.click()";

export function addressOf(text: string, base?: string): Record<string, string> | null {
  return askPage({ address: { text, base } });
}

/** As Playwright's `inputValue`: of a native select, the chosen option's value. */
export function fieldValue(element: PageElement): string | null {
  if (element.tag === "option") return element.attributes.value ?? "";
  if (element.tag === "select") return element.children.find(isChosen)?.attributes.value ?? "";
  return element.isOn === null ? element.value : (element.attribute("value") ?? "on");
}

function isChosen({ traits }: PageElement): boolean {
  return (traits & Trait.Selected) !== 0;
}

const likenesses = new WeakMap<PageElement, object>();
const orNull = (element: PageElement | undefined) => (element?.id ? likenessOf(element) : null);
const all = (elements: PageElement[]) => elements.filter(({ isShown }) => isShown).map(likenessOf);
const sibling = (element: PageElement, offset: number) => {
  const siblings = element.parent?.children ?? [];
  return orNull(siblings[siblings.indexOf(element) + offset]);
};
const matcher = (element: PageElement, selector: string) => {
  const found = new Set(css(selector)([element.tree.root]));
  return (other: PageElement) => found.has(other);
};
const resolved = (name: string) => (element: PageElement) => {
  const written = element.attribute(name);
  return written === null ? "" : (addressOf(written)?.href ?? written);
};
const reflected = (name: string) => (element: PageElement) => element.attribute(name) ?? "";

const MEMBERS: Record<string, (element: PageElement) => unknown> = {
  ...Object.fromEntries(["id", "name", "title", "alt", "placeholder"].map((name) => [name, reflected(name)])),
  className: reflected("class"),
  href: resolved("href"),
  src: resolved("src"),
  type: ({ attributes, tag }) => attributes.type ?? (tag === "input" ? "text" : tag === "select" ? "select-one" : tag),
  tagName: ({ tag }) => tag.toUpperCase(),
  nodeName: ({ tag }) => tag.toUpperCase(),
  innerText: ({ lines }) => lines,
  textContent: ({ lines }) => lines,
  text: ({ words }) => words,
  label: ({ words }) => words,
  value: (element) => fieldValue(element) ?? undefined,
  checked: ({ isOn }) => isOn === true,
  selected: isChosen,
  disabled: ({ flags }) => (flags & Flag.Disabled) !== 0,
  required: ({ flags }) => (flags & Flag.Required) !== 0,
  offsetParent: ({ parent }) => orNull(parent),
  parentElement: ({ parent }) => orNull(parent),
  parentNode: ({ parent }) => orNull(parent),
  children: ({ children }) => all(children),
  firstElementChild: ({ children }) => orNull(children[0]),
  lastElementChild: ({ children }) => orNull(children.at(-1)),
  nextElementSibling: (element) => sibling(element, 1),
  previousElementSibling: (element) => sibling(element, -1),
  cells: ({ children }) => all(children),
  rows: (element) => all(css(":scope > tr, :scope > * > tr")([element])),
  options: ({ children }) => all(children),
  selectedOptions: ({ children }) => all(children.filter(isChosen)),
  selectedIndex: ({ children }) => children.findIndex(isChosen),
  labels: ({ tree, id }) => all(tree.all.filter(({ attributes }) => attributes.for === String(id))),
  classList: (element) => {
    const names = (element.attribute("class") ?? "").split(/\s+/).filter(Boolean);
    return Object.assign(names, { contains: (name: string) => names.includes(name) });
  },
  dataset: (element) => {
    const written = (key: string) => `data-${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    return new Proxy({}, { get: (_, key) => element.attribute(written(String(key))) ?? undefined });
  },
  getAttribute: (element) => (name: string) => element.attribute(name),
  hasAttribute: (element) => (name: string) => element.attribute(name) !== null,
  querySelector: (element) => (selector: string) => orNull(css(selector)([element])[0]),
  querySelectorAll: (element) => (selector: string) => all(css(selector)([element])),
  getElementsByTagName: (element) => (tag: string) => all(css(tag)([element])),
  matches: (element) => (selector: string) => matcher(element, selector)(element),
  closest: (element) => (selector: string) => orNull(element.closest(matcher(element, selector))),
  toJSON: (element) => () => element.words,
};

const PROTOTYPE = Object.defineProperties(
  {},
  Object.fromEntries(
    Object.entries(MEMBERS).map(([name, read]) => [
      name,
      {
        get(this: { _element: PageElement }) {
          return read(this._element);
        },
      },
    ]),
  ),
);

export function likenessOf(element: PageElement): object {
  const likeness =
    likenesses.get(element) ??
    offered(Object.assign(Object.create(PROTOTYPE), { _element: element }), "element", ADVICE);
  likenesses.set(element, likeness);
  return likeness;
}

const first = (selector: string) => orNull(css(selector)([look().root])[0]);

export const documentLikeness = offered(
  {
    get title() {
      return look().title;
    },
    get body() {
      return first("body");
    },
    get documentElement() {
      return first("html");
    },
    get location() {
      return addressOf("");
    },
    readyState: "complete",
    querySelector: first,
    querySelectorAll: (selector: string) => all(css(selector)([look().root])),
    getElementById: (id: string) => first(`[id=${JSON.stringify(id)}]`),
  },
  "document",
  ADVICE,
);

/** Playwright takes a function or its source. */
export function evaluated(work: unknown, ...given: unknown[]): unknown {
  // biome-ignore lint/security/noGlobalEval: this is the sandbox, and the text is the script's own
  const value = typeof work === "string" ? globalThis.eval(work) : work;
  return typeof value === "function" ? value(...given) : value;
}
