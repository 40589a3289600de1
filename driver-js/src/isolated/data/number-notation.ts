// How a language writes numbers, as the browser's own locale data has it.

import type { Metadata } from "../../shared/bindings";

type Notation = Pick<Metadata, "decimalMark" | "magnitudes">;

const UNKNOWN: Notation = { decimalMark: "", magnitudes: [] };

export function numberNotation(language: string): Notation {
  try {
    const [locale] = Intl.NumberFormat.supportedLocalesOf(language.replaceAll("_", "-"));
    return locale ? notationOf(locale) : UNKNOWN;
  } catch {
    return UNKNOWN; // It is no language tag.
  }
}

function notationOf(locale: string): Notation {
  const format = (options: Intl.NumberFormatOptions): Intl.NumberFormat =>
    new Intl.NumberFormat(locale, { numberingSystem: "latn", useGrouping: false, ...options });
  const part = (parts: Intl.NumberFormatPart[], wanted: string): string =>
    parts.flatMap(({ type, value }) => (type === wanted ? value : [])).join(" ");
  const magnitudes = new Map<string, number>();
  for (const compactDisplay of ["short", "long"] as const) {
    const compact = format({ notation: "compact", compactDisplay });
    for (let power = 3; power <= 12; power++) {
      // Each of these may take another plural.
      for (const parts of [1, 1.5, 2, 5].map((count) => compact.formatToParts(count * 10 ** power))) {
        const word = part(parts, "compact").replace(/\s/g, " ");
        if (word) magnitudes.set(word, power + 1 - part(parts, "integer").length);
      }
    }
  }
  return { decimalMark: part(format({}).formatToParts(0.5), "decimal"), magnitudes: [...magnitudes] };
}
