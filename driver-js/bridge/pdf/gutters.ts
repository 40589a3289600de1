// In a tight table, two cells may be no further apart than two words. The rows around them show where they part.

import { overlap, type Phrase, type Row } from "./rows";

const REACH = 4;
/** In font sizes. */
const MAX_PITCH = 2;

export function cutAtGutters(rows: Row[]): Row[] {
  return rows.map((row, at) => {
    const [above, below] = [neighbours(rows, at, -1), neighbours(rows, at, 1)];
    // A head lies over two columns even if no one row fills both.
    const guides = above.length === 0 ? [...below, below.flat()] : [...above, ...below];
    return row.flatMap((phrase) => cut(phrase, guides));
  });
}

/** The rows of several phrases that follow on closely in one direction. */
function neighbours(rows: Row[], from: number, step: number): Row[] {
  const found: Row[] = [];
  for (let at = from + step; Math.abs(at - from) <= REACH; at += step) {
    const [run, last] = [rows[at]?.[0]?.runs[0], rows[at - step]?.[0]?.runs[0]];
    if (!run || !last || Math.abs(run.y - last.y) > run.size * MAX_PITCH) break;
    found.push(rows[at] ?? []);
  }
  return found.filter((row) => row.length > 1);
}

/** It stays whole unless each gutter that it crosses has exactly one of its spaces. Prose has more, or none. */
function cut(phrase: Phrase, guides: Row[]): Phrase[] {
  const { runs } = phrase;
  const cuts = new Set<number>();
  for (const guide of guides) {
    const met = guide.filter((other) => overlap(other, phrase) > 0).sort((a, b) => a.left - b.left);
    let reached = met[0]?.right ?? 0;
    for (const next of met.slice(1)) {
      const gutter = { left: reached, right: next.left };
      reached = Math.max(reached, next.right);
      if (gutter.right <= gutter.left) continue;
      const spaces = runs.flatMap(({ left, size }, at) => {
        const space = { left: runs[at - 1]?.right ?? left, right: left };
        return overlap(space, gutter) > size / 10 ? at : [];
      });
      // A cell may begin where the one above it does.
      const aligned = spaces.filter((at) => Math.abs((runs[at]?.left ?? 0) - next.left) < 0.3);
      const [only, another] = aligned.length > 0 && spaces.length === 2 ? aligned : spaces;
      if (only === undefined || another !== undefined) return [phrase];
      cuts.add(only);
    }
  }
  const starts = [0, ...[...cuts].sort((a, b) => a - b)];
  const pieces = starts.map((start, at) => {
    const own = runs.slice(start, starts[at + 1]);
    return { runs: own, left: own[0]?.left ?? 0, right: Math.max(...own.map(({ right }) => right)) };
  });
  return pieces.slice(1).every((piece) => guides.flat().some((other) => areAligned(piece, other))) ? pieces : [phrase];
}

/** At the left, at the right or in the middle. */
function areAligned(one: Phrase, other: Phrase): boolean {
  const [left, right] = [one.left - other.left, one.right - other.right];
  return [left, right, (left + right) / 2].some((offset) => Math.abs(offset) < 1.5);
}
