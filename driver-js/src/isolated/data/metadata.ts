// What a page says about itself for machines: meta tags, links, JSON-LD and microdata.

import type { Metadata } from "../../shared/bindings";
import { tidy } from "../dom/text";
import { Walk } from "../snapshot/walk";
import { numberNotation } from "./number-notation";

const MAX_ENTRIES = 300;
const MAX_JSON_LD = 1_000_000;
const RELATIONS = /\b(canonical|alternate|next|prev|icon|manifest|amphtml|author|license)\b/i;

export function firstMatches<T extends Element>(selector: string, root: ParentNode = document): T[] {
  return [...root.querySelectorAll<T>(selector)].slice(0, MAX_ENTRIES);
}

/** An id with more digits than a number holds is kept as it was written. */
function revive(_: string, value: unknown, written?: { source?: string }): unknown {
  if (typeof value === "string") return tidy(value);
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (written?.source ?? null) : value;
}

function parsed(source: string): unknown {
  // Sites put raw line breaks in strings, and wrap the whole in a comment or CDATA.
  const json = source.replace(/^[^[{]*(\[CDATA\[[^[{]*)?/, "").replace(/[\s/*]*(\]\]>|-->)?[\s;/*]*$/, "");
  try {
    return JSON.parse(json.replace(/[\n\r\t]/g, " "), revive);
  } catch {
    return undefined;
  }
}

function propertyValue(element: Element, depth: number): unknown {
  if (element.hasAttribute("itemscope")) return item(element, depth + 1);
  const { href, src } = element as HTMLAnchorElement & HTMLImageElement;
  const isAddress = element.localName !== "a" || /url/i.test(element.getAttribute("itemprop") ?? "");
  const written = element.getAttribute("content") ?? element.getAttribute("datetime") ?? (isAddress && (href ?? src));
  return tidy(typeof written === "string" ? written : Walk.visibleText(element));
}

function item(scope: Element, depth: number): object {
  const fields: Record<string, unknown> = { "@type": tidy(scope.getAttribute("itemtype")?.split("/").pop()) };
  for (const element of depth < 5 ? firstMatches("[itemprop]", scope) : []) {
    if (element.parentElement?.closest("[itemscope]") !== scope) continue;
    const [name, value] = [tidy(element.getAttribute("itemprop"), 80), propertyValue(element, depth)];
    if (value) fields[name] = Object.hasOwn(fields, name) ? [fields[name], value].flat() : value;
  }
  return fields;
}

export function metadata(): Metadata {
  const blocks = firstMatches('script[type*="ld+json" i]').map(({ textContent }) =>
    textContent && textContent.length < MAX_JSON_LD ? parsed(textContent) : undefined,
  );
  const nameOf = (meta: Element): string =>
    tidy(meta.getAttribute("property") ?? meta.getAttribute("name") ?? meta.getAttribute("http-equiv"), 80);
  const language = tidy(document.documentElement.lang, 40);
  return {
    language,
    ...numberNotation(language),
    meta: firstMatches<HTMLMetaElement>("meta[content]").map((meta) => [nameOf(meta), tidy(meta.content)]),
    links: firstMatches<HTMLLinkElement>("link[rel][href], a[rel~=next i][href]")
      .filter(({ rel }) => RELATIONS.test(rel))
      .map((link) => ({
        rel: tidy(link.rel, 40).toLowerCase(),
        url: tidy(link.href),
        note: tidy(link.hreflang || link.type, 40),
      })),
    jsonLd: blocks.filter((block) => block !== undefined).flat(),
    brokenJsonLd: blocks.filter((block) => block === undefined).length,
    microdata: firstMatches("[itemscope]:not([itemprop])")
      .slice(0, 50)
      .map((scope) => item(scope, 0)),
  };
}
