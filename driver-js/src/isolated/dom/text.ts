// Text as it leaves the page: well-formed, and without characters that only a machine would read.

// Tags, bidi overrides, zero-width fillers and the supplementary variation selectors can all carry a hidden message.
const INVISIBLE = /[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]/gu;
// Soft hyphens, direction marks, control characters and icon fonts' private glyphs mean nothing as text.
const NOISE = /[\u00ad\u200e\u200f\p{Co}]|[^\P{Cc}\t\n\r\f]/gu;
const NOT_PLAIN = /[^\n\t -~]/;
const IS_TIDY = /^[!-~]+(?: [!-~]+)*$/;
// It seeks the exception, because matching word by word overflows the stack on a text of many megabytes.
const NEEDS_CLEANING = /[^ -~]| {2}/;
const SPACES = /\s{2,}|[^\S ]/g;

export const dropped = { invisible: 0 };

export function clean(text: string): string {
  if (!NOT_PLAIN.test(text)) return text;
  const withoutInvisible = text.toWellFormed().replace(INVISIBLE, () => {
    dropped.invisible++;
    return "";
  });
  return withoutInvisible.replace(NOISE, "");
}

export function collapse(text: string): string {
  return text.replace(SPACES, " ");
}

/** One trimmed line of at most `limit` code units, cut between characters. */
export function tidy(text: string | null | undefined, limit = 2000): string {
  if (!text) return "";
  if (text.length <= limit && IS_TIDY.test(text)) return text;
  const line = collapse(clean(text.length > limit * 8 ? text.slice(0, limit * 8) : text)).trim();
  return line.length > limit ? `${line.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

/** Words of printable ASCII with single spaces around them, which need no cleaning. Most text is. */
export function isPlain(text: string): boolean {
  return !NEEDS_CLEANING.test(text);
}

export function isBlank(text: string): boolean {
  const first = text.charCodeAt(0);
  return !(first > 32 && first < 127) && !/\S/.test(text);
}
