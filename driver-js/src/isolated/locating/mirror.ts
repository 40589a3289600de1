// The visible elements as they nest, for a script's locators. A snapshot drops wrappers and joins texts; this does not.

import type { Mirror } from "../../shared/bindings";
import { Trait } from "../../shared/traits";
import { frameDocument, idOf } from "../dom/elements";
import { clean, collapse, isBlank, tidy } from "../dom/text";
import { showsOnHover } from "../layout/hover";
import type { Layout } from "../layout/layout";
import { whatHidesText } from "../layout/legibility";
import { tagOf } from "../layout/tags";
import { computeLayout, documentLayout, withLayoutCache } from "../layout/visibility";
import { rawText } from "../semantics/names";
import { isControl, roleOf } from "../semantics/roles";
import { pin } from "../snapshot/snapshot";
import { shownAttribute, USUAL_TEST_IDS } from "./probing";

const NAMING_ATTRIBUTES = ["aria-label", "placeholder", "title", "alt", "type"];
/** A hidden one may be drawn by another element. The snapshot says whether it is. */
const FIELDS = "input:not([type=hidden]),select,textarea";
const MAX_DEPTH = 400;
const MAX_NODES = 300_000;
const MAX_HOVER_NAME = 80;
const MAX_TEXT = 200_000;

export const mirrored = new Map<number, Element>();

class Mirroring {
  readonly answer: Mirror;

  constructor(
    holder: number,
    private readonly ownTestIds: string[],
  ) {
    this.answer = { holder, nodes: [], texts: [], attributes: [] };
  }

  /** Returns whether the element takes any room. */
  element(element: Element, parent: Layout, parentId: number, inherited: number, depth: number): boolean {
    const { isSkipped, isLeaf, isFrame, name } = tagOf(element);
    if (isSkipped || depth > MAX_DEPTH || this.answer.nodes.length > MAX_NODES) return false;
    const layout = computeLayout(element, parent);
    if (layout.gone) {
      const field = element.matches(FIELDS) ? element : element.querySelector(`:scope > :only-child:is(${FIELDS})`);
      if (layout.gone === "opacity" && showsOnHover(element)) this.untilHover(element, parentId, inherited);
      else if (field) this.add(field, parentId, inherited | Trait.Unseen);
      return false;
    }
    const isUnspoken = layout.hasAttributes && element.matches("[aria-hidden=true],[inert]");
    const passed = inherited | (isUnspoken ? Trait.Unspoken : 0);
    const isBlock = name === "br" || (!layout.flow.isInline && layout.display !== "contents");
    const flow = layout.display === "table-cell" ? Trait.Cell : isBlock ? Trait.Block : 0;
    const node = this.add(element, parentId, passed | flow);
    const inner = isFrame && !layout.unseen && element.clientHeight > 1 ? frameDocument(element) : null;
    if (inner?.documentElement) this.element(inner.documentElement, documentLayout(inner), node[0], passed, depth + 20);
    if (!isLeaf && !isFrame && this.children(layout, node[0], passed, depth)) return true;
    const { left, right, top, bottom } = layout.box;
    const lacks = layout.unseen ? Trait.Unseen : right > left && bottom > top ? 0 : Trait.Empty;
    node[4] |= lacks;
    return lacks === 0;
  }

  private children(layout: Layout, id: number, passed: number, depth: number): boolean {
    const { element, tag, shadow } = layout;
    const assigned = tag === "slot" ? (element as HTMLSlotElement).assignedNodes() : [];
    const isFolded = tag === "details" && !element.hasAttribute("open");
    let takesRoom = false;
    for (const child of assigned.length > 0 ? assigned : (shadow ?? element).childNodes) {
      if (isFolded && (child as Element).localName !== "summary") continue;
      if (child.nodeType === Node.ELEMENT_NODE) {
        takesRoom = this.element(child as Element, layout, id, passed, depth + 1) || takesRoom;
      } else if (child.nodeType === Node.TEXT_NODE) {
        const { data } = child as Text;
        if (!isBlank(data) && whatHidesText(layout, child, true)) continue;
        const { keepsSpace } = layout.typography;
        const text = clean(data.slice(0, MAX_TEXT));
        this.text(keepsSpace ? text : collapse(text), id, keepsSpace ? Trait.Preformatted : 0);
        takesRoom ||= !isBlank(data);
      }
    }
    return takesRoom;
  }

  /** Playwright counts these as visible. Only a control's brief name is told, as for any hidden text. */
  private untilHover(element: Element, parentId: number, inherited: number): void {
    if (tagOf(element).isSkipped || element.getClientRects().length === 0) return;
    const [id] = this.add(element, parentId, inherited | Trait.UntilHover);
    if (isControl(element) || !element.firstElementChild) this.text(tidy(rawText(element, 200), MAX_HOVER_NAME), id, 0);
    for (const child of isControl(element) ? [] : element.children) this.untilHover(child, id, inherited);
  }

  private text(text: string, parentId: number, traits: number): void {
    this.answer.nodes.push([0, parentId, "", "", traits]);
    this.answer.texts.push(text);
  }

  private add(element: Element, parentId: number, traits: number): Mirror["nodes"][number] {
    const { nodes, attributes } = this.answer;
    const [id, tag] = [idOf(element), element.localName];
    const node: Mirror["nodes"][number] = [id, parentId, tag.toWellFormed(), roleOf(element), traits];
    nodes.push(node);
    mirrored.set(id, element);
    if (element.hasAttributes()) this.addAttributes(element, id);
    const field = tag === "label" && (element as HTMLLabelElement).control;
    if (field) attributes.push([id, "for", String(idOf(field))]);
    for (const option of tag === "select" ? (element as HTMLSelectElement).options : []) {
      if (option.hidden || option.style.display === "none") continue;
      const [own] = this.add(option, id, traits | (option.selected ? Trait.Selected : 0));
      attributes.push([own, "value", clean(option.value)]);
      this.text(tidy(option.label, 200), own, 0);
    }
    return node;
  }

  /** A project's own attribute for test ids goes by the usual name, which is where a script looks. */
  private addAttributes(element: Element, id: number): void {
    const add = (name: string, value: string | null | undefined): void => {
      if (value) this.answer.attributes.push([id, name, tidy(value)]);
    };
    for (const name of NAMING_ATTRIBUTES) add(name, element.getAttribute(name));
    if (this.ownTestIds.length === 0) for (const name of USUAL_TEST_IDS) add(name, element.getAttribute(name));
    else add("data-testid", this.ownTestIds.map((name) => shownAttribute(element, name)).find(Boolean));
  }
}

export function mirror({ holder, testIdAttributes }: { holder: number; testIdAttributes: string[] }): Mirror {
  mirrored.clear();
  const walk = new Mirroring(holder, testIdAttributes);
  const top = document.documentElement;
  if (top) withLayoutCache(() => walk.element(top, documentLayout(document), 0, 0, 0));
  return walk.answer;
}

export function mirroredAttribute({ id, name }: { id: number; name: string }): string | null {
  const element = mirrored.get(id);
  if (!element) throw new Error("detached");
  const value = shownAttribute(element, name);
  return value && clean(value.slice(0, MAX_TEXT));
}

export function pinMirrored({ id }: { id: number }): void {
  const element = mirrored.get(id);
  if (element) pin(element);
}
