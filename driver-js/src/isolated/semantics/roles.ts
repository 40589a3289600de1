// An element's ARIA role, written or implied, and the kind of node that the role makes.

import { Kind } from "../../shared/bindings";
import { closestRendered, renderedParent } from "../dom/elements";

function table<T>(groups: [T, string][]): Map<string, T> {
  return new Map(groups.flatMap(([value, keys]) => keys.split(" ").map((key): [string, T] => [key, value])));
}

const KINDS = table<number>([
  [Kind.Control, "button link checkbox radio switch textbox searchbox combobox listbox option slider spinbutton"],
  [Kind.Control, "tab menuitem menuitemcheckbox menuitemradio treeitem progressbar meter"],
  [Kind.Region, "main navigation banner contentinfo complementary search region form dialog alertdialog"],
  [Kind.Block, "article group radiogroup tablist tabpanel menu menubar toolbar tree alert status log timer tooltip"],
  [Kind.Block, "figure feed paragraph caption term definition note application document separator"],
  [Kind.Heading, "heading"],
  [Kind.Image, "img"],
  [Kind.List, "list"],
  [Kind.Item, "listitem"],
  [Kind.Table, "table grid treegrid"],
  [Kind.Row, "row"],
  [Kind.Cell, "cell gridcell columnheader rowheader"],
  [Kind.Quote, "blockquote"],
]);

const TAG_ROLES = table<string>([
  ["button", "button summary"],
  ["textbox", "textarea"],
  ["heading", "h1 h2 h3 h4 h5 h6"],
  ["list", "ul ol menu"],
  ["listitem", "li"],
  ["table", "table"],
  ["row", "tr"],
  ["cell", "td"],
  ["main", "main"],
  ["navigation", "nav"],
  ["complementary", "aside"],
  ["search", "search"],
  ["form", "form"],
  ["dialog", "dialog"],
  ["article", "article"],
  ["group", "fieldset details"],
  ["img", "img"],
  ["blockquote", "blockquote"],
  ["progressbar", "progress"],
  ["meter", "meter"],
  ["status", "output"],
  ["caption", "caption"],
  ["term", "dt"],
  ["definition", "dd"],
]);

const INPUT_ROLES = table<string>([
  ["button", "button submit reset image file"],
  ["checkbox", "checkbox"],
  ["radio", "radio"],
  ["slider", "range"],
  ["spinbutton", "number"],
  ["searchbox", "search"],
]);

const SECTIONING = "article,aside,main,nav,section,[role=main],[role=article],[role=region]";
const KEPT_WHEN_EDITABLE = /^(combobox|searchbox|spinbutton|cell|gridcell|columnheader|rowheader)$/;
const FOCUSABLE = "a[href],button,input,select,textarea,[tabindex]";

export function kindOf(role: string): number | undefined {
  return KINDS.get(role);
}

export function isControl(element: Element): boolean {
  return kindOf(roleOf(element)) === Kind.Control;
}

export function roleOf(element: Element): string {
  const role = writtenRole(element) ?? impliedRole(element);
  // Block editors call each block a document, a heading or a group. To whoever acts, it is a place to type.
  return isEditingHost(element) && !KEPT_WHEN_EDITABLE.test(role) ? "textbox" : role;
}

function writtenRole(element: Element): string | undefined {
  for (const written of element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? []) {
    if (written === "image") return "img";
    if (KINDS.has(written)) return written;
    if ((written === "none" || written === "presentation") && !element.matches(FOCUSABLE)) return "";
  }
  return undefined;
}

export function impliedRole(element: Element, tag = element.localName): string {
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "input": {
      const { type, list } = element as HTMLInputElement;
      const role = INPUT_ROLES.get(type) ?? "textbox";
      return list && (role === "textbox" || role === "searchbox") ? "combobox" : role;
    }
    case "select": {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? "listbox" : "combobox";
    }
    case "header":
    case "footer":
      if (closestRendered(renderedParent(element), (ancestor) => ancestor.matches(SECTIONING))) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "section":
      return element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby") ? "region" : "";
    case "th":
      return element.getAttribute("scope")?.startsWith("row") ? "rowheader" : "columnheader";
    default:
      return TAG_ROLES.get(tag) ?? (isEditingHost(element) ? "textbox" : "");
  }
}

export function isEditingHost(element: Element): boolean {
  if (!element.hasAttribute("contenteditable") && element.localName !== "body") return false;
  return (element as HTMLElement).isContentEditable && !element.parentElement?.isContentEditable;
}
