// The `query` command: elements by CSS, XPath, test id or point, in every readable root.

import type { Identity, Matches, Point } from "../../shared/bindings";
import { roots } from "../dom/changes";
import { closestRendered, hitAt, remember, renderedParent } from "../dom/elements";
import { collapse } from "../dom/text";
import { isControl } from "../semantics/roles";
import { pin } from "../snapshot/snapshot";
import { atPath, identity, type Path } from "./identify";

export interface QueryCommand {
  css?: string;
  xpath?: string;
  testid?: string;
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

function search(root: Document | ShadowRoot, { css, xpath, testid }: QueryCommand): Element[] {
  if (xpath === undefined) {
    const byTestId = ["data-testid", "data-test-id", "data-test"].map(
      (name) => `[${name}="${CSS.escape(testid ?? "")}"]`,
    );
    const selector = css ?? byTestId.join();
    // Matching on a field's value would spell out a password letter by letter.
    const probesValue = /\[\s*value/i.test(selector);
    return [...root.querySelectorAll(selector)].filter((element) => !(probesValue && isPassword(element)));
  }
  if (!("evaluate" in root)) return [];
  const found = root.evaluate(xpath, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  const elements = nodes.flatMap((node) =>
    node?.nodeType === Node.ELEMENT_NODE ? (node as Element) : (node?.parentElement ?? []),
  );
  return [...new Set(elements)].filter((element) => !(xpath.includes("@value") && isPassword(element)));
}

/** Pins the innermost elements that hold these words, so that a click lands on them and not beside them. */
export function pinWords({ words }: { words: string }): void {
  const wanted = collapse(words).trim().toLowerCase();
  const holds = (element: Element): boolean =>
    collapse(element.textContent ?? "")
      .toLowerCase()
      .includes(wanted);
  let left = MAX_PINNED_WORDS;
  const descend = (parent: ParentNode): boolean => {
    const holders = [...parent.children].filter(holds);
    for (const holder of holders) if (left > 0 && !descend(holder) && left--) pin(holder);
    return holders.length > 0;
  };
  for (const root of roots) descend(root);
}

function isPassword(element: Element): boolean {
  return (element as HTMLInputElement).type === "password";
}

function atPoint({ x, y }: Point): Element[] {
  const hit = hitAt(x, y)?.hit;
  if (!hit) return [];
  const { body, documentElement } = hit.ownerDocument;
  return [closestRendered(hit, isControl) ?? (hit === documentElement && body ? body : hit)];
}
