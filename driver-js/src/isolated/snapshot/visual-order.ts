// Where the order or the grouping that a person sees is not the markup's.

import { Flag, Kind } from "../../shared/bindings";
import { isBlank } from "../dom/text";
import type { Layout } from "../layout/layout";
import { hasFlag, type PageNode } from "../semantics/nodes";

export interface Placed {
  layout: Layout;
  node: PageNode;
}

const FEWEST_ROWS = 3;

/** Virtual lists place their rows by coordinates, and a table's foot is drawn last wherever it is written. */
export function isPlacedFreely({ position, flow }: Layout): boolean {
  return position === "absolute" || flow.isRowGroup;
}

export function orderByPlace(placed: Placed[], nodes: PageNode[]): void {
  const first = placed[0]?.layout.box;
  if (!first || placed.length < (placed[0]?.layout.position === "absolute" ? FEWEST_ROWS : 2)) return;
  const inColumn = placed.every(({ layout: { box } }) => box.left === first.left && box.right === first.right);
  const inRow = placed.every(({ layout: { box } }) => box.top === first.top && box.bottom === first.bottom);
  if (inColumn === inRow || (inRow && placed[0]?.layout.style.direction === "rtl")) return;
  const edge = inColumn ? "top" : "left";
  const sorted = placed.toSorted((a, b) => a.layout.box[edge] - b.layout.box[edge]);
  const members = new Set(placed.map(({ node }) => node));
  let next = 0;
  for (const [index, node] of nodes.entries()) if (members.has(node)) nodes[index] = sorted[next++]?.node ?? node;
}

export function tableIn(node: PageNode | undefined): PageNode | undefined {
  if (node?.k !== Kind.Block) return node?.k === Kind.Table ? node : undefined;
  const shown = node.children?.filter(({ k, n = "" }) => k !== Kind.Hidden && !(k === Kind.Text && isBlank(n))) ?? [];
  return shown.length === 1 ? tableIn(shown[0]) : undefined;
}

export function isHeadRow(row: PageNode): boolean {
  return (
    row.k === Kind.Row && (hasFlag(row, Flag.Header) || (row.children ?? []).every((it) => hasFlag(it, Flag.Header)))
  );
}

/** A table whose body scrolls under its head is drawn as two tables. */
export function joinSplitTables(nodes: PageNode[]): void {
  for (let index = nodes.length - 2; index >= 0; index--) {
    const head = tableIn(nodes[index])?.children;
    const rows = head && leafRows(head);
    if (!rows?.length || !rows.every(isHeadRow)) continue;
    const body = tableIn(nodes[index + 1]);
    const [firstRow] = leafRows(body?.children ?? []);
    if (!body?.children || !firstRow || isHeadRow(firstRow)) continue;
    if (Math.abs((firstRow.children?.length ?? 0) - (rows.at(-1)?.children?.length ?? 0)) > 1) continue;
    body.children.unshift(...rows);
    nodes.splice(index, 1);
  }
}

/** The first few, without their row groups. */
function leafRows(nodes: PageNode[]): PageNode[] {
  return nodes.slice(0, 4).flatMap((node) => (node.k === Kind.Block ? leafRows(node.children ?? []) : node));
}
