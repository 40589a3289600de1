// Playwright's ways to find elements, each a function from the elements to look in to those that fit.

import { Flag } from "../shared/bindings";
import { Trait } from "../shared/traits";
import { type PageElement, squeeze } from "./tree";

export type Finder = (scopes: PageElement[]) => PageElement[];
export type Words = string | RegExp;
type Test = (element: PageElement) => boolean;

export interface RoleOptions {
  name?: Words;
  exact?: boolean;
  checked?: boolean;
  disabled?: boolean;
  expanded?: boolean;
  pressed?: boolean;
  selected?: boolean;
  level?: number;
}

const TAG_ROLES: Record<string, string | undefined> = {
  p: "paragraph",
  option: "option",
  thead: "rowgroup",
  tbody: "rowgroup",
  tfoot: "rowgroup",
  hr: "separator",
  figure: "figure",
  code: "code",
  strong: "strong",
  em: "emphasis",
  time: "time",
};
/** Tried only where no element has the role that was asked for. */
const LIKE_ROLES: Record<string, string[] | undefined> = {
  textbox: ["searchbox"],
  cell: ["gridcell"],
  table: ["grid", "treegrid"],
  dialog: ["alertdialog", "overlay"],
  image: ["img"],
};
const NAMED_BY_CONTENT = /^(row|cell|gridcell|columnheader|rowheader|option|heading|tooltip|listitem|button|link)$/;

export function inOrder(elements: Iterable<PageElement>): PageElement[] {
  return [...new Set(elements)].sort((a, b) => a.index - b.index);
}

export function inside(scopes: PageElement[]): PageElement[] {
  const found: PageElement[] = [];
  let done = 0;
  for (const { tree, index, end } of scopes) {
    for (let at = Math.max(done, index + 1); at < end; at++) {
      const element = tree.all[at] as PageElement;
      if (element.isShown) found.push(element);
    }
    done = Math.max(done, end);
  }
  return found;
}

/** A string fits a part of a text in any case, or with `exact` the whole of it. */
export function fits(words: Words, exact = false): (text: string) => boolean {
  if (words instanceof RegExp) return (text) => text.search(words) >= 0;
  if (words === undefined || words === null) throw new TypeError(`a locator was given ${words} as its text`);
  const wanted = squeeze(String(words));
  const lower = wanted.toLowerCase();
  return exact ? (text) => text === wanted : (text) => text.toLowerCase().includes(lower);
}

/** By the first of the tests that any element passes. */
function firstThatFinds(elements: PageElement[], ...tests: Test[]): PageElement[] {
  for (const test of tests) {
    const found = elements.filter(test);
    if (found.length > 0) return found;
  }
  return [];
}

function roleOf({ role, tag, parent }: PageElement): string {
  if (role === "columnheader" && tag === "th" && parent?.parent?.tag !== "thead") {
    if (parent?.children.some((cell) => cell.tag === "td")) return "rowheader";
  }
  return role || (TAG_ROLES[tag] ?? "");
}

function contentName(element: PageElement): string {
  const piece = (part: PageElement | string): string => {
    if (typeof part === "string") return part;
    if (part.awaitsHover && !element.awaitsHover) return "";
    if (part.isControl || part.shownRole === "img") return ` ${part.value ?? part.name} `;
    return part.traits & (Trait.Block | Trait.Cell) ? ` ${contentName(part)} ` : contentName(part);
  };
  return element.content.map(piece).join("");
}

function nameOf(element: PageElement): string {
  const own = element.name || element.attributes["aria-label"];
  const content = () => (NAMED_BY_CONTENT.test(roleOf(element)) ? squeeze(contentName(element)) : "");
  return squeeze(own || content() || (element.attributes.title ?? ""));
}

function hasStates({ checked, disabled, expanded, pressed, selected, level }: RoleOptions): Test {
  const is = (wanted: unknown, actual: unknown) => wanted === undefined || wanted === actual;
  return (element) => {
    const has = (flag: number) => (element.flags & flag) !== 0;
    return (
      is(checked, element.isOn) &&
      is(disabled, has(Flag.Disabled)) &&
      is(expanded, has(Flag.Expanded | Flag.Collapsed) ? has(Flag.Expanded) : null) &&
      is(pressed, has(Flag.Pressed)) &&
      is(selected, has(Flag.Selected) || (element.traits & Trait.Selected) !== 0) &&
      is(level, element.level)
    );
  };
}

export function byRole(role: string, options: RoleOptions = {}): Finder {
  const isWanted = options.name === undefined ? undefined : fits(options.name, options.exact);
  const among = (roles: string[]) => (element: PageElement) =>
    roles.includes(roleOf(element)) || (roles.includes(element.shownRole) && element.shownRole !== element.role);
  const [hasRole, hasLikeRole] = [among([role]), among(LIKE_ROLES[role] ?? [])];
  const isNamed: Test = (element) => !isWanted || isWanted(nameOf(element));
  return (scopes) =>
    firstThatFinds(
      inside(scopes)
        .filter((element) => hasRole(element) || hasLikeRole(element))
        .filter(hasStates(options)),
      (element) => hasRole(element) && !(element.traits & Trait.Unspoken) && isNamed(element),
      isNamed,
      ({ otherName }) => otherName !== "" && isWanted?.(otherName) === true,
    );
}

/** The innermost elements whose text fits. */
export function byText(words: Words, exact = false): Finder {
  const isWanted = fits(words, exact);
  // An element without the words has no descendant with them.
  const mayHold = words instanceof RegExp ? () => true : fits(words);
  const search = (element: PageElement, found: PageElement[]): PageElement[] => {
    if (element.tag === "select" || !element.isShown || !mayHold(element.words)) return found;
    for (const child of element.children) search(child, found);
    const isInnermost = () => !element.children.some((child) => isWanted(child.words));
    if (element.id !== 0 && isWanted(element.words) && isInnermost()) found.push(element);
    return found;
  };
  // What awaits the pointer is not in the text of what holds it.
  const awaiting = (scopes: PageElement[]) => inside(scopes).filter((it) => it.awaitsHover && !it.parent?.awaitsHover);
  return (scopes) => inOrder([...scopes, ...awaiting(scopes)].flatMap((scope) => search(scope, [])));
}

export function byLabel(words: Words, exact = false): Finder {
  const isWanted = fits(words, exact);
  const isField = ({ isControl, value, isOn, tag }: PageElement) =>
    isControl && (value !== null || isOn !== null || tag === "input");
  const isLabelled: Test = (element) => {
    const { name, attributes } = element;
    const isButton = element.role === "button" && attributes.type !== "file";
    if (isField(element) && !isButton && name !== attributes.placeholder) return name !== "" && isWanted(squeeze(name));
    return attributes["aria-label"] !== undefined && isWanted(attributes["aria-label"]);
  };
  return (scopes) =>
    firstThatFinds(
      inside(scopes),
      isLabelled,
      (element) => isField(element) && [element.name, element.otherName].some((name) => name && isWanted(name)),
      // Such as a dialog or a group that another element names.
      ({ name, isControl, role }) => !isControl && !/^(heading|img)$/.test(role) && name !== "" && isWanted(name),
    );
}

export function byAttribute(names: string[], words: Words, exact = false): Finder {
  const isWanted = fits(words, exact);
  const has: Test = ({ attributes }) => names.some((name) => attributes[name] && isWanted(attributes[name]));
  return (scopes) => inside(scopes).filter(has);
}

export function nth(index: number): Finder {
  return (found) => [found.at(index)].filter((element) => element !== undefined);
}
