// The recursive part of W3C's accessible name computation (accname 1.2). Each piece says who gets to perceive it, so
// that `naming.ts` can keep text that nobody sees out of a name.

import { renderedParent, styleOf } from "../dom/elements";
import { clean, isBlank, tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { isStruckOut, whatHidesText } from "../layout/legibility";
import { generatedContent, generatedText, mayGenerateText, type Side } from "../layout/pseudo-content";
import { computeLayout, layoutOf } from "../layout/visibility";
import { attribute, labelsOf } from "../semantics/names";
import { roleOf } from "../semantics/roles";
import { isSecretField } from "./secret-fields";

export interface Piece {
  text: string;
  /**
   * `plain`: seen, or given by an attribute. `value`: what a field in the label holds. `unseen`: only for screen
   * readers. `decoration`: seen, but hidden from them. `spare`: generated, and either unseen or a mere symbol.
   */
  sort: "plain" | "value" | "unseen" | "decoration" | "spare";
}

/** How the element at hand was reached. */
interface Way {
  /** References are followed only once. */
  isReferenced: boolean;
  /** A hidden label counts with all that is in it. */
  takesHidden: boolean;
  isDecoration: boolean;
}

const MAX_ELEMENTS = 500;
const MAX_VALUE = 100;
const HOLDS_VALUE = /^(textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter)$/;
const GAP: Piece = { text: " ", sort: "plain" };
const DIRECT: Way = { isReferenced: false, takesHidden: false, isDecoration: false };

export function referencedBy(element: Element, name: string): Element[] {
  const ids = element.getAttribute(name);
  if (!ids) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

export function holdsValue(role: string): boolean {
  return HOLDS_VALUE.test(role);
}

/** The words on a button that is an `input`. */
export function faceText(element: Element): string {
  const { type, localName } = element as HTMLInputElement;
  if (localName !== "input" || !/^(button|submit|reset|image)$/.test(type)) return "";
  return (type === "image" && attribute(element, "alt")) || attribute(element, "value");
}

/** Gathers the pieces of one element's name. No element counts twice. */
export class Gathering {
  private readonly visited = new Set<Element>();

  constructor(private readonly named: Element) {}

  content(layout: Layout): Piece[] {
    this.visited.add(layout.element);
    return this.inside(layout, DIRECT);
  }

  label(label: Element, isReferenced: boolean): Piece[] {
    if (label !== this.named) this.visited.add(this.named);
    const layout = layoutOf(label);
    let isHidden = !layout.isVisible;
    for (let above: Layout | null = layout; above && !isHidden; above = above.parent) {
      isHidden = above.display === "none" || (above.hasAttributes && above.element.ariaHidden === "true");
    }
    return this.element(layout, { isReferenced, takesHidden: isHidden, isDecoration: false });
  }

  private element(layout: Layout, outer: Way): Piece[] {
    const { element, tag } = layout;
    const isLeftOut = layout.traits.isSkipped || tag === "rt" || (layout.display === "none" && !outer.takesHidden);
    if (isLeftOut || this.visited.size > MAX_ELEMENTS) return [];
    if (tag === "br") return [GAP];
    this.visited.add(element);
    const isDecoration = !outer.takesHidden && layout.hasAttributes && element.ariaHidden === "true";
    const way = isDecoration ? { ...outer, isDecoration } : outer;
    const own = layout.isVisible || way.takesHidden ? this.own(layout, way) : undefined;
    if (own) return [GAP, ...own, GAP];
    const pieces = this.inside(layout, way);
    if (pieces.every(({ text, sort }) => sort === "spare" || isBlank(text)) && !isPresentational(element)) {
      const title = attribute(element, "title");
      if (title) pieces.push(GAP, ...given(title, layout, way), GAP);
    }
    return layout.flow.runsOn ? pieces : [GAP, ...pieces, GAP];
  }

  /** What stands for an element in place of its content. */
  private own(layout: Layout, way: Way): Piece[] | undefined {
    const { element, tag } = layout;
    if (!layout.hasAttributes && !layout.traits.isLeaf && tag !== "svg") return undefined;
    const labels = way.isReferenced ? [] : referencedBy(element, "aria-labelledby");
    const referenced = labels.flatMap((label) => (this.visited.has(label) ? [] : [...this.label(label, true), GAP]));
    if (referenced.some(({ text }) => !isBlank(text))) return way.isDecoration ? [] : referenced;
    const role = roleOf(element);
    if (holdsValue(role) && element !== this.named) {
      const isShown = !layout.gone && !layout.unseen && !way.isDecoration && !element.contains(this.named);
      return isShown ? [{ text: tidy(this.valueOf(element, role), MAX_VALUE), sort: "value" }] : [];
    }
    const title = tag === "svg" ? tidy(element.querySelector(":scope > title")?.textContent, 200) : "";
    const alternative = tag === "img" && !isPresentational(element) ? attribute(element, "alt") : "";
    const text = attribute(element, "aria-label") || faceText(element) || alternative || title;
    if (text) return given(text, layout, way);
    const isMereDrawing = tag === "svg" && isBlank(element.textContent) && !element.hasAttribute("title");
    return isMereDrawing || role === "menu" || (element === this.named && holdsValue(role)) ? [] : undefined;
  }

  private valueOf(field: Element, role: string): string {
    const written = attribute(field, "aria-valuetext") || attribute(field, "aria-valuenow");
    if (written) return written;
    if (field.localName === "select")
      return [...(field as HTMLSelectElement).selectedOptions].map((it) => it.label).join(" ");
    if (/^(input|textarea|progress|meter)$/.test(field.localName)) {
      const names = ["aria-label", "placeholder", "title"].map((name) => attribute(field, name));
      const labels = [...labelsOf(field), ...referencedBy(field, "aria-labelledby"), field.closest("label")];
      const called = [...names, ...labels.map((label) => tidy(label?.textContent))].join(" ");
      return isSecretField(field, called) ? "" : String((field as HTMLInputElement).value);
    }
    const parts = [field, ...referencedBy(field, "aria-owns")];
    const chosen = parts.flatMap((part) => [...part.querySelectorAll("[aria-selected=true]")]);
    const shown = chosen.length > 0 || role === "listbox" ? chosen : [field];
    const pieces = shown.flatMap((part) => [...this.inside(layoutOf(part), DIRECT), GAP]);
    return pieces.map(({ text, sort }) => (sort === "unseen" || sort === "spare" ? "" : text)).join("");
  }

  private inside(layout: Layout, way: Way): Piece[] {
    const { element, tag, shadow } = layout;
    if (layout.traits.isLeaf) return [];
    const assigned = tag === "slot" ? (element as HTMLSlotElement).assignedNodes() : [];
    const owned = layout.hasAttributes ? referencedBy(element, "aria-owns") : [];
    const children = [...(assigned.length > 0 ? assigned : childrenOf(shadow ?? element)), ...owned];
    let pieces = children.flatMap((child): Piece[] => {
      if (child.nodeType === Node.TEXT_NODE) return this.text(child as Text, layout, way);
      const inner = child as Element;
      if (child.nodeType !== Node.ELEMENT_NODE) return [];
      if (this.visited.has(inner)) return [GAP];
      if (renderedParent(inner) !== element) return [GAP, ...this.element(layoutOf(inner), way)];
      const placed = computeLayout(inner, layout);
      placed.gone ??= layout.gone;
      return this.element(placed, way);
    });
    const only = pieces.length === 1 ? pieces[0] : undefined;
    if (only && tag === "sup" && /^[-−+]?\d+$/.test(only.text)) only.text = `^${only.text}`;
    if (isStruckOut(layout, only?.text) && pieces.some(({ text, sort }) => sort === "plain" && !isBlank(text))) {
      pieces = [{ text: "~~", sort: "plain" }, ...pieces, { text: "~~", sort: "plain" }];
    }
    const isBare = element === this.named ? pieces.every(({ text }) => isBlank(text)) : children.length === 0;
    if (isBare ? !layout.mayGenerate : !mayGenerateText(element)) return pieces;
    return [...generated(layout, "::before", way), ...pieces, ...generated(layout, "::after", way)];
  }

  private text(node: Text, layout: Layout, way: Way): Piece[] {
    if (isBlank(node.data)) return [GAP];
    if (!layout.isVisible && !way.takesHidden) return [];
    const technique = layout.gone ?? whatHidesText(layout, node, false);
    if (technique && !way.takesHidden && !way.isReferenced && !this.mayLabelUnseen(technique, layout)) return [];
    return perceived(clean(node.data.slice(0, 4000)), technique === undefined, way);
  }

  /** Labels for screen readers are clipped or moved away. Text that is merely made invisible labels only an icon. */
  private mayLabelUnseen(technique: string, layout: Layout): boolean {
    if (!/same-colour|tiny-font|opacity|filter|transform|covered/.test(technique)) return true;
    const draws = (element: Element): boolean =>
      /^(svg|img|canvas)$/.test(element.localName) ||
      styleOf(element).backgroundImage !== "none" ||
      ["::before", "::after"].some((pseudo) => styleOf(element, pseudo).content !== "none");
    return (
      !this.named.contains(layout.element) || [this.named, ...this.named.querySelectorAll("*")].slice(0, 20).some(draws)
    );
  }
}

/** Quicker than iterating `childNodes`. */
function childrenOf(parent: Node): Node[] {
  const children: Node[] = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function isPresentational(element: Element): boolean {
  return /^(none|presentation)$/.test(element.getAttribute("role") ?? "");
}

function perceived(text: string, isSeen: boolean, way: Way): Piece[] {
  if (way.isDecoration) return isSeen ? [{ text, sort: "decoration" }] : [];
  return [{ text, sort: isSeen ? "plain" : "unseen" }];
}

/** Words from an attribute. A decoration's are neither seen nor read out. */
function given(text: string, layout: Layout, way: Way): Piece[] {
  if (!layout.isVisible && !way.takesHidden) return [];
  return way.isDecoration ? [{ text, sort: "spare" }] : perceived(text, !layout.gone && layout.isVisible, way);
}

function generated(layout: Layout, side: Side, way: Way): Piece[] {
  const { text, description } = generatedContent(layout.element, side);
  if (description !== undefined) return description ? [GAP, ...given(tidy(description, 80), layout, way), GAP] : [];
  const shown = text && !layout.gone && generatedText(layout, side, !mayGenerateText(layout.element));
  return shown ? perceived(shown, true, way) : text ? [{ text: tidy(text, 40), sort: "spare" }] : [];
}
