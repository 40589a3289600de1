// Choices that are drawn as patches of colour.

import { asHex, opacityOf } from "../layout/colour";
import type { Layout } from "../layout/layout";
import { attribute } from "../semantics/names";

const SWATCH_CLASS = /swatch|colou?r(s|[-_]?(option|choice|picker|item|dot|box))?($|\s)/i;

export function isSwatch(element: Element): boolean {
  return [element, element.parentElement].some((part) => SWATCH_CLASS.test(part?.getAttribute("class") ?? ""));
}

/** What the markup calls a swatch's colour, or else the colour itself. */
export function swatchColour({ element, style }: Layout): string {
  if (!isSwatch(element)) return "";
  const written = ["color", "colour", "value"].map((name) => attribute(element, `data-${name}`)).find(Boolean);
  return written ?? (opacityOf(style.backgroundColor) === 1 ? asHex(style.backgroundColor) : "");
}
