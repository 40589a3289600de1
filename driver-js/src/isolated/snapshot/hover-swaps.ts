// The words that a style sheet swaps while the pointer is over their row. A row is known by those that it has at rest.

import type { HoverSwap } from "../../shared/bindings";
import { idOf, styleOf } from "../dom/elements";
import { tidy } from "../dom/text";
import { selectorSurvey } from "../layout/sheets";

const MAX_ROW_ELEMENTS = 400;
const HOVER = /(?<!\\):hover/;

const switching = selectorSurvey((selector, style) => {
  const switches = style.display !== "" || style.visibility !== "";
  return switches && HOVER.test(selector) ? selector.split(/,(?![^(]*\))/).filter((one) => HOVER.test(one)) : [];
});

export function hoverSwaps(): HoverSwap[] {
  const hovered = switching(document).length > 0 ? [...document.querySelectorAll(":hover")] : [];
  const row = hovered.find((element) => element.getElementsByTagName("*").length <= MAX_ROW_ELEMENTS);
  const matches = (selector: string): Element[] => {
    try {
      return [...(row?.querySelectorAll(selector) ?? [])];
    } catch {
      return []; // Some selectors mean something only in a sheet.
    }
  };
  const switched = [...new Set(switching(document).flatMap(matches))].filter((it) => tidy(it.textContent) !== "");
  const isHidden = (element: Element): boolean =>
    styleOf(element).display === "none" || styleOf(element).visibility !== "visible";
  const hidden = switched.filter(isHidden);
  return switched
    .filter((element) => !isHidden(element) && hidden.length > 0)
    .slice(0, hidden.length)
    .map((element, index) => {
      const holders = hovered.filter((above) => row?.contains(above) && above.contains(element));
      const other = hidden.find((it) => it.parentElement === element.parentElement) ?? hidden[index];
      return {
        holders: holders.slice(-3).map(idOf),
        shown: tidy(element.textContent),
        atRest: tidy(other?.textContent),
      };
    });
}
