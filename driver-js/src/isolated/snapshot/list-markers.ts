// The numbers and letters before a list's items. Text refers to them, as in "see clause b".

import { Kind } from "../../shared/bindings";
import { idOf, styleOf } from "../dom/elements";
import type { Layout } from "../layout/layout";
import type { PageNode } from "../semantics/nodes";

const COUNTS = /^(decimal|(lower|upper)-(alpha|latin|roman|greek))/;
const [LATIN, GREEK] = ["abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψω"];
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

export function numberItems(layout: Layout, list: PageNode): void {
  const { element, tag } = layout;
  if (tag !== "ol" && !COUNTS.test(layout.style.listStyleType)) return;
  const items = list.children?.filter(({ k }) => k === Kind.Item) ?? [];
  const { start = 1, reversed } = element as Partial<HTMLOListElement>;
  const written = new Map(
    [...element.querySelectorAll(":scope > li[value]")].map((item) => [idOf(item), (item as HTMLLIElement).value]),
  );
  const style = counterStyle(element.querySelector(":scope > li") ?? element);
  let next = reversed && !element.hasAttribute("start") ? items.length : start;
  for (const item of items) {
    next = written.get(item.i ?? 0) ?? next;
    item.x = { ...item.x, number: Math.max(0, Math.min(next, 1e9)), marker: markerOf(next, style) };
    next += reversed ? -1 : 1;
  }
}

/** A page that wants "(a)" draws its own counter. */
function counterStyle(item: Element): string {
  const drawn = (part: string): string | undefined =>
    /counter\([^,)]+, ([\w-]+)\)/.exec(styleOf(item, part).content)?.[1];
  const { listStyleType } = styleOf(item);
  return drawn(listStyleType === "none" ? "::before" : "::marker") ?? listStyleType;
}

/** Nothing where the marker is the number itself. */
function markerOf(place: number, style: string): string | undefined {
  if (place < 1) return String(place);
  const [, letterCase, system] = /^(lower|upper)-(alpha|latin|roman|greek)$/.exec(style) ?? [];
  if (!system || (system === "roman" && place > 3999)) return undefined;
  const marker = system === "roman" ? roman(place) : lettered(place, system === "greek" ? GREEK : LATIN);
  return letterCase === "upper" ? marker.toUpperCase() : marker;
}

function lettered(place: number, letters: string): string {
  if (place < 1) return "";
  return lettered(Math.floor((place - 1) / letters.length), letters) + letters.charAt((place - 1) % letters.length);
}

function roman(place: number): string {
  const largest = ROMAN.find(([, value]) => value <= place);
  return largest ? largest[0] + roman(place - largest[1]) : "";
}
