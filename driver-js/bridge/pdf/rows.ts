// A PDF places runs of letters by coordinates. This finds their rows, and the order in which a row is read.

export interface Run {
  text: string;
  left: number;
  right: number;
  /** Of its baseline, upwards. */
  y: number;
  size: number;
  angle: number;
}

/** Words with no more than a space between them. */
export interface Phrase {
  runs: Run[];
  left: number;
  right: number;
}

export type Row = Phrase[];

/** In font sizes. */
const [WORD_GAP, TIGHT_PHRASE_GAP, PHRASE_GAP, COLUMN_RISE] = [0.1, 0.7, 0.9, 4];
const MIN_PROSE_WORDS = 5;
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}](?<=\p{L})/gu;
const BULLET = /^([^\p{L}\p{N}\s]|\(?(\d{1,3}|\p{L}|[ivx]+)[.)])$/u;
const MIRRORED = "()[]{}<>«»";

export function overlap(one: Pick<Phrase, "left" | "right">, other: Pick<Phrase, "left" | "right">): number {
  return Math.min(one.right, other.right) - Math.max(one.left, other.left);
}

function isLevel(one: Run, other: Run): boolean {
  return Math.abs(one.y - other.y) < Math.max(one.size, other.size) / 2;
}

/**
 * Parts a page where its writing goes back up, as it does for the next column of prose. A table that is written
 * column by column, and the values that are written into a printed form, stay with what they are level with.
 */
export function flowsOf(runs: Run[]): Run[][] {
  const parts: Run[][] = [];
  for (const [at, run] of runs.entries()) {
    const last = runs[at - 1];
    const isNew = !last || Math.abs(run.angle - last.angle) > 0.1 || run.y - last.y > COLUMN_RISE * last.size;
    if (isNew) parts.push([]);
    parts.at(-1)?.push(run);
  }
  const flows: Run[][] = [];
  for (const part of parts) {
    const last = flows.at(-1);
    if (last && belongsBeside(part, last)) for (const run of part) last.push(run);
    else flows.push(part);
  }
  return flows;
}

function belongsBeside(part: Run[], flow: Run[]): boolean {
  if (Math.abs((part[0]?.angle ?? 0) - (flow[0]?.angle ?? 0)) > 0.1) return false;
  const rows = rowsOf(part);
  const lengths = rows
    .flat()
    .map((phrase) => wordsOf([phrase], false))
    .map(lengthInWords)
    .sort((a, b) => a - b);
  if ((lengths[lengths.length >> 1] ?? 0) >= MIN_PROSE_WORDS) return false;
  const level = rows.filter(([first]) => flow.some((run) => first?.runs[0] && isLevel(run, first.runs[0])));
  return level.length >= rows.length * 0.7;
}

/** Some scripts have no spaces. */
function lengthInWords(text: string): number {
  return Math.max(text.split(" ").length, text.length / 12, (text.match(/[\u3040-\u9fff]/g)?.length ?? 0) / 3);
}

/** From the top, each from the left. */
export function rowsOf(flow: Run[]): Row[] {
  const lines: { lead: Run; runs: Run[] }[] = [];
  for (const run of flow.toSorted((a, b) => b.y - a.y)) {
    const line = lines.at(-1);
    if (!line || !isLevel(line.lead, run)) lines.push({ lead: run, runs: [run] });
    else {
      line.runs.push(run);
      // A raised footnote mark does not say where its line is, and nor does a large initial.
      if (run.text.length > line.lead.text.length) line.lead = run;
    }
  }
  return lines.map(({ runs }) => phrasesOf(runs.sort((a, b) => a.left - b.left)));
}

/** The least gap between two phrases of a line, in font sizes. */
function phraseGap(runs: Run[]): number {
  const gaps = runs
    .map(({ left, size }, at) => (left - (runs[at - 1]?.right ?? left)) / size)
    .filter((it) => it > WORD_GAP);
  const [least, most] = [Math.min(...gaps), Math.max(...gaps)];
  const isJustified =
    gaps.length >= 3 && most < 2.5 && most - least < 0.05 && runs.some(({ text }) => /\p{Ll}{2}/u.test(text));
  return isJustified ? most + 1 : least < 0.35 ? TIGHT_PHRASE_GAP : PHRASE_GAP;
}

function phrasesOf(runs: Run[]): Row {
  const gap = phraseGap(runs);
  const row: Row = [];
  for (const run of runs) {
    const phrase = row.at(-1);
    const last = phrase?.runs.at(-1);
    // Bold is sometimes made by printing twice.
    if (last?.text === run.text && run.left - last.left < (last.right - last.left) / 4) continue;
    const followsBullet = row.length === 1 && phrase?.runs.length === 1 && BULLET.test(last?.text ?? "");
    if (phrase && run.left - phrase.right < run.size * (followsBullet ? 3 : gap)) {
      phrase.runs.push(run);
      phrase.right = Math.max(phrase.right, run.right);
    } else row.push({ runs: [run], left: run.left, right: run.right });
  }
  return row;
}

function rightToLeftLetters(text: string): number {
  return text.match(RIGHT_TO_LEFT)?.length ?? 0;
}

/** Whether most of their letters are written from right to left. */
export function isRightToLeft(phrases: Phrase[]): boolean {
  const text = phrases.flatMap(({ runs }) => runs.map((run) => run.text)).join("");
  const letters = rightToLeftLetters(text);
  return letters > 0 && letters * 2 >= (text.match(/\p{L}/gu)?.length ?? 0);
}

/** pdf.js puts the letters of each run in the order of reading, but leaves the runs as they are drawn. */
export function wordsOf(phrases: Phrase[], isReversed: boolean): string {
  const runs = phrases.flatMap((phrase) => phrase.runs);
  const pieces = runs.flatMap(({ text, left, size }, at) =>
    left - (runs[at - 1]?.right ?? left) > size * WORD_GAP ? [" ", text] : text,
  );
  const ordered = pieces.some(rightToLeftLetters) ? inReadingOrder(pieces, isReversed) : pieces;
  return ordered.join("").replace(/ +/g, " ").trim();
}

/** Stretches of one direction keep together. What has no letters goes with its neighbours, or else with the line. */
function inReadingOrder(drawn: string[], isReversed: boolean): string[] {
  // A full stop that is drawn to the left of a number or a Latin word ends the sentence after it.
  const split = (text: string): string[] => /^([.,:;!?()]*)(.*?)([()]*)$/s.exec(text)?.slice(1).filter(Boolean) ?? [];
  const pieces = drawn.flatMap((text) => (rightToLeftLetters(text) || !isReversed ? text : split(text)));
  const sorts = pieces.map((text) =>
    rightToLeftLetters(text) ? "R" : /\p{L}/u.test(text) ? "L" : /\p{N}/u.test(text) ? "9" : text === " " ? " " : ".",
  );
  const stretches = isReversed ? /L(?:[^R]*[L9])?|9(?:\.?9)*|./g : /R(?:[^L]*R)?|./g;
  const ordered = [...sorts.join("").matchAll(stretches)].map(({ 0: sort, index }) => {
    const stretch = pieces.slice(index, index + sort.length);
    if (!isReversed) return sort.length > 1 ? inReadingOrder(stretch, true) : stretch;
    return sort === "." ? stretch.map(turned) : stretch;
  });
  return (isReversed ? ordered.reverse() : ordered).flat();
}

function turned(signs: string): string {
  const mirror = (sign: string): string =>
    MIRRORED.includes(sign) ? MIRRORED.charAt(MIRRORED.indexOf(sign) ^ 1) : sign;
  return [...signs].reverse().map(mirror).join("");
}
