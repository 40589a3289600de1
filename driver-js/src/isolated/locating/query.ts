// The `query` command: elements by CSS, XPath, test id or point, in every readable root.

import type { Identity, Matches, Point } from "../../shared/bindings";
import { roots } from "../dom/changes";
import { closestRendered, hitAt, idOf, remember, renderedParent } from "../dom/elements";
import { collapse } from "../dom/text";
import { isControl } from "../semantics/roles";
import { pin } from "../snapshot/snapshot";
import { atPath, identity, type Path } from "./identify";
import { mirrored } from "./mirror";
import { type Root, type Selector, testIdsOf, viewOf } from "./probing";

export interface QueryCommand extends Selector {
  masks?: Record<number, string>;
  /** Elements of the mirror, for an XPath to start from. */
  within?: number[];
  /** Leaves later snapshots as they would be. */
  onlyIds?: boolean;
  point?: Point;
  path?: Path;
}

const MAX_PINNED_WORDS = 50;
const MAX_MATCHES = 20_000;

export function query(command: QueryCommand): Partial<Matches> {
  let matches: Element[];
  try {
    if (command.path) matches = atPath(command.path);
    else if (command.point) matches = atPoint(command.point);
    else matches = roots.flatMap((root) => search(root, command));
  } catch (error) {
    return { invalid: (error as Error).message };
  }
  if (command.onlyIds) return { ids: matches.map(idOf), total: matches.length };
  const kept = matches.slice(0, MAX_MATCHES);
  kept.forEach(pin);
  // What lies at a point may have no node of its own, as a bar in a chart has none. Then what holds it will do.
  for (let above = command.point && kept[0] && renderedParent(kept[0]); above; above = renderedParent(above))
    kept.push(above);
  return { ids: kept.map(remember), total: matches.length };
}

/** Of the element that the selector before this command found, or of the one at a point. */
export function identify({ byKey, point }: QueryCommand & { byKey: boolean }, root: Element): Identity | undefined {
  const [element] = point ? atPoint(point) : [root];
  return element && identity(element, byKey);
}

export function dropDownAt({ point }: { point: Point }): number | null {
  const [hit] = atPoint(point) as HTMLSelectElement[];
  return hit?.localName === "select" && !hit.multiple && hit.size < 2 && !hit.disabled ? remember(hit) : null;
}

function search(root: Root, command: QueryCommand): Element[] {
  const { css, xpath, testid, words, masks, within } = command;
  const view = viewOf(root, command, masks);
  const originals = (nodes: Iterable<Node>) => [...nodes].flatMap((node) => (view.originalOf(node) as Element) ?? []);
  if (words !== undefined) return originals(holdersOf(words, view.root));
  if (xpath === undefined) {
    const byTestId = testIdsOf(command).map((name) => `[${name}="${CSS.escape(testid ?? "")}"]`);
    return originals(view.root.querySelectorAll(css ?? byTestId.join()));
  }
  const own = within?.flatMap((id) => mirrored.get(id) ?? []).filter((element) => element.getRootNode() === root);
  const starts = (own ?? ("evaluate" in root ? [root] : [])).flatMap((start) => view.copyOf(start) ?? []);
  const nodes = starts.flatMap((start) => {
    const owner = start.ownerDocument ?? (start as Document);
    const found = owner.evaluate(xpath, start, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  });
  const elements = nodes.flatMap((node) => (node?.nodeType === Node.ELEMENT_NODE ? node : (node?.parentElement ?? [])));
  return originals(new Set(elements));
}

function holdersOf(words: string, root: ParentNode): Element[] {
  const wanted = collapse(words).trim().toLowerCase();
  const holds = (element: Element): boolean =>
    collapse(element.textContent ?? "")
      .toLowerCase()
      .includes(wanted);
  const found: Element[] = [];
  const descend = (parent: ParentNode): boolean => {
    const holders = [...parent.children].filter(holds);
    for (const holder of holders) if (found.length < MAX_PINNED_WORDS && !descend(holder)) found.push(holder);
    return holders.length > 0;
  };
  descend(root);
  return found;
}

function atPoint({ x, y }: Point): Element[] {
  const hit = hitAt(x, y)?.hit;
  if (!hit) return [];
  const { body, documentElement } = hit.ownerDocument;
  return [closestRendered(hit, isControl) ?? (hit === documentElement && body ? body : hit)];
}
