// Rectangles, in the coordinates of one document's viewport.

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const FAR = 1e9;
export const ALL: Area = { left: -FAR, top: -FAR, right: FAR, bottom: FAR };

export function intersect(a: Area, b: Area): Area {
  const { max, min } = Math;
  return {
    left: max(a.left, b.left),
    top: max(a.top, b.top),
    right: min(a.right, b.right),
    bottom: min(a.bottom, b.bottom),
  };
}

export function overlaps(a: Area, b: Area, least: number): boolean {
  const { max, min } = Math;
  return min(a.right, b.right) - max(a.left, b.left) > least && min(a.bottom, b.bottom) - max(a.top, b.top) > least;
}

/** Copied, because each read of a DOMRect is a call into the browser. */
export function boxOf(element: Element | Range): Area {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return { left, top, right, bottom };
}

const ranges = new WeakMap<Document, Range>();

/** A document updates each of its ranges whenever it loses a node, so thousands of them would slow the page down. */
export function rangeIn(owner: Document): Range {
  const range = ranges.get(owner) ?? owner.createRange();
  ranges.set(owner, range);
  return range;
}

/** Where the text of a node is drawn. */
export function textBoxOf(node: Node): Area {
  const range = rangeIn(node.ownerDocument ?? document);
  range.selectNodeContents(node);
  return boxOf(range);
}
