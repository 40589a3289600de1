// The shape of a snapshot. `src/model/node.rs` reads it.

export const Kind = {
  Text: 0,
  Block: 1,
  Region: 2,
  Heading: 3,
  Control: 4,
  Image: 5,
  List: 6,
  Item: 7,
  Table: 8,
  Row: 9,
  Cell: 10,
  Frame: 11,
  Code: 12,
  Quote: 13,
  Break: 14,
  Span: 15,
  Hidden: 16,
} as const;

export const Flag = {
  OnScreen: 1 << 0,
  Checked: 1 << 1,
  Unchecked: 1 << 2,
  Mixed: 1 << 3,
  Disabled: 1 << 4,
  Expanded: 1 << 5,
  Collapsed: 1 << 6,
  Selected: 1 << 7,
  Pressed: 1 << 8,
  Required: 1 << 9,
  ReadOnly: 1 << 10,
  Invalid: 1 << 11,
  Focused: 1 << 12,
  Current: 1 << 13,
  Secret: 1 << 14,
  Filled: 1 << 15,
  Modal: 1 << 16,
  Cover: 1 << 17,
  Scrolls: 1 << 18,
  Beside: 1 << 19,
  Header: 1 << 20,
  Paragraph: 1 << 21,
  Multiple: 1 << 22,
  Message: 1 << 23,
  CrossOrigin: 1 << 24,
  Virtual: 1 << 25,
  Editable: 1 << 26,
  OwnLine: 1 << 27,
  Preformatted: 1 << 28,
  Password: 1 << 29,
} as const;

export interface Extra {
  level?: number;
  /** An input's type, where its role does not tell it. */
  type?: string;
  options?: string[];
  min?: string;
  max?: string;
  placeholder?: string;
  /** What markup suggests that a nameless control or icon is. */
  hint?: string;
  colspan?: number;
  rowspan?: number;
  /** Counted from 1, in a grid that leaves out cells. */
  column?: number;
  /** The order in which a column is sorted. */
  sorted?: string;
  /** Rows that a grid says it has, drawn or not. */
  rows?: number;
  /** An item's place in an ordered list. */
  number?: number;
  url?: string;
  document?: number;
  above?: number;
  below?: number;
}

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
  x?: Extra;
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
