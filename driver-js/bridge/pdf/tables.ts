// Writes rows as lines. Rows whose phrases stand in columns become a table, so that an empty cell keeps its place.

import { cutAtGutters } from "./gutters";
import { isRightToLeft, overlap, type Phrase, type Row, wordsOf } from "./rows";

interface Column {
  left: number;
  right: number;
  /** By row. */
  cells: Map<number, Phrase[]>;
}

/** A cell's further lines, or a group's heading. */
const MAX_SINGLE_ROWS = 3;
const MAX_COLUMNS = 100;

export function linesOf(drawn: Row[]): string[] {
  // A row that has been cut tells where to cut the others.
  const rows = cutAtGutters(cutAtGutters(drawn));
  const lines: string[] = [];
  const isReversed = isRightToLeft(rows.flat());
  for (let start = 0; start < rows.length; ) {
    const block = rows.slice(start, endOfBlock(rows, start));
    const prose = (row: Row): string => wordsOf(row, isRightToLeft(row) || (isReversed && !hasLatinEnds(row)));
    for (const line of tableOf(block) ?? block.map(prose)) lines.push(line);
    start += block.length;
  }
  return lines;
}

function hasLatinEnds(row: Row): boolean {
  const runs = row.flatMap((phrase) => phrase.runs).filter(({ text }) => /\p{L}/u.test(text));
  return [runs[0], runs.at(-1)].every((run) => /\p{sc=Latin}/u.test(run?.text ?? ""));
}

/** Rows of several phrases go on until a wide space, or a line that runs across their columns. */
function endOfBlock(rows: Row[], start: number): number {
  let end = start + 1;
  for (let next = end; (rows[start]?.length ?? 0) > 1 && next - end <= MAX_SINGLE_ROWS; next++) {
    const [row = [], last = []] = [rows[next], rows[end - 1]];
    const [first, above] = [row[0], rows[next - 1]?.[0]?.runs[0]];
    if (!first || !above || above.y - (first.runs[0]?.y ?? 0) > above.size * 5) break;
    // A heading before another table is no line of a cell.
    if (row.length === 1 && above.y - (first.runs[0]?.y ?? 0) > above.size * 2) break;
    if (row.length > 1) end = next + 1;
    else if (last.filter((phrase) => overlap(phrase, first) > 0).length > 1) break;
  }
  return end;
}

function tableOf(rows: Row[]): string[] | undefined {
  const columns = rows.length > 1 ? columnsOf(rows) : [];
  const shared = columns.filter(({ cells }) => cells.size > 1).length;
  if (shared < 2 || shared * 3 < columns.length || columns.length > MAX_COLUMNS) return undefined;
  const isReversed = isRightToLeft(rows.flat());
  if (isReversed) columns.reverse();
  const words = (cell: Phrase[] = []): string => wordsOf(cell, isRightToLeft(cell)).replaceAll("|", "\\|");
  const line = (record: number[]): string[] =>
    columns.map(({ cells }) =>
      record
        .map((at) => words(cells.get(at)))
        .filter(Boolean)
        .join(" "),
    );
  return recordsOf(rows).map((record) => `| ${line(record).join(" | ")} |`);
}

/** Beside a cell of two lines, the others lie half a line off. Rows that close are one. */
function recordsOf(rows: Row[]): number[][] {
  const records: number[][] = [];
  for (const [at, row] of rows.entries()) {
    const [run, above] = [row[0]?.runs[0], rows[at - 1]?.[0]?.runs[0]];
    if (run && above && above.y - run.y < run.size * 0.85) records.at(-1)?.push(at);
    else records.push([at]);
  }
  return records;
}

/** From the left. The fullest rows say where the columns are. */
function columnsOf(rows: Row[]): Column[] {
  const columns: Column[] = [];
  for (const [at, row] of [...rows.entries()].sort(([, one], [, other]) => other.length - one.length)) {
    for (const phrase of row) {
      const met = columns.filter((column) => overlap(column, phrase) > 0).sort((a, b) => a.left - b.left);
      const column = met.find(({ cells }) => !cells.has(at)) ?? met[0] ?? { ...phrase, cells: new Map() };
      if (met.length === 0) columns.push(column);
      if (met.length === 1)
        [column.left, column.right] = [Math.min(column.left, phrase.left), Math.max(column.right, phrase.right)];
      column.cells.set(at, [...(column.cells.get(at) ?? []), phrase]);
    }
    if (columns.length > MAX_COLUMNS) break;
  }
  return underTheirHeads(columns.sort((a, b) => a.left - b.left));
}

/** Figures that are set to the right need not reach under a head that is set to the left, or in the middle. */
function underTheirHeads(columns: Column[]): Column[] {
  const isOnlyHead = (column?: Column): boolean => column?.cells.size === 1 && column.cells.has(0);
  return columns.filter((column, at) => {
    const head = column.cells.has(0) ? undefined : [columns[at - 1], columns[at + 1]].find(isOnlyHead);
    for (const [row, cell] of head ? column.cells : []) head?.cells.set(row, cell);
    return !head;
  });
}
