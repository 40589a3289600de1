// Element identity, and moving through the rendered tree across shadow roots and frames.

/** Kept on this world's own view of a node, which is quicker than a weak map and as private. */
const ID = Symbol();
type Identified = Node & { [ID]?: number };
let lastId = 0;
/** In a frame of another origin, ids lie above the number that the server gave its document. Elsewhere it is 0. */
export let idFloor = 0;
/** Only the last snapshot's elements are held, so that a redrawn page frees the rest. */
let reported: Element[] = [];

/** Elements that a selector named: reported from then on, even if they are mere wrappers. */
export const pinned = new WeakSet<Element>();

/** Added to the id of an element's second node, as when a heading is also clickable. */
export const SECOND_NODE = 2 ** 30;

export function idOf(node: Identified): number {
  const id = node[ID];
  if (id !== undefined && id > idFloor && id <= lastId) return id;
  node[ID] = ++lastId;
  return lastId;
}

export function usedIds(): number {
  return lastId - idFloor;
}

export function numberFrom(floor: number): void {
  idFloor = floor;
  lastId = floor;
}

export function setReported(elements: Element[]): void {
  reported = elements;
}

export function findElement(id: number): Element | undefined {
  const element = reported.find((candidate) => idOf(candidate) === id % SECOND_NODE);
  return element?.isConnected && element.ownerDocument.defaultView ? element : undefined;
}

/** For many ids at once. */
export function findElements(ids: number[]): (Element | undefined)[] {
  const byId = new Map(ids.length > 0 ? reported.map((element) => [idOf(element), element]) : []);
  return ids.map((id) => byId.get(id % SECOND_NODE)).map((element) => (element?.isConnected ? element : undefined));
}

export function requireElement(id: number): Element {
  const element = findElement(id);
  if (!element) throw new Error("detached");
  return element;
}

export function remember(element: Element): number {
  reported.push(element);
  return idOf(element);
}

export function styleOf(element: Element, pseudo?: string): CSSStyleDeclaration {
  return (element.ownerDocument.defaultView ?? window).getComputedStyle(element, pseudo);
}

/** The parent as rendered: a slot for what it shows, a host for its shadow tree. */
export function renderedParent(element: Element): Element | null {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
}

export function closestRendered(start: Element | null, test: (element: Element) => boolean): Element | null {
  let element = start;
  while (element && !test(element)) element = renderedParent(element);
  return element;
}

export function isWithin(element: Element | null, ancestor: Element): boolean {
  return closestRendered(element, (candidate) => candidate === ancestor) !== null;
}

/** The frame's document, if it has this page's origin. */
export function frameDocument(frame: Element): Document | null {
  try {
    return (frame as HTMLIFrameElement).contentDocument ?? null;
  } catch {
    return null;
  }
}

export function isFrame(element: Element): boolean {
  const { localName } = element;
  return localName === "iframe" || localName === "frame";
}

/** Where a frame's own (0, 0) lies in its parent's viewport. */
export function frameOrigin(frame: Element): { x: number; y: number } {
  const box = frame.getBoundingClientRect();
  const style = styleOf(frame);
  return {
    x: box.left + frame.clientLeft + Number.parseFloat(style.paddingLeft),
    y: box.top + frame.clientTop + Number.parseFloat(style.paddingTop),
  };
}

/** The innermost element at a point of one document, through open shadow roots. */
export function elementAt(owner: Document, x: number, y: number): Element | null {
  let hit = owner.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

/** The innermost element at a point of the top viewport, through readable frames, and that point in its own frame. */
export function hitAt(x: number, y: number, owner = document): { hit: Element; x: number; y: number } | undefined {
  const hit = elementAt(owner, x, y);
  const inner = hit && isFrame(hit) ? frameDocument(hit) : null;
  if (!hit || !inner) return hit ? { hit, x, y } : undefined;
  const origin = frameOrigin(hit);
  const scale = hit.getBoundingClientRect().width / (hit as HTMLElement).offsetWidth || 1;
  return hitAt((x - origin.x) / scale, (y - origin.y) / scale, inner) ?? { hit, x, y };
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  while (focused) {
    const inner =
      focused.shadowRoot?.activeElement ?? (isFrame(focused) ? frameDocument(focused)?.activeElement : null);
    if (!inner) break;
    focused = inner;
  }
  return focused;
}

/** Every element and text node, through open shadow roots and same-origin frames, shown or not. */
export function* everyNode(root: Document | ShadowRoot): Generator<Node> {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    yield node;
    const element = node as Element;
    const inner = element.shadowRoot ?? (isFrame(element) ? frameDocument(element) : null);
    if (inner) yield* everyNode(inner);
  }
}
