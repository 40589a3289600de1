// One page's text: what it prints, what was typed onto it, its comments and its form's values.

import { flowsOf, type Run, rowsOf } from "./rows";
import { linesOf } from "./tables";

interface Item {
  str?: string;
  dir: string;
  transform: number[];
  width: number;
  hasEOL?: boolean;
}

interface Annotation {
  subtype: string;
  annotationFlags: number;
  rect: number[];
  contentsObj?: { str: string };
  textContent?: string[];
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: unknown;
  password?: boolean;
}

export interface PdfPage {
  getTextContent(options: { disableNormalization: boolean }): Promise<{ items: Item[] }>;
  getAnnotations(): Promise<Annotation[]>;
  cleanup(): void;
}

/** The flags "hidden" and "no view". */
const UNSEEN = 2 | 32;
/** Ligatures, the joined forms of letters, radicals that stand for Han characters, and wide spaces. */
const DRAWN_FORMS = /[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5\u00a0\u2000-\u200a\u202f]/g;
const NO_COMMENT = /^(Link|Popup|Widget|FreeText)$/;

/** Coordinates turn with the text, so that a sideways table is laid out like any other. */
function runOf({ str = "", transform: [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0], width }: Item): Run {
  const angle = Math.atan2(b, a);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const left = x * cos + y * sin;
  return { text: str, left, right: left + width, y: y * cos - x * sin, size: Math.hypot(c, d) || 1, angle };
}

/** Puts typed text beside the printed words that it is nearest to, on their line if it is level with them. */
function addTyped(
  flows: Run[][],
  { rect: [left = 0, bottom = 0, right = 0, top = 0] }: Annotation,
  text: string,
): void {
  const distance = (run: Run): number =>
    Math.max(bottom - run.y, run.y - top, 0) * 100 +
    Math.abs(run.y - (top - run.size)) +
    Math.abs(run.right - left) / 100;
  let nearest: { flow: Run[]; run: Run } | undefined;
  for (const flow of flows) {
    for (const run of flow)
      if (run.angle === 0 && (!nearest || distance(run) < distance(nearest.run))) nearest = { flow, run };
  }
  const isLevel = nearest && nearest.run.y >= bottom && nearest.run.y <= top;
  const typed = {
    text,
    left,
    right,
    y: nearest && isLevel ? nearest.run.y : top,
    size: nearest?.run.size ?? 10,
    angle: 0,
  };
  if (nearest) nearest.flow.push(typed);
  else flows.push([typed]);
}

export async function textOf(page: PdfPage): Promise<string> {
  // pdf.js would take an Arabic ligature apart before it turns the run round, and so swap its letters.
  const { items } = await page.getTextContent({ disableNormalization: true });
  const annotations = (await page.getAnnotations()).filter(({ annotationFlags }) => !(annotationFlags & UNSEEN));
  page.cleanup();
  // Columns of vertical writing come in the order in which they are read.
  const isVertical = items.some(({ dir }) => dir === "ttb");
  const flows = isVertical ? [] : flowsOf(items.filter(({ str = "" }) => /[^\s\p{Cc}]/u.test(str)).map(runOf));
  const notes: string[] = [];
  for (const annotation of annotations) {
    const { subtype, fieldName, fieldValue, alternativeText, password } = annotation;
    const said = (annotation.contentsObj?.str || annotation.textContent?.join(" ") || "").replace(/\s+/g, " ").trim();
    if (subtype === "FreeText" && said) addTyped(flows, annotation, said);
    else if (fieldName && fieldValue && !password) notes.push(`[${alternativeText || fieldName}: ${fieldValue}]`);
    else if (said && !NO_COMMENT.test(subtype)) notes.push(`[comment: ${said}]`);
  }
  const vertical = isVertical ? [items.map(({ str = "", hasEOL }) => (hasEOL ? `${str}\n` : str)).join("")] : [];
  const text = [...vertical, ...flows.flatMap((flow) => linesOf(rowsOf(flow))), ...notes].join("\n");
  return text.replace(DRAWN_FORMS, (form) => form.normalize("NFKC")).toWellFormed();
}
