// The page as HTML with only what a person can see, and only the attributes that tell an article from its surroundings.

import type { VisibleHtml } from "../../shared/bindings";
import { frameDocument, isFrame, requireElement } from "../dom/elements";
import { clean, isBlank } from "../dom/text";
import type { Layout } from "../layout/layout";
import { whatHidesText } from "../layout/legibility";
import { computeLayout, documentLayout, layoutOf } from "../layout/visibility";

const DROPPED = new Set(
  "head script style noscript template link meta title svg input select textarea video audio canvas object".split(" "),
);
const KEPT_ATTRIBUTES = ["class", "id", "role", "itemprop", "itemtype", "rel", "datetime", "colspan", "rowspan"];
const MIN_DRAWN_CHARACTERS = 200;
const MAX_DEPTH = 200;
const MAX_CHARACTERS = 4_000_000;

function escaped(text: string): string {
  return clean(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
}

export function visibleHtml({ id, orNoscript }: { id?: number | null; orNoscript?: boolean }): VisibleHtml {
  const parts: string[] = [];
  let size = 0;
  const write = (part: string): void => {
    size += part.length;
    parts.push(part);
  };
  const content = (layout: Layout, depth: number): void => {
    const { element } = layout;
    const assigned = element.localName === "slot" ? (element as HTMLSlotElement).assignedNodes() : [];
    const folded = element.localName === "details" && !element.hasAttribute("open");
    for (const child of assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes) {
      if (size > MAX_CHARACTERS) return;
      if (folded && (child as Element).localName !== "summary") continue;
      if (child.nodeType === Node.ELEMENT_NODE) visit(child as Element, layout, depth + 1);
      else if (child.nodeType === Node.TEXT_NODE) {
        const text = child as Text;
        if (isBlank(text.data) || !whatHidesText(layout, text, true))
          write(escaped(text.data.slice(0, MAX_CHARACTERS)));
      }
    }
  };
  const visit = (element: Element, parent: Layout, depth: number): void => {
    if (DROPPED.has(element.localName) || depth > MAX_DEPTH) return;
    const layout = computeLayout(element, parent);
    if (layout.gone) return;
    if (isFrame(element)) {
      const inner = !layout.unseen && element.clientHeight > 1 ? frameDocument(element) : null;
      if (inner?.documentElement) visit(inner.documentElement, documentLayout(inner), depth + 20);
      return;
    }
    const isPlain = /^[a-z][a-z\d]*$/.test(element.localName) && !/^(html|body|form|slot)$/.test(element.localName);
    const tag = isPlain ? element.localName : /^(inline|contents)/.test(layout.display) ? "span" : "div";
    const names = element.localName === "body" || depth === 0 ? [] : KEPT_ATTRIBUTES;
    const attributes = names.map((name) => [name, element.getAttribute(name)]);
    if (tag === "a") attributes.push(["href", (element as HTMLAnchorElement).href]);
    write(`<${tag}${attributes.map(([name, value]) => (value ? ` ${name}="${escaped(value)}"` : "")).join("")}>`);
    if (/^(br|hr|img|wbr)$/.test(tag)) return;
    content(layout, depth);
    write(`</${tag}>`);
  };
  if (id) content(layoutOf(requireElement(id)), 1);
  else visit(document.documentElement, documentLayout(document), 0);
  // Where scripts run, this markup is the element's text.
  const fallback = [...document.querySelectorAll("body noscript")].map((it) => it.textContent).join("");
  const words = (html: string): number => html.replace(/<[^<>]*>|\s+/g, "").length;
  const noscript =
    !!orNoscript && words(fallback) > 2 * MIN_DRAWN_CHARACTERS && words(parts.join("")) < MIN_DRAWN_CHARACTERS;
  if (noscript) write(fallback.slice(0, MAX_CHARACTERS));
  const html = `<html><head><title>${escaped(document.title)}</title></head><body>${parts.join("")}</body></html>`;
  return { html, cut: size > MAX_CHARACTERS, noscript };
}
