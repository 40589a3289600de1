// A snapshot's nodes, as a tree.

import { type Extra, Flag, Kind } from "../../shared/bindings";

export interface PageNode {
  k: number;
  /** The element's id. */
  i?: number;
  /** Role; for a hidden node, the technique. */
  r?: string;
  /** Name; for a text node, the text. */
  n?: string;
  f?: number;
  /** A field's value, or a link's address as written. */
  v?: string;
  x?: Partial<Extra>;
  children?: PageNode[];
}

/** Every node has every field from the start: code that meets objects of one shape runs faster. */
export function newNode(k: number, n?: string, f?: number): PageNode {
  return { k, i: undefined, r: undefined, n, f, v: undefined, x: undefined, children: undefined };
}

export function hasFlag(node: PageNode, flag: number): boolean {
  return ((node.f ?? 0) & flag) !== 0;
}

export function addFlag(node: PageNode, flag: number): void {
  node.f = (node.f ?? 0) | flag;
}

type Test = (node: PageNode) => boolean;

export function findDescendant(nodes: PageNode[] | undefined, test: Test): PageNode | undefined {
  for (const node of nodes ?? []) {
    const found = test(node) ? node : findDescendant(node.children, test);
    if (found) return found;
  }
  return undefined;
}

export function someDescendant(nodes: PageNode[] | undefined, test: Test): boolean {
  return findDescendant(nodes, test) !== undefined;
}

/** The words that a person sees in these nodes, pictures' descriptions included. */
export function textOf(nodes: PageNode[] | undefined): string {
  let text = "";
  for (const node of nodes ?? []) {
    if (node.k === Kind.Text) text += node.n;
    else if (node.k === Kind.Span) text += textOf(node.children);
    else if (node.k === Kind.Control && node.r === "link" && !hasFlag(node, Flag.OwnLine)) text += node.n ?? "";
    else if (node.k === Kind.Control && hasFlag(node, Flag.Editable | Flag.Checked | Flag.Unchecked)) text += " ";
    else if (node.k !== Kind.Hidden) text += ` ${node.children ? textOf(node.children) : (node.n ?? "")} `;
  }
  return text;
}

export function namesIn(nodes: PageNode[] | undefined): string[] {
  return nodes?.flatMap(({ n, children }) => [n ?? "", ...namesIn(children)]) ?? [];
}
