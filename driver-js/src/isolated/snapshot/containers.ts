// Facts about the nodes that hold others: regions, tables, lists and scrolling boxes.

import { Flag, Kind } from "../../shared/bindings";
import type { VisibleText } from "../controls/drawn-selects";
import { ariaName } from "../controls/naming";
import { textBoxOf } from "../dom/area";
import { tidy } from "../dom/text";
import type { Layout } from "../layout/layout";
import { attribute } from "../semantics/names";
import { addFlag, type PageNode, textOf } from "../semantics/nodes";
import { numberItems } from "./list-markers";

/** How frameworks mark the outcome of a form, where they give it no role. */
const MESSAGE_CLASS = /(^|[\s_-])(success|error(note|list)?|flash|alert|toast|messagelist|invalid-feedback)($|[\s_-])/;
const MIN_AREA_PX = 24;

export function describeContainer(layout: Layout, node: PageNode, visibleText: VisibleText): void {
  const { element } = layout;
  const number = (name: string): number => Math.max(0, Math.trunc(Number(element.getAttribute(name))) || 0);
  switch (node.k) {
    case Kind.Heading:
      node.n = tidy(textOf(node.children));
      node.x = { level: Math.min(number("aria-level") || Number(element.localName[1]) || 2, 6) };
      return;
    case Kind.Cell: {
      if (node.r?.endsWith("header")) addFlag(node, Flag.Header);
      else if (node.r === "cell") node.r = undefined;
      if (!layout.hasAttributes) return;
      const colspan = Math.min(number("colspan") || number("aria-colspan"), 1000) || 1;
      // A row span of zero runs to the end of the table's section.
      const toEnd = element.getAttribute("rowspan") === "0";
      const rowspan = toEnd ? 65_534 : Math.min(number("rowspan") || number("aria-rowspan"), 65_534) || 1;
      if (colspan > 1 || rowspan > 1) node.x = { colspan, rowspan };
      if (number("aria-colindex")) node.x = { ...node.x, column: Math.min(number("aria-colindex"), 1e6) };
      const order = element.getAttribute("aria-sort");
      if (order === "ascending" || order === "descending") node.x = { ...node.x, sorted: order };
      break;
    }
    case Kind.Row:
    case Kind.Item:
      node.r = undefined;
      if (layout.parent?.tag === "thead") addFlag(node, Flag.Header);
      break;
    case Kind.List:
      numberItems(layout, node);
      break;
    case Kind.Table:
      if (number("aria-rowcount")) node.x = { rows: Math.min(number("aria-rowcount"), 1e9) };
      if (number("aria-colcount")) node.x = { ...node.x, columns: Math.min(number("aria-colcount"), 1e6) };
      node.n = ariaName(element).text || tidy(textOf(node.children?.filter(({ r }) => r === "caption")));
      break;
    default:
      if (layout.tag === "p") addFlag(node, Flag.Paragraph);
      if (node.r)
        node.n = ariaName(element).text || legendOf(element, visibleText) || attribute(element, "title") || undefined;
  }
  if (node.r === "alert" || node.r === "status" || MESSAGE_CLASS.test(element.getAttribute("class") ?? ""))
    addFlag(node, Flag.Message);
  if (element.getAttribute("aria-selected") === "true") addFlag(node, Flag.Selected);
  if (node.r === "dialog" || node.r === "alertdialog") {
    const modal = element.getAttribute("aria-modal") === "true" || element.matches(":modal");
    if (modal) addFlag(node, Flag.Modal);
    if (modal || layout.position === "fixed" || layout.position === "absolute") addFlag(node, Flag.Cover);
  }
}

/** A place with a name and a size counts even while it is empty, as a board's column does: things are dropped there. */
export function isNamedArea(layout: Layout, kind: number | undefined): boolean {
  if ((kind !== Kind.Region && kind !== Kind.List && kind !== Kind.Block) || !layout.hasAttributes) return false;
  if (!layout.element.matches("[aria-label],[aria-labelledby]")) return false;
  const { left, right, top, bottom } = layout.box;
  return !layout.unseen && Math.min(right - left, bottom - top) >= MIN_AREA_PX;
}

function legendOf(element: Element, visibleText: VisibleText): string {
  const legend = element.localName === "fieldset" ? element.querySelector(":scope > legend") : null;
  return legend ? tidy(visibleText(legend), 200) : "";
}

export function describeScrolling({ element, box }: Layout, node: PageNode): void {
  const above = Math.round(Math.abs(element.scrollTop));
  const below = Math.max(0, element.scrollHeight - element.clientHeight - above);
  node.x = { ...node.x, above, below };
  addFlag(node, Flag.Scrolls);
  if (element.scrollHeight > 2 * element.clientHeight && drawnHeight(element, box.top) < element.scrollHeight * 0.6) {
    addFlag(node, Flag.Virtual);
  }
}

/** How tall the part with text is. A virtual list draws only the rows near the screen. */
export function drawnHeight(scroller: Element, fallback: number): number {
  const edge = (last: boolean): number => {
    const accept = (text: Node): number =>
      /\S/.test(text.nodeValue ?? "") ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP;
    const texts = scroller.ownerDocument.createTreeWalker(scroller, NodeFilter.SHOW_TEXT, accept);
    const text = last ? texts.lastChild() : texts.firstChild();
    if (!text) return last ? Number.POSITIVE_INFINITY : fallback;
    return textBoxOf(text)[last ? "bottom" : "top"];
  };
  return Math.abs(edge(true) - edge(false));
}
