// Where a record's fields may be, by what the markup calls them.

import { findElement } from "../dom/elements";
import { tidy } from "../dom/text";
import { Walk } from "../snapshot/walk";
import { firstMatches } from "./metadata";

const MAX_NAMED_TEXT = 600;

/** For each scope (0 is the page), the visible text of elements whose class, id or test id holds one of the words. */
export function namedValues({ words, scopes }: { words: string[]; scopes: number[] }): [string, string][][] {
  const attributes = ["itemprop", "data-testid", "data-field", "id", "class"];
  const selector = words.flatMap((word) => attributes.map((name) => `[${name}*="${CSS.escape(word)}" i]`)).join();
  return scopes.map((id) => {
    const scope = id ? findElement(id) : document;
    return (scope && selector ? firstMatches(selector, scope) : []).flatMap((element) => {
      const isLong = (element.textContent ?? "").length > 20 * MAX_NAMED_TEXT;
      if (isLong || (!id && element.closest("nav,aside,body>footer,[role=navigation]"))) return [];
      const text = Walk.visibleText(element);
      if (!text || text.length > MAX_NAMED_TEXT) return [];
      const names = attributes.flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []);
      const telling = names.filter((name) => words.some((word) => name.toLowerCase().includes(word)));
      return telling.map((name): [string, string] => [tidy(name, 80), text]);
    });
  });
}

/** The address of each element's first picture, or "". */
export function pictures({ ids }: { ids: number[] }): string[] {
  return ids.map((id) => {
    const image = findElement(id)?.querySelector("img");
    const addresses = image?.checkVisibility() ? [image.currentSrc, image.src, image.dataset.src] : [];
    const address = addresses.find((each) => each && !each.startsWith("data:"));
    return address && URL.canParse(address, document.baseURI) ? tidy(new URL(address, document.baseURI).href) : "";
  });
}
