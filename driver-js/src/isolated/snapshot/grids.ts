// What only the drawing of a grid tells: the rows that it draws in parts, to pin some columns, and the cells that span.

import { Kind } from "../../shared/bindings";
import type { Area } from "../dom/area";
import { SECOND_NODE } from "../dom/elements";
import type { Layout } from "../layout/layout";
import { type PageNode, textOf } from "../semantics/nodes";
import { isHeadRow, tableIn } from "./visual-order";

/** How tables, and the rows and cells of those that are no `table`, are drawn. */
export type Layouts = Map<PageNode, Layout>;

interface Part {
  row: PageNode;
  /** The nodes that it lies among. */
  siblings: PageNode[];
  layout: Layout;
}

const SLACK_PX = 3;

function rowsIn(siblings: PageNode[] = []): Omit<Part, "layout">[] {
  return siblings.flatMap((node) =>
    node.k === Kind.Row ? { row: node, siblings } : node.k === Kind.Block ? rowsIn(node.children) : [],
  );
}

/** Where it begins to show: a part that is scrolled sideways starts further left than that. */
function shownLeft({ box, own }: Layout): number {
  return Math.max(box.left, own.screen.left);
}

function widthOf({ box }: Layout): number {
  return box.right - box.left;
}

/** Parts of one row have its number, or else lie level with each other in different containers. */
export function joinPinnedRows(table: PageNode, layouts: Layouts): void {
  const byRow = new Map<string, Part[]>();
  for (const { row, siblings } of rowsIn(table.children)) {
    const layout = layouts.get(row);
    if (!layout) continue;
    const index = layout.element.getAttribute("aria-rowindex");
    const key = `${isHeadRow(row)} ${index ?? [layout.box.top, layout.box.bottom].map(Math.round)}`;
    const parts = byRow.get(key) ?? [];
    const isApart = ({ layout: other }: Part): boolean =>
      Math.abs(other.box.left - layout.box.left) + Math.abs(other.box.right - layout.box.right) > SLACK_PX &&
      (index !== null || other.element.parentElement !== layout.element.parentElement);
    if (parts.every(isApart)) byRow.set(key, [...parts, { row, siblings, layout }]);
  }
  const joined = new Set<PageNode>();
  const holders = new Set<PageNode[]>();
  for (const parts of byRow.values()) {
    if (parts.length < 2) continue;
    parts.sort((a, b) => shownLeft(a.layout) - shownLeft(b.layout) || widthOf(a.layout) - widthOf(b.layout));
    if (parts[0]?.layout.style.direction === "rtl") parts.reverse();
    // The widest is the one that scrolls, which a sweep must know the row by.
    const main = parts.reduce((widest, part) => (widthOf(part.layout) > widthOf(widest.layout) ? part : widest));
    join(
      main.row,
      parts.map(({ row }) => row),
    );
    for (const { row, siblings } of parts.filter((part) => part !== main)) {
      joined.add(row);
      holders.add(siblings);
    }
  }
  for (const nodes of holders) {
    const kept = nodes.filter((node) => !joined.has(node));
    nodes.length = 0;
    for (const node of kept) nodes.push(node);
  }
}

function join(main: PageNode, parts: PageNode[]): void {
  const isRowsControl = ({ i = 0 }: PageNode): boolean => i >= SECOND_NODE;
  let nodes = parts.flatMap(({ children = [] }) => children.filter((node) => !isRowsControl(node)));
  if (nodes.every(({ k, x }) => k !== Kind.Cell || x?.column)) {
    // The part that scrolls may have an empty cell under each pinned one.
    const byColumn = new Map<number, PageNode>();
    for (const cell of nodes.filter(({ k }) => k === Kind.Cell)) {
      const column = cell.x?.column ?? 0;
      if (!textOf(byColumn.get(column)?.children).trim()) byColumn.set(column, cell);
    }
    const cells = [...byColumn].sort(([one], [other]) => one - other).map(([, cell]) => cell);
    nodes = [...cells, ...nodes.filter(({ k }) => k !== Kind.Cell)];
  }
  const control = main.children?.find(isRowsControl);
  if (control)
    control.n = parts
      .map((part) => part.children?.find(isRowsControl)?.n ?? "")
      .join(" ")
      .trim();
  main.children = control ? [...nodes, control] : nodes;
}

/** A cell of a short row spans the columns of the fullest row that it is drawn across. */
export function spanByWidth(table: PageNode, layouts: Layouts): void {
  const rows = rowsIn(table.children).map(({ row }) => row.children?.filter(({ k }) => k === Kind.Cell) ?? []);
  const fullest = rows.reduce((most, cells) => (cells.length > most.length ? cells : most), []);
  const boxOf = (cell: PageNode): Area[] => {
    const layout = layouts.get(cell);
    return layout && layout.position !== "sticky" ? [layout.box] : [];
  };
  for (const cell of rows.filter(({ length }) => length < fullest.length).flat()) {
    const [own] = cell.x?.column || (cell.x?.colspan ?? 1) > 1 ? [] : boxOf(cell);
    if (!own) continue;
    const isWithin = ({ left, right }: Area): boolean =>
      right > left && left > own.left - SLACK_PX && right < own.right + SLACK_PX;
    const colspan = fullest.flatMap(boxOf).filter(isWithin).length;
    if (colspan > 1) cell.x = { ...cell.x, colspan };
  }
}

/** Pinned columns may be a table of their own, which touches a table that scrolls sideways and has the same rows. */
export function joinTablesSideBySide(nodes: PageNode[], layouts: Layouts): void {
  for (let index = nodes.length - 2; index >= 0; index--) {
    const [left, right] = [tableIn(nodes[index]), tableIn(nodes[index + 1])];
    const [one, other] = [left && layouts.get(left), right && layouts.get(right)];
    if (!one || !other) continue;
    const scrolls = ({ box, own }: Layout): boolean => box.right > own.screen.right || box.left < own.screen.left;
    const gap = shownLeft(other) - Math.min(one.box.right, one.own.screen.right);
    const offsets = [gap, one.box.top - other.box.top, one.box.bottom - other.box.bottom];
    if (offsets.some((offset) => Math.abs(offset) > SLACK_PX) || scrolls(one) === scrolls(other)) continue;
    const [first, second] = [rowsIn(left?.children), rowsIn(right?.children)];
    if (first.length !== second.length) continue;
    for (const [at, { row }] of first.entries()) {
      const rest = second[at]?.row ?? row;
      join(scrolls(one) ? row : rest, [row, rest]);
    }
    nodes.splice(scrolls(one) ? index + 1 : index, 1);
  }
}
